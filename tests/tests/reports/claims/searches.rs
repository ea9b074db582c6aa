//! What the conclusions of a duel, a search and a tuning say.

use super::{Claim, Run, counts, listed, says, says_with_interval};
use crate::{figure, list};
use serde_json::Value;

#[rustfmt::skip]
pub const CLAIMS: &[Claim] = &[
    ("The seat decides every game, so the verdict is on margin", |run, _| is_level(run) && run.0["model"] == "margin"),
    ("The seat decides every game, and the two have the same margins", |run, _| is_level(run) && run.0["margin_ci"] == serde_json::json!([0.0, 0.0])),
    ("Every game is a draw", |run, _| list(&run.0["cells"]).iter().all(|cell| cell["draws"] == cell["games"])),
    ("{} is not stronger: {} is stronger than {}", |run, words| {
        let (key, level) = if run.0["model"] == "margin" { ("margin_ci", 0.0) } else { ("score_ci", 0.5) };
        has_verdict(run, words, "not-stronger") && figure(&run.0[key][1]) < level
    }),
    ("{} is stronger than {}", |run, words| has_verdict(run, words, "stronger")),
    ("{} is not stronger than {} by as much as {} {}", |run, words| {
        has_verdict(run, words, "not-stronger") && says(words[2], figure(&run.0["elo1"]))
    }),
    ("The duel of {} and {} is inconclusive: the cakes ran out before the test decided", |run, words| {
        has_verdict(run, words, "inconclusive") && run.0["cakes"] == run.0["grid"]["games"]
    }),
    ("Equal cakes count as one", |run, _| run.0["cakes"] == 4),
    ("The test is on margins: {} took {} points a game more than {} (95% interval {} to {})", |run, words| {
        run.0["model"] == "margin" && says_with_interval(&[words[1], words[3], words[4]], &run.0, "margin", 1.0)
    }),
    ("Over {}, each played from both seats, they shared the points of every cake: a difference of 0 Elo", |run, words| {
        counts(words[0], figure(&run.0["cakes"])) && is_level(run)
    }),
    ("Over {}, each played from both seats, {} scored {}: a difference of {} Elo (95% interval {} to {})", |run, words| {
        counts(words[0], figure(&run.0["cakes"]))
            && says(words[2], figure(&run.0["score"]))
            && says_with_interval(&words[3..], &run.0, "elo", 1.0)
    }),
    ("The worst cake: moving {} against {}, {} gets {} of {} ({}) on {}", |run, words| {
        let worst = &run.0["cakes"][0];
        let whole = list(&worst["cake"]).iter().map(figure).sum();
        run.0["exact"] == true && is_search_of(run, words) && says(words[4], whole) && says(words[5], figure(&worst["value"]))
    }),
    ("The worst found: moving {} against {}, {} has a margin of {} on {}", |run, words| {
        is_search_of(run, words) && says(words[3], figure(&run.0["cakes"][0]["value"]))
    }),
    ("The result is exact: every {} was tried, {} in all", |run, words| {
        run.0["enumerated"] == true && run.0["random"] == false && counts(words[1], figure(&run.0["evaluated"]))
    }),
    ("The search tried {}, each a {}", |run, words| counts(words[0], figure(&run.0["evaluated"]))),
    ("There may be worse ones", |run, _| run.0["exact"] == false),
    ("A player is random, so each value is the mean of {} with seeds of their own", |run, words| {
        run.0["random"] == true && counts(words[0], figure(&run.0["cakes"][0]["games"]))
    }),
    ("The best setting found is {}", |run, words| is_setting(&run.0, words[0])),
    ("Its margin is {} points a game (95% interval {} to {})", |run, words| says_with_interval(words, &run.0, "margin", 1.0)),
    ("For a score of {}, play {}", |run, words| {
        let target = target(run, words[0]);
        target["reached"] == true && is_setting(target, words[1])
    }),
    ("A score of {} is out of reach: scores run from {} to {}", |run, words| {
        let [lowest, highest] = [0, 1].map(|end| figure(&run.0["reachable"][end]));
        let wanted = figure(&target(run, words[0])["target"]);
        !(lowest..=highest).contains(&wanted) && says(words[1], lowest) && says(words[2], highest)
    }),
    ("The nearest is {}", |run, words| list(&run.0["targets"]).iter().any(|it| it["reached"] == false && is_setting(it, words[0]))),
    ("That is against {}, from {} of {} that the search never saw, each a {}", |run, words| {
        let seats = run.0["seat"].as_str().map_or("both seats".to_owned(), |seat| format!("the {seat} seat"));
        let last = list(&run.0["path"]).last().unwrap();
        words[0] == listed(list(&run.0["against"])) && words[1] == seats && counts(words[2], figure(&last["cakes"]))
    }),
];

fn is_level(run: &Run) -> bool {
    let [forward, back] = [0, 1].map(|cell| &run.0["cells"][cell]);
    run.0["pentanomial"][2] == run.0["cakes"] && forward["wins"] == back["wins"]
}

/// The words begin with the two players. The verdict must be the one that the ratio gives.
fn has_verdict(run: &Run, words: &[&str], verdict: &str) -> bool {
    let [lower, upper] = [0, 1].map(|end| figure(&run.0["llr_bounds"][end]));
    let of_ratio = match figure(&run.0["llr"]) {
        llr if llr >= upper => "stronger",
        llr if llr <= lower => "not-stronger",
        _ => "inconclusive",
    };
    run.0["a"] == words[0]
        && run.0["b"] == words[1]
        && run.0["verdict"] == verdict
        && of_ratio == verdict
}

fn is_search_of(run: &Run, words: &[&str]) -> bool {
    run.0["seat"] == words[0] && run.0["against"] == words[1] && run.0["strategy"] == words[2]
}

fn target<'a>(run: &'a Run, score: &str) -> &'a Value {
    let mut targets = list(&run.0["targets"]).iter();
    targets
        .find(|it| says(score, figure(&it["target"])))
        .unwrap()
}

fn is_setting(tuned: &Value, written: &str) -> bool {
    let (overall, by_seat) = written.split_once("): ").unwrap_or((written, ""));
    let overall = overall.trim_end_matches(')');
    let words = super::holes("{}, which scores {} (95% interval {} to {}", overall).unwrap();
    let seats = super::holes("{} moving first, and {} moving second", by_seat);
    let scores = list(&tuned["seat_scores"]);
    let are_seats_right = match seats {
        Some(seats) => seats
            .iter()
            .zip(scores)
            .all(|(it, score)| says(it, figure(score))),
        None => scores.contains(&Value::Null),
    };
    tuned["best"] == words[0]
        && says_with_interval(&words[1..], tuned, "score", 100.0)
        && are_seats_right
}
