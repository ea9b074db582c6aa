//! Cakes: their limits, and the function from a seed and a game's index to its cake.

mod draw;
mod values;

#[cfg(test)]
pub(crate) use draw::normal_quantile;
pub(crate) use draw::{HALF_WORD_RANGE, NORMAL_CENTRE, NORMAL_TAIL, NORMAL_TAILS};
pub use values::Values;

use crate::Rules;
use crate::error::InputError;
use crate::limits::{MAX_SLICES, MAX_VALUE};
use crate::seeds::{CAKE_DOMAIN, Stream, derive, word};
use crate::wording::grouped;

/// A family of cakes, one for each seed and game, with the rules by which they are played.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CakeKind {
    rules: Rules,
    slices: usize,
    values: Values,
}

impl CakeKind {
    pub fn new(
        rules: impl Into<Rules>,
        slices: usize,
        values: Values,
    ) -> Result<CakeKind, InputError> {
        let rules = rules.into();
        check_slices(slices)?;
        rules.check_size(slices)?;
        Ok(CakeKind {
            rules,
            slices,
            values: values.checked()?,
        })
    }

    pub fn rules(&self) -> Rules {
        self.rules
    }

    pub(crate) fn with_standard_rules(self) -> CakeKind {
        let rules = self.rules.shape.into();
        CakeKind { rules, ..self }
    }

    pub fn slices(&self) -> usize {
        self.slices
    }

    pub fn values(&self) -> Values {
        self.values
    }

    /// The cake of one game. It is the same on every machine and in every version, and the same
    /// under all rules.
    pub fn cake(&self, seed: u64, game: u64) -> Vec<i64> {
        let mut cake = vec![0; self.slices];
        self.fill(self.key(seed), game, &mut cake);
        cake
    }

    /// A cake from the caller's generator, for cakes that nobody may foresee.
    pub fn draw(&self, rng: &mut impl rand::Rng) -> Vec<i64> {
        let mut cake = vec![0; self.slices];
        draw::fill(self.values, rng, &mut cake);
        cake
    }

    /// The state of a random stream whose word `k` seeds the stream of game `k`.
    pub(crate) fn key(&self, seed: u64) -> u64 {
        let [tag, a, b] = self.values.fingerprint();
        derive(seed, &[CAKE_DOMAIN, self.slices as u64, tag, a, b])
    }

    pub(crate) fn fill(&self, key: u64, game: u64, cake: &mut [i64]) {
        draw::fill(self.values, &mut Stream::new(word(key, game)), cake);
    }
}

pub(crate) fn check_slices(slices: usize) -> Result<(), InputError> {
    if (1..=MAX_SLICES).contains(&slices) {
        return Ok(());
    }
    let (most, given) = (grouped(MAX_SLICES as u64), grouped(slices as u64));
    Err(InputError(format!(
        "a cake has from 1 to {most} slices, not {given}"
    )))
}

fn past_value_limit(what: std::fmt::Arguments) -> InputError {
    let limit = grouped(MAX_VALUE as u64);
    InputError(format!(
        "{what} is past the limit: a slice's value lies within ±{limit}"
    ))
}

/// Checks a cake's size and values against the [`limits`](crate::limits).
pub fn check_cake(cake: &[i64]) -> Result<(), InputError> {
    check_slices(cake.len())?;
    match cake
        .iter()
        .find(|value| value.unsigned_abs() > MAX_VALUE as u64)
    {
        Some(value) => Err(past_value_limit(format_args!("the value {value}"))),
        None => Ok(()),
    }
}
