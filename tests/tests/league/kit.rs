//! What students are given. `try.py` must find what a marking finds, with nothing but Python.

use crate::support::*;
use cake_game::{Rules, Seat, move_losses};
use cake_tests::{Output, PATIENCE, Python, Sandbox, optional_tool};
use serde_json::Value;

const HANDOUT: &str = "league handout --output kit --rules rules.toml";
/// The kit's cakes are the practice cakes of this secret.
const PUBLIC_SECRET: &str = "0000000000000000000000000000000000000000000000000000000000000000";
const BY_CHANCE: &str = "import random\n\n\ndef choose(turn):\n    \
    assert turn.mine[len(turn.moves)] and turn.first_turn == (not turn.notes)\n    turn.notes[0] = 1\n    \
    turn.cake.clear()\n    return random.choice(turn.legal)\n";

/// It runs on the oldest Python that is at hand, which is kept from all packages.
fn try_bot(sandbox: &Sandbox, words: &[&str]) -> Output {
    let python = optional_tool("python-3.9/bin/python3").unwrap_or("python3".into());
    Output::of(
        sandbox
            .command(python)
            .args(["-I", "-S", "kit/try.py"])
            .args(words),
    )
}

fn numbers<T: serde::de::DeserializeOwned>(list: &Value) -> Vec<T> {
    serde_json::from_value(list.clone()).unwrap()
}

#[test]
fn the_script_finds_the_regret_and_the_mark_that_a_marking_finds_under_any_rules() {
    for (game, cakes) in [
        ("ring", ""),
        (
            "ring least ABBA fair",
            "goal = 'least'\nturns = 'ABBA'\nhead-start = 'fair'\nvalues = 'uniform:1..3'",
        ),
        (
            "row most AAB -9",
            "shape = 'row'\nturns = 'AAB'\nhead-start = -9\nvalues = 'uniform:-50..50'",
        ),
    ] {
        let game: Rules = game.parse().unwrap();
        let sandbox = class_of(&[
            ("chance.py", BY_CHANCE),
            ("crashing.py", CRASHING),
            ("quirky.py", QUIRKY),
        ]);
        // A tier's opponent breaks ties in another way than the script's, so the tiers earn nothing here.
        let rules = RULES
            .replace("[cakes]", &format!("[cakes]\n{cakes}"))
            .replace("final = 10", "final = 1");
        sandbox.write(
            "rules.toml",
            rules + "[rubric]\ntiers = 0\nreference = 'random'\n",
        );
        sandbox.write("results.secret", PUBLIC_SECRET);
        run(&sandbox, HANDOUT).success();
        mark(&sandbox);
        for entry in ["chance", "crashing", "quirky"] {
            let tried = try_bot(&sandbox, &[&format!("class/{entry}.py"), "--json"]).json();
            let page = sandbox.read(&format!("results/feedback/{entry}.html"));
            let ours: f64 = between(&page, "on which your bot earns ", " of ")[0]
                .parse()
                .unwrap();
            let theirs = tried["mark"].as_f64().unwrap();
            assert!(
                (ours - theirs).abs() < 0.051,
                "{game} {entry}: {ours} and {theirs}"
            );
            let games = tried["games"].as_array().unwrap();
            assert!(games.len() >= 2 * 3 * 4);
            for one in games {
                let losses = move_losses(&numbers(&one["cake"]), game, &numbers(&one["moves"]));
                let seat = Seat::BOTH[one["seat"].as_u64().unwrap() as usize];
                let ours =
                    Vec::from_iter(game.turns.of_seat(seat, losses).filter(|&loss| loss != 0));
                let mistakes = one["mistakes"].as_array().unwrap().iter();
                assert_eq!(
                    ours,
                    Vec::from_iter(mistakes.map(|it| it["cost"].as_i64().unwrap())),
                    "{game} {one}"
                );
            }
        }
    }
}

#[test]
fn the_script_explains_a_flawless_a_slow_and_a_broken_bot() {
    let sandbox = class_of(&[
        ("flawless.py", FLAWLESS),
        ("slow.py", &FLAWLESS.replace("    @cache\n", "")),
        ("value.py", "def choose(turn):\n    return 1000\n"),
        ("typo.py", "def choose(turn)\n"),
        ("exit.py", "raise SystemExit\n"),
        ("input.py", "input()\n"),
        ("fork.py", "import os\nos.fork()\n"),
    ]);
    sandbox.write(
        "rules.toml",
        RULES.replace("10, 30", "10, 60") + "[limits]\nmove_cpu_seconds = 0.3\n",
    );
    run(&sandbox, HANDOUT).success();
    for (bot, parts) in [
        ("class/flawless.py", ["is 100.0 of 100", "forfeited 0"]),
        ("class/slow.py", ["is 90.0 of 100", "took too long"]),
        ("class/value.py", ["is 0.0 of 100", "returned 1000"]),
        (
            "kit/starters/mine.py",
            ["Few mistakes: 0.0 of 50", "was better"],
        ),
    ] {
        let printed = try_bot(&sandbox, &[bot]).success();
        assert!(parts.iter().all(|part| printed.contains(part)), "{printed}");
    }
    for (bot, error) in [
        ("typo", "SyntaxError"),
        ("exit", "SystemExit"),
        ("input", "EOFError"),
        ("fork", "other processes"),
    ] {
        let tried = try_bot(&sandbox, &[&format!("class/{bot}.py")]);
        assert!(
            tried.code == 1 && tried.stderr.contains(error) && !tried.stderr.contains("in load"),
            "{tried:?}"
        );
    }
}

#[test]
fn the_assignment_follows_the_rules_and_the_whole_kit_may_be_handed_in() {
    let sandbox = class_of(&[]);
    let rules = RULES.replace("[cakes]", "[cakes]\ngoal = 'least'");
    let more = "[limits]\nmove_cpu_seconds = 2\n[late]\npoints = 7\n[live]\nleft = 'ada@uni.example'\ndeadline = '2030-01-31 17:00";
    sandbox.write("rules.toml", format!("title = '<Cake>'\n{rules}{more}'"));
    assert_refused(run(&sandbox, HANDOUT), "needs a time zone");
    sandbox.write(
        "rules.toml",
        format!("title = '<Cake>'\n{rules}{more} CET'"),
    );
    let python = Python::default();
    python.install("numpy", 1, "");
    let mut handout = sandbox.coordinator(&words(HANDOUT));
    sandbox
        .spawn(handout.env("PATH", python.path()))
        .finish(PATIENCE)
        .success();
    let page = sandbox.read("kit/assignment.html");
    for part in [
        "&lt;Cake&gt;",
        "Thursday 31 January 2030, 17:00 (Europe/Berlin)",
        "The smaller sum wins",
        "first the left end, and then the right end",
        "turn.legal = [3, 1]",
        "may use 2 s of CPU time",
        "loses 7 points",
        "You may also import numpy.",
    ] {
        assert!(page.contains(part), "{part}");
    }
    assert!(!page.contains("<a ") && !sandbox.read("kit/rules.toml").contains("ada@"));

    sandbox.write("kit/try.py", sandbox.read("kit/try.py") + "# Edited\n");
    assert_refused(run(&sandbox, HANDOUT), "try.py has been edited");
    sandbox.write("kit/ada.py", QUIRKY);
    sandbox.write("class/bob.py", QUIRKY);
    std::fs::rename(sandbox.path().join("kit"), sandbox.path().join("class/ada")).unwrap();
    assert_eq!(
        fields(&mark(&sandbox)["ada"], "status main same_files_as"),
        "ok|ada.py|bob"
    );
}

#[test]
fn check_bot_keeps_to_a_leagues_own_cakes_and_limits() {
    let for_rings = FLAWLESS.replace(
        "    cake, n =",
        "    assert turn.shape == 'ring' and len(turn.cake) > 6\n    cake, n =",
    );
    let sandbox = class_of(&[
        ("ada.py", &for_rings),
        ("bob.py", &format!("big = b'x' * 2**27\n{GREEDY}")),
    ]);
    sandbox.write("rules.toml", format!("{RULES}[limits]\nmemory_mib = 64\n"));
    let code = |words: &str| run(&sandbox, &format!("check-bot class/{words}")).code;
    let codes = [
        "ada.py",
        "ada.py --rules rules.toml",
        "bob.py",
        "bob.py --rules rules.toml",
    ]
    .map(code);
    assert_eq!(codes, [1, 0, 0, 1]);
    assert_refused(
        run(
            &sandbox,
            "check-bot class/ada.py --rules rules.toml --slices 5",
        ),
        "no other flag",
    );
}

#[test]
fn a_bot_cannot_import_the_solver() {
    let sandbox = class_of(&[(
        "ada.py",
        "import cake_arena\n\n\ndef choose(turn):\n    return cake_arena.choose(turn)\n",
    )]);
    let python = Python::default();
    let bin = std::env::split_paths(&python.path()).next().unwrap();
    let package = format!(
        "lib/python{}/site-packages/cake_arena/__init__.py",
        python.version
    );
    sandbox.write(bin.with_file_name(package).to_str().unwrap(), FLAWLESS);
    let mut marking = sandbox.coordinator(&words(MARK));
    sandbox
        .spawn(marking.env("PATH", python.path()))
        .finish(PATIENCE)
        .success();
    assert_eq!(fields(&marks(&sandbox)["ada"], "status mark"), "broken|0.0");
}
