//! A pass takes a row of a player's table through two moves, the opponent's and its own.

use crate::vector::lanes::{Lanes, Line};
use fearless_simd::prelude::*;

pub(super) trait Opponent {
    /// The player's sum once the opponent has chosen between two `ends`, given its sums `after` each.
    fn reply<S: Simd, V: Lanes<S>>(ends: [V; 2], after: [V; 2]) -> V;
}

/// Sees the player's sums as a pass finds them, each pair by the left end and by the right.
pub(super) trait Visitor<S, V> {
    /// In an arc one slice shorter, where the opponent chooses.
    #[inline(always)]
    fn reply(&mut self, _arc: usize, _sums: [V; 2]) {}

    #[inline(always)]
    fn options(&mut self, _arc: usize, _sums: [V; 2]) {}
}

impl<S, V> Visitor<S, V> for () {}

/// What a pass carries from one arc to the next.
struct Pass<V, W> {
    /// The sum of the arc without its two ends.
    inner: V,
    after_right: V,
    visitor: W,
}

impl<V, W> Pass<V, W> {
    /// Before the first arc of `len` slices, given the first two sums of those of `len − 2`.
    #[inline(always)]
    fn new<S: Simd, O: Opponent>(
        row: &[Line],
        len: usize,
        [first, inner]: [V; 2],
        mut visitor: W,
    ) -> Self
    where
        V: Lanes<S>,
        W: Visitor<S, V>,
    {
        let simd = first.token();
        let ends = [V::load(simd, &row[0]), V::load(simd, &row[len - 2])];
        visitor.reply(0, [inner, first]);
        Pass {
            inner,
            after_right: O::reply(ends, [inner, first]),
            visitor,
        }
    }

    /// The next arc's sum. `further` is its sum without the first two slices.
    #[inline(always)]
    fn next<S: Simd, O: Opponent>(
        &mut self,
        arc: usize,
        lefts: &[Line],
        right: &Line,
        further: V,
    ) -> V
    where
        V: Lanes<S>,
        W: Visitor<S, V>,
    {
        let (simd, after) = (further.token(), [further, self.inner]);
        let right = V::load(simd, right);
        let after_left = O::reply([V::load(simd, &lefts[arc + 1]), right], after);
        let options = [
            V::load(simd, &lefts[arc]) + after_left,
            right + self.after_right,
        ];
        self.visitor.reply(arc + 1, after);
        self.visitor.options(arc, options);
        (self.inner, self.after_right) = (further, after_left);
        options[0].max(options[1])
    }
}

/// Takes `sums` from arcs of `len − 2` slices to those of `len`, of which there are two fewer.
#[inline(always)]
pub(super) fn pass<S: Simd, V: Lanes<S>, O: Opponent>(
    simd: S,
    row: &[Line],
    len: usize,
    sums: &mut [Line],
    visitor: impl Visitor<S, V>,
) {
    let arcs = sums.len() - 2;
    let (lefts, rights) = (&row[..arcs + 1], &row[len - 1..][..arcs]);
    let first_sums = [V::load(simd, &sums[0]), V::load(simd, &sums[1])];
    let mut pass = Pass::new::<S, O>(row, len, first_sums, visitor);
    for arc in 0..arcs {
        let sum = pass.next::<S, O>(arc, lefts, &rights[arc], V::load(simd, &sums[arc + 2]));
        sums[arc].set(sum);
    }
}

/// The passes to `len` and to `len + 2` at once, which halves the trips through `sums`. The second
/// follows two arcs behind, where its right end is the same slice.
#[inline(always)]
pub(super) fn two_passes<S: Simd, V: Lanes<S>, O: Opponent>(
    simd: S,
    row: &[Line],
    len: usize,
    sums: &mut [Line],
    [first, second]: [impl Visitor<S, V>; 2],
) {
    let arcs = sums.len() - 4;
    let (lefts, rights) = (&row[..arcs + 3], &row[len - 1..][..arcs + 2]);
    let mut first_sums = [V::load(simd, &sums[0]), V::load(simd, &sums[1])];
    let mut ahead = Pass::new::<S, O>(row, len, first_sums, first);
    for (arc, sum) in first_sums.iter_mut().enumerate() {
        *sum = ahead.next::<S, O>(arc, lefts, &rights[arc], V::load(simd, &sums[arc + 2]));
    }
    let mut behind = Pass::new::<S, O>(row, len + 2, first_sums, second);
    for arc in 0..arcs {
        let (right, further) = (&rights[arc + 2], V::load(simd, &sums[arc + 4]));
        let sum = ahead.next::<S, O>(arc + 2, lefts, right, further);
        sums[arc].set(behind.next::<S, O>(arc, lefts, right, sum));
    }
}
