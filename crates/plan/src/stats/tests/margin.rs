use super::{assert_near, uniform};
use crate::stats::{margin, student_t};
use cake_proto::Tally;

/// The reach of the interval from a tally, and that of Student's from the margins themselves.
fn reaches(margins: &[i64]) -> [f64; 2] {
    let mut tally = Tally::default();
    tally.add_games(
        0,
        &margins
            .iter()
            .map(|&margin| [margin, 0])
            .collect::<Vec<_>>(),
    );
    let n = margins.len() as f64;
    let mean = margins.iter().sum::<i64>() as f64 / n;
    let squares: f64 = margins
        .iter()
        .map(|&margin| (margin as f64 - mean).powi(2))
        .sum();
    let exact = student_t(margins.len() as u64 - 1) * (squares / (n - 1.0) / n).sqrt();
    [
        margin::estimate(&tally, tally.games).unwrap().reach(),
        exact,
    ]
}

#[test]
fn the_interval_is_exact_for_bins_one_wide() {
    let [found, exact] = reaches(&[-20, 3, 3, 40]);
    assert_near(found, exact, 1e-9);
    assert_near(found, 39.49, 0.01);
    assert_eq!(reaches(&[1 << 40; 9]), [0.0; 2]);
}

#[test]
fn the_interval_is_never_too_narrow_and_seldom_much_too_wide() {
    let mut random = uniform(3);
    for scale in [30.0, 100.0, 777.0, 1e9] {
        for games in [2, 5, 40, 500] {
            let mut draw = |_| (scale * (random() + random() + random() - 1.2)) as i64;
            let [found, exact] = reaches(&(0..games).map(&mut draw).collect::<Vec<_>>());
            assert!(
                found >= exact * (1.0 - 1e-12) && found < 1.15 * exact,
                "{found} for {exact}"
            );
        }
    }
}

#[test]
fn one_game_gives_no_interval() {
    let mut tally = Tally::default();
    tally.add_game(0, [5, 3]);
    assert_eq!(
        (margin::mean(&tally), margin::estimate(&tally, tally.games)),
        (Some(2.0), None)
    );
}

#[test]
fn students_t_goes_on_past_its_table() {
    assert_near(student_t(32), 2.0369, 2e-4);
    assert_near(student_t(120), 1.9799, 1e-4);
}
