//! Making, finding, listing and removing runs.

use super::error::{Result, StoreError};
use super::ledger::recount;
use super::{Queried, RunKey, RunLock, Store};
use crate::plan::Plan;
use crate::record::{Counters, RunSummary, Status};
use cake_runner::identity::random_word;
use rusqlite::{Connection, OptionalExtension, Row, params};

pub struct NewRun<'a> {
    pub plan: &'a Plan,
    pub label: Option<&'a str>,
    pub bots_file: Option<String>,
    pub reuse: Option<Reuse>,
}

/// Cells to take over from an earlier run.
pub struct Reuse {
    pub from: RunKey,
    /// The new run's cell, and the earlier one's.
    pub cells: Vec<(usize, usize)>,
}

const SUMMARY: &str = "
    SELECT id, label, owner, created, version, status, cause, wall_seconds, bots_file,
           duplicates, refused, failures, resent, audited,
           count(*) AS cells, sum(coalesce(stopped_at, cap)) AS planned, sum(games) AS done
    FROM runs JOIN cells ON run = seq";

impl Store {
    /// The run is locked before anyone can see it.
    pub fn create(&self, new: &NewRun) -> Result<(RunKey, RunLock)> {
        let id = new_id();
        let lock = self.lock_id(&id)?;
        let seq = self.write(|db| {
            db.execute(
                "INSERT INTO runs (id, label, owner, version, bots_file) VALUES (?, ?, ?, ?, ?)",
                params![id, new.label, caller(), env!("CARGO_PKG_VERSION"), new.bots_file],
            )?;
            let seq = db.last_insert_rowid();
            db.execute("INSERT INTO plans VALUES (?, ?)", params![seq, serde_json::to_string(new.plan)?])?;
            let mut insert = db.prepare(
                "INSERT INTO cells (run, cell, first, second, first_is_bot, second_is_bot, cap) VALUES (?, ?, ?, ?, ?, ?, ?)",
            )?;
            for cell in new.plan.cells() {
                let [first, second] = cell.players;
                insert.execute(params![seq, cell.index, first.name(), second.name(), first.is_bot(), second.is_bot(), cell.games])?;
            }
            if let Some(reuse) = &new.reuse {
                take_over(db, seq, reuse)?;
            }
            Ok(seq)
        })?;
        Ok((RunKey { seq, id }, lock))
    }

    /// `name` is a run's id, or `last` for the caller's own latest.
    pub fn find(&self, name: &str) -> Result<RunKey> {
        let name = name.trim().to_lowercase();
        let (query, value) = match name.as_str() {
            "last" => (
                "SELECT seq, id FROM runs WHERE owner = ? ORDER BY seq DESC LIMIT 1",
                caller(),
            ),
            _ => ("SELECT seq, id FROM runs WHERE id = ?", name.clone()),
        };
        let found = self.read(|db| {
            Ok(db
                .query_row(query, [&value], |row| {
                    Ok(RunKey {
                        seq: row.get(0)?,
                        id: row.get(1)?,
                    })
                })
                .optional()?)
        })?;
        found.ok_or_else(|| {
            let missing = if name == "last" {
                format!("of yours ({value})")
            } else {
                format!("`{name}`")
            };
            StoreError::NoSuchRun {
                run: missing,
                path: self.path.clone(),
            }
        })
    }

    /// Newest first.
    pub fn runs(&self) -> Result<Vec<RunSummary>> {
        self.read(|db| {
            let mut query = db.prepare(&format!("{SUMMARY} GROUP BY seq ORDER BY seq DESC"))?;
            Ok(query
                .query_map([], |row| self.summary_of(row))?
                .collect::<rusqlite::Result<_>>()?)
        })
    }

    pub fn summary(&self, run: &RunKey) -> Result<RunSummary> {
        self.read(|db| self.summary_in(db, run))
    }

    pub fn plan(&self, run: &RunKey) -> Result<Plan> {
        self.read(|db| plan_in(db, run))
    }

    /// Whether there was anything to cancel. The run's driver, if it has one, notices by itself.
    pub fn cancel(&self, run: &RunKey) -> Result<bool> {
        self.write(|db| {
            Ok(db.execute(
                "UPDATE runs SET status = 'cancelled' WHERE seq = ? AND status = 'unfinished'",
                [run.seq],
            )? > 0)
        })
    }

    pub fn is_cancelled(&self, run: &RunKey) -> Result<bool> {
        Ok(self.summary(run)?.status == Status::Cancelled)
    }

    pub fn delete(&self, run: &RunKey) -> Result<()> {
        let _lock = self.lock(run)?;
        self.write(|db| {
            Ok(db
                .execute("DELETE FROM runs WHERE seq = ?", [run.seq])
                .map(drop)?)
        })
    }

    pub(super) fn summary_in(&self, db: &Connection, run: &RunKey) -> Queried<RunSummary> {
        let found = db.query_row(
            &format!("{SUMMARY} WHERE seq = ? GROUP BY seq"),
            [run.seq],
            |row| self.summary_of(row),
        );
        found
            .optional()?
            .ok_or_else(|| format!("run {} has just been deleted", run.id).into())
    }

    fn summary_of(&self, row: &Row) -> rusqlite::Result<RunSummary> {
        Ok(RunSummary {
            id: row.get("id")?,
            label: row.get("label")?,
            owner: row.get("owner")?,
            created: row.get("created")?,
            version: row.get("version")?,
            status: self.status_of(row)?,
            cause: row.get("cause")?,
            cells: row.get("cells")?,
            games_planned: row.get("planned")?,
            games_done: row.get("done")?,
            wall_seconds: row.get("wall_seconds")?,
            bots_file: row.get("bots_file")?,
            counters: counters_of(row)?,
        })
    }

    pub(super) fn status_of(&self, run: &Row) -> rusqlite::Result<Status> {
        Ok(match run.get::<_, String>("status")?.as_str() {
            "complete" => Status::Complete,
            "cancelled" => Status::Cancelled,
            "failed" => Status::Failed,
            _ if self.is_driven(&run.get::<_, String>("id")?) => Status::Running,
            _ => Status::Interrupted,
        })
    }
}

pub(super) fn counters_of(run: &Row) -> rusqlite::Result<Counters> {
    Ok(Counters {
        duplicates: run.get("duplicates")?,
        refused: run.get("refused")?,
        failures: run.get("failures")?,
        resent: run.get("resent")?,
        audited: run.get("audited")?,
    })
}

pub(super) fn plan_in(db: &Connection, run: &RunKey) -> Queried<Plan> {
    let json: String = db.query_row("SELECT json FROM plans WHERE run = ?", [run.seq], |row| {
        row.get(0)
    })?;
    let plan: Plan = serde_json::from_str(&json)
        .map_err(|cause| format!("the plan of run {} cannot be read: {cause}", run.id))?;
    if plan
        .pairs
        .iter()
        .flatten()
        .any(|&player| player >= plan.players.len())
    {
        return Err(format!("the plan of run {} is damaged", run.id).into());
    }
    Ok(plan)
}

fn take_over(db: &Connection, seq: i64, reuse: &Reuse) -> Queried<()> {
    for (cell, earlier) in &reuse.cells {
        db.prepare_cached(
            "INSERT INTO batches (run, cell, start, games, wins, draws, side, records)
             SELECT ?, ?, start, games, wins, draws, side, records FROM batches WHERE run = ? AND cell = ?",
        )?
        .execute(params![seq, cell, reuse.from.seq, earlier])?;
        db.prepare_cached("UPDATE cells SET reused_from = ? WHERE run = ? AND cell = ?")?
            .execute(params![reuse.from.id, seq, cell])?;
        recount(db, seq, *cell)?;
    }
    Ok(())
}

/// Random, and without the letters that look like digits. The first character is a letter,
/// so that no spreadsheet takes an id for a number.
fn new_id() -> String {
    const ALPHABET: &[u8; 32] = b"abcdefghjkmnpqrstvwxyz0123456789";
    let bits = random_word();
    let digit = |place: u64| (bits >> (5 * place)) as usize % if place == 0 { 16 } else { 32 };
    (0..10)
        .map(|place| char::from(ALPHABET[digit(place)]))
        .collect()
}

fn caller() -> String {
    let named = |variable| std::env::var(variable).ok().filter(|name| !name.is_empty());
    let uid = rustix::process::getuid().as_raw().to_string();
    // Cron and containers often set neither variable.
    let listed = || {
        let users = std::fs::read_to_string("/etc/passwd").ok()?;
        let entry = users
            .lines()
            .find(|entry| entry.split(':').nth(2) == Some(&uid))?;
        entry.split(':').next().map(str::to_owned)
    };
    ["CAKE_OWNER", "USER", "LOGNAME"]
        .into_iter()
        .find_map(named)
        .or_else(listed)
        .unwrap_or_else(|| format!("uid {uid}"))
}
