//! Writing and reading rows that end with a CRC-32 of their other columns. SQLite checks only the
//! structure of its pages, so a flipped bit would otherwise change a result unnoticed.

use crate::Sql;
use crate::error::{damaged, unreadable};
use rusqlite::types::{ToSqlOutput, ValueRef};
use rusqlite::{Connection, Row};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::fmt::Display;

pub fn integer(value: impl TryInto<i64>) -> ValueRef<'static> {
    ValueRef::Integer(value.try_into().unwrap_or(i64::MAX))
}

pub fn to_json(value: &impl Serialize) -> Sql<String> {
    serde_json::to_string(value)
        .map_err(|cause| rusqlite::Error::ToSqlConversionFailure(cause.into()))
}

/// `sql` takes the columns of its table in order: these, and then their checksum.
pub fn put(db: &Connection, sql: &str, columns: &[ValueRef]) -> Sql<()> {
    let crc = integer(checksum(columns.iter().copied()));
    let values = columns.iter().copied().chain([crc]);
    db.prepare_cached(sql)?
        .execute(rusqlite::params_from_iter(
            values.map(ToSqlOutput::Borrowed),
        ))
        .map(drop)
}

/// Checks a row of `SELECT *`. `what` names it to the user.
pub fn verify(row: &Row, what: impl Display) -> Sql<()> {
    let last = row.as_ref().column_count() - 1;
    let columns = (0..last).filter_map(|column| row.get_ref(column).ok());
    if row.get_ref(last)? == integer(checksum(columns)) {
        Ok(())
    } else {
        Err(damaged(format!("the checksum of {what} is wrong")))
    }
}

/// Checks and reads the `json` column of a row of `SELECT *`.
pub fn verified_json<T: DeserializeOwned>(row: &Row, what: impl Display) -> Sql<T> {
    verify(row, &what)?;
    parse(row.get_ref("json")?.as_bytes()?, what)
}

pub fn parse<T: DeserializeOwned>(json: &[u8], what: impl Display) -> Sql<T> {
    serde_json::from_slice(json).map_err(|cause| unreadable(what, cause))
}

/// A damaged page can hide whole rows, so what was read is also held against a count kept elsewhere.
pub fn check_count(found: u64, expected: u64, what: &str, run: &str) -> Sql<()> {
    if found == expected {
        return Ok(());
    }
    Err(damaged(format!(
        "run {run} should have {expected} {what}, and has {found}"
    )))
}

fn checksum<'a>(columns: impl Iterator<Item = ValueRef<'a>>) -> u32 {
    let mut crc = crc32fast::Hasher::new();
    let mut add = |kind: u8, bytes: &[u8]| {
        crc.update(&[kind]);
        crc.update(&(bytes.len() as u64).to_le_bytes());
        crc.update(bytes);
    };
    for column in columns {
        match column {
            ValueRef::Null => add(0, &[]),
            ValueRef::Integer(number) => add(1, &number.to_le_bytes()),
            ValueRef::Real(number) => add(2, &number.to_le_bytes()),
            ValueRef::Text(text) => add(3, text),
            ValueRef::Blob(bytes) => add(4, bytes),
        }
    }
    crc.finalize()
}
