//! What the vector engine is given, and what it reports.

use super::form::MAX_SLICES;
use crate::{CakeKind, GameRegret, GameRules, InputError, Rules, Seat, weight};
use std::borrow::Cow;
use std::ops::Range;

/// Games of one size.
#[derive(Clone, Debug)]
pub enum Batch<'a> {
    Generated(&'a CakeKind, Range<u64>),
    /// Each game's index and cake. The cakes must pass [`check_cake`](crate::check_cake).
    Listed(Rules, &'a [(u64, &'a [i64])]),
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
    /// Each cake's head start. It is empty unless that is `fair`.
    pub head_starts: Vec<i64>,
    /// Empty unless regret was asked for.
    pub regrets: Vec<GameRegret>,
}

impl Outcomes {
    /// The rules of the game at this place, given those of the batch.
    #[inline]
    pub fn rules_of(&self, place: usize, rules: Rules) -> GameRules {
        rules.given(|| self.head_starts[place])
    }

    /// Each game's [points](GameRules::points), given the rules of the batch.
    pub fn points(&self, rules: Rules) -> Cow<'_, [[i64; 2]]> {
        if rules.is_standard() {
            return Cow::Borrowed(&self.totals);
        }
        let games = self.totals.iter().enumerate();
        Cow::from_iter(games.map(|(place, &totals)| self.rules_of(place, rules).points(totals)))
    }
}

impl Batch<'_> {
    pub(super) fn rules(&self) -> Rules {
        match self {
            Batch::Generated(kind, _) => kind.rules(),
            Batch::Listed(rules, _) => *rules,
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
                let weights = games.iter().map(|(_, cake)| weight(cake));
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
