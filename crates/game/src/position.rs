//! What a player sees.

use crate::{GameRules, Goal, Seat, Shape, Turns};

/// A game in progress. What is left of the cake is an arc: `remaining()` slices from `left()` on.
#[derive(Clone, Copy, Debug)]
pub struct Position<'a> {
    pub(crate) cake: &'a [i64],
    pub(crate) rules: GameRules,
    pub(crate) moves: &'a [usize],
    pub(crate) start: usize,
    pub(crate) len: usize,
}

impl<'a> Position<'a> {
    pub(crate) fn initial(cake: &'a [i64], rules: GameRules) -> Self {
        Position {
            cake,
            rules,
            moves: &[],
            start: 0,
            len: cake.len(),
        }
    }

    /// Every slice's value, taken or not.
    #[inline]
    pub fn cake(&self) -> &'a [i64] {
        self.cake
    }

    #[inline]
    pub fn rules(&self) -> GameRules {
        self.rules
    }

    /// What a slice is worth to the player who takes it. Under any goal, more is better.
    #[inline]
    pub fn worth(&self, slice: usize) -> i64 {
        self.rules.goal.worth(self.cake[slice])
    }

    /// The first player's margin so far, with the head start.
    pub fn margin(&self) -> i64 {
        let moves = self.moves.iter().zip(self.rules.turns.seats());
        let taken: i64 = moves
            .map(|(&slice, seat)| seat.sign() * self.cake[slice])
            .sum();
        self.rules.goal.worth(taken) - self.rules.head_start
    }

    /// The slices taken so far, in order.
    #[inline]
    pub fn moves(&self) -> &'a [usize] {
        self.moves
    }

    /// How many slices are left.
    #[inline]
    pub fn remaining(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn turn(&self) -> Seat {
        self.rules.turns.seat(self.made())
    }

    /// Whether the player to move has made no move yet.
    #[inline]
    pub fn is_first_turn(&self) -> bool {
        self.rules.turns.next(self.turn(), 0) == self.made()
    }

    /// Whether the player to move makes no move after this one.
    #[inline]
    pub fn is_last_turn(&self) -> bool {
        self.rules.turns.next(self.turn(), self.made() + 1) >= self.cake.len()
    }

    /// As [`Turns::specialised`], with the standard goal as a constant too.
    #[inline(always)]
    pub(crate) fn specialised<T>(&self, work: impl FnOnce(&Position<'a>) -> T) -> T {
        if !self.rules.turns.alternate() || self.rules.goal != Goal::Most {
            return work(self);
        }
        let rules = GameRules {
            goal: Goal::Most,
            turns: Turns::ALTERNATE,
            ..self.rules
        };
        work(&Position { rules, ..*self })
    }

    /// How many slices have been taken.
    #[inline]
    pub(crate) fn made(&self) -> usize {
        self.cake.len() - self.len
    }

    /// Whether this is the first move on a ring, which may take any slice.
    #[inline]
    pub fn is_free_opening(&self) -> bool {
        self.rules.shape == Shape::Ring && self.len == self.cake.len()
    }

    /// The slice at the arc's left end.
    #[inline]
    pub fn left(&self) -> usize {
        self.start
    }

    /// The slice at the arc's right end.
    #[inline]
    pub fn right(&self) -> usize {
        self.slice_at(self.len.saturating_sub(1))
    }

    /// The slices that may be taken: openings by rising index; otherwise left, then right.
    #[inline]
    pub fn legal(
        &self,
    ) -> impl ExactSizeIterator<Item = usize> + DoubleEndedIterator + Clone + use<> {
        let free = self.is_free_opening();
        let count = if free { self.len } else { self.len.min(2) };
        let ends = [self.left(), self.right()];
        (0..count).map(move |option| if free { option } else { ends[option & 1] })
    }

    #[inline]
    pub fn is_legal(&self, slice: usize) -> bool {
        if self.is_free_opening() {
            slice < self.len
        } else {
            (self.len > 0) & ((slice == self.left()) | (slice == self.right()))
        }
    }

    /// The slice `offset` places after the left end; `offset` is at most the cake's size.
    #[inline]
    pub(crate) fn slice_at(&self, offset: usize) -> usize {
        let index = self.start + offset;
        index.min(index.wrapping_sub(self.cake.len()))
    }

    #[inline]
    pub(crate) fn end(&self, take_left: bool) -> usize {
        std::hint::select_unpredictable(take_left, self.left(), self.right())
    }

    /// The values of the arc, from left to right.
    pub(crate) fn values(&self) -> impl Iterator<Item = i64> + Clone + use<'a> {
        let (before, after) = self.cake.split_at(self.start);
        after.iter().chain(before).take(self.len).copied()
    }

    /// The [worth](Self::worth) of each slice of the arc, from left to right.
    pub(crate) fn worths(&self) -> impl Iterator<Item = i64> + Clone + use<'a> {
        let goal = self.rules.goal;
        self.values().map(move |value| goal.worth(value))
    }

    /// Another arc of the same cake, for a search: it lacks the moves that lead to it.
    #[inline]
    pub(crate) fn arc(&self, start: usize, len: usize) -> Position<'a> {
        Position {
            moves: &[],
            start,
            len,
            ..*self
        }
    }

    /// The arc that taking a legal `slice` leaves.
    #[inline]
    pub(crate) fn after(&self, slice: usize) -> Position<'a> {
        let skipped = if self.is_free_opening() {
            slice + 1
        } else {
            usize::from(slice == self.start)
        };
        self.arc(self.slice_at(skipped), self.len - 1)
    }

    /// The first legal slice among those of the greatest score.
    #[inline(always)]
    pub(crate) fn best_by<T: PartialOrd>(&self, mut score: impl FnMut(usize) -> T) -> usize {
        if !self.is_free_opening() {
            return self.end(score(self.left()) >= score(self.right()));
        }
        let mut best = (0, score(0));
        for slice in 1..self.len {
            let candidate = score(slice);
            if candidate > best.1 {
                best = (slice, candidate);
            }
        }
        best.0
    }
}
