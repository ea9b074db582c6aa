//! Today's coordinator against the first release's, on one core.

use crate::table::{heading, row};
use crate::timed_run::{TimedRun, median_round};
use cake_tests::{Sandbox, binary};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Instant;

const COLUMNS: [&str; 4] = ["work", "release", "today", "ratio"];

pub fn run() -> Result<(), String> {
    let folder =
        std::env::var_os("CAKE_RELEASED_BIN").ok_or("use benches/run, which builds the release")?;
    let programs = [
        PathBuf::from(folder).join("coordinator"),
        binary("coordinator"),
    ];
    heading("Microseconds a game, start to exit", &COLUMNS);
    let mcts = "submit --first mcts:100 --second greedy --games 2000 --cost-games 0 --threads 1";
    speed("`mcts:100` against `greedy`", &programs, None, mcts, 2000)?;
    for (format, games) in [
        ("csv", 500),
        ("json", 500),
        ("csv", 20_000),
        ("json", 20_000),
    ] {
        let work = format!("`export` as {format}, the paper's grid with {games} games a cell");
        let submit = format!("submit --grid paper --games {games}");
        let export = format!("export last --format {format}");
        speed(&work, &programs, Some(&submit), &export, 16 * games)?;
    }
    heading("Peak MB for a game of `perfect` on a ring of 10⁷", &COLUMNS);
    for flags in [
        "--values uniform:1..100",
        "--values uniform:1..1000000000",
        "--values uniform:1..1000000000 --regret",
    ] {
        let args = format!("--strategies perfect --slices 10000000 --games 1 --threads 1 {flags}");
        let args = Vec::from_iter(args.split(' '));
        let [before, now] = programs
            .each_ref()
            .map(|program| TimedRun::by(program, &args));
        let [before, now] = [before?, now?].map(|run| run.peak_megabytes);
        row(&[
            format!("`{flags}`"),
            format!("{before:.0}"),
            format!("{now:.0}"),
            format!("{:.0}%", 100.0 * now / before),
        ]);
    }
    Ok(())
}

/// Each program gets a store of its own, which it fills by `prepare`.
fn speed(
    work: &str,
    programs: &[PathBuf; 2],
    prepare: Option<&str>,
    timed: &str,
    games: u32,
) -> Result<(), String> {
    let sandboxes = [Sandbox::new(), Sandbox::new()];
    let both = |args| -> Result<[f64; 2], String> {
        let [before, now] = [0, 1].map(|side| seconds(&sandboxes[side], &programs[side], args));
        Ok([before?, now?])
    };
    prepare.map(both).transpose()?;
    let rounds = (0..9).map(|_| both(timed)).collect::<Result<_, _>>()?;
    let [before, now] = median_round(rounds).map(|seconds| 1e6 * seconds / f64::from(games));
    row(&[
        work.to_owned(),
        format!("{before:.2}"),
        format!("{now:.2}"),
        format!("{:.1}×", before / now),
    ]);
    Ok(())
}

fn seconds(sandbox: &Sandbox, program: &Path, args: &str) -> Result<f64, String> {
    let mut command = sandbox.command("taskset");
    command
        .args(["--cpu-list", "0"])
        .arg(program)
        .args(args.split(' '));
    let began = Instant::now();
    match command.stdout(Stdio::null()).output() {
        Ok(output) if output.status.success() => Ok(began.elapsed().as_secs_f64()),
        failure => Err(format!("{command:?} failed: {failure:?}")),
    }
}
