//! Converting a run of format 1, whose tables `format1.sql` shows. That format has a row for each side
//! of each batch, the whole plan as one JSON text, and no checksums.

use super::old_plan::{ContentKeys, OldCakes, OldList, OldPlan, OldPlayer};
use crate::Sql;
use crate::error::{damaged, is_damage, unreadable};
use crate::record::RunKey;
use crate::schema::results::StoredSeatCost;
use crate::schema::run::{CellRow, RunRow, StoredCounters, StoredStatus, StoredStopRule};
use crate::schema::tally::StoredTally;
use crate::tables::batches::games_of;
use crate::tables::checksum::{check_count, parse};
use crate::tables::{content, plans};
use crate::writer::RunWriter;
use cake_proto::{Played, ResourceSample, Side, Tally};
use rusqlite::{Connection, Row, params};
use serde::Deserialize;
use serde::de::DeserializeOwned;

/// Each table comes before those that it refers to.
const TABLES: [&str; 4] = ["batches", "cells", "plans", "runs"];

#[derive(Deserialize)]
struct OldSide {
    tally: StoredTally,
    seats: [StoredSeatCost; 2],
    engine: String,
    play_nanos: u64,
}

#[derive(Deserialize)]
struct OldSample {
    worker: String,
    host: String,
    version: String,
    threads: u32,
    wall_nanos: u64,
    cpu_nanos: u64,
    resident_bytes: u64,
}

pub fn convert(source: &Connection, target: &Connection, key: &RunKey) -> Sql<()> {
    let old = read_run(source, key)?;
    let stop = convert_plan(source, target, &old)?;
    // The writer counts the cells and games again as they are added.
    let run = RunRow {
        stop,
        cells: 0,
        games_planned: 0,
        games_done: 0,
        ..old.clone()
    };
    let mut writer = RunWriter::new(target, run);
    add_cells(source, &old, &mut writer)?;
    add_batches(source, &old, &mut writer)?;
    if old.status == StoredStatus::Complete {
        writer.merge_all()?;
    }
    writer.finish()
}

/// Gives a damaged run a row with no cells, so that it can be listed and deleted.
pub fn list_damaged(source: &Connection, target: &Connection, key: &RunKey) -> Sql<()> {
    let run = match read_run(source, key) {
        Err(error) if is_damage(&error) => RunRow {
            seq: key.seq,
            id: key.id.clone(),
            ..RunRow::default()
        },
        run => run?,
    };
    RunRow { cells: 0, ..run }.put(target)
}

/// Renames the tables, so that an older coordinator that still has the store open can change nothing.
pub fn set_tables_aside(db: &Connection) -> Sql<()> {
    let rename = |table| format!("ALTER TABLE {table} RENAME TO format1_{table};");
    db.execute_batch(&TABLES.map(rename).concat())
}

pub fn drop_tables(db: &Connection) -> Sql<()> {
    let drop = |table| format!("DROP TABLE IF EXISTS format1_{table};");
    db.execute_batch(&TABLES.map(drop).concat())
}

fn read_run(db: &Connection, key: &RunKey) -> Sql<RunRow> {
    let sql = "SELECT runs.*, count(cell) AS cells,
                      coalesce(sum(coalesce(stopped_at, cap)), 0) AS planned, coalesce(sum(games), 0) AS done
               FROM runs LEFT JOIN cells ON run = seq WHERE seq = ?";
    db.prepare_cached(sql)?.query_row([key.seq], |row| {
        Ok(RunRow {
            seq: key.seq,
            id: key.id.clone(),
            label: row.get("label")?,
            owner: row.get("owner")?,
            created: row.get("created")?,
            version: row.get("version")?,
            bots_file: row.get("bots_file")?,
            status: match row.get_ref("status")?.as_str()? {
                "complete" => StoredStatus::Complete,
                "cancelled" => StoredStatus::Cancelled,
                "failed" => StoredStatus::Failed,
                _ => StoredStatus::Unfinished,
            },
            cause: row.get("cause")?,
            wall_seconds: row.get("wall_seconds")?,
            counters: StoredCounters {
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
    })
}

/// Returns the plan's stopping rule.
fn convert_plan(source: &Connection, target: &Connection, run: &RunRow) -> Sql<StoredStopRule> {
    let what = plans::title(run);
    let old: OldPlan =
        source.query_row("SELECT json FROM plans WHERE run = ?", [run.seq], |row| {
            parse(row.get_ref(0)?.as_bytes()?, &what)
        })?;
    let stop = old.stop;
    let keys = save_content(target, run, &old)?;
    let plan = old
        .convert(keys)
        .map_err(|cause| unreadable(&what, cause))?;
    plans::put_row(target, run, &plan)?;
    let cells = plans::outline(plan, run)?.cell_count();
    check_count(run.cells, cells as u64, "cells", &run.id)?;
    Ok(stop)
}

fn save_content(db: &Connection, run: &RunRow, plan: &OldPlan) -> Sql<ContentKeys> {
    let mut keys = ContentKeys::default();
    for player in &plan.players {
        if let OldPlayer::Wasm { module, .. } = player {
            keys.modules.push(content::save_for_run(db, run, module)?);
        }
    }
    for setting in &plan.settings {
        if let OldCakes::Listed { file, cakes, names } = &setting.cakes {
            let list = plans::save_list(db, run, file, cakes, names)?;
            keys.lists.push(OldList {
                hash: list.key,
                cakes: list.count,
            });
        }
    }
    Ok(keys)
}

fn add_cells(db: &Connection, run: &RunRow, writer: &mut RunWriter) -> Sql<()> {
    let mut query = db.prepare("SELECT * FROM cells WHERE run = ? ORDER BY cell")?;
    let mut rows = query.query([run.seq])?;
    while let Some(row) = rows.next()? {
        writer.add_cell(CellRow {
            players: [
                (row.get("first")?, row.get("first_is_bot")?),
                (row.get("second")?, row.get("second_is_bot")?),
            ],
            cap: row.get("cap")?,
            stopped_at: row.get("stopped_at")?,
            reused_from: row.get("reused_from")?,
            ..CellRow::default()
        });
    }
    Ok(())
}

fn add_batches(db: &Connection, run: &RunRow, writer: &mut RunWriter) -> Sql<()> {
    let mut query = db.prepare("SELECT * FROM batches WHERE run = ? ORDER BY cell, start")?;
    let mut mirrors =
        db.prepare("SELECT * FROM batches WHERE run = ? AND cell = ? AND start = ?")?;
    let mut rows = query.query([run.seq])?;
    let mut games_read = 0;
    let mut mirror_cell = None;
    while let Some(row) = rows.next()? {
        let cell: usize = row.get("cell")?;
        if mirror_cell == Some(cell) {
            continue;
        }
        let start = games_of(row)?.start;
        let mut played = Played {
            sides: vec![side_of(row, run)?],
            ..Played::default()
        };
        // A duel's batch is two rows, of which only the first has a pentanomial.
        if let Some(pentanomial) = json(row, "pentanomial", run)? {
            mirror_cell = Some(cell + 1);
            let key = params![run.seq, cell + 1, start];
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
        // A batch that was taken over from another run has no sample.
        let sample = json(row, "sample", run)?.map(OldSample::convert);
        writer.add_batch(cell, start, played, sample, row.get("audit_due")?)?;
    }
    check_count(games_read, run.games_done, "games", &run.id)
}

fn side_of(row: &Row, run: &RunRow) -> Sql<Side> {
    let wrong = || damaged(format!("a batch of run {} does not add up", run.id));
    let old: OldSide = json(row, "side", run)?.ok_or_else(wrong)?;
    let tally = Tally::try_from(old.tally).map_err(|_| wrong())?;
    let games = games_of(row)?;
    if row.get::<_, u64>("cell")? >= run.cells || games.is_empty() || !tally.fits(games) {
        return Err(wrong());
    }
    Ok(Side {
        tally,
        seats: old.seats.map(Into::into),
        engine: old.engine,
        play_nanos: old.play_nanos,
        records: row.get("records")?,
        ..Side::default()
    })
}

fn json<T: DeserializeOwned>(row: &Row, column: &str, run: &RunRow) -> Sql<Option<T>> {
    let text = row.get_ref(column)?.as_bytes_or_null()?;
    text.map(|text| parse(text, format_args!("a batch of run {}", run.id)))
        .transpose()
}

impl OldSample {
    fn convert(self) -> ResourceSample {
        ResourceSample {
            worker: self.worker,
            host: self.host,
            version: self.version,
            threads: self.threads,
            wall_nanos: self.wall_nanos,
            cpu_nanos: self.cpu_nanos,
            resident_bytes: self.resident_bytes,
            ..ResourceSample::default()
        }
    }
}
