//! An entrant's own part of the league's page.

use super::{badges, route};
use crate::pages::forms::{BOT_FILES, described_by, field};
use cake_league::live::{Check, EntrantView, LeagueView, Phase};
use cake_plan::text::escape::printable;
use cake_plan::text::units::size;
use maud::{Markup, html};

pub fn form(league: &LeagueView, own: &EntrantView, url: &str) -> Markup {
    let control = html! {
        input #name name="file" type="file" accept=(BOT_FILES) required aria-describedby=(described_by("name"));
    };
    let hint = "A source file, a zip of several, or a WebAssembly module. If it fails the check, your last good one plays on.";
    html! {
        @if league.phase != Phase::Closed {
            section {
                h2 { "Hand in, as " (printable(&own.name)) }
                form #hand-in data-route={ (route("me")) "/uploads" } {
                    (field("name", "Your bot", hint, control))
                    button.primary { "Upload" }
                    small #form-error .error role="alert" {}
                }
                details {
                    summary { "From a terminal" }
                    p { "Your token is the end of your link, after " code { "token=" } "." }
                    pre { "CAKE_TOKEN=cake_… coordinator --server " (url) " league upload mine.py" }
                }
            }
        }
    }
}

pub fn uploads(league: &LeagueView, own: &EntrantView) -> Markup {
    html! {
        section #uploads {
            h2 { "Your uploads" }
            @if own.uploads.is_empty() { p { "None yet." } }
            @if let Some(cause) = own.cause.as_ref().filter(|_| league.phase == Phase::Closed) {
                p { "In the final: " (printable(cause)) }
            }
            @if let Some(cause) = &own.waiting_for { p { "Your games are waiting: " (printable(cause)) } }
            ul.uploads aria-live="polite" {
                @for upload in own.uploads.iter().rev() {
                    li id={ "upload-" (upload.number) } {
                        div {
                            a.name href={ (route("me")) "/uploads/" (upload.number) } { (upload.number) ". " (printable(&upload.file)) }
                            small { (upload.time) " · " (size(upload.bytes as f64)) }
                            @if let Some(main) = &upload.main { small { "The file that plays is " (printable(main)) "." } }
                        }
                        div { (badges(upload)) }
                        div.actions {
                            @if own.counted == Some(upload.number) {
                                span { "This one counts." }
                                @if own.has_feedback {
                                    a.button.primary href={ (route("me")) "/feedback" } { "Feedback" }
                                } @else if upload.check == Check::Passed {
                                    small { "Its feedback is on the way." }
                                }
                            }
                        }
                        @if let Some(cause) = &upload.waiting_for { pre { "It waits for its check: " (printable(cause)) } }
                        @if !upload.findings.is_empty() && upload.number as usize == own.uploads.len() {
                            pre { (upload.findings) }
                        } @else if !upload.findings.is_empty() {
                            details { summary { "What the check found" } pre { (upload.findings) } }
                        }
                    }
                }
            }
        }
    }
}
