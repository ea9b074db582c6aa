//! What a process bot can do wrong, and what it costs the bot.

use crate::support::*;
use cake_proto::records::{self, Reason};
use cake_proto::{Cakes, PlayerKind};
use cake_runner::Interrupt;
use cake_runner::bots::{Arena, BotError};
use cake_runner::matchup::Matchup;

/// The act forfeits game 1 and no other, in either seat.
fn check(act: &str, limits: &str, reason: Reason, detail: &str) {
    let sandbox = classroom(&misfit(act, limits));
    let registry = registry_of(&sandbox);
    let mut arena = Arena::new(registry.clone());
    for (seat, players) in [["misfit", "greedy"], ["greedy", "misfit"]]
        .into_iter()
        .enumerate()
    {
        let side = play(&mut arena, &job(&registry, players, 0..3))
            .unwrap()
            .side;
        let forfeits = &side.tally.forfeits[seat];
        assert_eq!(
            forfeits.by_reason,
            counts([(reason.name(), 1)]),
            "{forfeits:?}"
        );
        let first = forfeits.first.as_ref().unwrap();
        assert!(
            first.game == 1
                && first.detail.contains(detail)
                && first.stderr_tail.contains("last words"),
            "{first:?}"
        );
        assert!(side.tally.fits(0..3));
        let recorded: Vec<_> = records::read(&side.records)
            .map(Result::unwrap)
            .map(|game| (game.moves.len(), game.forfeit))
            .collect();
        assert_eq!(recorded, [(8, None), (2 + seat, Some(reason)), (8, None)]);
    }
    // A game that a signal has ended is played twice.
    let tries = if detail.contains("signal") { 2 } else { 1 };
    assert_eq!(
        sandbox.read("starts").lines().count(),
        1 + 2 * tries,
        "once, and again after each forfeit"
    );
}

#[test]
fn an_illegal_move_forfeits() {
    check("illegal", "", Reason::Illegal, "were legal");
    check("negative", "", Reason::Illegal, "answered -1");
    check("value", "", Reason::Illegal, "the value of a legal slice");
}

#[test]
fn nonsense_forfeits() {
    check("nonsense", "", Reason::Nonsense, "the big one");
    check("debug", "", Reason::Nonsense, "belongs on stderr");
}

#[test]
fn a_crash_forfeits() {
    check("crash", "", Reason::Crash, "exited with code 1");
    check("exit", "", Reason::Crash, "exited with code 0");
    check("segfault", "", Reason::Crash, "signal 11");
}

#[test]
fn too_much_cpu_time_forfeits_even_in_a_child() {
    check(
        "spin",
        "move_cpu_seconds = 0.1",
        Reason::Timeout,
        "100ms of CPU time",
    );
    check(
        "spin-in-child",
        "move_cpu_seconds = 0.1",
        Reason::Timeout,
        "100ms of CPU time",
    );
}

#[test]
fn sleeping_forfeits() {
    check(
        "sleep",
        "move_wall_seconds = 0.3",
        Reason::Timeout,
        "idle for 300ms",
    );
    check(
        "unflushed",
        "move_wall_seconds = 0.3",
        Reason::Timeout,
        "flush",
    );
}

#[test]
fn a_flood_forfeits() {
    check("flood", "", Reason::Flood, "stdout");
    check("flood-lines", "", Reason::Flood, "stdout");
    check("flood-stderr", "", Reason::Flood, "stderr");
}

#[test]
fn too_much_memory_forfeits() {
    check(
        "hoard",
        "memory_mib = 100\nmove_cpu_seconds = 20",
        Reason::Memory,
        "its limit is 100 MiB",
    );
}

#[test]
fn waiting_for_a_cpu_costs_no_game() {
    // The bot needs 50 ms of a CPU that it shares with a rival of higher priority, and so takes far longer.
    let sandbox = classroom(&misfit("starved", "move_wall_seconds = 0.2"));
    let allowed = rustix::thread::sched_getaffinity(None).unwrap();
    let mut one_cpu = rustix::thread::CpuSet::new();
    one_cpu.set((0..).find(|&cpu| allowed.is_set(cpu)).unwrap());
    let registry = registry_of(&sandbox);
    let mut arena = Arena::new(registry.clone());
    play(&mut arena, &job(&registry, ["misfit", "greedy"], 0..1)).unwrap();
    let pid = |pid: i32| rustix::process::Pid::from_raw(pid);
    let rival = sandbox.spawn(sandbox.command("sh").args(["-c", "while :; do :; done"]));
    for process in [
        pid(sandbox.read("starts").trim().parse().unwrap()),
        pid(rival.pid() as i32),
    ] {
        rustix::thread::sched_setaffinity(process, &one_cpu).unwrap();
    }
    let tally = play(&mut arena, &job(&registry, ["misfit", "greedy"], 1..2))
        .unwrap()
        .side
        .tally;
    assert_eq!(tally.finished_games(), 1, "{:?}", tally.forfeits);
}

#[test]
fn a_bot_that_never_reads_cannot_block_a_large_request() {
    let sandbox = classroom(
        "[bots.deaf]\ncommand = ['sh', '-c', 'echo ready; sleep 1000']\nsandbox = false\nmove_wall_seconds = 0.2",
    );
    let registry = registry_of(&sandbox);
    let mut job = job(&registry, ["deaf", "greedy"], 0..1);
    job.cakes = Cakes::Listed(vec![vec![1; 100_000]]);
    let tally = play(&mut Arena::new(registry), &job).unwrap().side.tally;
    assert_eq!(tally.forfeits[0].by_reason, counts([("timeout", 1)]));
}

#[test]
fn timeouts_in_a_row_skip_games_on_every_thread_but_not_in_another_run() {
    let sandbox = classroom(&misfit("sleep always", "move_wall_seconds = 0.05"));
    let registry = registry_of(&sandbox);
    let forfeits = |run: &str, games| {
        let mut job = job(&registry, ["greedy", "misfit"], games);
        job.ticket.run = run.into();
        let [_, second] = play(&mut Arena::new(registry.clone()), &job)
            .unwrap()
            .side
            .tally
            .forfeits;
        second.by_reason
    };
    assert_eq!(
        forfeits("one", 0..100),
        counts([("timeout", 6), ("skipped", 94)])
    );
    assert_eq!(forfeits("one", 100..200), counts([("skipped", 100)]));
    assert_eq!(forfeits("two", 0..1), counts([("timeout", 1)]));
}

#[test]
fn a_forfeit_ends_all_that_the_bot_started() {
    let sandbox = classroom(&misfit("family", "move_wall_seconds = 1"));
    let registry = registry_of(&sandbox);
    let mut arena = Arena::new(registry.clone());
    play(&mut arena, &job(&registry, ["misfit", "greedy"], 1..2)).unwrap();
    assert!(!family(&sandbox).iter().any(|pid| is_alive(pid)));
}

#[test]
fn a_bot_lives_across_batches_until_the_arena_rests() {
    let sandbox = classroom(&misfit("nothing", ""));
    let registry = registry_of(&sandbox);
    let mut arena = Arena::new(registry.clone());
    for players in [
        ["misfit", "greedy"],
        ["greedy", "misfit"],
        ["misfit", "misfit"],
    ] {
        play(&mut arena, &job(&registry, players, 0..3)).unwrap();
    }
    let living = || {
        sandbox
            .read("starts")
            .lines()
            .map(is_alive)
            .collect::<Vec<_>>()
    };
    assert_eq!(living(), [true, true]);
    arena.rest();
    assert_eq!(living(), [false, false]);
}

#[test]
fn only_a_start_for_the_first_game_counts_as_warming_up() {
    let sandbox = classroom(&misfit("crash", ""));
    let registry = registry_of(&sandbox);
    let (mut arena, job) = (
        Arena::new(registry.clone()),
        job(&registry, ["misfit", "greedy"], 0..3),
    );
    assert!(play(&mut arena, &job).unwrap().warm_up_nanos > 0);
    assert_eq!(play(&mut arena, &job).unwrap().warm_up_nanos, 0);
    assert_eq!(sandbox.read("starts").lines().count(), 3);
}

#[test]
fn cpu_time_and_memory_are_measured_for_each_seat() {
    let sandbox = classroom(&misfit("work", "move_cpu_seconds = 20"));
    let registry = registry_of(&sandbox);
    let mut job = job(&registry, ["misfit", "minimax"], 0..4);
    job.cost_games = 3;
    let result = play(&mut Arena::new(registry), &job).unwrap();
    let [bot, builtin] = result
        .side
        .seats
        .each_ref()
        .map(|seat| seat.plain().unwrap());
    assert_eq!((bot.games, builtin.games), (4, 3));
    assert!(
        (190_000_000..result.child_cpu_nanos).contains(&bot.cpu_nanos),
        "{bot:?}"
    );
    assert!((40 << 20..100 << 20).contains(&result.side.seats[0].peak_bytes));
    assert!(result.side.seats[1].positions > 0);
}

#[test]
fn a_batch_stops_when_told_after_one_game() {
    let sandbox = classroom("");
    let registry = registry_of(&sandbox);
    let job = job(&registry, ["py-greedy", "greedy"], 5..1_000);
    let result = Arena::new(registry).play(&Matchup {
        interrupt: Interrupt::when(&|| true),
        ..Matchup::of(&job)
    });
    assert!(result.unwrap().side.tally.fits(5..6));
}

#[test]
fn a_version_that_the_registry_never_had_is_not_started() {
    let sandbox = classroom(&misfit("nothing", ""));
    let job = job(&registry_of(&sandbox), ["misfit", "greedy"], 0..1);
    append(&sandbox, "misfit.py", "# version 2");
    for registry in [registry_of(&sandbox), Default::default()] {
        assert!(matches!(
            play(&mut Arena::new(registry), &job),
            Err(BotError::Missing(_))
        ));
    }
    assert!(!sandbox.path().join("starts").exists());
}

#[test]
fn a_bot_that_does_not_start_on_this_worker_is_left_to_others() {
    let sandbox = classroom("[bots.lost]\ncommand = ['no-such-interpreter', 'greedy.py']");
    let registry = registry_of(&sandbox);
    let offered = registry.hashes().len();
    let outcome = play(
        &mut Arena::new(registry.clone()),
        &job(&registry, ["lost", "greedy"], 0..1),
    );
    assert!(
        matches!(outcome, Err(BotError::Machine(cause)) if cause.contains("no-such-interpreter"))
    );
    assert_eq!(registry.hashes().len(), offered - 1);
}

#[test]
fn a_broken_bots_file_leaves_the_registry_as_it_was() {
    let sandbox = classroom("");
    let registry = registry_of(&sandbox);
    let before = registry.hashes();
    sandbox.write("bots.toml", "[bots.half");
    registry.refresh();
    assert_eq!(registry.hashes(), before);
    sandbox.write("bots.toml", misfit("nothing", ""));
    registry.refresh();
    assert_eq!(
        (registry.names(), registry.hashes().len()),
        (vec!["misfit".to_owned()], 1)
    );
}

#[test]
fn absurd_limits_in_a_job_are_refused() {
    let sandbox = classroom("");
    let registry = registry_of(&sandbox);
    for bot in ["py-greedy", "wasm-minimax"] {
        let mut job = job(&registry, [bot, "greedy"], 0..1);
        job.players[0].limits_mut().unwrap().memory_bytes = u64::MAX;
        let outcome = play(&mut Arena::new(registry.clone()), &job);
        assert!(
            matches!(outcome, Err(BotError::Unplayable(cause)) if cause.contains("memory_mib"))
        );
    }
}

#[test]
fn a_bots_time_is_spread_over_the_games_in_which_it_was_asked() {
    let sandbox = classroom(&misfit("sleep always", "move_wall_seconds = 0.05"));
    let registry = registry_of(&sandbox);
    let job = job(&registry, ["wasm-minimax", "misfit"], 0..20);
    let seats = play(&mut Arena::new(registry), &job).unwrap().side.seats;
    assert_eq!(seats.map(|seat| seat.plain().unwrap().games), [20, 5]);
}

#[test]
fn a_job_cannot_start_a_command_by_calling_it_another_kind() {
    let sandbox = classroom(&misfit("nothing", ""));
    let registry = registry_of(&sandbox);
    let mut job = job(&registry, ["misfit", "greedy"], 0..1);
    let hash = job.players[0].bot_hash().unwrap().to_owned();
    let limits = job.players[0].limits().unwrap();
    for kind in [
        PlayerKind::Bundle {
            hash: hash.clone(),
            kind: cake_proto::BundleKind::Entry {
                language: cake_proto::Language::Python,
            },
            toolchain: None,
            limits,
        },
        PlayerKind::Module {
            hash: hash.clone(),
            limits,
        },
        PlayerKind::Function { hash },
    ] {
        job.players[0].kind = kind;
        let outcome = play(&mut Arena::new(registry.clone()), &job);
        assert!(matches!(outcome, Err(BotError::Missing(_))), "{outcome:?}");
    }
}
