//! `play`, `solve` and `strategies`.

use crate::*;
use serde_json::json;

/// The second player wins it, 5 to 4: Winkler, Communications of the ACM 51(12), 2008.
const WINKLER: &str = "0,2,0,2,0,0,1,0,2,0,0,1,0,1,0";

#[test]
fn solve_gives_the_value_of_every_opening() {
    let sandbox = Sandbox::new();
    let summary = |command: &str| {
        let solved = json(&sandbox, command);
        json!(
            [
                "schema",
                "first_total",
                "second_total",
                "best_opening",
                "openings"
            ]
            .map(|key| &solved[key])
        )
    };
    assert_eq!(
        summary("solve --cake 3,1,4"),
        json!([1, 5, 3, 2, [0, 0, 2]])
    );
    assert_eq!(
        summary("solve --cake -3,1,4 --shape row"),
        json!([1, 1, 1, 2, [-6, 0]])
    );
    let table = run(&sandbox, &format!("solve --cake {WINKLER}")).success();
    assert!(table.contains("the second player wins, 5 to 4"), "{table}");
    let csv = run(&sandbox, "solve --cake 3,1,4 --format csv").success();
    assert_eq!(csv.lines().nth(1), Some("0,,ring,3,5,3,2,2,\"[0,0,2]\""));
}

#[test]
fn play_marks_the_losing_move() {
    let sandbox = Sandbox::new();
    let command = "play --cake 3,2,10,4 --shape row --first greedy --second minimax";
    let game = json(&sandbox, command);
    assert_eq!(
        (&game["moves"], &game["losses"]),
        (&json!([3, 2, 0, 1]), &json!([12, 0, 0, 0]))
    );
    assert_eq!(
        (&game["first_total"], &game["second_total"]),
        (&json!(7), &json!(12))
    );
    assert!(game["values"].is_null() && game["forfeit"].is_null());
    let table = run(&sandbox, command).success();
    let marked: Vec<&str> = table
        .lines()
        .filter(|line| line.contains("losing move"))
        .collect();
    assert_eq!(
        words(marked[0])[..8],
        ["1", "first", "3", "right", "4", "4", "0", "12"],
        "{table}"
    );
}

#[test]
fn cakes_come_from_a_file_of_any_kind_or_from_stdin() {
    let sandbox = Sandbox::new();
    let saved = "\u{feff}My cakes;;\r\na;b;c\r\n\"3\";1,0;4;\r\n;;\r\n-5;9\r\n";
    sandbox.write(
        "saved.csv",
        saved
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<u8>>(),
    );
    for command in ["solve", "play --first dp --second dfs"] {
        let clean = run_with_stdin(
            &sandbox,
            &format!("{command} --cakes -"),
            "[[3,1,4],[-5,9]]",
        )
        .success();
        assert!(clean.contains("3 1 4") && clean.contains("-5 9"), "{clean}");
        assert_eq!(
            run(&sandbox, &format!("{command} --cakes saved.csv")).success(),
            clean
        );
    }
    for file in examples("cakes") {
        let output = sandbox.run(&["solve", "--cakes", &file]);
        assert!(
            output.code == 0 && output.stderr.lines().count() == 1,
            "{output:?}"
        );
    }
}

#[test]
fn tables_fit_a_terminal_whatever_the_cake() {
    let sandbox = Sandbox::new();
    let values: Vec<String> = (0..1501_i64)
        .map(|index| ((index * index % 199 - 99) * 1_000_000_000).to_string())
        .collect();
    sandbox.write(
        "wide.csv",
        format!("{}\u{1b}[31m,{}", "long ".repeat(30), values.join(",")),
    );
    for command in [
        "solve --cakes wide.csv",
        "play --cakes wide.csv --first greedy --second random",
        "strategies",
    ] {
        let table = run(&sandbox, command).success();
        assert_fits_a_terminal(&table);
        assert!(table.lines().count() < 100, "{table}");
    }
}

#[test]
fn every_listed_strategy_plays() {
    let sandbox = Sandbox::new();
    let listed = json(&sandbox, "strategies");
    let names: Vec<&str> = listed["strategies"]
        .as_array()
        .unwrap()
        .iter()
        .map(|entry| entry["example"].as_str().unwrap())
        .collect();
    assert_eq!(names[..4], ["greedy", "dfs", "dp", "minimax"]);
    for name in names {
        let game = json(
            &sandbox,
            &format!("play --cake {WINKLER} --first {name} --second perfect"),
        );
        assert!(game["second_total"].as_i64().unwrap() >= 5, "{game}");
    }
}

#[test]
fn bad_input_is_refused_before_anything_is_printed() {
    let sandbox = Sandbox::new();
    sandbox.write("late.csv", "3,1,4\n1,5.5,9\n");
    sandbox.write("large.txt", format!("1 2\n{}", "1 ".repeat(200_000)));
    let nested = format!(
        "play --cake 1 --second dp --first {}greedy",
        "exploit:".repeat(10_000)
    );
    for (command, parts) in [
        (
            "solve --cakes late.csv",
            &["late.csv, line 2, column B", "fraction"][..],
        ),
        ("solve --cakes absent.csv", &["absent.csv"]),
        ("solve --cake 1,x", &["column 2"]),
        ("solve --cake 100000000001", &["100,000,000,000"]),
        ("solve --cake 1 --output no/such/folder", &["cannot write"]),
        ("play --cake 1 --first gredy --second dp", &["greedy"]),
        (
            "play --cakes large.txt --first dfs --second greedy",
            &["too costly"],
        ),
        ("play --cakes - --first human --second dp", &["stdin"]),
        (&nested, &["at most 4"]),
    ] {
        assert_refused(run(&sandbox, command), parts);
    }
}
