//! What a player sees.

use crate::error::{InputError, find_variant};
use std::str::FromStr;
use strum::{Display, IntoStaticStr, VariantArray, VariantNames};

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Display,
    IntoStaticStr,
    VariantArray,
    VariantNames,
)]
#[strum(serialize_all = "lowercase")]
pub enum Shape {
    /// The first move takes any slice.
    #[default]
    Ring,
    /// Every move takes one of the two ends.
    Row,
}

impl Shape {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl FromStr for Shape {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        find_variant("shape", text)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Seat {
    First,
    Second,
}

impl Seat {
    pub const BOTH: [Seat; 2] = [Seat::First, Seat::Second];

    /// 0 for the first player, 1 for the second.
    #[inline]
    pub fn index(self) -> usize {
        self as usize
    }

    #[inline]
    pub fn other(self) -> Seat {
        Seat::BOTH[1 - self.index()]
    }
}

/// A game in progress. What is left of the cake is an arc: `remaining()` slices from `left()` on.
#[derive(Clone, Copy, Debug)]
pub struct Position<'a> {
    pub(crate) cake: &'a [i64],
    pub(crate) shape: Shape,
    pub(crate) moves: &'a [usize],
    pub(crate) start: usize,
    pub(crate) len: usize,
}

impl<'a> Position<'a> {
    pub(crate) fn initial(cake: &'a [i64], shape: Shape) -> Self {
        Position {
            cake,
            shape,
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
    pub fn shape(&self) -> Shape {
        self.shape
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
        Seat::BOTH[(self.cake.len() - self.len) % 2]
    }

    /// Whether this is the first move on a ring, which may take any slice.
    #[inline]
    pub fn is_free_opening(&self) -> bool {
        self.shape == Shape::Ring && self.len == self.cake.len()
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
    #[inline]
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
