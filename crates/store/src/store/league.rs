//! What a league keeps: its runs, and if it is live, its uploads and its teacher's decisions.

use super::Store;
use crate::Sql;
use crate::error::Result;
use crate::record::{LeagueRun, RunKey};
use crate::schema::run::RunRow;
use crate::tables::checksum::{integer, put, to_json, verified_json, verify};
use crate::tables::content;
use rusqlite::{Connection, OptionalExtension, Row, params};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::sync::Arc;

const UPLOAD: &str = "an upload to the league";

impl Store {
    /// The runs that a league has made of exactly this lineup, oldest first.
    pub fn league_runs_of(&self, wanted: &LeagueRun) -> Result<Vec<RunKey>> {
        // Only rows whose JSON holds the lineup's hash are parsed, which spares nearly all of them.
        let sql = "SELECT * FROM run WHERE instr(json, ?) ORDER BY seq";
        let runs: Vec<RunRow> = self.read(|db| {
            db.prepare_cached(sql)?
                .query_map([&wanted.lineup], RunRow::read)?
                .collect()
        })?;
        let is_wanted = |run: &&RunRow| {
            (run.league.as_ref())
                .is_some_and(|it| it.set == wanted.set && it.lineup == wanted.lineup)
        };
        Ok(runs.iter().filter(is_wanted).map(RunRow::key).collect())
    }

    /// The oldest run in which the name of a player holds this id of a league's submission.
    pub fn league_run_with(&self, submission: &str) -> Result<Option<RunKey>> {
        let sql = "SELECT * FROM run WHERE seq IN (SELECT run FROM run_plan WHERE instr(json, ?))
                   ORDER BY seq LIMIT 1";
        let run = self.read(|db| db.query_row(sql, [submission], RunRow::read).optional())?;
        Ok(run.as_ref().map(RunRow::key))
    }
}

/// The rows of one live league. Uploads are numbered for each person, and every change survives a
/// power cut. The JSON of the types that the league passes is part of the store's format.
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
            put(db, sql, &columns.map(Into::into))
        })
    }

    /// Gives each upload with its person, oldest first.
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
                Some(bytes) => content::save(db, bytes)?,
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
            put(db, sql, &columns)
        })
    }

    pub fn bytes(&self, person: &str, number: u32) -> Result<Arc<[u8]>> {
        self.store.read(|db| {
            let hash = self.hash(db, person, number)?;
            content::read(db, &hash, UPLOAD, |bytes| Ok(bytes.into()))
        })
    }

    fn hash(&self, db: &Connection, person: &str, number: u32) -> Sql<String> {
        let sql = "SELECT * FROM league_upload WHERE league = ? AND person = ? AND number = ?";
        db.query_row(sql, params![self.league, person, number], |row| {
            verify(row, UPLOAD).and_then(|()| row.get("hash"))
        })
    }
}
