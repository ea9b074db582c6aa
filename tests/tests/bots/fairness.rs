//! Once a run has begun, no bot can fail it, stall it or gain from another's time.

use crate::support::*;
use cake_runner::bots::Arena;
use cake_tests::{Output, PATIENCE, Sandbox, binary};
use serde_json::Value;

const LOOP: &str = "
import json, sys
print('ready', flush=True)
for line in sys.stdin:
    print(json.loads(line)['legal'][0], flush=True)
";

fn with_script(source: &str, keys: &str) -> Sandbox {
    let sandbox = classroom("");
    add_script(&sandbox, "mine", source, keys);
    sandbox
}

fn against_greedy(sandbox: &Sandbox, flags: &str) -> Output {
    let line = format!(
        "submit --bots bots.toml --first mine --second greedy --slices 8 --format json {flags}"
    );
    sandbox.run(&words(&line))
}

fn forfeits(report: &Value) -> &Value {
    assert_eq!(report["status"], "complete");
    &report["cells"][0]["seats"][0]
}

#[test]
fn a_bot_that_starts_only_once_forfeits_and_is_soon_skipped() {
    let sandbox = with_script(&format!("import os\nos.mkdir('cache'){LOOP}"), "");
    let report = against_greedy(&sandbox, "--games 100 --threads 1").json();
    let seat = forfeits(&report);
    assert_eq!(
        seat["forfeits_by_reason"],
        serde_json::json!({"crash": 6, "skipped": 94}),
        "{seat}"
    );
    assert!(seat.to_string().contains("FileExistsError"), "{seat}");
}

#[test]
fn a_bot_that_signals_its_warden_forfeits() {
    for (signal, limit) in [
        ("SIGTERM", ""),
        ("SIGKILL", ""),
        ("SIGSTOP", "move_wall_seconds = 0.2"),
    ] {
        let source = format!(
            "import os, signal, time\nprint('ready', flush=True)\ninput()\nos.kill(os.getppid(), signal.{signal})\ntime.sleep(1000)"
        );
        let report = against_greedy(&with_script(&source, limit), "--games 1").json();
        assert_eq!(forfeits(&report)["forfeits"], 1, "{signal}");
    }
}

#[test]
fn a_prompt_is_named_however_late_it_comes() {
    for work in ["", "sum(range(100_000))"] {
        let source = format!(
            "print('ready', flush=True)\n{work}\nwhile True: print(input('Your move: ').count(','))"
        );
        let sandbox = with_script(&source, "");
        let refusal = against_greedy(&sandbox, "--games 3");
        assert_eq!(refusal.code, 2);
        assert!(
            refusal.stderr.contains("Your move:") && refusal.stderr.contains("a prompt"),
            "{}",
            refusal.stderr
        );

        // As on a worker, which does not try it first.
        let registry = registry_of(&sandbox);
        let job = job(&registry, ["mine", "greedy"], 0..5);
        let [first, _] = play(&mut Arena::new(registry), &job)
            .unwrap()
            .side
            .tally
            .forfeits;
        assert_eq!(first.by_reason, counts([("nonsense", 5)]));
        assert!(first.first.unwrap().detail.contains("a prompt"));
    }
}

#[test]
fn a_decimal_answer_gets_its_own_advice_and_no_traceback_of_ours() {
    let sandbox = with_script(
        "print('ready', flush=True)\nwhile True: input(); print(0.0, flush=True)",
        "",
    );
    let registry = registry_of(&sandbox);
    let mut arena = Arena::new(registry.clone());
    for game in 0..20 {
        let job = job(&registry, ["mine", "greedy"], game..game + 1);
        let [first, _] = play(&mut arena, &job).unwrap().side.tally.forfeits;
        let first = first.first.unwrap();
        assert!(
            first.detail.contains("no decimal point") && !first.detail.contains("debug"),
            "{first:?}"
        );
        assert_eq!(first.stderr_tail, "");
    }
}

#[test]
fn a_bot_gains_nothing_from_its_opponents_turn() {
    let ponder = "import hashlib, threading\ndef spin():\n    while True: hashlib.sha256(bytes(1 << 20))\nthreading.Thread(target=spin, daemon=True).start()";
    let sandbox = with_script(&format!("{ponder}{LOOP}"), "");
    add_script(
        &sandbox,
        "thinker",
        &LOOP.replace("    print(j", "    __import__('time').sleep(0.5); print(j"),
        "",
    );
    let registry = registry_of(&sandbox);
    let job = job(&registry, ["mine", "thinker"], 0..1);
    let side = play(&mut Arena::new(registry), &job).unwrap().side;
    assert_eq!(side.tally.finished_games(), 1);
    // Of the opponent's two seconds.
    let cpu_nanos = side.seats[0].plain().unwrap().cpu_nanos;
    assert!(cpu_nanos < 200_000_000, "{cpu_nanos}");
}

#[test]
fn pages_that_a_bots_processes_share_count_once() {
    let family = |own: &str| {
        format!(
            "import os, time\nshared = b'1' * (60 << 20)\nfor _ in range(4):\n    r, w = os.pipe()\n    if not os.fork(): own = b'2' * ({own} << 20); os.write(w, b'.'); time.sleep(1000)\n    os.read(r, 1)\ntime.sleep(0.1){LOOP}"
        )
    };
    let sharing = against_greedy(
        &with_script(&family("0"), "memory_mib = 150"),
        "--games 2 --threads 1",
    )
    .json();
    assert_eq!(forfeits(&sharing)["forfeits"], 0);
    let hoarding = against_greedy(&with_script(&family("40"), "memory_mib = 150"), "--games 2");
    assert!(
        hoarding.stderr.contains("its limit is 150 MiB"),
        "{}",
        hoarding.stderr
    );
}

/// A folder of `count` bots, each of which counts its starts in a file of its name.
fn class_of(count: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    let script = r#"echo >> "starts/$0"; echo ready; while read -r turn; do legal=${turn#*\"legal\":[}; echo "${legal%%[],]*}"; done"#;
    let bot = |bot| {
        format!("[bots.b{bot}]\ncommand = ['sh', '-c', '{script}', 'b{bot}']\nsandbox = false\n")
    };
    sandbox.write("bots.toml", (0..count).map(bot).collect::<String>());
    std::fs::create_dir(sandbox.path().join("starts")).unwrap();
    sandbox
}

/// Returns the most starts of any bot, beside the one that tries it.
fn round_robin(bots: usize, threads: usize, open_files: usize) -> usize {
    let sandbox = class_of(bots);
    let line = format!(
        "ulimit -n {open_files}; exec \"$0\" submit --bots bots.toml --strategies @bots --slices 2 --games 1 --threads {threads} --format json"
    );
    let mut command = sandbox.command("sh");
    command.args(["-c", &line]).arg(binary("coordinator"));
    let report = sandbox.spawn(command).finish(PATIENCE).json();
    let cells = report["cells"].as_array().unwrap();
    assert_eq!(
        (cells.len(), forfeits(&report)["forfeits"].as_u64()),
        (bots * bots, Some(0))
    );
    let starts = |bot| sandbox.read(&format!("starts/b{bot}")).lines().count() - 1;
    (0..bots).map(starts).max().unwrap()
}

#[test]
fn many_bots_on_many_threads_fit_a_hard_limit_of_open_files() {
    assert!(round_robin(40, 8, 1024) <= 5 * 8);
    round_robin(8, 64, 256);
}
