//! A place to run the binaries, apart from other tests and from the user's own store.

use crate::{Output, PATIENCE, Process, binary};
use std::borrow::BorrowMut;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use tempfile::TempDir;

/// Without the last two, rustup would look for `rustc` in the test's own home folder.
const INHERITED: [&str; 3] = ["PATH", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN"];

/// A temporary folder: the working and home directory of the commands made here, with their store.
pub struct Sandbox {
    folder: TempDir,
}

impl Default for Sandbox {
    fn default() -> Self {
        Self::new()
    }
}

impl Sandbox {
    pub fn new() -> Sandbox {
        let folder = TempDir::with_prefix("cake-test-").expect("a temporary folder");
        Sandbox { folder }
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// The store that `CAKE_DB` names.
    pub fn db(&self) -> PathBuf {
        self.path().join("cake.db")
    }

    /// Writes a file, and the folders on its way.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().expect("a folder")).expect("a folder in the sandbox");
        fs::write(&path, contents).expect("a file in the sandbox");
        path
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path().join(name)).expect(name)
    }

    /// Any program, with no standard input and nothing of our environment but where toolchains are.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.path())
            .stdin(Stdio::null())
            .env_clear()
            .envs(std::env::vars_os().filter(|(name, _)| INHERITED.iter().any(|it| name == it)))
            .env("HOME", self.path())
            .env("USER", "tester")
            .env("LANG", "C.UTF-8")
            .env("CAKE_DB", self.db());
        command
    }

    pub fn coordinator(&self, args: &[&str]) -> Command {
        let mut command = self.command(binary("coordinator"));
        command.args(args);
        command
    }

    /// Runs the coordinator to its end.
    #[track_caller]
    pub fn run(&self, args: &[&str]) -> Output {
        self.spawn(self.coordinator(args)).finish(PATIENCE)
    }

    /// Runs the coordinator with `--format json`; it must succeed.
    #[track_caller]
    pub fn json(&self, args: &[&str]) -> serde_json::Value {
        self.run(&[args, &["--format", "json"]].concat()).json()
    }

    /// Starts a command, in this folder unless it has one of its own.
    #[track_caller]
    pub fn spawn(&self, mut command: impl BorrowMut<Command>) -> Process {
        let command = command.borrow_mut();
        if command.get_current_dir().is_none() {
            command.current_dir(self.path());
        }
        Process::spawn(command)
    }

    #[track_caller]
    pub fn worker(&self, broker_url: &str, extra_args: &[&str]) -> Process {
        let mut command = self.command(binary("worker"));
        self.spawn(command.args(["--broker", broker_url]).args(extra_args))
    }
}
