//! Up to a thousand worker processes on one broker, kept busy by a bot that sleeps.

use crate::c_bot;
use crate::cluster::{Cluster, Load};
use crate::table::{heading, row};
use crate::timed_run::cpu_seconds_of;
use cake_tests::Process;
use std::time::Duration;

/// Each count of workers, with the ideal lengths of its runs in seconds.
const RUNS: [(usize, &[f64]); 2] = [(200, &[60.0]), (1000, &[3.0, 60.0, 180.0])];
/// A game has two slices, so the bot moves once. Six games fill a large cluster's batch.
const GAME: Duration = Duration::from_millis(240);
/// More would wait so long for the broker that they gave up.
const STARTED_AT_ONCE: usize = 20;
/// For the broker to tidy up after the last run, or the workers' start.
const PAUSE: Duration = Duration::from_secs(10);

pub fn run() -> Result<(), String> {
    let cluster = Cluster::start()?;
    c_bot::compile(&cluster.sandbox, "sleeper", GAME);
    let bots = "[bots.sleeper]\ncommand = [\"./sleeper\"]\ndeterministic = true\n";
    let bots = format!(
        "--bots={}",
        cluster.sandbox.write("bots.toml", bots).display()
    );
    heading(
        "One-thread workers and a bot that sleeps",
        &[
            "workers",
            "ideal time",
            "time",
            "share of the ideal",
            "batches a second",
            "cores: broker",
            "coordinator",
            "workers",
        ],
    );
    let mut workers = Vec::new();
    for (count, lengths) in RUNS {
        while workers.len() < count {
            workers.extend(cluster.workers(STARTED_AT_ONCE, &[&bots]));
        }
        for &ideal in lengths {
            std::thread::sleep(PAUSE);
            measure(&cluster, &workers, &bots, ideal)?;
        }
    }
    Ok(())
}

fn measure(cluster: &Cluster, workers: &[Process], bots: &str, ideal: f64) -> Result<(), String> {
    let workers_cpu = || {
        let each = workers.iter().map(|worker| cpu_seconds_of(worker.pid()));
        each.sum::<Option<f64>>().ok_or("a worker has gone")
    };
    let games = (ideal * workers.len() as f64 / GAME.as_secs_f64()).round();
    let before = workers_cpu()?;
    let Load {
        run,
        broker_seconds,
    } = cluster.submit(&[
        bots,
        "--first=sleeper",
        "--second=greedy",
        "--slices=2",
        &format!("--games={games}"),
    ])?;
    let cores = |seconds: f64| format!("{:.2}", seconds / run.seconds);
    row(&[
        workers.len().to_string(),
        format!("{ideal:.0} s"),
        format!("{:.1} s", run.seconds),
        format!("{:.1}%", 100.0 * ideal / run.seconds),
        format!("{:.0}", run.batches / run.seconds),
        cores(broker_seconds),
        cores(run.cpu_seconds),
        cores(workers_cpu()? - before),
    ]);
    Ok(())
}
