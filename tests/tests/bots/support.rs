use cake_proto::{Cakes, Job, JobKind, Player, Ticket};
use cake_runner::bots::entry::Content;
use cake_runner::bots::{Arena, BotError, BotRegistry, Trust};
use cake_runner::identity::Identity;
use cake_runner::matchup::{Matchup, PlayedSide};
use cake_runner::runner::Runner;
use cake_tests::{Output, PATIENCE, Sandbox, repo_root, wait_for, wait_until};
use serde_json::Value;
use std::collections::BTreeMap;
use std::ops::Range;
use std::process::Command;
use std::sync::{Arc, LazyLock};

/// The interpreter itself: a version manager's `python3` takes many times as long to start.
static PYTHON: LazyLock<String> = LazyLock::new(|| {
    Output::of(Command::new("python3").args(["-c", "import sys; print(sys.executable)"])).success()
});

/// A folder with the example bots and `misfit.py`, whose `bots.toml` is the examples' and `more`.
pub fn classroom(more: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    for entry in repo_root()
        .join("examples/bots")
        .read_dir()
        .unwrap()
        .flatten()
        .filter(|entry| entry.path().is_file())
    {
        std::fs::copy(entry.path(), sandbox.path().join(entry.file_name())).unwrap();
    }
    sandbox.write("misfit.py", include_str!("misfit.py"));
    append(&sandbox, "bots.toml", more);
    sandbox
}

pub fn append(sandbox: &Sandbox, file: &str, text: &str) {
    sandbox.write(file, format!("{}\n{text}\n", sandbox.read(file)));
}

/// Declares an unconfined bot that is a Python script. `keys` are further lines of TOML.
pub fn add_script(sandbox: &Sandbox, name: &str, source: &str, keys: &str) {
    let command = [PYTHON.trim(), &format!("{name}.py")];
    sandbox.write(command[1], source);
    append(
        sandbox,
        "bots.toml",
        &format!("[bots.{name}]\ncommand = {command:?}\nsandbox = false\n{keys}"),
    );
}

/// Declares a `choose` function as a bot of the bots file, where it can have limits and leave files.
pub fn add_function(sandbox: &Sandbox, name: &str, source: &str, keys: &str) {
    let launcher = repo_root().join("crates/runner/src/bots/launchers/launcher.py");
    let command = [
        PYTHON.trim(),
        launcher.to_str().unwrap(),
        &format!("{name}.py"),
    ];
    sandbox.write(
        command[2],
        format!("print(file=open('starts', 'a'))\n{source}"),
    );
    append(
        sandbox,
        "bots.toml",
        &format!("[bots.{name}]\ncommand = {command:?}\nsandbox = false\n{keys}"),
    );
}

/// Declares the unconfined bot `misfit`. `arguments` are its script's, and `keys` further lines of TOML.
pub fn misfit(arguments: &str, keys: &str) -> String {
    let command: Vec<&str> = [PYTHON.trim(), "misfit.py"]
        .into_iter()
        .chain(words(arguments))
        .collect();
    format!("[bots.misfit]\ncommand = {command:?}\nsandbox = false\n{keys}\n")
}

pub fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().collect()
}

/// The classroom's bots file, with the modules that it names.
pub fn registry_of(sandbox: &Sandbox) -> Arc<BotRegistry> {
    let registry = BotRegistry::open(sandbox.path().join("bots.toml")).unwrap();
    for name in registry.names() {
        let bot = registry.player(&name).unwrap();
        if let Some(module @ Content::Module(_)) = bot.ok().and_then(|bot| bot.content) {
            registry.add_content(module, Trust::SandboxOnly);
        }
    }
    Arc::new(registry)
}

/// The registry's bot of this name, or else the built-in strategy.
pub fn player(registry: &BotRegistry, name: &str) -> Player {
    match registry.player(name) {
        Some(bot) => bot.unwrap().player,
        None => Player::builtin(name),
    }
}

pub fn runner_of(sandbox: &Sandbox) -> Runner {
    Runner::new(Identity::new(1), registry_of(sandbox))
}

/// Rings of 8 slices, none of whose values is an index. A name that is no bot's is a built-in's.
pub fn job(registry: &BotRegistry, players: [&str; 2], games: Range<u64>) -> Job {
    Job {
        ticket: Ticket {
            run: "run".into(),
            plan: 0,
            batch: 0,
            cell: 0,
            games,
        },
        seed: 1,
        rules: "ring".into(),
        cakes: Cakes::Generated {
            slices: 8,
            values: "uniform:100..200".into(),
        },
        players: players.map(|name| player(registry, name)),
        kind: JobKind::Games,
        engine: "auto".into(),
        regret: false,
        cost_games: 0,
        alone: false,
        hides_bot_names: false,
        is_last_resort: false,
        listed_sample: None,
    }
}

pub fn play(arena: &mut Arena, job: &Job) -> Result<PlayedSide, BotError> {
    arena.play(&Matchup::of(job))
}

pub fn counts<const N: usize>(by_reason: [(&str, u64); N]) -> BTreeMap<String, u64> {
    by_reason
        .map(|(reason, count)| (reason.to_owned(), count))
        .into()
}

/// Each cell's digest, in the report's order.
pub fn digests(report: &Value) -> Vec<&str> {
    let cells = report["cells"].as_array().unwrap();
    cells
        .iter()
        .map(|cell| cell["digest"].as_str().unwrap())
        .collect()
}

/// The processes of a `misfit` that acts `family`, once they are all there.
pub fn family(sandbox: &Sandbox) -> Vec<String> {
    let pids = wait_for("the bot's family", PATIENCE, || {
        std::fs::read_to_string(sandbox.path().join("pids")).ok()
    });
    let pids: Vec<String> = pids.split_whitespace().map(str::to_owned).collect();
    assert_eq!(pids.len(), 4);
    pids
}

pub fn is_alive(pid: &str) -> bool {
    std::fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
}

pub fn wait_for_deaths(pids: &[String]) {
    wait_until("the bot's family to end", PATIENCE, || {
        !pids.iter().any(|pid| is_alive(pid))
    });
}

pub const BEGIN: &str = r#"(func (export "begin") (param i32 i32 i64) (result i32) i32.const 0)"#;

/// A bot that runs `body` and then takes the left end.
pub fn left_after(body: &str) -> String {
    format!(
        r#"(memory (export "memory") 1) (global $moves (mut i32) (i32.const 0)) {BEGIN}
        (func $choose (export "choose") (param $start i32) (param $len i32) (result i32) {body} local.get $start)"#
    )
}

/// A classroom with the bot `module`, made of these fields of WebAssembly text.
pub fn with_module(fields: &str, limits: &str) -> Sandbox {
    let sandbox = classroom(&format!("[bots.module]\nwasm = 'module.wasm'\n{limits}"));
    sandbox.write(
        "module.wasm",
        wat::parse_str(format!("(module {fields})")).unwrap(),
    );
    sandbox
}
