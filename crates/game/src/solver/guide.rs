//! An optimal end of any arc, in O(1).

use super::fusion::push;
use super::table::MAX_SLICES;
use crate::{Position, Shape};

/// The tops of the stacks as a cake is fused from either side. A ring is laid out twice.
#[derive(Default)]
pub(crate) struct EndGuide {
    /// Only as far as it has been needed.
    from_left: Vec<i64>,
    from_right: Vec<i64>,
    stack: Vec<i64>,
}

impl EndGuide {
    /// Makes it ready for another cake. Only a small cake's buffers are worth keeping.
    pub fn clear(&mut self) {
        for buffer in [&mut self.from_left, &mut self.from_right, &mut self.stack] {
            buffer.clear();
            buffer.shrink_to(2 * MAX_SLICES);
        }
    }

    #[inline]
    pub fn takes_left(&mut self, arc: &Position) -> bool {
        let last = arc.start + arc.len - 1;
        if self.from_left.len() <= last {
            self.extend(arc, last);
        }
        self.from_right[arc.cake.len() - 1 - arc.start] >= self.from_left[last]
    }

    fn extend(&mut self, arc: &Position, last: usize) {
        let Position { cake, rules, .. } = *arc;
        let stack = &mut self.stack;
        if self.from_right.is_empty() {
            let backwards = cake.iter().rev().map(|&value| rules.goal.worth(value));
            if rules.shape == Shape::Ring {
                backwards.clone().for_each(|slice| _ = push(stack, slice));
            }
            self.from_right
                .extend(backwards.map(|slice| push(stack, slice)));
            stack.clear();
        }
        let places = self.from_left.len()..last + 1;
        let slices = places.map(|place| arc.worth(place.min(place.wrapping_sub(cake.len()))));
        self.from_left
            .extend(slices.map(|slice| push(stack, slice)));
    }
}
