//! Entries: bots that are a file, a folder or a zip, and need no bots file.

use std::path::Path;
use std::sync::Arc;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Language {
    Python,
    JavaScript,
    Java,
    C,
    Cpp,
}

impl Language {
    pub const ALL: &[Language] = &[
        Self::Python,
        Self::JavaScript,
        Self::Java,
        Self::C,
        Self::Cpp,
    ];

    /// As in flags and messages between programs.
    pub fn name(self) -> &'static str {
        match self {
            Self::Python => "python",
            Self::JavaScript => "javascript",
            Self::Java => "java",
            Self::C => "c",
            Self::Cpp => "cpp",
        }
    }
}

/// How an entry is played.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// It speaks the protocol itself.
    Program,
    /// It defines `choose(turn)`, which a launcher calls.
    Function,
}

/// An entry's files, as bytes that are the same on every machine.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bundle;

#[allow(unused_variables)]
impl Bundle {
    pub fn read(path: &Path) -> Result<Bundle, String> {
        todo!()
    }
    /// Checks everything again, as the bytes may come from the network.
    pub fn from_bytes(bytes: Arc<[u8]>) -> Result<Bundle, String> {
        todo!()
    }
    pub fn bytes(&self) -> &Arc<[u8]> {
        todo!()
    }
    /// `content_hash` of its bytes.
    pub fn hash(&self) -> &str {
        todo!()
    }
    pub fn language(&self) -> Language {
        todo!()
    }
    pub fn style(&self) -> Style {
        todo!()
    }
    /// The source file that is run, or that holds `main`: a relative path with `/`.
    pub fn main(&self) -> &str {
        todo!()
    }
    /// The relative paths of its source files in its language.
    pub fn sources(&self) -> Vec<&str> {
        todo!()
    }
    /// Into an empty folder.
    pub fn unpack(&self, folder: &Path) -> std::io::Result<()> {
        todo!()
    }
}
