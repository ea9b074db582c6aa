//! The margins of many windows of one row, each a step away from the last.
//!
//! Take the stack fused from the right up to the window's left end, and the stack fused from the
//! left up to its right end. The window's margin is the alternating sum of their entries above its
//! *floor*: the least alternating sum of an odd number of neighbours in it. The floor is one more
//! term if the count of entries and the window's length differ in parity.

use super::fusion::Sweep;
use super::ranked_set::{Alternating, RankedSet};
use std::collections::VecDeque;
use std::ops::Range;

/// `0, a₀, a₀ − a₁, a₀ − a₁ + a₂, …`
pub(crate) fn alternating_sums(row: impl Iterator<Item = i64>) -> Vec<i64> {
    let mut sums = Vec::with_capacity(row.size_hint().0 + 1);
    let (mut sum, mut sign) = (0, 1);
    sums.push(sum);
    row.for_each(|value| {
        sum += sign * value;
        sign = -sign;
        sums.push(sum);
    });
    sums
}

/// Alternating sums with those at even places negated. A window's floor is then the least at an
/// even place plus the least at an odd place, over `start..=end`.
fn floor_terms(row: impl Iterator<Item = i64>) -> Vec<i64> {
    let mut terms = alternating_sums(row);
    terms.iter_mut().step_by(2).for_each(|term| *term = -*term);
    terms
}

struct Window {
    span: Range<usize>,
    size: usize,
    /// From the left, and from the right.
    sweeps: [Sweep; 2],
    ranks: Vec<u32>,
    entries: RankedSet,
}

impl Window {
    fn new(row: impl DoubleEndedIterator<Item = i64> + Clone, span: Range<usize>) -> Window {
        let sweeps = [Sweep::new(row.clone()), Sweep::new(row.rev())];
        let size = sweeps[0].pushed.len();
        let (mut entries, ranks) =
            RankedSet::new(sweeps[0].pushed.iter().chain(&sweeps[1].pushed).copied());
        for (side, steps) in [span.end, size - span.start].into_iter().enumerate() {
            for entry in sweeps[side].stack_after(steps) {
                entries.toggle(ranks[side * size + entry]);
            }
        }
        Window {
            span,
            size,
            sweeps,
            ranks,
            entries,
        }
    }

    /// Makes a sweep's step, or takes it back.
    fn toggle_step(&mut self, side: usize, step: usize) {
        for entry in self.sweeps[side].changes(step) {
            self.entries.toggle(self.ranks[side * self.size + entry]);
        }
    }

    fn grow_right(&mut self) {
        self.toggle_step(0, self.span.end);
        self.span.end += 1;
    }

    fn grow_left(&mut self) {
        self.toggle_step(1, self.size - self.span.start);
        self.span.start -= 1;
    }

    fn shrink_left(&mut self) {
        self.span.start += 1;
        self.toggle_step(1, self.size - self.span.start);
    }

    fn margin(&self, floor: i64) -> i64 {
        let above = self.entries.above(floor);
        if above.odd == (self.span.len() % 2 == 1) {
            above.sum
        } else {
            above.then(Alternating::of(floor)).sum
        }
    }
}

/// The first player's margin after each opening of a ring of at least two slices.
pub(super) fn ring_openings(cake: &[i64]) -> Vec<i64> {
    let size = cake.len();
    let row = cake.iter().chain(cake).copied();
    let mut window = Window::new(row.clone(), 0..size - 1);
    let terms = floor_terms(row);
    // A sliding-window minimum for each parity, as a monotonic queue of places.
    let mut least = [VecDeque::new(), VecDeque::new()];
    let enter = |least: &mut [VecDeque<usize>; 2], place: usize| {
        let queue = &mut least[place % 2];
        while queue
            .pop_back_if(|last| terms[*last] >= terms[place])
            .is_some()
        {}
        queue.push_back(place);
    };
    (0..size).for_each(|place| enter(&mut least, place));
    let margin_after = |opening: usize| {
        window.grow_right();
        window.shrink_left();
        enter(&mut least, opening + size);
        least[opening % 2].pop_front_if(|first| *first == opening);
        cake[opening] - window.margin(terms[least[0][0]] + terms[least[1][0]])
    };
    (0..size).map(margin_after).collect()
}

/// The mover's margin before each move of a whole game on a row, and a last 0 for the empty row.
pub(super) fn margins_along(row: &[i64], took_left: &[bool]) -> Vec<i64> {
    // Backwards the window only grows, so its floor needs no queues.
    let last = took_left.iter().filter(|&&left| left).count();
    let mut window = Window::new(row.iter().copied(), last..last);
    let terms = floor_terms(row.iter().copied());
    let mut least = [i64::MAX; 2];
    least[last % 2] = terms[last];
    let mut margins = vec![0; row.len() + 1];
    for (step, &left) in took_left.iter().enumerate().rev() {
        let place = if left {
            window.grow_left();
            window.span.start
        } else {
            window.grow_right();
            window.span.end
        };
        least[place % 2] = least[place % 2].min(terms[place]);
        margins[step] = window.margin(least[0] + least[1]);
    }
    margins
}
