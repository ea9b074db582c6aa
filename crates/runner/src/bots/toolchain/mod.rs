//! The machine's own interpreters and compilers: where they are, what they read, and how an entry
//! is built with them.

mod c;
mod compiled;
mod compiler;
mod error;
mod exposure;
mod java;
mod missing;
mod node;
mod program;
mod python;
mod rust;
mod search;
mod version;

pub use exposure::{Exposed, refuse_exposed, refuse_exposed_to};
pub use missing::missing_package;
pub use program::freeze_command;
pub use python::use_python;
pub use version::{
    check_toolchain, packages_of, toolchain_here, usable_toolchains, whole_toolchain,
};

use super::entry::{Bundle, Style};
use super::launch::{Frozen, Runtime, StartError};
use super::sandbox::{Contents, TempFolder};
use cake_proto::Language;
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

/// The largest heap, in MiB, that leaves a virtual machine room within `memory_bytes`.
fn heap_mebibytes(memory_bytes: u64) -> u64 {
    let limit = memory_bytes >> 20;
    (limit * 3 / 4).min(limit.saturating_sub(64)).max(16)
}

/// Finds each language's toolchain once. A failure is not remembered, as it may pass.
fn of(language: Language) -> Result<Arc<Runtime>, StartError> {
    static FOUND: Mutex<BTreeMap<Language, search::Found>> = Mutex::new(BTreeMap::new());
    let linker = (language == Language::Rust).then(|| of(Language::C));
    let mut found = FOUND.lock();
    if let Some(toolchain) = found.get(&language).and_then(search::Found::if_current) {
        return Ok(toolchain);
    }
    let pythons = python::programs();
    let (what, names, inspect): (_, &[_], search::Inspect) = match language {
        Language::Python => ("Python 3", &pythons[..], python::inspect),
        Language::JavaScript => ("Node.js", &["node", "nodejs"], node::inspect),
        Language::Java => ("a JDK", &["javac"], java::inspect_compiler),
        Language::C => ("a C compiler", &["cc", "gcc", "clang"], c::inspect),
        Language::Cpp => ("a C++ compiler", &["c++", "g++", "clang++"], c::inspect),
        Language::Rust => ("a Rust compiler", &["rustc"], rust::inspect),
    };
    let mut toolchain = search::first_working(names, inspect)
        .map_err(|cause| StartError::Machine(format!("needs {what}, but {cause}")))?;
    if let Some(linker) = linker {
        toolchain = Arc::new(rust::with_linker(&toolchain, &*linker?));
    }
    found.insert(language, search::Found::new(&toolchain));
    Ok(toolchain)
}

/// An entry while it is built.
struct Build<'a> {
    bundle: &'a Bundle,
    toolchain: Arc<Runtime>,
    /// The entry's own files.
    contents: &'a Contents,
    /// This folder holds those files, and takes what the build makes.
    home: &'a Path,
}

/// The program that plays an entry, and its arguments.
type Built = (Arc<Runtime>, Vec<String>);

pub fn build(bundle: &Bundle) -> Result<Frozen, StartError> {
    let toolchain = of(bundle.language())?;
    let (home, contents) = unpack(bundle).map_err(StartError::cannot_copy)?;
    let build = Build {
        bundle,
        toolchain,
        contents: &contents,
        home: home.path(),
    };
    let (runtime, arguments) = match bundle.language() {
        Language::Python => python::build(build),
        Language::JavaScript => node::build(build),
        Language::Java => java::build(build),
        Language::C | Language::Cpp => c::build(build),
        Language::Rust => rust::build(build),
    }?;
    Ok(Frozen {
        home: Arc::new(home),
        contents,
        runtime,
        arguments,
    })
}

fn unpack(bundle: &Bundle) -> std::io::Result<(TempFolder, Contents)> {
    let home = TempFolder::new()?;
    let files = home.path().join("files");
    std::fs::create_dir(&files)?;
    bundle.unpack(&files)?;
    if (bundle.language(), bundle.style()) == (Language::JavaScript, Style::Program) {
        node::declare_modules(bundle, &files)?;
    }
    Ok((home, Contents::of(&files, Some(Path::new(bundle.main())))?))
}

impl Build<'_> {
    /// The contents of the entry's main file.
    fn main_text(&self) -> &[u8] {
        let mut files = self.bundle.files();
        let main = files.find(|&(path, _)| path == self.bundle.main());
        main.unwrap_or_default().1
    }

    /// Puts a file beside the entry's own, and gives its path.
    fn add(&self, name: &str, contents: &[u8]) -> Result<String, StartError> {
        let path = self.home.join(name);
        std::fs::write(&path, contents).map_err(StartError::cannot_copy)?;
        Ok(path.display().to_string())
    }
}

/// A relative path that no program takes for an option.
fn argument(path: &str) -> String {
    format!("./{path}")
}
