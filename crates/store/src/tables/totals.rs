//! Reading and writing the rows of runs, cells and workers.

use super::checksum::{check_count, integer, put, to_json, verified_json};
use super::unix_time;
use crate::Sql;
use crate::error::damaged;
use crate::record::RunKey;
use crate::schema::run::{CellRow, RunRow, StoredStopRule, WorkerRow};
use cake_plan::stats::ratio;
use rusqlite::{Connection, OptionalExtension, Row, params};

/// A run that has recorded nothing for so long gets no estimate of its time left.
const STALL_SECONDS: u64 = 30;

impl RunRow {
    pub fn get(db: &Connection, run: &RunKey) -> Sql<Option<RunRow>> {
        let found = db
            .prepare_cached("SELECT * FROM run WHERE seq = ?")?
            .query_row([run.seq], Self::read)
            .optional()?;
        // A new run can get the number of a deleted one.
        let found = found.filter(|row| row.id == run.id);
        if found.is_none() && Self::find(db, &run.id)?.is_some() {
            return Err(damaged(format!("run {} is out of its place", run.id)));
        }
        Ok(found)
    }

    /// Checks no checksum, so that a damaged run can be found and deleted.
    pub fn find(db: &Connection, id: &str) -> Sql<Option<RunKey>> {
        let seq = |sql| db.query_row(sql, [id], |row| row.get(0)).optional();
        let indexed = seq("SELECT seq FROM run WHERE id = ?")?;
        if indexed != seq("SELECT seq FROM run NOT INDEXED WHERE id = ?")? {
            return Err(damaged(format!("its index of runs is wrong about {id}")));
        }
        let id = id.to_owned();
        Ok(indexed.map(|seq| RunKey { seq, id }))
    }

    /// The newest run comes first.
    pub fn all(db: &Connection) -> Sql<Vec<RunRow>> {
        let runs: Vec<RunRow> = db
            .prepare("SELECT * FROM run ORDER BY seq DESC")?
            .query_map([], Self::read)?
            .collect::<Sql<_>>()?;
        Self::check_list(db)?;
        Ok(runs)
    }

    /// Reads no further back than it must, so that damage to an older run is not in the way.
    pub fn latest(db: &Connection, is_wanted: impl Fn(&RunRow) -> bool) -> Sql<Option<RunRow>> {
        Self::check_list(db)?;
        db.prepare("SELECT * FROM run ORDER BY seq DESC")?
            .query_map([], Self::read)?
            .find(|run| run.as_ref().map_or(true, &is_wanted))
            .transpose()
    }

    /// Holds the table against its index of ids, in case damage hides a row.
    fn check_list(db: &Connection) -> Sql<()> {
        let sql = "SELECT (SELECT count(id) FROM run NOT INDEXED) = (SELECT count(*) FROM run WHERE id > '')";
        if db.query_row(sql, [], |row| row.get(0))? {
            return Ok(());
        }
        Err(damaged("its list of runs is incomplete"))
    }

    pub fn read(row: &Row) -> Sql<RunRow> {
        let id: String = row.get("id")?;
        let run = verified_json(row, format_args!("run {id}"))?;
        Ok(RunRow {
            seq: row.get("seq")?,
            id,
            ..run
        })
    }

    pub fn put(&self, db: &Connection) -> Sql<()> {
        let sql = "INSERT INTO run VALUES (?, ?, ?, ?)
                   ON CONFLICT (seq) DO UPDATE SET json = excluded.json, crc = excluded.crc";
        let json = to_json(self)?;
        put(
            db,
            sql,
            &[integer(self.seq), (&*self.id).into(), (&*json).into()],
        )
    }

    pub fn key(&self) -> RunKey {
        RunKey {
            seq: self.seq,
            id: self.id.clone(),
        }
    }

    /// Workers that lack a run's bots are counted, but are sent nothing.
    pub fn lacks_workers(&self) -> bool {
        self.on_broker && (self.workers_attached == 0 || self.in_flight == 0)
    }

    /// A run that has stalled has no rate.
    pub fn games_per_second(&self) -> Option<f64> {
        let idle = self
            .last_batch_at
            .map_or(0, |time| unix_time().saturating_sub(time));
        let played = self.games_done.saturating_sub(self.games_reused);
        let is_moving = played > 0 && idle < STALL_SECONDS && !self.lacks_workers();
        ratio(played as f64, self.wall_seconds).filter(|_| is_moving)
    }

    pub fn is_duel(&self) -> bool {
        matches!(self.stop, StoredStopRule::Duel(_))
    }
}

impl CellRow {
    pub fn get(db: &Connection, run: &RunRow, cell: usize) -> Sql<CellRow> {
        db.prepare_cached("SELECT * FROM cell WHERE run = ? AND cell = ?")?
            .query_row(params![run.seq, cell], |row| Self::read(row, run))
            .optional()?
            .ok_or_else(|| damaged(format!("cell {cell} of run {} is missing", run.id)))
    }

    /// Visits the cells in the plan's order.
    pub fn each(db: &Connection, run: &RunRow, mut visit: impl FnMut(CellRow)) -> Sql<()> {
        let mut query = db.prepare("SELECT * FROM cell WHERE run = ? ORDER BY cell")?;
        let mut rows = query.query([run.seq])?;
        let mut count = 0;
        while let Some(row) = rows.next()? {
            let cell = Self::read(row, run)?;
            if row.get::<_, u64>("cell")? != count {
                break;
            }
            visit(cell);
            count += 1;
        }
        check_count(count, run.cells, "cells", &run.id)
    }

    fn read(row: &Row, run: &RunRow) -> Sql<CellRow> {
        verified_json(row, format_args!("a cell of run {}", run.id))
    }

    pub fn put(&self, db: &Connection, run: &RunRow, cell: usize) -> Sql<()> {
        let json = to_json(self)?;
        let columns = [integer(run.seq), integer(cell), (&*json).into()];
        put(db, "REPLACE INTO cell VALUES (?, ?, ?, ?)", &columns)
    }

    pub fn planned(&self) -> u64 {
        self.stopped_at.unwrap_or(self.cap)
    }

    pub fn has_bot(&self) -> bool {
        self.players.iter().any(|(_, is_bot)| *is_bot)
    }
}

impl WorkerRow {
    pub fn get(db: &Connection, run: &RunRow, id: &str) -> Sql<Option<WorkerRow>> {
        db.prepare_cached("SELECT * FROM worker WHERE run = ? AND id = ?")?
            .query_row(params![run.seq, id], |row| Self::read(row, run))
            .optional()
    }

    /// The workers are sorted by id. A worker stays even if all its games were discarded.
    pub fn all(db: &Connection, run: &RunRow) -> Sql<Vec<WorkerRow>> {
        let workers: Vec<WorkerRow> = db
            .prepare("SELECT * FROM worker WHERE run = ? ORDER BY id")?
            .query_map([run.seq], |row| Self::read(row, run))?
            .collect::<Sql<_>>()?;
        check_count(workers.len() as u64, run.worker_rows, "workers", &run.id)?;
        Ok(workers)
    }

    fn read(row: &Row, run: &RunRow) -> Sql<WorkerRow> {
        verified_json(row, format_args!("a worker of run {}", run.id))
    }

    pub fn put(&self, db: &Connection, run: &RunRow, id: &str) -> Sql<()> {
        let json = to_json(self)?;
        let columns = [integer(run.seq), id.into(), (&*json).into()];
        put(db, "REPLACE INTO worker VALUES (?, ?, ?, ?)", &columns)
    }
}
