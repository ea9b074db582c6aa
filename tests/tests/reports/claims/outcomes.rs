//! What a grid's conclusion says of scores and win rates.

use super::{Claim, Run, counts, listed, names, says, says_with_interval};
use crate::{figure, list};
use serde_json::Value;

#[rustfmt::skip]
pub const CLAIMS: &[Claim] = &[
    ("{} is the strongest: it scores {} (95% interval {} to {}), ahead of {} at {}", |run, words| {
        let rivals = run.of_largest("ranking").into_iter().skip(1);
        let mut shares = rivals.map(|it| head_to_head(run, words[0], it["strategy"].as_str().unwrap()));
        leads(run, words, true) && shares.all(|share| share >= 0.5)
    }),
    ("{} has the best score, {} (95% interval {} to {}), ahead of {} at {}", |run, words| leads(run, words, true)),
    ("{} and {} are too close to call: they score {} (95% interval {} to {}) and {}", |run, words| {
        leads(run, &[0, 2, 3, 4, 1, 5].map(|place| words[place]), false)
    }),
    ("{} tie for the best score, {}", |run, words| {
        let best = leaders(run, &run.0["settings"][0]);
        words[0] == listed(best.iter().map(|it| &it["strategy"])) && says(words[1], figure(&best[0]["score"]))
    }),
    ("but {} loses to {} head to head, with {} of the points (95% interval {} to {})", |run, words| {
        says(words[2], head_to_head(run, words[0], words[1]))
            && words[4].parse::<f64>().unwrap() <= 50.0
            && list(&run.0["settings"][0]["leader_loses_to"]).contains(&words[1].into())
    }),
    ("but {} trails {} head to head, within sampling error, with {} of the points (95% interval {} to {})", |run, words| {
        let share = head_to_head(run, words[0], words[1]);
        share < 0.5 && says(words[2], share) && words[4].parse::<f64>().unwrap() >= 50.0
    }),
    ("{} has the best score in {} of the {} settings{}", |run, words| {
        let others = words[3].strip_prefix(", ").or(words[3].strip_prefix(" and ")).unwrap();
        let mut leads = names(others).into_iter().map(|it| it.split_once(" in ").unwrap());
        leads_in(run, words) && leads.all(|(name, count)| leads_in(run, &[name, count, words[2]]))
    }),
    ("{} has the best score in {} of the {} settings", leads_in),
    ("{} strategy leads clearly in any of the {} settings", |run, words| {
        counts(words[1], settings(run, |_| true)) && settings(run, |it| it["clear_leader"] == true) == 0.0
    }),
    ("in {} the best score is shared", |run, words| counts(words[0], settings(run, |it| leaders(run, it).len() > 1))),
    ("in {} the lead is too close to call", |run, words| {
        counts(words[0], settings(run, |it| leaders(run, it).len() == 1 && it["clear_leader"] == false))
    }),
    ("in {} the leader loses to another strategy head to head", |run, words| {
        counts(words[0], settings(run, |it| !list(&it["leader_loses_to"]).is_empty()))
    }),
    ("Over {} games ({}), whoever moves first wins {} (95% interval {} to {})", |run, words| {
        let [cell] = list(&run.0["cells"]) else { return false };
        says(words[0], figure(&cell["games"])) && says_with_interval(&words[2..], cell, "win_rate", 100.0)
    }),
    ("Over {} games ({}), whoever moves first wins {}", |run, words| {
        says(words[0], sum(run, "games")) && says(words[2], sum(run, "win_rate") / list(&run.0["cells"]).len() as f64)
    }),
    ("Over {} games, {} wins between {} ({}) and {} ({})", |run, words| {
        let rates = || list(&run.0["settings"]).iter().map(|it| figure(&it["first_win_rate"]));
        says(words[0], sum(run, "games"))
            && says(words[2], rates().fold(1.0, f64::min))
            && says(words[4], rates().fold(0.0, f64::max))
    }),
    ("The paper's ranking ({}) reproduces", |run, words| order(run) == words[0]),
    ("The paper's ranking ({}) does not reproduce here", |run, words| order(run) != words[0]),
    ("Of the paper's 16 win rates, ours agree with {} within sampling error and differ from {}", |run, words| {
        let count = |agrees: bool| cells(run, |cell| cell["paper"]["agrees"] == agrees);
        counts(words[0], count(true)) && counts(words[1], count(false))
    }),
    ("Some cakes are given more than once", |run, _| cells(run, |it| it["independent_games"] != it["games"]) > 0.0),
    ("Where no player uses chance, equal cakes count as one in the intervals, so that {} games count as {}", |run, words| {
        list(&run.0["cells"]).iter().all(|cell| {
            let has_chance = cell["first"] == "random" || cell["second"] == "random";
            says(words[usize::from(!has_chance)], figure(&cell["independent_games"]))
        })
    }),
    ("{} could not start, and was left out", |run, words| words[0] == listed(list(&run.0["skipped"]).iter().map(|it| &it["name"]))),
    ("Bots forfeited {}", |run, words| {
        let seats = list(&run.0["cells"]).iter().flat_map(|cell| list(&cell["seats"]));
        counts(words[0], seats.map(|seat| figure(&seat["forfeits"])).sum())
    }),
    ("a forfeit counts as a loss", |run, _| {
        let is_lost = |cell: &Value, seat: usize, key| figure(&cell["seats"][seat]["forfeits"]) <= figure(&cell[key]);
        list(&run.0["cells"]).iter().all(|cell| is_lost(cell, 0, "losses") && is_lost(cell, 1, "wins"))
    }),
    ("Every win rate is known to within {} points", |run, words| imprecise(run, words[0]) == 0.0),
    ("{} ran out of games before the win rate was known to within {} points", |run, words| counts(words[0], imprecise(run, words[1]))),
];

fn sum(run: &Run, key: &str) -> f64 {
    list(&run.0["cells"])
        .iter()
        .map(|it| figure(&it[key]))
        .sum()
}

fn cells(run: &Run, is_counted: impl Fn(&Value) -> bool) -> f64 {
    let all = list(&run.0["cells"]).iter();
    all.filter(|it| is_counted(it)).count() as f64
}

fn settings(run: &Run, is_counted: impl Fn(&Value) -> bool) -> f64 {
    let all = list(&run.0["settings"]).iter();
    all.filter(|it| is_counted(it)).count() as f64
}

fn leaders<'a>(run: &'a Run, setting: &Value) -> Vec<&'a Value> {
    let standings = run.of_setting("ranking", setting).into_iter();
    standings.filter(|it| it["rank"] == 1).collect()
}

fn order(run: &Run) -> String {
    let standings = list(&run.0["ranking"]).iter();
    Vec::from_iter(standings.map(|it| it["strategy"].as_str().unwrap())).join(", ")
}

/// The words are the leader, its score with the interval, the runner-up, and its score.
fn leads(run: &Run, words: &[&str], is_clear: bool) -> bool {
    let ranking = run.of_largest("ranking");
    ranking[0]["strategy"] == words[0]
        && ranking[1]["strategy"] == words[4]
        && says_with_interval(&words[1..], ranking[0], "score", 100.0)
        && says(words[5], figure(&ranking[1]["score"]))
        && run.0["settings"][0]["clear_leader"] == is_clear
        && ranking.iter().all(|it| is_scored_fairly(run, it))
}

/// Whether a score is the mean over the same opponents as everyone else's.
fn is_scored_fairly(run: &Run, standing: &Value) -> bool {
    let ranked_seat = run.0["settings"][0]["ranked_seat"].as_str();
    let mut scores = Vec::new();
    for cell in list(&run.0["cells"]) {
        for (seat, score) in [
            ("first", first_score(cell)),
            ("second", 1.0 - first_score(cell)),
        ] {
            let counts = ranked_seat.map_or(cell["first"] != cell["second"], |it| it == seat);
            scores.extend((counts && cell[seat] == standing["strategy"]).then_some(score));
        }
    }
    let mean = scores.iter().sum::<f64>() / scores.len() as f64;
    (mean - figure(&standing["score"])).abs() < 1e-9
}

/// The words are a strategy, the settings in which it leads clearly, and all settings.
fn leads_in(run: &Run, words: &[&str]) -> bool {
    let leads =
        |it: &Value| it["clear_leader"] == true && leaders(run, it)[0]["strategy"] == words[0];
    counts(words[1], settings(run, leads)) && counts(words[2], settings(run, |_| true))
}

fn first_score(cell: &Value) -> f64 {
    (figure(&cell["wins"]) + figure(&cell["draws"]) / 2.0) / figure(&cell["games"])
}

fn head_to_head(run: &Run, ours: &str, theirs: &str) -> f64 {
    let score = |first: &str, second: &str| {
        let mut cells = list(&run.0["cells"]).iter();
        first_score(
            cells
                .find(|it| it["first"] == first && it["second"] == second)
                .unwrap(),
        )
    };
    (score(ours, theirs) + 1.0 - score(theirs, ours)) / 2.0
}

fn imprecise(run: &Run, points: &str) -> f64 {
    let reach = points.parse::<f64>().unwrap() / 100.0;
    cells(run, |cell| {
        let mut ends = list(&cell["win_rate_ci"]).iter();
        ends.any(|end| (figure(end) - figure(&cell["win_rate"])).abs() > reach)
    })
}
