//! Users' own experiments, through the real binaries.

mod cake_files;
mod dry_run;
mod human;
mod repeating;
mod rules;
mod runs;
mod single_games;
mod stored_games;

use cake_tests::{Output, PATIENCE, Sandbox, repo_root};
use serde_json::Value;
use std::fs::File;

fn words(command: &str) -> Vec<&str> {
    command.split_whitespace().collect()
}

fn run(sandbox: &Sandbox, command: &str) -> Output {
    sandbox.run(&words(command))
}

fn run_with_stdin(sandbox: &Sandbox, command: &str, input: &str) -> Output {
    let mut command = sandbox.coordinator(&words(command));
    command.stdin(File::open(sandbox.write("stdin", input)).unwrap());
    sandbox.spawn(command).finish(PATIENCE)
}

#[track_caller]
fn json(sandbox: &Sandbox, command: &str) -> Value {
    sandbox.json(&words(command))
}

#[track_caller]
fn json_lines(sandbox: &Sandbox, command: &str) -> Vec<Value> {
    let printed = run(sandbox, &format!("{command} --format json")).success();
    printed
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[track_caller]
fn assert_refused(output: Output, parts: &[&str]) {
    let is_named = parts.iter().all(|part| output.stderr.contains(part));
    assert!(
        output.code == 2 && is_named && output.stdout.is_empty(),
        "expected {parts:?} in {output:?}"
    );
}

#[track_caller]
fn assert_fits_a_terminal(text: &str) {
    assert!(
        text.lines().all(|line| line.chars().count() <= 80) && !text.contains('\u{1b}'),
        "{text}"
    );
}

/// The files of a folder of `examples/`.
fn examples(folder: &str) -> Vec<String> {
    let files = repo_root()
        .join("examples")
        .join(folder)
        .read_dir()
        .unwrap();
    let paths: Vec<String> = files
        .map(|file| file.unwrap().path().display().to_string())
        .collect();
    assert!(!paths.is_empty());
    paths
}
