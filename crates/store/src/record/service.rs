//! What the store knows of a service's people and their files.

use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

const DAY_SECONDS: u64 = 24 * 60 * 60;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, IntoStaticStr,
)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Role {
    /// An entrant may use the league, and nothing else.
    Entrant,
    /// A member may look at runs, submit them, and manage their own.
    Member,
    /// An administrator may do everything.
    Administrator,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CredentialKind {
    /// A person has one token, which lasts until it is revoked.
    Token,
    /// A link works once, within a week.
    Link,
    /// A browser's session lasts 30 days.
    Session,
}

/// What a secret stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Credential {
    /// The owner of the runs that are made with it.
    pub name: String,
    pub role: Role,
    pub kind: CredentialKind,
    /// The time in UTC, as `2026-01-31T12:00:00Z`.
    pub created: String,
    /// The Unix time from which it no longer works.
    pub(crate) expires: Option<u64>,
}

/// A file that someone has sent to a service.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Upload {
    /// The SHA-256 of its bytes.
    pub upload: String,
    /// The file's name, whose ending tells a bot's language.
    pub name: String,
    pub bytes: u64,
}

impl Role {
    pub fn name(self) -> &'static str {
        self.into()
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
