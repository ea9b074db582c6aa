//! What a bot's move costs beyond the pipe, and what a second worker gives a slow bot.

mod entries;
mod module;

use crate::timed_run::median_round;
use crate::{Result, c_bot, table};
use cake_game::{CakeKind, Referee, Seat, Shape, seat_seed};
use cake_proto::{Cakes, Job, JobKind, Player, Ticket};
use cake_runner::bots::{Arena, BotRegistry};
use cake_runner::matchup::Matchup;
use cake_tests::{Broker, PATIENCE, Sandbox, repo_root};
use serde_json::json;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::sync::Arc;
use std::time::{Duration, Instant};

const SLICES: usize = 32;
const VALUES: &str = "uniform:1..100";
const GAMES_A_ROUND: u64 = 200;
const ROUNDS: usize = 15;

const BOTS: [(&str, &[&str]); 3] = [
    ("c", &["./quickest"]),
    ("python", &["python3", "greedy.py"]),
    ("slow", &["python3", "minimax.py"]),
];

pub fn run() -> Result<()> {
    let sandbox = with_bots()?;
    overhead(&sandbox)?;
    scaling(&sandbox);
    entries::function()?;
    entries::round_robin()?;
    module::on_a_cluster()
}

/// The seconds of a whole `submit`, and its report.
fn submit(sandbox: &Sandbox, flags: &str) -> (f64, serde_json::Value) {
    let line = format!("submit --format json {flags}");
    let start = Instant::now();
    let output = sandbox
        .spawn(sandbox.coordinator(&line.split(' ').collect::<Vec<_>>()))
        .finish(10 * PATIENCE);
    (start.elapsed().as_secs_f64(), output.json())
}

fn with_bots() -> Result<Sandbox> {
    let sandbox = Sandbox::new();
    for script in ["greedy.py", "minimax.py"] {
        sandbox.write(
            script,
            std::fs::read(repo_root().join("examples/bots").join(script))?,
        );
    }
    c_bot::compile(&sandbox, "quickest", Duration::ZERO);
    sandbox.write(
        "bots.toml",
        BOTS.map(|(name, command)| format!("[bots.{name}]\ncommand = {command:?}\n"))
            .concat(),
    );
    Ok(sandbox)
}

fn overhead(sandbox: &Sandbox) -> Result<()> {
    table::heading(
        "A bot's move, against `greedy` on 32 slices (median of alternating rounds)",
        &["bot", "bare pipe round trip", "in a run", "ratio"],
    );
    let registry = Arc::new(BotRegistry::open(sandbox.path().join("bots.toml"))?);
    let mut arena = Arena::new(registry.clone());
    let requests = requests()?;
    for (name, command) in &BOTS[..2] {
        let job = job(registry.player(name).ok_or("no such bot")??.player);
        let matchup = Matchup::of(&job);
        let mut child = sandbox
            .command(command[0])
            .args(&command[1..])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let (mut stdin, stdout) = child
            .stdin
            .take()
            .zip(child.stdout.take())
            .ok_or("no pipes")?;
        let (mut stdout, mut answer) = (BufReader::new(stdout), String::new());
        stdout.read_line(&mut answer)?;
        let mut rounds = [Vec::new(), Vec::new()];
        for _ in 0..ROUNDS {
            let start = Instant::now();
            for request in &requests {
                stdin.write_all(request.as_bytes())?;
                answer.clear();
                stdout.read_line(&mut answer)?;
            }
            rounds[0].push(start.elapsed());
            let start = Instant::now();
            let finished = arena.play(&matchup)?.side.tally.finished_games();
            rounds[1].push(start.elapsed());
            if finished < GAMES_A_ROUND {
                return Err(format!("bot {name} forfeited a game").into());
            }
        }
        drop(stdin);
        child.wait()?;
        let [bare, ours] = rounds.map(|mut times| {
            times.sort();
            times[ROUNDS / 2].as_secs_f64() * 1e6 / requests.len() as f64
        });
        table::row(&[
            name.to_string(),
            format!("{bare:.1} µs"),
            format!("{ours:.1} µs"),
            format!("{:.2}×", ours / bare),
        ]);
    }
    Ok(())
}

/// As many lines as a first player reads in a round, made beforehand so that they cost the baseline nothing.
fn requests() -> Result<Vec<String>> {
    let kind = CakeKind::new(Shape::Ring, SLICES, VALUES.parse()?)?;
    let mut lines = Vec::new();
    for game in 0..GAMES_A_ROUND {
        let cake = kind.cake(1, game);
        let mut referee = Referee::new(&cake, Shape::Ring);
        while !referee.is_over() {
            let position = referee.position();
            let legal: Vec<usize> = position.legal().collect();
            if position.turn() == Seat::First {
                let seed = seat_seed(1, game, Seat::First);
                let request = json!({"cake": cake, "shape": "ring", "moves": position.moves(), "legal": legal, "game": game, "seed": seed});
                lines.push(format!("{request}\n"));
            }
            referee.take(legal[0])?;
        }
    }
    Ok(lines)
}

fn job(bot: Player) -> Job {
    Job {
        ticket: Ticket {
            run: "bench".into(),
            plan: 0,
            batch: 0,
            cell: 0,
            games: 0..GAMES_A_ROUND,
        },
        seed: 1,
        shape: "ring".into(),
        cakes: Cakes::Generated {
            slices: SLICES as u32,
            values: VALUES.into(),
        },
        players: [bot, Player::builtin("greedy")],
        kind: JobKind::Games,
        engine: "auto".into(),
        regret: false,
        cost_games: 0,
        alone: false,
        hides_bot_names: false,
    }
}

fn scaling(sandbox: &Sandbox) {
    const GAMES: u32 = if cfg!(debug_assertions) { 60 } else { 300 };
    table::heading(
        "Python's minimax against `greedy` on 200 slices, over RabbitMQ",
        &["one-thread workers", "games a second", "ratio"],
    );
    let broker = Broker::start();
    let seconds_for = |games: u32| {
        let flags = "--bots bots.toml --first slow --second greedy --slices 200";
        submit(
            sandbox,
            &format!("{flags} --games {games} --broker {}", broker.url()),
        )
        .0
    };
    let worker = || {
        let flags = ["--threads", "1", "--bots", "bots.toml"];
        let worker = sandbox.worker(&broker.url(), &flags);
        worker.wait_for_log("ready for jobs");
        worker
    };
    let round = |_| {
        let mut workers = Vec::new();
        [(); 2].map(|()| {
            workers.push(worker());
            f64::from(GAMES) / seconds_for(GAMES)
        })
    };
    let rates = median_round((0..5).map(round).collect());
    for (count, rate) in (1..).zip(rates) {
        table::row(&[
            format!("{count}"),
            format!("{rate:.0}"),
            format!("{:.2}×", rate / rates[0]),
        ]);
    }
}
