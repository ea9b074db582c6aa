use super::{assert_near, uniform};
use crate::stats::cost::{Cost, Speed, Timing, pareto_front};
use cake_proto::{OwnCost, ROUNDS, Round};

/// A cell whose games take `nanos`, on a machine that is slower by `slowdown(round)`.
fn cell(nanos: f64, mut slowdown: impl FnMut() -> [f64; 2]) -> OwnCost {
    let mut cost = OwnCost::default();
    for number in 0..ROUNDS {
        let [of_games, of_yardstick] = slowdown();
        let round = Round {
            games: 10,
            cpu_nanos: (10.0 * nanos * of_games) as u64,
            yardstick_nanos: (10.0 * 5000.0 * of_yardstick) as u64,
        };
        cost.add_round(number, &round);
    }
    cost
}

/// Takes each strategy's cells, all of one seat.
fn costs(strategies: &[Vec<OwnCost>]) -> Vec<Cost> {
    let speed = Speed::of(strategies.iter().flatten());
    let cost =
        |cells: &Vec<OwnCost>| Cost::of(&[cells.iter().map(Timing::InRounds).collect()], speed);
    strategies.iter().map(|it| cost(it).unwrap()).collect()
}

/// Of `(score, nanos)`.
fn front(points: &[(f64, f64)]) -> Vec<usize> {
    let steady = |&(_, nanos): &(f64, f64)| vec![cell(nanos, || [1.0; 2]); 2];
    let costs = costs(&Vec::from_iter(points.iter().map(steady)));
    pareto_front(&Vec::from_iter(points.iter().map(|it| it.0).zip(&costs)))
}

#[test]
fn the_front_drops_what_is_dearer_and_no_better() {
    let points = [(0.7, 5e3), (0.4, 3e3), (0.4, 1e3), (0.6, 9e3), (0.3, 1e3)];
    assert_eq!(front(&points), [2, 0]);
}

#[test]
fn a_saving_of_a_fifth_is_clear_and_one_of_a_fiftieth_is_not() {
    assert_eq!(front(&[(0.9, 1000.0), (0.8, 980.0), (0.7, 800.0)]), [2, 0]);
}

#[test]
fn a_change_of_the_machines_speed_cancels() {
    let costs = costs(&[
        vec![cell(1000.0, || [1.0; 2]); 4],
        vec![cell(3000.0, || [2.0; 2]); 4],
    ]);
    let ratio = costs[1].over(&costs[0]);
    assert_near(ratio.value, 3.0, 1e-9);
    assert!(ratio.high < 3.3, "{ratio:?}");
    // The time itself is less sure than the ratio.
    let time = costs[1].time();
    assert!(time.low < 3e-6 && time.high > 6e-6, "{time:?}");
}

#[test]
fn ratios_cover_the_truth_at_their_rate() {
    let mut random = uniform(7);
    let mut covered = 0;
    for _ in 0..1000 {
        let mut noisy = |nanos: f64| {
            let of_cell = 0.85 + 0.3 * random();
            cell(nanos * of_cell, || [0.9 + 0.2 * random(), 1.0])
        };
        let costs = costs(&[1000.0, 2000.0].map(|nanos| (0..8).map(|_| noisy(nanos)).collect()));
        let ratio = costs[1].over(&costs[0]);
        covered += usize::from((ratio.low..=ratio.high).contains(&2.0));
    }
    assert!((950..=995).contains(&covered), "{covered}");
}

#[test]
fn a_time_without_rounds_has_a_wide_interval() {
    let seats = [vec![Timing::Bare(2.0); 3], vec![Timing::Bare(4.0); 3]];
    let time = Cost::of(&seats, Speed::default()).unwrap().time();
    assert_eq!(time.value, 3.0);
    assert_near(time.high, 3.0 * 1.4, 0.01);
}

#[test]
fn a_strategy_has_no_cost_unless_each_seat_was_timed() {
    let seats = [vec![Timing::Bare(2.0)], Vec::new()];
    assert!(Cost::of(&seats, Speed::default()).is_none());
}
