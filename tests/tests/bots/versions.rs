//! Bots whose files change: in a run, on a worker, and between a run and its reuse.

use crate::support::*;
use cake_experiment::{
    Executor, Run, StopToken, grid::Grid, players::PlayerResolver, reuse, store::Store,
};
use cake_runner::bots::{Arena, BotRegistry, Likeness, try_start};
use cake_tests::{Broker, PATIENCE, Sandbox, Signal, wait_until};
use serde_json::Value;
use std::sync::Arc;

/// Greedy, which `{start}` and `{move}` add to.
fn script(start: &str, each_move: &str) -> String {
    format!(
        "import json, os, sys\n{start}\nprint('ready', flush=True)\nfor line in sys.stdin:\n    \
         turn = json.loads(line)\n    {each_move}\n    \
         print(max(turn['legal'], key=turn['cake'].__getitem__), flush=True)\n"
    )
}

const LOG: &str = "open('logger/log.txt', 'a').write('x')";

fn with_logger(start: &str, each_move: &str) -> Sandbox {
    let sandbox =
        classroom("[bots.logger]\ncommand = ['python3', 'logger/bot.py']\nfiles = ['logger/']");
    sandbox.write("logger/bot.py", script(start, each_move));
    sandbox
}

const GRID: &str = "--games 12 --batch-games 3 --slices 6";

fn greedy_twin(sandbox: &Sandbox, grid: &str) -> Value {
    sandbox.json(&words(&format!(
        "submit {grid} --first greedy --second greedy,random"
    )))
}

#[test]
fn a_bot_that_writes_among_its_files_completes_a_run() {
    for (start, each_move) in [("", LOG), (LOG, "")] {
        let sandbox = with_logger(start, each_move);
        let output = sandbox.run(&words(&format!(
            "submit --bots bots.toml {GRID} --first logger --second logger,random --threads 2 --format json"
        )));
        assert!(
            output.stderr.matches("logger/log.txt is new").count() <= 1,
            "{}",
            output.stderr
        );
        assert_eq!(
            digests(&output.json()),
            digests(&greedy_twin(&sandbox, GRID))
        );
        assert!(sandbox.read("logger/log.txt").starts_with('x'));
    }
}

#[test]
fn each_start_from_the_copy_finds_the_original_and_what_lies_around_it() {
    let sandbox = Sandbox::new();
    let absolute = sandbox.path().join("class/own/bot.py");
    let command = format!("command = ['python3', {absolute:?}]");
    sandbox.write(
        "class/bots.toml",
        format!("[bots.bot]\n{command}\nfiles = ['own', '../book.txt']"),
    );
    let start = "for name in ['own/state', 'own/.hidden', 'beside', '../above', '../book.txt']:\n    \
                 assert open(name).read() == 'original', name\n\
                 assert os.listdir('own/empty') == []\n\
                 for name in ['own/state', 'own/empty/new', '../book.txt', __file__]:\n    \
                 open(name, 'w').write('spoilt')\n\
                 open('starts', 'a').write('x')";
    sandbox.write("class/own/bot.py", script(start, ""));
    for name in [
        "class/own/state",
        "class/own/.hidden",
        "class/beside",
        "above",
        "book.txt",
    ] {
        sandbox.write(name, "original");
    }
    std::fs::create_dir(sandbox.path().join("class/own/empty")).unwrap();
    let registry = Arc::new(BotRegistry::open(sandbox.path().join("class/bots.toml")).unwrap());
    let job = job(&registry, ["bot", "bot"], 0..2);
    for _ in 0..2 {
        let result = play(&mut Arena::new(registry.clone()), &job).unwrap();
        assert_eq!(result.side.tally.finished_games(), 2);
    }
    assert!(sandbox.read("class/starts").len() >= 4);
}

#[test]
fn a_command_that_would_leave_the_copy_does_not_play_another_version() {
    let sandbox = classroom("");
    let script = format!("cd {} && exec python3 greedy.py", sandbox.path().display());
    append(
        &sandbox,
        "bots.toml",
        &format!("[bots.bot]\ncommand = ['sh', '-c', {script:?}]\nfiles = ['greedy.py']"),
    );
    let registry = registry_of(&sandbox);
    let bot = player(&registry, "bot");
    try_start(&bot, &registry).unwrap();
    append(&sandbox, "greedy.py", "# version 2");
    let error = try_start(&bot, &registry).unwrap_err().to_string();
    assert!(error.contains("greedy.py changed last"), "{error}");
}

#[test]
fn an_edit_in_mid_run_leaves_the_run_with_its_own_version() {
    // It is started again after each of its crashes, and itself makes the edit that a user might.
    let sandbox = classroom("[bots.edited]\ncommand = ['python3', 'edited.py']");
    let each_move =
        "if turn['game'] % 2: open('edited.py', 'w').write('print(\"ready\")'); sys.exit(1)";
    sandbox.write("edited.py", script("", each_move));
    let output = sandbox.run(&words(&format!(
        "submit --bots bots.toml {GRID} --first edited --second greedy --threads 1 --format json"
    )));
    assert_eq!(
        output.stderr.matches("edited.py has changed").count(),
        1,
        "{}",
        output.stderr
    );
    assert_eq!(output.json()["cells"][0]["seats"][0]["forfeits"], 6);
}

#[test]
fn resume_goes_on_after_a_new_log_and_names_a_log_that_grew() {
    for is_new in [true, false] {
        let pause = "while turn['game'] == 5 and not os.path.exists('go'): open('waiting', 'w'); __import__('time').sleep(0.02)";
        let sandbox = with_logger("", &format!("{LOG}\n    {pause}"));
        append(
            &sandbox,
            "bots.toml",
            "move_wall_seconds = 120\nmove_cpu_seconds = 120",
        );
        if !is_new {
            sandbox.write("logger/log.txt", "x");
        }
        let run = sandbox.spawn(sandbox.coordinator(&words(&format!(
            "submit --bots bots.toml {GRID} --first logger --second greedy,random --threads 1"
        ))));
        // In place or in a copy, which has no link to a file that is not there yet.
        sandbox.write("waiting", "no");
        wait_until("the bot to pause", PATIENCE, || {
            sandbox.read("waiting").is_empty()
        });
        run.signal(Signal::KILL);
        run.wait(PATIENCE);
        sandbox.write("go", "");
        let output = sandbox.run(&words("resume last --format json"));
        if is_new {
            assert_eq!(
                digests(&output.json()),
                digests(&greedy_twin(&sandbox, GRID))
            );
        } else {
            assert!(
                output.code == 2 && output.stderr.contains("logger/log.txt changed last"),
                "{output:?}"
            );
        }
    }
}

#[test]
fn a_worker_goes_on_offering_the_version_that_a_log_has_changed() {
    let (vhost, home, away) = (
        Broker::shared_vhost(),
        with_logger("", LOG),
        with_logger("", LOG),
    );
    let worker = away.worker(&vhost.url(), &["--threads", "2", "--bots", "bots.toml"]);
    let command = format!(
        "submit --bots bots.toml {GRID} --first logger --second logger,random --broker {}",
        vhost.url()
    );
    let twin = greedy_twin(&home, GRID);
    assert_eq!(digests(&home.json(&words(&command))), digests(&twin));
    // The examples' two, and the logger with and without its log.
    worker.wait_for_log("bots=4");
    assert_eq!(digests(&home.json(&words(&command))), digests(&twin));
}

#[test]
fn a_sandboxed_bot_keeps_its_hash_and_reads_only_its_files() {
    let declared =
        |name, keys| format!("[bots.{name}]\ncommand = ['python3', 'nosy.py']\n{keys}\n");
    let sandbox = classroom(&(declared("free", "") + &declared("confined", "sandbox = true")));
    let secret = sandbox.write("secret", "");
    sandbox.write(
        "nosy.py",
        script("", &format!("if turn['game'] == 1: open({secret:?})")),
    );
    let seat = |bot| {
        let report = sandbox.json(&words(&format!(
            "submit --bots bots.toml {GRID} --first {bot} --second greedy"
        )));
        report["cells"][0]["seats"][0].clone()
    };
    let [free, confined] = ["free", "confined"].map(seat);
    assert_eq!(free["bot_hash"], confined["bot_hash"]);
    assert_eq!([&free["forfeits"], &confined["forfeits"]], [0, 1]);
    let both = sandbox.json(&words(&format!(
        "submit --bots bots.toml {GRID} --first free,confined --second greedy --threads 1"
    )));
    assert_eq!(
        [0, 1].map(|cell| &both["cells"][cell]["seats"][0]["forfeits"]),
        [0, 1]
    );
}

/// How the fingerprints of `a`, with this command, and of `b` take a change to one file.
fn likeness(command: &str, files: &[(&str, &str)], changed: &str) -> [Likeness; 2] {
    let sandbox = Sandbox::new();
    let other = "[bots.b]\ncommand = ['java', '-cp', 'classes', 'B']";
    sandbox.write(
        "bots.toml",
        format!("[bots.a]\ncommand = {command}\n{other}"),
    );
    sandbox.write("classes/B.class", "\0");
    for (name, text) in files {
        sandbox.write(name, text);
    }
    sandbox.write(changed, "before");
    let before = registry_of(&sandbox).fingerprints();
    sandbox.write(changed, "afterwards");
    let after = registry_of(&sandbox).fingerprints();
    ["a", "b"].map(|bot| Likeness::of(&before[bot], &after[bot]))
}

#[test]
fn a_fingerprint_covers_what_a_bot_uses_and_nothing_of_another_bots() {
    let python = "['python3', 'a.py']";
    for (command, files, changed) in [
        (python, &[("a.py", "import json, utils")][..], "utils.py"),
        (
            python,
            &[("a.py", "from lib.one import f"), ("lib/one.py", "")],
            "lib/two.py",
        ),
        (
            python,
            &[("a.py", "import one"), ("one.py", "open('my book.txt')")],
            "my book.txt",
        ),
        (
            python,
            &[("a.py", "open(f'data/{size}.csv')")],
            "data/32.csv",
        ),
        (
            "['python3', 'own/a.py']",
            &[("own/a.py", "")],
            "own/deep/weights.bin",
        ),
        (
            "['node', 'a.js']",
            &[("a.js", "const f = require('./utils');")],
            "utils.js",
        ),
        ("['sh', '-c', 'python3 a.py 2>> errors.txt']", &[], "a.py"),
        ("['sh', '-c', 'cd own && python3 a.py']", &[], "own/a.py"),
        (
            python,
            &[("a.py", "json.load(open('book.json'))['w']")],
            "book.json",
        ),
        (
            "['node', 'a.mjs']",
            &[("a.mjs", "import {\n  f,\n} from './utils';")],
            "utils.js",
        ),
        ("['sh', 'a.sh']", &[("a.sh", "exec python3 a.py")], "a.py"),
        ("['java', 'A']", &[], "A.class"),
        (
            "['java', '-cp', 'classes', 'A']",
            &[("classes/A.class", "\0\x03A$1\x01")],
            "classes/A$1.class",
        ),
        (
            "['java', '-cp', 'a.jar:lib/*', 'A']",
            &[("a.jar", "")],
            "lib/more.jar",
        ),
        ("['./a']", &[("a", "\0book.dat\0")], "book.dat"),
    ] {
        assert_eq!(
            likeness(command, files, changed),
            [Likeness::Changed, Likeness::Same],
            "{command} {changed}"
        );
    }
}

#[test]
fn a_fingerprint_leaves_out_what_runs_write_and_doubts_the_rest() {
    let files = [("own/a.py", "open('own/moves.txt', 'a')")];
    for (changed, expected) in [
        ("own/moves.txt", Likeness::Same),
        ("own/log.txt", Likeness::Same),
        ("own/report.html", Likeness::Same),
        ("cake.db-wal", Likeness::Same),
        ("unnamed.csv", Likeness::NearbyChange),
    ] {
        assert_eq!(
            likeness("['python3', 'own/a.py']", &files, changed),
            [expected; 2],
            "{changed}"
        );
    }
    let many: Vec<String> = (0..2001)
        .map(|number| format!("photos/{number}.jpg"))
        .collect();
    let mut files: Vec<_> = many.iter().map(|name| (&**name, "")).collect();
    files.push(("a.py", "import utils"));
    assert_eq!(
        likeness("['python3', 'a.py']", &files, "utils.py"),
        [Likeness::Changed, Likeness::TooManyFiles]
    );
}

#[test]
fn reuse_plays_a_bot_again_whose_helper_has_changed_and_says_what_it_cannot_know() {
    let sandbox = classroom("[bots.helped]\ncommand = ['python3', 'helped.py']");
    sandbox.write("helped.py", script("from utils import max", ""));
    sandbox.write("utils.py", "max = min");
    let submit = |flags: &str| {
        let output = sandbox.run(&words(&format!(
            "submit --bots bots.toml {GRID} --first helped,py-greedy --second random --format json {flags}"
        )));
        let (told, report) = (output.stderr.clone(), output.json());
        (told, digests(&report)[0] == digests(&report)[1])
    };
    assert!(!submit("").1);
    for format in ["json", "csv", "html", "txt"] {
        sandbox
            .run(&["report", "last", "--output", &format!("report.{format}")])
            .success();
    }
    let (told, _) = submit("--reuse last");
    assert!(
        told.contains("2 of 2 cells") && !told.contains("WARN"),
        "{told}"
    );
    sandbox.write("utils.py", "max = max");
    let (told, is_greedy) = submit("--reuse last");
    assert!(
        is_greedy && told.contains("1 of 2 cells") && told.contains("playing bot `helped` again"),
        "{told}"
    );
    sandbox.write("weights.bin", "1");
    let (told, _) = submit("--reuse last");
    assert!(
        told.contains("2 of 2 cells") && told.contains("bots `helped` and `py-greedy`"),
        "{told}"
    );
}

#[test]
fn a_run_without_fingerprints_is_reused_with_a_doubt_that_names_its_programs() {
    let sandbox = classroom("");
    let store = Store::open(&sandbox.db()).unwrap();
    let mut resolver = PlayerResolver::with_bots_file(sandbox.path().join("bots.toml")).unwrap();
    let grid = Grid::default()
        .strategies(["py-greedy", "wasm-minimax"])
        .games(1);
    let plan = grid.resolve(&mut resolver).unwrap();
    let mut released = plan.clone();
    for origin in released.origins.values_mut() {
        origin.fingerprint = None;
    }
    let run = Run::create(&store, released, &resolver, Default::default()).unwrap();
    let id = run.key().id.clone();
    run.play(&Executor::threads(1).unwrap(), &StopToken::new(), |_| ())
        .unwrap();
    let reuse = reuse::find(&store, &id, &plan).unwrap();
    let doubts = reuse.doubts();
    assert_eq!((reuse.cells(), reuse.changes(), doubts.len()), (4, None, 1));
    assert!(doubts[0].contains("of bot `py-greedy` from"), "{doubts:?}");
}
