//! Many cakes of one size at once, from arrays to arrays. An array is a slice with a row for each cake.

mod arcs;
mod environment;
mod oracle;
mod playing;

pub use environment::{Environment, MOST_SLICES_AT_ONCE, Observations, Reward, Setup};
pub use playing::Pair;

use crate::limits::MAX_VALUE;
use crate::vector::tables::{self, Table};
use crate::vector::{Batch, MAX_SLICES};
use crate::{CakeKind, InputError, Rules, check_cake};

/// Cakes that have passed [`check_cake`].
#[derive(Clone, Copy)]
pub struct Cakes<'a> {
    values: &'a [i64],
    slices: usize,
    rules: Rules,
    /// The number of the first. It names cakes in errors, and decides the players' seeds.
    first: u64,
    /// No cake's values, taken as positive, add up to more.
    weight: i64,
}

impl<'a> Cakes<'a> {
    pub fn new(
        values: &'a [i64],
        slices: usize,
        rules: Rules,
        first: u64,
    ) -> Result<Self, InputError> {
        crate::cakes::check_slices(slices)?;
        rules.check_size(slices)?;
        let values = &values[..values.len() / slices * slices];
        let bound = tables::bound_of(values);
        if bound > MAX_VALUE as u64 {
            for (cake, number) in values.chunks(slices).zip(first..) {
                check_cake(cake).map_err(|error| InputError(format!("cake {number}: {error}")))?;
            }
        }
        Ok(Cakes {
            values,
            slices,
            rules,
            first,
            weight: bound.min(MAX_VALUE as u64) as i64 * slices as i64,
        })
    }

    fn numbered(&self) -> impl ExactSizeIterator<Item = (u64, &'a [i64])> + use<'a> {
        let (first, cakes) = (self.first, self.values.chunks(self.slices).enumerate());
        cakes.map(move |(place, cake)| (first + place as u64, cake))
    }
}

/// Fills `out` with the cakes of the games from `first` on, as [`CakeKind::cake`] gives them.
pub fn generate(kind: &CakeKind, seed: u64, first: u64, out: &mut [i64]) {
    let games = first..first.saturating_add((out.len() / kind.slices()) as u64);
    if kind.slices() <= MAX_SLICES && games.end - games.start > 1 {
        let kind = kind.with_standard_rules();
        let batch = Batch::Generated(&kind, games);
        return tables::write(Table::Cakes, &batch, batch.weight(), seed, out);
    }
    for (cake, game) in out.chunks_mut(kind.slices()).zip(games) {
        kind.fill(kind.key(seed), game, cake);
    }
}
