//! Finds toolchains on `PATH`, and asks them where they really are.

use super::Runtime;
use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::{Arc, Mutex, PoisonError};

/// Learns what a program needs. An error is worded to follow the program's path.
pub type Inspect = fn(&Path) -> Result<Runtime, String>;

/// A version manager's shim may be there with nothing behind it, so each is tried in turn.
pub fn first_working(names: &[&str], inspect: Inspect) -> Result<Arc<Runtime>, String> {
    let mut first_failure = None;
    for program in names.iter().flat_map(|name| candidates(name)) {
        match inspected(&program, inspect) {
            Ok(runtime) => return Ok(runtime),
            Err(cause) => first_failure.get_or_insert(format!("{} {cause}", program.display())),
        };
    }
    Err(first_failure.unwrap_or_else(|| format!("there is no `{}` on PATH", names[0])))
}

/// Relative folders of `PATH` are passed over: a hand-in may lie there.
fn candidates(name: &str) -> Vec<PathBuf> {
    if name.starts_with('/') {
        return vec![name.into()];
    }
    let path = std::env::var_os("PATH").unwrap_or_else(|| "/usr/local/bin:/usr/bin".into());
    let folders = std::env::split_paths(&path).filter(|folder| folder.is_absolute());
    let programs = folders.map(|folder| folder.join(name));
    programs.filter(|program| is_executable(program)).collect()
}

pub fn is_executable(path: &Path) -> bool {
    (path.metadata()).is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

/// Once for each program, since a shim takes longer to start than many games take to play.
fn inspected(program: &Path, inspect: Inspect) -> Result<Arc<Runtime>, String> {
    static KNOWN: Mutex<BTreeMap<PathBuf, Arc<Runtime>>> = Mutex::new(BTreeMap::new());
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(runtime) = known.get(program) {
        return Ok(runtime.clone());
    }
    let runtime = Arc::new(inspect(program)?);
    known.insert(program.to_owned(), runtime.clone());
    Ok(runtime)
}

/// Runs the user's own program, unconfined, on no bot's files.
pub fn ask(program: &Path, arguments: &[&str]) -> Result<Output, String> {
    let output = Command::new(program)
        .args(arguments)
        .stdin(Stdio::null())
        .output()
        .map_err(|error| format!("does not start: {error}"))?;
    if output.status.success() {
        return Ok(output);
    }
    let said = String::from_utf8_lossy(&output.stderr);
    let cause = said.lines().find(|line| !line.trim().is_empty());
    Err(format!(
        "fails: {}",
        cause.unwrap_or(&output.status.to_string())
    ))
}

/// Without links.
pub fn real_path(program: &Path) -> Result<PathBuf, String> {
    (program.canonicalize()).map_err(|error| format!("cannot be found: {error}"))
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
