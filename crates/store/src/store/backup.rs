//! Copying some runs, or the whole store, into a file of its own.

use super::Store;
use super::open::connect;
use super::runs::TABLES_OF_RESULTS;
use super::upgrade::copy_pages;
use crate::Sql;
use crate::error::{Result, StoreError, classify, is_damage};
use crate::migrate::{self, BLANK};
use crate::record::RunKey;
use crate::schema::run::RunRow;
use crate::tables::checksum::verify;
use crate::tables::plans;
use rusqlite::types::ToSqlOutput;
use rusqlite::{Connection, params_from_iter};
use std::collections::BTreeSet;
use std::path::Path;

impl Store {
    /// Fills the empty file `target` with all that the store holds at one moment.
    pub fn copy_whole(&self, target: &Path) -> Result<()> {
        self.copy_into(target, copy_pages)
    }

    /// Makes the empty file `target` a store with these runs, their cakes and their bots. It is
    /// built from nothing, row by row, so no page of it has ever held anything else.
    pub fn copy_runs(&self, runs: &[RunKey], target: &Path) -> Result<()> {
        let missing = self.copy_into(target, |source, target| {
            target.execute_batch("PRAGMA auto_vacuum = FULL")?;
            let target = target.transaction()?;
            migrate::migrate(&target, &target, BLANK)?;
            let mut copied = BTreeSet::new();
            for run in runs.iter().filter(|run| copied.insert(&run.id)) {
                match RunRow::get(source, run)? {
                    Some(row) => self.copy_run(source, &target, &row)?,
                    None => return Ok(Some(run)),
                }
            }
            target.commit().map(|()| None)
        })?;
        missing.map_or(Ok(()), |run| Err(self.no_such_run(&run.id)))
    }

    /// Gives `copy` one snapshot of the store, and a connection to the target.
    fn copy_into<T>(
        &self,
        target: &Path,
        copy: impl FnOnce(&Connection, &mut Connection) -> Sql<T>,
    ) -> Result<T> {
        let copied = self.read(|source| {
            Ok(connect(target).and_then(|mut target| {
                // The caller syncs the file, and drops it if anything fails.
                target.execute_batch("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")?;
                copy(source, &mut target)
            }))
        })?;
        copied.map_err(|error| {
            if is_damage(&error) {
                return classify(&self.path, error);
            }
            let cause = match classify(target, error) {
                StoreError::Full { .. } => "the disk is full".to_owned(),
                StoreError::Unusable { cause, .. } => cause,
                other => other.to_string(),
            };
            StoreError::NotCopied { cause }
        })
    }

    fn copy_run(&self, source: &Connection, target: &Connection, run: &RunRow) -> Sql<()> {
        // Reading the record checks that no row is missing.
        let record = self.record_of(source, run)?;
        run.put(target)?;
        plans::save(target, run, &record.plan)?;
        TABLES_OF_RESULTS
            .iter()
            .try_for_each(|table| copy_rows(source, target, table, run))
    }
}

fn copy_rows(source: &Connection, target: &Connection, table: &str, run: &RunRow) -> Sql<()> {
    let mut query = source.prepare(&format!("SELECT * FROM {table} WHERE run = ?"))?;
    let columns = query.column_count();
    let places = vec!["?"; columns].join(", ");
    let mut insert = target.prepare(&format!("INSERT INTO {table} VALUES ({places})"))?;
    let mut rows = query.query([run.seq])?;
    while let Some(row) = rows.next()? {
        verify(row, format_args!("a row of run {}", run.id))?;
        let values = (0..columns).map(|column| row.get_ref(column).map(ToSqlOutput::Borrowed));
        insert.execute(params_from_iter(values.collect::<Sql<Vec<_>>>()?))?;
    }
    Ok(())
}
