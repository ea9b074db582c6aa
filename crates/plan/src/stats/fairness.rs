//! How even the games between two equal players are, and the head start that would make them so.

use super::{Estimate, Z, ratio};
use cake_proto::Tally;

/// A game counts as fair if the first player's score lies within these.
pub const FAIR_SCORES: [f64; 2] = [0.45, 0.55];

/// The first player's score, a draw counting half. The games count as `cakes` independent ones.
pub fn first_score(tally: &Tally, cakes: u64) -> Option<Estimate> {
    let draws = ratio(tally.draws as f64, tally.games as f64)?;
    let score = tally.wins as f64 / tally.games as f64 + draws / 2.0;
    // A draw lies nearer the mean than a win or a loss, so games with draws tell more.
    let without_draws = score * (1.0 - score);
    let worth = ratio(without_draws, without_draws - draws / 4.0);
    let estimate = match worth {
        Some(worth) => Estimate::of_rate(score, (cakes as f64 * worth) as u64),
        None => Estimate::exact(score),
    };
    Some(estimate.widened(cakes))
}

/// Whether a score is fair. It is `None` if its interval holds both fair scores and others.
pub fn is_fair(score: Estimate) -> Option<bool> {
    let [least, most] = FAIR_SCORES;
    let is_within = least <= score.low && score.high <= most;
    let is_outside = score.high < least || most < score.low;
    (is_within || is_outside).then_some(is_within)
}

/// The median of the margins of the finished games.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Median {
    /// Within a bin of the histogram, the margins count as evenly spread.
    pub value: i64,
    /// The 95% interval of the order statistics, out to the ends of their bins. Too few games have none.
    pub interval: Option<[i64; 2]>,
}

pub fn median_margin(tally: &Tally, cakes: u64) -> Option<Median> {
    let (lowest, highest) = tally.margins.span()?;
    let games = tally.finished_games() as f64;
    // Gives the ends of the bin that holds a quantile, and how far through that bin it lies.
    let locate = |share: f64| {
        let mut rank = share * games;
        for (from, count) in tally.margins.bins().filter(|&(_, count)| count > 0) {
            if rank <= count as f64 {
                let to = from.saturating_add_unsigned(tally.margins.bin_width() - 1);
                return (from.max(lowest), to.min(highest), rank / count as f64);
            }
            rank -= count as f64;
        }
        (highest, highest, 0.0)
    };
    let (from, to, through) = locate(0.5);
    let cakes = games.min(cakes as f64);
    let reach = (Z * cakes.sqrt() + 1.0) / (2.0 * cakes);
    Some(Median {
        value: to.min(from + (through * (to - from + 1) as f64) as i64),
        interval: (reach < 0.5).then(|| [locate(0.5 - reach).0, locate(0.5 + reach).1]),
    })
}
