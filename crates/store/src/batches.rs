//! The rows that hold results: each is one batch, or several consecutive ones that are merged.

use super::checksum::{check_count, integer, put, to_json, verified_json};
use super::rows::RunRow;
use super::{Db, Sql, format1};
use crate::record::CellRecord;
use cake_proto::{Details, Played, ResourceSample};
use rusqlite::{OptionalExtension, Row, params};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::ops::Range;

pub struct BatchRow {
    pub cell: usize,
    pub games: Range<u64>,
    pub audit_due: bool,
    pub sums: Sums,
}

#[derive(Serialize, Deserialize)]
pub struct Sums {
    /// One, or for a duel two.
    pub sides: Vec<CellRecord>,
    pub pentanomial: [u64; 5],
    /// Who played the games. Nobody, if they were taken over from another run or the run is complete.
    pub workers: BTreeMap<String, Share>,
}

/// What a worker's totals lose if the row is discarded: batches, games, wall and CPU nanoseconds.
pub type Share = [u64; 4];

/// As much of a row as tells whether it can be merged.
pub struct Extent {
    pub games: Range<u64>,
    /// If one worker played all of it.
    pub worker: Option<String>,
    pub audit_due: bool,
}

impl Sums {
    pub fn of(played: &Played, details: &[Details], sample: Option<&ResourceSample>) -> Sums {
        let mut sides = vec![CellRecord::default(); played.sides.len()];
        for (sums, side) in sides.iter_mut().zip(&played.sides) {
            sums.add(side);
        }
        for (sums, details) in sides.iter_mut().zip(details) {
            sums.details.merge(details);
        }
        let games = played.games() * sides.len() as u64;
        let share = |sample: &ResourceSample| {
            let share = [1, games, sample.wall_nanos, sample.cpu_nanos];
            (sample.worker.clone(), share)
        };
        Sums {
            sides,
            pentanomial: played.pentanomial,
            workers: sample.map(share).into_iter().collect(),
        }
    }

    pub fn merge(&mut self, other: Sums) {
        for (ours, theirs) in self.sides.iter_mut().zip(&other.sides) {
            ours.merge(theirs);
        }
        add_each(&mut self.pentanomial, other.pentanomial);
        for (worker, share) in other.workers {
            add_each(self.workers.entry(worker).or_default(), share);
        }
    }
}

pub fn add_each<const N: usize>(totals: &mut [u64; N], counts: [u64; N]) {
    for (total, count) in totals.iter_mut().zip(counts) {
        *total = total.saturating_add(count);
    }
}

pub fn games_of(row: &Row) -> Sql<Range<u64>> {
    let start: u64 = row.get("start")?;
    Ok(start..start + row.get::<_, u64>("games")?)
}

impl BatchRow {
    pub fn get(db: Db, run: &RunRow, cell: usize, start: u64) -> Sql<Option<BatchRow>> {
        db.prepare_cached("SELECT * FROM batch WHERE run = ? AND cell = ? AND start = ?")?
            .query_row(params![run.seq, cell, start], |row| Self::read(row, run))
            .optional()
    }

    /// Cell by cell, and within a cell in the order of their games.
    pub fn each(db: Db, run: &RunRow, mut visit: impl FnMut(BatchRow) -> Sql<()>) -> Sql<()> {
        if db.is_format_1 {
            return format1::each_batch(&db, run, |batch| visit(batch.row()));
        }
        let mut query = db.prepare("SELECT * FROM batch WHERE run = ? ORDER BY cell, start")?;
        let (mut rows, mut games) = (query.query([run.seq])?, 0);
        while let Some(row) = rows.next()? {
            let batch = Self::read(row, run)?;
            games += (batch.games.end - batch.games.start) * batch.sums.sides.len() as u64;
            visit(batch)?;
        }
        check_count(games, run.games_done, "games", &run.id)
    }

    /// In the order of their games.
    pub fn of_cell(db: Db, run: &RunRow, cell: usize) -> Sql<Vec<BatchRow>> {
        db.prepare_cached("SELECT * FROM batch WHERE run = ? AND cell = ? ORDER BY start")?
            .query_map(params![run.seq, cell], |row| Self::read(row, run))?
            .collect()
    }

    fn read(row: &Row, run: &RunRow) -> Sql<BatchRow> {
        Ok(BatchRow {
            sums: verified_json(row, format_args!("a batch of run {}", run.id))?,
            cell: row.get("cell")?,
            games: games_of(row)?,
            audit_due: row.get("audit_due")?,
        })
    }

    pub fn put(&self, db: Db, run: &RunRow) -> Sql<()> {
        let sql = "INSERT INTO batch VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
                   SET (games, worker, audit_due, json, crc) =
                       (excluded.games, excluded.worker, excluded.audit_due, excluded.json, excluded.crc)";
        let (json, extent) = (to_json(&self.sums)?, self.extent());
        let columns = [
            integer(run.seq),
            integer(self.cell),
            integer(self.games.start),
            integer(self.games.end - self.games.start),
            extent.worker.as_deref().into(),
            integer(self.audit_due),
            (&*json).into(),
        ];
        put(&db, sql, &columns)
    }

    pub fn delete(&self, db: Db, run: &RunRow) -> Sql<()> {
        db.prepare_cached("DELETE FROM batch WHERE run = ? AND cell = ? AND start = ?")?
            .execute(params![run.seq, self.cell, self.games.start])
            .map(drop)
    }

    pub fn extent(&self) -> Extent {
        let workers = &self.sums.workers;
        Extent {
            games: self.games.clone(),
            worker: workers
                .keys()
                .next()
                .filter(|_| workers.len() == 1)
                .cloned(),
            audit_due: self.audit_due,
        }
    }
}

/// These read no JSON, and check no checksum.
impl Extent {
    /// The cell's last row that begins at or before `game`.
    pub fn up_to(db: Db, run: &RunRow, cell: usize, game: u64) -> Sql<Option<Extent>> {
        let sql = "SELECT start, games, worker, audit_due FROM batch
                   WHERE run = ? AND cell = ? AND start <= ? ORDER BY start DESC LIMIT 1";
        db.prepare_cached(sql)?
            .query_row(params![run.seq, cell, game], Self::read)
            .optional()
    }

    /// In the order of their games.
    pub fn of_cell(db: Db, run: &RunRow, cell: usize) -> Sql<Vec<Extent>> {
        let sql = "SELECT start, games, worker, audit_due FROM batch
                   WHERE run = ? AND cell = ? ORDER BY start";
        db.prepare_cached(sql)?
            .query_map(params![run.seq, cell], Self::read)?
            .collect()
    }

    fn read(row: &Row) -> Sql<Extent> {
        Ok(Extent {
            games: games_of(row)?,
            worker: row.get("worker")?,
            audit_due: row.get("audit_due")?,
        })
    }
}
