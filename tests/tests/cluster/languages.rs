//! One strategy gives one digest, in whatever language and form it is written and wherever it plays.

use crate::support::*;
use cake_proto::Language;
use cake_runner::bots::starters;
use cake_tests::{Broker, PATIENCE, repo_root};
use serde_json::Value;
use std::collections::BTreeSet;

const BOTS_FILE: &str = "
[bots.confined]
command = ['python3', 'greedy.py']

[bots.unconfined]
command = ['python3', 'greedy.py']
sandbox = false
";

/// The starter of a language, once it asks for many games at a time.
fn interleaved(language: Language) -> String {
    let text = starters::of(language).text;
    match language {
        Language::Python => format!("{text}INTERLEAVE_GAMES = True\n"),
        Language::JavaScript => format!("{text}const INTERLEAVE_GAMES = true;\n"),
        Language::Java => text.replace("Mine {", "Mine { static boolean INTERLEAVE_GAMES = true;"),
        Language::C | Language::Cpp => format!("#define INTERLEAVE_GAMES 1\n{text}"),
        Language::Rust => format!("{text}pub const INTERLEAVE_GAMES: bool = true;\n"),
    }
}

/// Writes `greedy` in every form, and gives the name of each. Those in `forms/globals.*` keep the
/// cake in a global, and so play otherwise if their games interleave.
fn write_forms(cluster: &Cluster) -> Vec<String> {
    let forms = repo_root().join("tests/tests/cluster/forms");
    let mut names: Vec<String> = forms
        .read_dir()
        .unwrap()
        .map(|form| form.unwrap().path().display().to_string())
        .collect();
    for &language in Language::ALL {
        let starter = starters::of(language);
        let path = |form: &str| format!("{form}-{}/{}", language.name(), starter.file_name);
        names.push(cluster.write_entry(&path("plain"), starter.text));
        names.push(cluster.write_entry(&path("interleaved"), interleaved(language)));
    }
    names.push(cluster.write_entry("program.cpp", include_str!("forms/program.c")));
    let program = include_str!("../../../examples/bots/greedy.py");
    names.push(cluster.write_entry("greedy.py", program));
    cluster.write_entry("bots.toml", BOTS_FILE);
    names.extend(["confined", "unconfined", "greedy"].map(str::to_owned));
    names
}

/// The digests of the report's cells, of which each player has one in each setting.
fn digests(report: &Value) -> BTreeSet<String> {
    let cells = report["cells"].as_array().unwrap();
    assert_eq!(cells.len(), 2 * (4 * Language::ALL.len() + 4));
    let digest = |cell: &Value| format!("{} {}", cell["slices"], cell["digest"]);
    cells.iter().map(digest).collect()
}

#[test]
fn every_language_and_form_gives_one_digest_on_any_threads_and_on_a_cluster() {
    let cluster = Cluster::new(Broker::shared_vhost().url());
    let names = write_forms(&cluster).join(",");
    let play = |flags: &[&str]| {
        let grid = [
            "submit",
            "--bots=bots.toml",
            "--slices=9,12",
            "--games=60",
            "--format=json",
        ];
        let command = cluster.sandbox.coordinator(&[&grid, flags].concat());
        digests(&cluster.sandbox.spawn(command).finish(5 * PATIENCE).json())
    };
    let as_first = ["--first", &names, "--second=random"];
    let expected = play(&[&as_first[..], &["--threads=1"]].concat());
    assert_eq!(expected.len(), 2, "one for each size: {expected:?}");
    assert_eq!(
        play(&[&as_first[..], &["--threads=4", "--batch-games=7"]].concat()),
        expected
    );

    let _workers = [(); 2].map(|()| cluster.worker_with(&["--accept-bots", "--bots=bots.toml"]));
    let on_cluster = ["--broker", &cluster.url, "--batch-games=25"];
    assert_eq!(play(&[&as_first[..], &on_cluster].concat()), expected);
    let as_second = play(&[&["--first=random", "--second", &names][..], &on_cluster].concat());
    assert_eq!(as_second.len(), 2, "{as_second:?}");
}
