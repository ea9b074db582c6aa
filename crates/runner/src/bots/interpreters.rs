//! The interpreters that a bots file's commands are known to use, and their source files.

use cake_proto::Language;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Interpreter {
    /// The names of its programs, without their versions.
    programs: &'static [&'static str],
    /// How the names of its source files end, in lower case.
    endings: &'static [&'static str],
    /// Its language, if entries may be written in that too.
    pub language: Option<Language>,
}

const fn other(programs: &'static [&str], endings: &'static [&str]) -> Interpreter {
    Interpreter {
        programs,
        endings,
        language: None,
    }
}

static ALL: [Interpreter; 12] = [
    Interpreter {
        programs: &["python", "pypy"],
        endings: &[".py"],
        language: Some(Language::Python),
    },
    Interpreter {
        programs: &["node", "nodejs"],
        // The last tells whether the others are ES modules.
        endings: &[".js", ".mjs", ".cjs", ".ts", "/package.json"],
        language: Some(Language::JavaScript),
    },
    Interpreter {
        programs: &["java"],
        endings: &[".java", ".class"],
        language: Some(Language::Java),
    },
    other(&["deno", "bun"], &[".js", ".mjs", ".ts", "/package.json"]),
    other(&["ruby"], &[".rb"]),
    other(&["perl"], &[".pl", ".pm"]),
    other(&["lua", "luajit"], &[".lua"]),
    other(&["php"], &[".php"]),
    other(&["julia"], &[".jl"]),
    other(&["tclsh"], &[".tcl"]),
    other(&["awk", "gawk", "mawk"], &[".awk"]),
    other(&["sh", "bash", "dash", "zsh"], &[".sh"]),
];

impl Interpreter {
    /// `program` is a name or a path, such as `.venv/bin/python3.12`.
    pub fn called(program: &str) -> Option<&'static Interpreter> {
        let name = without_version(program);
        ALL.iter().find(|it| it.programs.contains(&name))
    }

    pub fn of_source(path: &Path) -> Option<&'static Interpreter> {
        ALL.iter().find(|it| it.reads(path))
    }

    /// Whether the file at this absolute path is one of its source files.
    pub fn reads(&self, path: &Path) -> bool {
        let path = path.to_string_lossy().to_lowercase();
        self.endings.iter().any(|ending| path.ends_with(ending))
    }
}

/// The program's name, without its folder and its version.
pub fn without_version(program: &str) -> &str {
    let name = program.rsplit('/').next().unwrap_or(program);
    name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
}

/// The words of a script's `#!` line, without `env` and its options. There are none for other files.
pub fn first_line_words(script: &[u8]) -> Vec<String> {
    let Some(rest) = script.strip_prefix(b"#!") else {
        return Vec::new();
    };
    let line = rest.split(|&byte| byte == b'\n').next().unwrap_or_default();
    let line = String::from_utf8_lossy(line);
    let words = line.split_whitespace();
    let words = words.skip_while(|word| word.ends_with("/env") || word.starts_with('-'));
    words.map(str::to_owned).collect()
}

/// Whether the system itself keeps its programs in the folder of this one.
pub fn is_system_program(path: &Path) -> bool {
    let folder = path.parent().unwrap_or(path);
    folder == Path::new("/bin") || folder == Path::new("/usr/bin")
}

/// The folders of `PATH`. Relative ones are passed over, as a hand-in may lie there.
pub fn path_folders() -> Vec<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_else(|| "/usr/local/bin:/usr/bin".into());
    let folders = std::env::split_paths(&path);
    folders.filter(|folder| folder.is_absolute()).collect()
}

/// The programs of this name on `PATH`, in its order.
pub fn programs_on_path(name: &str) -> impl Iterator<Item = PathBuf> {
    let paths = path_folders().into_iter().map(move |it| it.join(name));
    paths.filter(|path| is_executable(path))
}

pub fn is_executable(path: &Path) -> bool {
    (path.metadata()).is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}
