//! The files of a hand-in, before it is known which of them is the bot.

use super::files::{self, Files};
use super::folder::Loose;
use super::{Bundle, Content, EntryError, Module, bundle, display_name, main_file, tidy};
use crate::bots::limits::MAX_MODULE_BYTES;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The files are in the form that toolchains expect.
#[derive(Clone)]
pub struct HandInFiles(Files);

impl HandInFiles {
    /// Reads a file, a folder or a zip, which must be no link. Its owner calls it `named`.
    pub fn read(path: &Path, named: &Path) -> Result<Self, EntryError> {
        let name = named.file_name().unwrap_or_default().to_string_lossy();
        Self::tidied(files::read(path, &name)?, named)
    }

    /// Reads files that make one hand-in, as if they lay in one folder. Each comes with the name
    /// that its author gave it.
    pub fn read_loose(files: &[(String, PathBuf)]) -> Result<Self, EntryError> {
        Self::tidied(files::read_all(Loose(files), true)?, Path::new(""))
    }

    /// Reads a file from its name and its bytes. Those may also be the bytes of a bundle.
    pub fn from_upload(name: &str, bytes: Arc<[u8]>) -> Result<Self, EntryError> {
        if bytes.starts_with(bundle::MAGIC) {
            let bundle = Bundle::from_bytes(bytes)?;
            let owned = |(path, contents): (&str, &[u8])| (path.to_owned(), contents.to_vec());
            return Ok(HandInFiles(bundle.files().map(owned).collect()));
        }
        let is_module = bytes.starts_with(b"\0asm");
        let name = if is_module { "module.wasm" } else { name };
        Self::tidied(files::from_memory(name, &bytes)?, Path::new(name))
    }

    fn tidied(files: Files, named: &Path) -> Result<Self, EntryError> {
        tidy::tidy(files, &display_name(named)).map(HandInFiles)
    }

    /// The relative path and the contents of each file, in the order of their paths.
    pub fn files(&self) -> impl Iterator<Item = (&str, &[u8])> {
        (self.0.iter()).map(|(path, contents)| (path.as_str(), &contents[..]))
    }

    /// Finds the bot. Source files that make one come first. Without them, a single module is the bot.
    pub fn find_bot(self) -> Result<Content, EntryError> {
        let no_main_file = match main_file::find(&self.0) {
            Ok((main, style)) => return self.bundle(main, style),
            Err(error) => error,
        };
        let mut modules = (self.files()).filter(|(path, _)| files::extension(path) == "wasm");
        match (modules.next(), modules.next()) {
            (Some((_, bytes)), None) => module(bytes),
            _ => Err(no_main_file),
        }
    }

    /// Takes the file that a person has named for the bot. A file's name is enough if no other file has it.
    pub fn with_main(self, typed: &str) -> Result<Content, EntryError> {
        let main = main_file::path_named(&self.0, typed)?;
        if files::extension(&main) == "wasm" {
            return module(&self.0[&main]);
        }
        let style = main_file::style_of(&self.0, &main)?;
        self.bundle(main, style)
    }

    fn bundle(mut self, main: String, style: super::Style) -> Result<Content, EntryError> {
        let main = tidy::name_java_files(&mut self.0, main);
        Bundle::pack(&self.0, &main, style).map(Content::Bundle)
    }
}

fn module(bytes: &[u8]) -> Result<Content, EntryError> {
    if bytes.len() as u64 > MAX_MODULE_BYTES {
        return Err(EntryError::ModuleTooLarge);
    }
    Ok(Content::Module(Module::new(bytes.into())))
}
