//! What the tests of this folder share.

use cake_tests::{PATIENCE, Process, Sandbox, SlowBot, binary, wait_for, wait_until};
use serde_json::Value;
use std::sync::LazyLock;

/// 800 batches: over a minute for a slow worker, so that a fault strikes in mid-run, and a moment for a real one.
pub const GRID: &[&str] = &["--games", "500", "--batch-games", "10", "--cost-games", "0"];
pub const GAMES: u64 = 8000;
/// One cell of a [`SlowBot`], with a game in each batch.
pub const BOT_GRID: &[&str] = &[
    "--first=slow",
    "--second=greedy",
    "--slices=4",
    "--batch-games=1",
];

pub const GREEDY_ENTRY: &str =
    "def choose(turn):\n    return max(turn.legal, key=turn.cake.__getitem__)\n";

static CLEAN_DIGEST: LazyLock<Value> =
    LazyLock::new(|| local_digest(&["submit", "--grid", "paper"]));

/// A store, and the broker that its coordinators and workers use.
pub struct Cluster {
    pub sandbox: Sandbox,
    pub url: String,
}

impl Cluster {
    pub fn new(url: String) -> Cluster {
        Cluster {
            sandbox: Sandbox::new(),
            url,
        }
    }

    pub fn on_broker(&self, args: &[&str]) -> Process {
        self.sandbox.spawn(
            self.sandbox
                .coordinator(&[args, &["--broker", &self.url, "--format", "json"]].concat()),
        )
    }

    /// Returns once the run is in the store.
    pub fn submit(&self, grid: &[&str]) -> Process {
        let submit = self.on_broker(&[&["submit"], grid].concat());
        submit.wait_for_log("INFO run ");
        submit
    }

    pub fn submit_bot(&self, bot: &SlowBot, games: &str) -> Process {
        self.submit(&[BOT_GRID, &[&bot.quick(), "--games", games]].concat())
    }

    /// Writes `NAME.wasm`, a bot of `bytes` bytes that no other name shares. Gives its path.
    pub fn write_module(&self, name: &str, bytes: usize) -> String {
        let text = format!(
            r#"(module (memory (export "memory") 1)
                (func (export "begin") (param i32 i32 i64) (result i32) i32.const 0)
                (func (export "choose") (param i32 i32) (result i32) local.get 0)
                (@custom "{name}" "{}"))"#,
            "x".repeat(bytes - 200)
        );
        self.write_entry(&format!("{name}.wasm"), wat::parse_str(text).unwrap())
    }

    /// Gives its path.
    pub fn write_entry(&self, name: &str, contents: impl AsRef<[u8]>) -> String {
        self.sandbox.write(name, contents).display().to_string()
    }

    pub fn worker(&self) -> Process {
        self.worker_with(&[])
    }

    pub fn worker_with(&self, flags: &[&str]) -> Process {
        let flags = [&["--threads", "1"], flags].concat();
        connected(self.sandbox.worker(&self.url, &flags))
    }

    pub fn start_faulty(&self, fault: &str, flags: &[&str]) -> Process {
        let mut command = self.sandbox.command(binary("faulty-worker"));
        command
            .env("FAULT", fault)
            .args(["--broker", &self.url])
            .args(flags);
        self.sandbox.spawn(command)
    }

    pub fn faulty(&self, fault: &str) -> Process {
        connected(self.start_faulty(fault, &["--threads=1"]))
    }

    pub fn status(&self) -> Value {
        self.sandbox.json(&["status", "last"])
    }

    pub fn count(&self, key: &str) -> u64 {
        self.status()[key].as_u64().unwrap()
    }

    pub fn wait_for_progress(&self) {
        let before = self.count("games");
        wait_until("more games are recorded", PATIENCE, || {
            self.count("games") > before
        });
    }

    /// Lets a real worker finish the run, which must then equal a clean local one.
    pub fn finish(&self, coordinator: &Process) -> Value {
        let _worker = self.worker();
        assert_clean(coordinator.finish(PATIENCE).json())
    }
}

/// Of the same command on local threads.
pub fn local_digest(command: &[&str]) -> Value {
    Sandbox::new().json(command)["digest"].take()
}

/// Checks the report of a run of [`BOT_GRID`] against local threads.
#[track_caller]
pub fn assert_bot_run_is_clean(report: &Value, bot: &SlowBot, games: &str) {
    let bots = bot.quick();
    let command = [&["submit"], BOT_GRID, &[&bots, "--games", games]].concat();
    assert_eq!(report["digest"], local_digest(&command));
}

/// Does `action`, and waits until `process` has logged `text` once more.
#[track_caller]
pub fn wait_for_more(process: &Process, text: &str, action: impl FnOnce()) {
    let count = || process.stderr().matches(text).count();
    let before = count();
    action();
    wait_until(text, PATIENCE, || {
        assert!(process.is_running(), "it ended before it logged {text:?}");
        count() > before
    });
}

/// Of 40 games of this bot, each a batch.
pub fn games_of(bot: &str) -> [&str; 6] {
    [
        "submit",
        "--first",
        bot,
        "--second=greedy",
        "--games=40",
        "--batch-games=1",
    ]
}

pub fn connected(worker: Process) -> Process {
    worker.wait_for_log("ready for jobs");
    worker
}

pub fn assert_clean(report: Value) -> Value {
    assert_eq!(
        (&report["status"], &report["digest"]),
        (&"complete".into(), &*CLEAN_DIGEST)
    );
    assert_eq!(report["games"], GAMES);
    let by_workers: u64 = report["workers"]
        .as_array()
        .unwrap()
        .iter()
        .map(|worker| worker["games"].as_u64().unwrap())
        .sum();
    assert_eq!(by_workers, GAMES);
    report
}

pub fn worker_id(worker: &Process) -> String {
    wait_for("the worker's id", PATIENCE, || {
        Some(
            worker
                .stderr()
                .split_once("worker=\"")?
                .1
                .split_once('"')?
                .0
                .to_owned(),
        )
    })
}

pub fn games_by(report: &Value, worker: &str) -> u64 {
    let row = report["workers"]
        .as_array()
        .unwrap()
        .iter()
        .find(|row| row["id"] == worker);
    row.map_or(0, |row| row["games"].as_u64().unwrap())
}
