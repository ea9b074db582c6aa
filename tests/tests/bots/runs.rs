//! Bots in local runs.

use crate::support::*;
use cake_tests::{Output, Sandbox, Signal};
use serde_json::{Value, json};

fn submit(sandbox: &Sandbox, flags: &str) -> Value {
    sandbox.json(&words(&format!("submit --bots bots.toml {flags}")))
}

fn refusal(output: Output) -> String {
    assert_eq!(
        (output.code, output.stdout.as_str()),
        (2, ""),
        "{}",
        output.stderr
    );
    output.stderr
}

fn json_lines(sandbox: &Sandbox, command: &str) -> Vec<Value> {
    let text = sandbox
        .run(&words(&format!("{command} --format json")))
        .success();
    text.lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[test]
fn a_class_of_bots_is_not_started_again_for_every_cell() {
    let entry =
        |n| misfit(&format!("nothing {n}"), "").replace("bots.misfit", &format!("bots.b{n}"));
    let sandbox = classroom(&(0..7).map(entry).collect::<String>());
    let class = "--strategies b0,b1,b2,b3,b4,b5,b6";
    submit(
        &sandbox,
        &format!("{class} --games 3 --slices 4 --threads 1"),
    );
    // The trial before the run, and a copy for each seat.
    assert_eq!(sandbox.read("starts").lines().count(), 3 * 7);
}

#[test]
fn the_examples_give_their_twins_digests_and_regret() {
    let sandbox = classroom("");
    let grid = "--games 30 --slices 9,16 --regret";
    let bots = submit(
        &sandbox,
        &format!(
            "{grid} --first py-greedy,py-minimax --second wasm-minimax,random --batch-games 7"
        ),
    );
    let twins = submit(
        &sandbox,
        &format!("{grid} --first greedy,minimax --second minimax,random"),
    );
    assert_eq!(digests(&bots), digests(&twins));
    let [bot, twin] = [&bots, &twins].map(|report| &report["cells"][0]["seats"][0]);
    assert!(bot["regret_per_game"].as_f64().unwrap() > 0.0);
    assert_eq!(bot["regret_per_game"], twin["regret_per_game"]);
    let [program, module] = [0, 1].map(|seat| &bots["cells"][0]["seats"][seat]);
    for seat in [program, module] {
        assert_eq!(seat["bot_hash"].as_str().unwrap().len(), 32);
        assert!(seat["cpu_seconds_by_engine"]["plain"].as_f64() > Some(0.0));
    }
    for key in ["cpu_seconds_per_game", "peak_bytes"] {
        assert!(program["plain"][key].is_null(), "{program}");
        assert!(module["plain"][key].as_f64() > Some(0.0), "{module}");
    }
}

#[test]
fn a_duel_and_a_single_game_go_as_the_twins_do() {
    let sandbox = classroom("");
    let [bot, twin] = ["wasm-minimax py-greedy", "minimax greedy"]
        .map(|pair| sandbox.json(&words(&format!("duel {pair} --bots bots.toml"))));
    assert_eq!(bot["verdict"], "stronger");
    assert_eq!(bot["pentanomial"], twin["pentanomial"]);
    let [bot, twin] = [
        "--first minimax.wasm --second py-greedy",
        "--first minimax --second greedy",
    ]
    .map(|pair| {
        json_lines(
            &sandbox,
            &format!("play --cake 2,8,1,10,9 --bots bots.toml {pair}"),
        )
    });
    assert_eq!(bot[0]["moves"], twin[0]["moves"]);
}

#[test]
fn a_forfeit_is_a_loss_and_is_shown_with_its_cause() {
    let sandbox = classroom(&misfit("crash", ""));
    let report = submit(&sandbox, "--first misfit --second greedy --games 4");
    let seat = &report["cells"][0]["seats"][0];
    assert_eq!(
        (&seat["forfeits"], &seat["forfeits_by_reason"]),
        (&json!(1), &json!({"crash": 1}))
    );
    let table = sandbox.run(&words("report last")).success();
    assert!(
        table.contains("ValueError: no appetite")
            && table.contains(&seat["bot_hash"].as_str().unwrap()[..8]),
        "{table}"
    );
    let forfeited: Vec<bool> = json_lines(&sandbox, "export last")
        .iter()
        .map(|game| !game["forfeit"].is_null())
        .collect();
    assert_eq!(forfeited, [false, true, false, false]);
}

#[test]
fn replay_and_export_show_what_a_random_bot_played_after_it_is_gone() {
    let sandbox = classroom(&misfit("dice always", ""));
    let report = submit(
        &sandbox,
        "--first misfit --second greedy --games 40 --batch-games 6",
    );
    std::fs::remove_file(sandbox.path().join("misfit.py")).unwrap();
    let games = json_lines(&sandbox, "export last");
    let margins: i64 = games
        .iter()
        .map(|game| game["first_total"].as_i64().unwrap() - game["second_total"].as_i64().unwrap())
        .sum();
    assert!(
        (margins as f64 / 40.0 - report["cells"][0]["mean_margin"].as_f64().unwrap()).abs() < 1e-6
    );
    let replayed = json_lines(
        &sandbox,
        "replay last --first misfit --second greedy --game 17",
    );
    assert_eq!(replayed[0]["moves"].as_array().unwrap().len(), 32);
    assert_eq!(replayed[0]["moves"], games[17]["moves"]);
}

#[test]
fn broken_bots_are_listed_at_once_or_skipped() {
    let sandbox = classroom(
        "[bots.no-script]\ncommand = ['python3', 'absent.py']\n[bots.no-files]\ncommand = ['cat']\nfiles = ['absent/']\n\
         [bots.no-module]\nwasm = 'minimax.c'",
    );
    let flags = "--strategies @bots --games 2 --slices 5";
    let message = refusal(sandbox.run(&words(&format!("submit --bots bots.toml {flags}"))));
    for expected in [
        "`no-script`",
        "absent.py",
        "`no-files`",
        "`no-module`",
        "--skip-broken",
    ] {
        assert!(message.contains(expected), "{message}");
    }
    let output = sandbox.run(&words(&format!(
        "submit --bots bots.toml {flags} --skip-broken --format json"
    )));
    assert_eq!(
        output.stderr.matches("going on without").count(),
        3,
        "{}",
        output.stderr
    );
    assert_eq!(digests(&output.json()).len(), 9);
}

#[test]
fn an_unused_bots_file_gets_a_warning() {
    let sandbox = classroom("");
    let is_warned = |player: &str| {
        let output = sandbox.run(&words(&format!(
            "submit --bots bots.toml --games 1 --strategies {player}"
        )));
        assert_eq!(output.code, 0, "{}", output.stderr);
        output.stderr.contains("no bot of")
    };
    assert_eq!(
        [is_warned("greedy"), is_warned("wasm-minimax")],
        [true, false]
    );
}

#[test]
fn kill_9_ends_the_bot_and_all_that_it_started() {
    let sandbox = classroom(&misfit("family", "move_wall_seconds = 120"));
    let run = sandbox.spawn(sandbox.coordinator(&words(
        "submit --bots bots.toml --first misfit --second greedy --games 2",
    )));
    let pids = family(&sandbox);
    assert!(pids.iter().all(|pid| is_alive(pid)));
    run.signal(Signal::KILL);
    wait_for_deaths(&pids);
}

#[test]
fn reuse_plays_only_the_cells_of_a_new_or_changed_bot() {
    // A random bot's cells come out the same only if they are taken over.
    let sandbox = classroom("[bots.misfit]\ncommand = ['python3', 'misfit.py', 'dice', 'always']");
    let grid = "--games 20 --slices 12 --second greedy";
    let before = submit(&sandbox, &format!("{grid} --first misfit"));
    let reusing = |run: &Value| {
        submit(
            &sandbox,
            &format!(
                "{grid} --first misfit,py-minimax --reuse {}",
                run["run"].as_str().unwrap()
            ),
        )
    };
    let exported = || {
        json_lines(&sandbox, "export last")[..20]
            .iter()
            .map(|game| game["moves"].clone())
            .collect::<Vec<_>>()
    };
    let games = exported();
    let grown = reusing(&before);
    assert_eq!(digests(&grown)[0], digests(&before)[0]);
    assert_eq!((&grown["games"], exported()), (&json!(40), games));
    append(&sandbox, "misfit.py", "# version 2");
    assert_ne!(digests(&reusing(&grown))[0], digests(&before)[0]);
}

#[test]
fn an_empty_variable_means_no_bots_file() {
    let sandbox = Sandbox::new();
    Output::of(
        sandbox
            .coordinator(&words("submit --games 1"))
            .env("CAKE_BOTS", ""),
    )
    .success();
}
