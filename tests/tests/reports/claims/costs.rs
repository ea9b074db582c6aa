//! What a grid's conclusion says of costs.

use super::{Claim, Run, names, says};
use crate::{figure, list};
use serde_json::Value;
use std::collections::BTreeSet;

#[rustfmt::skip]
pub const CLAIMS: &[Claim] = &[
    ("{} is the best for its cost, at {} of CPU a game: nothing scores better, and nothing is clearly cheaper", |run, words| {
        unmeasured(run).is_empty() && are_best(run, words)
    }),
    ("{} is the best for its cost among those measured, at {} of CPU a game: none of them scores better, and none is clearly cheaper", are_best),
    ("{} are the best for their cost, with equal scores and about {} of CPU a game: nothing scores better, and nothing is clearly cheaper", |run, words| {
        unmeasured(run).is_empty() && are_best(run, words)
    }),
    ("{} takes {} times the CPU of {} (95% interval {} to {}): {} a game against {}", |run, words| {
        let [dear, cheap] = [words[0], words[2]].map(|name| time(run.standing(name)));
        let low: f64 = words[3].replace(',', "").parse().unwrap();
        says(words[1], dear / cheap) && low >= 1.0 && says(words[5], dear) && says(words[6], cheap)
    }),
    ("The best for their cost among those measured are {}", |run, words| {
        !unmeasured(run).is_empty() && names(words[0]) == front(run)
    }),
    ("The best for their cost are {}", |run, words| unmeasured(run).is_empty() && names(words[0]) == front(run)),
    ("each of the others scores no better than one of these, and is not clearly cheaper", |run, _| {
        let others = Vec::from_iter(measured(run).into_iter().filter(|it| it["pareto"] == false));
        !others.is_empty() && others.into_iter().all(|other| is_matched(run, other))
    }),
    ("The own cost of {} was not measured{} left out where costs are compared", |run, words| {
        let named = words[0].replace(" (which forfeited most games)", "");
        let is_left_out = |name| ["pareto", "relative_cost"].iter().all(|&key| run.standing(name)[key].is_null());
        names(&named) == unmeasured(run) && unmeasured(run).into_iter().all(is_left_out)
    }),
    ("With n slices, the time of a game grows as {} for {}", grow),
    ("as {} for {}", grow),
];

fn time(standing: &Value) -> f64 {
    figure(&standing["cpu_seconds_per_game"])
}

fn measured(run: &Run) -> Vec<&Value> {
    let ranking = run.of_largest("ranking").into_iter();
    ranking
        .filter(|it| !it["cpu_seconds_per_game"].is_null())
        .collect()
}

fn those(run: &Run, is_chosen: fn(&Value) -> bool) -> BTreeSet<&str> {
    let chosen = run
        .of_largest("ranking")
        .into_iter()
        .filter(|it| is_chosen(it));
    chosen.map(|it| it["strategy"].as_str().unwrap()).collect()
}

fn unmeasured(run: &Run) -> BTreeSet<&str> {
    those(run, |it| it["cpu_seconds_per_game"].is_null())
}

fn front(run: &Run) -> BTreeSet<&str> {
    those(run, |it| it["pareto"] == true)
}

/// Whether a strategy on the front scores as well, and is not surely dearer. Two times are surely
/// apart if there is as much room between their intervals as these take, whatever their ratio's is.
fn is_matched(run: &Run, other: &Value) -> bool {
    let spread = |it: &Value| figure(&it["cpu_seconds_per_game_ci"][1]) / time(it);
    let mut best = front(run).into_iter().map(|name| run.standing(name));
    best.any(|best| {
        figure(&best["score"]) >= figure(&other["score"])
            && time(best) / time(other) <= (spread(best) * spread(other)).powi(2)
    })
}

/// The words are the strategies on the front, and the time of one of them.
fn are_best(run: &Run, words: &[&str]) -> bool {
    let best = Vec::from_iter(front(run).into_iter().map(|name| run.standing(name)));
    names(words[0]) == front(run)
        && best.iter().any(|it| says(words[1], time(it)))
        && best
            .iter()
            .all(|it| it["score"] == measured(run)[0]["score"])
        && measured(run)
            .into_iter()
            .all(|other| is_matched(run, other))
}

/// The words are a class, and the strategies in it.
fn grow(run: &Run, words: &[&str]) -> bool {
    names(words[1]).into_iter().all(|name| {
        let rows = list(&run.0["growth"]).iter();
        let rows = Vec::from_iter(rows.filter(|row| row["strategy"] == name));
        !rows.is_empty() && rows.iter().all(|row| row["cpu_class"] == words[0])
    })
}
