//! `backup`: what its file holds, and what it must not.

use crate::released_store::with_store;
use cake_tests::{Output, Sandbox};
use serde_json::{Value, json};
use std::fs;
use std::os::unix::fs::PermissionsExt;

pub const BOT: &str = "def choose(turn):\n    return max(turn.legal, key=turn.cake.__getitem__)\n";

pub fn run(sandbox: &Sandbox, line: &str) -> Output {
    sandbox.run(&Vec::from_iter(line.split_whitespace()))
}

#[track_caller]
pub fn json(sandbox: &Sandbox, line: &str) -> Value {
    run(sandbox, &format!("{line} --format json")).json()
}

#[track_caller]
pub fn assert_fails(output: Output, code: i32, part: &str) {
    assert!(
        output.code == code && output.stderr.contains(part),
        "expected {code} and {part:?} in {output:?}"
    );
}

fn text_of(sandbox: &Sandbox, file: &str) -> String {
    String::from_utf8_lossy(&fs::read(sandbox.path().join(file)).unwrap()).into_owned()
}

#[test]
fn a_runs_file_has_its_cakes_and_bots_and_no_byte_of_anything_else() {
    const SECRETS: [&str; 4] = ["banburismus", "midterm", "987654", "lovelace"];
    let sandbox = Sandbox::new();
    sandbox.write("mine.py", format!("# published\n{BOT}"));
    sandbox.write("other.py", format!("# banburismus\n{BOT}"));
    sandbox.write("mine.csv", "3,123456,4,1,5\n");
    sandbox.write("other.csv", "3,987654,4,1,5\n");
    run(&sandbox, "token add lovelace").success();
    json(&sandbox, "submit --strategies greedy --cakes other.csv");
    json(
        &sandbox,
        "submit --strategies mine.py,other.py --cakes mine.csv --label midterm",
    );
    let report = json(
        &sandbox,
        "submit --strategies mine.py,dp --cakes mine.csv --reuse last",
    );
    assert!(report["cells"][0]["reused_from"].is_string());

    let written = json(&sandbox, "backup last last --output one.db");
    assert_eq!(written["runs"], json!([report["run"]]));
    run(&sandbox, "backup --output all.db").success();
    let [one, all] = ["one.db", "all.db"].map(|file| text_of(&sandbox, file));
    assert!(one.contains("# published") && one.contains("123456"));
    for secret in SECRETS {
        assert!(all.contains(secret) && !one.contains(secret), "{secret}");
    }
    for command in ["report last --format json", "export last"] {
        let copied = run(&sandbox, &format!("{command} --db one.db"));
        assert_eq!(copied.success(), run(&sandbox, command).success());
    }
    for command in ["runs", "token list"] {
        let copied = json(&sandbox, &format!("{command} --db all.db"));
        assert_eq!(copied, json(&sandbox, command));
    }
    let file = sandbox.path().join("one.db").metadata().unwrap();
    assert_eq!(file.permissions().mode() & 0o777, 0o600);
}

#[test]
fn an_unfinished_run_of_an_older_format_resumes_from_its_file() {
    let sandbox = with_store(3);
    let before = fs::read(sandbox.db()).unwrap();
    let id = json(&sandbox, "runs")["runs"][0]["run"].take();
    let id = id.as_str().unwrap();
    run(&sandbox, &format!("backup {id} -o one.db")).success();
    assert!(fs::read(sandbox.db()).unwrap() == before);
    assert_fails(
        run(&sandbox, &format!("verify {id} --store one.db")),
        2,
        "is interrupted",
    );
    let resumed = json(&sandbox, &format!("resume {id} --db one.db"));
    assert_eq!(
        resumed["digest"],
        json(&sandbox, &format!("resume {id}"))["digest"]
    );
}

#[test]
fn a_refused_backup_replaces_nothing_and_leaves_nothing() {
    let sandbox = Sandbox::new();
    assert_fails(run(&sandbox, "backup -o new.db"), 2, "there is no store");
    json(
        &sandbox,
        "submit --strategies greedy --games 1 --label fragile",
    );
    sandbox.write("notes.db", "precious");
    std::os::unix::fs::symlink("cake.db", sandbox.path().join("link.db")).unwrap();
    let files = || sandbox.path().read_dir().unwrap().count();
    let count = files();
    let store = fs::read(sandbox.db()).unwrap();
    for (line, part) in [
        ("backup -o cake.db", "it is the store"),
        ("backup -o link.db", "it is the store"),
        ("backup -o cake.db-wal", "belongs to a store"),
        ("backup last -o notes.db", "exists already"),
        ("backup last -o -", "is a file"),
        ("backup last nothing -o new.db", "no run `nothing`"),
    ] {
        assert_fails(run(&sandbox, line), 2, part);
    }
    assert!(fs::read(sandbox.db()).unwrap() == store);
    assert_eq!(sandbox.read("notes.db"), "precious");

    let database = rusqlite::Connection::open(sandbox.db()).unwrap();
    database
        .execute_batch("UPDATE cell SET crc = crc + 1")
        .unwrap();
    drop(database);
    assert_fails(run(&sandbox, "backup last -o new.db"), 3, "damaged");
    assert_eq!(files(), count);
}
