//! The first stage of a tuning, which shows whether there is anything to tune.
//!
//! It varies one parameter at a time over nine values, in three groups. The other parameters are
//! the same within a group and differ between groups, as one may switch another off.

use super::Candidate;
use crate::plan::{Stage, StageKind, Tuning};
use cake_game::wording::{grouped, quoted};
use cake_proto::Forfeits;

/// Every fault of a probe begins with these words. Resuming its run would only find it again.
pub const CANNOT_TUNE: &str = "the search cannot begin, as";

/// Where the other parameters are in their ranges, in each group.
const OTHERS: [f64; 3] = [0.15, 0.55, 0.85];
const GROUP: usize = 3;
const VALUES: usize = OTHERS.len() * GROUP;
/// On fewer cakes, a parameter that has an effect would too often show none.
const LEAST_CAKES: u64 = 32;

pub(super) fn stage(ranges: usize, games: u64) -> Stage {
    Stage {
        kind: StageKind::Probe,
        candidates: ranges * VALUES,
        cakes: games.max(LEAST_CAKES),
    }
}

/// Each candidate's place in each range. They come range by range, and then group by group.
pub(super) fn places(ranges: usize) -> Vec<Vec<f64>> {
    let mut places = Vec::new();
    for range in 0..ranges {
        for (group, others) in OTHERS.into_iter().enumerate() {
            for value in (group..VALUES).step_by(OTHERS.len()) {
                let mut place = vec![others; ranges];
                place[range] = value as f64 / (VALUES - 1) as f64;
                places.push(place);
            }
        }
    }
    places
}

/// Says why a search would find nothing, given what the candidates and their opponents forfeited.
pub(super) fn fault(
    tuning: &Tuning,
    candidates: &[Candidate],
    forfeits: &[Forfeits; 2],
) -> Option<String> {
    let cakes = tuning.probe()?.cakes;
    let games = cakes * (candidates.len() * tuning.cells_of_a_candidate()) as u64;
    let strategy = tuning.strategy.to_string();
    for (who, forfeits) in [strategy.as_str(), "its opponents"].iter().zip(forfeits) {
        if let Some(first) = forfeits
            .first
            .as_ref()
            .filter(|_| forfeits.count() >= games)
        {
            return Some(format!(
                "{CANNOT_TUNE} {who} forfeited all of the first {} games; in one, the bot {}",
                grouped(games),
                first.detail
            ));
        }
    }
    let is_flat = |group: &[Candidate]| group.iter().all(|one| one.results == group[0].results);
    let mut varied = tuning.ranges.iter().zip(candidates.chunks(VALUES));
    let (range, _) = varied.find(|(_, own)| own.chunks(GROUP).all(is_flat))?;
    let (what, advice) = match &range.name {
        Some(name) => (
            format!("the parameter {} of {strategy}", quoted(name)),
            "check that the bot reads it under this name, or give another range",
        ),
        None => (format!("a range of {strategy}"), "give another range"),
    };
    Some(format!(
        "{CANNOT_TUNE} {what} changed the result of no game, at values from {} to {} on {} cakes; {advice}",
        range.at(0.0),
        range.at(1.0),
        grouped(cakes),
    ))
}
