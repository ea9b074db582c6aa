//! What a run found, in words.

use super::{resources, title};
use crate::plan::StopRule;
use crate::record::Status;
use crate::report::analysis::{Analysis, SettingResult, describe, win_rate};
use crate::report::document::{Section, Topic};
use crate::report::paper::Comparison;
use crate::report::units::{counted, duration, listed, number, percent, points};
use crate::stats::{Estimate, is_precise};

const UNSWAPPED: &str =
    "; but the seats were not swapped, so this mixes strength with the worth of moving first";

pub fn section(analysis: &Analysis) -> Section {
    let mut section = Section::new(Topic::Conclusion, title(analysis.run));
    if analysis.run.summary.status != Status::Complete {
        resources::state(&mut section, &analysis.run.summary);
    }
    sentences(analysis)
        .into_iter()
        .for_each(|sentence| section.text(sentence));
    section
}

/// The first is the headline.
pub fn sentences(analysis: &Analysis) -> Vec<String> {
    let findings = match (&analysis.duel, &analysis.settings[..]) {
        (Some(duel), _) => vec![Some(duel.headline()), duel.margin()],
        _ if analysis.games() == 0 => return vec!["No game has been recorded yet.".to_owned()],
        (None, [result]) => vec![
            strongest(analysis, result),
            Some(first_move(analysis, result)),
            value_for_cost(analysis, result),
            Comparison::new(analysis).map(|paper| paper.summary()),
        ],
        (None, _) if analysis.run.plan.pairs.len() == 1 => vec![sweep_first_move(analysis)],
        (None, _) => vec![
            sweep_leaders(analysis),
            sweep_first_move(analysis),
            sweep_cost(analysis),
        ],
    };
    findings
        .into_iter()
        .chain([forfeits(analysis), precision(analysis)])
        .flatten()
        .collect()
}

fn with_interval(share: Estimate) -> String {
    format!(
        "{} (95% interval {} to {})",
        percent(share.value),
        points(share.low),
        points(share.high)
    )
}

fn strongest(analysis: &Analysis, result: &SettingResult) -> Option<String> {
    let [best, next, ..] = result.ranking.standings[..] else {
        return None;
    };
    let [leader, runner_up] = [best, next].map(|standing| analysis.name(standing.player));
    let [score, next_score] = [with_interval(best.score), percent(next.score.value)];
    Some(if result.ranking.first_move.is_none() {
        format!("{leader} has the best score, {score}{UNSWAPPED}.")
    } else if result.ranking.has_clear_leader {
        format!(
            "{leader} is the strongest: it scores {score}, ahead of {runner_up} at {next_score}."
        )
    } else {
        format!(
            "{leader} and {runner_up} are too close to call: they score {score} and {next_score}."
        )
    })
}

fn first_move(analysis: &Analysis, result: &SettingResult) -> String {
    let wins = match result.cells {
        [only] => win_rate(&only.tally).map(with_interval),
        _ => result.first_wins().map(percent),
    };
    format!(
        "Over {} ({}), whoever moves first wins {}.",
        counted(analysis.games(), "game"),
        describe(result.setting),
        wins.unwrap_or_default(),
    )
}

fn value_for_cost(analysis: &Analysis, result: &SettingResult) -> Option<String> {
    let tradeoff = result.tradeoff();
    if tradeoff.points.len() < 2 || result.ranking.first_move.is_none() {
        return None;
    }
    let front: Vec<_> = tradeoff
        .front
        .iter()
        .map(|&index| tradeoff.points[index])
        .map(|(standing, cost)| (analysis.name(standing.player), cost))
        .collect();
    let (&(cheapest, least), &(strongest, most)) = (front.first()?, front.last()?);
    if front.len() == 1 {
        return Some(format!(
            "{cheapest} is the cheapest, at {} of CPU a game on the plain engine, and nothing scores better.",
            duration(least)
        ));
    }
    let others = if front.len() < tradeoff.points.len() {
        "; every other strategy costs more than one of these and scores no better"
    } else {
        ""
    };
    Some(format!(
        "{strongest} takes {} times the CPU of {cheapest} ({} a game against {}, on the plain engine). The best for their cost are {}{others}.",
        number(most / least),
        duration(most),
        duration(least),
        listed(front.iter().map(|(name, _)| *name)),
    ))
}

fn sweep_leaders(analysis: &Analysis) -> Option<String> {
    let mut leads = vec![0u64; analysis.players().len()];
    let mut close = 0;
    for ranking in analysis.settings.iter().map(|result| &result.ranking) {
        match ranking.standings.first() {
            Some(best) if ranking.has_clear_leader => leads[best.player] += 1,
            Some(_) => close += 1,
            None => {}
        }
    }
    let mut leaders: Vec<usize> = analysis
        .players()
        .filter(|&player| leads[player] > 0)
        .collect();
    leaders.sort_by_key(|&player| std::cmp::Reverse(leads[player]));
    let settings = counted(analysis.settings.len() as u64, "setting");
    let Some((&best, others)) = leaders.split_first() else {
        return (close > 0).then(|| format!("No strategy leads clearly in any of the {settings}."));
    };
    let others = others
        .iter()
        .map(|&player| format!("{} in {}", analysis.name(player), leads[player]));
    let first = format!(
        "{} has the best score in {} of the {settings}",
        analysis.name(best),
        leads[best]
    );
    let rest = if close > 0 {
        format!("; in {close} the lead is too close to call")
    } else {
        String::new()
    };
    let is_fair = analysis
        .settings
        .iter()
        .any(|result| result.ranking.first_move.is_some());
    let caveat = if is_fair { "" } else { UNSWAPPED };
    Some(format!(
        "{}{rest}{caveat}.",
        listed([first].into_iter().chain(others))
    ))
}

fn sweep_first_move(analysis: &Analysis) -> Option<String> {
    let rates = || {
        analysis
            .settings
            .iter()
            .filter_map(|result| Some((result.first_wins()?, result.setting)))
    };
    let ends = [
        rates().min_by(|a, b| a.0.total_cmp(&b.0))?,
        rates().max_by(|a, b| a.0.total_cmp(&b.0))?,
    ];
    let [least, most] =
        ends.map(|(rate, setting)| format!("{} ({})", percent(rate), analysis.label(setting)));
    let who = match analysis.run.plan.pairs[..] {
        [[first, second]] => format!(
            "{}, moving first against {},",
            analysis.name(first),
            analysis.name(second)
        ),
        _ => "whoever moves first".to_owned(),
    };
    Some(format!(
        "Over {}, {who} wins between {least} and {most}.",
        counted(analysis.games(), "game")
    ))
}

fn sweep_cost(analysis: &Analysis) -> Option<String> {
    let largest = analysis.largest()?;
    Some(format!(
        "On a {}, {}",
        describe(largest.setting),
        value_for_cost(analysis, largest)?
    ))
}

fn forfeits(analysis: &Analysis) -> Option<String> {
    let forfeited: u64 = analysis
        .run
        .cells
        .iter()
        .map(|cell| cell.tally.games - cell.tally.finished_games())
        .sum();
    let is_failing = |&player: &usize| {
        analysis
            .settings
            .iter()
            .all(|result| result.mostly_forfeits(player))
    };
    let failing = listed(
        analysis
            .players()
            .filter(is_failing)
            .map(|player| analysis.name(player)),
    );
    let note = match failing.as_str() {
        "" => String::new(),
        _ => format!(" Costs are compared without {failing}, which forfeited most games."),
    };
    (forfeited > 0).then(|| {
        format!(
            "Bots forfeited {}; a forfeit counts as a loss.{note}",
            counted(forfeited, "game")
        )
    })
}

fn precision(analysis: &Analysis) -> Option<String> {
    let StopRule::Precision(points) = analysis.run.plan.stop else {
        return None;
    };
    let cells = &analysis.run.cells;
    let short = cells
        .iter()
        .filter(|cell| !is_precise(cell.tally.wins, cell.tally.games, points))
        .count();
    Some(match (short, analysis.run.summary.status) {
        (0, _) => format!("Every win rate is known to within {points} points."),
        (_, Status::Complete) => format!(
            "{} ran out of games before the win rate was known to within {points} points.",
            counted(short as u64, "cell"),
        ),
        _ => format!(
            "In {} the win rate is not yet known to within {points} points.",
            counted(short as u64, "cell")
        ),
    })
}
