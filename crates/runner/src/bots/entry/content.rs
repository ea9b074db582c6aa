//! What a file, a folder or a zip turns out to hold: a bundle or a module.

use super::{Bundle, EntryError, Module, bundle, display_name, files, main_file, tidy};
use crate::bots::limits::{MAX_MODULE_BYTES, PROCESS_DEFAULTS, WASM_DEFAULTS};
use cake_proto::{BundleKind, ContentId, ContentKind, Player, PlayerKind};
use std::path::Path;
use std::sync::Arc;

/// The files of a bot that players and jobs name by hash. A clone shares the bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Content {
    Bundle(Bundle),
    Module(Module),
}

impl Content {
    /// Reads a path that the user gave, which may be a link.
    pub fn read(path: &Path) -> Result<Content, EntryError> {
        let target = path
            .canonicalize()
            .map_err(|error| files::unreadable(path, &error))?;
        Self::read_as(&target, path.file_name().map_or(&target, Path::new))
    }

    /// Reads a path that [`hand_ins`](super::hand_ins) gave, which must be no link.
    pub fn read_listed(path: &Path) -> Result<Content, EntryError> {
        Self::read_as(path, path)
    }

    /// Reads a file from its name and its bytes. Those may also be what [`Self::bytes`] gave.
    pub fn from_upload(name: &str, bytes: Arc<[u8]>) -> Result<Content, EntryError> {
        if bytes.starts_with(bundle::MAGIC) {
            return Self::of_kind(ContentKind::Bundle, bytes);
        }
        let is_module = bytes.starts_with(b"\0asm");
        let name = if is_module { "module.wasm" } else { name };
        Self::of_files(files::from_memory(name, &bytes)?, Path::new(name))
    }

    /// Reads what [`Self::bytes`] gave, as it comes back from a store or over the network.
    pub fn of_kind(kind: ContentKind, bytes: Arc<[u8]>) -> Result<Content, EntryError> {
        match kind {
            ContentKind::Bundle => Bundle::from_bytes(bytes).map(Content::Bundle),
            ContentKind::Module => Ok(Content::Module(Module::new(bytes))),
        }
    }

    pub fn bytes(&self) -> &Arc<[u8]> {
        match self {
            Content::Bundle(bundle) => bundle.bytes(),
            Content::Module(module) => module.bytes(),
        }
    }

    pub fn hash(&self) -> &str {
        match self {
            Content::Bundle(bundle) => bundle.hash(),
            Content::Module(module) => module.hash(),
        }
    }

    pub fn id(&self) -> ContentId {
        let kind = match self {
            Content::Bundle(_) => ContentKind::Bundle,
            Content::Module(_) => ContentKind::Module,
        };
        ContentId::new(kind, self.hash())
    }

    /// A player of this content, with the default limits and no parameters.
    pub fn player(&self, name: &str) -> Player {
        match self {
            Content::Bundle(bundle) => {
                let kind = PlayerKind::Bundle {
                    hash: bundle.hash().to_owned(),
                    kind: BundleKind::Entry {
                        language: bundle.language(),
                    },
                    toolchain: None,
                    limits: PROCESS_DEFAULTS,
                };
                Player::new(name, kind)
            }
            Content::Module(module) => module.player(name, WASM_DEFAULTS),
        }
    }

    fn read_as(path: &Path, named: &Path) -> Result<Content, EntryError> {
        let name = named.file_name().unwrap_or_default().to_string_lossy();
        Self::of_files(files::read(path, &name)?, named)
    }

    /// Source files that make a bot come first. Without them, a single module is the bot.
    fn of_files(files: files::Files, named: &Path) -> Result<Content, EntryError> {
        let mut files = tidy::tidy(files, &display_name(named))?;
        let no_main_file = match main_file::find(&files) {
            Ok((main, style)) => {
                let main = tidy::name_java_files(&mut files, main);
                return Bundle::pack(&files, &main, style).map(Content::Bundle);
            }
            Err(error) => error,
        };
        let mut modules = files
            .iter()
            .filter(|(path, _)| files::extension(path) == "wasm");
        let (Some((_, module)), None) = (modules.next(), modules.next()) else {
            return Err(no_main_file);
        };
        if module.len() as u64 > MAX_MODULE_BYTES {
            return Err(EntryError::ModuleTooLarge);
        }
        Ok(Content::Module(Module::new(module[..].into())))
    }
}
