//! What a user should know of a run that begins, wherever it is played.

use cake_game::wording::grouped;
use cake_plan::plan::{Plan, PlayedAgain, StopRule};
use cake_plan::players::{ALL_BOTS, BrokenBot};
use cake_plan::text::escape::printable;
use cake_plan::text::units::counted;
use cake_store::record::RunSummary;
use cake_store::reuse::{Obstacle, Reuse};
use serde::{Deserialize, Serialize};
use std::path::Path;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Notice {
    pub is_warning: bool,
    pub text: String,
}

impl Notice {
    pub fn info(text: impl ToString) -> Self {
        Notice {
            is_warning: false,
            text: text.to_string(),
        }
    }

    pub fn warning(text: impl ToString) -> Self {
        Notice {
            is_warning: true,
            text: text.to_string(),
        }
    }

    /// The text may quote a bot's output, so its control characters are escaped.
    pub fn log(&self) {
        let lines: Vec<String> = self.text.lines().map(printable).collect();
        let text = lines.join("\n");
        if self.is_warning {
            tracing::warn!("{text}");
        } else {
            tracing::info!("{text}");
        }
    }
}

/// Says what a run takes over from an earlier one, and what it cannot.
pub fn of_reuse(reuse: &Reuse) -> Vec<Notice> {
    let mut notices = vec![match reuse.obstacle() {
        None => Notice::info(reuse),
        Some(Obstacle::Seed | Obstacle::Regret | Obstacle::StopRule | Obstacle::NoCommonCell) => {
            let run = &reuse.source().id;
            Notice::warning(format!(
                "{reuse}; add --like {run} to start from its seed and grid"
            ))
        }
        Some(_) => Notice::warning(reuse),
    }];
    notices.extend(reuse.played_again().into_iter().map(Notice::info));
    notices
}

pub fn going_on(run: &RunSummary) -> Notice {
    let games = grouped(run.games_done);
    Notice::info(format!(
        "run {}: going on from {games} recorded games",
        run.id
    ))
}

/// Says whose games a resumed run has discarded, and from how many games it goes on.
pub fn of_resumed(run: &RunSummary, played_again: &PlayedAgain) -> Vec<Notice> {
    let sentences = played_again.sentences(&run.id).into_iter();
    sentences.map(Notice::info).chain([going_on(run)]).collect()
}

pub fn of_skipped_bot(bot: &BrokenBot) -> Notice {
    Notice::warning(format!(
        "going on without bot {}, which cannot start: {}",
        bot.title(),
        bot.indented_cause()
    ))
}

/// `bots` is a bots file or a folder of hand-ins.
pub fn of_unused_bots(bots: &Path) -> Notice {
    Notice::warning(format!(
        "no bot of {} plays in this run; name them in --strategies, or all with {ALL_BOTS}",
        bots.display()
    ))
}

pub(crate) fn at_most(plan: &Plan) -> &'static str {
    match plan.stop() {
        StopRule::AllGames => "",
        _ => "at most ",
    }
}

/// Gives the size of a run in words, such as `16 cells, 8,000 games`.
pub fn size_of(plan: &Plan) -> String {
    if let Some(chains) = plan.chains() {
        let cakes = counted(chains.chain_cakes, "cake");
        return format!("{} of up to {cakes}", counted(plan.games, "chain"));
    }
    let cells = counted(plan.cell_count() as u64, "cell");
    let games = counted(plan.cells().map(|cell| cell.games).sum(), "game");
    format!("{cells}, {}{games}", at_most(plan))
}
