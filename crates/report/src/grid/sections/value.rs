//! The sentences that say which strategies are worth their cost.

use crate::grid::analysis::{Analysis, SettingResult};
use cake_plan::text::units::{duration, interval, listed, number};

pub fn for_cost(analysis: &Analysis, result: &SettingResult) -> Option<String> {
    let tradeoff = result.tradeoff();
    if tradeoff.points.len() < 2 {
        return None;
    }
    let front = Vec::from_iter(tradeoff.front.iter().map(|&index| tradeoff.points[index]));
    let &(weakest, least) = front.first()?;
    let &(best, most) = front.last()?;
    let names = listed(front.iter().map(|(it, _)| analysis.name(it.player)));
    let among = match result.unmeasured().next() {
        Some(_) => " among those measured",
        None => "",
    };
    if weakest.rank == best.rank {
        let time = duration(least.seconds());
        let verdict = match front.len() {
            1 => format!("is the best for its cost{among}, at"),
            _ => format!("are the best for their cost{among}, with equal scores and about"),
        };
        let rivals = match among {
            "" => "nothing scores better, and nothing",
            _ => "none of them scores better, and none",
        };
        return Some(format!(
            "{names} {verdict} {time} of CPU a game: {rivals} is clearly cheaper."
        ));
    }
    let [dear, cheap] = [best, weakest].map(|standing| analysis.name(standing.player));
    let ratio = most.over(least);
    let others = match front.len() < tradeoff.points.len() {
        true => {
            "; each of the others scores no better than one of these, and is not clearly cheaper"
        }
        false => "",
    };
    Some(format!(
        "{dear} takes {} times the CPU of {cheap} (95% interval {}): {} a game against {}. The best for their cost{among} are {names}{others}.",
        number(ratio.value),
        interval(ratio, number),
        duration(most.seconds()),
        duration(least.seconds()),
    ))
}

/// Names the ranked players who have no cost, unless the run was told to measure none.
pub fn unmeasured(analysis: &Analysis, result: &SettingResult) -> Option<String> {
    let players = Vec::from_iter(result.unmeasured());
    let name = |&player: &usize| match result.mostly_forfeits(player) {
        true => format!("{} (which forfeited most games)", analysis.name(player)),
        false => analysis.name(player).to_owned(),
    };
    let subject = match players.len() {
        0 => return None,
        1 => "it is",
        _ => "they are",
    };
    let place = match analysis.is_sweep() {
        true => format!(" on {}", analysis.label(result.setting)),
        false => String::new(),
    };
    (analysis.run.plan.cost_games != Some(0)).then(|| {
        format!(
            "The own cost of {} was not measured{place}, so {subject} left out where costs are compared.",
            listed(players.iter().map(name))
        )
    })
}
