//! The table behind `dp`, `minimax` and `exploit`: for every arc that can still come up, the worth
//! that the player will take from it. The three differ only in what they expect of the opponent.

use super::Form;
use super::{Recipe, Strategy};
use crate::limits::MAX_TABLE_SLICES;
use crate::{GameRules, Position, Rules, Seat, Shape};

/// 64 MiB. A larger table keeps only the rows that the game reaches first, and is filled again
/// when the game has passed them.
const MAX_ENTRIES: usize = 8 << 20;

/// The largest cake whose table is sure to be kept whole.
pub(super) const MAX_WHOLE_SLICES: usize = 2_000;

/// Whether the table is too large to be kept whole. The first player on a ring has twice the arcs.
pub(super) fn is_capped(slices: usize, rules: Rules, seat: Seat) -> bool {
    let layout = Layout {
        len: slices.saturating_sub(rules.turns.next(seat, 0)),
        ring: rules.shape == Shape::Ring && seat == Seat::First,
        ..Layout::default()
    };
    layout.row_start(layout.len + 1) > MAX_ENTRIES
}

pub(super) trait Opponent: Send {
    /// The player's sum from `arc`, where the opponent moves, given its sums after either end.
    fn reply(&mut self, arc: &Position, after_left: i64, after_right: i64) -> i64;

    /// The opponent's own strategy, if the player simulates it.
    fn model(&mut self) -> Option<&mut dyn Strategy> {
        None
    }
}

pub(super) fn player(opponent: impl Opponent) -> impl Strategy {
    TablePlayer::new(opponent, MAX_ENTRIES)
}

pub(super) fn recipe<O: Opponent + 'static>(
    opponent: impl Fn() -> O + Send + Sync + 'static,
    form: Option<Form>,
) -> Recipe {
    let build = move || player(opponent());
    Recipe {
        max_slices: MAX_TABLE_SLICES,
        looks_up: true,
        has_table: true,
        form,
        ..Recipe::new(build, nanos)
    }
}

pub(super) fn nanos(slices: f64) -> f64 {
    50.0 + slices * (18.0 + 0.6 * slices)
}

/// The worth of the position's slices from its left end on; twice round a whole ring, so that no arc wraps.
pub(super) fn unroll(position: &Position, values: &mut Vec<i64>) {
    let laps = 1 + usize::from(position.is_free_opening());
    values.clear();
    values.reserve_exact(laps * position.len);
    for _ in 0..laps {
        position.worths().for_each(|value| values.push(value));
    }
}

/// The position for which the table was filled. A row holds the arcs `depth` moves later, by their
/// offset from its left end.
#[derive(Clone, Copy, Default)]
struct Layout {
    start: usize,
    len: usize,
    ring: bool,
    kept_depth: usize,
}

impl Layout {
    fn width(&self, depth: usize) -> usize {
        1 + if self.ring { self.len } else { depth }
    }

    fn row_start(&self, depth: usize) -> usize {
        if self.ring {
            (depth - 1) * (self.len + 1)
        } else {
            (depth - 1) * (depth + 2) / 2
        }
    }

    fn entry(&self, arc: &Position) -> Option<usize> {
        let depth = self.len.checked_sub(arc.len)?;
        let wrap = if arc.start < self.start {
            arc.cake.len()
        } else {
            0
        };
        let offset = arc.start + wrap - self.start;
        ((1..=self.kept_depth).contains(&depth) && offset < self.width(depth))
            .then(|| self.row_start(depth) + offset)
    }
}

struct TablePlayer<O> {
    opponent: O,
    max_entries: usize,
    layout: Layout,
    table: Vec<i64>,
    values: Vec<i64>,
    row: Vec<i64>,
    positions: u64,
}

impl<O: Opponent> TablePlayer<O> {
    fn new(opponent: O, max_entries: usize) -> Self {
        let (table, values, row) = Default::default();
        TablePlayer {
            opponent,
            max_entries,
            layout: Layout::default(),
            table,
            values,
            row,
            positions: 0,
        }
    }

    fn lay_out(&mut self, position: &Position) {
        let Position { start, len, .. } = *position;
        let mut layout = Layout {
            start,
            len,
            ring: position.is_free_opening(),
            kept_depth: len,
        };
        while layout.kept_depth > 1 && layout.row_start(layout.kept_depth + 1) > self.max_entries {
            layout.kept_depth -= 1;
        }
        let entries = layout.row_start(layout.kept_depth + 1);
        self.table
            .reserve_exact(entries.saturating_sub(self.table.len()));
        self.table.resize(entries, 0);
        self.row.clear();
        self.row.resize(len + 1, 0);
        unroll(position, &mut self.values);
        self.layout = layout;
    }

    /// Turns the row of arcs one shorter into the row of arcs of `len` slices.
    fn grow_row(&mut self, position: &Position, len: usize, mine: bool) {
        let arcs = self.layout.width(position.len - len) - usize::from(self.layout.ring);
        let row = &mut self.row[..=arcs];
        let (lefts, rights) = (&self.values[..arcs], &self.values[len - 1..][..arcs]);
        for offset in 0..arcs {
            let (after_left, after_right) = (row[offset + 1], row[offset]);
            row[offset] = if mine {
                (lefts[offset] + after_left).max(rights[offset] + after_right)
            } else {
                let arc = position.arc(position.slice_at(offset), len);
                self.opponent.reply(&arc, after_left, after_right)
            };
        }
        row[arcs] = row[0];
        self.positions += arcs as u64;
    }

    fn best_known(&self, position: &Position) -> Option<usize> {
        let entry = |slice| self.layout.entry(&position.after(slice));
        entry(position.left()).and(entry(position.right()))?;
        Some(
            position.best_by(|slice| entry(slice).map(|at| position.worth(slice) + self.table[at])),
        )
    }
}

impl<O: Opponent> Strategy for TablePlayer<O> {
    fn begin(&mut self, cake: &[i64], rules: GameRules, seed: u64) {
        (self.layout, self.positions) = (Layout::default(), 0);
        if let Some(model) = self.opponent.model() {
            model.begin(cake, rules, seed);
        }
    }

    fn choose(&mut self, position: &Position) -> usize {
        if position.len == 1 {
            return position.left();
        }
        loop {
            match self.best_known(position) {
                Some(slice) => return slice,
                None => self.anticipate(position, position.turn()),
            }
        }
    }

    fn positions(&self) -> u64 {
        self.positions
    }

    fn anticipate(&mut self, position: &Position, seat: Seat) {
        let modelled = |opponent: &mut O| opponent.model().map_or(0, |model| model.positions());
        let modelled_before = modelled(&mut self.opponent);
        if let Some(model) = self.opponent.model() {
            model.anticipate(position, seat.other());
        }
        self.lay_out(position);
        for len in 1..position.len {
            self.grow_row(position, len, position.arc(0, len).turn() == seat);
            let depth = position.len - len;
            if depth <= self.layout.kept_depth {
                let width = self.layout.width(depth);
                self.table[self.layout.row_start(depth)..][..width]
                    .copy_from_slice(&self.row[..width]);
            }
        }
        self.positions += modelled(&mut self.opponent) - modelled_before;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::strategies::minimax::Adversary;
    use crate::{CakeKind, Values, play};

    #[test]
    fn a_table_that_does_not_fit_plays_the_same_game() {
        for (game, shape) in (0..60).zip([Shape::Ring, Shape::Row].into_iter().cycle()) {
            let kind = CakeKind::new(shape, 40 + game % 3, Values::Uniform { low: -3, high: 9 });
            let cake = kind.unwrap().cake(1, game as u64);
            let [whole, partial] = [MAX_ENTRIES, 4 * game].map(|entries| {
                let [mut first, mut second] =
                    [(); 2].map(|()| TablePlayer::new(Adversary, entries));
                let game = play(&cake, shape, [&mut first, &mut second], [0; 2]).unwrap();
                assert!(first.table.capacity() <= entries.max(cake.len() + 1));
                game
            });
            assert_eq!(whole, partial);
        }
    }
}
