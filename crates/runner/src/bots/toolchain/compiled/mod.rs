//! What the builds of a `choose` function in C, C++, Java and Rust share. The other files of this
//! folder are the launchers of those languages, which are compiled with the bot.

use super::super::launch::{Runtime, StartError};
use super::super::sandbox::{Contents, TempFolder};
use super::super::starters::SupportFile;
use super::{Build, compiler};
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

/// The path of [`protocol_object`]. No entry has a file whose name begins with a dot.
pub const PROTOCOL_OBJECT: &str = ".arena/protocol.o";
pub const PROTOCOL_HEADER: &str = include_str!("protocol.h");

/// A file that the compiler gets beside the entry's own, or in place of one.
pub struct OurFile {
    path: String,
    contents: Vec<u8>,
}

impl OurFile {
    pub fn new(path: impl Into<String>, contents: impl Into<Vec<u8>>) -> OurFile {
        OurFile {
            path: path.into(),
            contents: contents.into(),
        }
    }

    fn write(&self, folder: &Path) -> io::Result<()> {
        let path = folder.join(&self.path);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(path, &self.contents)
    }
}

/// The path and the contents of each file of the entry that is named as `support` is.
pub fn copies_of<'a>(
    build: &Build<'a>,
    support: SupportFile,
) -> impl Iterator<Item = (&'a str, &'a [u8])> {
    let bundle = build.bundle;
    bundle.files().filter(move |&(path, _)| {
        Path::new(path).ends_with(support.file_name) && path != bundle.main()
    })
}

/// Calls `compile` for the entry with `added` among its files.
///
/// The entry's copies of `support` may be old or damaged, so each first gets the text that `ours`
/// gives for it. The bot may also need what its author has added to a copy. So if that build fails,
/// the copies are tried as they are, which is safe as the launchers fill a turn by its fields' names.
pub fn compile_with(
    build: &Build,
    added: &[OurFile],
    support: SupportFile,
    ours: impl Fn(&[u8]) -> String,
    compile: impl Fn(&Build) -> Result<PathBuf, StartError>,
) -> Result<PathBuf, StartError> {
    let attempt = |replaced: &[OurFile]| {
        let files = added.iter().chain(replaced);
        let (_folder, contents) = unpack_with(build, files).map_err(StartError::cannot_copy)?;
        compile(&Build {
            toolchain: build.toolchain.clone(),
            contents: &contents,
            ..*build
        })
    };
    let replaced: Vec<OurFile> = copies_of(build, support)
        .filter_map(|(path, copy)| {
            let text = ours(copy);
            (text.as_bytes() != copy).then(|| OurFile::new(path, text))
        })
        .collect();
    match attempt(&replaced) {
        Err(StartError::Bot(_)) if !replaced.is_empty() => attempt(&[]),
        outcome => outcome,
    }
}

fn unpack_with<'a>(
    build: &Build,
    files: impl Iterator<Item = &'a OurFile>,
) -> io::Result<(TempFolder, Contents)> {
    let folder = TempFolder::new()?;
    build.bundle.unpack(folder.path())?;
    for file in files {
        file.write(folder.path())?;
    }
    let contents = Contents::of(folder.path(), None)?;
    Ok((folder, contents))
}

/// The part that speaks the protocol for C, C++ and Rust. `c_compiler` may be one of C++.
pub fn protocol_object(c_compiler: &Runtime) -> Result<OurFile, StartError> {
    let sources = [
        OurFile::new("protocol.c", include_str!("protocol.c")),
        OurFile::new("protocol.h", PROTOCOL_HEADER),
        OurFile::new("replay.c", include_str!("replay.c")),
        OurFile::new("footprint.c", include_str!("footprint.c")),
    ];
    let options = ["-x", "c", "-std=gnu11", "-O2", "-fPIC", "-c"];
    compile_once(c_compiler, &options, &sources, PROTOCOL_OBJECT)
}

/// Compiles the first of `sources`, which are the same for all bots, into a file for `path`.
pub fn compile_once(
    compiler: &Runtime,
    options: &[&str],
    sources: &[OurFile],
    path: &'static str,
) -> Result<OurFile, StartError> {
    /// A compiler may be upgraded while a worker runs, and then refuse what it has made before.
    type Key = (&'static str, PathBuf, Option<SystemTime>);
    static COMPILED: Mutex<BTreeMap<Key, Vec<u8>>> = Mutex::new(BTreeMap::new());
    let changed = compiler.program.metadata().and_then(|it| it.modified());
    let key = (path, compiler.program.clone(), changed.ok());
    let mut compiled = COMPILED.lock();
    if let Some(contents) = compiled.get(&key) {
        return Ok(OurFile::new(path, contents.clone()));
    }
    let contents = compile_ours(compiler, options, sources)?;
    compiled.insert(key, contents.clone());
    Ok(OurFile::new(path, contents))
}

fn compile_ours(
    compiler: &Runtime,
    options: &[&str],
    sources: &[OurFile],
) -> Result<Vec<u8>, StartError> {
    const OUTPUT: &str = "output";
    let folder = TempFolder::new().map_err(StartError::cannot_copy)?;
    for source in sources {
        let written = source.write(folder.path());
        written.map_err(StartError::cannot_copy)?;
    }
    let first = format!("{}/{}", folder.path().display(), sources[0].path);
    let mut compiler = compiler.clone();
    compiler.readable.push(folder.path().to_owned());
    let arguments = [options, &["-o", OUTPUT, &first]].concat();
    let scratch = compiler::run_own(&compiler, &arguments)
        .map_err(|cause| StartError::Machine(format!("{} {cause}", compiler.program.display())))?;
    fs::read(scratch.path().join(OUTPUT)).map_err(StartError::cannot_copy)
}

/// Tries a newer standard of a language if the bot does not compile by the usual one. If it compiles
/// by neither, the errors are those of the usual one.
pub fn by_either_standard(
    [usual, newer]: [&str; 2],
    compile: impl Fn(&str) -> Result<PathBuf, StartError>,
) -> Result<PathBuf, StartError> {
    match compile(usual) {
        Err(first @ StartError::Bot(_)) => compile(newer).map_err(|second| match second {
            StartError::Machine(_) => second,
            _ => first,
        }),
        outcome => outcome,
    }
}
