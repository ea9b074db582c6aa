mod cost;
mod margin;
mod ranking;
mod sequential;
mod trend;

use super::elo::{Match, of_score};
use super::{Estimate, is_precise};

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not {expected}"
    );
}

/// Uniform on 0..1, from a generator that no library update can change (SplitMix64).
fn uniform(mut state: u64) -> impl FnMut() -> f64 {
    move || {
        state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut word = (state ^ state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        word = (word ^ word >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((word ^ word >> 31) >> 11) as f64 / (1u64 << 53) as f64
    }
}

#[test]
fn wilson_intervals_are_scipys() {
    for (wins, games, low, high) in [
        (81, 263, 0.255289, 0.366210),
        (15, 148, 0.062386, 0.160487),
        (0, 20, 0.0, 0.161125),
        (1, 29, 0.006113, 0.171755),
        (29, 29, 0.883030, 1.0),
        (0, 500, 0.0, 0.007624),
        (250, 500, 0.456341, 0.543659),
        (275, 500, 0.506177, 0.593060),
        (500, 500, 0.992376, 1.0),
    ] {
        let found = Estimate::share(wins, games).unwrap();
        assert_near(found.low, low, 1e-6);
        assert_near(found.high, high, 1e-6);
    }
    assert_eq!(Estimate::share(0, 0), None);
}

#[test]
fn precision_is_judged_on_the_longer_side() {
    assert!(is_precise(500, 500, 0.77) && !is_precise(500, 500, 0.76));
    assert!(is_precise(250, 500, 4.37) && !is_precise(250, 500, 4.36));
    assert!(!is_precise(0, 0, 100.0));
}

#[test]
fn agreement_allows_for_the_error_of_both_samples() {
    let published = Estimate::of_rate(0.747, 500);
    assert!(Estimate::of_rate(0.70, 500).agrees_with(published));
    assert!(!Estimate::of_rate(0.70, 1_000_000).agrees_with(published));
    assert!(Estimate::of_rate(1.0, 500).agrees_with(Estimate::of_rate(0.996, 500)));
}

/// `expected` is the score, Elo, its interval, normalized Elo and LOS in percent.
fn check_match<const N: usize>(counts: [u64; N], expected: [f64; 6]) {
    let found = Match::new(counts).unwrap();
    assert_near(found.score.value, expected[0], 1e-4);
    assert_near(of_score(found.score.value).unwrap(), expected[1], 1e-4);
    assert_near(of_score(found.score.low).unwrap(), expected[2], 0.01);
    assert_near(of_score(found.score.high).unwrap(), expected[3], 0.01);
    assert_near(found.normalized_elo.unwrap(), expected[4], 1e-4);
    assert_near(100.0 * found.los, expected[5], 0.01);
}

/// The counts are from fastchess's tests.
#[test]
fn elo_matches_the_reference_values() {
    check_match(
        [89, 123, 76],
        [0.4774, -15.6935, -46.27, 14.64, -20.7564, 15.53],
    );
    check_match(
        [96, 111, 136],
        [0.5583, 40.7025, 10.59, 71.44, 49.7684, 99.60],
    );
    check_match(
        [356, 0, 34],
        [0.0872, -407.9884, -480.53, -354.20, -508.4353, 0.0],
    );
    check_match(
        [34, 54, 63, 64, 75],
        [0.5793, 55.5798, 28.28, 83.58, 57.9356, 100.0],
    );
    check_match(
        [332, 433, 498, 333, 334],
        [0.4876, -8.6427, -18.98, 1.68, -9.1729, 5.05],
    );
    check_match(
        [7895, 8757, 5685, 568, 9999],
        [0.4698, -21.0435, -23.99, -18.10, -19.0128, 0.0],
    );
}

#[test]
fn matches_without_variance_have_no_false_figures() {
    assert!(Match::new([0; 5]).is_none());
    let level = Match::new([0, 0, 250, 0, 0]).unwrap();
    assert_eq!(
        (of_score(level.score.value), level.normalized_elo, level.los),
        (Some(0.0), None, 0.5)
    );
    let rout = Match::new([0, 0, 0, 0, 29]).unwrap();
    assert_eq!((of_score(rout.score.value), rout.los), (None, 1.0));
    assert_near(rout.score.low, 0.883030, 1e-6);
}
