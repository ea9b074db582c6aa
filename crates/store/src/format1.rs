//! Format 1: reading it as it is, and converting it. It has a row for each side of each batch, the
//! whole plan as one JSON text, and no checksums.

use super::batches::{BatchRow, Sums, games_of};
use super::checksum::{check_count, parse};
use super::error::damaged;
use super::rows::{CellRow, RunRow};
use super::writer::RunWriter;
use super::{Db, Sql, plans};
use crate::record::{Counters, Status, WorkerRecord};
use cake_plan::plan::Plan;
use cake_proto::{Played, ResourceSample, Side};
use rusqlite::{Connection, OptionalExtension, Row, params};
use serde::de::DeserializeOwned;
use std::collections::BTreeMap;
use std::ops::Range;

pub struct Batch {
    cell: usize,
    games: Range<u64>,
    played: Played,
    /// `None` if it was taken over from another run.
    sample: Option<ResourceSample>,
    audit_due: bool,
}

impl Batch {
    /// Format 1 keeps no totals for its workers.
    pub fn add_to_workers(&self, workers: &mut BTreeMap<String, WorkerRecord>) {
        if let Some(sample) = &self.sample {
            let totals = workers.entry(sample.worker.clone()).or_default();
            totals.add_batch(&self.played, sample.clone());
        }
    }

    pub fn row(self) -> BatchRow {
        BatchRow {
            sums: Sums::of(&self.played, &[], self.sample.as_ref()),
            cell: self.cell,
            games: self.games,
            audit_due: self.audit_due,
        }
    }
}

/// Moves every run into the tables of format 2, and drops those of format 1.
pub fn convert(connection: &Connection) -> Sql<()> {
    let db = Db {
        connection,
        is_format_1: false,
    };
    for old in runs(connection, None)?.iter().rev() {
        let plan = plan(connection, old)?;
        plans::save(db, old, &plan)?;
        let run = RunRow {
            stop: Some(plan.stop),
            cells: 0,
            games_planned: 0,
            games_done: 0,
            ..old.clone()
        };
        let mut writer = RunWriter::new(db, run);
        each_cell(connection, old, |cell| {
            writer.add_cell(CellRow {
                games: 0,
                wins: 0,
                draws: 0,
                ..cell
            });
        })?;
        each_batch(connection, old, |batch| {
            let (cell, start) = (batch.cell, batch.games.start);
            writer.add_batch(
                cell,
                start,
                batch.played,
                &[],
                batch.sample,
                batch.audit_due,
            )
        })?;
        if old.status == Status::Complete {
            writer.merge_all()?;
        }
        writer.finish()?;
    }
    db.execute_batch("DROP TABLE batches; DROP TABLE cells; DROP TABLE plans; DROP TABLE runs")
}

pub fn ids(db: &Connection) -> Sql<Vec<String>> {
    db.prepare("SELECT id FROM runs")?
        .query_map([], |row| row.get(0))?
        .collect()
}

/// One run or all, newest first.
pub fn runs(db: &Connection, only: Option<i64>) -> Sql<Vec<RunRow>> {
    let sql = "SELECT runs.*, count(*) AS cells, sum(coalesce(stopped_at, cap)) AS planned, sum(games) AS done
               FROM runs JOIN cells ON run = seq WHERE seq BETWEEN ? AND ? GROUP BY seq ORDER BY seq DESC";
    db.prepare_cached(sql)?
        .query_map([only.unwrap_or(0), only.unwrap_or(i64::MAX)], run_of)?
        .collect()
}

fn run_of(row: &Row) -> Sql<RunRow> {
    Ok(RunRow {
        seq: row.get("seq")?,
        id: row.get("id")?,
        label: row.get("label")?,
        owner: row.get("owner")?,
        created: row.get("created")?,
        version: row.get("version")?,
        bots_file: row.get("bots_file")?,
        status: match row.get_ref("status")?.as_str()? {
            "complete" => Status::Complete,
            "cancelled" => Status::Cancelled,
            "failed" => Status::Failed,
            _ => Status::Interrupted,
        },
        cause: row.get("cause")?,
        wall_seconds: row.get("wall_seconds")?,
        counters: Counters {
            duplicates: row.get("duplicates")?,
            refused: row.get("refused")?,
            failures: row.get("failures")?,
            resent: row.get("resent")?,
            audited: row.get("audited")?,
        },
        on_broker: row.get("on_broker")?,
        in_flight: row.get("in_flight")?,
        workers_attached: row.get("workers")?,
        cells: row.get("cells")?,
        games_planned: row.get("planned")?,
        games_done: row.get("done")?,
        ..RunRow::default()
    })
}

pub fn cancel(db: &Connection, run: &RunRow) -> Sql<()> {
    db.execute(
        "UPDATE runs SET status = 'cancelled' WHERE seq = ?",
        [run.seq],
    )
    .map(drop)
}

/// The other tables follow by their foreign keys.
pub fn delete(db: &Connection, id: &str) -> Sql<()> {
    db.execute("DELETE FROM runs WHERE id = ?", [id]).map(drop)
}

pub fn plan(db: &Connection, run: &RunRow) -> Sql<Plan> {
    let what = format!("the plan of run {}", run.id);
    let plan: Plan = db.query_row("SELECT json FROM plans WHERE run = ?", [run.seq], |row| {
        parse(row.get_ref(0)?.as_bytes()?, &what)
    })?;
    if plan
        .pairs
        .iter()
        .flatten()
        .any(|&player| player >= plan.players.len())
    {
        return Err(damaged(format!("{what} names a player that it lacks")));
    }
    check_count(run.cells, plan.cell_count() as u64, "cells", &run.id)?;
    Ok(plan)
}

pub fn each_cell(db: &Connection, run: &RunRow, mut visit: impl FnMut(CellRow)) -> Sql<()> {
    let mut query = db.prepare("SELECT * FROM cells WHERE run = ? ORDER BY cell")?;
    let mut rows = query.query([run.seq])?;
    while let Some(row) = rows.next()? {
        visit(CellRow {
            players: [
                (row.get("first")?, row.get("first_is_bot")?),
                (row.get("second")?, row.get("second_is_bot")?),
            ],
            cap: row.get("cap")?,
            stopped_at: row.get("stopped_at")?,
            reused_from: row.get("reused_from")?,
            games: row.get("games")?,
            wins: row.get("wins")?,
            draws: row.get("draws")?,
            ..CellRow::default()
        });
    }
    Ok(())
}

/// Cell by cell, and within a cell in the order of their games.
pub fn each_batch(
    db: &Connection,
    run: &RunRow,
    mut visit: impl FnMut(Batch) -> Sql<()>,
) -> Sql<()> {
    let mut query = db.prepare("SELECT * FROM batches WHERE run = ? ORDER BY cell, start")?;
    let mut mirrors =
        db.prepare("SELECT * FROM batches WHERE run = ? AND cell = ? AND start = ?")?;
    let (mut rows, mut games_read) = (query.query([run.seq])?, 0);
    let mut mirror_cell = None;
    while let Some(row) = rows.next()? {
        let (cell, games): (usize, _) = (row.get("cell")?, games_of(row)?);
        if mirror_cell == Some(cell) {
            continue;
        }
        let mut played = Played {
            sides: vec![side_of(row, run)?],
            pentanomial: [0; 5],
        };
        if let Some(pentanomial) = json(row, "pentanomial", run)? {
            mirror_cell = Some(cell + 1);
            let key = params![run.seq, cell + 1, games.start];
            played
                .sides
                .push(mirrors.query_row(key, |row| side_of(row, run))?);
            played.pentanomial = pentanomial;
        }
        games_read += played
            .sides
            .iter()
            .map(|side| side.tally.games)
            .sum::<u64>();
        visit(Batch {
            cell,
            games,
            played,
            sample: json(row, "sample", run)?,
            audit_due: row.get("audit_due")?,
        })?;
    }
    check_count(games_read, run.games_done, "games", &run.id)
}

/// As [`super::Store::batch_from`].
pub fn batch_from(
    db: &Connection,
    run: i64,
    cell: usize,
    game: u64,
) -> Sql<Option<(Range<u64>, Vec<u8>)>> {
    let sql = "SELECT start, games, records FROM batches
               WHERE run = ?1 AND cell = ?2 AND start + games > ?3 AND start >= (
                   SELECT coalesce(max(start), 0) FROM batches WHERE run = ?1 AND cell = ?2 AND start <= ?3)
               ORDER BY start LIMIT 1";
    db.prepare_cached(sql)?
        .query_row(params![run, cell, game], |row| {
            Ok((games_of(row)?, row.get("records")?))
        })
        .optional()
}

fn side_of(row: &Row, run: &RunRow) -> Sql<Side> {
    let (games, records) = (games_of(row)?, row.get("records")?);
    let is_of_run = row.get::<_, u64>("cell")? < run.cells;
    json::<Side>(row, "side", run)?
        .filter(|side| is_of_run && !games.is_empty() && side.tally.fits(games))
        .map(|side| Side { records, ..side })
        .ok_or_else(|| damaged(format!("a batch of run {} does not add up", run.id)))
}

fn json<T: DeserializeOwned>(row: &Row, column: &str, run: &RunRow) -> Sql<Option<T>> {
    let text = row.get_ref(column)?.as_bytes_or_null()?;
    text.map(|text| parse(text, format_args!("a batch of run {}", run.id)))
        .transpose()
}
