//! The interval of a mean margin.

use super::{Estimate, ratio, student_t};
use cake_proto::Tally;

pub fn mean(tally: &Tally) -> Option<f64> {
    ratio(tally.margin_sum as f64, tally.finished_games() as f64)
}

/// Student's interval; `None` of fewer than two games. A tally has no sum of squares, so each game
/// counts as lying at the end of its histogram bin that is further from the mean. That is exact for
/// bins one wide, and too wide otherwise.
///
/// The games count as at most `cakes` independent ones.
pub fn estimate(tally: &Tally, cakes: u64) -> Option<Estimate> {
    let value = mean(tally)?;
    let games = tally.finished_games();
    let cakes = cakes.min(games);
    let (lowest, highest) = tally.margins.span()?;
    let width = tally.margins.bin_width();
    let squares = tally.margins.bins().map(|(from, count)| {
        let ends = [
            from.max(lowest),
            from.saturating_add_unsigned(width - 1).min(highest),
        ];
        let [below, above] = ends.map(|end| (end as f64 - value).abs());
        count as f64 * below.max(above).powi(2)
    });
    let variance_of_mean = ratio(squares.sum::<f64>() / games as f64, cakes as f64 - 1.0)?;
    let reach = student_t(cakes - 1) * variance_of_mean.sqrt();
    Some(Estimate {
        value,
        low: value - reach,
        high: value + reach,
    })
}
