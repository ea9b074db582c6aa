//! Coordinator, workers and a real broker, all on this machine.

use crate::Result;
use crate::table::{heading, row};
use crate::timed_run::{TimedRun, cpu_seconds_of, paired_rates};
use cake_tests::{Broker, Output, Process, Sandbox, binary, repo_root, tool};
use std::path::Path;

pub struct Cluster {
    broker: Broker,
    broker_pid: u32,
    pub sandbox: Sandbox,
}

/// A run, with the CPU seconds that the broker spent meanwhile.
pub struct Load {
    pub run: TimedRun,
    pub broker_seconds: f64,
}

pub fn run() -> Result<()> {
    let cluster = Cluster::start()?;
    let _pair = cluster.workers(&binary("worker"), &[], 2);
    let Load {
        run,
        broker_seconds,
    } = against_celery(&cluster)?;
    heading(
        "What a one-game batch costs",
        &["batches a second", "coordinator's CPU", "broker's CPU"],
    );
    let micros = |seconds: f64| format!("{:.0} µs", 1e6 * seconds / run.batches);
    row(&[
        format!("{:.0}", run.batches / run.seconds),
        micros(run.cpu_seconds),
        micros(broker_seconds),
    ]);
    against_threads(&cluster)?;
    long_run(&cluster)
}

impl Cluster {
    pub fn start() -> Result<Cluster> {
        let broker = Broker::start();
        let pid = broker.ctl(&["eval", "list_to_integer(os:getpid())."]);
        Ok(Cluster {
            broker_pid: pid.trim().parse().map_err(|_| "the broker gave no pid")?,
            broker,
            sandbox: Sandbox::new(),
        })
    }

    pub fn workers(&self, program: &Path, args: &[&str], count: usize) -> Vec<Process> {
        let own_args = ["--threads", "1", "--broker", &self.broker.url()];
        let start =
            |_| (self.sandbox).spawn(self.sandbox.command(program).args(args).args(own_args));
        let workers: Vec<Process> = (0..count).map(start).collect();
        for worker in &workers {
            worker.wait_for_log("ready for jobs");
        }
        workers
    }

    pub fn submit(&self, flags: &[&str]) -> Result<Load> {
        let broker_cpu = || cpu_seconds_of(self.broker_pid).ok_or("the broker has gone");
        let before = broker_cpu()?;
        Ok(Load {
            run: TimedRun::of(&[flags, &["--broker", &self.broker.url()]].concat())?,
            broker_seconds: broker_cpu()? - before,
        })
    }

    fn celery_jobs_a_second(&self) -> Result<f64> {
        let mut baseline = std::process::Command::new(tool("celery/bin/python"));
        baseline
            .arg(repo_root().join("benches/celery_baseline.py"))
            .env("BASELINE_BROKER", self.broker.url());
        let rate = Output::of(baseline).success().trim().parse();
        rate.map_err(|_| "the Celery baseline gave no rate".into())
    }
}

/// Returns the round of the median ratio.
fn against_celery(cluster: &Cluster) -> Result<Load> {
    let mut rounds = Vec::new();
    for _ in 0..3 {
        let celery = cluster.celery_jobs_a_second()?;
        let ours = cluster.submit(&["--games=4000", "--batch-games=1", "--cost-games=0"])?;
        rounds.push((ours.run.games_a_second() / celery, celery, ours));
    }
    rounds.sort_by(|a, b| a.0.total_cmp(&b.0));
    heading(
        "One-game batches against Celery, in three rounds",
        &["Celery, jobs a second", "ours", "ratio"],
    );
    for (ratio, celery, ours) in &rounds {
        row(&[
            format!("{celery:.0}"),
            format!("{:.0}", ours.run.games_a_second()),
            format!("{ratio:.1}×"),
        ]);
    }
    Ok(rounds.swap_remove(1).2)
}

fn against_threads(cluster: &Cluster) -> Result<()> {
    heading(
        "Two one-thread workers against `--threads 2`",
        &["games a second, threads", "workers", "share"],
    );
    let (grid, url) = ("--games=4000000", cluster.broker.url());
    let [local, remote] = paired_rates([&[grid, "--threads", "2"], &[grid, "--broker", &url]])?;
    row(&[
        format!("{local:.3e}"),
        format!("{remote:.3e}"),
        format!("{:.1}%", 100.0 * remote / local),
    ]);
    Ok(())
}

fn long_run(cluster: &Cluster) -> Result<()> {
    heading(
        "A run of 10¹⁰ games (greedy, 4 slices)",
        &["time", "coordinator's peak memory", "store"],
    );
    let long = cluster
        .submit(&["--strategies=greedy", "--slices=4", "--games=1e10"])?
        .run;
    row(&[
        format!("{:.0} s", long.seconds),
        format!("{:.0} MB", long.peak_megabytes),
        format!("{:.2} MB", long.store_megabytes),
    ]);
    Ok(())
}
