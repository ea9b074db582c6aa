//! Bots that are a file, a folder or a zip, through the real binaries.

mod class;
mod main_file;
mod names;
mod refusals;
mod stored;

use cake_tests::{Output, Sandbox};
use serde_json::Value;
use std::io::{Cursor, Write};

/// Each of these plays as `greedy` does.
const CHOOSE: &str = "def choose(turn):\n    return max(turn.legal, key=turn.cake.__getitem__)\n";
const PROGRAM: &str = include_str!("../../../examples/bots/greedy.py");

/// Keeps a run short.
const QUICK: &str = "--games 4 --slices 6 --cost-games 0 --threads 1";

fn words(command: &str) -> Vec<&str> {
    command.split_whitespace().collect()
}

fn run(sandbox: &Sandbox, command: &str) -> Output {
    sandbox.run(&words(command))
}

/// The report of a short `submit` or `duel`.
#[track_caller]
fn play(sandbox: &Sandbox, command: &str) -> Value {
    sandbox.json(&words(&format!("{command} {QUICK}")))
}

/// One key of each object of a list.
fn column<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    let items = list.as_array().unwrap().iter();
    items.map(|item| item[key].as_str().unwrap()).collect()
}

fn zipped(files: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in files {
        let options = zip::write::SimpleFileOptions::default();
        zip.start_file(*name, options).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[track_caller]
fn assert_refused(output: Output, parts: &[&str]) {
    let is_named = parts.iter().all(|part| output.stderr.contains(part));
    assert!(
        output.code == 2 && is_named && output.stdout.is_empty(),
        "expected {parts:?} in {output:?}"
    );
}
