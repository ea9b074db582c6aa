//! Closes in on the place along a line at which a noisy score crosses a target.

/// A place from 0 to 1, and the score there. The points of one stage rise by place.
pub type Point = (f64, f64);

pub fn spaced([from, to]: [f64; 2], count: usize) -> Vec<f64> {
    let place = |at: usize| from + (to - from) * at as f64 / (count - 1).max(1) as f64;
    (0..count).map(place).collect()
}

/// The nearest places on either side of the crossing whose scores are further than `noise` from
/// the target.
pub fn narrowed(points: &[Point], target: f64, noise: f64) -> [f64; 2] {
    let (left, right) = crossing(points, target);
    let is_clear = |point: &&Point| (point.1 - target).abs() > noise;
    let (before, after) = match left == right {
        true => (&points[..left], &points[right + 1..]),
        false => (&points[..=left], &points[right..]),
    };
    let from = before.iter().rfind(is_clear).or(points.first());
    let to = after.iter().find(is_clear).or(points.last());
    [from, to].map(|point| point.map_or(0.0, |point| point.0))
}

/// Where the straight line between the points around the crossing has the target.
pub fn interpolated(points: &[Point], target: f64) -> f64 {
    let (left, right) = crossing(points, target);
    let (left, right) = (points[left], points[right]);
    match right.1 == left.1 {
        true => left.0,
        false => left.0 + (right.0 - left.0) * (target - left.1) / (right.1 - left.1),
    }
}

/// The places, from that whose score is nearest to the target.
pub fn nearest(points: &[Point], target: f64) -> Vec<f64> {
    let mut points = points.to_vec();
    points.sort_by(|a, b| (a.1 - target).abs().total_cmp(&(b.1 - target).abs()));
    points.into_iter().map(|point| point.0).collect()
}

/// The first neighbours that have the target between them, or else the nearest point twice.
fn crossing(points: &[Point], target: f64) -> (usize, usize) {
    let straddles = |pair: &[Point]| (pair[0].1 - target) * (pair[1].1 - target) <= 0.0;
    if let Some(left) = points.windows(2).position(straddles) {
        return (left, left + 1);
    }
    let distance = |at: &usize| (points[*at].1 - target).abs();
    let nearest = (0..points.len()).min_by(|a, b| distance(a).total_cmp(&distance(b)));
    (nearest.unwrap_or(0), nearest.unwrap_or(0))
}

#[cfg(test)]
mod tests {
    use super::*;

    const FALLING: [Point; 5] = [
        (0.0, 0.9),
        (0.25, 0.7),
        (0.5, 0.51),
        (0.75, 0.3),
        (1.0, 0.2),
    ];

    #[test]
    fn a_bracket_keeps_the_points_that_noise_may_have_misplaced() {
        assert_eq!(narrowed(&FALLING, 0.5, 0.001), [0.5, 0.75]);
        assert_eq!(narrowed(&FALLING, 0.5, 0.02), [0.25, 0.75]);
        assert_eq!(narrowed(&FALLING, 0.95, 0.02), [0.0, 0.25]);
    }

    #[test]
    fn a_target_out_of_reach_gives_the_nearest_place() {
        assert!((interpolated(&FALLING, 0.8) - 0.125).abs() < 1e-12);
        assert_eq!(interpolated(&FALLING, 0.1), 1.0);
        assert_eq!(nearest(&FALLING, 0.62)[..2], [0.25, 0.5]);
    }
}
