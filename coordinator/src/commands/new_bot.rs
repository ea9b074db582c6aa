//! `new-bot`: writes a working bot to start from.

use crate::failure::{Failure, Result};
use crate::output::Destination;
use cake_plan::text::escape::{printable, shell_word};
use cake_proto::Language;
use cake_runner::bots::entry::language_of_file;
use cake_runner::bots::starters;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  coordinator new-bot --language python
  coordinator new-bot clever.cpp")]
pub struct Args {
    /// The bot's language [default: by the extension of PATH]
    #[arg(long, short, value_parser = languages(), ignore_case = true, required_unless_present = "path")]
    language: Option<Language>,
    /// The file to write, or a folder for it [default: mine.py, mine.js, Mine.java, mine.c, mine.cpp or mine.rs]
    path: Option<PathBuf>,
}

fn languages() -> impl TypedValueParser<Value = Language> {
    let value = |language: Language| {
        let aliases: &[&str] = match language {
            Language::Python => &["py", "python3"],
            Language::JavaScript => &["js", "node", "nodejs", "node.js"],
            Language::Cpp => &["c++", "cxx", "cc"],
            Language::Rust => &["rs"],
            Language::Java | Language::C => &[],
        };
        PossibleValue::new(language.name()).aliases(aliases)
    };
    let all = || Language::ALL.iter().copied();
    PossibleValuesParser::new(all().map(value)).try_map(move |word| {
        let named = all().find(|&language| value(language).matches(&word, true));
        named.ok_or("it is no language")
    })
}

pub fn run(args: Args) -> Result<()> {
    let path = args.path.unwrap_or_default();
    let shown = path.display();
    let of_extension = language_of_file(&path.to_string_lossy());
    let language = args.language.or(of_extension).ok_or_else(|| {
        Failure::bad_input(format!(
            "the name {shown} tells no language; add --language python, javascript, java, c, cpp or rust"
        ))
    })?;
    let starter = starters::of(language);
    let default_name = starter.file_name;
    let is_folder =
        path.is_dir() || path.extension().is_none() || path.to_string_lossy().ends_with('/');
    if !is_folder && of_extension != Some(language) {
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
    if let Some(support) = starter.support.filter(|it| file.ends_with(it.file_name)) {
        return Err(Failure::bad_input(format!(
            "{} is the name of the file that declares `Turn`; give the bot another",
            support.file_name
        )));
    }
    if !write_new(&file, starter.text)? {
        return Err(Failure::bad_input(format!(
            "{} exists already, and is left as it is; give another path",
            file.display()
        )));
    }
    let mut about_support = String::new();
    if let Some(support) = starter.support {
        let beside = file.with_file_name(support.file_name);
        let name = printable(&beside.to_string_lossy());
        about_support = if write_new(&beside, support.text)? {
            format!("Wrote {name}, which tells your editor what a turn holds.\n")
        } else {
            format!("{name} exists already, and is left as it is.\n")
        };
    }
    let bot = argument(if is_own_folder { &path } else { &file });
    Destination::Stdout.write(&format!(
        "Wrote {}, which plays as `greedy` does. Improve its `choose`, and try it:\n  \
         coordinator check-bot {bot}\n  \
         coordinator duel {bot} greedy\n  \
         coordinator play --first {bot} --second greedy --slices 8\n\
         {about_support}",
        printable(&file.to_string_lossy())
    ))
}

/// Returns false if the file exists already.
fn write_new(file: &Path, text: &str) -> Result<bool> {
    let shown = file.display();
    let cannot = |error| Failure::bad_input(format!("cannot write {shown}: {error}"));
    fs::create_dir_all(file.parent().unwrap_or(file)).map_err(cannot)?;
    match File::create_new(file) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
        created => created
            .and_then(|mut file| file.write_all(text.as_bytes()))
            .map(|()| true)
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
