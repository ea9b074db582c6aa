//! The files that people have sent to a service. Each sees only their own.

use super::checksum::{put, to_json, verified_json};
use super::error::Result;
use super::{Db, Sql, Store, plans};
use rusqlite::{OptionalExtension, Row};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Upload {
    /// The SHA-256 of its bytes.
    pub upload: String,
    /// The file's name, whose ending tells a bot's language.
    pub name: String,
    pub bytes: u64,
}

/// What is kept of one person's uploads. Beyond it the oldest go; a run keeps what it uses.
#[derive(Clone, Copy, Debug)]
pub struct UploadQuota {
    pub files: usize,
    pub bytes: u64,
}

impl Store {
    pub fn add_upload(&self, name: &str, bytes: &[u8], quota: UploadQuota) -> Result<Upload> {
        let owner = self.options.owner_name();
        self.write_durably(|db| {
            let upload = Upload {
                upload: plans::put_content(db, bytes)?,
                name: name.to_owned(),
                bytes: bytes.len() as u64,
            };
            let columns = [&*owner, &upload.upload, &to_json(&upload)?];
            let sql = "REPLACE INTO upload VALUES (?, ?, ?, ?)";
            put(&db, sql, &columns.map(Into::into))?;
            let (mut kept, mut is_over) = (0, false);
            for (newer, old) in of_owner(db, &owner)?.into_iter().enumerate() {
                kept += old.bytes;
                if newer > 0 && (newer >= quota.files || kept > quota.bytes) {
                    let sql = "DELETE FROM upload WHERE owner = ? AND hash = ?";
                    is_over |= db.execute(sql, [&owner, &old.upload])? > 0;
                }
            }
            if is_over {
                plans::remove_unused_content(db)?;
            }
            Ok(upload)
        })
    }

    /// The owner's, newest first.
    pub fn uploads(&self) -> Result<Vec<Upload>> {
        self.read(|db| of_owner(db, &self.options.owner_name()))
    }

    /// `None` unless the owner has uploaded it, whoever else has.
    pub fn upload(&self, hash: &str) -> Result<Option<(Upload, Arc<[u8]>)>> {
        let sql = "SELECT * FROM upload WHERE owner = ? AND hash = ?";
        self.read(|db| {
            let found = db.query_row(sql, [&self.options.owner_name(), hash], read);
            let with_bytes = |upload| {
                let bytes = plans::content(db, hash, "an upload", |bytes| Ok(bytes.into()))?;
                Ok((upload, bytes))
            };
            found.optional()?.map(with_bytes).transpose()
        })
    }
}

fn read(row: &Row) -> Sql<Upload> {
    verified_json(row, "an upload")
}

fn of_owner(db: Db, owner: &str) -> Sql<Vec<Upload>> {
    db.prepare_cached("SELECT * FROM upload WHERE owner = ? ORDER BY rowid DESC")?
        .query_map([owner], read)?
        .collect()
}
