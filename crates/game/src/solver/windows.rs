//! The margins of many windows of one row, each a step away from the last.
//!
//! Take the stack fused from the right up to the window's left end, and the stack fused from the
//! left up to its right end. The window's margin is the alternating sum of their entries above its
//! *floor*: the least alternating sum of an odd number of neighbours in it. The floor is one more
//! term if the count of entries and the window's length differ in parity.
//!
//! To find the floor, each place between two slices gets a *term*, such that the terms on either
//! side of a slice add up to it. The floor is the window's least term at an even place, plus its
//! least at an odd one.

use super::fusion::Sweep;
use super::ranked_set::{Alternating, RankedSet};
use std::collections::VecDeque;

/// The sweep that moves a window's right end goes from the left, and the other from the right.
const RIGHT_END: usize = 0;
const LEFT_END: usize = 1;

struct Window {
    len: usize,
    sweeps: [Sweep; 2],
    steps_made: [usize; 2],
    ranks: Vec<u32>,
    entries: RankedSet,
}

impl Window {
    /// The last `len` slices of `left`. Its left end can move over `left`, and its right over `right`.
    fn new(left: &[i64], right: &[i64], len: usize) -> Window {
        let (mut pushed, [left, right]) =
            (Vec::new(), [left, right].map(|row| row.iter().copied()));
        let sweeps = [
            Sweep::new(left.clone(), right.clone(), &mut pushed),
            Sweep::new(right.rev(), left.rev(), &mut pushed),
        ];
        let steps_made = [
            sweeps[RIGHT_END].first_step,
            sweeps[LEFT_END].first_step + len,
        ];
        let (mut entries, ranks) = RankedSet::new(pushed);
        for (end, sweep) in sweeps.iter().enumerate() {
            for entry in sweep.stack_after(steps_made[end]) {
                entries.toggle(ranks[end * sweeps[0].steps() + entry]);
            }
        }
        Window {
            len,
            sweeps,
            steps_made,
            ranks,
            entries,
        }
    }

    /// Makes a sweep's next step, or takes it back.
    fn toggle_step(&mut self, end: usize) {
        let ranks = &self.ranks[end * self.sweeps[0].steps()..];
        for entry in self.sweeps[end].changes(self.steps_made[end]) {
            self.entries.toggle(ranks[entry]);
        }
    }

    fn grow(&mut self, end: usize) {
        self.toggle_step(end);
        self.steps_made[end] += 1;
        self.len += 1;
    }

    fn shrink(&mut self, end: usize) {
        self.steps_made[end] -= 1;
        self.len -= 1;
        self.toggle_step(end);
    }

    fn margin(&self, floor: i64) -> i64 {
        let above = self.entries.above(floor);
        if above.odd == (self.len % 2 == 1) {
            above.sum
        } else {
            above.then(Alternating::of(floor)).sum
        }
    }
}

/// The first player's margin after each opening of a ring of at least two slices.
pub(super) fn ring_openings(cake: &[i64]) -> Vec<i64> {
    let size = cake.len();
    let mut window = Window::new(cake, cake, size);
    // A sliding-window minimum for each parity, as a monotonic queue of places and their terms.
    let (mut least, mut term) = ([VecDeque::from([(0, 0)]), VecDeque::new()], 0);
    let mut enter = |least: &mut [VecDeque<(usize, i64)>; 2], place: usize, slice: i64| {
        let queue = &mut least[place % 2];
        term = slice - term;
        while queue.pop_back_if(|last| last.1 >= term).is_some() {}
        queue.push_back((place, term));
    };
    for (place, &slice) in (1..).zip(cake) {
        enter(&mut least, place, slice);
    }
    let margin_after = |(opening, &slice): (usize, &i64)| {
        window.shrink(LEFT_END);
        least[opening % 2].pop_front_if(|first| first.0 == opening);
        let margin = slice - window.margin(least[0][0].1 + least[1][0].1);
        window.grow(RIGHT_END);
        enter(&mut least, opening + size + 1, slice);
        margin
    };
    cake.iter().enumerate().map(margin_after).collect()
}

/// The mover's margin before each move of a whole game on a row, and a last 0 for the empty row.
pub(super) fn margins_along(row: &[i64], took_left: &[bool]) -> Vec<i64> {
    // Backwards the window only grows, so its floor needs no queues.
    let last = took_left.iter().filter(|&&left| left).count();
    let mut window = Window::new(&row[..last], &row[last..], 0);
    let (mut places, mut terms, mut least) = ([last; 2], [0; 2], [i64::MAX; 2]);
    least[last % 2] = 0;
    let mut margins = vec![0; row.len() + 1];
    for (step, &left) in took_left.iter().enumerate().rev() {
        let (end, slice) = if left {
            places[LEFT_END] -= 1;
            (LEFT_END, row[places[LEFT_END]])
        } else {
            places[RIGHT_END] += 1;
            (RIGHT_END, row[places[RIGHT_END] - 1])
        };
        window.grow(end);
        terms[end] = slice - terms[end];
        least[places[end] % 2] = least[places[end] % 2].min(terms[end]);
        margins[step] = window.margin(least[0] + least[1]);
    }
    margins
}

#[cfg(test)]
mod tests {
    use crate::solver::table;
    use crate::{CakeKind, Shape};

    #[test]
    fn the_window_and_the_table_agree_on_the_openings() {
        let mut cakes: Vec<Vec<i64>> = (2..=7)
            .flat_map(|size| (0..1 << (2 * size)).map(move |code| (size, code)))
            .map(|(size, code)| (0..size).map(|slice| code >> (2 * slice) & 3).collect())
            .collect();
        for values in ["uniform:-9..9", "exponential:99", "normal:0:1e10"] {
            for size in 2..120 {
                let kind = CakeKind::new(Shape::Ring, size, values.parse().unwrap()).unwrap();
                cakes.extend((0..8).map(|game| kind.cake(1, game)));
                cakes.push(kind.cake(1, 0));
                cakes.last_mut().unwrap().sort_unstable();
            }
        }
        for cake in cakes {
            let tabled = table::ring_openings(&cake);
            assert_eq!(super::ring_openings(&cake), tabled, "{cake:?}");
        }
    }
}
