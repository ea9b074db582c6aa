//! Where the sources, the built binaries and the installed tools are.

use std::env;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub fn repo_root() -> PathBuf {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    package.parent().expect("a workspace").to_owned()
}

/// One of the workspace's binaries, built in the same profile as the caller.
pub fn binary(name: &str) -> PathBuf {
    let mut folder = env::current_exe().expect("the path of this program");
    folder.pop();
    if folder.ends_with("deps") {
        folder.pop();
    }
    let path = folder.join(name);
    assert!(
        path.exists(),
        "{} is not built: use tests/run, or `cargo build --workspace` in this profile",
        path.display()
    );
    path
}

/// A file that `tests/run` keeps in its tools folder, such as `venv/bin/python`.
pub fn tool(relative: &str) -> PathBuf {
    let path = tools_folder().join(relative);
    assert!(
        path.exists(),
        "{} is missing: tests/run installs it",
        path.display()
    );
    path
}

/// A [`tool`] from conda-forge, which `tests/run` installs only where it finds conda. If it is
/// missing, this says that the test cannot run.
pub fn optional_tool(relative: &str) -> Option<PathBuf> {
    let path = tools_folder().join(relative);
    if !path.exists() {
        let thread = std::thread::current();
        let test = thread.name().unwrap_or("a test");
        // The harness hides what `eprintln!` prints in a test that passes.
        writeln!(io::stderr(), "NOT RUN: {test} needs {}", path.display()).expect("stderr");
        return None;
    }
    Some(path)
}

fn tools_folder() -> PathBuf {
    let variable = |name| env::var_os(name).map(PathBuf::from);
    let cache = variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")));
    let folder = variable("CAKE_TOOLS").or_else(|| Some(cache?.join("cake-arena")));
    folder.expect("HOME or CAKE_TOOLS")
}
