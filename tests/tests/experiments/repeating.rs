//! Playing a run again: by the command that its report prints, and by `--like`.

use crate::*;
use cake_tests::binary;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

const CAKES: &str = "3 1 4\n1 2 5 9\n3 2 6 5\n";
const BOTS: &str = "[bots.script]\ncommand = ['python3', 'greedy.py']\ndeterministic = true\n\
                    [bots.module]\nwasm = 'left.wasm'\n[bots.broken]\ncommand = ['false']\n";

/// A module that answers `choice`, an expression of `$start`.
fn module(choice: &str) -> Vec<u8> {
    let text = format!(
        r#"(module (memory (export "memory") 1)
        (func (export "begin") (param i32 i32 i64) (result i32) i32.const 0)
        (func (export "choose") (param $start i32) (param $len i32) (result i32) {choice}))"#
    );
    wat::parse_str(text).unwrap()
}

fn with_files() -> Sandbox {
    let sandbox = Sandbox::new();
    for name in [
        "cakes.txt",
        "it's $a \"cake\" *.txt",
        "-dash.txt",
        "new\nline.txt",
        "stdin",
        "sub/pie.txt",
    ] {
        sandbox.write(name, CAKES);
    }
    for name in ["left.wasm", "my bot.wasm", "a,b.wasm"] {
        sandbox.write(name, module("local.get $start"));
    }
    sandbox.write(
        "sub/grid.toml",
        "cakes = 'pie.txt'\nlayout = 'counted'\nshape = 'row'",
    );
    sandbox.write("columns.csv", "cake 1,cake 2\n3,5\n1,9\n4,\n");
    sandbox.write("my bots.toml", BOTS);
    sandbox.write(
        "greedy.py",
        include_str!("../../../examples/bots/greedy.py"),
    );
    for name in [
        "my entry.py",
        "-a,b.py",
        "new/my entry.py",
        "class/Zoë, 2/a.py",
        "class/dp.py",
    ] {
        sandbox.write(name, include_str!("../../../examples/bots/choose.py"));
    }
    for name in ["wrapped/a.wasm", "class/tiny.wasm"] {
        sandbox.write(name, module("local.get $start"));
    }
    sandbox.write("class/notes.txt", "no bot");
    sandbox
}

fn shell(sandbox: &Sandbox, shell: &str, line: &str) -> Output {
    let coordinator = binary("coordinator");
    let mut command = sandbox.command(shell);
    let script = format!("PATH=\"$0:$PATH\"; {line}");
    command
        .args(["-c", &script])
        .arg(coordinator.parent().unwrap());
    sandbox.spawn(command).finish(PATIENCE)
}

/// A command's start, and its flags about cakes.
fn kinds_of_run() -> impl Strategy<Value = String> {
    let submit = select(
        &[
            "--strategies random,noisy:0.3:dp",
            "--first dp,random --second random,dp",
            "--first random --strategies greedy,mcts:3",
            "--strategies 'random,my bot.wasm'",
            "--strategies @bots --bots 'my bots.toml' --skip-broken",
            "--first module --second random --bots 'my bots.toml'",
            "--strategies 'my entry.py,random'",
            "--first=-a,b.py --second random",
            "--first wrapped --second random",
            "--bots class/ --skip-broken",
            "--first zoe-2,greedy.py --second class/dp.py --bots class",
        ][..],
    );
    let duel = select(
        &[
            "random greedy --elo0=-30 --elo1 0.5 --alpha 0.2 --model normalized",
            "random random",
            "a,b.wasm random",
            "'my entry.py' 'new/my entry.py'",
            "'Zoë, 2' ./greedy.py --bots class",
            "script left.wasm --bots 'my bots.toml' --beta 1e-3",
        ][..],
    );
    let own = select(
        &[
            "--cakes cakes.txt",
            "--cakes cakes.txt --layout counted",
            "--cakes columns.csv --layout columns",
            "--cakes - < cakes.txt",
            "--cakes /dev/stdin --layout counted < cakes.txt",
            "--cakes <(cat cakes.txt)",
            "--cakes it\\'s*",
            "--cakes=-dash.txt",
            "--cakes new?line.txt",
            "--cakes stdin",
            "--grid sub/grid.toml",
        ][..],
    );
    let sweep = select(
        &[
            "--slices 7,3..5 --values permutation --values normal:-0.1:2.5 --games 3",
            "--slices 5 --shape row,ring --precision 30",
            "--slices 4 --precision 0.1 --games 9 --batch-games 2",
        ][..],
    );
    let one_kind = Just("--slices 5 --values uniform:-9..9 --shape row --games 12");
    let start = prop_oneof![
        2 => (submit.clone(), own.clone()).prop_map(|(who, cakes)| format!("submit {who} {cakes}")),
        1 => (submit, sweep).prop_map(|(who, cakes)| format!("submit {who} {cakes}")),
        2 => (duel.clone(), own, select(&["", "--games 2"][..]))
            .prop_map(|(who, cakes, cap)| format!("duel {who} {cakes} {cap}")),
        1 => (duel, one_kind).prop_map(|(who, cakes)| format!("duel {who} {cakes}")),
    ];
    let how = select(&["", "--regret", "--engine plain"][..]);
    (start, any::<u64>(), how).prop_map(|(start, seed, how)| {
        format!("coordinator {start} --seed {seed} {how} --cost-games 0 --threads 1")
    })
}

/// The last command in the run's report for a terminal, with its continued lines.
fn printed_command(sandbox: &Sandbox, run: &Value) -> String {
    let report = sandbox
        .run(&["report", run["run"].as_str().unwrap()])
        .success();
    let start = report.rfind("\n  coordinator ").expect(&report);
    let mut is_continued = true;
    let lines = report[start + 1..].lines();
    let lines = lines.take_while(|line| std::mem::replace(&mut is_continued, line.ends_with('\\')));
    lines.collect::<Vec<_>>().join("\n")
}

fn games_of(report: &Value) -> [&Value; 3] {
    assert!(report["digest"].is_string(), "{report}");
    ["digest", "games", "seed"].map(|key| &report[key])
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        max_shrink_iters: 0,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_printed_command_reproduces_the_run(line in kinds_of_run(), from_terminal: bool) {
        let sandbox = with_files();
        let run = |name, line: &str| shell(&sandbox, name, &format!("{line} --format json")).json();
        let command_of = |report: &Value| match from_terminal {
            true => printed_command(&sandbox, report),
            false => report["command"].as_str().unwrap().to_owned(),
        };
        let first = run("bash", &line);
        let again = run("sh", &command_of(&first));
        prop_assert_eq!(games_of(&again), games_of(&first));

        // From the store alone, and then by the command of that run.
        for name in ["cakes.txt", "columns.csv", "my bot.wasm", "a,b.wasm", "my entry.py"] {
            std::fs::remove_file(sandbox.path().join(name)).unwrap();
        }
        std::fs::remove_dir_all(sandbox.path().join("class")).unwrap();
        let like = run("sh", &format!("coordinator {} --like last", words(&line)[1]));
        prop_assert_eq!(games_of(&like), games_of(&first));
        let again = run("sh", &command_of(&like));
        prop_assert_eq!(games_of(&again), games_of(&first));
    }
}

#[test]
fn a_command_that_needs_the_store_names_it() {
    let sandbox = with_files();
    let run = |line: &str| shell(&sandbox, "sh", &format!("{line} --format json")).json();
    let first = run("echo 3 1 4 | coordinator submit --cakes - --db 'my runs.db'");
    let command = first["command"].as_str().unwrap();
    assert_eq!(games_of(&run(command)), games_of(&first));
    let named_twice = run(&format!("{command} --db 'my runs.db'"));
    assert_eq!(games_of(&named_twice), games_of(&first));
}

#[test]
fn a_run_from_files_is_spelt_out_for_any_store() {
    let (sandbox, elsewhere) = (with_files(), with_files());
    let first = json(
        &sandbox,
        "duel left.wasm random --cakes cakes.txt --layout counted --games 2",
    );
    let command = format!("{} --format json", first["command"].as_str().unwrap());
    assert_eq!(
        games_of(&shell(&elsewhere, "sh", &command).json()),
        games_of(&first)
    );
}

#[test]
fn flags_override_the_earlier_run_and_reuse_finds_its_cells() {
    let sandbox = Sandbox::new();
    let first = json(
        &sandbox,
        "submit --strategies random,dp --slices 7 --games 20 --seed 9",
    );
    let wider = json(
        &sandbox,
        "submit --like last --reuse last --strategies random,dp,dfs",
    );
    let cells = wider["cells"].as_array().unwrap().iter();
    assert_eq!(
        cells
            .filter(|cell| cell["reused_from"] == first["run"])
            .count(),
        4
    );
    let spelt_out = "submit --strategies random,dp,dfs --slices 7 --games 20 --seed 9";
    assert_eq!(games_of(&wider), games_of(&json(&sandbox, spelt_out)));

    assert_refused(run(&sandbox, "duel --like last"), &["not a duel"]);
    assert_refused(
        run(&sandbox, "submit --like last --layout rows"),
        &["--layout"],
    );
    assert_refused(run(&sandbox, "submit --like nothing"), &["nothing"]);
    json(&sandbox, "duel random dp --like last --elo1 50");
    let duel = json(&sandbox, "duel --like last --alpha 0.1");
    let spelt_out = "duel random dp --slices 7 --games 20 --seed 9 --elo1 50 --alpha 0.1";
    assert_eq!(duel["command"], json(&sandbox, spelt_out)["command"]);
}

#[test]
fn a_bot_is_read_again_only_if_it_is_named_again_or_is_unconfined() {
    let sandbox = with_files();
    sandbox.write("my bots.toml", format!("sandbox = false\n{BOTS}"));
    let submit = ["submit", "--strategies", "left.wasm,script", "--games", "3"];
    let first = sandbox.json(&[&submit[..], &["--bots", "my bots.toml"]].concat());
    sandbox.write("left.wasm", module("i32.const -1"));
    assert_eq!(
        games_of(&json(&sandbox, "submit --like last")),
        games_of(&first)
    );
    let anew = json(&sandbox, "submit --like last --strategies left.wasm,script");
    assert_ne!(anew["digest"], first["digest"]);
    sandbox.write(
        "greedy.py",
        sandbox.read("greedy.py").replace("max(", "min("),
    );
    let changed = run(&sandbox, "submit --like last");
    assert!(
        changed.code == 0 && changed.stderr.contains("`script` has changed"),
        "{changed:?}"
    );
}

#[test]
fn a_printed_command_refuses_other_files_under_the_same_names() {
    const OTHER_BOT: &str = "def choose(turn):\n    return turn.legal[-1]\n";
    let sandbox = with_files();
    let command_of = |line: &str| json(&sandbox, line)["command"].as_str().unwrap().to_owned();
    let refuses =
        |command: &str, flag: &str| assert_refused(shell(&sandbox, "sh", command), &[flag]);
    sandbox.write("mine/main.py", sandbox.read("my entry.py"));
    let grid = command_of("submit --first mine --second greedy --cakes cakes.txt");
    sandbox.write("bots.toml", BOTS);
    let declared = command_of("duel module random --games 2 --bots bots.toml");
    let of_folder = command_of("duel dp-entry random --bots class --games 2");
    let search = command_of("worst left.wasm --slices 3 --budget 5");

    sandbox.write("cakes.txt", "1 2 3\n");
    refuses(&grid, "--cakes-hash");
    // A bot of the environment's folder wins over a path, and a path stands in for a bot that is gone.
    sandbox.write("others/mine.py", OTHER_BOT);
    refuses(&format!("CAKE_BOTS=others {grid}"), "--bots-hash");
    sandbox.write("bots.toml", "[bots.other]\nwasm = 'left.wasm'\n");
    sandbox.write("module/main.py", OTHER_BOT);
    refuses(&declared, "--bots-hash");
    sandbox.write("class/dp.py", OTHER_BOT);
    refuses(&of_folder, "--bots-hash");
    sandbox.write("left.wasm", module("i32.const 0"));
    refuses(&search, "--bots-hash");
    assert_eq!(json(&sandbox, "runs")["runs"].as_array().unwrap().len(), 4);
}

#[test]
fn like_takes_no_folder_for_a_command_that_has_left_its_bots_file() {
    let sandbox = with_files();
    sandbox.write("bots.toml", format!("sandbox = false\n{BOTS}"));
    json(&sandbox, "duel script random --bots bots.toml --games 2");
    sandbox.write("bots.toml", "[bots.other]\nwasm = 'left.wasm'\n");
    sandbox.write("script/main.py", sandbox.read("my entry.py"));
    assert_refused(
        run(&sandbox, "duel --like last"),
        &["`script`", "bots file"],
    );
}
