//! `coordinator check-bot`.

use crate::support::*;
use cake_tests::Sandbox;
use serde_json::Value;

#[test]
fn the_examples_pass() {
    let sandbox = classroom("");
    for bot in ["py-greedy", "py-minimax", "wasm-minimax", "minimax.wasm"] {
        let verdict = sandbox.json(&["check-bot", bot, "--bots", "bots.toml"]);
        assert_eq!(
            (&verdict["ok"], &verdict["games"], &verdict["schema"]),
            (&true.into(), &40.into(), &1.into()),
            "{verdict}"
        );
    }
}

#[test]
fn each_common_mistake_is_explained() {
    let declared = |command: &str| {
        format!("[bots.misfit]\ncommand = {command}\nstartup_seconds = 0.3\nsandbox = false")
    };
    for (declaration, reason, advice) in [
        (
            misfit("unflushed always", "move_wall_seconds = 0.3"),
            "timeout",
            "forgot to flush",
        ),
        (misfit("value always", ""), "illegal", "must be its index"),
        (misfit("debug always", ""), "nonsense", "belongs on stderr"),
        (misfit("crash", ""), "crash", "ValueError: no appetite"),
        (
            misfit("dice always", "deterministic = true"),
            "nondeterministic",
            "from `seed`",
        ),
        (declared("['cat']"), "start", "did not get `ready`"),
        (declared("['./greedy.py']"), "start", "chmod +x"),
        (
            declared("['python3 greedy.py']"),
            "start",
            "quotes of its own",
        ),
    ] {
        let sandbox = classroom(&declaration);
        let output = sandbox.run(&words("check-bot misfit --bots bots.toml"));
        assert!(
            output.code == 1 && output.stdout.starts_with(reason) && output.stdout.contains(advice),
            "{output:?}"
        );
    }
}

#[test]
fn json_gives_the_position_at_fault() {
    let sandbox = classroom(&misfit("negative", ""));
    let output = sandbox.run(&words("check-bot misfit --bots bots.toml --format json"));
    let verdict: Value = serde_json::from_str(&output.stdout).unwrap();
    let problem = &verdict["problems"][0];
    assert_eq!(
        (output.code, &verdict["ok"], &problem["reason"]),
        (1, &false.into(), &"illegal".into())
    );
    assert_eq!(problem["position"]["moves"].as_array().unwrap().len(), 3);
}

#[test]
fn a_name_that_is_no_bot_is_bad_input() {
    let sandbox = classroom("");
    for (name, expected) in [
        ("py-gredy", "did you mean 'py-greedy'"),
        ("greedy", "not a bot"),
    ] {
        let output = sandbox.run(&["check-bot", name, "--bots", "bots.toml"]);
        assert!(
            output.code == 2 && output.stderr.contains(expected),
            "{output:?}"
        );
    }
}

#[test]
fn a_second_start_is_tried() {
    let sandbox = classroom(
        "[bots.once]\ncommand = ['sh', '-c', 'mkdir cache && exec python3 greedy.py']\nsandbox = false",
    );
    let output = sandbox.run(&words("check-bot once --bots bots.toml"));
    assert!(
        output.code == 1
            && output
                .stdout
                .starts_with("start: once cannot start a second time"),
        "{output:?}"
    );
}

#[test]
fn the_file_that_plays_is_shown_whatever_the_result() {
    let sandbox = Sandbox::new();
    for (folder, answer) in [("good", "turn.legal[0]"), ("bad", "-1")] {
        let source = format!("def choose(turn):\n    return {answer}");
        sandbox.write(&format!("{folder}/mine.py"), &source);
        sandbox.write(&format!("{folder}/other.py"), &source);
        let text = sandbox.run(&["check-bot", &format!("./{folder}")]).stdout;
        assert!(text.ends_with("plays is mine.py.\n"), "{text}");
    }
    let table = sandbox.run(&words("check-bot ./good ./bad")).stdout;
    assert_eq!(table.matches(" mine.py ").count(), 2, "{table}");
    assert_eq!(sandbox.json(&words("check-bot ./good"))["main"], "mine.py");
}

#[test]
fn a_package_that_the_machine_lacks_gives_no_verdict() {
    let sandbox = Sandbox::new();
    sandbox.write("in/early.py", "import absent_package\ndef choose(turn): 0");
    sandbox.write("in/late.py", "def choose(turn):\n    import absent_package");
    sandbox.write(
        "in/script.js",
        "require('absent_package');\nfunction choose(turn) {}",
    );
    let output = sandbox.run(&words("check-bot --bots in --format json"));
    assert!(
        output.code == 1 && output.stderr.contains("3 of 3 bots could not be checked"),
        "{output:?}"
    );
    let all: Value = serde_json::from_str(&output.stdout).unwrap();
    for verdict in all["bots"].as_array().unwrap() {
        let detail = verdict["problems"][0]["detail"].as_str().unwrap();
        assert!(detail.contains("`absent_package`"), "{verdict}");
    }
    let duel = sandbox.run(&words("duel in/late.py greedy"));
    assert!(
        duel.code == 2 && duel.stderr.contains("needs the package `absent_package`"),
        "{duel:?}"
    );
}

#[test]
fn a_folder_of_entries_ends_with_one_table() {
    let sandbox = Sandbox::new();
    let counter = "def choose(turn):\n    global count\n    count = 0 if len(turn.moves) < 2 else count + 1\n    return turn.legal[-(count % 3 == 1)]";
    let forgetful = format!("INTERLEAVE_GAMES = True\n{counter}");
    for (name, text) in [
        (
            "O'Brien, Zoë",
            "def choose(turn):\n    turn.notes.setdefault('first', turn.legal[0])\n    return turn.legal[turn.notes['first'] % 2 - 1]",
        ),
        (
            "dice",
            "import random\ndef choose(turn):\n    return random.choice(turn.legal)",
        ),
        ("counter", counter),
        ("forgetful", &forgetful),
        ("value", "def choose(turn):\n    return max(turn.cake)"),
        ("unfinished", "def choose(turn):"),
    ] {
        sandbox.write(&format!("handins/{name}.py"), text);
    }
    let output = sandbox.run(&words("check-bot --bots handins"));
    let rows: Vec<String> = (output.stdout.lines().rev().take(6))
        .map(|row| words(row).join(" "))
        .collect();
    for (bot, result) in [
        ("counter", "40 ok"),
        ("dice", "40 ok"),
        ("forgetful", "40 ok, warning: state"),
        ("O'Brien, Zoë", "40 ok"),
        ("unfinished", "0 failed: start"),
        ("value", "4 failed: illegal"),
    ] {
        assert!(
            rows.iter()
                .any(|row| row.contains(bot) && row.ends_with(result)),
            "{bot}: {output:?}"
        );
    }
    assert!(
        output.code == 1
            && output.stderr.contains("checked 6 of 6")
            && output.stderr.contains("2 of 6 bots did not pass"),
        "{output:?}"
    );
}

#[test]
fn a_grids_own_cakes_show_what_the_small_ones_do_not() {
    let sandbox = classroom("");
    sandbox.write(
        "small.py",
        "def choose(turn):\n    assert len(turn.cake) <= 32\n    return turn.legal[0]",
    );
    sandbox.write(
        "grid.toml",
        "strategies = ['absent']\nslices = [8, 40]\nseed = 7",
    );
    sandbox.write("cakes.csv", "1,2,3\n4,5,6,7\n");
    let check = |flags: &str| {
        let output = sandbox.run(&words(&format!(
            "check-bot small.py minimax.wasm --format json {flags}"
        )));
        let all: Value = serde_json::from_str(&output.stdout).expect(&output.stderr);
        assert_eq!(
            (all["ok"] == true, &all["bots"][1]["ok"]),
            (output.code == 0, &true.into())
        );
        all["bots"][0].clone()
    };
    for (flags, games) in [
        ("", 40),
        ("--cakes cakes.csv", 4),
        ("--grid grid.toml --slices 5 --games 3", 6),
    ] {
        let verdict = check(flags);
        assert!(
            verdict["ok"] == true && verdict["games"] == games,
            "{verdict}"
        );
    }
    let played = sandbox.json(&words(
        "play --first greedy --second greedy --slices 40 --seed 7",
    ));
    assert_eq!(
        check("--grid grid.toml")["problems"][0]["position"]["cake"],
        played["cake"]
    );
}

#[test]
fn play_shows_debug_text_as_text() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "chatty.py",
        "def choose(turn):\n    print('\\x1b[2Jat', turn.legal)\n    return turn.legal[0]",
    );
    let output = sandbox.run(&words(
        "play --cake 1,2,3,4 --shape row --first chatty.py --second greedy",
    ));
    let lines: Vec<&str> = (output.stderr.lines().filter(|line| line.contains('|'))).collect();
    assert_eq!(
        lines,
        [
            r"chatty, move 1 | \u{1b}[2Jat [0, 3]",
            r"chatty, move 3 | \u{1b}[2Jat [1, 2]"
        ]
    );
    assert!(!output.success().contains("[2J"));
}
