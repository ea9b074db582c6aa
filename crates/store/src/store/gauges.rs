//! What a scrape of metrics reads: a row for each run, and the cells of those that have changed.

use super::Store;
use crate::error::Result;
use crate::record::{Counters, RunKey, Status};
use crate::schema::run::{CellRow, RunRow};

/// A run's own row.
#[derive(Clone, Debug)]
pub struct RunGauges {
    pub key: RunKey,
    pub status: Status,
    /// The names of a private run's bots must not be shown.
    pub is_private: bool,
    /// The time grows with every commit, so it tells whether the cells may have changed.
    pub wall_seconds: f64,
    pub counters: Counters,
    /// This field and the next are left as they were if the run's process is killed.
    pub in_flight: u64,
    pub lacks_workers: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct CellGauges<'a> {
    /// For each seat, the player's name without its parameters, and whether it is a bot.
    pub players: [(&'a str, bool); 2],
    pub planned: u64,
    pub games: u64,
    pub wins: u64,
    pub draws: u64,
}

impl Store {
    /// The newest run comes first.
    pub fn run_gauges(&self) -> Result<Vec<RunGauges>> {
        let gauges = |run: RunRow| RunGauges {
            key: run.key(),
            status: self.status_of(&run),
            wall_seconds: run.wall_seconds,
            is_private: !run.is_shared,
            counters: run.counters.into(),
            in_flight: run.in_flight,
            lacks_workers: run.lacks_workers(),
        };
        Ok(self.read(RunRow::all)?.into_iter().map(gauges).collect())
    }

    /// Visits nothing if the run has been deleted.
    pub fn cell_gauges(&self, run: &RunKey, mut visit: impl FnMut(CellGauges)) -> Result<()> {
        self.read(|db| {
            let Some(run) = RunRow::get(db, run)? else {
                return Ok(());
            };
            CellRow::each(db, &run, |cell| {
                visit(CellGauges {
                    players: cell
                        .players
                        .each_ref()
                        .map(|(name, is_bot)| (name.as_str(), *is_bot)),
                    planned: cell.planned(),
                    games: cell.games,
                    wins: cell.wins,
                    draws: cell.draws,
                });
            })
        })
    }
}
