//! `new-bot`: writes a working bot to start from.

use crate::failure::{Failure, Result};
use crate::output::Destination;
use cake_plan::text::escape::{printable, shell_word};
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  coordinator new-bot --language python
  coordinator new-bot clever.cpp")]
pub struct Args {
    /// The bot's language [default: by the extension of PATH]
    #[arg(long, short, ignore_case = true, required_unless_present = "path")]
    language: Option<Language>,
    /// The file to write, or a folder for it [default: mine.py, mine.js, Mine.java, mine.c or mine.cpp]
    path: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Language {
    #[value(aliases = ["py", "python3"])]
    Python,
    #[value(aliases = ["js", "node", "nodejs", "node.js"])]
    Javascript,
    Java,
    C,
    #[value(aliases = ["c++", "cxx", "cc"])]
    Cpp,
}

impl Language {
    /// Returns the starter's default file name, and its text.
    fn starter(self) -> (&'static str, &'static str) {
        match self {
            Self::Python => (
                "mine.py",
                include_str!("../../../crates/runner/src/bots/starters/mine.py"),
            ),
            Self::Javascript => (
                "mine.js",
                include_str!("../../../crates/runner/src/bots/starters/mine.js"),
            ),
            Self::Java => (
                "Mine.java",
                include_str!("../../../crates/runner/src/bots/starters/Mine.java"),
            ),
            Self::C => (
                "mine.c",
                include_str!("../../../crates/runner/src/bots/starters/mine.c"),
            ),
            Self::Cpp => (
                "mine.cpp",
                include_str!("../../../crates/runner/src/bots/starters/mine.cpp"),
            ),
        }
    }

    fn of_file(path: &Path) -> Option<Language> {
        Some(match path.extension()?.to_str()? {
            "py" => Self::Python,
            "js" => Self::Javascript,
            "java" => Self::Java,
            "c" => Self::C,
            "cpp" | "cc" | "cxx" => Self::Cpp,
            _ => return None,
        })
    }
}

pub fn run(args: Args) -> Result<()> {
    let path = args.path.unwrap_or_default();
    let shown = path.display();
    let language = (args.language.or(Language::of_file(&path))).ok_or_else(|| {
        Failure::bad_input(format!(
            "the name {shown} tells no language; add --language python, javascript, java, c or cpp"
        ))
    })?;
    let (default_name, text) = language.starter();
    let is_folder =
        path.is_dir() || path.extension().is_none() || path.to_string_lossy().ends_with('/');
    if !is_folder && Language::of_file(&path) != Some(language) {
        return Err(Failure::bad_input(format!(
            "a bot's language is told from its extension, and {shown} has another than {default_name}"
        )));
    }
    let file = if is_folder {
        path.join(default_name)
    } else {
        path.clone()
    };
    // A folder that is made for the bot is the bot, and gives it its name.
    let is_own_folder = is_folder && path.file_name().is_some() && !path.exists();
    write_new(&file, text)?;
    let bot = argument(if is_own_folder { &path } else { &file });
    Destination::Stdout.write(&format!(
        "Wrote {}, which plays as `greedy` does. Improve its `choose`, and try it:\n  \
         coordinator check-bot {bot}\n  \
         coordinator duel {bot} greedy\n  \
         coordinator play --first {bot} --second greedy --slices 8\n",
        printable(&file.to_string_lossy())
    ))
}

fn write_new(file: &Path, text: &str) -> Result<()> {
    let shown = file.display();
    let cannot = |error| Failure::bad_input(format!("cannot write {shown}: {error}"));
    fs::create_dir_all(file.parent().unwrap_or(file)).map_err(cannot)?;
    match File::create_new(file) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Err(Failure::bad_input(format!(
            "{shown} exists already, and is left as it is; give another path"
        ))),
        created => created
            .and_then(|mut file| file.write_all(text.as_bytes()))
            .map_err(cannot),
    }
}

/// Spells a path so that it is taken neither for a flag nor for a built-in strategy.
fn argument(path: &Path) -> String {
    let text = path.to_string_lossy();
    let is_ambiguous = text.starts_with(['-', '@']) || !text.contains(['.', '/']);
    printable(&shell_word(&format!(
        "{}{text}",
        if is_ambiguous { "./" } else { "" }
    )))
}
