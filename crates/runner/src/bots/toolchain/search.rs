//! Finds toolchains on `PATH`, and asks them where they really are.

use super::super::interpreters::programs_on_path;
use super::Runtime;
use super::error::{NoToolchain, Unusable};
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::Arc;

/// Learns what a program needs.
pub type Inspect = fn(&Path) -> Result<Runtime, Unusable>;

/// A version manager's shim may be there with nothing behind it, so each is tried in turn.
pub fn first_working(names: &[&str], inspect: Inspect) -> Result<Arc<Runtime>, NoToolchain> {
    let mut first_failure = None;
    for program in names.iter().flat_map(|name| candidates(name)) {
        match inspected(&program, inspect) {
            Ok(runtime) => return Ok(runtime),
            Err(fault) => first_failure.get_or_insert(NoToolchain::Unusable { program, fault }),
        };
    }
    Err(first_failure.unwrap_or_else(|| NoToolchain::NotOnPath(names[0].to_owned())))
}

fn candidates(name: &str) -> Vec<PathBuf> {
    if name.starts_with('/') {
        return vec![name.into()];
    }
    programs_on_path(name).collect()
}

/// Inspects each program only once, since a shim takes longer to start than many games take to play.
fn inspected(program: &Path, inspect: Inspect) -> Result<Arc<Runtime>, Unusable> {
    static KNOWN: Mutex<BTreeMap<PathBuf, Found>> = Mutex::new(BTreeMap::new());
    let mut known = KNOWN.lock();
    if let Some(runtime) = known.get(program).and_then(Found::if_current) {
        return Ok(runtime);
    }
    let runtime = Arc::new(inspect(program)?);
    known.insert(program.to_owned(), Found::new(&runtime));
    Ok(runtime)
}

/// A runtime that is remembered until an upgrade leads its program's links to another file.
pub struct Found {
    runtime: Arc<Runtime>,
    real_program: Option<PathBuf>,
}

impl Found {
    pub fn new(runtime: &Arc<Runtime>) -> Self {
        Found {
            runtime: runtime.clone(),
            real_program: runtime.program.canonicalize().ok(),
        }
    }

    pub fn if_current(&self) -> Option<Arc<Runtime>> {
        let is_current = self.runtime.program.canonicalize().ok() == self.real_program;
        is_current.then(|| self.runtime.clone())
    }
}

/// Runs the user's own program, unconfined, on no bot's files.
pub fn ask(program: &Path, arguments: &[&str]) -> Result<Output, Unusable> {
    output_of(Command::new(program).args(arguments))
}

/// Like [`ask`], for a command that needs more than its arguments.
pub fn output_of(command: &mut Command) -> Result<Output, Unusable> {
    let output = command
        .stdin(Stdio::null())
        .output()
        .map_err(Unusable::DoesNotStart)?;
    if output.status.success() {
        return Ok(output);
    }
    let said = String::from_utf8_lossy(&output.stderr);
    let cause = said.lines().find(|line| !line.trim().is_empty());
    let cause = cause.map_or_else(|| output.status.to_string(), str::to_owned);
    Err(Unusable::Fails(cause))
}

/// The program's path without links.
pub fn real_path(program: &Path) -> Result<PathBuf, Unusable> {
    program.canonicalize().map_err(Unusable::NotFound)
}

/// These folders of the installation whose `bin` holds `program`.
pub fn installed_beside(program: &Path, folders: &[&str]) -> Vec<PathBuf> {
    let bin = program.parent().filter(|folder| folder.ends_with("bin"));
    let prefix = bin.and_then(Path::parent);
    // A home folder's `lib` is no toolchain's.
    let prefix = prefix.filter(|&prefix| Some(prefix) != std::env::home_dir().as_deref());
    let beside = |prefix: &Path| folders.iter().map(|folder| prefix.join(folder)).collect();
    prefix.map(beside).unwrap_or_default()
}
