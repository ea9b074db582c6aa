//! One `coordinator submit`, watched from outside.

use crate::Result;
use cake_runner::measure::peak_resident_bytes;
use cake_tests::{Sandbox, binary};
use std::path::Path;
use std::time::{Duration, Instant};

/// Linux counts CPU time in these.
const TICKS_A_SECOND: f64 = 100.0;

pub struct TimedRun {
    /// From the start of the process to its exit, to within `POLL`.
    pub seconds: f64,
    pub games: f64,
    pub batches: f64,
    pub cpu_seconds: f64,
    pub peak_megabytes: f64,
    pub store_megabytes: f64,
}

const POLL: Duration = Duration::from_millis(5);

impl TimedRun {
    pub fn of(args: &[&str]) -> Result<Self> {
        Self::by(&binary("coordinator"), args)
    }

    pub fn by(coordinator: &Path, args: &[&str]) -> Result<Self> {
        let sandbox = Sandbox::new();
        let began = Instant::now();
        let submit = sandbox.spawn(
            sandbox
                .command(coordinator)
                .args(["submit", "--format", "json"])
                .args(args),
        );
        let (mut peak_megabytes, mut cpu) = (0.0, 0.0);
        while submit.is_running() {
            peak_megabytes = peak_megabytes_of(submit.pid()).unwrap_or(peak_megabytes);
            cpu = cpu_seconds_of(submit.pid()).unwrap_or(cpu);
            std::thread::sleep(POLL);
        }
        let seconds = began.elapsed().as_secs_f64();
        let report = submit.finish(POLL).json();
        let games = report["games"].as_f64().ok_or("the report has no games")?;
        let workers = report["workers"].as_array().into_iter().flatten();
        let batches = workers.filter_map(|row| row["batches"].as_f64()).sum();
        let store_bytes = sandbox.db().metadata()?.len();
        Ok(TimedRun {
            seconds,
            games,
            batches,
            cpu_seconds: cpu,
            peak_megabytes,
            store_megabytes: store_bytes as f64 / 1e6,
        })
    }

    pub fn games_a_second(&self) -> f64 {
        self.games / self.seconds
    }
}

/// The games a second of two runs, in the round of the median ratio.
pub fn paired_rates([first, second]: [&[&str]; 2]) -> Result<[f64; 2]> {
    let rate = |args| TimedRun::of(args).map(|run| run.games_a_second());
    let rounds: Result<Vec<_>> = (0..9).map(|_| Ok([rate(first)?, rate(second)?])).collect();
    Ok(median_round(rounds?))
}

/// Figures are compared only within a round, as a shared machine changes speed between rounds.
pub fn median_round(mut rounds: Vec<[f64; 2]>) -> [f64; 2] {
    rounds.sort_by(|a, b| (a[1] / a[0]).total_cmp(&(b[1] / b[0])));
    rounds[rounds.len() / 2]
}

fn peak_megabytes_of(pid: u32) -> Option<f64> {
    let bytes = peak_resident_bytes(format!("/proc/{pid}").as_ref());
    (bytes > 0).then(|| bytes as f64 / 1e6)
}

pub fn cpu_seconds_of(pid: u32) -> Option<f64> {
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    let user_and_system = stat.rsplit_once(')')?.1.split_whitespace().skip(11).take(2);
    user_and_system
        .map(|ticks| Some(ticks.parse::<f64>().ok()? / TICKS_A_SECOND))
        .sum()
}
