//! What a scrape reads: a row for each run, and the cells of those that have changed.

use super::error::Result;
use super::runs::counters_of;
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
    /// These two are left as they were by a driver that is killed.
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
        self.read(|db| {
            let mut query = db.prepare(
                // Workers that lack a run's bots are counted, but are sent nothing.
                "SELECT *, on_broker AND (workers = 0 OR in_flight = 0) AS lacks_workers
                 FROM runs ORDER BY seq DESC",
            )?;
            let rows = query.query_map([], |row| {
                let key = RunKey {
                    seq: row.get("seq")?,
                    id: row.get("id")?,
                };
                Ok(RunGauges {
                    key,
                    status: self.status_of(row)?,
                    wall_seconds: row.get("wall_seconds")?,
                    counters: counters_of(row)?,
                    in_flight: row.get("in_flight")?,
                    lacks_workers: row.get("lacks_workers")?,
                })
            })?;
            Ok(rows.collect::<rusqlite::Result<_>>()?)
        })
    }

    pub fn cell_gauges(&self, run: &RunKey, mut each: impl FnMut(CellGauges)) -> Result<()> {
        self.read(|db| {
            let mut query = db.prepare_cached(
                "SELECT first, first_is_bot, second, second_is_bot,
                        coalesce(stopped_at, cap), games, wins, draws
                 FROM cells WHERE run = ?",
            )?;
            let mut rows = query.query([run.seq])?;
            while let Some(row) = rows.next()? {
                each(CellGauges {
                    players: [
                        (row.get_ref(0)?.as_str()?, row.get(1)?),
                        (row.get_ref(2)?.as_str()?, row.get(3)?),
                    ],
                    planned: row.get(4)?,
                    games: row.get(5)?,
                    wins: row.get(6)?,
                    draws: row.get(7)?,
                });
            }
            Ok(())
        })
    }
}
