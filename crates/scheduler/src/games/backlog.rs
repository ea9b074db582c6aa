//! How much work a run has left.

use super::Games;
use super::abilities::{can_play, has_other_toolchain};
use super::coverage;
use crate::forecast::{Forecast, WaitingGames, WorkerDemand};

impl Games {
    /// The thread time that the missing games should take.
    pub fn backlog_seconds(&self) -> f64 {
        let of_cell = |cell| self.missing_games(cell) as f64 * self.pace(cell).game_seconds();
        (0..self.cells.len()).map(of_cell).sum()
    }

    /// The missing games of each unfinished cell.
    pub fn waiting(&self, forecast: &Forecast) -> impl Iterator<Item = WaitingGames> {
        let plan = self.plan();
        let unfinished = (0..self.cells.len()).filter(|&cell| self.missing_games(cell) > 0);
        unfinished.map(move |cell| {
            let games = self.missing_games(cell);
            let players = plan.cell(cell).players;
            WaitingGames {
                seconds: games as f64 * self.pace(cell).game_seconds(),
                most_threads: games.div_ceil(plan.batch_games.unwrap_or(1).max(1)),
                has_entry: players.iter().any(|player| player.language().is_some()),
                demand: self.demand(forecast, cell),
            }
        })
    }

    fn demand(&self, forecast: &Forecast, cell: usize) -> WorkerDemand {
        let plan = self.plan();
        let as_it_is = forecast.demand(|abilities| can_play(abilities, plan, &self.foreign, cell));
        let with_theirs = forecast.demand(|abilities| has_other_toolchain(abilities, plan, cell));
        let players = plan.cell(cell).players;
        // One worker is enough to show that a chosen toolchain is gone, and what could replace it.
        if players.iter().any(|player| player.toolchain().is_some()) {
            return as_it_is.max(with_theirs.min(WorkerDemand::One));
        }
        as_it_is.max(with_theirs)
    }

    fn missing_games(&self, cell: usize) -> u64 {
        let cell = &self.cells[cell];
        cell.end.saturating_sub(coverage::count(&cell.recorded))
    }
}
