//! What is left of each of many cakes, laid out so that a step stays within the cache.

use super::Cakes;
use fearless_simd::{Level, dispatch};

/// So many games' observations stay in the nearest cache while their columns are written.
const GAMES_A_BLOCK: usize = 64;

pub(super) struct Arcs {
    /// A row for each cake, and a spare one for reads past the end.
    values: Values,
    slices: usize,
    remaining: usize,
    /// For each game: the slice at which its row begins, and the left end's place in the row.
    rotations: Vec<u32>,
    starts: Vec<u32>,
}

enum Values {
    /// Any margin then fits 32 bits.
    Narrow(Vec<i16>),
    Wide(Vec<i64>),
}

impl Arcs {
    /// No head start is further from 0 than `head_start`.
    pub fn new(cakes: &Cakes, head_start: i64) -> Self {
        let (slices, games) = (cakes.slices, cakes.numbered().len());
        let most = (i64::from(i16::MAX) * slices as i64).min(i64::from(i32::MAX) - head_start);
        let values = match cakes.weight <= most {
            true => Values::Narrow(rows_of(cakes, |value| value as i16)),
            false => Values::Wide(rows_of(cakes, |value| value)),
        };
        Arcs {
            values,
            slices,
            remaining: slices,
            rotations: vec![0; games],
            starts: vec![0; games],
        }
    }

    /// The same in every game.
    pub fn remaining(&self) -> usize {
        self.remaining
    }

    /// The cakes as they were given.
    pub fn cakes(&self) -> Vec<i64> {
        let mut cakes = match &self.values {
            Values::Narrow(values) => values.iter().copied().map(i64::from).collect(),
            Values::Wide(values) => values.clone(),
        };
        for (cake, &rotation) in cakes.chunks_mut(self.slices).zip(&self.rotations) {
            cake.rotate_right(rotation as usize);
        }
        cakes.truncate(cakes.len() - self.slices);
        cakes
    }

    /// The index in its cake of the slice at a place from the left end.
    pub fn slice(&self, game: usize, place: usize) -> usize {
        ((self.rotations[game] + self.starts[game]) as usize + place) % self.slices
    }

    /// Adds `sign` times the value at each game's place to its sum.
    pub fn add_values(&self, places: &[i64], sign: i64, sums: &mut [i64]) {
        match &self.values {
            Values::Narrow(values) => self.add_from(values, places, sign, sums),
            Values::Wide(values) => self.add_from(values, places, sign, sums),
        }
    }

    fn add_from<T: Copy + Into<i64>>(
        &self,
        values: &[T],
        places: &[i64],
        sign: i64,
        sums: &mut [i64],
    ) {
        let arcs = values.chunks_exact(self.slices).zip(&self.starts);
        for ((sum, (row, &start)), &place) in sums.iter_mut().zip(arcs).zip(places) {
            *sum += sign * row[start as usize + place as usize].into();
        }
    }

    /// Each place is 0, or the last of what is left.
    pub fn remove_ends(&mut self, places: &[i64]) {
        let games = self.starts.iter_mut().zip(places);
        dispatch!(Level::new(), _simd => games.for_each(|(start, &place)| *start += u32::from(place == 0)));
        self.remaining -= 1;
    }

    /// Removes any slice of each whole ring, and rotates it so that no arc wraps.
    pub fn open_rings(&mut self, places: &[i64]) {
        for (game, &place) in places.iter().enumerate() {
            let (row, next) = (
                game * self.slices..(game + 1) * self.slices,
                place as usize + 1,
            );
            self.rotations[game] = next as u32;
            match &mut self.values {
                Values::Narrow(values) => values[row].rotate_left(next),
                Values::Wide(values) => values[row].rotate_left(next),
            }
        }
        self.remaining -= 1;
    }

    /// Writes a row for each game: its arc, padded with zeros, and then `sign` times its sum.
    pub fn observe(&self, sign: i64, sums: &[i64], out: &mut [f32]) {
        dispatch!(Level::new(), _simd => {
            let width = self.slices + 1;
            let blocks = out.chunks_mut(GAMES_A_BLOCK * width).zip(sums.chunks(GAMES_A_BLOCK));
            for (first_game, (out, sums)) in (0..).step_by(GAMES_A_BLOCK).zip(blocks) {
                match &self.values {
                    Values::Narrow(values) => self.write(values, f32::from, first_game, out),
                    Values::Wide(values) => self.write(values, |value| value as f32, first_game, out),
                }
                for (row, &sum) in out.chunks_exact_mut(width).zip(sums) {
                    row[self.slices] = self.float(sign, sum);
                }
            }
        });
    }

    /// `sign` times a margin. AVX2 can convert only 32 bits in vectors.
    #[inline(always)]
    pub fn float(&self, sign: i64, sum: i64) -> f32 {
        match self.values {
            Values::Narrow(_) => (sign as i32 * sum as i32) as f32,
            Values::Wide(_) => (sign * sum) as f32,
        }
    }

    #[inline(always)]
    fn write<T: Copy + Default>(
        &self,
        values: &[T],
        float: impl Fn(T) -> f32,
        first_game: usize,
        out: &mut [f32],
    ) {
        let (values, starts) = (
            &values[first_game * self.slices..],
            &self.starts[first_game..],
        );
        match self.slices {
            ..4 => self.write_columns::<T, 1>(values, float, starts, out),
            4..16 => self.write_columns::<T, 4>(values, float, starts, out),
            _ => self.write_columns::<T, 16>(values, float, starts, out),
        }
    }

    /// `LANES` columns of every game at a time, as a short loop along each row is far slower.
    #[inline(always)]
    fn write_columns<T: Copy + Default, const LANES: usize>(
        &self,
        values: &[T],
        float: impl Fn(T) -> f32,
        starts: &[u32],
        out: &mut [f32],
    ) {
        let slices = self.slices;
        for column in (0..slices)
            .step_by(LANES)
            .map(|column| column.min(slices - LANES))
        {
            let kept = self.remaining.saturating_sub(column).min(LANES);
            if kept == 0 {
                let rows = out.chunks_exact_mut(slices + 1);
                rows.for_each(|row| row[column..column + LANES].fill(0.0));
                continue;
            }
            let (mut mask, mut first) = ([0; LANES], column);
            mask[..kept].fill(u32::MAX);
            for (row, &start) in out.chunks_exact_mut(slices + 1).zip(starts) {
                // By way of copies, or the compiler could not tell that the two never overlap.
                let (mut arc, mut seen) = ([T::default(); LANES], [0.0; LANES]);
                arc.copy_from_slice(&values[first + start as usize..][..LANES]);
                for lane in 0..LANES {
                    seen[lane] = f32::from_bits(float(arc[lane]).to_bits() & mask[lane]);
                }
                row[column..column + LANES].copy_from_slice(&seen);
                first += slices;
            }
        }
    }
}

fn rows_of<T: Copy + Default>(cakes: &Cakes, convert: impl Fn(i64) -> T) -> Vec<T> {
    let mut rows = vec![T::default(); cakes.values.len() + cakes.slices];
    let places = rows.iter_mut().zip(cakes.values);
    dispatch!(Level::new(), _simd => places.for_each(|(place, &value)| *place = convert(value)));
    rows
}
