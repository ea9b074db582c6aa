//! The way from each older format to today's.
//!
//! A migration reads through one connection and writes through another. SQLite refuses all further
//! writes of a transaction that has met a damaged page, so with one connection a single damaged run
//! would keep every other run from being upgraded.

mod format1;
mod format3;
mod old_plan;

use crate::Sql;
use crate::error::is_damage;
use crate::record::RunKey;
use crate::schema::{APPLICATION_ID, FORMAT, TABLES};
use rusqlite::{Connection, ErrorCode, params};

/// The format of a database that holds nothing yet.
pub const BLANK: i32 = 0;

/// A run that could not be upgraded. It stays in the store, and can only be listed and deleted.
pub struct DamagedRun {
    pub id: String,
    pub cause: String,
}

/// Brings `target` from `format` to today's, within its caller's transaction. `source` shows the
/// same store as it was before that transaction.
pub fn migrate(source: &Connection, target: &Connection, format: i32) -> Sql<Vec<DamagedRun>> {
    for (_, sql) in TABLES.iter().filter(|(added_in, _)| *added_in > format) {
        target.execute_batch(sql)?;
    }
    let mut damaged = Vec::new();
    for run in runs(source, format)? {
        target.execute_batch("SAVEPOINT one_run")?;
        let converted = match format {
            1 => format1::convert(source, target, &run),
            // Format 2 has its runs as format 3 has them, and nothing of a service.
            2 => format3::convert(source, target, &run),
            _ => format3::convert(source, target, &run)
                .and_then(|()| format3::forget_request_hash(source, target, &run)),
        };
        match converted {
            Ok(()) => {}
            Err(error) if is_damage(&error) || is_overlap(&error) => {
                target.execute_batch("ROLLBACK TO one_run")?;
                if format == 1 {
                    format1::list_damaged(source, target, &run)?;
                }
                let cause = error.to_string();
                target.execute(
                    "INSERT INTO damaged_run VALUES (?, ?)",
                    params![run.seq, cause],
                )?;
                damaged.push(DamagedRun { id: run.id, cause });
            }
            Err(error) => return Err(error),
        }
        target.execute_batch("RELEASE one_run")?;
    }
    if format == 1 {
        format1::set_tables_aside(target)?;
    }
    target.pragma_update(None, "application_id", APPLICATION_ID)?;
    target.pragma_update(None, "user_version", FORMAT)?;
    Ok(damaged)
}

/// The writer refuses a batch whose games are recorded already.
fn is_overlap(error: &rusqlite::Error) -> bool {
    error.sqlite_error_code() == Some(ErrorCode::ConstraintViolation)
}

/// Lists the runs of a store of an older format, oldest first.
pub fn runs(db: &Connection, format: i32) -> Sql<Vec<RunKey>> {
    let sql = match format {
        BLANK => return Ok(Vec::new()),
        1 => "SELECT seq, id FROM runs ORDER BY seq",
        _ => "SELECT seq, id FROM run ORDER BY seq",
    };
    db.prepare(sql)?
        .query_map([], |row| row.try_into().map(|(seq, id)| RunKey { seq, id }))?
        .collect()
}

/// Drops the tables of format 1, unless they hold the only copy of a damaged run.
pub fn drop_old_tables(db: &Connection) -> Sql<()> {
    let is_needed = "SELECT EXISTS (SELECT 1 FROM damaged_run)";
    match db.query_row(is_needed, [], |row| row.get(0))? {
        true => Ok(()),
        false => format1::drop_tables(db),
    }
}
