//! The stored form of a service's credentials and uploads.

use crate::record::{Credential, CredentialKind, Role, Upload};
use serde::{Deserialize, Serialize};

/// The JSON of the table `credential`.
#[derive(Serialize, Deserialize)]
pub struct CredentialRow {
    pub name: String,
    pub role: StoredRole,
    pub kind: StoredCredentialKind,
    pub created: String,
    pub expires: Option<u64>,
}

convert_fields!(CredentialRow for Credential { name, role, kind, created, expires });

stored_enum!(StoredRole for Role {
    Entrant = "entrant",
    Member = "member",
    Administrator = "administrator",
});

stored_enum!(StoredCredentialKind for CredentialKind {
    Token = "token",
    Link = "link",
    Session = "session",
});

/// The JSON of the table `upload`.
#[derive(Serialize, Deserialize)]
pub struct UploadRow {
    upload: String,
    name: String,
    bytes: u64,
}

convert_fields!(UploadRow for Upload { upload, name, bytes });
