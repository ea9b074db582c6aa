//! The bytes of a WebAssembly bot, with their hash.

use crate::bots::disk::{BotFilesError, read_at_most};
use crate::bots::hash::content_hash;
use crate::bots::limits::MAX_MODULE_BYTES;
use cake_proto::{BotLimits, Player, PlayerKind};
use std::fmt;
use std::path::Path;
use std::sync::Arc;

/// A clone shares the bytes. They are checked when the module is compiled.
#[derive(Clone)]
pub struct Module {
    bytes: Arc<[u8]>,
    hash: Arc<str>,
}

impl Module {
    pub fn new(bytes: Arc<[u8]>) -> Module {
        Module {
            hash: content_hash(&bytes).into(),
            bytes,
        }
    }

    /// Reads a module's file, and logs its [`warning`](Self::warning) for the bot of this path.
    pub fn read(path: &Path) -> Result<Module, BotFilesError> {
        Self::read_for(&path.to_string_lossy(), path)
    }

    pub(crate) fn read_for(bot: &str, path: &Path) -> Result<Module, BotFilesError> {
        let module = Module::new(read_at_most(path, MAX_MODULE_BYTES, "a WebAssembly bot")?.into());
        if let Some(warning) = module.warning() {
            tracing::warn!("bot `{}` {warning}", bot.escape_debug());
        }
        Ok(module)
    }

    pub fn bytes(&self) -> &Arc<[u8]> {
        &self.bytes
    }

    pub fn hash(&self) -> &str {
        &self.hash
    }

    /// What is amiss with a module that plays all the same, worded to follow its name.
    pub fn warning(&self) -> Option<&'static str> {
        // Unless the module runs its constructors itself, wasm-ld wraps each export in a function
        // that does, and gives it a name with this ending. To run them otherwise would change its games.
        const WRAPPER: &[u8] = b".command_export";
        let mut windows = self.bytes.windows(WRAPPER.len());
        windows.any(|bytes| bytes == WRAPPER).then_some(
            "runs the constructors of its globals again before every call; build it with \
             --target=wasm32-wasi -mexec-model=reactor, or export an `_initialize` that calls `__wasm_call_ctors`",
        )
    }

    pub(crate) fn player(&self, name: &str, limits: BotLimits) -> Player {
        let hash = self.hash().to_owned();
        Player::new(name, PlayerKind::Module { hash, limits })
    }
}

impl PartialEq for Module {
    fn eq(&self, other: &Module) -> bool {
        Arc::ptr_eq(&self.bytes, &other.bytes)
            || (self.hash == other.hash && self.bytes == other.bytes)
    }
}

impl Eq for Module {}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Module({})", self.hash)
    }
}
