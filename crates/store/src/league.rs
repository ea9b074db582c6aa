//! What a live league keeps besides its runs. Every change survives a power cut.

use super::checksum::{integer, put, to_json, verified_json, verify};
use super::error::Result;
use super::{Db, Sql, Store, plans};
use rusqlite::{OptionalExtension, Row, params};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::sync::Arc;

const UPLOAD: &str = "an upload to the league";

/// The rows of one league. Uploads are numbered for each person.
pub struct LeagueRows<'a> {
    pub store: &'a Store,
    pub league: &'a str,
}

impl LeagueRows<'_> {
    pub fn decisions<T: DeserializeOwned>(&self) -> Result<Option<T>> {
        let sql = "SELECT * FROM league WHERE league = ?";
        let read = |row: &Row| verified_json(row, "the state of the league");
        (self.store).read(|db| db.query_row(sql, [self.league], read).optional())
    }

    pub fn put_decisions(&self, decisions: &impl Serialize) -> Result<()> {
        self.store.write_durably(|db| {
            let columns = [self.league, &to_json(decisions)?];
            let sql = "REPLACE INTO league VALUES (?, ?, ?)";
            put(&db, sql, &columns.map(Into::into))
        })
    }

    /// Each with its person, oldest first.
    pub fn uploads<T: DeserializeOwned>(&self) -> Result<Vec<(String, T)>> {
        let sql = "SELECT * FROM league_upload WHERE league = ? ORDER BY number";
        let read = |row: &Row| Ok((row.get("person")?, verified_json(row, UPLOAD)?));
        (self.store).read(|db| db.prepare(sql)?.query_map([self.league], read)?.collect())
    }

    /// Without `bytes` it changes an upload that is there.
    pub fn put_upload(
        &self,
        person: &str,
        number: u32,
        upload: &impl Serialize,
        bytes: Option<&[u8]>,
    ) -> Result<()> {
        self.store.write_durably(|db| {
            let hash = match bytes {
                Some(bytes) => plans::put_content(db, bytes)?,
                None => self.hash(db, person, number)?,
            };
            let json = to_json(upload)?;
            let columns = [
                self.league.into(),
                person.into(),
                integer(number),
                (&*hash).into(),
                (&*json).into(),
            ];
            let sql = "REPLACE INTO league_upload VALUES (?, ?, ?, ?, ?, ?)";
            put(&db, sql, &columns)
        })
    }

    pub fn bytes(&self, person: &str, number: u32) -> Result<Arc<[u8]>> {
        self.store.read(|db| {
            let hash = self.hash(db, person, number)?;
            plans::content(db, &hash, UPLOAD, |bytes| Ok(bytes.into()))
        })
    }

    fn hash(&self, db: Db, person: &str, number: u32) -> Sql<String> {
        let sql = "SELECT * FROM league_upload WHERE league = ? AND person = ? AND number = ?";
        db.query_row(sql, params![self.league, person, number], |row| {
            verify(row, UPLOAD).and_then(|()| row.get("hash"))
        })
    }
}
