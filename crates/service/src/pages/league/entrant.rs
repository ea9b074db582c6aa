//! An entrant's own part of the league's page.

use super::{badges, route, time};
use crate::pages::forms::{BOT_FILES, described_by, field};
use cake_league::live::{Check, EntrantView, LeagueView, Live, Phase, UploadView};
use cake_league::{Assessment, Stage};
use cake_plan::text::escape::printable;
use cake_plan::text::units::size;
use maud::{Markup, html};

pub fn form(own: &EntrantView, url: &str) -> Markup {
    let control = html! {
        input #name name="file" type="file" accept=(BOT_FILES) required aria-describedby=(described_by("name"));
    };
    let hint = "Choose your bot's source file, or a zip if it has several. You can upload again later. \
        Each upload is checked, and the last one that passes before your deadline is marked.";
    html! {
        section #hand-in-section {
            h2 { "Hand in, as " (printable(&own.name)) }
            form #hand-in data-route={ (route("me")) "/uploads" } {
                (field("name", "Your bot", hint, control))
                button.primary { "Upload" }
                small.error.form-error role="alert" {}
            }
            details {
                summary { "From a terminal on Linux" }
                p { "Your token is the end of your link, after " code { "token=" } ". It is your password, so share it with nobody." }
                pre { "CAKE_TOKEN=cake_… coordinator --server " (url) " league upload mine.py" }
            }
        }
    }
}

/// It is empty until the mark is released.
pub fn mark(live: &Live, place: usize, league: &LeagueView) -> Markup {
    let Some(outcome) = live.outcome(place, false) else {
        return html! {};
    };
    let games = live.games(place, Stage::Final, false);
    html! {
        section #your-mark {
            h2 { "Your mark" }
            (live.league().rules().explain(&outcome))
            (mistakes(live, "Your costliest mistakes in the final", games.as_deref()))
            @if outcome.assessment.results.is_some() {
                @if league.phase == Phase::Closed {
                    p { a.button.primary href={ (route("me")) "/mark" } { "See the final's games" } }
                } @else {
                    p { "Others may still hand in, so the final's cakes stay secret for now. Your mistakes on them appear here when the marking is closed." }
                }
            }
        }
    }
}

fn mistakes(live: &Live, heading: &str, games: Option<&Assessment>) -> Markup {
    let results = games.and_then(|games| games.results.as_ref());
    html! {
        @if let Some(results) = results.filter(|results| !results.mistakes.is_empty()) {
            h3 { (heading) }
            (live.league().rules().mistakes_in_play(results))
        }
    }
}

pub fn uploads(live: &Live, place: usize, own: &EntrantView) -> Markup {
    let practice = live.games(place, Stage::Practice, false);
    html! {
        section #uploads {
            h2 { "Your uploads" }
            @if own.uploads.is_empty() { p { "You have not uploaded anything." } }
            @if let Some(cause) = &own.waiting_for {
                p { "Your games are waiting, through no fault of yours: " (printable(cause)) "." }
            }
            @if !own.is_released { (warning(own)) }
            ul.uploads aria-live="polite" { @for one in own.uploads.iter().rev() { (upload(own, one)) } }
            (mistakes(live, "Your costliest mistakes on the practice cakes", practice.as_deref()))
        }
    }
}

fn warning(own: &EntrantView) -> Markup {
    let (Some(better), Some(counted), Some(mark)) =
        (own.better_upload, own.counted, own.practice_mark)
    else {
        return html! {};
    };
    html! {
        p #worse .notice role="alert" {
            b { "Upload " (counted) " is worse than upload " (better.number) "." }
            " It earns " (mark) " on the practice cakes, and upload " (better.number) " earned " (better.practice_mark) ". "
            "The newer one will be marked. To go back, "
            a href={ (route("me")) "/uploads/" (better.number) } { "download upload " (better.number) } " and upload it again."
        }
    }
}

fn upload(own: &EntrantView, upload: &UploadView) -> Markup {
    let is_newest = upload.number as usize == own.uploads.len();
    html! {
        li id={ "upload-" (upload.number) } {
            div {
                a.name href={ (route("me")) "/uploads/" (upload.number) } { (upload.number) ". " (printable(&upload.file)) }
                small { (time(upload.time)) " · " (size(upload.bytes as f64)) }
                @if let Some(main) = upload.main.as_ref().filter(|&main| *main != upload.file) {
                    small { "The file that plays is " (printable(main)) "." }
                }
            }
            div { (badges(upload)) }
            div.actions {
                @if own.counted == Some(upload.number) {
                    span { @if own.is_released { "This one was marked." } @else { "This one will be marked." } }
                    @if own.has_feedback {
                        a.button.primary href={ (route("me")) "/feedback" } { "Feedback" }
                    } @else if upload.check == Check::Passed {
                        small { "Its feedback is on the way." }
                    }
                }
            }
            @if let Some(cause) = &upload.waiting_for {
                pre { "The server cannot check it yet, and will try again. The cause is: " (printable(cause)) }
            }
            @if !upload.findings.is_empty() && is_newest {
                pre { (upload.findings) }
            } @else if !upload.findings.is_empty() {
                details { summary { "What the check found" } pre { (upload.findings) } }
            }
        }
    }
}
