//! What a file is likely to be, by its name or its first bytes.

use std::fs::File;
use std::io::Read;
use std::path::Path;

/// Of files that runs, reports and people leave beside bots. They count only if a bot names them.
const NO_INPUT: [&str; 15] = [
    "db",
    "db-wal",
    "db-shm",
    "db-journal",
    "lock",
    "part",
    "log",
    "out",
    "err",
    "html",
    "svg",
    "png",
    "md",
    "pdf",
    "wasm",
];
/// Of files that name no others.
const DATA: [&str; 9] = [
    "txt", "csv", "tsv", "dat", "npy", "npz", "pkl", "jar", "zip",
];

pub fn name_of(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

fn has_extension(path: &Path, among: &[&str]) -> bool {
    path.extension()
        .is_some_and(|own| among.iter().any(|one| own.eq_ignore_ascii_case(one)))
}

pub fn is_data(path: &Path) -> bool {
    has_extension(path, &DATA)
}

pub fn is_log(path: &Path) -> bool {
    let name = name_of(path).to_lowercase();
    has_extension(path, &["log"])
        || ["log", "logs", "log.txt", "debug.txt"].contains(&name.as_str())
}

pub fn is_no_input(path: &Path) -> bool {
    has_extension(path, &NO_INPUT) || is_log(path)
}

/// A store, or a report, under any name.
pub fn is_ours(path: &Path) -> bool {
    let signs: [&[u8]; 4] = [
        b"Cake Arena ",
        b"SQLite format 3\0",
        b"{\"schema\":",
        b"first,second,",
    ];
    let beginning = if path.is_file() {
        beginning(path, 16)
    } else {
        Vec::new()
    };
    signs.iter().any(|sign| beginning.starts_with(sign))
}

/// Empty if it cannot be read.
pub fn beginning(path: &Path, length: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(length).read_to_end(&mut bytes));
    bytes
}
