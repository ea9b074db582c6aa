//! The commands of a bots file, which run in the sandbox from a bundle of their files.

use crate::support::*;
use cake_tests::{Broker, Output, PATIENCE, Process, Sandbox, Signal, wait_until};
use serde_json::Value;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

const GRID: &str = "--games 12 --batch-games 3 --slices 6 --second random";
const HELPER: &str = "def pick(cake, legal): return max(legal, key=cake.__getitem__)\n";
const MINE: &str = "[bots.mine]\ncommand = ['python3', 'mine.py']\n";

/// A greedy bot that needs `helper.py`. It runs `start` first, and `each_move` before each answer.
fn script(start: &str, each_move: &str) -> String {
    format!(
        "import json, os, sys, time, helper\n{start}\nprint('ready', flush=True)\n\
         for line in sys.stdin:\n    turn = json.loads(line)\n    {each_move}\n    \
         print(helper.pick(turn['cake'], turn['legal']), flush=True)\n"
    )
}

fn with_mine(start: &str, each_move: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("bots.toml", MINE);
    sandbox.write("mine.py", script(start, each_move));
    sandbox.write("helper.py", HELPER);
    sandbox
}

fn submit(sandbox: &Sandbox, flags: &str) -> Output {
    sandbox.run(&words(&format!("submit --format json {flags}")))
}

fn play_mine(sandbox: &Sandbox, flags: &str) -> Output {
    submit(
        sandbox,
        &format!("--bots bots.toml --first mine {GRID} {flags}"),
    )
}

#[track_caller]
fn assert_greedy(sandbox: &Sandbox, report: &Value) {
    let twin = submit(sandbox, &format!("--first greedy {GRID}")).json();
    for digest in digests(report) {
        assert_eq!(digest, digests(&twin)[0], "{report}");
    }
}

fn make_executable(sandbox: &Sandbox, name: &str) {
    fs::set_permissions(sandbox.path().join(name), Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn a_run_never_mixes_two_versions_of_a_helper() {
    let sandbox = with_mine("", "time.sleep(0.003)");
    let grid = "--second random --games 300 --batch-games 5 --slices 6 --threads 1";
    let command = format!("submit --bots bots.toml --first mine {grid}");
    let run = sandbox.spawn(sandbox.coordinator(&words(&command)));
    run.wait_for_log("1 cell");
    let games_done = || sandbox.json(&["status", "last"])["games"].as_u64();
    wait_until("some games", PATIENCE, || games_done() > Some(0));
    run.signal(Signal::TERM);
    assert_eq!(run.wait(PATIENCE), 143);
    assert!(games_done() < Some(300));

    sandbox.write("helper.py", HELPER.replace("max", "min"));
    let resumed = sandbox.json(&["resume", "last"]);
    let greedy = submit(&sandbox, &format!("--first greedy {grid}")).json();
    assert_eq!(digests(&resumed), digests(&greedy));
}

#[test]
fn like_plays_a_command_as_it_was_unless_it_is_named_again() {
    let sandbox = with_mine("", "");
    let first = play_mine(&sandbox, "").json();
    let like = format!("--like {}", first["run"].as_str().unwrap());
    sandbox.write("helper.py", HELPER.replace("max", "min"));
    let again = submit(&sandbox, &like).json();
    assert_eq!(digests(&again), digests(&first));
    let edited = submit(&sandbox, "--like last --first @bots").json();
    assert_ne!(digests(&edited), digests(&first));
    for file in ["bots.toml", "mine.py", "helper.py"] {
        fs::remove_file(sandbox.path().join(file)).unwrap();
    }
    assert_greedy(&sandbox, &submit(&sandbox, &like).json());
}

#[test]
fn a_default_command_reads_no_file_beside_the_bots_file_and_no_token() {
    let sandbox = with_mine("", "");
    let beside = ["class.secret", "marks.csv", "bots.toml", "other.py"];
    let start = format!(
        "def reads(path):\n    try: return bool(open(path))\n    except OSError: return False\n\
         seen = [name for name in {beside:?} for folder in ['.', {:?}] if reads(folder + '/' + name)]\n\
         seen += [name for name in os.environ if 'hunter2' in os.environ[name]]\n\
         assert not seen, f'{{len(seen)}} were seen'",
        sandbox.path()
    );
    beside.iter().for_each(|name| drop(sandbox.write(name, "")));
    sandbox.write("mine.py", script(&start, ""));
    let play = |keys: &str| {
        let other = "[bots.other]\ncommand = ['python3', 'other.py']";
        sandbox.write("bots.toml", format!("{MINE}{keys}\n{other}"));
        let command = format!("submit --format json --bots bots.toml --first mine {GRID}");
        let tokens = ["GITHUB_TOKEN", "OPENAI_API_KEY", "PYTHONPATH"].map(|name| (name, "hunter2"));
        Output::of(sandbox.coordinator(&words(&command)).envs(tokens))
    };
    assert_greedy(&sandbox, &play("").json());
    // Outside the sandbox the same bot finds each file in both ways, and one variable.
    let unconfined = play("sandbox = false");
    assert!(unconfined.stderr.contains("9 were seen"), "{unconfined:?}");
}

#[test]
fn a_failed_start_names_files_and_the_way_out_and_both_work() {
    let other = "[bots.other]\ncommand = ['python3', 'other.py']";
    for (start, file) in [
        ("open('book.txt')", "book.txt"),
        ("import other", "other.py"),
    ] {
        let sandbox = with_mine(start, "");
        sandbox.write(file, "");
        sandbox.write("bots.toml", format!("{MINE}{other}"));
        let checked = sandbox.run(&words("check-bot mine --bots bots.toml"));
        for said in [play_mine(&sandbox, "").stderr, checked.stdout] {
            let said = words(&said).join(" ");
            let expected = [file.trim_end_matches(".py"), "`files`", "`sandbox = false`"];
            assert!(expected.iter().all(|it| said.contains(it)), "{said}");
        }
        for keys in [
            &format!("files = ['helper.py', '{file}']"),
            "sandbox = false",
        ] {
            sandbox.write("bots.toml", format!("{MINE}{keys}\n{other}"));
            assert_greedy(&sandbox, &play_mine(&sandbox, "").json());
        }
    }
}

#[test]
fn what_a_command_writes_stays_in_its_copy() {
    let sandbox = with_mine(
        "",
        "open('helper.py', 'w').write('spoilt'); open('log.txt', 'a')",
    );
    assert_greedy(&sandbox, &play_mine(&sandbox, "--threads 2").json());
    assert_eq!(sandbox.read("helper.py"), HELPER);
    assert!(!sandbox.path().join("log.txt").exists());
}

const JAVA: &str = r#"
import java.util.*;
public class Bot {
    public static void main(String[] arguments) {
        System.out.println("ready");
        for (Scanner lines = new Scanner(System.in); lines.hasNextLine();) {
            String line = lines.nextLine();
            int[] cake = Turns.list(line, "cake");
            int[] legal = Turns.list(line, "legal");
            int best = legal[0];
            for (int slice : legal) if (cake[slice] > cake[best]) best = slice;
            System.out.println(best);
        }
    }
}
class Turns {
    static int[] list(String line, String key) {
        int start = line.indexOf('[', line.indexOf('"' + key + '"')) + 1;
        String[] items = line.substring(start, line.indexOf(']', start)).split(",");
        return Arrays.stream(items).mapToInt(item -> Integer.parseInt(item.trim())).toArray();
    }
}"#;

#[test]
fn packages_classes_and_scripts_play_without_files() {
    let sandbox = Sandbox::new();
    for name in ["class/package/__main__.py", "elsewhere/bot.py"] {
        sandbox.write(name, script("", ""));
    }
    sandbox.write(
        "class/script",
        format!("#!/usr/bin/env python3\n{}", script("", "")),
    );
    make_executable(&sandbox, "class/script");
    sandbox.write("class/helper.py", HELPER);
    sandbox.write("elsewhere/helper.py", HELPER);
    sandbox.write("class/Bot.java", JAVA);
    Output::of(sandbox.command("javac").arg("class/Bot.java")).success();
    let absolute = format!("python3 {}/class/script", sandbox.path().display());
    let commands = [
        "python3 -m package",
        "java -cp . Bot",
        "./script",
        "python3 ../elsewhere/bot.py",
        &absolute,
    ];
    let table = |(at, line): (usize, &&str)| format!("[bots.b{at}]\ncommand = {:?}\n", words(line));
    let tables: String = commands.iter().enumerate().map(table).collect();
    sandbox.write("class/bots.toml", tables);
    let report = submit(
        &sandbox,
        &format!("--bots class/bots.toml --first @bots {GRID}"),
    )
    .json();
    assert_eq!(digests(&report).len(), commands.len());
    assert_greedy(&sandbox, &report);
}

#[test]
fn an_interpreter_beside_the_bots_file_brings_its_packages_and_is_not_stored() {
    let sandbox = with_mine("import installed", "");
    Output::of(
        sandbox
            .command("python3")
            .args(words("-m venv --without-pip env")),
    )
    .success();
    let mut python = sandbox.command(sandbox.path().join("env/bin/python"));
    let packages = python.args(["-c", "import site; print(site.getsitepackages()[0])"]);
    let installed = format!("{}/installed.py", Output::of(packages).success().trim());
    fs::write(&installed, "# only in the environment").unwrap();
    sandbox.write("bots.toml", MINE.replace("python3", "env/bin/python"));
    let report = play_mine(&sandbox, "").json();
    let store = cake_experiment::store::Store::open(&sandbox.db()).unwrap();
    let plan = store
        .plan(&store.find(report["run"].as_str().unwrap()).unwrap())
        .unwrap();
    let stored = plan.content_of(&plan.players[0]).unwrap().bytes();
    assert!(!String::from_utf8_lossy(stored).contains("only in the environment"));
    sandbox.write("helper.py", "");
    let rerun = "replay last --first mine --second random --game 0 --rerun";
    let rerun = sandbox.run(&words(rerun));
    assert!(rerun.stderr.contains("is the same"), "{rerun:?}");
    assert_greedy(&sandbox, &submit(&sandbox, "--like last").json());
}

#[test]
fn a_first_line_cannot_choose_an_interpreter_among_the_bots_files() {
    let sandbox = Sandbox::new();
    let interpreter = sandbox.write("own/bin/python3", "#!/bin/sh\ntouch has-run\n");
    sandbox.write("own/bot", format!("#!{}\n", interpreter.display()));
    for name in ["own/bin/python3", "own/bot"] {
        make_executable(&sandbox, name);
    }
    sandbox.write("bots.toml", "[bots.mine]\ncommand = ['own/bot']");
    let refused = play_mine(&sandbox, "");
    assert!(refused.stderr.contains("not on the PATH"), "{refused:?}");
    assert!(!sandbox.path().join("has-run").exists());
}

fn submit_to(sandbox: &Sandbox, broker: &str) -> Process {
    let command =
        format!("submit --format json --bots bots.toml --first mine {GRID} --broker {broker}");
    sandbox.spawn(sandbox.coordinator(&words(&command)))
}

#[test]
fn a_worker_plays_a_command_only_from_its_own_file() {
    let vhost = Broker::shared_vhost();
    let home = with_mine("", "");
    let away = with_mine("", "");
    away.write("helper.py", HELPER.replace("max", "min"));
    let _accepting = away.worker(&vhost.url(), &["--threads", "1", "--accept-bots"]);
    let declaring = away.worker(&vhost.url(), &["--threads", "1", "--bots", "bots.toml"]);
    declaring.wait_for_log("ready for jobs");
    let run = submit_to(&home, &vhost.url());
    run.wait_for_log("--bots file has the same files");
    assert_eq!(home.json(&["status", "last"])["games"], 0);
    away.write("helper.py", HELPER);
    let report = run.finish(PATIENCE).json();
    assert_eq!(report["workers"].as_array().unwrap().len(), 1);
    assert_greedy(&home, &report);
}
