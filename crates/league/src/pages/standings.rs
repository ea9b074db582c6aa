//! The standings as a table, and as a page to post.

use crate::league::League;
use crate::standings::Standings;
use cake_plan::text::escape::printable;
use cake_plan::text::units::{duration, or_none, percent};
use maud::{Markup, html};

impl Standings {
    /// A part of a page that has [`STYLE`](super::STYLE). The row of the alias `own` stands out.
    pub fn to_html(&self, own: Option<&str>) -> Markup {
        let has_scores = self.rows.iter().any(|row| row.score.is_some());
        html! {
            @if self.rows.is_empty() { p { "No bot has a mark yet." } } @else {
                p.source {
                    "Equal marks share a place. The CPU time is what each bot took for an average game, and changes no place."
                    @if has_scores { " Nor do the games won, which are from games of each bot against all the others." }
                }
                div.table { table.standings {
                    thead { tr {
                        th scope="col" { "place" }
                        th.text scope="col" { "alias" }
                        th scope="col" { "mark" }
                        th scope="col" { "CPU time" }
                        @if has_scores { th scope="col" { "games won" } }
                    } }
                    tbody { @for row in &self.rows {
                        tr.own[own == Some(&row.name)] {
                            td { (row.place) }
                            td.text { (printable(&row.name)) }
                            td { (format!("{:.1}", row.mark)) }
                            td { (or_none(row.cpu_seconds_per_game, duration)) }
                            @if has_scores { td { (or_none(row.score, percent)) } }
                        }
                    } }
                } }
            }
        }
    }
}

impl League {
    /// It names nobody, and shows no cake.
    pub fn standings_page(&self, standings: &Standings) -> String {
        let byline = format!(
            "The marks are out of {}. Your feedback tells you your alias.",
            self.rules.full_marks()
        );
        self.page(
            "standings",
            &byline,
            html! { section { (standings.to_html(None)) } },
        )
    }
}
