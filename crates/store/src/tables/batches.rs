//! The rows that hold results: each is one batch, or several consecutive ones that are merged.

use super::checksum::{check_count, integer, put, to_json, verified_json};
use crate::Sql;
use crate::error::unreadable;
use crate::record::CellRecord;
use crate::schema::results::{Share, StoredSums};
use crate::schema::run::RunRow;
use cake_proto::{Played, ResourceSample};
use rusqlite::{Connection, OptionalExtension, Row, params};
use std::collections::BTreeMap;
use std::ops::Range;

pub struct BatchRow {
    pub cell: usize,
    pub games: Range<u64>,
    pub audit_due: bool,
    pub sums: Sums,
}

pub struct Sums {
    /// There is one side, or two in a mirrored run.
    pub sides: Vec<CellRecord>,
    pub pentanomial: [u64; 5],
    /// Who played the games. It is empty if they were taken over from another run, or merged when
    /// the run was complete.
    pub workers: BTreeMap<String, Share>,
}

/// As much of a row as tells whether it can be merged.
pub struct Extent {
    pub games: Range<u64>,
    /// The worker that played all of it, if there is one.
    pub worker: Option<String>,
    pub audit_due: bool,
}

impl Sums {
    pub fn of(played: &Played, sample: Option<&ResourceSample>) -> Sums {
        let mut sides = vec![CellRecord::default(); played.sides.len()];
        for (sums, side) in sides.iter_mut().zip(&played.sides) {
            sums.add(side);
        }
        if let Some(first) = sides.first_mut() {
            first.paired = played.paired;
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
    pub fn get(db: &Connection, run: &RunRow, cell: usize, start: u64) -> Sql<Option<BatchRow>> {
        db.prepare_cached("SELECT * FROM batch WHERE run = ? AND cell = ? AND start = ?")?
            .query_row(params![run.seq, cell, start], |row| Self::read(row, run))
            .optional()
    }

    /// Visits the rows cell by cell, and within a cell in the order of their games.
    pub fn each(
        db: &Connection,
        run: &RunRow,
        mut visit: impl FnMut(BatchRow) -> Sql<()>,
    ) -> Sql<()> {
        let mut query = db.prepare("SELECT * FROM batch WHERE run = ? ORDER BY cell, start")?;
        let mut rows = query.query([run.seq])?;
        let mut games = 0;
        while let Some(row) = rows.next()? {
            let batch = Self::read(row, run)?;
            games += (batch.games.end - batch.games.start) * batch.sums.sides.len() as u64;
            visit(batch)?;
        }
        check_count(games, run.games_done, "games", &run.id)
    }

    /// The rows come in the order of their games.
    pub fn of_cell(db: &Connection, run: &RunRow, cell: usize) -> Sql<Vec<BatchRow>> {
        db.prepare_cached("SELECT * FROM batch WHERE run = ? AND cell = ? ORDER BY start")?
            .query_map(params![run.seq, cell], |row| Self::read(row, run))?
            .collect()
    }

    fn read(row: &Row, run: &RunRow) -> Sql<BatchRow> {
        let what = format_args!("a batch of run {}", run.id);
        let stored: StoredSums = verified_json(row, what)?;
        let sides = stored.sides.into_iter().map(CellRecord::try_from);
        let sides = sides
            .collect::<Result<_, _>>()
            .map_err(|cause| unreadable(what, cause))?;
        Ok(BatchRow {
            sums: Sums {
                sides,
                pentanomial: stored.pentanomial,
                workers: stored.workers,
            },
            cell: row.get("cell")?,
            games: games_of(row)?,
            audit_due: row.get("audit_due")?,
        })
    }

    pub fn put(&self, db: &Connection, run: &RunRow) -> Sql<()> {
        let sql = "INSERT INTO batch VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
                   SET (games, worker, audit_due, json, crc) =
                       (excluded.games, excluded.worker, excluded.audit_due, excluded.json, excluded.crc)";
        let json = to_json(&StoredSums {
            sides: self.sums.sides.iter().cloned().map(Into::into).collect(),
            pentanomial: self.sums.pentanomial,
            workers: self.sums.workers.clone(),
        })?;
        let extent = self.extent();
        let columns = [
            integer(run.seq),
            integer(self.cell),
            integer(self.games.start),
            integer(self.games.end - self.games.start),
            extent.worker.as_deref().into(),
            integer(self.audit_due),
            (&*json).into(),
        ];
        put(db, sql, &columns)
    }

    pub fn delete(&self, db: &Connection, run: &RunRow) -> Sql<()> {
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
    pub fn up_to(db: &Connection, run: &RunRow, cell: usize, game: u64) -> Sql<Option<Extent>> {
        let sql = "SELECT start, games, worker, audit_due FROM batch
                   WHERE run = ? AND cell = ? AND start <= ? ORDER BY start DESC LIMIT 1";
        db.prepare_cached(sql)?
            .query_row(params![run.seq, cell, game], Self::read)
            .optional()
    }

    /// The rows come in the order of their games.
    pub fn of_cell(db: &Connection, run: &RunRow, cell: usize) -> Sql<Vec<Extent>> {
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
