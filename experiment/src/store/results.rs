//! Reading what a run has recorded. Batches are streamed, so memory does not grow with them.

use super::error::Result;
use super::runs::plan_in;
use super::{Queried, RunKey, Store};
use crate::record::{CellRecord, RunRecord, WorkerRecord};
use cake_proto::{ResourceSample, Side, Tally};
use rusqlite::{OptionalExtension, Row, params};
use serde::de::DeserializeOwned;
use std::collections::BTreeMap;
use std::ops::Range;

/// As much of a batch as dispatch needs to go on from it.
#[derive(Clone, Debug)]
pub struct RecordedBatch {
    pub cell: usize,
    pub games: Range<u64>,
    pub wins: u64,
    pub pentanomial: [u64; 5],
}

/// A recorded batch that the coordinator has yet to play again.
#[derive(Clone, Debug, Default)]
pub struct DueAudit {
    pub worker: String,
    pub cell: usize,
    pub games: Range<u64>,
    /// One for each side.
    pub tallies: Vec<Tally>,
    /// One for each side. The default if the worker sent none.
    pub details: Vec<cake_proto::Details>,
}

#[derive(serde::Deserialize)]
struct Beside {
    #[serde(default)]
    details: cake_proto::Details,
}

fn json<T: DeserializeOwned>(row: &Row, column: &str) -> Queried<Option<T>> {
    Ok(row
        .get_ref(column)?
        .as_str_or_null()?
        .map(serde_json::from_str)
        .transpose()?)
}

fn games_of(row: &Row) -> rusqlite::Result<Range<u64>> {
    let start: u64 = row.get("start")?;
    Ok(start..start + row.get::<_, u64>("games")?)
}

fn side_of(row: &Row) -> Queried<Side> {
    let games = games_of(row)?;
    json::<Side>(row, "side")?
        .filter(|side| side.tally.fits(games))
        .ok_or_else(|| "a batch in it is damaged".into())
}

impl Store {
    pub fn record(&self, run: &RunKey) -> Result<RunRecord> {
        self.read(|db| {
            let (summary, plan) = (self.summary_in(db, run)?, plan_in(db, run)?);
            let mut cells: Vec<CellRecord> = db
                .prepare("SELECT reused_from FROM cells WHERE run = ? ORDER BY cell")?
                .query_map([run.seq], |row| Ok(CellRecord { reused_from: row.get(0)?, ..Default::default() }))?
                .collect::<rusqlite::Result<_>>()?;
            cells.resize_with(plan.cell_count(), Default::default);
            let mut workers: BTreeMap<String, WorkerRecord> = BTreeMap::new();
            let mut pentanomial = [0u64; 5];
            let mut query = db.prepare("SELECT cell, start, games, worker, sample, pentanomial, side FROM batches WHERE run = ?")?;
            let mut rows = query.query([run.seq])?;
            while let Some(row) = rows.next()? {
                let side = side_of(row)?;
                cells.get_mut(row.get::<_, usize>("cell")?).ok_or("a batch in it has no cell")?.add(&side);
                if let Some(beside) = json::<Beside>(row, "side")? {
                    cells[row.get::<_, usize>("cell")?].details.merge(&beside.details);
                }
                if let Some(id) = row.get::<_, Option<String>>("worker")? {
                    workers.entry(id).or_default().add(&side, json::<ResourceSample>(row, "sample")?);
                }
                for (total, cakes) in pentanomial.iter_mut().zip(json::<[u64; 5]>(row, "pentanomial")?.unwrap_or_default()) {
                    *total = total.saturating_add(cakes);
                }
            }
            Ok(RunRecord { summary, plan, cells, workers: workers.into_values().collect(), pentanomial })
        })
    }

    /// Visits the batches cell by cell, and within a cell in the order of their games.
    pub fn each_batch(&self, run: &RunKey, mut visit: impl FnMut(RecordedBatch)) -> Result<()> {
        self.read(|db| {
            let mut query = db.prepare("SELECT cell, start, games, wins, pentanomial FROM batches WHERE run = ? ORDER BY cell, start")?;
            let mut rows = query.query([run.seq])?;
            while let Some(row) = rows.next()? {
                let pentanomial = json(row, "pentanomial")?.unwrap_or_default();
                visit(RecordedBatch { cell: row.get("cell")?, games: games_of(row)?, wins: row.get("wins")?, pentanomial });
            }
            Ok(())
        })
    }

    /// The cell's batch that holds `game`, or else its first batch after that: its games, and its
    /// records of moves (empty unless a bot played). Ask again from its end to walk a cell.
    pub fn batch_from(
        &self,
        run: &RunKey,
        cell: usize,
        game: u64,
    ) -> Result<Option<(Range<u64>, Vec<u8>)>> {
        self.read(|db| {
            let mut query = db.prepare_cached(
                "SELECT start, games, records FROM batches
                 WHERE run = ?1 AND cell = ?2 AND start + games > ?3
                   AND start >= (SELECT coalesce(max(start), 0) FROM batches WHERE run = ?1 AND cell = ?2 AND start <= ?3)
                 ORDER BY start LIMIT 1",
            )?;
            let game = i64::try_from(game).unwrap_or(i64::MAX);
            Ok(query.query_row(params![run.seq, cell, game], |row| Ok((games_of(row)?, row.get("records")?))).optional()?)
        })
    }

    pub fn due_audits(&self, run: &RunKey) -> Result<Vec<DueAudit>> {
        self.read(|db| {
            let mut query = db.prepare("SELECT cell, start, games, worker, pentanomial, side FROM batches WHERE run = ? AND audit_due")?;
            let mut rows = query.query([run.seq])?;
            let mut audits = Vec::new();
            while let Some(row) = rows.next()? {
                let (cell, games): (usize, _) = (row.get("cell")?, games_of(row)?);
                let mut tallies = vec![side_of(row)?.tally];
                if json::<[u64; 5]>(row, "pentanomial")?.is_some() {
                    let mirror = "SELECT start, games, side FROM batches WHERE run = ? AND cell = ? AND start = ?";
                    tallies.push(db.query_row_and_then(mirror, params![run.seq, cell + 1, games.start], side_of)?.tally);
                }
                audits.push(DueAudit { worker: row.get("worker")?, cell, games, tallies, details: Vec::new() });
            }
            Ok(audits)
        })
    }
}
