//! Making, finding, listing and removing runs.

use super::error::Result;
use super::migrate::Version;
use super::results::each_trusted;
use super::rows::{CellRow, RunRow};
use super::writer::RunWriter;
use super::{Db, Request, RunKey, RunLock, Sql, Store, format1, plans, served};
use crate::record::{RunSummary, Status};
use crate::reuse::Reuse;
use cake_plan::plan::Plan;
use cake_runner::identity::random_word;
use rusqlite::params;

/// The subject of a run whose plan cannot be read.
pub(super) const UNREADABLE: &str = "(unreadable)";

pub struct NewRun<'a> {
    pub plan: &'a Plan,
    pub label: Option<&'a str>,
    pub bots_file: Option<String>,
    /// What [`crate::reuse::find`] found for this plan.
    pub reuse: Option<Reuse>,
    pub request: Option<Request>,
    pub is_private: bool,
}

impl Store {
    /// The run is locked before anyone can see it.
    pub fn create(&self, new: &NewRun) -> Result<(RunKey, RunLock)> {
        self.upgrade()?;
        let id = new_id();
        let lock = self.lock_id(&id)?;
        let create = |db: Db| {
            let next = "SELECT coalesce(max(seq), 0) + 1, strftime('%Y-%m-%dT%H:%M:%SZ') FROM run";
            let (seq, created) = db.query_row(next, [], |row| row.try_into())?;
            let run = RunRow {
                seq,
                id,
                label: new.label.map(str::to_owned),
                owner: self.options.owner_name(),
                created,
                version: env!("CARGO_PKG_VERSION").to_owned(),
                bots_file: new.bots_file.clone(),
                is_private: new.is_private,
                stop: Some(new.plan.stop),
                is_staged: new.plan.tuning().is_some(),
                ..RunRow::default()
            };
            let key = run.key();
            plans::save(db, &run, new.plan)?;
            if let Some(request) = &new.request {
                served::accept(db, &run, request)?;
            }
            let mut writer = RunWriter::new(db, run);
            for cell in new.plan.cells() {
                writer.add_cell(CellRow {
                    players: cell
                        .players
                        .map(|player| (player.name().to_owned(), player.is_bot())),
                    cap: cell.games,
                    ..CellRow::default()
                });
            }
            if let Some(reuse) = &new.reuse {
                take_over(db, &mut writer, reuse)?;
            }
            writer.finish()?;
            Ok(key)
        };
        let key = match new.request {
            Some(_) => self.write_durably(create)?,
            None => self.write(create)?,
        };
        Ok((key, lock))
    }

    /// `name` is a run's id, or `last` for the owner's latest.
    pub fn find(&self, name: &str) -> Result<RunKey> {
        let name = name.trim().to_lowercase();
        let found = self.read(|db| {
            if db.is_format_1 {
                let owner = self.options.owner_name();
                let is_wanted =
                    |run: &&RunRow| run.id == name || (name == "last" && run.owner == owner);
                Ok(RunRow::all(db)?.iter().find(is_wanted).map(RunRow::key))
            } else if name == "last" {
                let owner = self.options.owner_name();
                RunRow::latest(db, |run| run.owner == owner)
                    .map(|run| run.as_ref().map(RunRow::key))
            } else {
                RunRow::find(db, &name)
            }
        })?;
        found.ok_or_else(|| self.no_such_run(&name))
    }

    /// Newest first.
    pub fn runs(&self) -> Result<Vec<RunSummary>> {
        let runs = self.read(RunRow::all)?;
        Ok(runs.iter().map(|run| self.current(run)).collect())
    }

    /// Up to `limit` of the wanted runs, newest first, and the `after` that gives those that follow,
    /// if any do. It reads no further back than it must.
    pub fn page_of_runs(
        &self,
        after: Option<i64>,
        limit: usize,
        is_wanted: impl Fn(&RunSummary) -> bool,
    ) -> Result<(Vec<RunSummary>, Option<i64>)> {
        self.upgrade()?;
        let (page, next) = self.read(|db| {
            let mut query =
                db.prepare_cached("SELECT * FROM run WHERE seq < ? ORDER BY seq DESC")?;
            let mut page: Vec<RunRow> = Vec::new();
            for row in query.query_map([after.unwrap_or(i64::MAX)], RunRow::read)? {
                let row = row?;
                if !is_wanted(&self.summary_of(&row)) {
                    continue;
                } else if page.len() == limit {
                    let last = page.last().map(|row| row.seq);
                    return Ok((page, last));
                }
                page.push(row);
            }
            Ok((page, None))
        })?;
        Ok((page.iter().map(|run| self.current(run)).collect(), next))
    }

    pub fn summary(&self, run: &RunKey) -> Result<RunSummary> {
        self.read_with_status(run, |_, run| Ok(self.summary_of(&run)), |run| run)
    }

    /// As `read_run`. A run may complete, and its lock go, after the snapshot is taken; so one that
    /// seems interrupted is read again.
    pub(super) fn read_with_status<T>(
        &self,
        run: &RunKey,
        query: impl Fn(Db, RunRow) -> Sql<T>,
        summary: fn(&T) -> &RunSummary,
    ) -> Result<T> {
        match self.read_run(run, &query)? {
            found if summary(&found).status == Status::Interrupted => self.read_run(run, query),
            found => Ok(found),
        }
    }

    /// The same for a row of a list, once its transaction has ended.
    fn current(&self, row: &RunRow) -> RunSummary {
        let run = match self.summary_of(row) {
            run if run.status == Status::Interrupted => self.summary(&row.key()).unwrap_or(run),
            run => run,
        };
        // A damaged plan must not hide the list, which has the id to delete it by.
        let subject = match self.read(|db| plans::outline(db, row)) {
            Ok(outline) => outline.subject(),
            Err(_) => UNREADABLE.to_owned(),
        };
        RunSummary { subject, ..run }
    }

    pub fn plan(&self, run: &RunKey) -> Result<Plan> {
        self.read_run(run, |db, run| plans::load(db, &run))
    }

    /// Whether there was anything to cancel. A process that drives the run notices by itself.
    pub fn cancel(&self, run: &RunKey) -> Result<bool> {
        self.write_run(run, |db, mut run| {
            if run.status != Status::Interrupted {
                return Ok(false);
            }
            run.status = Status::Cancelled;
            if db.is_format_1 {
                format1::cancel(&db, &run)?;
            } else {
                run.put(db)?;
            }
            Ok(true)
        })
    }

    /// It only reads, so an idle run can ask often.
    pub fn is_cancelled(&self, run: &RunKey) -> Result<bool> {
        self.read_run(run, |_, run| Ok(run.status == Status::Cancelled))
    }

    /// Gives the run's space back to the disk. It reads nothing of the run, which may be damaged.
    pub fn delete(&self, run: &RunKey) -> Result<()> {
        let lock = self.lock_id(&run.id)?;
        if self.version()? == Version::Format2 {
            self.upgrade()?;
        }
        self.write(|db| {
            if db.is_format_1 {
                return format1::delete(&db, &run.id);
            }
            let key = params![run.seq, run.id];
            if db.execute("DELETE FROM run WHERE seq = ? AND id = ?", key)? > 0 {
                for table in ["cell", "worker", "batch", "moves", "served"] {
                    db.execute(&format!("DELETE FROM {table} WHERE run = ?"), [run.seq])?;
                }
                plans::delete(db, run.seq)?;
            }
            Ok(())
        })?;
        drop(lock);
        // The run is gone in any case. A store that cannot be upgraded yet shrinks when it is.
        if let Ok(None) = self.try_upgrade() {
            self.shrink();
        }
        Ok(())
    }

    pub(super) fn summary_of(&self, run: &RunRow) -> RunSummary {
        let (status, run) = (self.status_of(run), run.clone());
        RunSummary {
            id: run.id,
            label: run.label,
            owner: run.owner,
            created: run.created,
            version: run.version,
            status,
            cause: run.cause,
            cells: run.cells,
            games_planned: run.games_planned,
            games_done: run.games_done,
            wall_seconds: run.wall_seconds,
            bots_file: run.bots_file,
            counters: run.counters,
            is_private: run.is_private,
            subject: String::new(),
        }
    }

    pub(super) fn status_of(&self, run: &RunRow) -> Status {
        match run.status {
            Status::Interrupted if self.is_driven(&run.id) => Status::Running,
            status => status,
        }
    }
}

/// What is trusted is decided again here, as the earlier run may still be going on.
fn take_over(db: Db, writer: &mut RunWriter, reuse: &Reuse) -> Sql<()> {
    let Some(from) = RunRow::get(db, reuse.source())? else {
        return Ok(());
    };
    each_trusted(db, &from, |batch| {
        match reuse.target(batch.cell, &batch.games) {
            Some(cell) => writer.take_over(&from, batch, cell),
            None => Ok(()),
        }
    })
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
