//! What a scrape of metrics reads: a row for each run, and the cells of those that have changed.

use super::error::Result;
use super::rows::{CellRow, RunRow};
use super::{RunKey, Store};
use crate::record::{Counters, Status};

/// A run's own row.
#[derive(Clone, Debug)]
pub struct RunGauges {
    pub key: RunKey,
    pub status: Status,
    /// Grows with every commit, so it tells whether the cells may have changed.
    pub wall_seconds: f64,
    pub counters: Counters,
    /// These two are left as they were if the run's process is killed.
    pub in_flight: u64,
    pub lacks_workers: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct CellGauges<'a> {
    /// For each seat, the player's name and whether it is a bot.
    pub players: [(&'a str, bool); 2],
    pub planned: u64,
    pub games: u64,
    pub wins: u64,
    pub draws: u64,
}

impl Store {
    /// Newest first.
    pub fn run_gauges(&self) -> Result<Vec<RunGauges>> {
        let gauges = |run: RunRow| RunGauges {
            key: run.key(),
            status: self.status_of(&run),
            wall_seconds: run.wall_seconds,
            counters: run.counters,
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
