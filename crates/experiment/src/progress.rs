//! Puts a run's progress into words.

use cake_game::wording::grouped;

/// Gives words such as `25%, 2,000 games, 100/s, 60s left`. `rate` is in games a second.
pub fn describe_progress(done: u64, planned: u64, rate: Option<f64>) -> String {
    let percent = (100.0 * done as f64 / planned.max(1) as f64).floor();
    let so_far = format!("{percent:.0}%, {} games", grouped(done));
    let Some(rate) = rate.filter(|&rate| rate > 0.0) else {
        return so_far;
    };
    let left = rough_time(planned.saturating_sub(done) as f64 / rate);
    let rate = if rate < 10.0 {
        format!("{rate:.1}")
    } else {
        grouped(rate as u64)
    };
    format!("{so_far}, {rate}/s, {left} left")
}

/// Rounds to the largest unit of which there are at least one and a half.
fn rough_time(seconds: f64) -> String {
    const UNITS: [(f64, &str); 3] = [(86_400.0, "d"), (3600.0, "h"), (60.0, "m")];
    let mut units = UNITS.into_iter();
    let (size, unit) = units
        .find(|(size, _)| seconds >= 1.5 * size)
        .unwrap_or((1.0, "s"));
    format!("{}{unit}", grouped((seconds / size).round() as u64))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_run_with_a_rate_has_a_time_left() {
        let describe = |rate| describe_progress(1000, 201_000, rate);
        assert_eq!(describe(None), "0%, 1,000 games");
        assert_eq!(describe(Some(0.0)), "0%, 1,000 games");
        assert_eq!(describe(Some(1e4)), "0%, 1,000 games, 10,000/s, 20s left");
        assert_eq!(describe(Some(2.5)), "0%, 1,000 games, 2.5/s, 22h left");
    }
}
