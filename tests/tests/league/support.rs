//! A sandbox with a class in it, and ways to read what a marking leaves.

use cake_experiment::plan::{CakeSource, Plan};
use cake_experiment::store::Store;
use cake_tests::{Output, Sandbox};
use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;

pub const GREEDY: &str = include_str!("../../../examples/bots/choose.py");
pub const MINIMAX: &str = include_str!("../../../examples/bots/minimax.py");
pub const FLAWLESS: &str = include_str!("bots/flawless.py");
pub const QUIRKY: &str = include_str!("bots/quirky.py");
pub const CRASHING: &str = include_str!("bots/crashing.py");

pub const SECRET: &str = "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f\n";
/// 60 games against the baselines in the final.
pub const RULES: &str = "baselines = ['random', 'greedy', 'minimax']
[cakes]
slices = [7, 8]
final = 10
practice = 4
[tiers]
slices = [10, 30]
cakes = 1
";
pub const MARK: &str = "league mark class --output results --rules rules.toml";

pub type Row = BTreeMap<String, String>;

/// With [`RULES`], and [`SECRET`] where [`MARK`] looks for it.
pub fn class_of(hand_ins: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("rules.toml", RULES);
    sandbox.write("results.secret", SECRET);
    sandbox.write("results.aliases", SECRET);
    for (name, source) in hand_ins {
        sandbox.write(&format!("class/{name}"), source);
    }
    sandbox
}

pub fn with_round_robin(rules: &str) -> String {
    rules.replace("[cakes]\n", "[cakes]\nstandings = 4\n")
}

pub fn zip_of(files: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, contents) in files {
        let options = zip::write::SimpleFileOptions::default();
        zip.start_file(name.as_ref(), options).unwrap();
        zip.write_all(contents.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub fn unzip(bytes: Vec<u8>, folder: &std::path::Path) {
    let mut zip = zip::ZipArchive::new(std::io::Cursor::new(bytes)).unwrap();
    zip.extract(folder).unwrap();
}

pub fn words(command: &str) -> Vec<&str> {
    command.split_whitespace().collect()
}

pub fn run(sandbox: &Sandbox, command: &str) -> Output {
    sandbox.run(&words(command))
}

/// The rows of `results/marks.csv` by entry, without the CPU time, which no two markings share.
pub fn marks(sandbox: &Sandbox) -> BTreeMap<String, Row> {
    marks_in(&sandbox.read("results/marks.csv"))
}

pub fn rows(csv: &str) -> Vec<Row> {
    let mut reader = csv::Reader::from_reader(csv.as_bytes());
    reader.deserialize().map(Result::unwrap).collect()
}

pub fn marks_in(csv: &str) -> BTreeMap<String, Row> {
    let keyed = rows(csv).into_iter().map(|mut row| {
        let time = row.remove("cpu_ms_per_game").unwrap();
        assert_eq!(time.parse::<f64>().is_ok(), !row["games"].is_empty());
        (row["entry"].clone(), row)
    });
    keyed.collect()
}

#[track_caller]
pub fn mark(sandbox: &Sandbox) -> BTreeMap<String, Row> {
    run(sandbox, MARK).success();
    marks(sandbox)
}

/// The row's fields in these columns, with `|` between them.
pub fn fields(row: &Row, columns: &str) -> String {
    let fields = words(columns).into_iter().map(|column| &*row[column]);
    Vec::from_iter(fields).join("|")
}

pub fn figure(row: &Row, column: &str) -> f64 {
    row[column].parse().unwrap()
}

pub fn run_ids(sandbox: &Sandbox) -> BTreeSet<String> {
    let runs = Store::open_existing(&sandbox.db()).unwrap().runs().unwrap();
    runs.into_iter().map(|run| run.id).collect()
}

/// The ids of those whose label has `part`, newest first.
pub fn runs_of(sandbox: &Sandbox, part: &str) -> Vec<String> {
    let mut runs = Store::open_existing(&sandbox.db()).unwrap().runs().unwrap();
    runs.retain(|run| run.label.as_ref().is_some_and(|label| label.contains(part)));
    runs.into_iter().map(|run| run.id).collect()
}

pub fn plans(sandbox: &Sandbox, part: &str) -> Vec<Plan> {
    let store = Store::open_existing(&sandbox.db()).unwrap();
    let plan = |id: &str| store.plan(&store.find(id).unwrap()).unwrap();
    runs_of(sandbox, part).iter().map(|id| plan(id)).collect()
}

pub fn cakes(plan: &Plan) -> &[Vec<i64>] {
    match &plan.settings[0].cakes {
        CakeSource::Listed(list) => &list.cakes,
        other => panic!("cakes from a seed: {other:?}"),
    }
}

/// Each text between `start` and the next `end`, with HTML's escapes undone.
pub fn between(page: &str, start: &str, end: &str) -> Vec<String> {
    let escapes = [
        ("&lt;", "<"),
        ("&gt;", ">"),
        ("&quot;", "\""),
        ("&amp;", "&"),
    ];
    let plain = |text: &str| {
        (escapes.iter()).fold(text.to_owned(), |text, (from, to)| text.replace(from, to))
    };
    let parts = page.split(start).skip(1);
    parts
        .map(|rest| plain(rest.split(end).next().unwrap()))
        .collect()
}

/// The place, alias and mark of each row of `standings.html`.
pub fn standings(sandbox: &Sandbox) -> Vec<[String; 3]> {
    let page = sandbox.read("results/standings.html");
    let row = |row: &String| {
        let cells = between(row, "<td", "</td>");
        [0, 1, 2].map(|cell| cells[cell].split_once('>').unwrap().1.to_owned())
    };
    between(&page, "<tr", "</tr>")
        .iter()
        .skip(1)
        .map(row)
        .collect()
}

#[track_caller]
pub fn assert_refused(output: Output, part: &str) {
    assert!(
        output.code == 2 && output.stderr.contains(part) && output.stdout.is_empty(),
        "expected {part:?} in {output:?}"
    );
}
