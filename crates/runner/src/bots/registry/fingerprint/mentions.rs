//! The files that a command or a file of code seems to refer to.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

/// A line with one of these words names modules, without their extensions.
const IMPORTING: [&str; 6] = [
    "import",
    "import_module",
    "__import__",
    "require",
    "require_relative",
    "dofile",
];
/// A line with one of these opens a file to write it.
const WRITING: [&str; 8] = [
    "write_text",
    "writeFile",
    "appendFile",
    "createWriteStream",
    "FileWriter",
    "ofstream",
    "FileHandler",
    "basicConfig",
];
const MAX_PATH_BYTES: usize = 255;

#[derive(Default)]
pub struct Mentions {
    /// Of files and folders.
    names: HashSet<String>,
    /// Names up to their first dot.
    modules: HashSet<String>,
    /// Names of files that it writes.
    written: HashSet<String>,
    /// Quoted text with a slash.
    pub paths: BTreeSet<String>,
}

impl Mentions {
    pub fn add_file(&mut self, path: &Path, bytes: &[u8]) {
        let text = String::from_utf8_lossy(bytes);
        if path
            .extension()
            .is_some_and(|kind| kind == "java" || kind == "class")
        {
            words(&text)
                .flat_map(|word| word.split('.'))
                .for_each(|word| self.add_class(word));
        }
        if bytes.contains(&0) {
            self.names.extend(dotted(&text));
        } else {
            text.split(['\n', '\r', ';'])
                .for_each(|line| self.add_line(line));
        }
    }

    /// Any word may be a script for a shell or an interpreter, or a class path.
    pub fn add_command(&mut self, command: &[String]) {
        for text in command {
            text.split(['\n', ';']).for_each(|line| self.add_line(line));
            for word in words(text)
                .filter(|word| !self.written.contains(*word))
                .collect::<Vec<_>>()
            {
                self.names.insert(word.to_owned());
                word.split('.').for_each(|word| self.add_class(word));
            }
        }
        let script = command.join(" ");
        for (_, module) in script
            .split(' ')
            .zip(script.split(' ').skip(1))
            .filter(|(flag, _)| ["-m", "node"].contains(flag))
        {
            self.modules
                .extend(module.split(['.', '/']).map(str::to_owned));
        }
    }

    fn add_class(&mut self, word: &str) {
        self.names
            .extend(["", ".class", ".java"].map(|ending| format!("{word}{ending}")));
    }

    fn add_line(&mut self, line: &str) {
        let line = line.trim_start();
        if line.starts_with("# ") || line.starts_with("//") {
            return;
        }
        if is_import(line) {
            let modules = words(line).flat_map(|word| word.split('.'));
            self.modules.extend(modules.map(str::to_owned));
        }
        let redirected = line.split_once(">>").or_else(|| line.split_once("2>"));
        let (read, written) = match redirected {
            _ if opens_to_write(line) => ("", line),
            Some(parts) => parts,
            None => (line, ""),
        };
        self.names.extend(names(read));
        let last_parts = quoted(written).filter_map(|text| text.rsplit('/').next());
        self.written
            .extend(last_parts.map(str::to_owned).chain(dotted(written)));
        self.paths.extend(
            quoted(read)
                .filter(|text| text.contains('/'))
                .map(str::to_owned),
        );
    }

    /// Whether it seems to read this file or folder.
    pub fn reads(&self, name: &str) -> bool {
        self.names.contains(name)
    }

    pub fn imports(&self, name: &str) -> bool {
        name.split('.')
            .next()
            .is_some_and(|stem| !stem.is_empty() && self.modules.contains(stem))
    }

    pub fn only_writes(&self, path: &Path) -> bool {
        let name = super::kinds::name_of(path);
        self.written.contains(&name) && !self.reads(&name) && !path.is_dir()
    }
}

fn is_import(line: &str) -> bool {
    let begins = ["use ", "using ", "} from "];
    words(line).any(|word| IMPORTING.contains(&word))
        || begins.iter().any(|word| line.starts_with(word))
}

fn opens_to_write(line: &str) -> bool {
    let has_mode = || {
        let line = line.replace(' ', "").replace('\'', "\"");
        let mut arguments = line.split(['(', ')', ',', '=']);
        arguments.any(|argument| ["\"a\"", "\"w\"", "\"ab\"", "\"wb\""].contains(&argument))
    };
    WRITING.iter().any(|sign| line.contains(sign)) || (line.contains("open") && has_mode())
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && !"_-.$".contains(c))
        .filter(|word| (1..=MAX_PATH_BYTES).contains(&word.len()))
}

fn dotted(text: &str) -> impl Iterator<Item = String> {
    words(text)
        .filter(|word| word.contains('.'))
        .map(str::to_owned)
}

fn quoted(line: &str) -> impl Iterator<Item = &str> {
    let within = move |quote| line.split(quote).skip(1).step_by(2);
    (['"', '\'', '`'].into_iter().flat_map(within)).filter(|text| text.len() <= MAX_PATH_BYTES)
}

fn names(line: &str) -> impl Iterator<Item = String> {
    let parts = quoted(line).flat_map(|text| text.split('/'));
    parts.map(str::to_owned).chain(dotted(line))
}
