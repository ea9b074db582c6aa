//! A build without a feature says how to get it. Run this with `--no-default-features`.
#![cfg(not(any(feature = "cluster", feature = "service")))]

use std::net::TcpListener;
use std::path::Path;
use std::process::{Command, Output};

/// `ADDRESS` stands for a port that this test holds.
fn coordinator(folder: &Path, words: &str, variables: &[(&str, &str)]) -> Output {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let filled = |text: &str| text.replace("ADDRESS", &address);
    Command::new(env!("CARGO_BIN_EXE_coordinator"))
        .args(words.split(' ').map(filled))
        .current_dir(folder)
        .env_clear()
        .env("CAKE_DB", "runs.db")
        .envs(variables.iter().map(|(name, value)| (name, filled(value))))
        .output()
        .unwrap()
}

#[track_caller]
fn assert_refused(words: &str, variables: &[(&str, &str)], feature: &str) {
    let folder = tempfile::tempdir().unwrap();
    let output = coordinator(folder.path(), words, variables);
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(2), "{words}: {stderr}");
    for part in [
        &format!("the feature `{feature}`"),
        "cargo run --release --bin coordinator",
        "cargo install --locked --path coordinator",
    ] {
        assert!(stderr.contains(part), "{words}: {stderr}");
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 0, "{words}");
}

#[test]
fn whatever_needs_the_service_says_how_to_get_it() {
    for words in [
        "submit --server http://ADDRESS",
        "runs --server http://ADDRESS",
        "serve --listen 127.0.0.1:0",
        "token add ada",
        "league upload mine.py",
    ] {
        assert_refused(words, &[], "service");
    }
    assert_refused(
        "status last",
        &[("CAKE_SERVER", "http://ADDRESS")],
        "service",
    );
}

#[test]
fn a_broker_says_how_to_get_the_cluster() {
    assert_refused("submit --broker amqp://ADDRESS", &[], "cluster");
    assert_refused(
        "duel dp greedy",
        &[("CAKE_BROKER", "amqp://ADDRESS")],
        "cluster",
    );
}

#[test]
fn threads_play_the_papers_grid_even_where_a_broker_is_set() {
    let folder = tempfile::tempdir().unwrap();
    let words = "submit --grid paper --threads 2 --format json";
    let output = coordinator(folder.path(), words, &[("CAKE_BROKER", "amqp://ADDRESS")]);
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(report["digest"], "e6471a5b34a42fcf");
}
