//! `choose` functions as students write them: with globals, chance, packages and pickles.

use crate::support::*;
use cake_tests::{Output, Sandbox, tool};
use serde_json::Value;

/// It plays perfectly, with a global table that it empties when a game begins.
const GLOBAL_MEMO: &str = "
memo = {}

def choose(turn):
    cake, n = turn.cake, len(turn.cake)
    if len(turn.moves) < 2:
        memo.clear()

    def value(start, length):
        if length == 0:
            return 0
        if (start, length) not in memo:
            left = cake[start] - value((start + 1) % n, length - 1)
            right = cake[(start + length - 1) % n] - value(start, length - 1)
            memo[start, length] = max(left, right)
        return memo[start, length]

    def margin(i):
        start = i + 1 if not turn.moves or i == turn.legal[0] else turn.legal[0]
        return cake[i] - value(start % n, n - len(turn.moves) - 1)

    return max(turn.legal, key=margin)
";

fn assert_no_forfeit(report: &Value) {
    for cell in report["cells"].as_array().unwrap() {
        for seat in cell["seats"].as_array().unwrap() {
            assert_eq!(seat["forfeits"], 0, "{seat}");
        }
    }
}

/// Plays a grid with the tests' Python, which has numpy.
fn submit(sandbox: &Sandbox, flags: &str) -> Value {
    let mut command = sandbox.coordinator(&words(&format!("submit --format json {flags}")));
    let usual = std::env::var("PATH").unwrap();
    command.env("PATH", format!("{}:{usual}", tool("venv/bin").display()));
    let report = Output::of(&mut command).json();
    assert_no_forfeit(&report);
    report
}

#[test]
fn a_table_in_a_global_plays_perfectly() {
    let sandbox = Sandbox::new();
    sandbox.write("memo.py", GLOBAL_MEMO);
    let flags = "--strategies memo.py,minimax --slices 9,10 --games 60 --threads 2";
    let report = submit(&sandbox, flags);
    for same_cakes in digests(&report).chunks(4) {
        assert_eq!(same_cakes, [same_cakes[3]; 4]);
    }
}

#[test]
fn a_function_need_not_handle_the_last_slice() {
    let sandbox = Sandbox::new();
    let python = "def choose(turn):\n    left, right = turn.legal\n    return left";
    let script = "function choose(turn) { return turn.legal.length === 2 ? turn.legal[0] : -1; }";
    sandbox.write("in/a.py", python);
    sandbox.write("in/b.py", format!("INTERLEAVE_GAMES = True\n{python}"));
    sandbox.write("in/c.js", script);
    sandbox.write("cakes.csv", "7\n7,8\n7,8,9\n7,9,8,6\n".repeat(10));
    let flags = "--bots in --strategies @bots --cakes cakes.csv --layout rows --shape row";
    let report = submit(&sandbox, flags);
    let digests = digests(&report);
    assert_eq!(digests, [digests[0]; 9]);
}

/// Each source plays the same games as the first, however the games are cut and grouped.
fn assert_same_games(extension: &str, sources: &[String]) {
    let sandbox = Sandbox::new();
    for (index, source) in sources.iter().enumerate() {
        sandbox.write(&format!("in/bot{index}.{extension}"), source);
    }
    let flags = "--bots in --first @bots --second greedy --slices 12 --games 40";
    let [whole, cut] = [
        "--threads 1 --batch-games 40",
        "--threads 2 --batch-games 7",
    ]
    .map(|cutting| submit(&sandbox, &format!("{flags} {cutting}")));
    let expected = vec![digests(&whole)[0]; sources.len()];
    assert_eq!(digests(&whole), expected);
    assert_eq!(digests(&cut), expected);
}

#[test]
fn pythons_and_numpys_default_generators_follow_the_seed() {
    let numpys = "numpy.random.RandomState(turn.seed % 2**32)";
    for (module, default, own) in [
        ("random", "random", "random.Random(turn.seed)"),
        ("numpy", "numpy.random", numpys),
    ] {
        let draw = |generator: &str| format!("    return {generator}.choice(turn.legal)");
        let with_own = draw(&format!("turn.notes.setdefault('own', {own})"));
        let with_default = draw(default);
        let early = format!("import {module}\ndef choose(turn):\n{with_default}");
        let late = format!("def choose(turn):\n    import {module}\n{with_default}");
        let sources = [
            format!("import {module}\ndef choose(turn):\n{with_own}"),
            format!("INTERLEAVE_GAMES = True\n{early}"),
            early,
            late,
        ];
        assert_same_games("py", &sources);
    }
}

/// PyTorch is too large to install for one test, so a module of its name stands in for it.
#[test]
fn a_module_named_torch_is_seeded_as_pytorch_is() {
    let sandbox = Sandbox::new();
    let stand_in = "
class default_generator:
    def manual_seed(seed):
        global last_seed
        last_seed = seed
";
    sandbox.write("bot/torch.py", stand_in);
    sandbox.write(
        "bot/main.py",
        "import torch\ndef choose(turn):\n    assert torch.last_seed == turn.seed\n    return turn.legal[0]",
    );
    submit(&sandbox, "--first ./bot --second greedy --games 5");
}

#[test]
fn draws_while_a_file_loads_are_the_same_in_every_process() {
    let python = "import random\nside = [random.getrandbits(1) for _ in range(64)]\n\
        def choose(turn):\n    return turn.legal[side[turn.game]]";
    assert_same_games("py", &[python.to_owned()]);
}

#[test]
fn javascripts_default_generator_follows_the_seed() {
    let source = "const offset = Math.random();
        const choose = (turn) => turn.legal[Math.floor((Math.random() + offset) % 1 * turn.legal.length)];";
    let interleaved = format!("const INTERLEAVE_GAMES = true;\n{source}");
    assert_same_games("js", &[source.to_owned(), interleaved]);

    let sandbox = Sandbox::new();
    sandbox.write(
        "coin.js",
        "function choose(turn) { return turn.legal[+(Math.random() < 0.5)]; }",
    );
    sandbox.write("cakes.csv", "1,2\n".repeat(400));
    let flags = "--first coin.js --second greedy --cakes cakes.csv --layout rows --shape row";
    let wins = submit(&sandbox, flags)["cells"][0]["wins"].as_u64();
    assert!(
        wins.is_some_and(|wins| (160..240).contains(&wins)),
        "{wins:?}"
    );
}

#[test]
fn a_package_imports_its_modules_in_either_way() {
    let sandbox = Sandbox::new();
    for (entry, import) in [
        ("relative", "from .util import pick"),
        ("absolute", "from mybot.util import pick"),
        ("plain", "from util import pick"),
        ("exported", "from . import pick"),
    ] {
        let write =
            |file: &str, text: &str| sandbox.write(&format!("in/{entry}/mybot/{file}"), text);
        write("__init__.py", "from .util import pick");
        write("util.py", "def pick(slices):\n    return slices[0]");
        write(
            "bot.py",
            &format!("{import}\ndef choose(turn):\n    return pick(turn.legal)"),
        );
    }
    let report = submit(&sandbox, "--bots in --first @bots --second dp --games 3");
    assert_eq!(digests(&report).len(), 4);
}

#[test]
fn a_pickle_that_the_file_wrote_as_a_script_is_read() {
    let sandbox = Sandbox::new();
    let source = "
import pickle
class Model:
    def __init__(self):
        self.sign = 1
if __name__ == '__main__':
    pickle.dump(Model(), open('model.pkl', 'wb'))
model = pickle.load(open('model.pkl', 'rb'))
def choose(turn):
    return max(turn.legal, key=lambda i: model.sign * turn.cake[i])";
    sandbox.write("pickled/bot.py", source);
    let mut python = sandbox.command("python3");
    python.current_dir(sandbox.path().join("pickled"));
    Output::of(python.arg("bot.py")).success();
    let report = submit(&sandbox, "--first ./pickled,greedy --second dp --games 9");
    let digests = digests(&report);
    assert_eq!(digests[0], digests[1]);
}

#[test]
fn a_failed_start_shows_the_exception() {
    let sandbox = Sandbox::new();
    for (file, source, expected) in [
        (
            "lost.js",
            "require('./lost_helper');\nfunction choose(turn) {}",
            "Cannot find module './lost_helper'",
        ),
        (
            "wordy.py",
            "raise ValueError('no appetite\\nat all')\ndef choose(turn): 0",
            "ValueError: no appetite",
        ),
    ] {
        sandbox.write(file, source);
        let output = sandbox.run(&["check-bot", file]);
        assert!(output.stdout.contains(expected), "{output:?}");
    }
}

/// It notes the CPUs of the thread that answers, which belongs to a child of its process.
const CPU_WATCHER: &str = "
import json, os, sys, time
if os.fork():
    os.wait()
print('ready', flush=True)
log = open('cpus', 'a', buffering=1)
for line in sys.stdin:
    turn = json.loads(line)
    print(len(os.sched_getaffinity(0)), file=log)
    if turn['game'] % 100 == 0:
        time.sleep(0.06)
        print('after a slow move', len(os.sched_getaffinity(0)), file=log)
    print(turn['legal'][0], flush=True)
";

#[cfg(target_os = "linux")]
#[test]
fn a_quick_program_shares_a_cpu_and_a_slow_move_gets_all_back() {
    let allowed = || {
        let status = std::fs::read_to_string("/proc/thread-self/status").unwrap();
        let line = status.lines().find(|line| line.starts_with("Cpus_allowed"));
        line.unwrap().to_owned()
    };
    if std::thread::available_parallelism().unwrap().get() == 1 {
        return eprintln!("skipped: this test needs two CPUs");
    }
    let before = allowed();
    let sandbox = classroom("");
    add_script(&sandbox, "watcher", CPU_WATCHER, "");
    let registry = registry_of(&sandbox);
    let mut arena = cake_runner::bots::Arena::new(registry.clone());
    let has_shared = || sandbox.read("cpus").lines().any(|line| line == "1");
    cake_tests::wait_until("a quick move on one CPU", cake_tests::PATIENCE, || {
        play(&mut arena, &job(&registry, ["watcher", "greedy"], 1..100)).unwrap();
        has_shared()
    });
    assert_eq!(allowed(), before);
    cake_tests::wait_until("a slow move on all CPUs", cake_tests::PATIENCE, || {
        play(&mut arena, &job(&registry, ["watcher", "greedy"], 99..101)).unwrap();
        let log = sandbox.read("cpus");
        (log.lines()).any(|line| line.starts_with("after") && !line.ends_with(" 1"))
    });
}
