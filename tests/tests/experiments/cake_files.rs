//! Files of cakes, and what the commands say of them.

use crate::*;
use serde_json::json;

/// A folder with a copy of the files in `cake_files/`, which were once misread or refused.
fn with_samples() -> Sandbox {
    let sandbox = Sandbox::new();
    let samples = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/experiments/cake_files");
    for file in std::fs::read_dir(samples).unwrap().map(Result::unwrap) {
        std::fs::copy(file.path(), sandbox.path().join(file.file_name())).unwrap();
    }
    sandbox
}

/// The values of one key in each line of JSON that a command prints.
fn field(sandbox: &Sandbox, command: &str, key: &str) -> Value {
    let printed = run(sandbox, &format!("{command} --format json")).success();
    let values = serde_json::Deserializer::from_str(&printed).into_iter::<Value>();
    values.map(|value| value.unwrap()[key].clone()).collect()
}

fn played(sandbox: &Sandbox, cakes: &str, key: &str) -> Value {
    field(
        sandbox,
        &format!("play --first dp --second dp --cakes {cakes}"),
        key,
    )
}

#[test]
fn an_ambiguous_file_is_refused_with_both_readings_and_the_flag_that_chooses() {
    let sandbox = with_samples();
    let two = json!([[3, 1, 4], [5, 9, 2]]);
    for (file, flag, cakes) in [
        (
            "cases-then-counts.txt",
            "--layout counted",
            json!([[1, 5, 3, 4], [2, 8, 1, 10, 9]]),
        ),
        (
            "count-then-column.txt",
            "--layout counted",
            json!([[2, 8, 1, 10, 9]]),
        ),
        (
            "hash-names.csv",
            "--rows 2:",
            json!([[3, 1], [4, 1], [5, 9]]),
        ),
        ("total-row.csv", "--rows 2:3", two.clone()),
        ("total-column.csv", "--columns B:D", two.clone()),
        (
            "count-column.csv",
            "--columns C:",
            json!([[3, 1, 4], [5, 9, 2, 6]]),
        ),
        ("seed-column.csv", "--columns B:", two.clone()),
        ("numbered-list.txt", "--columns B:", two.clone()),
        (
            "in-columns.csv",
            "--layout columns",
            json!([[3, 1, 4, 1], [5, 9, 2, 6], [2, 6, 5, 3]]),
        ),
        ("long-form.csv", "--layout long", two.clone()),
        (
            "pandas-header.csv",
            "--rows 2:3",
            json!([[3, 1, 4, 1], [5, 9, 2, 6]]),
        ),
        ("title-with-year.csv", "--rows 2:", two.clone()),
    ] {
        let asked = run(&sandbox, &format!("solve --cakes {file}"));
        assert_eq!((asked.code, asked.stdout.as_str()), (2, ""), "{asked:?}");
        let lines = Vec::from_iter(asked.stderr.lines());
        assert!(
            lines.len() == 3 && lines[0].contains("two ways"),
            "{asked:?}"
        );
        assert!(
            lines[1].starts_with(&format!("  {flag} reads ")),
            "{asked:?}"
        );
        assert_eq!(played(&sandbox, &format!("{file} {flag}"), "cake"), cakes);
    }
}

#[test]
fn a_file_with_one_reading_is_read_or_refused_with_its_place() {
    let sandbox = with_samples();
    for file in ["name-last.csv", "workbook.xlsx"] {
        assert_eq!(
            played(&sandbox, file, "cake"),
            json!([[3, 1, 4], [5, 9, 2]])
        );
        assert_eq!(played(&sandbox, file, "name"), json!(["plum", "fig"]));
    }
    let mut piped = sandbox.coordinator(&["solve", "--cakes", "-"]);
    piped.stdin(std::fs::File::open(sandbox.path().join("workbook.xlsx")).unwrap());
    assert!(
        sandbox
            .spawn(piped)
            .finish(PATIENCE)
            .success()
            .contains("Cake 1 (fig)")
    );
    let refusal = |file: &str| run(&sandbox, &format!("solve --cakes {file}"));
    assert_refused(refusal("currency.csv"), &["line 1, column A", "`$3`"]);
    assert_refused(refusal("one-bad-byte.csv"), &["line 4", "--encoding"]);
    sandbox.write("polish.csv", b"Micha\xb3,3,1\n");
    let names = played(&sandbox, "polish.csv --encoding windows-1250", "name");
    assert_eq!(names, json!(["Michał"]));
}

#[test]
fn a_files_shape_holds_unless_a_flag_gives_another() {
    let sandbox = with_samples();
    let solved = |cakes: &str, key| field(&sandbox, &format!("solve {cakes}"), key);
    let as_row = solved("--cake 2,8,1,10,9 --shape row", "openings");
    assert_eq!(solved("--cakes row.json", "openings"), as_row);
    assert_eq!(
        solved("--cakes row.json --shape ring", "shape"),
        json!(["ring"])
    );
    let digest = |flags: &str| field(&sandbox, &format!("submit {flags}"), "digest");
    sandbox.write("plain.csv", "2,8,1,10,9");
    let of_row = digest("--cakes plain.csv --shape row");
    let of_ring = digest("--cakes plain.csv");
    assert_ne!(of_row, of_ring);
    assert_eq!(digest("--like last --cakes row.json"), of_row);
    assert_eq!(digest("--like last"), of_row);
    assert_eq!(digest("--cakes row.json"), of_row);
    assert_eq!(digest("--cakes row.json --shape ring"), of_ring);
    sandbox.write("mixed.csv", "shape,a,b,c\nrow,3,1,4\nring,5,9,2\n");
    assert_eq!(
        played(&sandbox, "mixed.csv", "shape"),
        json!(["row", "ring"])
    );
    assert_refused(
        run(&sandbox, "submit --cakes mixed.csv"),
        &["--shape", "both rings and rows"],
    );
}

#[test]
fn what_export_and_save_cakes_write_is_read_back() {
    let sandbox = Sandbox::new();
    let names = ["=1+1", "cake 1 # x", "a, \"b\"", "12", "3 1 4", "", "NA"];
    let cakes = names.map(|name| json!({"name": name, "cake": vec![-100; 1 + name.len()]}));
    sandbox.write("own.json", json!(cakes).to_string());
    sandbox.write(
        "quits.py",
        "def choose(turn):\n    return turn.legal[0] if len(turn.cake) < 5 else -1\n",
    );
    for grid in [
        "--strategies greedy --slices 1,3 --games 3 --shape ring,row --regret",
        "--first quits.py --second dp --cakes own.json --shape row",
    ] {
        run(&sandbox, &format!("submit {grid}"));
        for file in ["games.csv", "games.jsonl"] {
            run(&sandbox, &format!("export last --output {file}")).success();
            for key in ["cake", "shape", "name"] {
                assert_eq!(
                    played(&sandbox, file, key),
                    field(&sandbox, "export last", key),
                    "{file}"
                );
            }
        }
    }
    assert_ne!(field(&sandbox, "export last", "forfeit")[0], Value::Null);
    let search = "worst greedy --slices 4 --shape row --budget 300";
    for file in ["worst.csv", "worst.json"] {
        let found = field(&sandbox, &format!("{search} --save-cakes {file}"), "cakes");
        let found = found[0].as_array().unwrap();
        let cakes: Value = found.iter().map(|found| found["cake"].clone()).collect();
        assert_eq!(played(&sandbox, file, "cake"), cakes);
        assert_eq!(
            played(&sandbox, file, "shape"),
            json!(vec!["row"; found.len()])
        );
    }
}

#[test]
fn every_command_takes_the_options_of_a_file() {
    let sandbox = Sandbox::new();
    sandbox.write("rows.csv", "3,1,4\n5,9\n");
    sandbox.write("counted.txt", "3\n3 1\n4 2 5 9\n0\n");
    sandbox.write("columns.csv", "cake 1,cake 2\n3,5\n1,9\n4,\n");
    sandbox.write("part.csv", b"1,2\n7,caf\xe9,3,1,4\n8,th\xe9,5,9\n9,x,0\n");
    let keys = "layout = 'rows'\ncolumns = 'C:'\nrows = '2:3'\nencoding = 'windows-1252'";
    sandbox.write("grid.toml", format!("cakes = 'part.csv'\n{keys}"));
    let part = "--cakes part.csv --layout rows --columns C: --rows 2:3 --encoding windows-1252";
    for (command, key) in [
        ("submit", "digest"),
        ("duel dp random", "digest"),
        ("solve", "openings"),
    ] {
        let result = |flags: &str| field(&sandbox, &format!("{command} {flags}"), key);
        let by_rows = result("--cakes rows.csv");
        assert!(!by_rows[0].is_null());
        assert_eq!(result("--cakes counted.txt --layout counted"), by_rows);
        assert_eq!(result("--cakes columns.csv --layout columns"), by_rows);
        assert_eq!(result(part), by_rows);
        assert!(command == "solve" || result("--grid grid.toml") == by_rows);
    }
    let command = field(&sandbox, "report last", "command").to_string();
    assert!(command.contains(part), "{command}");
    assert_refused(
        run(&sandbox, "solve --cakes rows.csv --rows 3:2"),
        &["--rows", "such as 2:9"],
    );
    assert_refused(
        run(&sandbox, "submit --like last --columns B:"),
        &["--columns", "`cakes`"],
    );
    assert_refused(
        run(&sandbox, "submit --cakes rows.csv --layout colums"),
        &["`columns`"],
    );
    assert_refused(
        run(&sandbox, "submit --layout rows"),
        &["--layout", "`cakes`"],
    );
}

#[test]
fn a_file_past_the_size_limit_is_refused() {
    let sandbox = Sandbox::new();
    let file = std::fs::File::create(sandbox.path().join("huge.csv")).unwrap();
    file.set_len((256 << 20) + 1).unwrap();
    assert_refused(
        run(&sandbox, "solve --cakes huge.csv"),
        &["huge.csv", "256 MiB"],
    );
}
