//! The rows of runs, cells and workers. They hold totals, so that progress is cheap to read.

use super::checksum::{check_count, integer, put, to_json, verified_json};
use super::error::damaged;
use super::{Db, RunKey, Sql, format1};
use crate::record::{Counters, Status, WorkerRecord};
use cake_plan::plan::StopRule;
use cake_plan::stats::ratio;
use rusqlite::{OptionalExtension, Row, params};
use serde::{Deserialize, Serialize};

/// A run that has recorded nothing for so long gets no estimate of its time left.
const STALL_SECONDS: u64 = 30;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct RunRow {
    #[serde(skip)]
    pub seq: i64,
    #[serde(skip)]
    pub id: String,
    pub label: Option<String>,
    pub owner: String,
    pub created: String,
    pub version: String,
    pub bots_file: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_private: bool,
    /// Never `Running`: the run's lock tells whether an unfinished run is driven.
    pub status: Status,
    pub cause: Option<String>,
    pub wall_seconds: f64,
    pub counters: Counters,
    /// These three hold only while the run is driven.
    pub on_broker: bool,
    pub in_flight: u64,
    pub workers_attached: u64,
    /// The plan's, so that a commit need not read the plan. Not known in format 1.
    pub stop: Option<StopRule>,
    /// Who plays a cell depends on the results of earlier cells, as in a tuning.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_staged: bool,
    pub cells: u64,
    pub worker_rows: u64,
    pub games_planned: u64,
    pub games_done: u64,
    /// Taken over from another run.
    pub games_reused: u64,
    /// Unix time. Not known in format 1.
    pub last_batch_at: Option<u64>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct CellRow {
    /// For each seat, the player's name and whether it is a bot.
    pub players: [(String, bool); 2],
    pub cap: u64,
    pub stopped_at: Option<u64>,
    pub reused_from: Option<String>,
    pub games: u64,
    pub wins: u64,
    pub draws: u64,
    /// That of the cell's tally. Not known in format 1.
    pub checksum: u64,
    /// Rows of `batch` added since the cell's rows were last merged down to their limit.
    pub new_rows: u64,
}

#[derive(Default, Serialize, Deserialize)]
pub struct WorkerRow {
    pub totals: WorkerRecord,
    /// An audit of it fell due, and none has passed since.
    pub is_unverified: bool,
}

pub fn unix_time() -> u64 {
    std::time::UNIX_EPOCH
        .elapsed()
        .unwrap_or_default()
        .as_secs()
}

impl RunRow {
    pub fn get(db: Db, run: &RunKey) -> Sql<Option<RunRow>> {
        let found = if db.is_format_1 {
            format1::runs(&db, Some(run.seq))?.pop()
        } else {
            db.prepare_cached("SELECT * FROM run WHERE seq = ?")?
                .query_row([run.seq], Self::read)
                .optional()?
        };
        // A new run can get the number of a deleted one.
        let found = found.filter(|row| row.id == run.id);
        if found.is_none() && !db.is_format_1 && Self::find(db, &run.id)?.is_some() {
            return Err(damaged(format!("run {} is out of its place", run.id)));
        }
        Ok(found)
    }

    /// Checks no checksum, so that a damaged run can be found and deleted.
    pub fn find(db: Db, id: &str) -> Sql<Option<RunKey>> {
        let seq = |sql| db.query_row(sql, [id], |row| row.get(0)).optional();
        let indexed = seq("SELECT seq FROM run WHERE id = ?")?;
        if indexed != seq("SELECT seq FROM run NOT INDEXED WHERE id = ?")? {
            return Err(damaged(format!("its index of runs is wrong about {id}")));
        }
        let id = id.to_owned();
        Ok(indexed.map(|seq| RunKey { seq, id }))
    }

    /// Newest first.
    pub fn all(db: Db) -> Sql<Vec<RunRow>> {
        if db.is_format_1 {
            return format1::runs(&db, None);
        }
        let runs: Vec<RunRow> = db
            .prepare("SELECT * FROM run ORDER BY seq DESC")?
            .query_map([], Self::read)?
            .collect::<Sql<_>>()?;
        Self::check_list(db)?;
        Ok(runs)
    }

    /// Reads no further back than it must, so that damage to an older run is not in the way.
    pub fn latest(db: Db, is_wanted: impl Fn(&RunRow) -> bool) -> Sql<Option<RunRow>> {
        Self::check_list(db)?;
        db.prepare("SELECT * FROM run ORDER BY seq DESC")?
            .query_map([], Self::read)?
            .find(|run| run.as_ref().map_or(true, &is_wanted))
            .transpose()
    }

    /// Holds the table against its index of ids, in case damage hides a row.
    fn check_list(db: Db) -> Sql<()> {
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

    pub fn put(&self, db: Db) -> Sql<()> {
        let sql = "INSERT INTO run VALUES (?, ?, ?, ?)
                   ON CONFLICT (seq) DO UPDATE SET json = excluded.json, crc = excluded.crc";
        let json = to_json(self)?;
        put(
            &db,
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

    /// `None` in a stall.
    pub fn games_per_second(&self) -> Option<f64> {
        let idle = self
            .last_batch_at
            .map_or(0, |time| unix_time().saturating_sub(time));
        let played = self.games_done.saturating_sub(self.games_reused);
        let is_moving = played > 0 && idle < STALL_SECONDS && !self.lacks_workers();
        ratio(played as f64, self.wall_seconds).filter(|_| is_moving)
    }

    pub fn is_duel(&self) -> bool {
        matches!(self.stop, Some(StopRule::Duel(_)))
    }
}

impl CellRow {
    pub fn get(db: Db, run: &RunRow, cell: usize) -> Sql<CellRow> {
        db.prepare_cached("SELECT * FROM cell WHERE run = ? AND cell = ?")?
            .query_row(params![run.seq, cell], |row| Self::read(row, run))
            .optional()?
            .ok_or_else(|| damaged(format!("cell {cell} of run {} is missing", run.id)))
    }

    /// In the plan's order.
    pub fn each(db: Db, run: &RunRow, mut visit: impl FnMut(CellRow)) -> Sql<()> {
        if db.is_format_1 {
            return format1::each_cell(&db, run, visit);
        }
        let mut query = db.prepare("SELECT * FROM cell WHERE run = ? ORDER BY cell")?;
        let (mut rows, mut count) = (query.query([run.seq])?, 0);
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

    pub fn put(&self, db: Db, run: &RunRow, cell: usize) -> Sql<()> {
        let json = to_json(self)?;
        let columns = [integer(run.seq), integer(cell), (&*json).into()];
        put(&db, "REPLACE INTO cell VALUES (?, ?, ?, ?)", &columns)
    }

    pub fn planned(&self) -> u64 {
        self.stopped_at.unwrap_or(self.cap)
    }

    pub fn has_bot(&self) -> bool {
        self.players.iter().any(|(_, is_bot)| *is_bot)
    }
}

impl WorkerRow {
    pub fn get(db: Db, run: &RunRow, id: &str) -> Sql<Option<WorkerRow>> {
        db.prepare_cached("SELECT * FROM worker WHERE run = ? AND id = ?")?
            .query_row(params![run.seq, id], |row| Self::read(row, run))
            .optional()
    }

    /// By id. A worker stays even if all its games were discarded.
    pub fn all(db: Db, run: &RunRow) -> Sql<Vec<WorkerRow>> {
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

    pub fn put(&self, db: Db, run: &RunRow, id: &str) -> Sql<()> {
        let json = to_json(self)?;
        let columns = [integer(run.seq), id.into(), (&*json).into()];
        put(&db, "REPLACE INTO worker VALUES (?, ?, ?, ?)", &columns)
    }
}
