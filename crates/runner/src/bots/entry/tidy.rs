//! Brings a hand-in's files into the form that toolchains expect, and that its hash is taken of.

use super::files::{self, Files, extension, file_name, stem};
use super::parts::python_imports;
use super::source::Source;
use super::{EntryError, language_of_file};
use unicode_normalization::UnicodeNormalization;

/// `own_name` is the name of the hand-in's folder or zip, without an extension.
pub fn tidy(files: Files, own_name: &str) -> Result<Files, EntryError> {
    let wrapping = wrapping(&files).to_owned();
    let mut tidied = Files::new();
    for (path, mut contents) in files {
        // macOS stores an accent apart from its letter, where source code has one character.
        let mut path: String = path[wrapping.len()..].nfc().collect();
        if language_of_file(&path).is_some() {
            path = renamed(&path, stem(&path));
            contents = as_utf8(contents, &path);
        }
        files::insert(&mut tidied, path, contents)?;
    }
    let folder = wrapping
        .split_terminator('/')
        .next_back()
        .unwrap_or(own_name);
    Ok(in_own_package(tidied, &folder.nfc().collect::<String>()))
}

/// The folders that all files are in, with the last `/`.
fn wrapping(files: &Files) -> &str {
    let (Some(first), Some(last)) = (files.keys().next(), files.keys().next_back()) else {
        return "";
    };
    let mut folders = first.rmatch_indices('/').map(|(end, _)| &first[..=end]);
    folders.find(|both| last.starts_with(both)).unwrap_or("")
}

/// Puts the files back into their folder, if that is a Python package which they import by name.
fn in_own_package(files: Files, folder: &str) -> Files {
    let has_module = |path: &String| path.split(['/', '.']).next() == Some(folder);
    let all = files
        .iter()
        .map(|(path, contents)| (path.as_str(), &contents[..]));
    let is_package = files.contains_key("__init__.py")
        && !files.keys().any(has_module)
        && python_imports(all).contains(folder);
    if !is_package {
        return files;
    }
    let within = |(path, contents)| (format!("{folder}/{path}"), contents);
    files.into_iter().map(within).collect()
}

/// The path in the same folder, with its extension in lower case.
fn renamed(path: &str, stem: &str) -> String {
    let folder = &path[..path.len() - file_name(path).len()];
    format!("{folder}{stem}.{}", extension(path))
}

/// The result has `\n` for line ends and no byte-order mark. An invalid byte spoils only itself.
fn as_utf8(bytes: Vec<u8>, path: &str) -> Vec<u8> {
    let (text, _, has_invalid_bytes) = encoding_rs::UTF_8.decode(&bytes);
    if has_invalid_bytes && extension(path) == "py" && names_its_encoding(&text) {
        return bytes;
    }
    text.replace("\r\n", "\n").replace('\r', "\n").into_bytes()
}

/// Python decodes a file by itself if a comment in its first two lines names an encoding.
fn names_its_encoding(python: &str) -> bool {
    let comments = python.lines().take(2).filter(|line| line.starts_with('#'));
    let mut names =
        comments.filter_map(|line| line.split_once("coding")?.1.strip_prefix([':', '=']));
    names.any(|name| !name.trim().to_lowercase().starts_with("utf"))
}

/// Java wants a file to be named after its public class, and course web sites rename files.
/// Returns the main file's new path. That file replaces any other copy of its class.
pub fn name_java_files(files: &mut Files, main: String) -> String {
    let main = match proper_path(files, &main) {
        Some(proper) => {
            rename(files, &main, &proper);
            proper
        }
        None => main,
    };
    for path in Vec::from_iter(files.keys().cloned()) {
        if let Some(proper) = proper_path(files, &path).filter(|it| !files.contains_key(it)) {
            rename(files, &path, &proper);
        }
    }
    main
}

fn proper_path(files: &Files, path: &str) -> Option<String> {
    let contents = files.get(path).filter(|_| extension(path) == "java")?;
    let class = Source::new(path, contents)?.facts.public_class?;
    Some(renamed(path, &class))
}

fn rename(files: &mut Files, from: &str, to: &str) {
    if let Some(contents) = files.remove(from) {
        files.insert(to.to_owned(), contents);
    }
}
