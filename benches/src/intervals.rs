//! Whether the intervals of costs hold what they say, on a quiet machine and on a busy one.

use crate::Result;
use crate::table::{heading, row};
use cake_tests::Sandbox;
use serde_json::Value;
use std::collections::BTreeMap;
use std::hint::black_box;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

const RUNS: usize = 100;

/// Two copies of one algorithm. A search deeper than the cake is long is the same at any depth.
const TWINS: [(&str, &str); 2] = [
    (
        "built in",
        "--strategies lookahead:16,lookahead:17 --slices 16",
    ),
    ("Python", "--strategies one.py,other.py --games 64"),
];
const TWIN: &str = "def choose(turn):\n    return max(turn.legal, key=lambda at: turn.cake[at])\n";

pub fn run() -> Result<()> {
    heading(
        &format!("Intervals of cost in {RUNS} runs with different seeds"),
        &[
            "machine",
            "figure",
            "median reach",
            "intervals that hold the median of all runs",
        ],
    );
    for (machine, is_busy) in [("quiet", false), ("busy", true)] {
        let reports = repeated("--grid paper", is_busy);
        for key in ["relative_cost", "cpu_seconds_per_game"] {
            let [reach, coverage] = coverage(&reports, key)?;
            row(&[
                machine.to_owned(),
                format!("`{key}`"),
                format!("±{:.1}%", 100.0 * reach),
                format!("{:.1}%", 100.0 * coverage),
            ]);
        }
    }
    heading(
        &format!("Two copies of one algorithm in {RUNS} runs on a busy machine"),
        &["algorithm", "runs that tell them apart"],
    );
    for (name, flags) in TWINS {
        let reports = repeated(flags, true);
        let is_dearer = |standing: &Value| standing["relative_cost_ci"][0].as_f64() > Some(1.0);
        let told_apart = reports.iter().filter(|it| standings(it).any(is_dearer));
        row(&[name.to_owned(), told_apart.count().to_string()]);
    }
    Ok(())
}

fn standings(report: &Value) -> impl Iterator<Item = &Value> {
    report["ranking"].as_array().into_iter().flatten()
}

fn repeated(flags: &str, is_busy: bool) -> Vec<Value> {
    let sandbox = Sandbox::new();
    for name in ["one.py", "other.py"] {
        sandbox.write(name, format!("# This is {name}.\n{TWIN}"));
    }
    let is_over = AtomicBool::new(!is_busy);
    thread::scope(|scope| {
        let is_over = &is_over;
        for number in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(move || disturb(number as u64, is_over));
        }
        let play = |seed| {
            let line = format!("submit {flags} --seed {seed}");
            sandbox.json(&Vec::from_iter(line.split(' ')))
        };
        // The other threads must end even if a run fails.
        let reports = scope.spawn(move || (0..RUNS).map(play).collect()).join();
        is_over.store(true, Ordering::Relaxed);
        reports.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// Takes a core and its caches in bursts, as another user's build would.
fn disturb(number: u64, is_over: &AtomicBool) {
    let mut memory = vec![1u64; 4 << 20];
    while !is_over.load(Ordering::Relaxed) {
        let began = Instant::now();
        while began.elapsed() < Duration::from_millis(23 + 14 * number) {
            for word in black_box(&mut memory).iter_mut().step_by(8) {
                *word = word.wrapping_mul(31);
            }
        }
        thread::sleep(Duration::from_millis(7 + 4 * number));
    }
}

/// Gives the median reach of a figure's intervals, as a share of the figure, and the share of them
/// that hold its median. The cheapest strategy's ratio to itself is left out.
fn coverage(reports: &[Value], key: &str) -> Result<[f64; 2]> {
    let mut by_strategy = BTreeMap::<String, Vec<[f64; 3]>>::new();
    for standing in reports.iter().flat_map(standings) {
        let ends = &standing[format!("{key}_ci")];
        let [Some(value), Some(low), Some(high)] =
            [&standing[key], &ends[0], &ends[1]].map(Value::as_f64)
        else {
            return Err(format!("{} has no {key}", standing["strategy"]).into());
        };
        if low < high {
            let estimates = by_strategy.entry(standing["strategy"].to_string());
            estimates.or_default().push([value, low, high]);
        }
    }
    let mut reaches = Vec::new();
    let mut held = 0.0;
    for estimates in by_strategy.values() {
        let truth = median(estimates.iter().map(|estimate| estimate[0]).collect());
        for &[value, low, high] in estimates {
            reaches.push(high / value - 1.0);
            held += f64::from((low..=high).contains(&truth));
        }
    }
    let coverage = held / reaches.len() as f64;
    Ok([median(reaches), coverage])
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(f64::NAN)
}
