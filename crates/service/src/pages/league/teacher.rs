//! The teacher's part of the league's page.

use super::{badges, route};
use crate::pages::forms;
use cake_client::api::PREFIX;
use cake_league::live::{EntrantView, LeagueView, Phase};
use cake_plan::text::escape::printable;
use cake_plan::text::units::{counted, or_none};
use maud::{Markup, html};

const CLOSING: &str = "Close the marking for good? The secret is published, each entrant sees their mark, \
    and no upload or extension is possible after it.";

pub fn class(league: &LeagueView, people: &[EntrantView]) -> Markup {
    let with_upload = people.iter().filter(|one| !one.uploads.is_empty()).count();
    html! {
        section #class {
            h2 { "The class" }
            p {
                (with_upload) " of " (people.len()) " have uploaded. "
                @match league.phase {
                    Phase::Open => "The final is played at the deadline, or when you ask.",
                    Phase::Final => "The final is being played.",
                    Phase::Marked if league.to_play > 0 => "The marks are ready, and games for the standings are still being played.",
                    Phase::Marked => "The marks are ready. Until you close the marking, a new upload or an extension can change them.",
                    _ => "The marking is closed.",
                }
            }
            div.state {
                @if league.phase == Phase::Open {
                    button type="button" data-post={ (PREFIX) "/league/final" } { "Play the final now" }
                }
                @if matches!(league.phase, Phase::Marked | Phase::Closed) {
                    a.button.primary href={ (PREFIX) "/league/marks" } { "Download the marks" }
                }
                a.button href={ (PREFIX) "/league/sources" } { "Download all sources" }
                @if league.phase == Phase::Marked { (close_button(league)) }
            }
            div.table { table {
                thead { tr {
                    @for heading in ["name", "last upload", "counts"] { th.text scope="col" { (heading) } }
                    @for heading in ["practice", "final"] { th scope="col" { (heading) } }
                    td {}
                } }
                tbody { @for person in people { (row(league, person)) } }
            } }
        }
    }
}

fn close_button(league: &LeagueView) -> Markup {
    let unmarked = league.unmarked.unwrap_or(0);
    let mut route = format!("{PREFIX}/league/close");
    let mut question = CLOSING.to_owned();
    if unmarked > 0 {
        let hand_ins = counted(unmarked as u64, "hand-in");
        question += &format!(" It leaves {hand_ins} without a mark, for you to mark by hand.");
    }
    if league.to_play > 0 {
        question += " The standings will lack the games that are still being played.";
    }
    if unmarked > 0 || league.to_play > 0 {
        route += "?unmarked=true";
    }
    html! { button type="button" data-post=(route) data-confirm=(question) { "Close the marking" } }
}

fn row(league: &LeagueView, person: &EntrantView) -> Markup {
    let route = route(&person.entry);
    html! {
        tr id={ "entry-" (person.entry) } {
            td.text {
                b { (printable(&person.name)) }
                small { (person.alias) }
                @if let Some(own) = person.deadline.filter(|&own| Some(own) != league.deadline) { small.why { "until " (own) } }
            }
            td.text { @if let Some(last) = person.uploads.last() { (badges(last)) small { (last.time) } } }
            td.text {
                @if let Some(number) = person.counted { a href={ (route) "/uploads/" (number) } { (number) " of " (person.uploads.len()) } }
                @if let Some(main) = &person.main { small { (printable(main)) } }
                @if let Some(cause) = &person.waiting_for { small.why { "Its games wait: " (printable(cause)) } }
            }
            td { @if let Some(mark) = person.practice_mark { a href={ (route) "/feedback" } title="The feedback" { (mark) } } }
            td title=[person.cause.as_deref()] {
                @if person.mark.is_none() && person.cause.is_some() { "unmarked" } @else { (or_none(person.mark, |mark| mark.to_string())) }
            }
            td { button type="button" data-person=(printable(&person.name)) data-route=(route) { "Change…" } }
        }
    }
}

pub fn dialog() -> Markup {
    html! {
        dialog #person aria-labelledby="person-name" {
            h2 #person-name {}
            form #extension {
                (forms::text("deadline", "Their own deadline", "2030-01-31 17:00", "By the server's clock. Leave it empty for the league's."))
                button.primary { "Set the deadline" }
                small #form-error .error role="alert" {}
            }
            p { "A new link ends the old one, and logs its browsers out." }
            pre #link hidden {}
            form.state method="dialog" {
                button #new-link type="button" { "Make a new link" }
                button { "Done" }
            }
        }
    }
}
