//! The part of the buffers that a kernel works on.

use super::lanes::{LaneBits, Line};
use crate::Turns;

/// One vector of games.
pub(super) struct Block<'a> {
    /// Each lane's game. Spare lanes play along, and are dropped at the end.
    pub games: &'a [u64],
    /// A line for the worth of each slice. Once a ring is rotated, its opening comes first.
    pub cake: &'a mut [Line],
    /// 1 for a ring and 0 for a row: the slices that go before the row begins.
    pub opened: usize,
    pub turns: Turns,
    pub opening: &'a mut Line,
    /// A triangle: in each arc of the row, the lanes that take the right end.
    pub choices: &'a mut [LaneBits],
    /// Four lines for each slice, and a few more.
    pub scratch: &'a mut [Line],
}
