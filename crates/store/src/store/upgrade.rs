//! Meeting a store of another format. A writer upgrades it, and a reader upgrades a temporary copy.

use super::open::connect;
use super::{Store, StoreNotice, permissions};
use crate::Sql;
use crate::error::{LockHolder, Result, StoreError, classify, failure, is_damage};
use crate::migrate::{self, BLANK};
use crate::schema::{APPLICATION_ID, FORMAT};
use rusqlite::backup::{Backup, StepResult};
use rusqlite::{Connection, Transaction, TransactionBehavior, ffi};

/// What a database says of itself.
pub(super) struct Header {
    application: i32,
    format: i32,
    tables: i64,
}

impl Header {
    pub(super) fn of(db: &Connection) -> Sql<Header> {
        let query = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
                     FROM pragma_application_id, pragma_user_version";
        let (application, format, tables) = db.query_row(query, [], |row| row.try_into())?;
        Ok(Header {
            application,
            format,
            tables,
        })
    }

    /// Gives `None` unless the database is blank, or a store that this version can read.
    pub(super) fn known_format(&self) -> Option<i32> {
        match (self.application, self.format, self.tables) {
            (0, 0, 0) => Some(BLANK),
            (APPLICATION_ID, format @ 1..=FORMAT, _) => Some(format),
            _ => None,
        }
    }
}

impl Store {
    /// Fails unless the database has a [known format](Header::known_format).
    pub(super) fn format(&self) -> Result<i32> {
        let header = self.when_free(|| Header::of(&self.connection))?;
        match header.known_format() {
            Some(format) => Ok(format),
            None if header.application == APPLICATION_ID => Err(self.unknown_format(header.format)),
            None => Err(StoreError::Foreign {
                path: self.path.clone(),
            }),
        }
    }

    pub(super) fn unknown_format(&self, format: i32) -> StoreError {
        let path = self.path.clone();
        if format > FORMAT {
            StoreError::NewerFormat { path, format }
        } else {
            StoreError::Foreign { path }
        }
    }

    /// Brings the file from the format that it was found in to today's. That is one transaction, so
    /// a process that is killed leaves the store as it was.
    pub(super) fn upgrade(&self, found_format: i32) -> Result<()> {
        if found_format == FORMAT {
            return Ok(());
        }
        let classify = |cause| classify(&self.path, cause);
        let target = connect(&self.path).map_err(classify)?;
        if found_format == BLANK {
            // The empty file may be one that the user has made.
            permissions::shut_others_out(&self.path);
            self.when_free(|| target.execute_batch("PRAGMA auto_vacuum = FULL"))?;
        }
        self.choose_journal(&target)?;
        let _transaction =
            self.when_free(|| Transaction::new_unchecked(&target, TransactionBehavior::Immediate))?;
        // Another process may have been quicker. Now that we hold the write lock, none can be.
        let format = self.format()?;
        self.sync_as_usual()?;
        if format == FORMAT {
            return self.keep_log_on_close(false);
        }
        if let Some(holder) = self.lock_holder(format).map_err(classify)? {
            let path = self.path.clone();
            return Err(StoreError::UpgradeBlocked {
                path,
                format,
                holder,
            });
        }
        let damaged = migrate::migrate(&self.connection, &target, format).map_err(classify)?;
        // With a rollback journal, the commit has to wait for readers.
        self.when_free(|| target.execute_batch("COMMIT"))?;
        if format != BLANK {
            self.tell(&StoreNotice::Upgraded { format: FORMAT });
            for run in damaged {
                self.tell(&StoreNotice::DamagedRun {
                    run: run.id,
                    cause: run.cause,
                });
            }
            self.shrink();
        }
        self.keep_log_on_close(false)
    }

    fn lock_holder(&self, format: i32) -> Sql<Option<LockHolder>> {
        if format != BLANK && self.is_served() {
            return Ok(Some(LockHolder::Service));
        }
        let runs = migrate::runs(&self.connection, format)?;
        let driven = runs.into_iter().find(|run| self.is_driven(&run.id));
        Ok(driven.map(|run| LockHolder::Run(run.id)))
    }

    /// Gives a copy of the store in today's format. SQLite removes it when the process ends in any way.
    pub(super) fn upgraded_copy(&self) -> Result<Connection> {
        let _snapshot = self.when_free(|| self.connection.unchecked_transaction())?;
        let format = self.format()?;
        let copy = || {
            let mut copy = Connection::open("")?;
            copy_pages(&self.connection, &mut copy)?;
            if format < FORMAT {
                let transaction = copy.transaction()?;
                migrate::migrate(&self.connection, &transaction, format)?;
                transaction.commit()?;
            }
            Ok(copy)
        };
        copy().map_err(|error| match is_damage(&error) {
            true => classify(&self.path, error),
            false => StoreError::Unusable {
                path: self.path.clone(),
                cause: format!("it is of the older format {format}, which is read through a temporary copy, and that could not be made: {error}"),
            },
        })
    }

    /// Gives free pages back to the disk. If the disk is too full for that or the store is busy,
    /// nothing is lost, and the next deletion tries again.
    pub(super) fn shrink(&self) {
        let db = &self.connection;
        // A store that began in format 1 has to be rewritten once, to shrink by itself from then on.
        let rewrite = || match db.pragma_query_value(None, "auto_vacuum", |row| row.get(0))? {
            0 => db.execute_batch("PRAGMA auto_vacuum = FULL; VACUUM"),
            _ => Ok(()),
        };
        let shrunk = migrate::drop_old_tables(db).and_then(|()| rewrite());
        let checkpoint = db.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)");
        if let Err(cause) = shrunk.and(checkpoint) {
            tracing::debug!("the store has not shrunk: {cause}");
        }
    }
}

/// Makes `target` the same database as `source`.
pub(super) fn copy_pages(source: &Connection, target: &mut Connection) -> Sql<()> {
    match Backup::new(source, target)?.step(-1)? {
        StepResult::Done => Ok(()),
        _ => Err(failure(ffi::SQLITE_BUSY, "the store is busy")),
    }
}

/// Makes a store without runs, in memory.
pub(super) fn empty() -> Sql<Connection> {
    let connection = Connection::open_in_memory()?;
    migrate::migrate(&connection, &connection, BLANK)?;
    Ok(connection)
}
