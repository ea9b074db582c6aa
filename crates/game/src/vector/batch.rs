//! What the vector engine is given, and what it reports.

use super::form::MAX_SLICES;
use crate::{CakeKind, GameRegret, InputError, Seat, Shape};
use std::ops::Range;

/// Games of one size.
#[derive(Clone, Debug)]
pub enum Batch<'a> {
    Generated(&'a CakeKind, Range<u64>),
    /// Each game's index and cake. The cakes must pass [`check_cake`](crate::check_cake).
    Listed(Shape, &'a [(u64, &'a [i64])]),
}

/// Whose work has just ended. This crate has no clock, so the caller times the phases.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Making the cakes, or applying the moves.
    Referee,
    Seat(Seat),
    /// One table served both seats.
    BothSeats,
    Regret,
}

/// A batch's games, in its order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outcomes {
    pub totals: Vec<[i64; 2]>,
    /// Empty unless regret was asked for.
    pub regrets: Vec<GameRegret>,
}

impl Batch<'_> {
    pub(super) fn shape(&self) -> Shape {
        match self {
            Batch::Generated(kind, _) => kind.shape(),
            Batch::Listed(shape, _) => *shape,
        }
    }

    pub(super) fn slices(&self) -> usize {
        match self {
            Batch::Generated(kind, _) => kind.slices(),
            Batch::Listed(_, games) => games.first().map_or(1, |(_, cake)| cake.len()),
        }
    }

    pub(super) fn games(&self) -> usize {
        match self {
            Batch::Generated(_, games) => games.end.saturating_sub(games.start) as usize,
            Batch::Listed(_, games) => games.len(),
        }
    }

    /// No cake's values, taken as positive, add up to more.
    pub(crate) fn weight(&self) -> i64 {
        match self {
            Batch::Generated(kind, _) => {
                kind.values().reach(kind.slices()).ceil() as i64 * kind.slices() as i64
            }
            Batch::Listed(_, games) => {
                let weights = games
                    .iter()
                    .map(|(_, cake)| cake.iter().map(|value| value.abs()).sum());
                weights.max().unwrap_or(0)
            }
        }
    }

    pub(super) fn check(&self) -> Result<(), InputError> {
        let slices = self.slices();
        let uneven = matches!(self, Batch::Listed(_, games) if games.iter().any(|(_, cake)| cake.len() != slices));
        if uneven || !(1..=MAX_SLICES).contains(&slices) {
            let most = MAX_SLICES;
            return Err(InputError(format!(
                "a vector batch takes cakes of one size, from 1 to {most} slices"
            )));
        }
        Ok(())
    }
}
