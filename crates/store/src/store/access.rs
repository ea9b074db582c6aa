//! Who may use a service. Secrets are 256 random bits, so a plain hash is enough to hide them.

use super::Store;
use crate::Sql;
use crate::error::{Result, StoreError};
use crate::record::{Credential, CredentialKind, Role};
use crate::schema::service::CredentialRow;
use crate::tables::checksum::{put, to_json, verified_json};
use crate::tables::unix_time;
use rusqlite::{Connection, OptionalExtension, Row, params};
use sha2::{Digest, Sha256};

/// Of one person's links, and of their sessions, only the latest are kept.
const MOST_OF_A_KIND: usize = 20;

impl Store {
    /// Returns the new secret, or `None` if the person has a token already.
    pub fn add_token(&self, name: &str, role: Role) -> Result<Option<String>> {
        let secret = self.new_secret()?;
        self.write_durably(|db| {
            if !hashes_of_kind(db, name, CredentialKind::Token)?.is_empty() {
                return Ok(None);
            }
            add(db, &secret, name, role, CredentialKind::Token)?;
            Ok(Some(secret))
        })
    }

    /// Returns the secret of a new link.
    pub fn add_link(&self, name: &str, role: Role) -> Result<String> {
        self.add_expiring(name, role, CredentialKind::Link)
    }

    /// Returns the secret of a new session.
    pub fn add_session(&self, name: &str, role: Role) -> Result<String> {
        self.add_expiring(name, role, CredentialKind::Session)
    }

    fn add_expiring(&self, name: &str, role: Role, kind: CredentialKind) -> Result<String> {
        let secret = self.new_secret()?;
        self.write_durably(|db| {
            for hash in hashes_of_kind(db, name, kind)?
                .iter()
                .rev()
                .skip(MOST_OF_A_KIND - 1)
            {
                remove(db, hash)?;
            }
            add(db, &secret, name, role, kind)
        })?;
        Ok(secret)
    }

    fn new_secret(&self) -> Result<String> {
        let mut bytes = [0; 32];
        getrandom::fill(&mut bytes).map_err(|cause| StoreError::Unusable {
            path: self.path.clone(),
            cause: format!("the system gives no random numbers: {cause}"),
        })?;
        Ok(format!("cake_{}", hex::encode(bytes)))
    }

    /// Returns `None` unless the secret is of this kind, and valid.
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
        Ok(found.filter(is_valid))
    }

    /// Returns whether it was there.
    pub fn remove_credential(&self, secret: &str) -> Result<bool> {
        self.write_durably(|db| remove(db, &hash_of(secret)))
    }

    /// Removes a person's token, links and sessions. Returns whether they had any.
    pub fn revoke(&self, name: &str) -> Result<bool> {
        self.write_durably(
            |db| Ok(db.execute("DELETE FROM credential WHERE name = ?", [name])? > 0),
        )
    }

    /// The oldest token comes first.
    pub fn tokens(&self) -> Result<Vec<Credential>> {
        let all = self.read(|db| all(db, None))?.into_iter().map(|row| row.1);
        Ok(all
            .filter(|one| one.kind == CredentialKind::Token)
            .collect())
    }
}

fn add(db: &Connection, secret: &str, name: &str, role: Role, kind: CredentialKind) -> Sql<()> {
    let now = "SELECT strftime('%Y-%m-%dT%H:%M:%SZ')";
    let json = to_json(&CredentialRow {
        name: name.to_owned(),
        role: role.into(),
        kind: kind.into(),
        created: db.query_row(now, [], |row| row.get(0))?,
        expires: kind.seconds_to_live().map(|life| unix_time() + life),
    })?;
    let columns = [&*hash_of(secret), name, &json];
    put(
        db,
        "INSERT INTO credential VALUES (?, ?, ?, ?)",
        &columns.map(Into::into),
    )
}

/// The oldest comes first.
fn hashes_of_kind(db: &Connection, name: &str, kind: CredentialKind) -> Sql<Vec<String>> {
    let own = all(db, Some(name))?.into_iter();
    let of_kind = own.filter(|(_, credential)| credential.kind == kind);
    Ok(of_kind.map(|(hash, _)| hash).collect())
}

fn hash_of(secret: &str) -> String {
    format!("{:x}", Sha256::digest(secret))
}

fn read(row: &Row) -> Sql<Credential> {
    verified_json::<CredentialRow>(row, "a token").map(Into::into)
}

/// Gives each credential with its hash, oldest first.
fn all(db: &Connection, name: Option<&str>) -> Sql<Vec<(String, Credential)>> {
    db.prepare("SELECT * FROM credential WHERE name = coalesce(?, name) ORDER BY rowid")?
        .query_map(params![name], |row| Ok((row.get("hash")?, read(row)?)))?
        .collect()
}

fn remove(db: &Connection, hash: &str) -> Sql<bool> {
    Ok(db.execute("DELETE FROM credential WHERE hash = ?", [hash])? > 0)
}
