//! A host that is stopped, and a bot or a compiler that is killed from outside.

use super::{GREEDY, assert_plays_as_greedy, run_of};
use crate::support::Class;
use cake_tests::{PATIENCE, Process, Signal, wait_for, wait_until};
use rustix::process::{Pid, kill_process};
use std::process::Command;

/// It takes its compiler a second or two, and then exits with 7.
const SLOW_TO_COMPILE: &str = "#include <future>\n#include <regex>\nint main() { return 7; }";

/// `meet()` shows the test that the bot has got so far, and waits for an answer the first time.
const MEETING: &str = "
import os, time
def meet():
    if not os.path.exists('met'):
        open('met', 'w').close()
        while not os.path.exists('go'):
            time.sleep(0.01)
def spin(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end:
        pass
    open('spun', 'w').close()
def each_move(turn):
    pass
";

/// A class whose bot `mine` is not confined, so that the test can meet it.
fn meeting_class(source: &str) -> Class {
    let class = Class::new();
    let program = "
import json, sys, types
print('ready', flush=True)
for line in sys.stdin:
    turn = types.SimpleNamespace(**json.loads(line))
    each_move(turn)
    print(choose(turn), flush=True)";
    class.write("mine.py", [MEETING, source, GREEDY, program].concat());
    let limits = "move_cpu_seconds = 0.3\nmove_wall_seconds = 3";
    let table = format!("[bots.mine]\ncommand = ['python3', 'mine.py']\nsandbox = false\n{limits}");
    class.write("bots.toml", table);
    class
}

fn run_of_mine(class: &Class) -> Command {
    let mut command = class.coordinator(&[]);
    command.args(run_of("mine", 3));
    command.args(["--bots=bots.toml", "--threads=1"]);
    command
}

fn wait_for_file(class: &Class, name: &str) {
    wait_until(name, PATIENCE, || class.path(name).exists());
}

fn descendant(process: &Process, start_of_name: &str) -> Pid {
    wait_for(start_of_name, PATIENCE, || {
        let mut descendants = process.descendants().into_iter();
        Some(
            descendants
                .find(|(_, name)| name.starts_with(start_of_name))?
                .0,
        )
    })
}

/// Starts a coordinator for which 1,000 s pass when the file `later` appears.
fn with_jumping_clock(class: &Class, mut command: Command) -> Process {
    class.write("clock.c", include_str!("clock.c"));
    let mut compiler = class.command("cc");
    compiler.args(["-shared", "-fPIC", "-o", "clock.so", "clock.c"]);
    class.run(compiler).success();
    (class.folder).spawn(command.env("LD_PRELOAD", class.path("clock.so")))
}

fn stop_for_1000_seconds(class: &Class, host: &Process, meanwhile: impl FnOnce()) {
    host.signal(Signal::STOP);
    meanwhile();
    class.write("later", "");
    host.signal(Signal::CONT);
}

#[test]
fn a_bot_that_runs_on_while_its_host_is_stopped_is_not_charged() {
    let in_a_move = "def each_game(game):\n    if game == 1: meet(); spin(0.6)";
    let at_its_start = "meet(); spin(0.6)\ndef each_game(game): pass";
    for source in [in_a_move, at_its_start] {
        let class = meeting_class(source);
        let run = with_jumping_clock(&class, run_of_mine(&class));
        wait_for_file(&class, "met");
        stop_for_1000_seconds(&class, &run, || {
            class.write("go", "");
            wait_for_file(&class, "spun");
        });
        let report = run.finish(PATIENCE).json();
        assert_plays_as_greedy(&report, 1, 3);
        let charged = &report["cells"][0]["seats"][0]["cpu_seconds_by_engine"]["plain"];
        assert!(charged.as_f64().unwrap() < 0.6, "{charged}");
    }
}

#[test]
fn a_compiler_is_not_charged_for_the_time_in_which_its_host_is_stopped() {
    let class = Class::new();
    class.write("slow.cpp", SLOW_TO_COMPILE);
    let check = with_jumping_clock(&class, class.checking("slow.cpp"));
    descendant(&check, "cc1plus");
    stop_for_1000_seconds(&class, &check, || {});
    let stdout = check.finish(PATIENCE).stdout;
    assert!(stdout.contains("exited with code 7"), "{stdout}");
}

#[test]
fn a_compiler_that_is_killed_from_outside_is_run_again() {
    let class = Class::new();
    class.write("slow.cpp", SLOW_TO_COMPILE);
    let check = class.folder.spawn(class.checking("slow.cpp"));
    kill_process(descendant(&check, "cc1plus"), Signal::KILL).unwrap();
    let stdout = check.finish(PATIENCE).stdout;
    assert!(stdout.contains("exited with code 7"), "{stdout}");
}

#[test]
fn a_game_whose_bot_is_killed_from_outside_is_played_again_from_its_start() {
    // It waits at its second move of game 1, and fails in a game whose start it has not seen.
    let in_a_move = "
begun = set()
each_game = begun.add
def each_move(turn):
    assert len(turn.moves) < 2 or turn.game in begun
    if turn.game == 1 and len(turn.moves) == 2: meet()";
    let at_its_start = "meet()\ndef each_game(game): pass";
    for (source, victim, signal) in [
        (in_a_move, "python", Signal::KILL),
        (in_a_move, "python", Signal::TERM),
        (in_a_move, "python", Signal::STOP),
        (in_a_move, "cake-warden", Signal::KILL),
        (at_its_start, "python", Signal::KILL),
    ] {
        let class = meeting_class(source);
        let run = class.folder.spawn(run_of_mine(&class));
        wait_for_file(&class, "met");
        kill_process(descendant(&run, victim), signal).unwrap();
        assert_plays_as_greedy(&run.finish(PATIENCE).json(), 1, 3);
    }
}

#[test]
fn a_bot_that_kills_itself_crashes() {
    for signal in [9, 15] {
        let class = meeting_class(&format!(
            "def each_game(game):\n    if game == 1: os.kill(os.getpid(), {signal})"
        ));
        let output = class.run(run_of_mine(&class));
        assert!(
            output
                .stdout
                .contains(&format!("killed by signal {signal}"))
        );
        assert_eq!(output.json()["cells"][0]["seats"][0]["forfeits"], 1);
    }
}
