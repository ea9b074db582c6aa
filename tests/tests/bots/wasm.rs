//! WebAssembly bots: the sandbox, and results that are the same everywhere.

use crate::support::*;
use cake_proto::{Cakes, Tally};
use cake_runner::bots::{Arena, BotError, try_start};
use cake_runner::builtin;
use cake_runner::matchup::Matchup;
use cake_tests::{Output, Sandbox};
use std::ops::Range;

fn tally(sandbox: &Sandbox, games: Range<u64>) -> Tally {
    let registry = registry_of(sandbox);
    let job = job(&registry, ["module", "greedy"], games);
    play(&mut Arena::new(registry), &job).unwrap().side.tally
}

#[test]
fn each_fault_forfeits_with_its_reason() {
    for (body, reason) in [
        ("(loop br 0)", "timeout"),
        ("unreachable", "crash"),
        ("(drop (i32.load (i32.const 70000)))", "crash"),
        ("(drop (call $choose (i32.const 0) (i32.const 0)))", "crash"),
        ("(drop (memory.grow (i32.const 16)))", "memory"),
        ("(return (i32.const -1))", "illegal"),
    ] {
        let sandbox = with_module(&left_after(body), "move_fuel = 5_000_000\nmemory_mib = 1");
        let tally = tally(&sandbox, 0..1);
        assert_eq!(
            (tally.losses, &tally.forfeits[0].by_reason),
            (1, &counts([(reason, 1)])),
            "{body}"
        );
    }
    let no_room = with_module(
        &left_after("").replace("i32.const 0)\n", "i32.const 65500)\n"),
        "",
    );
    assert_eq!(
        tally(&no_room, 0..1).forfeits[0].by_reason,
        counts([("nonsense", 1)])
    );
}

#[test]
fn state_lasts_for_a_game_and_no_longer() {
    let traps_at_move = |count: u32| {
        let body = format!(
            "(global.set $moves (i32.add (global.get $moves) (i32.const 1)))
             (if (i32.eq (global.get $moves) (i32.const {count})) (then unreachable))"
        );
        tally(&with_module(&left_after(&body), ""), 0..10).forfeits[0].count()
    };
    assert_eq!([traps_at_move(4), traps_at_move(5)], [10, 0]);
}

#[test]
fn a_module_that_cannot_play_says_why_before_any_game() {
    for (fields, expected) in [
        (
            format!(
                r#"(import "wasi_snapshot_preview1" "fd_write" (func)) {}"#,
                left_after("")
            ),
            "may import nothing",
        ),
        (
            format!(r#"(memory (export "memory") 1) {BEGIN}"#),
            "does not export `choose",
        ),
        (
            left_after("").replace(r#""memory") 1"#, r#""memory") 2000"#),
            "more memory than its limit of 64 MiB",
        ),
        (
            format!("{} (func $spin (loop br 0)) (start $spin)", left_after("")),
            "more than 1000 fuel",
        ),
    ] {
        let sandbox = with_module(&fields, "move_fuel = 1000");
        let registry = registry_of(&sandbox);
        let error = try_start(&player(&registry, "module"), &registry)
            .unwrap_err()
            .to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn each_import_gets_its_own_fix() {
    for (import, fix) in [
        (
            r#""wasi_snapshot_preview1" "fd_write" (func)"#,
            "that is WASI",
        ),
        (r#""env" "abort" (func)"#, "`--use abort=`"),
        (r#""env" "seed" (func)"#, "Math.random"),
        (r#""env" "memset" (func)"#, "-mbulk-memory"),
        (r#""env" "memory" (memory 1)"#, "--import-memory"),
        (r#""__wbindgen_placeholder__" "f" (func)"#, "wasm-bindgen"),
        (r#""env" "sqrt" (func)"#, "never defined"),
    ] {
        let sandbox = with_module(&format!("(import {import})"), "");
        let registry = registry_of(&sandbox);
        let error = try_start(&player(&registry, "module"), &registry)
            .unwrap_err()
            .to_string();
        assert!(
            error.contains(fix) && error.contains("WASI") == import.contains("wasi"),
            "{error}"
        );
    }
}

#[test]
fn an_empty_path_breaks_only_its_own_bot() {
    let registry = registry_of(&classroom("[bots.blank]\nwasm = ''"));
    let error = registry.player("blank").unwrap().unwrap_err().to_string();
    assert!(error.contains("`wasm` is empty"), "{error}");
    assert!(registry.player("py-greedy").unwrap().is_ok());
}

#[test]
fn skipped_games_do_not_depend_on_the_batches() {
    // Spins if the first slice's value is below a bound: always, or in about half of the games.
    for (bound, is_hopeless) in [(1_000, true), (150, false)] {
        let body = format!(
            "(if (i64.lt_s (i64.load (i32.const 0)) (i64.const {bound})) (then (loop br 0)))"
        );
        let sandbox = with_module(&left_after(&body), "move_fuel = 100_000");
        let whole = tally(&sandbox, 0..40);
        let mut pieces = Tally::default();
        [20..40, 3..20, 0..3]
            .into_iter()
            .for_each(|games| pieces.merge(&tally(&sandbox, games)));
        assert_eq!(whole, pieces);
        let forfeits = &whole.forfeits[0];
        let expected = if is_hopeless {
            counts([("timeout", 1), ("skipped", 39)])
        } else {
            counts([("timeout", forfeits.count())])
        };
        assert_eq!(forfeits.by_reason, expected);
    }
}

/// Another version of the runtime may count otherwise, and so change which games are forfeited.
#[test]
fn the_price_of_work_in_fuel_is_pinned() {
    let helpers =
        r#"(table 4 funcref) (elem (i32.const 0) $few $many) (data $text "cake and more cake")
        (func $few (param i32) (result i32) local.get 0)
        (func $many (param i32) (result i32) (local LOCALS) local.get 0)"#
            .replace("LOCALS", &"i64 ".repeat(500));
    // The least `move_fuel` with which a game on 8 slices is finished.
    for (body, least) in [
        (
            "(loop (br_if 0 (local.tee $len (i32.sub (local.get $len) (i32.const 1)))))",
            52,
        ),
        ("(drop (call $few (call $few (local.get $len))))", 11),
        ("(drop (call $many (local.get $len)))", 71),
        (
            "(drop (call_indirect (param i32) (result i32) (local.get $len) (i32.const 1)))",
            72,
        ),
        (
            "(local i32 i64 f64) (local.set 2 (local.get $len)) (local.set 3 (i64.extend_i32_u (local.get 2)))",
            10,
        ),
        (
            "(memory.fill (i32.const 100) (i32.const 7) (i32.const 60000))",
            945,
        ),
        (
            "(memory.copy (i32.const 100) (i32.const 30000) (i32.const 20000))",
            320,
        ),
        (
            "(memory.init $text (i32.const 100) (i32.const 0) (i32.const 18))",
            8,
        ),
        ("(drop (memory.grow (i32.const 2)))", 2_054),
        ("(drop (table.grow (ref.null func) (i32.const 900)))", 63),
    ] {
        let module = format!("{} {helpers}", left_after(body));
        let finishes = |fuel: u64| {
            let sandbox = with_module(&module, &format!("move_fuel = {fuel}"));
            tally(&sandbox, 0..1).finished_games() == 1
        };
        assert_eq!([least - 1, least].map(finishes), [false, true], "{body}");
    }
}

#[test]
fn the_example_builds_as_its_source_says_and_plays_as_minimax() {
    let sandbox = classroom("");
    std::fs::remove_file(sandbox.path().join("minimax.wasm")).unwrap();
    let source = sandbox.read("minimax.c");
    let command = words(source.lines().find(|line| line.contains("clang")).unwrap());
    Output::of(sandbox.command(command[1]).args(&command[2..])).success();
    let registry = registry_of(&sandbox);
    let mut arena = Arena::new(registry.clone());
    for (shape, slices, values) in [
        ("ring", 1, "uniform:1..9"),
        ("ring", 33, "uniform:-2..2"),
        ("row", 12, "uniform:-100000000000..100000000000"),
    ] {
        let [twin, bots] =
            [["minimax", "minimax"], ["wasm-minimax", "py-minimax"]].map(|players| {
                let mut job = job(&registry, players, 0..20);
                (job.rules, job.cakes, job.regret) = (
                    shape.into(),
                    Cakes::Generated {
                        slices,
                        values: values.into(),
                    },
                    true,
                );
                job
            });
        assert_eq!(
            play(&mut arena, &bots).unwrap().side.tally,
            builtin::play(&Matchup::of(&twin)).unwrap().side.tally
        );
    }
}

#[test]
fn a_module_plays_only_while_the_registry_has_its_bytes() {
    let sandbox = with_module(&left_after(""), "");
    let registry = registry_of(&sandbox);
    let job = job(&registry, ["module", "greedy"], 0..2);
    let mut arena = Arena::new(registry.clone());
    assert_eq!(play(&mut arena, &job).unwrap().side.tally.games, 2);
    registry.remove_content(job.players[0].bot_hash().unwrap());
    assert!(matches!(play(&mut arena, &job), Err(BotError::Missing(_))));
}
