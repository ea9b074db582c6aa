//! Exact values of openings, positions and moves. A row of moves may be padded with -1.

use super::Cakes;
use crate::solver::option_margins;
use crate::vector::tables::{self, Table};
use crate::vector::{Batch, MAX_SLICES};
use crate::{InputError, Referee, Shape, move_losses, solve};
use fearless_simd::{Level, dispatch};

/// The solver takes linear time for a row, and so overtakes the vectors sooner than on a ring.
const MOST_SLICES_OF_A_ROW: usize = 512;
/// A block costs the same however few of its lanes are used.
const FEWEST_CAKES: usize = 4;

impl<'a> Cakes<'a> {
    /// Writes each cake's [`Solution::openings`](crate::Solution::openings), and its totals.
    pub fn solve(&self, out: &mut [i64], totals: &mut [[i64; 2]]) -> Result<(), InputError> {
        self.rules.check_solvable(self.slices)?;
        let (most, openings) = match self.rules.shape {
            Shape::Ring => (MAX_SLICES, self.slices),
            Shape::Row if self.rules.turns.alternate() => {
                (MOST_SLICES_OF_A_ROW, self.slices.min(2))
            }
            Shape::Row => (MAX_SLICES, self.slices.min(2)),
        };
        let games = Vec::from_iter(self.numbered());
        if self.slices <= most && games.len() >= FEWEST_CAKES {
            let batch = Batch::Listed(self.rules, &games);
            let mut sums = vec![0; games.len()];
            tables::write(Table::Openings(&mut sums), &batch, self.weight, 0, out);
            dispatch!(Level::new(), _simd => {
                for ((sum, row), totals) in sums.into_iter().zip(out.chunks_mut(openings)).zip(totals) {
                    *totals = self.rules.settle(sum, row).1;
                }
            });
            return Ok(());
        }
        let rows = out.chunks_mut(openings);
        for (((_, cake), row), totals) in games.into_iter().zip(rows).zip(totals) {
            let solution = solve(cake, self.rules);
            *totals = solution.totals;
            row.copy_from_slice(&solution.openings);
        }
        Ok(())
    }

    /// After each cake's `moves`: for every legal slice, the margin that the player to move gets of
    /// what is left by taking it. The other places of `out` are left as they are.
    pub fn move_values(&self, moves: &[i64], out: &mut [i64]) -> Result<(), InputError> {
        self.rules.check_solvable(self.slices)?;
        for (referee, row) in self.after(moves).zip(out.chunks_mut(self.slices)) {
            let referee = referee?;
            let position = referee.position();
            for (slice, margin) in position.legal().zip(option_margins(&position)) {
                row[slice] = margin;
            }
        }
        Ok(())
    }

    /// Writes what each move lost against perfect play, in its place.
    pub fn losses(&self, moves: &[i64], out: &mut [i64]) -> Result<(), InputError> {
        self.rules.check_solvable(self.slices)?;
        let width = moves.len() / self.numbered().len().max(1);
        for (place, referee) in self.after(moves).enumerate() {
            let referee = referee?;
            let position = referee.position();
            let losses = move_losses(position.cake(), self.rules, position.moves());
            out[place * width..][..losses.len()].copy_from_slice(&losses);
        }
        Ok(())
    }

    fn after(&self, moves: &[i64]) -> impl Iterator<Item = Result<Referee<'a>, InputError>> {
        let width = moves.len() / self.numbered().len().max(1);
        // A head start changes neither what a move is worth nor what it loses.
        let rules = self.rules.with_head_start(0);
        self.numbered()
            .enumerate()
            .map(move |(place, (number, cake))| {
                let (mut referee, row) =
                    (Referee::new(cake, rules), &moves[place * width..][..width]);
                let made = row
                    .iter()
                    .rposition(|&slice| slice != -1)
                    .map_or(0, |last| last + 1);
                for (turn, &slice) in row[..made].iter().enumerate() {
                    if referee
                        .take(usize::try_from(slice).unwrap_or(usize::MAX))
                        .is_err()
                    {
                        return Err(InputError(format!(
                            "cake {number}, move {turn}: slice {slice} cannot be taken then"
                        )));
                    }
                }
                Ok(referee)
            })
    }
}
