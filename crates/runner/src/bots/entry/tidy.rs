//! Brings a hand-in's files into the form that toolchains expect, and that its hash is taken of.

use super::files::{self, Files, extension, file_name, stem};
use super::source::Source;
use super::{EntryError, language_of_file};
use cake_proto::Language;

/// Also gives the names of the wrapping folders, which it removes.
pub fn tidy(files: Files) -> Result<(Files, Vec<String>), EntryError> {
    let wrapping = wrapping(&files).to_owned();
    let mut tidied = Files::new();
    for (path, mut contents) in files {
        let mut path = path[wrapping.len()..].to_owned();
        if let Some(language) = language_of_file(&path) {
            path = renamed(&path, stem(&path));
            contents = as_utf8(contents, language);
        }
        files::insert(&mut tidied, path, contents)?;
    }
    name_java_files(&mut tidied);
    let names = wrapping.split_terminator('/').map(str::to_owned);
    Ok((tidied, names.collect()))
}

/// The folders that all files are in, with the last `/`.
fn wrapping(files: &Files) -> &str {
    let (Some(first), Some(last)) = (files.keys().next(), files.keys().next_back()) else {
        return "";
    };
    let mut folders = first.rmatch_indices('/').map(|(end, _)| &first[..=end]);
    folders.find(|both| last.starts_with(both)).unwrap_or("")
}

/// In the same folder, with its extension in lower case.
fn renamed(path: &str, stem: &str) -> String {
    let folder = &path[..path.len() - file_name(path).len()];
    format!("{folder}{stem}.{}", extension(path))
}

/// With `\n` for line ends, and no byte-order mark. What is no text is left to the toolchain.
fn as_utf8(bytes: Vec<u8>, language: Language) -> Vec<u8> {
    let declares_encoding = || {
        let mut lines = bytes.split(|&byte| byte == b'\n').take(2);
        let has = |line: &[u8]| (line.windows(7)).any(|at| matches!(at, b"coding:" | b"coding="));
        language == Language::Python && lines.any(|line| line.starts_with(b"#") && has(line))
    };
    match std::str::from_utf8(&bytes) {
        Ok(text) if !text.contains('\0') => {
            let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
            text.replace('\r', "\n").into_bytes()
        }
        _ if declares_encoding() => bytes,
        _ => match crate::text::decode_with_encoding(&bytes) {
            Ok((text, _)) => text.into_bytes(),
            Err(_) => bytes,
        },
    }
}

/// Java wants a file to be named after its class, and course web sites rename files.
fn name_java_files(files: &mut Files) {
    let is_java = |path: &&String| language_of_file(path) == Some(Language::Java);
    let paths: Vec<String> = files.keys().filter(is_java).cloned().collect();
    for path in paths {
        let class = Source::new(&path, &files[&path]).and_then(|source| source.class);
        if let Some(proper) = class.map(|class| renamed(&path, &class))
            && !files.contains_key(&proper)
            && let Some(contents) = files.remove(&path)
        {
            files.insert(proper, contents);
        }
    }
}
