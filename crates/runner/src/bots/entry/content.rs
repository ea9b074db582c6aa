//! The files of a bot that a run keeps: a bundle or a module.

use super::{
    Bundle, CommandBundle, EntryError, HandInFiles, Module, Style, bundle, command, display_name,
    files, language_of_file, tidy,
};
use crate::bots::limits::{PROCESS_DEFAULTS, WASM_DEFAULTS};
use cake_proto::{BundleKind, ContentId, ContentKind, Player, PlayerKind};
use std::path::Path;
use std::sync::Arc;

/// The files of a bot that players and jobs name by hash. A clone shares the bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Content {
    /// The bundle of an entry.
    Bundle(Bundle),
    /// The bundle of a bots file's sandboxed command.
    Command(CommandBundle),
    Module(Module),
}

impl Content {
    /// Reads a path that the user gave, which may be a link.
    pub fn read(path: &Path) -> Result<Content, EntryError> {
        let target = path
            .canonicalize()
            .map_err(|error| files::unreadable(path, &error))?;
        HandInFiles::read(&target, path.file_name().map_or(&target, Path::new))?.find_bot()
    }

    /// Reads a path that [`hand_ins`](super::hand_ins) gave, which must be no link.
    pub fn read_listed(path: &Path) -> Result<Content, EntryError> {
        HandInFiles::read(path, path)?.find_bot()
    }

    /// Reads a file from its name and its bytes. Those may also be what [`Self::bytes`] gave.
    pub fn from_upload(name: &str, bytes: Arc<[u8]>) -> Result<Content, EntryError> {
        if bytes.starts_with(bundle::MAGIC) {
            return Self::received(ContentKind::Bundle, bytes);
        }
        HandInFiles::from_upload(name, bytes)?.find_bot()
    }

    /// Reads an upload with each of its source files as the main file, in each style, and gives the
    /// first bundle that is wanted. This finds the bundle that an earlier release made of it.
    pub fn from_upload_with_main(
        name: &str,
        bytes: Arc<[u8]>,
        is_wanted: impl Fn(&Bundle) -> bool,
    ) -> Option<Content> {
        const MOST_SOURCES: usize = 50;
        let files = files::from_memory(name, &bytes).ok()?;
        let files = tidy::tidy(files, &display_name(Path::new(name))).ok()?;
        let sources = files.keys().filter(|it| language_of_file(it).is_some());
        let mut bundles = sources.take(MOST_SOURCES).flat_map(|main| {
            let mut files = files.clone();
            let main = tidy::name_java_files(&mut files, main.clone());
            [Style::Program, Style::Function].map(|style| Bundle::pack(&files, &main, style).ok())
        });
        bundles.find_map(|bundle| bundle.filter(&is_wanted).map(Content::Bundle))
    }

    /// Reads what [`Self::bytes`] gave, as it comes back from a store.
    pub fn of_kind(kind: ContentKind, bytes: Arc<[u8]>) -> Result<Content, EntryError> {
        if kind == ContentKind::Bundle && bytes.starts_with(command::MAGIC) {
            return CommandBundle::from_bytes(bytes).map(Content::Command);
        }
        Self::received(kind, bytes)
    }

    /// Reads what [`Self::bytes`] gave, as it comes over a network. It never gives a command, as
    /// the sender could then choose which of this machine's programs is started.
    pub fn received(kind: ContentKind, bytes: Arc<[u8]>) -> Result<Content, EntryError> {
        match kind {
            ContentKind::Bundle => Bundle::from_bytes(bytes).map(Content::Bundle),
            ContentKind::Module => Ok(Content::Module(Module::new(bytes))),
        }
    }

    pub fn bytes(&self) -> &Arc<[u8]> {
        match self {
            Content::Bundle(bundle) => bundle.bytes(),
            Content::Command(command) => command.bytes(),
            Content::Module(module) => module.bytes(),
        }
    }

    pub fn hash(&self) -> &str {
        match self {
            Content::Bundle(bundle) => bundle.hash(),
            Content::Command(command) => command.hash(),
            Content::Module(module) => module.hash(),
        }
    }

    pub fn id(&self) -> ContentId {
        let kind = match self {
            Content::Bundle(_) | Content::Command(_) => ContentKind::Bundle,
            Content::Module(_) => ContentKind::Module,
        };
        ContentId::new(kind, self.hash())
    }

    /// A player of this content, with the default limits and no parameters.
    pub fn player(&self, name: &str) -> Player {
        let kind = match self {
            Content::Bundle(bundle) => BundleKind::Entry {
                language: bundle.language(),
            },
            Content::Command(_) => BundleKind::Command {
                deterministic: false,
            },
            Content::Module(module) => return module.player(name, WASM_DEFAULTS),
        };
        let kind = PlayerKind::Bundle {
            hash: self.hash().to_owned(),
            kind,
            toolchain: None,
            limits: PROCESS_DEFAULTS,
        };
        Player::new(name, kind)
    }
}
