//! A batch whose reply nobody wants. Left alone, each game here would take two minutes, or
//! tens of seconds of CPU time.

use crate::support::*;
use cake_proto::{Cakes, Job, JobKind, Outcome};
use cake_runner::identity::Identity;
use cake_runner::runner::{Play, Runner};
use cake_runner::{AbandonFlag, Interrupt};
use cake_tests::{PATIENCE, Sandbox, wait_until};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// Abandons the job once `under_way` has returned.
fn abandon<T>(
    new_runner: impl FnOnce() -> Runner + Send + 'static,
    job: Job,
    under_way: impl FnOnce() -> T,
) -> T {
    let flag = Arc::new(AtomicBool::new(false));
    let theirs = AbandonFlag::new(&flag);
    let playing = std::thread::spawn(move || new_runner().play(&job, &Interrupt::only_by(&theirs)));
    let seen = under_way();
    flag.store(true, Ordering::Relaxed);
    wait_until("the game to be dropped", PATIENCE / 2, || {
        playing.is_finished()
    });
    let reply = playing.join().unwrap();
    assert!(reply.sample.cpu_nanos < 10_000_000_000);
    assert_eq!(reply.outcome, Outcome::Returned);
    seen
}

fn abandon_in<T>(sandbox: &Sandbox, job: Job, under_way: impl FnOnce() -> T) -> T {
    let registry = registry_of(sandbox);
    abandon(|| Runner::new(Identity::new(1), registry), job, under_way)
}

fn a_moment() {
    std::thread::sleep(Duration::from_millis(300));
}

#[test]
fn a_program_is_killed_in_a_long_move() {
    let sandbox = classroom(&misfit("family", "move_wall_seconds = 120"));
    let job = job(&registry_of(&sandbox), ["misfit", "greedy"], 0..9);
    let pids = abandon_in(&sandbox, job, || family(&sandbox));
    assert!(!pids.iter().any(|pid| is_alive(pid)));
}

#[test]
fn a_program_is_killed_on_the_mirror_side() {
    let script = r#"echo ready; read turn; echo 0; read turn; echo > mirror; sleep 1000"#;
    let sandbox = classroom(&format!(
        "[bots.a]\ncommand = ['sh', '-c', '{script}']\nsandbox = false\nmove_wall_seconds = 120"
    ));
    let job = Job {
        kind: JobKind::MirroredGames,
        cakes: Cakes::Listed(vec![vec![1, 2]]),
        ..job(&registry_of(&sandbox), ["a", "greedy"], 0..1)
    };
    abandon_in(&sandbox, job, || {
        wait_until("the mirror", PATIENCE, || {
            sandbox.path().join("mirror").exists()
        });
    });
}

#[test]
fn a_program_that_is_killed_while_starting_is_still_offered() {
    let sandbox = classroom(
        "[bots.slow]\ncommand = ['sh', '-c', 'echo >> starts; sleep 1000']\nsandbox = false\nstartup_seconds = 60",
    );
    let registry = registry_of(&sandbox);
    let (offered, ours) = (registry.hashes(), registry.clone());
    let job = job(&registry, ["slow", "greedy"], 0..1);
    abandon(
        || Runner::new(Identity::new(1), registry),
        job,
        || {
            wait_until("the start", PATIENCE, || {
                sandbox.path().join("starts").exists()
            });
        },
    );
    assert_eq!(
        (ours.hashes(), sandbox.read("starts").as_str()),
        (offered, "\n")
    );
}

#[test]
fn a_dropped_game_neither_ends_nor_lengthens_a_streak_of_timeouts() {
    let sandbox = classroom(&misfit("family always", "move_wall_seconds = 0.05"));
    let registry = registry_of(&sandbox);
    let quick = |games| job(&registry, ["misfit", "greedy"], games);
    let mut arena = cake_runner::bots::Arena::new(registry.clone());
    play(&mut arena, &quick(0..4)).unwrap();
    let _ = std::fs::remove_file(sandbox.path().join("pids"));
    let mut slow = quick(4..5);
    slow.players[0].limits_mut().unwrap().move_wall_millis = 120_000;
    let theirs = registry.clone();
    abandon(
        || Runner::new(Identity::new(1), theirs),
        slow,
        || family(&sandbox),
    );
    let tally = play(&mut arena, &quick(4..7)).unwrap().side.tally;
    assert_eq!(
        tally.forfeits[0].by_reason,
        counts([("timeout", 1), ("skipped", 2)])
    );
}

#[test]
fn a_module_is_stopped_in_a_long_move() {
    let slow_fuel = "(loop (drop (memory.grow (i32.const 0))) (br 0))";
    let sandbox = with_module(&left_after(slow_fuel), "move_fuel = 2e10");
    let job = job(&registry_of(&sandbox), ["module", "greedy"], 0..1);
    abandon_in(&sandbox, job, a_moment);
}

#[test]
fn a_slow_built_in_is_stopped_between_moves() {
    let sandbox = with_module(&left_after(""), "");
    for players in [["mcts:10000", "mcts:10000"], ["module", "mcts:10000"]] {
        let job = Job {
            cakes: Cakes::Listed(vec![vec![1; 2_600]]),
            cost_games: 1,
            ..job(&registry_of(&sandbox), players, 0..1)
        };
        abandon_in(&sandbox, job, a_moment);
    }
}
