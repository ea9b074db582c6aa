//! An entry's files as one string of bytes. Stored runs hold these, so the format can only be added to.
//!
//! Its fields are the style, the main file's path, and then the path and the contents of each file,
//! in the order of their paths.

use super::fields::{self, Fields};
use super::files::{self, Files, MAX_FILES};
use super::{Content, EntryError, Style, language_of_file, parts};
use crate::bots::hash::content_hash;
use cake_proto::Language;
use std::collections::BTreeSet;
use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

pub(super) const MAGIC: &[u8] = b"cake entry 1\n";
const PROGRAM: &str = "program";
const FUNCTION: &str = "function";

/// An entry's files, as bytes that are the same on every machine. A clone shares them.
#[derive(Clone)]
pub struct Bundle {
    bytes: Arc<[u8]>,
    index: Arc<Index>,
}

struct Index {
    hash: String,
    language: Language,
    style: Style,
    main: String,
    files: Vec<(String, Range<usize>)>,
}

impl Bundle {
    /// Reads a file, a folder or a zip.
    pub fn read(path: &Path) -> Result<Bundle, EntryError> {
        match Content::read(path)? {
            Content::Bundle(bundle) => Ok(bundle),
            _ => Err(EntryError::IsAModule),
        }
    }

    /// Makes a bundle again of exactly the files that [`Self::unpack`] wrote into `folder`.
    pub fn repack(
        folder: &Path,
        paths: &[String],
        main: &str,
        style: Style,
    ) -> Result<Bundle, EntryError> {
        files::check(paths.iter().map(|path| (path.as_str(), 0)))?;
        let mut files = Files::new();
        let mut room = files::MAX_BYTES;
        for path in paths {
            let read = files::open(&folder.join(path)).and_then(|it| files::read_at_most(it, room));
            let contents = read.map_err(|error| files::unreadable(Path::new(path), &error))?;
            room = (room.checked_sub(contents.len())).ok_or_else(|| files::too_large(path))?;
            files.insert(path.clone(), contents);
        }
        Self::pack(&files, main, style)
    }

    pub(super) fn pack(files: &Files, main: &str, style: Style) -> Result<Bundle, EntryError> {
        let style = match style {
            Style::Program => PROGRAM,
            Style::Function => FUNCTION,
        };
        let of_files = (files.iter()).flat_map(|(path, contents)| [path.as_bytes(), contents]);
        let fields = [style, main].map(str::as_bytes).into_iter().chain(of_files);
        Self::from_bytes(fields::pack(MAGIC, fields))
    }

    /// Checks everything again, as the bytes may come from the network.
    pub(super) fn from_bytes(bytes: Arc<[u8]>) -> Result<Bundle, EntryError> {
        let (style, main, files) = parse(&bytes).ok_or(EntryError::BundleDamaged)?;
        files::check(files.iter().map(|(path, at)| (path.as_str(), at.len())))?;
        let language = language_of_file(&main)
            .filter(|_| files.iter().any(|(path, _)| *path == main))
            .ok_or(EntryError::BundleWithoutMain)?;
        let index = Arc::new(Index {
            hash: content_hash(&bytes),
            language,
            style,
            main,
            files,
        });
        Ok(Bundle { bytes, index })
    }

    pub fn bytes(&self) -> &Arc<[u8]> {
        &self.bytes
    }

    /// The [`content_hash`] of its bytes.
    pub fn hash(&self) -> &str {
        &self.index.hash
    }

    pub fn language(&self) -> Language {
        self.index.language
    }

    pub fn style(&self) -> Style {
        self.index.style
    }

    /// The source file that is run, or that holds `main` or `choose`: a relative path with `/`.
    /// In Java it is named after its public class.
    pub fn main(&self) -> &str {
        &self.index.main
    }

    /// The relative path and the contents of each file, in the order of their paths.
    pub fn files(&self) -> impl Iterator<Item = (&str, &[u8])> {
        (self.index.files.iter()).map(|(path, at)| (path.as_str(), &self.bytes[at.clone()]))
    }

    /// The relative paths of the files to compile: those in its language, without tests and other
    /// programs. A path may begin with `-` or `@`.
    pub fn sources(&self) -> Vec<&str> {
        parts::compiled_with(self.main(), self.style(), self.files())
    }

    /// The contents of the source files and headers that its author wrote. The files that `new-bot`
    /// supplies are left out, unless one is the bot.
    pub fn own_code(&self) -> impl Iterator<Item = &[u8]> {
        let is_own = |&(path, contents): &(&str, &[u8])| {
            path == self.main() || parts::is_own_code(path, contents)
        };
        self.files().filter(is_own).map(|(_, contents)| contents)
    }

    /// The top-level names that its Python files import, whether they are packages, parts of the
    /// standard library or its own files.
    pub fn imports(&self) -> BTreeSet<String> {
        parts::python_imports(self.files())
    }

    /// Writes its files into an empty folder.
    pub fn unpack(&self, folder: &Path) -> io::Result<()> {
        for (path, contents) in self.files() {
            let path = folder.join(path);
            std::fs::create_dir_all(path.parent().unwrap_or(folder))?;
            std::fs::File::create_new(path)?.write_all(contents)?;
        }
        Ok(())
    }
}

type Parsed = (Style, String, Vec<(String, Range<usize>)>);

fn parse(bytes: &[u8]) -> Option<Parsed> {
    let mut fields = Fields::after(MAGIC, bytes)?;
    let style = match fields.text()? {
        PROGRAM => Style::Program,
        FUNCTION => Style::Function,
        _ => return None,
    };
    let main = fields.text()?.to_owned();
    let mut files = Vec::new();
    // One too many is enough for the check that follows.
    while fields.has_more() && files.len() <= MAX_FILES {
        files.push((fields.text()?.to_owned(), fields.range()?));
    }
    let is_sorted = files.is_sorted_by(|a, b| a.0 < b.0);
    is_sorted.then_some((style, main, files))
}

impl PartialEq for Bundle {
    fn eq(&self, other: &Self) -> bool {
        self.bytes == other.bytes
    }
}

impl Eq for Bundle {}

impl std::fmt::Debug for Bundle {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Bundle({}, {:?})", self.hash(), self.main())
    }
}
