//! The whole command on local threads: how soon it answers, and how it scales.

use crate::Result;
use crate::table::{heading, row};
use crate::timed_run::{TimedRun, paired_rates};
use cake_tests::Sandbox;
use std::process::Stdio;
use std::time::Instant;

pub fn run() -> Result<()> {
    heading(
        "`submit --grid paper`, start to exit, with a new store",
        &["flags", "median of 21"],
    );
    for flags in [&[][..], &["--cost-games", "0"]] {
        let mut seconds: Vec<f64> = (0..21).map(|_| start_to_exit(flags)).collect();
        seconds.sort_by(f64::total_cmp);
        row(&[
            format!("`{}`", [&["--grid", "paper"], flags].concat().join(" ")),
            format!("{:.3} s", seconds[10]),
        ]);
    }

    heading(
        "Two threads against one",
        &["games a second, one thread", "two threads", "ratio"],
    );
    let on = |threads| ["--games", "2000000", "--threads", threads];
    let [one, two] = paired_rates([&on("1"), &on("2")])?;
    row(&[
        format!("{one:.3e}"),
        format!("{two:.3e}"),
        format!("{:.2}×", two / one),
    ]);

    heading(
        "Ten times the games, and ten times the cells",
        &["cells", "games a cell", "time", "peak memory", "store"],
    );
    for (settings, games) in [
        (1, 1_000_000),
        (1, 10_000_000),
        (62, 500),
        (620, 500),
        (6200, 500),
    ] {
        let values =
            (0..settings).map(|low| format!("--values=uniform:{}..{}", low % 100, 100 + low / 100));
        let flags: Vec<String> = values
            .chain([format!("--games={games}"), "--cost-games=0".to_owned()])
            .collect();
        let run = TimedRun::of(&flags.iter().map(String::as_str).collect::<Vec<_>>())?;
        row(&[
            (16 * settings).to_string(),
            games.to_string(),
            format!("{:.2} s", run.seconds),
            format!("{:.0} MB", run.peak_megabytes),
            format!("{:.2} MB", run.store_megabytes),
        ]);
    }
    export();
    largest_cakes()
}

fn export() {
    heading(
        "`export` of the paper's grid, start to exit, in µs a game (median of 9)",
        &["games a cell", "CSV", "JSON"],
    );
    for games in [500, 20_000] {
        let sandbox = Sandbox::new();
        sandbox
            .run(&["submit", &format!("--games={games}")])
            .success();
        let micros_a_game = |format| {
            let mut command = sandbox.coordinator(&["export", "last", "--format", format]);
            command.stdout(Stdio::null());
            let mut seconds = [(); 9].map(|()| {
                let began = Instant::now();
                assert!(command.status().is_ok_and(|status| status.success()));
                began.elapsed().as_secs_f64()
            });
            seconds.sort_by(f64::total_cmp);
            format!("{:.2}", 1e6 * seconds[4] / f64::from(16 * games))
        };
        row(&[
            games.to_string(),
            micros_a_game("csv"),
            micros_a_game("json"),
        ]);
    }
}

fn largest_cakes() -> Result<()> {
    heading(
        "A game of `perfect` on a ring of 10⁷",
        &["flags", "peak memory"],
    );
    for flags in [
        "--values uniform:1..100",
        "--values uniform:1..1000000000",
        "--values uniform:1..1000000000 --regret",
    ] {
        let args = format!("--strategies perfect --slices 10000000 --games 1 --threads 1 {flags}");
        let run = TimedRun::of(&Vec::from_iter(args.split(' ')))?;
        row(&[
            format!("`{flags}`"),
            format!("{:.0} MB", run.peak_megabytes),
        ]);
    }
    Ok(())
}

fn start_to_exit(flags: &[&str]) -> f64 {
    let (sandbox, args) = (
        Sandbox::new(),
        [&["submit", "--grid", "paper"], flags].concat(),
    );
    let began = Instant::now();
    sandbox.run(&args).success();
    began.elapsed().as_secs_f64()
}
