//! The standings as a table, and as a page to post.

use crate::assessment::Score;
use crate::league::League;
use crate::standings::Standings;
use cake_plan::text::escape::printable;
use cake_plan::text::units::{counted, percent, points, points_interval, signed, whole};
use maud::{Markup, html};

impl Standings {
    /// A part of a page that has [`STYLE`](super::STYLE). The row of the alias `own` stands out.
    pub fn to_html(&self, own: Option<&str>) -> Markup {
        html! {
            @if self.rows.is_empty() { p { "No game has been played." } } @else {
                div.table { table.standings {
                    thead { tr {
                        th scope="col" { "place" }
                        th.text scope="col" { "entry" }
                        th scope="col" { "score" }
                        th scope="col" { "95% interval" }
                        th.score-bar.optional {}
                        th scope="col" { "Elo" }
                        th.optional scope="col" { "games" }
                    } }
                    tbody { @for row in &self.rows {
                        tr.landmark[row.place.is_none()].own[own == Some(&row.name)] {
                            td { @if let Some(place) = row.place { (place) } }
                            td.text { (printable(&row.name)) }
                            td { (percent(row.score.value)) }
                            td { (points_interval(row.score.estimate())) }
                            td.score-bar.optional { (bar(row.score)) }
                            td { (signed(row.rating)) }
                            td.optional { (whole(row.games as f64)) }
                        }
                    } }
                } }
            }
            @if !self.unplaced.is_empty() {
                p { "Without a game: " (printable(&self.unplaced.join(", "))) "." }
            }
        }
    }
}

fn bar(score: Score) -> Markup {
    let low = points(score.low);
    let width = points(score.high - score.low);
    html! {
        div aria-hidden="true" {
            span style={ "left:" (low) "%;width:" (width) "%" } {}
            b style={ "left:" (points(score.value)) "%" } {}
        }
    }
}

impl League {
    /// It names nobody, and shows no mark and no cake.
    pub fn standings_page(&self, standings: &Standings) -> String {
        let byline = format!(
            "Each pair plays {} from both seats: {}.",
            counted(self.rules.cakes.standings, "cake"),
            self.kind_of_cake()
        );
        let main = html! {
            section {
                (standings.to_html(None))
                p.source {
                    "A win is a point and a draw is half, and equal scores share a place. The shaded rows are "
                    "built-in strategies. Marks do not depend on these places, and entries whose intervals "
                    "overlap might change places on other cakes."
                }
            }
        };
        self.page("standings", &byline, main)
    }
}
