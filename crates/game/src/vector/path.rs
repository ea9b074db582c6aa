//! The moves that a block's choices come to.

use super::block::Block;
use super::lanes::{LaneBits, step_of, triangle};

/// The path of each lane through the triangle of arcs.
#[derive(Default)]
pub(super) struct Path {
    /// A triangle: the lanes that came to each arc.
    pub reached: Vec<LaneBits>,
    /// For each step, the lanes that took the right end.
    pub went_right: Vec<LaneBits>,
}

impl Path {
    #[inline(always)]
    pub fn trace(&mut self, choices: &mut [LaneBits], steps: usize) {
        self.reached.resize(triangle(steps + 1), 0);
        self.reached[0] = LaneBits::MAX;
        self.went_right.clear();
        for step in 0..steps {
            let (earlier, next) = self.reached.split_at_mut(triangle(step + 1));
            let arcs = step_of(earlier, step).iter().zip(step_of(choices, step));
            let (mut left_below, mut went_right) = (0, 0);
            for ((&here, &mut choice), next) in arcs.zip(next.iter_mut()) {
                *next = left_below | (here & choice);
                went_right |= here & choice;
                left_below = here & !choice;
            }
            next[step + 1] = left_below;
            self.went_right.push(went_right);
        }
    }

    /// Appends each lane's moves, as slices of the cake before it was rotated.
    #[inline(always)]
    pub fn list_moves(&mut self, block: Block, moves: &mut Vec<usize>) {
        let (slices, lanes) = (block.cake.len(), block.games.len());
        self.trace(block.choices, slices - block.opened);
        for lane in 0..lanes {
            let mut left = 0;
            if block.opened == 1 {
                let opening = block.opening.lane(lane, lanes) as usize;
                moves.push(opening);
                left = opening + 1;
            }
            let lens = (0..self.went_right.len()).rev();
            moves.extend(self.went_right.iter().zip(lens).map(|(lanes, others)| {
                let right = (lanes >> lane & 1) as usize;
                let place = left + right * others;
                left += 1 - right;
                place.min(place.wrapping_sub(slices))
            }));
        }
    }
}
