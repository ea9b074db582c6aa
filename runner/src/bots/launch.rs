//! All that is needed to start a bot's process.

use std::path::PathBuf;

pub struct Launch {
    pub folder: PathBuf,
    /// Never empty.
    pub command: Vec<String>,
}

/// Why a bot has no process.
#[derive(Clone, Debug, thiserror::Error)]
pub enum StartError {
    /// It would fail anywhere, as with a compile error.
    #[error("{0}")]
    Bot(String),
    /// This machine lacks a toolchain, the sandbox, files or memory.
    #[error("{0}")]
    Machine(String),
}

impl Launch {
    pub fn unconfined(folder: PathBuf, command: Vec<String>) -> Launch {
        Launch { folder, command }
    }

    /// Runs `command` from a frozen copy of a bots file's bot, which it keeps alive.
    #[allow(unused_variables, dead_code)]
    pub fn sandboxed(
        copy: std::sync::Arc<tempfile::TempDir>,
        command: Vec<String>,
    ) -> Result<Launch, StartError> {
        todo!()
    }
}
