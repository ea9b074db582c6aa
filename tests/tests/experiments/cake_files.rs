//! Files of cakes, and what the commands say of them.

use crate::*;
use serde_json::json;

/// A file, the flags for it, the cakes with their names, and a part of the one warning.
#[test]
fn no_file_is_misread_in_silence() {
    let frame = [[3, 2, 10, 4], [7, 1, 9, 5]];
    let long_form = "cake,slice,value\nplum,0,3\nplum,1,2\nfig,0,7\nfig,1,1\n";
    let cases: [(&[u8], _, _, _); 12] = [
        (
            b"4\n6 20 30 9\n",
            "",
            json!([[null, [4]], [null, [6, 20, 30, 9]]]),
            "--layout counted",
        ),
        (
            b"4\n6 20 30 9\n",
            "--layout counted",
            json!([[null, [6, 20, 30, 9]]]),
            "",
        ),
        (
            b"6\n5 12 3\n8 40 7\n",
            "",
            json!([[null, [6]], [null, [5, 12, 3]], [null, [8, 40, 7]]]),
            "--layout counted",
        ),
        (
            b"6\n5 12 3\n8 40 7\n",
            "--layout counted",
            json!([[null, [5, 12, 3, 8, 40, 7]]]),
            "",
        ),
        (
            b"\t0\t1\t2\t3\n0\t3\t2\t10\t4\n1\t7\t1\t9\t5\n",
            "",
            json!([["0", frame[0]], ["1", frame[1]]]),
            "",
        ),
        (
            b",name,a,b,c,d\n0,plum,3,2,10,4\n1,fig,7,1,9,5\n",
            "",
            json!([["plum", frame[0]], ["fig", frame[1]]]),
            "",
        ),
        (
            long_form.as_bytes(),
            "",
            json!([
                ["plum", [0, 3]],
                ["plum", [1, 2]],
                ["fig", [0, 7]],
                ["fig", [1, 1]]
            ]),
            "long form",
        ),
        (
            b"pizza,1,2,3\nplum,4,5,6\n",
            "",
            json!([["pizza", [1, 2, 3]], ["plum", [4, 5, 6]]]),
            "",
        ),
        (
            br#"{"cake":[1,2],"pie":[3,4]}"#,
            "",
            json!([["cake", [1, 2]], ["pie", [3, 4]]]),
            "",
        ),
        (
            b"caf\xc3\xa9,1,2,3\nb\xe9,3,4,5\n",
            "",
            json!([["cafÃ©", [1, 2, 3]], ["bé", [3, 4, 5]]]),
            "windows-1252",
        ),
        (
            b"8\n9\n",
            "",
            json!([[null, [8]], [null, [9]]]),
            "--layout columns",
        ),
        (
            b"plum\n8\n9\n",
            "--layout columns",
            json!([["plum", [8, 9]]]),
            "",
        ),
    ];
    let sandbox = Sandbox::new();
    for (bytes, flags, expected, warning) in cases {
        sandbox.write("file", bytes);
        let command = format!("play --first dp --second dp --cakes file --format json {flags}");
        let output = run(&sandbox, &command);
        let game = |line| serde_json::from_str::<Value>(line).unwrap();
        let games = output.stdout.lines().map(game);
        let cakes: Value = games
            .map(|game| json!([game["name"], game["cake"]]))
            .collect();
        assert_eq!(cakes, expected, "{output:?}");
        let said: Vec<&str> = output.stderr.lines().collect();
        let count = format!("file: read {} cake", expected.as_array().unwrap().len());
        assert!(said[0].contains(&count), "{output:?}");
        assert_eq!(
            said.len(),
            1 + usize::from(!warning.is_empty()),
            "{output:?}"
        );
        assert!(said[said.len() - 1].contains(warning), "{output:?}");
    }
}

#[test]
fn every_command_takes_a_layout() {
    let sandbox = Sandbox::new();
    sandbox.write("rows.csv", "3,1,4\n5,9\n");
    sandbox.write("counted.txt", "3\n3 1\n4 2 5 9\n0\n");
    sandbox.write("columns.csv", "cake 1,cake 2\n3,5\n1,9\n4,\n");
    sandbox.write("grid.toml", "cakes = 'columns.csv'\nlayout = 'columns'");
    for (command, key) in [
        ("submit", "digest"),
        ("duel dp random", "digest"),
        ("solve", "openings"),
    ] {
        let result = |flags: &str| {
            let printed = run(&sandbox, &format!("{command} {flags} --format json")).success();
            let values = serde_json::Deserializer::from_str(&printed).into_iter::<Value>();
            Vec::from_iter(values.map(|value| value.unwrap().get(key).unwrap().clone()))
        };
        let by_rows = result("--cakes rows.csv");
        assert_eq!(result("--cakes counted.txt --layout counted"), by_rows);
        assert_eq!(result("--cakes columns.csv --layout columns"), by_rows);
        assert!(command == "solve" || result("--grid grid.toml") == by_rows);
    }
    assert_refused(
        run(&sandbox, "solve --cakes columns.csv"),
        &["line 1", "--layout columns"],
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

#[test]
fn a_run_warns_of_many_repeats() {
    let cakes = "5,1,4\n".repeat(30) + "7,2\n";
    let output = run_with_stdin(&Sandbox::new(), "submit --strategies dp --cakes -", &cakes);
    assert!(
        output.code == 0 && output.stderr.contains("29 of its 31 cakes repeat"),
        "{output:?}"
    );
}
