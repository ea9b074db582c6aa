//! The pages that students see. They have no script, and need no network.

pub(crate) mod assignment;
mod examples;
mod feedback;
mod mark;
mod standings;

pub use examples::MOST_SLICES_IN_PLAY;
pub use feedback::Feedback;

use crate::league::League;
use crate::rules::Rules;
use cake_plan::rules::RuleFields;
use cake_plan::text::escape::printable;
use cake_plan::text::units::listed;
use cake_report::document::printable_lines;
use cake_report::embedding;
use maud::{Markup, PreEscaped, html};

/// What its pages add to a report's style.
pub const STYLE: &str = include_str!("league.css");
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";
const WHAT_REGRET_IS: &str = "Your margin is how far you end ahead of your opponent. A move is a mistake if another \
    move would have made sure of a higher margin. Your regret is the margin that all your mistakes cost you in a game.";

fn document(title: &str, byline: &str, body: Markup) -> String {
    let title = printable(title);
    let head = html! {
        meta http-equiv="Content-Security-Policy" content=(POLICY);
        title { (title) }
        link rel="icon" href="data:,";
        style { (PreEscaped(embedding::style())) (PreEscaped(STYLE)) }
    };
    let body = html! {
        header { h1 { (title) } p.byline { (printable(byline)) } }
        (body)
    };
    embedding::whole_page(head, body) + "\n"
}

impl League {
    fn page(&self, heading: &str, byline: &str, main: Markup) -> String {
        let body = html! {
            main { (main) }
            footer { p.source {
                "The cakes are made from a secret number. Once your teacher publishes it, anyone can play these games again. "
                "Its fingerprint (SHA-256) is " code { (self.secret.hash()) } "."
            } }
        };
        document(&format!("{}: {heading}", self.rules.title), byline, body)
    }
}

impl Rules {
    /// Returns words such as `rings of 11 and 12 slices`.
    fn kind_of_cake(&self) -> String {
        let rules = self.cakes.rules();
        let clause = RuleFields::of(rules).clause();
        format!(
            "{}s of {} slices{clause}",
            rules.shape,
            sizes(&self.cakes.slices)
        )
    }
}

fn sizes(slices: &[usize]) -> String {
    listed(slices.iter().map(usize::to_string))
}

/// A bot's or a compiler's text, for a `pre` element.
fn lines(text: &str) -> String {
    printable_lines(&text.replace('\t', "    "))
}
