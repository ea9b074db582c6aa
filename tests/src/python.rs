//! Pythons that differ in their packages or in their version, and a bot whose games show which played it.

use crate::{Output, Sandbox};
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::PathBuf;
use std::process::Command;

/// This entry needs the package that [`Python::install_taste`] installs.
pub const TASTING_ENTRY: &str = "import taste

def choose(turn):
    return taste.pick(turn.legal)
";

const TASTING_PROGRAM: &str = "import json, sys, taste

print('ready', flush=True)
for line in sys.stdin:
    print(taste.pick(json.loads(line)['legal']), flush=True)
";

/// A virtual environment of its own, which begins with no packages.
pub struct Python {
    folder: Sandbox,
    packages: PathBuf,
    /// Its major and minor version.
    pub version: String,
}

impl Default for Python {
    fn default() -> Self {
        Python::from_interpreter("python3")
    }
}

impl Python {
    pub fn from_interpreter(interpreter: impl AsRef<OsStr>) -> Python {
        let folder = Sandbox::new();
        let mut create = Command::new(interpreter);
        Output::of(
            create
                .args(["-m", "venv", "--without-pip"])
                .arg(folder.path()),
        )
        .success();
        let mut ask = Command::new(folder.path().join("bin/python3"));
        let question = "import sys; print(*sys.version_info[:2], sep='.', end='')";
        let version = Output::of(ask.args(["-c", question])).success();
        Python {
            packages: folder
                .path()
                .join(format!("lib/python{version}/site-packages")),
            folder,
            version,
        }
    }

    /// Writes `bots/bots.toml`, whose bot `own` plays as [`TASTING_ENTRY`] does and has these further
    /// keys. Gives the `--bots` flag.
    pub fn write_tasting_command(sandbox: &Sandbox, keys: &str) -> String {
        sandbox.write("bots/bot.py", TASTING_PROGRAM);
        let table = format!("[bots.own]\ncommand = ['python3', 'bot.py']\n{keys}\n");
        format!(
            "--bots={}",
            sandbox.write("bots/bots.toml", table).display()
        )
    }

    /// A `PATH` on which it is `python3`.
    pub fn path(&self) -> OsString {
        let mut path = self.folder.path().join("bin").into_os_string();
        path.push(":");
        path.push(std::env::var_os("PATH").unwrap_or_default());
        path
    }

    /// Puts a package of one module in place of its earlier version, as pip does.
    pub fn install(&self, name: &str, version: u32, source: &str) {
        for earlier in 0..version {
            let _ = fs::remove_dir_all(self.packages.join(format!("{name}-{earlier}.dist-info")));
        }
        fs::write(self.packages.join(format!("{name}.py")), source).expect("a module");
        let record = self.packages.join(format!("{name}-{version}.dist-info"));
        let staged = self.folder.write(
            "staged/METADATA",
            format!("Name: {name}\nVersion: {version}\n"),
        );
        fs::rename(staged.parent().expect("a folder"), record).expect("a package's record");
    }

    /// Version 1 takes the first legal slice, and is so slow that a test can interrupt its run. Any
    /// other takes the last one at once.
    pub fn install_taste(&self, version: u32) {
        let body = match version {
            1 => "time.sleep(0.05)\n    return legal[0]",
            _ => "return legal[-1]",
        };
        let source = format!("import time\n\ndef pick(legal):\n    {body}\n");
        self.install("taste", version, &source);
    }
}
