//! What a grid's conclusion says of fairness, and of the ranking under other rules.

use super::{Claim, Run, SETTING_KEYS, counts, holes, says, says_with_interval};
use crate::{figure, list};
use serde_json::Value;

#[rustfmt::skip]
pub const CLAIMS: &[Claim] = &[
    ("Under perfect play the first player scores {}", |run, words| {
        list(&run.0["settings"]).len() == 1 && is_score_of(words[0], perfect(run))
    }),
    ("The fairest setting is {}: under perfect play the first player scores {}", |run, words| {
        candidates(run).len() == list(&run.0["settings"]).len() && is_fairest(run, words)
    }),
    ("The fairest setting without a fair head start is {}: under perfect play the first player scores {}", is_fairest),
    ("The fairest setting of the {} that could be compared is {}: under perfect play the first player scores {}", |run, words| {
        counts(words[0], candidates(run).len() as f64) && is_fairest(run, &words[1..])
    }),
    ("Within sampling error, {} may be as fair", |run, words| {
        let nearest = |row: &Value| (end(row, 0) - 0.5).max(0.5 - end(row, 1));
        let furthest = (end(perfect(run), 1) - 0.5).max(0.5 - end(perfect(run), 0));
        let rivals = candidates(run).into_iter().filter(|row| nearest(row) <= furthest);
        counts(words[0], rivals.count() as f64 - 1.0)
    }),
    ("No weaker strategy played itself", |run, _| {
        levels(run).iter().all(|row| row["strategy"].as_str().is_none_or(|name| ["minimax", "perfect"].contains(&name)))
    }),
    ("The game stays fair (45% to 55%) from weak play to strong: that score runs from {} with {} to {} with {}", |run, words| {
        levels(run).into_iter().all(is_surely_fair) && spans(run, words)
    }),
    ("The game does not stay fair (45% to 55%) from weak play to strong: that score runs from {} with {} to {} with {}", |run, words| {
        levels(run).into_iter().any(is_surely_unfair) && spans(run, words)
    }),
    ("The intervals leave open whether the game stays fair (45% to 55%) from weak play to strong: that score runs from {} with {} to {} with {}", |run, words| {
        !levels(run).into_iter().all(is_surely_fair) && !levels(run).into_iter().any(is_surely_unfair) && spans(run, words)
    }),
    ("Compared with {}, the ranking is the same in the {}", |run, words| counts(words[1], with_change(run, "same").len() as f64)),
    ("Compared with {}, the ranking changes clearly in none of the {}", |run, _| with_change(run, "changed").is_empty()),
    ("Compared with {}, the ranking changes in {} of the {}: {}", |run, words| are_named(run, "changed", words[1], words[3])),
    ("In {} it differs only within sampling error, or by a tie: {}", |run, words| are_named(run, "unclear", words[0], words[1])),
];

fn end(row: &Value, side: usize) -> f64 {
    figure(&row["first_score_ci"][side])
}

fn is_surely_fair(row: &Value) -> bool {
    end(row, 0) >= 0.45 && end(row, 1) <= 0.55
}

fn is_surely_unfair(row: &Value) -> bool {
    end(row, 1) < 0.45 || end(row, 0) > 0.55
}

fn levels(run: &Run) -> Vec<&Value> {
    run.of_setting("fairness", &run.0["fairest"])
}

fn perfect(run: &Run) -> &Value {
    levels(run)
        .pop()
        .filter(|row| row["strategy"].is_null())
        .unwrap()
}

fn candidates(run: &Run) -> Vec<&Value> {
    let is_all_fair = run.0["grid"]["head_start"] == serde_json::json!(["fair"]);
    let rows = list(&run.0["fairness"]).iter();
    Vec::from_iter(
        rows.filter(|row| {
            row["strategy"].is_null() && (is_all_fair || row["head_start"] != "fair")
        }),
    )
}

/// The words for whatever tells a setting from the others.
fn label(run: &Run, setting: &Value) -> String {
    let words = |key: &str| {
        let value = setting[key].to_string().replace('"', "");
        match key {
            "shape" => value,
            "slices" => format!("{value} slices"),
            _ => format!("{} {value}", key.replace('_', " ")),
        }
    };
    let varying = SETTING_KEYS
        .into_iter()
        .filter(|&key| list(&run.0["grid"][key]).len() > 1);
    Vec::from_iter(varying.map(words)).join(", ")
}

fn is_score_of(written: &str, row: &Value) -> bool {
    let (score, advice) = written.split_once(')').unwrap();
    let advised = holes(", and a head start of about {} would even that", advice);
    says_with_interval(
        &holes("{} (95% interval {} to {}", score).unwrap(),
        row,
        "first_score",
        100.0,
    ) && advised
        .map_or("null", |words| words[0])
        .parse::<Value>()
        .unwrap()
        == row["even_head_start"]
}

/// The words are the setting, and its score.
fn is_fairest(run: &Run, words: &[&str]) -> bool {
    let distance = |row: &Value| (figure(&row["first_score"]) - 0.5).abs();
    words[0] == label(run, perfect(run))
        && is_score_of(words[1], perfect(run))
        && candidates(run)
            .into_iter()
            .all(|row| distance(row) >= distance(perfect(run)))
}

/// The words are the lowest score with its player, and the highest with its.
fn spans(run: &Run, words: &[&str]) -> bool {
    let score = |row: &Value| figure(&row["first_score"]);
    let [lowest, highest] = [words[1], words[3]].map(|name| {
        let is_named = |row: &&Value| row["strategy"].as_str().unwrap_or("perfect play") == name;
        score(levels(run).into_iter().find(is_named).unwrap())
    });
    says(words[0], lowest)
        && says(words[2], highest)
        && levels(run)
            .into_iter()
            .all(|row| (lowest..=highest).contains(&score(row)))
}

fn with_change<'a>(run: &'a Run, wanted: &str) -> Vec<&'a Value> {
    let all = list(&run.0["settings"]);
    assert!(all.iter().all(|setting| fits_the_rankings(run, setting)));
    Vec::from_iter(
        all.iter()
            .filter(|setting| setting["ranking_change"] == wanted),
    )
}

/// Holds a setting's change to its ranking, and to that of the first setting with the same cakes.
fn fits_the_rankings(run: &Run, setting: &Value) -> bool {
    let has_its_cakes =
        |other: &&Value| other["slices"] == setting["slices"] && other["shape"] == setting["shape"];
    let base = list(&run.0["settings"]).iter().find(has_its_cakes).unwrap();
    let [before, after] = [base, setting].map(|it| {
        let mut rows = run.of_setting("ranking", it);
        rows.sort_by_key(|row| row["strategy"].as_str());
        rows
    });
    let has_swap = |is_above: &dyn Fn(&Value, &Value, &Value) -> bool| {
        let places = 0..before.len();
        places.clone().any(|a| {
            places.clone().any(|b| {
                is_above(base, before[a], before[b]) && is_above(setting, after[b], after[a])
            })
        })
    };
    let is_same = before
        .iter()
        .zip(&after)
        .all(|(old, new)| old["rank"] == new["rank"]);
    match setting["ranking_change"].as_str() {
        None => base == setting,
        Some("same") => is_same,
        Some("changed") => has_swap(&|_, a, b| figure(&a["score"]) > figure(&b["score"])),
        Some(_) => {
            !is_same
                && !has_swap(&|setting, a, b| {
                    let leads_clearly =
                        a["rank"] == 1 && b["rank"] == 2 && setting["clear_leader"] == true;
                    leads_clearly || figure(&a["score_ci"][0]) > figure(&b["score_ci"][1])
                })
        }
    }
}

fn are_named(run: &Run, change: &str, count: &str, labels: &str) -> bool {
    let settings = with_change(run, change);
    counts(count, settings.len() as f64)
        && labels
            .split("; ")
            .eq(settings.iter().map(|it| label(run, it)))
}
