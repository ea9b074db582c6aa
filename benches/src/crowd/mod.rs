//! Up to a thousand workers on one broker, kept busy by a bot that sleeps.

pub mod worker;

use crate::Result;
use crate::c_bot;
use crate::cluster::{Cluster, Load};
use crate::table::{heading, row};
use crate::timed_run::cpu_seconds_of;
use cake_tests::{Process, binary, wait_until};
use std::time::Duration;

#[derive(Clone, Copy, Debug)]
enum Bot {
    Program,
    Function,
}

/// The kind of bot, the count of workers, and the ideal lengths of their runs in seconds.
const RUNS: [(Bot, usize, &[f64]); 3] = [
    (Bot::Function, 1000, &[3.0, 60.0, 180.0]),
    (Bot::Program, 200, &[60.0]),
    (Bot::Program, 1000, &[60.0]),
];
/// A game has two slices, so the bot moves once. Six games fill a large cluster's batch.
const GAME: Duration = Duration::from_millis(240);
/// Workers that start at once. Many more would wait so long for the broker that they gave up.
const STARTED_AT_ONCE: usize = worker::IN_A_PROCESS;
/// For the broker to tidy up after the last run, or the workers' start.
const PAUSE: Duration = Duration::from_secs(10);

pub fn run() -> Result<()> {
    heading(
        "One-thread workers and a bot that sleeps",
        &[
            "bot",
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
    for (bot, count, lengths) in RUNS {
        let cluster = Cluster::start()?;
        c_bot::compile(&cluster.sandbox, "sleeper", GAME);
        let bots =
            "[bots.sleeper]\ncommand = ['./sleeper']\ndeterministic = true\nsandbox = false\n";
        let bots = format!(
            "--bots={}",
            cluster.sandbox.write("bots.toml", bots).display()
        );
        let mut processes = Vec::new();
        for _ in 0..count / STARTED_AT_ONCE {
            processes.extend(start_workers(&cluster, bot, &bots)?);
        }
        for &ideal in lengths {
            std::thread::sleep(PAUSE);
            let name = format!("{bot:?}").to_lowercase();
            row(&[
                vec![name],
                measure(&cluster, &processes, count, &bots, ideal)?,
            ]
            .concat());
        }
    }
    Ok(())
}

fn start_workers(cluster: &Cluster, bot: Bot, bots: &str) -> Result<Vec<Process>> {
    let own = std::env::current_exe()?;
    Ok(match bot {
        Bot::Program => cluster.workers(&binary("worker"), &[bots], STARTED_AT_ONCE),
        Bot::Function => {
            let processes = cluster.workers(&own, &[worker::COMMAND, bots], 1);
            let ready = || processes[0].stderr().matches("ready for jobs").count();
            wait_until("all its workers are ready", Duration::from_secs(60), || {
                ready() == worker::IN_A_PROCESS
            });
            processes
        }
    })
}

fn measure(
    cluster: &Cluster,
    processes: &[Process],
    workers: usize,
    bots: &str,
    ideal: f64,
) -> Result<Vec<String>> {
    let workers_cpu = || {
        let each = processes
            .iter()
            .map(|process| cpu_seconds_of(process.pid()));
        each.sum::<Option<f64>>().ok_or("a worker has gone")
    };
    let games = (ideal * workers as f64 / GAME.as_secs_f64()).round();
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
    Ok(vec![
        workers.to_string(),
        format!("{ideal:.0} s"),
        format!("{:.1} s", run.seconds),
        format!("{:.1}%", 100.0 * ideal / run.seconds),
        format!("{:.0}", run.batches / run.seconds),
        cores(broker_seconds),
        cores(run.cpu_seconds),
        cores(workers_cpu()? - before),
    ])
}
