//! What a bot's game costs, and what a second worker gives a slow bot.

mod entries;
mod module;
mod speed;

use crate::timed_run::median_round;
use crate::{Result, table};
use cake_tests::{Broker, PATIENCE, Sandbox, repo_root};
use std::time::Instant;

pub fn run() -> Result<()> {
    speed::run()?;
    scaling()?;
    entries::round_robin()?;
    module::on_a_cluster()
}

fn example(name: &str) -> Result<String> {
    let path = repo_root().join("examples/bots").join(name);
    Ok(std::fs::read_to_string(path)?)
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

fn scaling() -> Result<()> {
    const GAMES: u32 = if cfg!(debug_assertions) { 60 } else { 300 };
    table::heading(
        "Python's minimax against `greedy` on 200 slices, over RabbitMQ",
        &["one-thread workers", "games a second", "ratio"],
    );
    let sandbox = Sandbox::new();
    sandbox.write("minimax.py", example("minimax.py")?);
    sandbox.write(
        "bots.toml",
        "[bots.slow]\ncommand = ['python3', 'minimax.py']\n",
    );
    let broker = Broker::start();
    let seconds_for = |games: u32| {
        let flags = "--bots bots.toml --first slow --second greedy --slices 200";
        submit(
            &sandbox,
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
    Ok(())
}
