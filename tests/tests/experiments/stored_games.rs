//! `replay` and `export`.

use crate::*;
use serde_json::json;

const SWEEP: &str = "submit --strategies greedy,noisy:0.3:dp --slices 6,7 --shape ring,row --games 50 --batch-games 7 --seed 5";

#[test]
fn the_exported_games_are_those_that_the_run_counted() {
    let sandbox = Sandbox::new();
    let report = json(&sandbox, SWEEP);
    let games = json_lines(&sandbox, "export last");
    let cells = report["cells"].as_array().unwrap();
    assert_eq!(games.len(), 50 * cells.len());
    for (cell, games) in cells.iter().zip(games.chunks(50)) {
        let margin = |game: &Value| {
            game["first_total"].as_i64().unwrap() - game["second_total"].as_i64().unwrap()
        };
        assert!((0..).zip(games).all(|(index, game)| game["game"] == index
            && game["first"] == cell["first"]
            && game["shape"] == cell["shape"]));
        assert_eq!(
            cell["wins"],
            games.iter().filter(|game| margin(game) > 0).count()
        );
        let mean = games.iter().map(margin).sum::<i64>() as f64 / 50.0;
        assert!(
            (mean - cell["mean_margin"].as_f64().unwrap()).abs() < 1e-9,
            "{cell}"
        );
    }
}

#[test]
fn replay_finds_the_game_that_export_shows() {
    let sandbox = Sandbox::new();
    run(&sandbox, SWEEP).success();
    let replay = "replay last --first noisy:0.30:dp --second greedy";
    let mut game = json(
        &sandbox,
        &format!("{replay} --game 23 --slices 7 --shape row"),
    );
    assert_eq!(
        game.as_object_mut()
            .unwrap()
            .shift_remove("losses")
            .unwrap()
            .as_array()
            .unwrap()
            .len(),
        7
    );
    assert_eq!(
        (&game["game"], &game["shape"], &game["first"]),
        (&json!(23), &json!("row"), &json!("noisy:0.3:dp"))
    );
    assert!(json_lines(&sandbox, "export last").contains(&game));
    for (rest, parts) in [
        ("--game 0 --shape row", &["add --slices", "6 and 7"][..]),
        ("--game 0 --slices 6", &["add --shape"]),
        ("--game 0 --slices 8 --shape row", &["no --slices 8"]),
        ("--game 50 --slices 6 --shape row", &["0 to 49"]),
    ] {
        assert_refused(run(&sandbox, &format!("{replay} {rest}")), parts);
    }
    assert_refused(
        run(&sandbox, "replay last --first dfs --second greedy --game 0"),
        &["`dfs`", "greedy"],
    );
}

#[test]
fn games_past_a_verdict_are_not_shown() {
    let sandbox = Sandbox::new();
    let cakes = json(&sandbox, "duel minimax random --slices 9")["cakes"]
        .as_u64()
        .unwrap();
    assert_eq!(json_lines(&sandbox, "export last").len() as u64, 2 * cakes);
    let replay = "replay last --first random --second minimax --game";
    assert_eq!(
        json(&sandbox, &format!("{replay} {}", cakes - 1))["game"],
        cakes - 1
    );
    assert_refused(
        run(&sandbox, &format!("{replay} {cakes}")),
        &["not recorded"],
    );
}

#[test]
fn a_cakes_name_stays_text_in_a_spreadsheet() {
    let sandbox = Sandbox::new();
    let file = sandbox.write("cakes.csv", "\"=SUM(1,2)\",-3,1\n@home,4\n");
    run(&sandbox, "submit --strategies greedy --cakes cakes.csv").success();
    std::fs::remove_file(file).unwrap();
    run(&sandbox, "export last --output games.csv").success();
    let expected = "first,second,game,shape,slices,values,name,first_total,second_total,margin,winner,forfeit,cake,moves\n\
                    greedy,greedy,0,ring,2,,\"'=SUM(1,2)\",1,-3,4,first,,\"[-3,1]\",\"[1,0]\"\n\
                    greedy,greedy,1,ring,1,,'@home,4,0,4,first,,\"[4]\",\"[0]\"\n";
    assert_eq!(sandbox.read("games.csv"), expected);
    run(&sandbox, "export last --output games.jsonl").success();
    assert_eq!(
        json_lines(&sandbox, "solve --cakes games.jsonl")[0]["name"],
        "=SUM(1,2)"
    );
}

#[test]
fn a_bots_games_are_shown_as_played_when_the_bot_is_gone() {
    let sandbox = Sandbox::new();
    let bot = r#"
import json, random, sys
print("ready", flush=True)
for line in sys.stdin:
    turn = json.loads(line)
    is_sulking = turn["game"] == 3 and len(turn["moves"]) == 2
    print(99 if is_sulking else random.choice(turn["legal"]), flush=True)
"#;
    let bot = sandbox.write("fickle.py", bot);
    sandbox.write(
        "bots.toml",
        "[bots.fickle]\ncommand = [\"python3\", \"fickle.py\"]\n",
    );
    assert_eq!(
        json(
            &sandbox,
            "play --cake 7 --first fickle --second dp --bots bots.toml"
        )["first_total"],
        7
    );
    let report = json(
        &sandbox,
        "submit --bots bots.toml --first fickle --second greedy --slices 9 --games 12 --batch-games 5",
    );
    std::fs::remove_file(bot).unwrap();
    let games = json_lines(&sandbox, "export last");
    let finished = games.iter().filter(|game| game["forfeit"].is_null());
    let margins: i64 = finished
        .map(|game| game["first_total"].as_i64().unwrap() - game["second_total"].as_i64().unwrap())
        .sum();
    assert!(
        (margins as f64 / 11.0 - report["cells"][0]["mean_margin"].as_f64().unwrap()).abs() < 1e-9
    );
    assert_eq!(
        games[3]["forfeit"],
        json!({"seat": "first", "reason": "illegal"})
    );
    let replay = "replay last --first fickle --second greedy --game";
    assert_eq!(
        json(&sandbox, &format!("{replay} 8"))["moves"],
        games[8]["moves"]
    );
    assert!(
        run(&sandbox, &format!("{replay} 3"))
            .success()
            .contains("forfeits at move 3")
    );
}

#[test]
fn export_ends_quietly_when_its_reader_does() {
    let sandbox = Sandbox::new();
    run(&sandbox, "submit --strategies greedy --games 100000").success();
    let mut pipeline = sandbox.command("bash");
    pipeline
        .args(["-o", "pipefail", "-c", "\"$0\" export last | head -2"])
        .arg(cake_tests::binary("coordinator"));
    let output = sandbox.spawn(pipeline).finish(PATIENCE);
    assert_eq!(
        (
            output.code,
            output.stdout.lines().count(),
            output.stderr.as_str()
        ),
        (0, 2, "")
    );
}
