//! The sentences that say who is best.

use crate::grid::analysis::{Analysis, SettingResult};
use cake_plan::stats::ranking::{Ranking, Upset};
use cake_plan::text::units::{counted, interval, listed, percent, percent_with_interval, points};

/// The headline of a run of one setting.
pub fn of_setting(analysis: &Analysis, result: &SettingResult) -> Option<String> {
    let ranking = &result.ranking;
    let [best, next, ..] = ranking.standings[..] else {
        return None;
    };
    let [leader, runner_up] = [best, next].map(|standing| analysis.name(standing.player));
    let [score, next_score] = [percent_with_interval(best.score), percent(next.score.value)];
    let is_unbeaten = ranking.has_leader_met_all && ranking.upsets.is_empty();
    let lead = if let leaders @ [_, _, ..] = ranking.leaders() {
        let names = listed(
            leaders
                .iter()
                .map(|standing| analysis.name(standing.player)),
        );
        format!(
            "{names} tie for the best score, {}",
            percent(best.score.value)
        )
    } else if !ranking.has_clear_leader {
        format!(
            "{leader} and {runner_up} are too close to call: they score {score} and {next_score}"
        )
    } else if is_unbeaten {
        format!(
            "{leader} is the strongest: it scores {score}, ahead of {runner_up} at {next_score}"
        )
    } else {
        format!("{leader} has the best score, {score}, ahead of {runner_up} at {next_score}")
    };
    Some(in_seat(analysis, lead + &head_to_head(analysis, ranking)))
}

/// Ends a finding, and says first in which seat it holds, unless that is both.
fn in_seat(analysis: &Analysis, finding: String) -> String {
    match analysis.ranked_seat() {
        Some(how) => format!("When {how}: {finding}."),
        None => format!("{finding}."),
    }
}

/// Says so if a leader took under half the points against some rival.
fn head_to_head(analysis: &Analysis, ranking: &Ranking) -> String {
    let clear = || ranking.upsets.iter().filter(|upset| upset.is_clear());
    let Some(worst) = clear().next().or(ranking.upsets.first()) else {
        return String::new();
    };
    let [leader, rival] = [worst.leader, worst.rival].map(|player| analysis.name(player));
    let taken = format!(
        "{} of the points (95% interval {})",
        percent(worst.score.value),
        interval(worst.score, points)
    );
    if !worst.is_clear() {
        return format!(
            "; but {leader} trails {rival} head to head, within sampling error, with {taken}"
        );
    }
    let others = clear().filter(|upset| upset.leader == worst.leader).skip(1);
    let others = listed(others.map(|upset| analysis.name(upset.rival)));
    let also = if others.is_empty() {
        String::new()
    } else {
        format!(", and also loses to {others}")
    };
    format!("; but {leader} loses to {rival} head to head, with {taken}{also}")
}

/// The headline of a run of several settings.
pub fn of_sweep(analysis: &Analysis) -> Option<String> {
    let rankings = || analysis.settings.iter().map(|result| &result.ranking);
    let mut leads = vec![0u64; analysis.players().len()];
    let mut tied = 0;
    let mut close = 0;
    for ranking in rankings() {
        match ranking.leaders() {
            [] => {}
            [best] if ranking.has_clear_leader => leads[best.player] += 1,
            [_] => close += 1,
            _ => tied += 1,
        }
    }
    let mut leaders: Vec<usize> = analysis
        .players()
        .filter(|&player| leads[player] > 0)
        .collect();
    leaders.sort_by_key(|&player| std::cmp::Reverse(leads[player]));
    let settings = counted(analysis.settings.len() as u64, "setting");
    let lead = match leaders.split_first() {
        None if tied + close == 0 => return None,
        None => {
            let no = analysis.ranked_seat().map_or("No", |_| "no");
            format!("{no} strategy leads clearly in any of the {settings}")
        }
        Some((&best, others)) => {
            let first = format!(
                "{} has the best score in {} of the {settings}",
                analysis.name(best),
                leads[best]
            );
            let others = others
                .iter()
                .map(|&player| format!("{} in {}", analysis.name(player), leads[player]));
            listed([first].into_iter().chain(others))
        }
    };
    let upset = rankings()
        .filter(|ranking| ranking.upsets.iter().any(Upset::is_clear))
        .count();
    let notes = [
        (tied, "the best score is shared"),
        (close, "the lead is too close to call"),
        (upset, "the leader loses to another strategy head to head"),
    ];
    let notes = notes.iter().filter(|(count, _)| *count > 0);
    let notes: String = notes
        .map(|(count, what)| format!("; in {count} {what}"))
        .collect();
    Some(in_seat(analysis, lead + &notes))
}
