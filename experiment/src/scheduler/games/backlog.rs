//! How much work a run has left.

use super::Games;
use super::coverage::{self, Coverage};

impl Games {
    /// The thread time that the missing games should take.
    pub fn backlog_seconds(&self) -> f64 {
        let of_cell = |(index, cell): (usize, &Coverage)| {
            let missing = cell.end.saturating_sub(coverage::count(&cell.recorded));
            missing as f64 * self.pace(index).game_seconds()
        };
        self.cells.iter().enumerate().map(of_cell).sum()
    }
}
