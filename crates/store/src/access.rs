//! Who may use a service. Secrets are 256 random bits, so a plain hash is enough to hide them.

use super::checksum::{put, to_json, verified_json};
use super::error::{Result, StoreError};
use super::rows::unix_time;
use super::{Db, Sql, Store};
use rusqlite::{OptionalExtension, Row, params};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// Of one person's links, and of their sessions, only the latest are kept.
const MOST_OF_A_KIND: usize = 20;
const DAY_SECONDS: u64 = 24 * 60 * 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// May use the league, and nothing else.
    Entrant,
    /// May look, submit, and manage their own runs.
    Member,
    /// May do all.
    Administrator,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CredentialKind {
    /// Lasts until it is revoked. A person has one.
    Token,
    /// Works once, within a week.
    Link,
    /// A browser's, for 30 days.
    Session,
}

/// What a secret stands for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Credential {
    /// The owner of the runs that are made with it.
    pub name: String,
    pub role: Role,
    pub kind: CredentialKind,
    /// UTC, as `2026-01-31T12:00:00Z`.
    pub created: String,
    /// Unix time.
    expires: Option<u64>,
}

impl Role {
    pub fn name(self) -> &'static str {
        match self {
            Role::Entrant => "entrant",
            Role::Member => "member",
            Role::Administrator => "administrator",
        }
    }
}

impl CredentialKind {
    pub fn seconds_to_live(self) -> Option<u64> {
        match self {
            CredentialKind::Token => None,
            CredentialKind::Link => Some(7 * DAY_SECONDS),
            CredentialKind::Session => Some(30 * DAY_SECONDS),
        }
    }
}

impl Store {
    /// Returns the new secret, or `None` for a second token of one name.
    pub fn add_credential(
        &self,
        name: &str,
        role: Role,
        kind: CredentialKind,
    ) -> Result<Option<String>> {
        let mut bytes = [0; 32];
        getrandom::fill(&mut bytes).map_err(|cause| StoreError::Unusable {
            path: self.path.clone(),
            cause: format!("the system gives no random numbers: {cause}"),
        })?;
        let secret = format!("cake_{}", hex::encode(bytes));
        self.write_durably(|db| {
            let mut earlier = all(db, Some(name))?;
            earlier.retain(|(_, other)| other.kind == kind);
            if kind == CredentialKind::Token && !earlier.is_empty() {
                return Ok(None);
            }
            for (hash, _) in earlier.iter().rev().skip(MOST_OF_A_KIND - 1) {
                remove(db, hash)?;
            }
            let now = "SELECT strftime('%Y-%m-%dT%H:%M:%SZ')";
            let json = to_json(&Credential {
                name: name.to_owned(),
                role,
                kind,
                created: db.query_row(now, [], |row| row.get(0))?,
                expires: kind.seconds_to_live().map(|life| unix_time() + life),
            })?;
            let columns = [&*hash_of(&secret), name, &json];
            let sql = "INSERT INTO credential VALUES (?, ?, ?, ?)";
            put(&db, sql, &columns.map(Into::into))?;
            Ok(Some(secret))
        })
    }

    /// `None` unless the secret is of this kind, and valid. This uses a link up.
    pub fn authenticate(&self, secret: &str, kind: CredentialKind) -> Result<Option<Credential>> {
        let hash = hash_of(secret);
        let found = self.read(|db| {
            db.prepare_cached("SELECT * FROM credential WHERE hash = ?")?
                .query_row([&hash], read)
                .optional()
        })?;
        let is_valid = |found: &Credential| {
            found.kind == kind && found.expires.is_none_or(|time| unix_time() < time)
        };
        match found.filter(is_valid) {
            Some(_) if kind == CredentialKind::Link && !self.remove_credential(secret)? => Ok(None),
            found => Ok(found),
        }
    }

    /// Whether it was there.
    pub fn remove_credential(&self, secret: &str) -> Result<bool> {
        self.write_durably(|db| remove(db, &hash_of(secret)))
    }

    /// Removes a person's token, links and sessions. Returns whether they had any.
    pub fn revoke(&self, name: &str) -> Result<bool> {
        self.write_durably(
            |db| Ok(db.execute("DELETE FROM credential WHERE name = ?", [name])? > 0),
        )
    }

    /// Oldest first.
    pub fn tokens(&self) -> Result<Vec<Credential>> {
        let all = self.read(|db| all(db, None))?.into_iter().map(|row| row.1);
        Ok(all
            .filter(|one| one.kind == CredentialKind::Token)
            .collect())
    }
}

fn hash_of(secret: &str) -> String {
    format!("{:x}", Sha256::digest(secret))
}

fn read(row: &Row) -> Sql<Credential> {
    verified_json(row, "a token")
}

/// Oldest first, each with its hash.
fn all(db: Db, name: Option<&str>) -> Sql<Vec<(String, Credential)>> {
    db.prepare("SELECT * FROM credential WHERE name = coalesce(?, name) ORDER BY rowid")?
        .query_map(params![name], |row| Ok((row.get("hash")?, read(row)?)))?
        .collect()
}

fn remove(db: Db, hash: &str) -> Sql<bool> {
    Ok(db.execute("DELETE FROM credential WHERE hash = ?", [hash])? > 0)
}
