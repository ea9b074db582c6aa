//! What a source file does, as far as its words show.

use super::files::{file_name, stem};
use super::language::{has_launcher, language_of_file};
use super::tokens::Token::{self, Line, Mark, Text, Word};
use super::tokens::tokens;
use cake_proto::Language;
use std::collections::BTreeSet;

pub struct Source<'a> {
    pub path: &'a str,
    pub language: Language,
    pub defines_main: bool,
    pub defines_choose: bool,
    pub imports_choose: bool,
    pub mentions_choose: bool,
    pub says_ready: bool,
    pub reads_stdin: bool,
    /// The words of its imports; in C and C++, the names of the files that it includes.
    imports: BTreeSet<String>,
    /// In Java: the public class, or else the one with `main`.
    pub class: Option<String>,
}

/// The latest tokens, the newest last.
type Window<'a> = [Token<'a>; 4];

impl<'a> Source<'a> {
    /// `None` if it is no source file.
    pub fn new(path: &'a str, contents: &[u8]) -> Option<Self> {
        let mut source = Source {
            path,
            language: language_of_file(path)?,
            defines_main: false,
            defines_choose: false,
            imports_choose: false,
            mentions_choose: false,
            says_ready: false,
            reads_stdin: false,
            imports: BTreeSet::new(),
            class: None,
        };
        let code = String::from_utf8_lossy(contents);
        let tokens = tokens(&code, source.language).chain([Mark(';')]);
        let windows = tokens.scan([Mark(';'); 4], |window, token| {
            *window = [window[1], window[2], window[3], token];
            Some(*window)
        });
        match source.language {
            Language::Python => source.read_python(windows),
            Language::JavaScript => windows.for_each(|window| source.read_javascript(window)),
            Language::Java => source.read_java(windows),
            Language::C | Language::Cpp | Language::Rust => {
                windows.for_each(|window| source.read_c(window))
            }
        }
        Some(source)
    }

    fn read_script(&mut self, window: Window) {
        match window {
            [.., Word("choose")] => self.mentions_choose = true,
            [.., Text(text)] => {
                let text = text.trim_end_matches("\\n").trim_end_matches("\\r").trim();
                self.says_ready |= text.eq_ignore_ascii_case("ready");
                self.reads_stdin |= text == "/dev/stdin";
            }
            [.., Word("sys" | "process"), Mark('.'), Word("stdin")] => self.reads_stdin = true,
            // A test script has these, for the bot that it starts.
            [.., Mark('.'), Word("stdin"), _] | [.., Word("stdin"), Mark('=')] => {}
            [.., Word("stdin" | "fileinput"), _]
            | [.., Word("input"), Mark('(')]
            | [
                _,
                Word("open" | "fdopen" | "read" | "readSync" | "readFileSync"),
                Mark('('),
                Word("0"),
            ] => {
                self.reads_stdin = true;
            }
            _ => {}
        }
    }

    fn read_python<'t>(&mut self, windows: impl Iterator<Item = Window<'t>>) {
        const TOP: Token = Line { is_indented: false };
        let mut is_import = false;
        for window in windows {
            self.read_script(window);
            match window {
                [.., Line { .. }, Word("import" | "from")] => is_import = true,
                [.., Line { .. }] => is_import = false,
                [.., Word(word)] if is_import => {
                    self.imports_choose |= word == "choose";
                    self.imports.insert(word.to_owned());
                }
                [_, TOP, Word("def"), Word("choose")] | [_, TOP, Word("choose"), Mark('=')] => {
                    self.defines_choose = true;
                }
                _ => {}
            }
        }
    }

    fn read_javascript(&mut self, window: Window) {
        self.read_script(window);
        match window {
            [.., Word("function"), Word("choose")]
            | [.., Word("choose"), Mark('=')]
            | [Word("exports"), Mark('='), Mark('{'), Word("choose")]
            | [_, Word("export"), Mark('{'), Word("choose")] => self.defines_choose = true,
            [_, Word("require" | "import"), Mark('('), Text(path)]
            | [.., Word("from" | "import"), Text(path)] => {
                self.imports.insert(stem(path).to_owned());
            }
            _ => {}
        }
    }

    fn read_java<'t>(&mut self, windows: impl Iterator<Item = Window<'t>>) {
        let mut depth = 0usize;
        let mut is_public = false;
        let mut current = None;
        for window in windows {
            match window {
                [.., Mark('{')] => depth += 1,
                [.., Mark('}')] => depth = depth.saturating_sub(1),
                [.., Word("public")] if depth == 0 => is_public = true,
                [
                    ..,
                    Word("class" | "interface" | "enum" | "record"),
                    Word(name),
                ] if depth == 0 => {
                    current = Some(name);
                    if std::mem::take(&mut is_public) {
                        self.class = Some(name.to_owned());
                    }
                }
                [_, Word("void"), Word("main"), Mark('(')] => {
                    self.defines_main = true;
                    let around = current.filter(|_| depth > 0).map(str::to_owned);
                    self.class = self.class.take().or(around);
                }
                _ => {}
            }
        }
    }

    fn read_c(&mut self, window: Window) {
        match window {
            [_, Mark('.'), Word("main"), _] => {}
            [.., Word("main"), Mark('(')] => self.defines_main = true,
            [_, Mark('#'), Word("include"), Text(path)] => {
                self.imports.insert(file_name(path).to_owned());
            }
            _ => {}
        }
    }

    pub fn imports(&self, other: &Source) -> bool {
        let name = match (has_launcher(self.language), stem(other.path)) {
            (false, _) => file_name(other.path),
            _ if self.language != other.language => return false,
            // A package goes by its folder's name.
            (true, "__init__" | "index") => other.path.rsplit('/').nth(1).unwrap_or("index"),
            (true, stem) => stem,
        };
        self.path != other.path && self.imports.contains(name)
    }

    pub fn is_test(&self) -> bool {
        let is_word = |word: &str| matches!(&*word.to_lowercase(), "test" | "tests" | "tester");
        let name = stem(self.path);
        let after_test = name.strip_prefix("Test").or(name.strip_prefix("test"));
        self.path.split('/').any(is_word)
            || name.split(['_', '-', '.', ' ']).any(is_word)
            || after_test.is_some_and(|rest| rest.starts_with(char::is_uppercase))
            || name.ends_with("Test")
            || name.ends_with("Tests")
    }
}
