//! What a game costs with `greedy` in each language and form, each beside its baseline.

use super::submit;
use crate::{Result, table};
use cake_game::{CakeKind, Referee, Seat, Shape, seat_seed};
use cake_tests::{Output, Sandbox};
use rustix::thread::{CpuSet, sched_getcpu, sched_setaffinity};
use serde_json::{Value, json};
use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::time::Instant;

const SLICES: usize = 32;
const VALUES: &str = "uniform:1..100";
const ROUNDS: usize = 5;
/// A debug build only shows that the benchmark works.
const FEWER: u64 = if cfg!(debug_assertions) { 100 } else { 1 };

const FILES: [(&str, &str); 7] = [
    ("lines.c", include_str!("greedy/lines.c")),
    (
        "single.py",
        include_str!("../../../examples/bots/choose.py"),
    ),
    (
        "many.py",
        concat!(
            "INTERLEAVE_GAMES = True\n",
            include_str!("../../../examples/bots/choose.py")
        ),
    ),
    ("many.c", include_str!("greedy/many.c")),
    ("many.cpp", include_str!("greedy/many.cpp")),
    ("many.rs", include_str!("greedy/many.rs")),
    ("Many.java", include_str!("greedy/Many.java")),
];
const BOTS_FILE: &str = "[bots.unconfined]\ncommand = ['./lines']\nsandbox = false\n";

/// The name of the one timing that is not a run.
const BARE: &str = "bare round trips";
const PYTHON: &str = "Python `choose`, interleaved";
const C: &str = "C `choose`, interleaved";

struct Row {
    title: &'static str,
    flags: &'static str,
    /// So many games take a second or two.
    games: u64,
    /// The row is compared with the sum of these timings.
    baseline: &'static [&'static str],
    /// The largest ratio that meets the target, if there is one.
    target: Option<f64>,
}

const ROWS: [Row; 9] = [
    Row {
        title: "C program, line by line",
        flags: "--first lines.c --second greedy",
        games: 15_000,
        baseline: &[BARE],
        target: Some(2.0),
    },
    Row {
        title: "the same, unconfined",
        flags: "--bots bots.toml --first unconfined --second greedy",
        games: 15_000,
        baseline: &[BARE],
        target: Some(2.0),
    },
    Row {
        title: "Python `choose`, one game at a time",
        flags: "--first single.py --second greedy",
        games: 10_000,
        baseline: &[BARE],
        target: Some(3.0),
    },
    Row {
        title: PYTHON,
        flags: "--first many.py --second greedy",
        games: 150_000,
        baseline: &[BARE],
        target: None,
    },
    Row {
        title: C,
        flags: "--first many.c --second greedy",
        games: 1_500_000,
        baseline: &[PYTHON],
        target: Some(0.125),
    },
    Row {
        title: "C++ `choose`, interleaved",
        flags: "--first many.cpp --second greedy",
        games: 1_500_000,
        baseline: &[PYTHON],
        target: Some(0.125),
    },
    Row {
        title: "Rust `choose`, interleaved",
        flags: "--first many.rs --second greedy",
        games: 1_500_000,
        baseline: &[PYTHON],
        target: Some(0.125),
    },
    Row {
        title: "Java `choose`, interleaved",
        flags: "--first Many.java --second greedy",
        games: 600_000,
        baseline: &[PYTHON],
        target: Some(1.0),
    },
    Row {
        title: "Python against C, both interleaved",
        flags: "--first many.py --second many.c",
        games: 150_000,
        baseline: &[PYTHON, C],
        target: Some(1.0),
    },
];

/// The microseconds of a game in one round, by title.
type Timings = HashMap<&'static str, f64>;

pub fn run() -> Result<()> {
    let sandbox = Sandbox::new();
    for (name, source) in FILES {
        sandbox.write(name, source);
    }
    sandbox.write("bots.toml", BOTS_FILE);
    let mut compiler = sandbox.command("cc");
    Output::of(compiler.args(["-O2", "-o", "lines", "lines.c"])).success();
    check_games(&sandbox)?;
    let requests = requests(10_000 / FEWER)?;
    let rounds: Result<Vec<Timings>> = (0..ROUNDS).map(|_| round(&sandbox, &requests)).collect();
    let mut rounds = rounds?;
    table::heading(
        "`greedy` as a bot on 32 slices, on one thread (the round of the median ratio)",
        &["bot", "a game", "baseline", "its game", "ratio", "target"],
    );
    for row in &ROWS {
        let baseline =
            |timings: &Timings| -> f64 { row.baseline.iter().map(|title| timings[title]).sum() };
        let ratio = |timings: &Timings| timings[row.title] / baseline(timings);
        rounds.sort_by(|a, b| ratio(a).total_cmp(&ratio(b)));
        let median = &rounds[ROUNDS / 2];
        table::row(&[
            row.title.to_owned(),
            format!("{:.2} µs", median[row.title]),
            row.baseline.join(" + "),
            format!("{:.2} µs", baseline(median)),
            format!("{:.3}×", ratio(median)),
            (row.target).map_or(String::new(), |most| format!("at most {most}×")),
        ]);
    }
    Ok(())
}

fn report(sandbox: &Sandbox, flags: &str, games: u64) -> Value {
    let grid = format!("--slices {SLICES} --values {VALUES} --games {games} --threads 1");
    submit(sandbox, &format!("{flags} {grid}")).1
}

/// A bot that played other games, or forfeited them, would be timed for nothing.
fn check_games(sandbox: &Sandbox) -> Result<()> {
    let digest = |flags| report(sandbox, flags, 2_000)["cells"][0]["digest"].take();
    let expected = digest("--first greedy --second greedy");
    match ROWS.iter().find(|row| digest(row.flags) != expected) {
        Some(row) => Err(format!("{} does not play as greedy does", row.title).into()),
        None => Ok(()),
    }
}

/// A run's own wall time holds its bot's start and the storing of its games, but no compiling.
fn round(sandbox: &Sandbox, requests: &[String]) -> Result<Timings> {
    let bare = std::thread::scope(|scope| scope.spawn(|| bare_micros(sandbox, requests)).join());
    let bare = bare.map_err(|_| "the bare round trips failed")??;
    let mut timings = Timings::from([(BARE, bare)]);
    for row in &ROWS {
        let games = row.games / FEWER;
        let seconds = report(sandbox, row.flags, games)["wall_seconds"].as_f64();
        let seconds = seconds.ok_or("the report has no wall time")?;
        timings.insert(row.title, seconds * 1e6 / games as f64);
    }
    Ok(timings)
}

/// The time of a game's round trips to the C program. It binds this thread and the program to one CPU.
fn bare_micros(sandbox: &Sandbox, requests: &[String]) -> std::io::Result<f64> {
    let mut cpu = CpuSet::new();
    cpu.set(sched_getcpu());
    sched_setaffinity(None, &cpu)?;
    let mut command = sandbox.command(sandbox.path().join("lines"));
    let mut child = (command.stdin(Stdio::piped()).stdout(Stdio::piped())).spawn()?;
    let pipes = child.stdin.take().zip(child.stdout.take());
    let (mut stdin, stdout) = pipes.ok_or(std::io::ErrorKind::BrokenPipe)?;
    let mut stdout = BufReader::new(stdout);
    let mut answer = String::new();
    stdout.read_line(&mut answer)?;
    let began = Instant::now();
    for request in requests {
        stdin.write_all(request.as_bytes())?;
        answer.clear();
        stdout.read_line(&mut answer)?;
    }
    let seconds = began.elapsed().as_secs_f64();
    drop(stdin);
    child.wait()?;
    let games = requests.len() / (SLICES / 2);
    Ok(seconds * 1e6 / games as f64)
}

/// The lines that a first player reads, made beforehand so that they cost the baseline nothing.
fn requests(games: u64) -> Result<Vec<String>> {
    let kind = CakeKind::new(Shape::Ring, SLICES, VALUES.parse()?)?;
    let mut lines = Vec::new();
    for game in 0..games {
        let cake = kind.cake(1, game);
        let mut referee = Referee::new(&cake, Shape::Ring);
        while !referee.is_over() {
            let position = referee.position();
            let legal: Vec<usize> = position.legal().collect();
            if position.turn() == Seat::First {
                let request = json!({
                    "cake": cake,
                    "shape": "ring",
                    "moves": position.moves(),
                    "legal": legal,
                    "game": game,
                    "seed": seat_seed(1, game, Seat::First),
                });
                lines.push(format!("{request}\n"));
            }
            referee.take(legal[0])?;
        }
    }
    Ok(lines)
}
