//! Perfect play in near-linear time and memory.
//!
//! The value of a row is Idziaszek's method. The rule for an optimal end and the values of sliding
//! windows are tested against the table, not proved.

mod fusion;
mod guide;
mod ranked_set;
mod table;
mod windows;

pub(crate) use guide::EndGuide;

use crate::{Position, Shape};
use fusion::row_margin;

/// A cake under perfect play by both.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Solution {
    pub totals: [i64; 2],
    /// The first slice, in the order of options, that reaches `totals`.
    pub best_opening: usize,
    /// The first player's margin after each legal opening: of a ring by slice; of a row left, right.
    pub openings: Vec<i64>,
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
    pub fn of(cake: &[i64], shape: Shape, moves: &[usize]) -> GameRegret {
        let losses = move_losses(cake, shape, moves);
        let lost_in_opening = losses.first().map_or(0, |loss| loss.unsigned_abs());
        let mut regret = GameRegret {
            lost_in_opening,
            ..GameRegret::default()
        };
        for (loss, seat) in losses.into_iter().zip([0, 1].into_iter().cycle()) {
            regret.lost[seat] += u128::from(loss.unsigned_abs());
            regret.moves[seat] += 1;
            regret.optimal_moves[seat] += u32::from(loss == 0);
        }
        regret
    }
}

/// Takes O(n log n) for a ring and O(n) for a row. The cake must pass [`check_cake`](crate::check_cake).
pub fn solve(cake: &[i64], shape: Shape) -> Solution {
    let position = Position::initial(cake, shape);
    let openings = option_margins(&position);
    let (best_opening, margin) = first_best(&position, &openings);
    let sum: i64 = cake.iter().sum();
    Solution {
        totals: [(sum + margin) / 2, (sum - margin) / 2],
        best_opening,
        openings,
    }
}

/// The first optimal move in the order of options, which is the one that `minimax` makes.
pub fn best_move(position: &Position) -> usize {
    first_best(position, &option_margins(position)).0
}

/// The points of margin that each move lost against perfect play, in O(n log n).
/// The game may be unfinished; the list ends before an illegal move.
pub fn move_losses(cake: &[i64], shape: Shape, moves: &[usize]) -> Vec<i64> {
    let mut position = Position::initial(cake, shape);
    let (mut losses, mut moves) = (Vec::new(), moves);
    if position.is_free_opening() {
        let Some(&opening) = moves.first().filter(|&&slice| position.is_legal(slice)) else {
            return losses;
        };
        let margins = option_margins(&position);
        losses.push(first_best(&position, &margins).1 - margins[opening]);
        (position, moves) = (position.after(opening), &moves[1..]);
    }
    let row: Vec<i64> = position.values().collect();
    let mut took_left = Vec::with_capacity(row.len());
    for &slice in moves {
        if !position.is_legal(slice) {
            break;
        }
        took_left.push(slice == position.left());
        position = position.after(slice);
    }
    let moves = &moves[..took_left.len()];
    took_left.resize(row.len(), true);
    let margins = windows::margins_along(&row, &took_left);
    let steps = margins.windows(2).zip(moves);
    losses.extend(steps.map(|(margins, &slice)| margins[0] - (cake[slice] - margins[1])));
    losses
}

/// The mover's margin on what is left, after each legal move.
pub(crate) fn option_margins(position: &Position) -> Vec<i64> {
    if position.is_free_opening() && position.len > 1 {
        return match position.len {
            ..=table::MAX_SLICES => table::ring_openings(position.cake),
            _ => windows::ring_openings(position.cake),
        };
    }
    let margin = |slice| position.cake[slice] - row_margin(position.after(slice).values());
    position.legal().map(margin).collect()
}

fn first_best(position: &Position, margins: &[i64]) -> (usize, i64) {
    let options = position.legal().zip(margins.iter().copied());
    options
        .min_by_key(|&(_, margin)| std::cmp::Reverse(margin))
        .unwrap_or_default()
}
