//! The goal, the order of turns and a head start, through every command.

use crate::{assert_fits_a_terminal, assert_refused, json, json_lines, run, run_with_stdin};
use cake_tests::Sandbox;
use serde_json::{Value, json};

const SWEEP: &str = "--goal most,least --turns AB,ABBA --head-start=-5,0,fair";

fn cells(report: &Value) -> &[Value] {
    report["cells"].as_array().unwrap()
}

fn has_rules_of(row: &Value, cell: &Value) -> bool {
    row["goal"] == cell["goal"] && row["turns"] == cell["turns"]
}

#[test]
fn the_standard_rules_keep_the_papers_digest_however_they_are_spelt() {
    let report = json(
        &Sandbox::new(),
        "submit --goal Most --turns abab,AB --head-start 0",
    );
    assert_eq!(report["digest"], "e6471a5b34a42fcf");
    assert_eq!(report["paper"]["same_ranking"], true);
}

/// Stored runs are replayed from their seeds, so no change may move this.
#[test]
fn the_games_of_a_seed_are_pinned_under_other_rules() {
    let strategies =
        "greedy,dfs,dp,perfect,random,lookahead:3,exploit:dp,mcts:20,noisy:0.2:minimax";
    let rules = "--goal most,least --turns AB,AABBB --head-start=-5,fair";
    let line =
        format!("submit --strategies {strategies} --slices 11 --games 8 --cost-games 0 {rules}");
    assert_eq!(json(&Sandbox::new(), &line)["digest"], "ece1c0bfff282f46");
}

#[test]
fn other_rules_change_the_digest_and_are_not_reused() {
    let sandbox = Sandbox::new();
    // On a cake of one zero, all these rules give the same sums and the same winner.
    let line = "submit --strategies greedy --slices 1 --values uniform:0..0 --games 3";
    let flags = ["", "--goal least", "--turns AAB", "--head-start fair"];
    let mut digests = flags
        .map(|flags| json(&sandbox, &format!("{line} {flags}"))["digest"].to_string())
        .to_vec();
    digests.sort();
    digests.dedup();
    assert_eq!(digests.len(), flags.len());
    let report = json(
        &sandbox,
        "submit --like last --reuse last --head-start 0,fair",
    );
    let reused = Vec::from_iter(
        cells(&report)
            .iter()
            .map(|cell| cell["reused_from"].is_string()),
    );
    assert_eq!(reused, [false, true]);
}

#[test]
fn every_engine_and_the_printed_command_give_the_same_games() {
    let sandbox = Sandbox::new();
    let line = format!(
        "submit --strategies greedy,dfs,minimax,noisy:0.3:dp --slices 9 --games 40 --regret {SWEEP}"
    );
    let report = json(&sandbox, &line);
    assert_eq!(cells(&report).len(), 12 * 16);
    let command = report["command"]
        .as_str()
        .unwrap()
        .strip_prefix("coordinator ")
        .unwrap();
    let plain = format!("{line} --engine plain");
    for again in [command, &plain, "submit --like last"] {
        assert_eq!(json(&sandbox, again)["digest"], report["digest"], "{again}");
    }
    assert_eq!(json(&sandbox, "verify last")["matches"], true);
    assert_fits_a_terminal(
        run(&sandbox, "report last")
            .success()
            .split("coordinator submit")
            .next()
            .unwrap(),
    );

    let cell = cells(&report)
        .iter()
        .rfind(|cell| cell["head_start"] == -5)
        .unwrap();
    let replay = cell["worst_game"]["replay"].as_str().unwrap();
    let game = json(&sandbox, replay.strip_prefix("coordinator ").unwrap());
    assert!(
        has_rules_of(&game, cell) && game["head_start"] == -5,
        "{game}"
    );
    let vague = run(
        &sandbox,
        "replay last --first greedy --second dfs --game 0 --goal most",
    );
    assert_refused(vague, &["--turns", "ABBA"]);
}

#[test]
fn an_export_adds_up_to_its_report_on_the_same_cakes_under_all_rules() {
    let sandbox = Sandbox::new();
    let report = json(
        &sandbox,
        &format!("submit --first random --second dp --slices 7 --games 30 {SWEEP}"),
    );
    let games = json_lines(&sandbox, "export last");
    assert_eq!(games.len(), 12 * 30);
    for (cell, own) in cells(&report).iter().zip(games.chunks(30)) {
        for (game, first) in own.iter().zip(&games) {
            let number = |key: &str| game[key].as_i64().unwrap();
            let sign = if cell["goal"] == "most" { 1 } else { -1 };
            let lead = sign * (number("first_total") - number("second_total"));
            assert_eq!(number("margin"), lead - number("head_start"));
            assert!(has_rules_of(game, cell) && game["cake"] == first["cake"]);
            // The seat's seed is the same too.
            assert_eq!(game["moves"][0], first["moves"][0]);
        }
        let wins = own.iter().filter(|game| game["margin"].as_i64() > Some(0));
        assert_eq!(cell["wins"], wins.count());
    }
    let csv = run(&sandbox, "export last").success();
    assert!(
        csv.lines()
            .next()
            .unwrap()
            .ends_with(",moves,goal,turns,head_start")
    );
    assert!(csv.lines().nth(1).unwrap().ends_with(",most,AB,-5"));
}

#[test]
fn a_fair_head_start_leaves_perfect_players_only_draws() {
    let sandbox = Sandbox::new();
    let line = "submit --strategies minimax,perfect --slices 11,32 --shape ring,row --goal most,least --turns AB,ABBA,AABB --head-start fair --games 50";
    let report = json(&sandbox, line);
    assert!(cells(&report).len() == 96 && cells(&report).iter().all(|cell| cell["draws"] == 50));
    let duel = json(&sandbox, "duel minimax lookahead:8 --head-start fair");
    assert_eq!(duel["verdict"], "stronger");
    assert_eq!(
        [&duel["cells"][0]["losses"], &duel["cells"][1]["wins"]],
        [0, 0]
    );
}

#[test]
fn single_games_follow_the_rules() {
    let sandbox = Sandbox::new();
    // A takes an end, B the next two, and A the last. So A should leave 9 to B, or take 1 and 3.
    let cake = "--cake 1,9,3,5 --shape row --turns ABBA --goal least --head-start -2";
    let solved = json(&sandbox, &format!("solve {cake}"));
    assert_eq!(solved["openings"], json!([0, -8]));
    assert_eq!([&solved["first_total"], &solved["second_total"]], [10, 8]);
    let text = run(&sandbox, &format!("solve {cake}")).success();
    assert!(text.contains("a draw after the head start"), "{text}");

    let line = format!("play {cake} --first greedy --second human --format json");
    let output = run_with_stdin(&sandbox, &line, "help\nleft\nundo\nright\nright\n");
    assert!(output.stderr.contains("the smaller sum") && output.stderr.contains("repeat as ABBA"));
    let game = output.json();
    assert_eq!(
        [&game["moves"], &game["losses"], &game["margin"]],
        [&json!([0, 3, 2, 1]), &json!([0, 0, 0, 0]), &json!(0)]
    );
}

#[test]
fn searches_follow_the_rules() {
    let sandbox = Sandbox::new();
    let line = "worst greedy --slices 4 --values uniform:0..3 --by margin --goal least --turns ABBA --head-start 1";
    let found = json(&sandbox, line);
    let worst = &found["cakes"][0];
    let cake = worst["cake"].to_string().replace(['[', ']'], "");
    let line = format!(
        "play --first greedy --second minimax --cake {cake} --goal least --turns ABBA --head-start 1"
    );
    assert_eq!(
        json(&sandbox, &line)["margin"].as_f64(),
        worst["value"].as_f64()
    );
    assert_eq!(found["turns"], "ABBA");

    let line = "tune noisy:0..1:minimax --against minimax --target 0.25 --slices 8 --games 16 --turns AABB --head-start fair";
    let tuned = json(&sandbox, line);
    assert_eq!(tuned["head_start"], "fair");
    assert_eq!(tuned["reachable"][1], 0.5);
}

#[test]
fn a_grid_file_takes_the_rules_as_people_write_them() {
    let sandbox = Sandbox::new();
    let flags = json(
        &sandbox,
        "submit --games 5 --goal least --turns ABBA,AAB --head-start=-3,fair",
    );
    for text in [
        "goal = 'least'\nturns = ['ABBA', 'AAB']\nhead-start = [-3, 'fair']",
        "Goal = ['Least']\r\nturns = 'abba, aab'\r\nhead_start = '-3, FAIR'",
    ] {
        sandbox.write("grid.toml", text);
        assert_eq!(
            json(&sandbox, "submit --games 5 --grid grid.toml")["digest"],
            flags["digest"]
        );
    }
}

#[test]
fn what_has_no_meaning_or_is_past_a_limit_is_refused_at_once() {
    let sandbox = Sandbox::new();
    let large = "--strategies greedy --slices 20001 --turns ABBA";
    for (line, parts) in [
        ("submit --goal lest", &["--goal", "least"][..]),
        ("submit --turns BAAB", &["--turns", "begins with A"]),
        ("submit --head-start 1,000", &["--head-start", "1000"]),
        ("submit --head-start 2.5", &["--head-start", "whole number"]),
        (
            "submit --strategies parity --turns AB,ABBA",
            &["`parity` has no meaning", "ABBA"],
        ),
        (
            "duel greedy dp --turns AB,ABBA",
            &["one value of each rule"],
        ),
        ("worst greedy --goal least", &["--by", "margin or regret"]),
        (&format!("submit {large} --regret"), &["--regret", "20,000"]),
        (
            &format!("submit {large} --head-start fair"),
            &["--head-start", "20,000"],
        ),
        (
            "submit --strategies perfect --slices 20001 --turns AAB",
            &["20,000 with the turns AAB"],
        ),
        (
            "play --first greedy --second greedy --slices 20001 --turns ABBA",
            &["--turns", "20,000"],
        ),
    ] {
        assert_refused(run(&sandbox, line), parts);
    }
    assert!(!sandbox.db().exists());
    // Nothing needs the solver here.
    assert_eq!(
        json(&sandbox, &format!("submit {large} --games 1"))["games"],
        1
    );
}
