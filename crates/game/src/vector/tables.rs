//! Work whose result is a row of numbers for each cake: the cake itself, or the value of each opening.

use super::batch::Batch;
use super::kernels::opening_margins;
use super::lanes::{Lanes, Line, MOST_LANES};
use super::load::CakeLoader;
use fearless_simd::{Level, Simd, dispatch, i16x32, i32x16, i64x8};

pub(crate) enum Table<'a> {
    /// What each slice is worth.
    Cakes,
    /// As [`Solution::openings`](crate::Solution::openings), with no head start.
    /// Each cake's sum is written here.
    Openings(&'a mut [i64]),
}

/// `out` has a row for each game. No cake's values, taken as positive, add up to more than `weight`.
pub(crate) fn write(table: Table, batch: &Batch, weight: i64, seed: u64, out: &mut [i64]) {
    dispatch!(Level::new(), simd => {
        if i16::try_from(weight).is_ok() {
            write_in::<_, i16x32<_>>(simd, table, batch, seed, out);
        } else if i32::try_from(weight).is_ok() {
            write_in::<_, i32x16<_>>(simd, table, batch, seed, out);
        } else {
            write_in::<_, i64x8<_>>(simd, table, batch, seed, out);
        }
    });
}

#[inline(always)]
fn write_in<S: Simd, V: Lanes<S>>(
    simd: S,
    mut table: Table,
    batch: &Batch,
    seed: u64,
    out: &mut [i64],
) {
    let (slices, width) = (batch.slices(), out.len() / batch.games());
    let (mut cake, mut scratch) = (vec![Line::ZERO; slices], vec![Line::ZERO; 4 * slices + 4]);
    let (mut loader, mut margins) = (CakeLoader::new(batch, seed), vec![Line::ZERO; width]);
    let first_game = match batch {
        Batch::Generated(_, games) => games.start,
        Batch::Listed(..) => 0,
    };
    for (first, rows) in (0..).step_by(V::LEN).zip(out.chunks_mut(V::LEN * width)) {
        let games: [u64; MOST_LANES] =
            std::array::from_fn(|lane| first_game.wrapping_add((first + lane) as u64));
        loader.load::<S, V>(simd, first, &games[..V::LEN], &mut cake);
        let mut lines = &cake;
        if let Table::Openings(cake_sums) = &mut table {
            let whole: V = opening_margins(simd, &cake, batch.rules(), &mut scratch, &mut margins);
            for (sum, lane) in cake_sums[first..].iter_mut().zip(0..V::LEN) {
                *sum = batch.rules().goal.worth(whole.lane(lane));
            }
            lines = &margins;
        }
        for (lane, row) in rows.chunks_mut(width).enumerate().take(V::LEN) {
            for (number, line) in row.iter_mut().zip(lines) {
                *number = line.lane(lane, V::LEN);
            }
        }
    }
}

/// At least the largest absolute value, and less than twice it plus one.
pub(crate) fn bound_of(values: &[i64]) -> u64 {
    dispatch!(Level::new(), _simd => {
        // Most cakes have no negative value, and so need no absolute ones.
        u64::try_from(values.iter().fold(0, |bits, value| bits | value))
            .unwrap_or_else(|_| values.iter().fold(0, |bits, value| bits | value.unsigned_abs()))
    })
}
