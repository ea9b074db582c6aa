//! What an entry is made of besides its main file: the files that are compiled with it, and the
//! packages that it imports.

use super::Style;
use super::files::{file_name, is_header, stem};
use super::source::Source;
use super::supplied::{is_support_file, is_support_name, is_unchanged_starter};
use cake_proto::Language;
use std::collections::BTreeSet;

/// Of `files`, those that make one program with `main`. A Rust crate is compiled from its root.
pub fn compiled_with<'a>(
    main: &str,
    style: Style,
    files: impl Iterator<Item = (&'a str, &'a [u8])>,
) -> Vec<&'a str> {
    let sources: Vec<Source> = files
        .filter_map(|(path, contents)| {
            let source = Source::new(path, contents)?;
            (path == main || !is_unchanged_starter(&source, contents)).then_some(source)
        })
        .collect();
    let Some(main) = sources.iter().find(|source| source.path == main) else {
        return Vec::new();
    };
    let is_part = |source: &Source| match (main.language, source.language) {
        _ if source.path == main.path => true,
        _ if source.is_test() && !main.is_test() => false,
        (Language::Java, Language::Java) => !is_second_copy(source, main, &sources),
        (Language::C | Language::Cpp, Language::C) | (Language::Cpp, Language::Cpp) => {
            let is_rival = |other: &Source| {
                other.facts.defines_main || (style == Style::Function && other.facts.defines_choose)
            };
            let includes = |other: &Source| {
                other.imports(source) && (other.path == main.path || !is_rival(other))
            };
            !is_rival(source) && !sources.iter().any(includes)
        }
        _ => false,
    };
    let parts = sources.iter().filter(|source| is_part(source));
    parts.map(|source| source.path).collect()
}

/// Whether a Java file's class is also that of the main file, or of a file with the class's name.
fn is_second_copy(source: &Source, main: &Source, sources: &[Source]) -> bool {
    let Some(class) = source.class() else {
        return false;
    };
    let is_original =
        |other: &Source| other.language == Language::Java && stem(other.path) == class;
    main.class() == Some(class) || (!is_original(source) && sources.iter().any(is_original))
}

/// Whether a file is a source file or a header that holds something of its author's.
pub fn is_own_code(path: &str, contents: &[u8]) -> bool {
    let is_own = match Source::new(path, contents) {
        Some(source) => !is_support_file(&source) && !is_unchanged_starter(&source, contents),
        None => is_header(path) && !is_support_name(file_name(path)),
    };
    is_own && !contents.trim_ascii().is_empty()
}

/// The top-level names that the Python files among `files` import.
pub fn python_imports<'a>(files: impl Iterator<Item = (&'a str, &'a [u8])>) -> BTreeSet<String> {
    files
        .filter_map(|(path, contents)| Source::new(path, contents))
        .flat_map(|source| source.facts.modules)
        .collect()
}
