//! Perfect play in near-linear time and memory if the players alternate, and else by a table.
//!
//! The value of a row is Idziaszek's method. The rule for an optimal end and the values of sliding
//! windows are tested against the table, not proved.

mod fusion;
mod guide;
mod ranked_set;
mod recurrence;
mod table;
mod windows;

pub(crate) use guide::EndGuide;
pub(crate) use recurrence::Recurrence;

use crate::{GameRules, Goal, HeadStart, Position, Rules};
use fusion::row_margin;
use std::borrow::Cow;

/// A cake under perfect play by both.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Solution {
    pub rules: GameRules,
    pub totals: [i64; 2],
    /// The first slice, in the order of options, that reaches `totals`.
    pub best_opening: usize,
    /// The first player's margin after each legal opening: of a ring by slice; of a row left, right.
    pub openings: Vec<i64>,
}

impl Solution {
    /// The first player's advantage.
    pub fn margin(&self) -> i64 {
        self.rules.margin(self.totals)
    }
}

impl Rules {
    /// The rules of a game on this cake. A `fair` head start costs a solve.
    #[inline]
    pub fn for_cake(self, cake: &[i64]) -> GameRules {
        self.given(|| solve(cake, self.with_head_start(0)).margin())
    }

    /// `value` gives the cake's margin under perfect play with no head start.
    #[inline]
    pub(crate) fn given(self, value: impl FnOnce() -> i64) -> GameRules {
        self.with_head_start(match self.head_start {
            HeadStart::Points(points) => points,
            HeadStart::Fair => value(),
        })
    }

    /// Gives a game's rules and both sums under perfect play, given the cake's sum and the first
    /// player's margin after each opening. It takes the head start off those margins.
    #[inline]
    pub(crate) fn settle(self, sum: i64, openings: &mut [i64]) -> (GameRules, [i64; 2]) {
        let value = openings.iter().copied().max().unwrap_or(0);
        let rules = self.given(|| value);
        if rules.head_start != 0 {
            openings
                .iter_mut()
                .for_each(|margin| *margin -= rules.head_start);
        }
        let lead = self.goal.worth(value);
        (rules, [(sum + lead) / 2, (sum - lead) / 2])
    }
}

/// What the two seats lost against perfect play in one game, in points of margin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct GameRegret {
    pub lost: [u128; 2],
    /// The part of the first seat's loss that fell on the game's first move.
    pub lost_in_opening: u64,
    pub moves: [u32; 2],
    pub optimal_moves: [u32; 2],
}

impl GameRegret {
    pub fn of(cake: &[i64], rules: impl Into<Rules>, moves: &[usize]) -> GameRegret {
        let rules = rules.into();
        let losses = move_losses(cake, rules, moves);
        let lost_in_opening = losses.first().map_or(0, |loss| loss.unsigned_abs());
        let mut regret = GameRegret {
            lost_in_opening,
            ..GameRegret::default()
        };
        for (loss, seat) in losses.into_iter().zip(rules.turns.seats()) {
            let seat = seat.index();
            regret.lost[seat] += u128::from(loss.unsigned_abs());
            regret.moves[seat] += 1;
            regret.optimal_moves[seat] += u32::from(loss == 0);
        }
        regret
    }
}

/// With alternate turns, this takes O(n log n) for a ring and O(n) for a row. With others it takes
/// O(n²): see [`Rules::check_solvable`]. The cake must pass [`check_cake`](crate::check_cake).
pub fn solve(cake: &[i64], rules: impl Into<Rules>) -> Solution {
    let rules = rules.into();
    let position = Position::initial(cake, rules.with_head_start(0));
    let mut openings = option_margins(&position);
    let best_opening = first_best(&position, &openings).0;
    let (rules, totals) = rules.settle(cake.iter().sum(), &mut openings);
    Solution {
        rules,
        totals,
        best_opening,
        openings,
    }
}

/// The first optimal move in the order of options, which is the one that `minimax` makes.
pub fn best_move(position: &Position) -> usize {
    first_best(position, &option_margins(position)).0
}

/// The points of margin that each move lost against perfect play, in the time of a [`solve`].
/// The game may be unfinished; the list ends before an illegal move.
pub fn move_losses(cake: &[i64], rules: impl Into<Rules>, moves: &[usize]) -> Vec<i64> {
    let rules = rules.into().with_head_start(0);
    let mut position = Position::initial(cake, rules);
    let mut losses = Vec::new();
    if position.is_free_opening() {
        let Some(&opening) = moves.first().filter(|&&slice| position.is_legal(slice)) else {
            return losses;
        };
        let margins = option_margins(&position);
        losses.push(first_best(&position, &margins).1 - margins[opening]);
        position = position.after(opening);
    }
    let row = position;
    let mut took_left = Vec::with_capacity(row.len);
    for &slice in &moves[row.made()..] {
        if !position.is_legal(slice) {
            break;
        }
        took_left.push(slice == position.left());
        position = position.after(slice);
    }
    took_left.resize(row.len, true);
    let margins = margins_along(&row, &took_left);
    for (made, margins) in (row.made()..position.made()).zip(margins.windows(2)) {
        let carry = rules.turns.carry(made);
        losses.push(margins[0] - (row.worth(moves[made]) + carry * margins[1]));
    }
    losses
}

/// The mover's margin on what is left of a row, before each of its moves and after the last.
fn margins_along(row: &Position, took_left: &[bool]) -> Vec<i64> {
    if row.rules.turns.alternate() {
        return windows::margins_along(&Vec::from_iter(row.worths()), took_left);
    }
    let mut along = vec![0; row.len + 1];
    let mut offset = took_left.iter().filter(|&&is_left| is_left).count();
    let keep = |depth: usize, margins: &[i64]| {
        offset -= usize::from(took_left[depth]);
        along[depth] = margins[offset];
    };
    let mut recurrence = Recurrence::default();
    let value = row.legal().map(recurrence.run(row, row.len, keep)).max();
    along[0] = value.unwrap_or(0);
    along
}

/// The mover's margin on what is left, after each legal move.
pub(crate) fn option_margins(position: &Position) -> Vec<i64> {
    if !position.rules.turns.alternate() {
        let mut recurrence = Recurrence::default();
        let margin_after = recurrence.run(position, position.len, |_, _| ());
        return position.legal().map(margin_after).collect();
    }
    if position.is_free_opening() && position.len > 1 {
        let ring = match position.rules.goal {
            Goal::Most => Cow::Borrowed(position.cake),
            Goal::Least => Cow::from_iter((0..position.len).map(|slice| position.worth(slice))),
        };
        return match position.len {
            ..=table::MAX_SLICES => table::ring_openings(&ring),
            _ => windows::ring_openings(&ring),
        };
    }
    let margin = |slice| position.worth(slice) - row_margin(position.after(slice).worths());
    position.legal().map(margin).collect()
}

fn first_best(position: &Position, margins: &[i64]) -> (usize, i64) {
    let options = position.legal().zip(margins.iter().copied());
    options
        .min_by_key(|&(_, margin)| std::cmp::Reverse(margin))
        .unwrap_or_default()
}
