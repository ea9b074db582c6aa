//! A round robin of a hundred interleaving `choose` functions in Python, against one of two.

use super::{Result, example, submit};
use crate::table;
use crate::timed_run::median_round;
use cake_tests::{PATIENCE, Sandbox};
use procfs::process::Process;
use std::collections::HashSet;
use std::time::{Duration, Instant};

const ENTRIES: usize = 100;
const CAKES: usize = 20;
const THREADS: usize = 2;

pub fn round_robin() -> Result<()> {
    table::heading(
        &format!(
            "A round robin of Python entries, {} games on {THREADS} threads",
            ENTRIES * ENTRIES * CAKES
        ),
        &[
            "entries",
            "time",
            "ratio",
            "peak memory",
            "most starts of a bot",
        ],
    );
    let sandbox = Sandbox::new();
    for (folder, count) in [("two", 2), ("all", ENTRIES)] {
        for entry in 0..count {
            let source = format!(
                "{}INTERLEAVE_GAMES = True\n# Entry {entry}\n",
                example("choose.py")?
            );
            sandbox.write(&format!("{folder}/entry{entry}.py"), source);
        }
    }
    let flags = [("two", ENTRIES * ENTRIES * CAKES / 4), ("all", CAKES)].map(|(folder, games)| {
        format!("--bots {folder} --strategies @bots --games {games} --threads {THREADS}")
    });
    let round = |_| flags.each_ref().map(|flags| submit(&sandbox, flags).0);
    let times = median_round((0..3).map(round).collect());
    for ((count, flags), time) in [2, ENTRIES].into_iter().zip(&flags).zip(times) {
        let (bytes, starts) = watch(&sandbox, flags)?;
        table::row(&[
            count.to_string(),
            format!("{time:.1} s"),
            format!("{:.2}×", time / times[0]),
            format!("{:.0} MB", bytes as f64 / 1e6),
            starts.to_string(),
        ]);
    }
    Ok(())
}

/// In a run of its own, as looking takes time: the peak of all processes' memory together, in
/// which a shared page counts once, and the most processes that one bot was seen with.
fn watch(sandbox: &Sandbox, flags: &str) -> Result<(u64, usize)> {
    let line = format!("submit --format json {flags}");
    let run = sandbox.spawn(sandbox.coordinator(&line.split(' ').collect::<Vec<_>>()));
    let (began, mut peak, mut seen) = (Instant::now(), 0, HashSet::new());
    while run.is_running() && began.elapsed() < 10 * PATIENCE {
        let (mut bytes, mut unvisited) = (0, vec![run.pid()]);
        while let Some(pid) = unvisited.pop() {
            let Ok(process) = Process::new(pid as i32) else {
                continue;
            };
            bytes += proportional_bytes(&process).unwrap_or(0);
            let threads = process.tasks().into_iter().flatten().flatten();
            unvisited.extend(threads.flat_map(|thread| thread.children().unwrap_or_default()));
            // Each copy of an entry has a folder of its own, and the entry's last line tells which it is.
            let main = process.cmdline().ok().and_then(|mut words| words.pop());
            let source = main
                .and_then(|main| std::fs::read_to_string(format!("/proc/{pid}/cwd/{main}")).ok());
            seen.extend(
                source
                    .filter(|source| source.contains("# Entry"))
                    .map(|source| (source, pid)),
            );
        }
        peak = peak.max(bytes);
        std::thread::sleep(Duration::from_millis(20));
    }
    run.finish(PATIENCE).success();
    let starts = |source: &String| seen.iter().filter(|(other, _)| other == source).count();
    let most = seen.iter().map(|(source, _)| starts(source)).max();
    Ok((peak, most.ok_or("no bot was seen")?))
}

fn proportional_bytes(process: &Process) -> Option<u64> {
    let maps = process.smaps_rollup().ok()?.memory_map_rollup;
    maps.iter().next()?.extension.map.get("Pss").copied()
}
