//! What a source file does, as far as its words show.

mod compiled;
mod script;
mod tokens;

use super::files::{file_name, stem};
use super::language::language_of_file;
use cake_proto::Language;
use std::collections::BTreeSet;
use tokens::{Token, tokens};

pub struct Source<'a> {
    pub path: &'a str,
    pub language: Language,
    pub facts: Facts,
}

#[derive(Default)]
pub struct Facts {
    /// It has a `main` function. For a script, this means code that runs only if the file is run.
    pub defines_main: bool,
    pub defines_choose: bool,
    pub imports_choose: bool,
    pub mentions_choose: bool,
    /// One of its strings is a greeting of the protocol.
    pub says_ready: bool,
    pub reads_stdin: bool,
    /// The top-level modules and packages that a Python file imports by their absolute names.
    pub modules: BTreeSet<String>,
    /// The words of a script's imports, or the names of the files that C or C++ includes.
    imports: BTreeSet<String>,
    /// The public class of a Java file.
    pub public_class: Option<String>,
    /// The class of a Java file that holds `main` or `choose`.
    pub playing_class: Option<String>,
}

/// The latest tokens, with the newest last.
type Window<'a> = [Token<'a>; 4];

impl Facts {
    pub fn of(language: Language, contents: &[u8]) -> Facts {
        let code = String::from_utf8_lossy(contents);
        let mut facts = Facts::default();
        let mut python = script::PythonReader::default();
        let mut compiled = compiled::Reader::new(language);
        let mut window = [Token::Mark(';'); 4];
        for token in tokens(&code, language).chain([Token::Mark(';')]) {
            window = [window[1], window[2], window[3], token];
            match token {
                Token::Word("choose") => facts.mentions_choose = true,
                Token::Text(text) => facts.says_ready |= is_greeting(text),
                _ => {}
            }
            match language {
                Language::Python => python.read(window, &mut facts),
                Language::JavaScript => script::read_javascript(window, &mut facts),
                _ => compiled.read(window, &mut facts),
            }
        }
        facts
    }
}

/// `text` is a string as the source spells it, perhaps with the end of a line.
fn is_greeting(text: &str) -> bool {
    let line = ["\\r", "\\n", "%n"].iter().fold(text, |text, end| {
        text.split_once(end).map_or(text, |(line, _)| line)
    });
    let greetings = ["ready", "ready batch"];
    greetings
        .iter()
        .any(|it| line.trim().eq_ignore_ascii_case(it))
}

impl<'a> Source<'a> {
    /// Returns `None` if it is no source file.
    pub fn new(path: &'a str, contents: &[u8]) -> Option<Self> {
        let language = language_of_file(path)?;
        Some(Source {
            path,
            language,
            facts: Facts::of(language, contents),
        })
    }

    /// Whether it is run by an interpreter, from its top.
    pub fn is_script(&self) -> bool {
        matches!(self.language, Language::Python | Language::JavaScript)
    }

    pub fn imports(&self, other: &Source) -> bool {
        let name = match stem(other.path) {
            _ if !self.is_script() => file_name(other.path),
            _ if self.language != other.language => return false,
            // A package goes by its folder's name.
            "__init__" | "index" => other.path.rsplit('/').nth(1).unwrap_or("index"),
            stem => stem,
        };
        self.path != other.path && self.facts.imports.contains(name)
    }

    /// The class by which a Java file is known.
    pub fn class(&self) -> Option<&str> {
        let public = self.facts.public_class.as_deref();
        public.or(self.facts.playing_class.as_deref())
    }

    pub fn is_test(&self) -> bool {
        let is_word = |word: &str| matches!(&*word.to_lowercase(), "test" | "tests" | "tester");
        let name = stem(self.path);
        let after_test = name.strip_prefix("Test").or(name.strip_prefix("test"));
        self.path.split('/').any(is_word)
            || name.split(['_', '-', '.', ' ']).any(is_word)
            || after_test.is_some_and(|rest| rest.starts_with(char::is_uppercase))
            || ["Test", "Tests", "Tester"]
                .iter()
                .any(|end| name.ends_with(end))
    }
}
