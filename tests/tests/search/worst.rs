use crate::{FRAGILE, again, assert_refused, json, list, number, run};
use cake_game::{Shape, Spec, play};
use cake_tests::Sandbox;
use serde_json::{Value, json};
use std::collections::BTreeSet;

fn cake_of(found: &Value) -> Vec<i64> {
    serde_json::from_value(found["cake"].clone()).unwrap()
}

/// Cibulka, Kynčl, Mészáros, Stolař and Valtr, arXiv 0812.4322.
#[test]
fn annealing_finds_four_ninths_and_never_less() {
    let sandbox = Sandbox::new();
    for (slices, values, enough) in [(15, 2, 4.0 / 9.0), (21, 1, 4.0 / 9.0), (15, 100, 0.455)] {
        let reaches = |seed: &u64| {
            let flags = format!("--slices {slices} --values uniform:0..{values} --seed {seed}");
            let report = json(
                &sandbox,
                &format!("worst minimax --budget 2e6 --chains 8 {flags}"),
            );
            assert!(report["enumerated"] == false && number(&report["evaluated"]) <= 2e6);
            let share = number(&report["cakes"][0]["value"]);
            assert!(share >= 4.0 / 9.0, "{report}");
            share <= enough
        };
        assert!(
            (1..=10).filter(reaches).count() >= 9,
            "{slices} of {values}"
        );
    }
    let even = json(
        &sandbox,
        "worst minimax --slices 14 --values uniform:0..9 --budget 1e6",
    );
    assert_eq!(even["cakes"][0]["value"], 0.5);
    assert_eq!(cake_of(&even["cakes"][0]).iter().sum::<i64>(), 2);
}

#[test]
fn an_enumeration_gives_what_trying_every_cake_by_hand_does() {
    let sandbox = Sandbox::new();
    for (shape, seat, by) in [
        ("ring", 0, "share"),
        ("row", 1, "margin"),
        ("ring", 1, "regret"),
    ] {
        let mut names = ["greedy", "dp"];
        names.rotate_left(seat);
        let [mut first, mut second] = names.map(|name| name.parse::<Spec>().unwrap().build());
        let mut value = |cake: &[i64]| {
            let shape: Shape = shape.parse().unwrap();
            let game = play(cake, shape, [first.as_mut(), second.as_mut()], [0; 2]).unwrap();
            let (own, other) = (game.totals[seat] as f64, game.totals[1 - seat] as f64);
            match by {
                "share" => own / (own + other),
                "margin" => own - other,
                _ => -(cake_game::GameRegret::of(cake, shape, &game.moves).lost[seat] as f64),
            }
        };
        let cakes = (0..4096).map(|number: i64| [0, 2, 4, 6, 8, 10].map(|at| number >> at & 3));
        let least = cakes.map(|cake| value(&cake)).fold(f64::MAX, f64::min);
        let (seat, sign) = (
            ["first", "second"][seat],
            if by == "regret" { -1.0 } else { 1.0 },
        );
        let flags =
            format!("--shape {shape} --seat {seat} --by {by} --slices 6 --values uniform:0..3");
        let report = json(
            &sandbox,
            &format!("worst greedy --against dp {flags} --chains 7"),
        );
        assert_eq!(
            (&report["exact"], &report["evaluated"]),
            (&json!(true), &json!(4096))
        );
        assert_eq!(number(&report["cakes"][0]["value"]), sign * least);
        let mut images = BTreeSet::new();
        for found in list(&report["cakes"]) {
            let mut cake = cake_of(found);
            assert_eq!(number(&found["value"]), sign * value(&cake));
            assert!(!images.contains(&cake), "{report}");
            for _ in 0..if shape == "ring" { 6 } else { 1 } {
                images.extend([cake.clone(), cake.iter().rev().copied().collect()]);
                cake.rotate_left(1);
            }
        }
        let whole = json(
            &sandbox,
            &format!("worst greedy --against dp {flags} --chains 1"),
        );
        assert_eq!(whole["cakes"], report["cakes"]);
    }
    assert!(
        run(&sandbox, "report last")
            .success()
            .contains("The result is exact")
    );
}

#[test]
fn a_seed_gives_the_same_cakes_on_any_engine_and_any_count_of_threads() {
    let sandbox = Sandbox::new();
    for (players, digest) in [
        ("lookahead:3", "aef911edc337c350"),
        ("random --by regret", "b903603cc1423325"),
    ] {
        let command =
            format!("worst {players} --slices 9 --values uniform:0..50 --budget 9000 --seed 5");
        let report = json(&sandbox, &format!("{command} --threads 1"));
        assert_eq!(report["digest"], digest);
        let plain = json(&sandbox, &format!("{command} --threads 3 --engine plain"));
        for other in [plain, again(&sandbox, &report)] {
            assert_eq!(other["cakes"], report["cakes"]);
            assert_eq!(other["evaluated"], report["evaluated"]);
        }
    }
    let random = json(&sandbox, "report last");
    assert_eq!(
        (&random["random"], &random["cakes"][0]["games"]),
        (&json!(true), &json!(256))
    );
    assert!(
        random["conclusion"][0]
            .as_str()
            .unwrap()
            .starts_with("The worst found")
    );
}

/// They decide which cakes a command without `--budget` finds.
#[test]
fn the_default_budget_and_chains_never_change() {
    let sandbox = Sandbox::new();
    let chains = |flags: &str| json(&sandbox, &format!("worst {flags} --dry-run"))["games"].clone();
    let flags = [
        "greedy",
        "dfs --slices 300",
        "noisy:0.1:minimax",
        "mcts:100",
        "perfect --slices 9",
    ];
    assert_eq!(flags.map(chains), [39, 17, 38, 11, 39]);
}

#[test]
fn a_bots_crash_is_found_shrunk_and_kept_as_a_regression_suite() {
    let sandbox = Sandbox::new();
    sandbox.write("mine.py", FRAGILE);
    let report = json(
        &sandbox,
        "worst mine.py --slices 6 --budget 2000 --save-cakes worst.csv",
    );
    let worst = &report["cakes"][0];
    assert_eq!(
        (&worst["forfeit"], &worst["value"]),
        (&json!("crash"), &Value::Null)
    );
    assert_eq!(BTreeSet::from_iter(cake_of(worst)), BTreeSet::from([1, 91]));
    assert!(
        run(&sandbox, "report last")
            .success()
            .contains("ValueError: a high tie")
    );
    run(&sandbox, "report last --save-cakes worst.json").success();
    let saved: Value = serde_json::from_str(&sandbox.read("worst.json")).unwrap();
    assert_eq!(
        saved[0],
        json!({"name": "worst_0", "cake": worst["cake"], "shape": "ring"})
    );
    for file in ["worst.csv", "worst.json"] {
        let suite = run(
            &sandbox,
            &format!("submit --first mine.py --second minimax --cakes {file} --format json"),
        );
        assert!(!suite.stderr.contains("WARN"), "{suite:?}");
        assert_eq!(
            suite.json()["cells"][0]["seats"][0]["forfeits"],
            list(&report["cakes"]).len()
        );
    }
}

#[test]
fn a_bot_is_searched_as_the_built_in_that_it_copies_and_a_random_one_over_seeds() {
    let sandbox = Sandbox::new();
    sandbox.write("mine.py", FRAGILE);
    let flags = "--slices 7 --values uniform:0..9 --budget 600 --seat second";
    let [bot, builtin] =
        ["mine.py", "greedy"].map(|a| json(&sandbox, &format!("worst {a} {flags}")));
    assert_eq!(
        (&bot["cakes"], &bot["random"]),
        (&builtin["cakes"], &json!(false))
    );
    sandbox.write(
        "coin.py",
        "def choose(turn): return turn.legal[(turn.seed >> len(turn.moves)) % len(turn.legal)]",
    );
    let random = json(&sandbox, "worst coin.py --slices 4 --values uniform:0..1");
    assert_eq!(
        [&random["random"], &random["enumerated"], &random["exact"]],
        [true, true, false]
    );
    assert!(
        (0.3..0.5).contains(&number(&random["cakes"][0]["value"])),
        "{random}"
    );
}

#[test]
fn a_bot_that_hangs_ends_the_search_with_that_cake() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "hang.py",
        "import sys, time\nprint('ready', flush=True)\nsys.stdin.readline()\ntime.sleep(99)",
    );
    sandbox.write(
        "bots.toml",
        "[bots.hang]\ncommand = ['python3', 'hang.py']\nmove_wall_seconds = 0.1",
    );
    let report = json(
        &sandbox,
        "worst hang --bots bots.toml --slices 5 --budget 1000",
    );
    assert_eq!(report["cakes"][0]["forfeit"], "timeout");
    let against = json(
        &sandbox,
        "worst greedy --against hang --bots bots.toml --slices 3 --values uniform:0..1",
    );
    assert_eq!(
        (&against["cakes"], &against["exact"]),
        (&json!([]), &json!(false))
    );
    assert!(
        run(&sandbox, "report last")
            .success()
            .contains("The opponent forfeited")
    );
}

#[test]
fn the_games_of_the_cakes_can_be_replayed_and_exported() {
    let sandbox = Sandbox::new();
    let report = json(
        &sandbox,
        "worst dfs --slices 6 --values uniform:-2..2 --by margin",
    );
    let second = json(
        &sandbox,
        "replay last --first dfs --second minimax --game 1",
    );
    assert_eq!(second["cake"], report["cakes"][1]["cake"]);
    let cakes = list(&report["cakes"]).len();
    for command in ["export last", "report last --format csv"] {
        assert_eq!(run(&sandbox, command).success().lines().count(), 1 + cakes);
    }
    let text = run(&sandbox, "report last").success();
    assert!(
        text.lines().all(|line| line.chars().count() <= 80),
        "{text}"
    );
    assert!(
        run(&sandbox, "report last --format markdown")
            .success()
            .contains("## The worst cakes")
    );
    assert_eq!(
        json(&sandbox, "worst dfs --budget 9000 --dry-run")["games"],
        2
    );
}

#[test]
fn what_cannot_be_searched_is_refused() {
    let sandbox = Sandbox::new();
    assert_refused(
        &sandbox,
        &[
            (
                "worst greedy --values uniform:-1..5",
                "search by margin or regret",
            ),
            (
                "worst greedy --values uniform:0..0",
                "only the cake of zeros",
            ),
            (
                "worst greedy --values normal:5:1",
                "needs a range of values",
            ),
            ("worst greedy --slices 1001", "up to 1,000 slices"),
            ("worst greedy --slices 5,6", "one kind of cake"),
            ("worst greedy --games 5", "--games: a search chooses"),
            ("worst greedy --cakes c.csv", "--cakes: a search chooses"),
            ("worst greedy --budget 0", "budget"),
            ("worst greedy --budget 1e13", "--budget"),
            ("worst greedy --chains 1", "from 39 to"),
            ("worst gredy", "did you mean 'greedy'"),
            (
                "worst greedy -o a.csv --save-cakes a.csv",
                "names that file too",
            ),
        ],
    );
    assert!(!sandbox.db().exists());
    let only_zeros = json(&sandbox, "worst greedy --slices 1 --values uniform:0..1");
    assert_eq!(
        Vec::from_iter(list(&only_zeros["cakes"]).iter().map(cake_of)),
        [[1]]
    );
    assert_refused(&sandbox, &[("submit --like last", "is one of `worst`")]);
    assert!(
        run(&sandbox, "submit --games 1 --reuse last")
            .stderr
            .contains("it is a search")
    );
    assert_refused(
        &sandbox,
        &[("report last --save-cakes c.csv", "only a run of `worst`")],
    );
}
