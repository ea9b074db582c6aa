//! The answers about uploaded files.

use serde::{Deserialize, Serialize};

pub const MOST_UPLOAD_BYTES: usize = 64 << 20;
/// The client reads a bot itself, and uploads its content under a name with this ending.
pub const BUNDLE_ENDING: &str = ".entry";

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct UploadedFile {
    pub schema: u32,
    /// The SHA-256 of the file's bytes, by which a request names the file.
    pub upload: String,
    /// The file's name, whose ending tells a bot's language.
    pub name: String,
    pub bytes: u64,
    /// The file's name as a strategy, if it is named like a bot's file.
    pub bot: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct UploadList {
    pub schema: u32,
    /// The newest upload comes first.
    pub uploads: Vec<UploadedFile>,
}
