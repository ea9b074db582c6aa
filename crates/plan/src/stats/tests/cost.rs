use super::{assert_near, uniform};
use crate::stats::cost::{Candidate, estimate, pareto_front};

/// Of `(score, time, predicted)`.
fn front(points: &[(f64, f64, Option<f64>)]) -> Vec<usize> {
    let candidate = |&(score, time, predicted): &(f64, f64, Option<f64>)| Candidate {
        score,
        cost: estimate(time, &[vec![time], vec![time]]),
        predicted,
    };
    pareto_front(&points.iter().map(candidate).collect::<Vec<_>>())
}

#[test]
fn the_front_drops_what_is_dearer_and_no_better() {
    let points = [(0.7, 5.0), (0.4, 3.0), (0.4, 1.0), (0.6, 9.0), (0.3, 1.0)];
    assert_eq!(
        front(&points.map(|(score, time)| (score, time, None))),
        [2, 0]
    );
}

#[test]
fn small_savings_add_up_to_a_place_on_the_front() {
    let points = [(0.9, 1.0), (0.8, 0.8), (0.7, 0.65), (0.6, 0.5)];
    assert_eq!(
        front(&points.map(|(score, time)| (score, time, None))),
        [3, 0]
    );
}

#[test]
fn noise_in_the_times_does_not_move_the_front() {
    let points = [
        (0.7, 10.0, Some(100.0)),
        // Weaker at the same cost.
        (0.6, 10.0, Some(100.0)),
        // Cheaper by about as much as the intervals can show.
        (0.5, 5.1, Some(60.0)),
        // Twins, and a dearer one.
        (0.4, 1.0, Some(10.0)),
        (0.4, 1.0, Some(10.0)),
        (0.4, 1.2, Some(12.0)),
    ];
    let mut random = uniform(7);
    for _ in 0..1000 {
        let noisy = points
            .map(|(score, time, predicted)| (score, time * (0.8 + 0.4 * random()), predicted));
        assert_eq!(front(&noisy), [3, 4, 2, 0], "{noisy:?}");
    }
}

#[test]
fn a_costs_interval_grows_with_the_spread_of_its_timings() {
    let steady = estimate(3.0, &[vec![2.0; 3], vec![4.0; 3]]);
    assert_eq!(steady.interval(), [3.0 / 1.4, 3.0 * 1.4]);
    let unsteady = estimate(3.0, &[vec![0.5, 2.0, 3.5], vec![2.5, 4.0, 5.5]]);
    assert_near(unsteady.high, 3.0 + 1.5 * 2.776 / 6f64.sqrt(), 1e-9);
}
