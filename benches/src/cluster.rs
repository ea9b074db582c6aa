//! Coordinator, workers and a real broker, all on this machine.

use crate::c_bot;
use crate::table::{heading, row};
use crate::timed_run::{TimedRun, best_rates, cpu_seconds_of};
use cake_tests::{Broker, Output, Process, Sandbox, repo_root, tool};
use std::time::Duration;

const CROWD: usize = 200;
const SLEEP_A_MOVE: Duration = Duration::from_millis(50);
/// On eight slices.
const MOVES_A_GAME: f64 = 4.0;

pub fn run() -> Result<(), String> {
    let (broker, sandbox) = (Broker::start(), Sandbox::new());
    let url = broker.url();
    let pair = workers(&sandbox, &url, 2, &[]);
    against_celery(&broker, &pair)?;

    heading(
        "Two one-thread workers against `--threads 2`",
        &["games a second, threads", "workers", "share"],
    );
    let grid = "--games=16000000";
    let [local, remote] = best_rates(2, [&[grid, "--threads", "2"], &[grid, "--broker", &url]])?;
    row(&[
        format!("{local:.3e}"),
        format!("{remote:.3e}"),
        format!("{:.1}%", 100.0 * remote / local),
    ]);

    heading(
        "A run of 10¹⁰ games (greedy, 4 slices)",
        &["time", "coordinator's peak memory", "store"],
    );
    let long = TimedRun::of(&[
        "--strategies",
        "greedy",
        "--slices",
        "4",
        "--games",
        "10000000000",
        "--broker",
        &url,
    ])?;
    row(&[
        format!("{:.0} s", long.seconds),
        format!("{:.0} MB", long.peak_megabytes),
        format!("{:.2} MB", long.store_megabytes),
    ]);
    drop(pair);
    crowd(&sandbox, &url)
}

fn workers(sandbox: &Sandbox, url: &str, count: usize, flags: &[&str]) -> Vec<Process> {
    let workers: Vec<Process> = (0..count)
        .map(|_| sandbox.worker(url, &[&["--threads", "1"], flags].concat()))
        .collect();
    workers
        .iter()
        .for_each(|worker| worker.wait_for_log("ready for jobs"));
    workers
}

fn against_celery(broker: &Broker, workers: &[Process]) -> Result<(), String> {
    let broker_pid: u32 = broker
        .ctl(&["eval", "list_to_integer(os:getpid())."])
        .trim()
        .parse()
        .map_err(|_| "the broker gave no pid")?;
    let cpu_now = || {
        [vec![broker_pid], workers.iter().map(Process::pid).collect()]
            .map(|pids| pids.into_iter().filter_map(cpu_seconds_of).sum::<f64>())
    };
    heading(
        "One-game batches against Celery",
        &[
            "Celery, jobs a second",
            "ours",
            "ratio",
            "CPU a batch: coordinator",
            "broker",
            "worker",
        ],
    );
    for _ in 0..3 {
        let mut baseline = std::process::Command::new(tool("celery/bin/python"));
        baseline
            .arg(repo_root().join("benches/celery_baseline.py"))
            .env("BASELINE_BROKER", broker.url());
        let celery: f64 = Output::of(baseline)
            .success()
            .trim()
            .parse()
            .map_err(|_| "the Celery baseline gave no rate")?;
        let before = cpu_now();
        let ours = TimedRun::of(&[
            "--games",
            "4000",
            "--batch-games",
            "1",
            "--cost-games",
            "0",
            "--broker",
            &broker.url(),
        ])?;
        let after = cpu_now();
        let a_batch = |seconds: f64| format!("{:.0} µs", 1e6 * seconds / ours.games);
        row(&[
            format!("{celery:.0}"),
            format!("{:.0}", ours.games_a_second()),
            format!("{:.1}×", ours.games_a_second() / celery),
            a_batch(ours.cpu_seconds),
            a_batch(after[0] - before[0]),
            a_batch(after[1] - before[1]),
        ]);
    }
    Ok(())
}

fn crowd(sandbox: &Sandbox, url: &str) -> Result<(), String> {
    c_bot::compile(sandbox, "sleeper", SLEEP_A_MOVE);
    let bots = sandbox.write("bots.toml", "[bots.sleeper]\ncommand = [\"./sleeper\"]\n");
    let bots = format!("--bots={}", bots.display());
    let _crowd = workers(sandbox, url, CROWD, &[&bots]);
    let run = TimedRun::of(&[
        &bots,
        "--first=sleeper",
        "--second=greedy",
        "--slices=8",
        "--games=60000",
        "--broker",
        url,
    ])?;
    let ideal = CROWD as f64 / (MOVES_A_GAME * SLEEP_A_MOVE.as_secs_f64());
    heading(
        "200 one-thread workers and a bot that sleeps",
        &["games a second, ideal", "reached", "share"],
    );
    row(&[
        format!("{ideal:.0}"),
        format!("{:.0}", run.games_a_second()),
        format!("{:.1}%", 100.0 * run.games_a_second() / ideal),
    ]);
    Ok(())
}
