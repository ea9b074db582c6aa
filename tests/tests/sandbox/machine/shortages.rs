//! Too few processes, too little room, and hard limits that are too low.

use super::{GREEDY, assert_plays_as_greedy, run_of};
use crate::support::{Class, PLAY, first_problem};
use cake_tests::{Broker, Machine, Output, PATIENCE, Process, Signal, binary, wait_until};
use serde_json::Value;
use std::process::Command;

const MANY_TASKS: u64 = 1_000;
const NO_TASKS: &str = "more processes or threads can be started";

/// It needs a thread and some room for each game, and fails by itself if it gets neither.
const NEEDY: &str = "
import threading, time
def each_game(game):
    threading.Thread(target=print).start()
    with open('notes', 'ab') as notes:
        notes.write(bytes(10_000))
    time.sleep(0.05)
";

fn run(machine: &Machine, tasks: u64, arguments: &[impl AsRef<std::ffi::OsStr>]) -> Process {
    let mut command = machine.command("coordinator", tasks);
    machine.folder.spawn(command.args(arguments))
}

/// Starts a run of `NEEDY`, and stops the coordinator while it is under way.
fn stopped_run(machine: &Machine) -> Process {
    machine.folder.write("needy.py", [NEEDY, GREEDY].concat());
    let mut arguments = run_of("needy.py", 60);
    arguments.push("--threads=1".to_owned());
    let run = run(machine, MANY_TASKS, &arguments);
    run.wait_for_log("INFO run ");
    wait_until("the bot's start", PATIENCE, || run.descendants().len() == 2);
    run.signal(Signal::STOP);
    run
}

/// The command must have ended with this cause, and have said nothing against a bot.
#[track_caller]
fn assert_blames_machine(output: &Output, cause: &str) {
    let verdict: Value = serde_json::from_str(&output.stdout).unwrap_or_default();
    let problem = &verdict["problems"][0];
    let said = match problem["detail"].as_str() {
        Some(detail) if problem["reason"] == "unchecked" => detail,
        _ if output.stdout.is_empty() => &output.stderr,
        _ => "",
    };
    assert!(output.code != 0 && said.contains(cause), "{output:?}");
}

#[test]
fn our_own_bots_give_way_at_a_limit_of_processes() {
    let Some(machine) = Machine::with_room(256) else {
        return;
    };
    // Together they have 12 * 42 tasks, so they can neither all start at once nor all be kept.
    for bot in 0..12 {
        let threads = format!(
            "import threading, time
for _ in range(40): threading.Thread(target=time.sleep, args=[999], daemon=True).start()
def each_game(game): return {bot}"
        );
        let source = [&threads, GREEDY].concat();
        machine.folder.write(&format!("class/b{bot}.py"), source);
    }
    let mut arguments = run_of("@bots", 4);
    arguments.extend(["--bots=class", "--skip-broken", "--threads=6"].map(str::to_owned));
    let report = run(&machine, 200, &arguments).finish(PATIENCE).json();
    assert_plays_as_greedy(&report, 12, 4);
}

#[test]
fn a_run_waits_while_no_thread_can_be_started() {
    let Some(machine) = Machine::with_room(48) else {
        return;
    };
    let run = stopped_run(&machine);
    machine.limit(&run, "--nproc=1:");
    run.signal(Signal::CONT);
    run.wait_for_log(NO_TASKS);
    run.wait_for_log("waiting until");
    machine.limit(&run, &format!("--nproc={MANY_TASKS}:"));
    assert_plays_as_greedy(&run.finish(PATIENCE).json(), 1, 60);
}

#[test]
fn a_run_waits_while_the_temporary_folder_is_full() {
    let Some(machine) = Machine::with_room(48) else {
        return;
    };
    let run = stopped_run(&machine);
    machine.fill_temp(&run);
    run.signal(Signal::CONT);
    run.wait_for_log("tmp is full");
    run.wait_for_log("waiting until");
    machine.empty_temp(&run);
    assert_plays_as_greedy(&run.finish(PATIENCE).json(), 1, 60);
}

#[test]
fn a_runtime_or_a_compiler_that_gets_no_thread_gives_no_verdict() {
    let Some(machine) = Machine::with_room(256) else {
        return;
    };
    let java = "class Bot { public static void main(String[] words) {} }";
    machine.folder.write("Bot.java", java);
    machine.folder.write("bot.c", "int main(void) {}");
    for (bot, tasks) in [("Bot.java", 12), ("bot.c", 7)] {
        let check = run(&machine, tasks, &["check-bot", bot, "--format=json"]);
        assert_blames_machine(&check.finish(PATIENCE), NO_TASKS);
    }
}

#[test]
fn a_compiler_that_finds_no_room_makes_no_bot_broken() {
    let Some(machine) = Machine::with_room(1) else {
        return;
    };
    let large = "char table[2 << 20] = {1}; int main(void) { return table[9]; }";
    machine.folder.write("bot.c", large);
    let mut arguments = run_of("bot.c,dp", 1);
    arguments.push("--skip-broken".to_owned());
    let output = run(&machine, MANY_TASKS, &arguments).finish(PATIENCE);
    assert_blames_machine(&output, "tmp is full");
}

#[test]
fn a_bot_cannot_blame_the_machine_by_words_or_by_using_it_up() {
    let Some(machine) = Machine::with_room(40) else {
        return;
    };
    let words = "print(\"No space left on device: can't start new thread\", file=sys.stderr)";
    let room = "for name in 'abc': open(name, 'wb').write(bytes(15 << 20))";
    let most_room = "for name in 'ab': open(name, 'wb').write(bytes(15 << 20))";
    let threads = "for _ in range(60): threading.Thread(target=time.sleep, args=[99]).start()";
    for code in [words, room, most_room, threads] {
        let bot = format!("import sys, threading, time\ndef each_game(game):\n {code}\n 1 / 0");
        machine.folder.write("liar.py", [&bot, GREEDY].concat());
        let mut arguments = run_of("liar.py", 2);
        arguments.push("--threads=1".to_owned());
        let report = run(&machine, 100, &arguments).finish(PATIENCE).json();
        assert_eq!(report["cells"][0]["seats"][0]["forfeits"], 2, "{code}");
    }
}

fn under_ulimit(class: &Class, options: &str, program: &str) -> Command {
    let mut command = class.command("bash");
    command.args(["-c", &format!(r#"ulimit {options} && exec "$0" "$@""#)]);
    command.arg(binary(program));
    command
}

#[test]
fn a_hard_limit_below_the_sandboxs_promise_is_named_before_a_run() {
    let class = Class::new();
    class.write("bot.py", PLAY);
    for (option, most) in [
        ('f', 1),
        ('f', 8_000),
        ('d', 1_500_000),
        ('v', 4_000_000),
        ('s', 4_096),
        ('n', 100),
    ] {
        let mut command = under_ulimit(&class, &format!("-{option} {most}"), "coordinator");
        match most {
            // No store can be written, and neither can the bot's own files.
            1 => command.args(["check-bot", "bot.py", "--format=json"]),
            _ => command.args(run_of("bot.py,dp", 1)).arg("--skip-broken"),
        };
        assert_blames_machine(&class.run(command), &format!("`ulimit -H{option}`"));
    }
}

#[test]
fn a_worker_with_a_small_limit_of_file_size_hands_its_batches_back_and_says_why() {
    let class = Class::new();
    let vhost = Broker::shared_vhost();
    let cache = "def each_game(game): open('cache', 'wb').write(bytes(2 << 20))";
    class.write("bot.py", [cache, GREEDY].concat());
    let mut worker = under_ulimit(&class, "-f 1000", "worker");
    worker.args(["--accept-bots", "--threads=1", "--broker", &vhost.url()]);
    let _worker = class.folder.spawn(worker);
    let mut command = class.coordinator(&[]);
    command.args(run_of("bot.py", 20));
    command.args(["--broker", &vhost.url()]);
    let output = class.run(command);
    let names_both = |line: &str| line.contains("worker ") && line.contains("`ulimit -Hf`");
    assert!(output.stderr.lines().any(names_both), "{output:?}");
    assert_plays_as_greedy(&output.json(), 1, 20);
}

#[test]
fn a_bots_stack_has_8_mib_whatever_the_shells_limit() {
    let class = Class::new();
    let source = |mebibytes: u64| {
        format!("int main(void) {{ volatile char table[{mebibytes} << 20]; return table[0] = 7; }}")
    };
    class.write("fits.c", source(7));
    class.write("large.c", source(11));
    for limit in ["1024", "8192", "hard"] {
        for (bot, expected) in [
            ("fits.c", "exited with code 7"),
            ("large.c", "more than 8 MiB of stack"),
        ] {
            let mut command = under_ulimit(&class, &format!("-Ss {limit}"), "coordinator");
            command.args(["check-bot", bot, "--format=json"]);
            let problem = first_problem(class.run(command));
            assert!(problem.contains(expected), "{limit}: {problem}");
        }
    }
}
