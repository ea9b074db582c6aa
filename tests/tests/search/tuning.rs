use crate::{PEAKED, again, assert_refused, json, list, number, run};
use cake_tests::{Sandbox, repo_root};
use serde_json::json;

#[test]
fn a_known_optimum_is_recovered() {
    let sandbox = Sandbox::new();
    sandbox.write("peaked.py", PEAKED);
    let flags = "--param a=0..1 --param b=-2..2 --by margin --slices 6 --games 60";
    let report = json(
        &sandbox,
        &format!("tune peaked.py --against greedy {flags}"),
    );
    let [a, b] = ["a", "b"].map(|name| number(&report["params"][name]));
    assert!((a - 0.3).abs() < 0.03 && (b + 1.0).abs() < 0.12, "{a} {b}");
    assert_eq!(report["best"], format!("peaked.py:a={a}:b={b}"));
    // Only perfect play holds perfect play to a margin of 0.
    let ends = json(
        &sandbox,
        "tune noisy:0..1:lookahead:1..8 --against minimax --by margin --slices 8 --games 100",
    );
    assert_eq!(ends["margin"], 0.0, "{}", ends["best"]);
    assert_eq!(ends["params"], json!({}));
}

#[test]
fn targets_are_hit_within_a_point_or_said_to_be_out_of_reach() {
    let sandbox = Sandbox::new();
    let report = json(
        &sandbox,
        "tune noisy:0..1:minimax --against greedy --slices 12 --target 0.35,50%,0.99",
    );
    let targets = list(&report["targets"]);
    for target in &targets[..2] {
        let (best, wanted) = (target["best"].as_str().unwrap(), number(&target["target"]));
        let check = json(
            &sandbox,
            &format!("submit --strategies {best},greedy --slices 12 --games 1e5 --seed 9"),
        );
        let standing = list(&check["ranking"])
            .iter()
            .find(|one| one["strategy"] == best)
            .unwrap();
        for score in [&standing["score"], &target["score"]] {
            assert!(
                (number(score) - wanted).abs() < 0.01 && target["reached"] == true,
                "{score} {target}"
            );
        }
    }
    assert_eq!(
        (&targets[2]["reached"], &targets[2]["best"]),
        (&json!(false), &json!("noisy:0:minimax"))
    );
    assert_eq!(report["reachable"][1], targets[2]["score"]);
    assert!(
        report["conclusion"][2]
            .as_str()
            .unwrap()
            .contains("out of reach: scores run from")
    );
    assert_eq!(report["best"], targets[0]["best"]);
}

#[test]
fn a_target_is_found_among_several_ranges_and_between_whole_numbers_is_the_nearest() {
    let sandbox = Sandbox::new();
    let flags = "--against greedy --slices 10 --games 200";
    let report = json(
        &sandbox,
        &format!("tune noisy:0..1:lookahead:1..6 {flags} --generations 8 --target 0.4"),
    );
    assert!(
        (number(&report["score"]) - 0.4).abs() < 0.01,
        "{}",
        report["score"]
    );
    let report = json(
        &sandbox,
        &format!("tune lookahead:1..6 {flags} --target 0.52"),
    );
    assert_eq!(
        (&report["best"], &report["targets"][0]["reached"]),
        (&json!("lookahead:1"), &json!(false))
    );
    assert!(
        report["conclusion"][0]
            .as_str()
            .unwrap()
            .starts_with("No setting was found")
    );
}

#[test]
fn a_duel_confirms_the_tuned_heuristic_as_stronger_than_lookahead_3() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "weighted.py",
        std::fs::read(repo_root().join("examples/bots/weighted.py")).unwrap(),
    );
    let ranges =
        "--param own=-1..2 --param reply=-1..2 --param parity=-1..2 --games 24 --generations 8";
    let report = json(
        &sandbox,
        &format!("tune weighted.py --against lookahead:3 {ranges}"),
    );
    let duel = |name: &str| {
        json(&sandbox, &format!("duel {name} lookahead:3 --elo1 10"))["verdict"].clone()
    };
    assert_eq!(
        duel(report["best"].as_str().unwrap()),
        "stronger",
        "{}",
        report["best"]
    );
    assert_eq!(duel("weighted.py:own=1:reply=0:parity=0"), "not-stronger");
}

#[test]
fn a_seed_gives_the_same_path_however_it_is_cut_and_the_report_has_every_format() {
    let sandbox = Sandbox::new();
    let command = "tune noisy:0..0.5:lookahead:1..4 --against dp,random --slices 7 --games 20 --generations 4";
    let report = json(&sandbox, &format!("{command} --threads 1"));
    assert_eq!(report["digest"], "8ae71a3972aa0673");
    for other in [
        json(&sandbox, &format!("{command} --threads 3 --batch-games 7")),
        again(&sandbox, &report),
    ] {
        assert_eq!(
            (&other["path"], &other["digest"]),
            (&report["path"], &report["digest"])
        );
    }
    assert_eq!(list(&report["path"]).len(), 4 * 12 + 12 + 1);
    assert_eq!(
        run(&sandbox, "report last --format csv")
            .success()
            .lines()
            .count(),
        1 + 61
    );
    let text = run(&sandbox, "report last").success();
    assert!(
        text.contains("coordinator duel noisy:")
            && text.lines().all(|line| line.chars().count() <= 80),
        "{text}"
    );
    assert!(
        run(&sandbox, "report last --figures charts --format markdown")
            .stderr
            .contains("3 charts")
    );
    assert_refused(
        &sandbox,
        &[
            ("export last", "has no single games"),
            (
                "replay last --first dp --second dp --game 0",
                "has no single games",
            ),
        ],
    );
}

#[test]
fn a_bot_cannot_gain_by_forfeiting_the_games_that_it_would_lose() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "quits.py",
        "
def choose(turn):
    if turn.params['quits'] and len(turn.moves) == 1:
        return -1
    return max(turn.legal, key=turn.cake.__getitem__)
",
    );
    let report = json(
        &sandbox,
        "tune quits.py --against minimax --param quits=0..1:1 --by margin --slices 4 --games 4 --generations 2",
    );
    assert_eq!(report["best"], "quits.py:quits=0");
    assert!(number(&report["forfeits"]) > 0.0);
    sandbox.write("cakes.txt", "5 -1 2\n");
    let duel = json(
        &sandbox,
        "duel quits.py:quits=1 greedy --by margin --cakes cakes.txt",
    );
    // It wins by 4 to 2 as the first player, and forfeits all 8 points as the second.
    assert_eq!(duel["margin"], (2.0 - 8.0) / 2.0);
}

#[test]
fn a_duel_on_margin_sees_a_lead_that_the_score_hides() {
    let sandbox = Sandbox::new();
    let duel = "duel minimax lookahead:12 --games 1000";
    let [by_score, by_margin] =
        ["score", "margin"].map(|by| json(&sandbox, &format!("{duel} --by {by}")));
    assert!(number(&by_margin["score"]) < 0.505 && by_margin["verdict"] == "stronger");
    assert_eq!(by_score["model"], "margin");
    assert!(number(&by_margin["margin_ci"][0]) > 0.0 && by_margin["model"] == "margin");
    let cells = [0, 1].map(|cell| number(&by_margin["cells"][cell]["mean_margin"]));
    assert!((number(&by_margin["margin"]) - (cells[0] - cells[1]) / 2.0).abs() < 1e-9);
    for other in [
        json(&sandbox, "duel --like last --batch-games 3"),
        again(&sandbox, &by_margin),
    ] {
        assert_eq!(other["llr_path"], by_margin["llr_path"]);
    }
    assert_eq!(
        json(&sandbox, "duel greedy greedy --by margin")["verdict"],
        "not-stronger"
    );
}

#[test]
fn what_cannot_be_tuned_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("mine.py", PEAKED);
    assert_refused(
        &sandbox,
        &[
            ("tune minimax --against dp", "has nothing to tune"),
            ("tune mine.py --against dp", "has nothing to tune"),
            ("tune noisy:0..2:dp --against dp", "from 0 to 1"),
            ("tune lookahead:5..1 --against dp", "must rise"),
            ("tune lookahead:1..2.5 --against dp", "whole number"),
            (
                "tune mcts:1..1000000 --against dp --slices 9000",
                "too costly",
            ),
            (
                "tune greedy --against dp --param a=0..1",
                "only a bot has named parameters",
            ),
            ("tune mine.py --against dp --param a", "NAME=LOW..HIGH"),
            (
                "tune mine.py --against dp --param a=0,5..1",
                "`0,5` is not a number",
            ),
            (
                "tune mine.py --against dp --param a=0..1:2",
                "no longer than the range",
            ),
            (
                "tune mine.py:a=1 --against dp --param a=0..1",
                "given twice",
            ),
            ("tune noisy:0..1:dp --against dp --target 50", "from 0 to 1"),
            (
                "tune noisy:0..1:dp --against dp --target 0.5 --by margin",
                "a target is a score",
            ),
            (
                "tune noisy:0..1:dp --against dp --generations 1001",
                "1,000 generations",
            ),
            (
                "tune noisy:0..1:dp --against dp --regret",
                "--regret: a search chooses",
            ),
            ("tune noisy:0..1:dp", "--against"),
        ],
    );
    assert!(!sandbox.db().exists());
}

#[test]
fn a_level_can_be_tuned_for_one_seat() {
    let sandbox = Sandbox::new();
    let level = "tune noisy:0..1:minimax --against greedy --slices 12 --games 100 --target 0.4";
    for (seat, pair) in [
        ("first", "--second greedy --first"),
        ("second", "--first greedy --second"),
    ] {
        let report = json(&sandbox, &format!("{level} --seat {seat}"));
        let best = report["best"].as_str().unwrap();
        let check = json(
            &sandbox,
            &format!("submit {pair} {best} --slices 12 --games 4e4"),
        );
        let cell = &check["cells"][0];
        let wins = &cell[if seat == "first" { "wins" } else { "losses" }];
        let score = (number(wins) + number(&cell["draws"]) / 2.0) / 4e4;
        assert!(
            (score - number(&report["score"])).abs() < 0.02,
            "{score} {report}"
        );
        assert_eq!(report["seat"], seat);
        assert!(
            report["command"]
                .as_str()
                .unwrap()
                .contains(&format!("--seat {seat}"))
        );
    }
    let both = json(&sandbox, level);
    let [first, second] = [0, 1].map(|seat| number(&both["seat_scores"][seat]));
    assert!((first.midpoint(second) - number(&both["score"])).abs() < 1e-9 && first > second);
}

#[test]
fn a_tuning_on_a_file_is_judged_on_cakes_that_it_did_not_search() {
    let sandbox = Sandbox::new();
    let cake = |number: usize| {
        let values =
            (0..9).map(|slice| ((number + 3) * (slice + 5) * (slice + 2) % 101).to_string());
        Vec::from_iter(values).join(",") + "\n"
    };
    sandbox.write("cakes.csv", String::from_iter((0..60).map(cake)).repeat(2));
    let flags = "--against greedy,dp --cakes cakes.csv --games 20 --generations 1";
    let report = json(&sandbox, &format!("tune lookahead:1..6 {flags}"));
    assert_eq!(list(&report["path"]).last().unwrap()["cakes"], 15);
    assert_eq!(again(&sandbox, &report)["digest"], report["digest"]);

    // With chance, each play of a cake is a new game.
    let noisy = json(&sandbox, &format!("tune noisy:0..1:minimax {flags}"));
    assert_eq!(list(&noisy["path"]).last().unwrap()["cakes"], 20 * 64);

    sandbox.write("few.csv", cake(0).repeat(50) + &cake(1));
    let few = "tune lookahead:1..6 --against greedy --cakes few.csv";
    assert_refused(
        &sandbox,
        &[(few, "at least 4 different cakes, and there are 2")],
    );
}

#[test]
fn a_tuning_fails_if_a_parameter_changes_nothing_or_the_bot_forfeits_all() {
    let sandbox = Sandbox::new();
    sandbox.write("peaked.py", PEAKED);
    sandbox.write("quits.py", "def choose(turn):\n    return 99\n");
    let cases = [
        (
            "peaked.py --param a=0..1 --param b=-2..2 --param c=0..1",
            "`c` of peaked changed the result of no game",
        ),
        (
            "lookahead:8..12",
            "changed the result of no game, at values from 8 to 12",
        ),
        ("quits.py --param a=0..1", "quits forfeited all"),
        ("quits.py --param a=0..1 --seat second", "99"),
    ];
    for (flags, cause) in cases {
        let line = format!("tune {flags} --against greedy --slices 6 --games 8");
        for output in [run(&sandbox, &line), run(&sandbox, "resume last")] {
            assert!(
                output.code == 1
                    && output.stderr.contains(cause)
                    && !output.stderr.contains("To go on"),
                "{line}: {}",
                output.stderr
            );
        }
        let report = json(&sandbox, "report last");
        assert_eq!(
            json!([report["status"], report["best"]]),
            json!(["failed", null])
        );
    }
}
