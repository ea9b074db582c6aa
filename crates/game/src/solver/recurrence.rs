//! Minimax on the margin, in any order of turns. One row of the table is held.

use crate::Position;

/// The search holds its row from one use to the next, so that later uses seldom allocate.
#[derive(Default)]
pub(crate) struct Recurrence {
    /// The mover's margin up to the horizon, for the arcs of one length. They go by their offset
    /// from the position's left end, or on a whole ring by their first slice.
    margins: Vec<i64>,
}

impl Recurrence {
    /// Looks `horizon` slices ahead. Gives a function from each legal slice to the margin that the
    /// player to move gets of those slices by taking it.
    ///
    /// `visit` sees each row, from the deepest back, with the number of moves that lead to it.
    #[inline(always)]
    pub fn run<'a, V: FnMut(usize, &[i64])>(
        &'a mut self,
        position: &'a Position,
        horizon: usize,
        mut visit: V,
    ) -> impl Fn(usize) -> i64 + use<'a, V> {
        let is_ring = position.is_free_opening();
        let arcs_at = |depth: usize| if is_ring { position.len } else { depth + 1 };
        let carry = |depth: usize| position.rules.turns.carry(position.made() + depth);
        let horizon = horizon.min(position.len);
        let margins = &mut self.margins;
        margins.clear();
        margins.resize(arcs_at(horizon) + 1, 0);
        for depth in (1..horizon).rev() {
            let arcs = arcs_at(depth);
            let carry = carry(depth);
            for offset in 0..arcs {
                let arc = position.arc(position.slice_at(offset), position.len - depth);
                let left = position.worth(arc.left()) + carry * margins[offset + 1];
                margins[offset] = left.max(position.worth(arc.right()) + carry * margins[offset]);
            }
            margins[arcs] = margins[0];
            visit(depth, &margins[..arcs]);
        }
        let carry = carry(0);
        move |slice| {
            let offset = match is_ring {
                true => slice + 1,
                false => usize::from(slice == position.left()),
            };
            position.worth(slice) + carry * margins[offset]
        }
    }
}
