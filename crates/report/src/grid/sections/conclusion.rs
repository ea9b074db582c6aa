//! What a run found, in words.

use super::leader;
use crate::common::descriptions::describe;
use crate::grid::analysis::paper::Comparison;
use crate::grid::analysis::{Analysis, SettingResult, win_rate};
use cake_plan::plan::StopRule;
use cake_plan::stats::is_precise;
use cake_plan::text::units::{counted, duration, listed, number, percent, percent_with_interval};
use cake_store::record::Status;

/// The first sentence is the headline.
pub fn sentences(analysis: &Analysis) -> Vec<String> {
    let findings = match (&analysis.duel, &analysis.settings[..]) {
        (Some(duel), _) => vec![Some(duel.headline()), duel.points(), duel.margin()],
        _ if analysis.games() == 0 => vec![Some("No game has been recorded yet.".to_owned())],
        (None, [result]) => vec![
            leader::of_setting(analysis, result),
            Some(first_move(analysis, result)),
            value_for_cost(analysis, result),
            Comparison::new(analysis).map(|paper| paper.summary()),
        ],
        (None, _) if analysis.run.plan.pairs.len() == 1 => vec![sweep_first_move(analysis)],
        (None, _) => vec![
            leader::of_sweep(analysis),
            sweep_first_move(analysis),
            sweep_cost(analysis),
        ],
    };
    findings
        .into_iter()
        .chain([skipped(analysis), forfeits(analysis), precision(analysis)])
        .flatten()
        .collect()
}

fn first_move(analysis: &Analysis, result: &SettingResult) -> String {
    let wins = match result.cells {
        [only] => win_rate(&only.tally).map(percent_with_interval),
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
        .collect();
    let &(weakest, least) = front.first()?;
    let &(best, most) = front.last()?;
    let names = listed(
        front
            .iter()
            .map(|(standing, _)| analysis.name(standing.player)),
    );
    let has_others = front.len() < tradeoff.points.len();
    if weakest.rank == best.rank {
        let time = duration(least.value);
        return Some(match front.len() {
            1 => format!(
                "{names} is the best for its cost, at {time} of CPU a game: nothing scores better, and nothing is clearly cheaper."
            ),
            _ => format!(
                "{names} score alike and cost about the same, {time} of CPU a game: nothing scores better, and nothing is clearly cheaper."
            ),
        });
    }
    let [dear, cheap] = [best, weakest].map(|standing| analysis.name(standing.player));
    let times = format!(
        "({} a game against {})",
        duration(most.value),
        duration(least.value)
    );
    let comparison = if least.high < most.low {
        format!(
            "{dear} takes {} times the CPU of {cheap} {times}",
            number(most.value / least.value)
        )
    } else {
        format!(
            "{dear} should take more CPU than {cheap}, though the measured times are too close to be sure {times}"
        )
    };
    let others = if has_others {
        "; every other strategy scores no better than one of these, and is not clearly cheaper"
    } else {
        ""
    };
    Some(format!(
        "{comparison}. The best for their cost are {names}{others}."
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

fn skipped(analysis: &Analysis) -> Option<String> {
    let bots = &analysis.run.plan.skipped;
    let names = listed(bots.iter().map(|bot| &bot.name));
    let verb = if bots.len() == 1 { "was" } else { "were" };
    (!bots.is_empty()).then(|| format!("{names} could not start, and {verb} left out."))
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
    let StopRule::Precision(points) = analysis.run.plan.stop() else {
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
            counted(short as u64, "pairing"),
        ),
        _ => format!(
            "In {} the win rate is not yet known to within {points} points.",
            counted(short as u64, "pairing")
        ),
    })
}
