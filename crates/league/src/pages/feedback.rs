//! One entry's page: its mark, what it scored, and where it went wrong.

use super::mark::why_it_did_not_play;
use crate::assessment::{Assessment, Results};
use crate::cake_sets::Stage;
use crate::league::League;
use crate::outcome::Outcome;
use cake_plan::text::escape::{printable, shell_word};
use cake_plan::text::units::{counted, duration, percent};
use cake_report::document::Table;
use maud::{Markup, html};

/// What one student's page shows.
pub struct Feedback<'a> {
    pub name: &'a str,
    pub alias: &'a str,
    /// Their mark, once they may see it.
    pub outcome: Option<&'a Outcome>,
    /// The games whose mistakes and forfeits are shown.
    pub games: Option<&'a Assessment>,
    /// Whole sentences on their hand-in, which stand below the mark.
    pub remarks: &'a [String],
    /// Whether the page is on a service, which has a Play page.
    pub is_served: bool,
}

impl League {
    pub fn feedback_page(&self, feedback: &Feedback) -> String {
        let byline = format!(
            "On the board and in the standings, your name is {}.",
            feedback.alias
        );
        // The mark's own section tells what the final's games earned, and why a bot did not play.
        let has_own_summary = |games: &&Assessment| {
            games.stage == Stage::Practice
                && (games.results.is_some() || feedback.outcome.is_none())
        };
        let results = feedback.games.and_then(|games| games.results.as_ref());
        let main = html! {
            @if feedback.is_served { p.back { a href="/league" { "← Back to your page" } } }
            @if let Some(outcome) = feedback.outcome {
                section #mark {
                    h2 { "Your mark" }
                    (self.rules.explain(outcome))
                    (played_file(&outcome.assessment))
                    @for remark in feedback.remarks { p.source { (remark) } }
                }
            }
            @if let Some(games) = feedback.games.filter(has_own_summary) {
                section #summary { h2 { "On the practice cakes" } (self.summary(games, feedback.outcome.is_none())) }
            }
            @if let Some(results) = results {
                @if !results.forfeited_games.is_empty() {
                    section #forfeits { h2 { "Games that your bot forfeited" } (self.rules.forfeits(results)) }
                }
                @if !results.mistakes.is_empty() {
                    section #mistakes { h2 { "Your costliest mistakes" } (self.rules.mistakes(results, feedback.is_served)) }
                }
                section #baselines { h2 { "The games that your bot won" } (baselines(results)) }
            }
        };
        self.page(&format!("feedback for {}", feedback.name), &byline, main)
    }

    /// `is_alone` says that the page has no mark, beside which these parts would only confuse.
    fn summary(&self, games: &Assessment, is_alone: bool) -> Markup {
        let Some((points, results)) = games.points.zip(games.results.as_ref()) else {
            return html! {
                (why_it_did_not_play(games))
                (played_file(games))
                p { "On Linux, this checks it, from the folder that holds it and the kit's rules:" }
                pre.command { "coordinator check-bot " (printable(&shell_word(&games.path_at_home))) " --rules rules.toml" }
            };
        };
        let earned = format!(
            "{} of {}",
            games.mark().unwrap_or(0.0),
            self.rules.full_marks()
        );
        html! {
            @if is_alone {
                p.lead { "Your bot earns " (earned) " points." }
                p { "This is not your mark. That comes from other cakes of the same kind, so it may differ." }
                (self.rules.earned_parts(points, results))
                (played_file(games))
            } @else {
                p {
                    "The cakes behind your mark are still secret. So the examples below are from practice cakes "
                    "of the same kind, on which your bot earns " (earned) " points."
                }
            }
            p {
                "It played " (counted(results.games, "game")) " on " (self.rules.kind_of_cake()) "."
                @if let Some(seconds) = results.cpu_seconds_per_game {
                    " An average game took it " (duration(seconds)) " of CPU time."
                }
            }
        }
    }
}

fn played_file(assessment: &Assessment) -> Markup {
    html! {
        @if let Some(main) = &assessment.main {
            p #main-file {
                "The file that plays is " code { (printable(main)) }
                @if let Some(toolchain) = assessment.toolchain() { ", with " (printable(toolchain)) }
                "."
            }
        }
    }
}

fn baselines(results: &Results) -> Markup {
    let headings = ["all games", "moving first", "moving second"];
    let mut table = Table::new().text("against").numbers(headings);
    for one in &results.baselines {
        table.row([
            one.baseline.clone(),
            percent(one.score.value),
            percent(one.by_seat[0]),
            percent(one.by_seat[1]),
        ]);
    }
    html! {
        (table)
        p.source { "A draw counts as half a win. One seat is often much better than the other, so even perfect play loses games." }
    }
}
