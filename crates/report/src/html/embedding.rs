//! The parts of a report's page that other pages share.

pub use super::stepper::viewer;
pub use super::tables::table;

use super::{Card, cards, charts, heading, opening, search, title};
use crate::{Subject, with_report};
use cake_store::record::RunRecord;
use cake_store::{RunKey, Store, StoreError};
use maud::{Markup, html};

pub const SCRIPT: &str = include_str!("drawing.js");

pub fn style() -> String {
    charts::page_style() + include_str!("page.css")
}

/// A report without its heading and its games.
pub struct Embedded {
    pub title: String,
    pub findings: Markup,
    pub sections: Markup,
    /// Whether single games can be shown and exported.
    pub has_games: bool,
}

pub fn report(store: &Store, run: &RunKey) -> Result<Embedded, StoreError> {
    with_report(store, run, |subject| match subject {
        Subject::Games(analysis) => {
            let [game, strategies, findings] = opening(analysis);
            let mut cards = cards(analysis, None);
            cards.extend([game, strategies]);
            embedded(analysis.run, &title(analysis), findings, &cards)
        }
        Subject::Search(report, run) => {
            let (title, cards) = (search::title(report), search::cards(report, run, false));
            embedded(run, &title, search::findings(report), &cards)
        }
    })
}

fn embedded(run: &RunRecord, title: &str, findings: Card, cards: &[Card]) -> Embedded {
    Embedded {
        title: heading(&run.summary, title),
        has_games: run.plan.tuning().is_none(),
        findings: html! { (findings) },
        sections: html! {
            nav aria-label="Sections" {
                @for card in cards { a href={ "#" (card.anchor()) } { (card.title) } }
            }
            @for card in cards { (card) }
        },
    }
}
