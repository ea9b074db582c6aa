//! How the rules' values may be spelt: as those of a grid.

pub use cake_plan::grid::spelling::sizes;

use crate::deadline::Deadline;
use cake_game::wording::quoted;
use cake_plan::grid::spelling::{name, one};
use serde::de::{Deserializer, Error};
use std::fmt::Display;
use std::str::FromStr;

/// This is above every limit that a key has, and low enough for a sum to stay finite.
const LARGEST_AMOUNT: f64 = 1e12;

fn given<T, E: Error>(value: Option<T>) -> Result<T, E> {
    value.ok_or_else(|| E::custom("the value is empty; give one, or leave the key out"))
}

pub fn named<'de, T: FromStr<Err: Display>, D: Deserializer<'de>>(from: D) -> Result<T, D::Error> {
    given(name::deserialize(from)?)
}

pub fn count<'de, D: Deserializer<'de>>(from: D) -> Result<u64, D::Error> {
    let parse = |text: &str| cake_plan::input::count(text, "a count", 0..=super::MOST_CAKES);
    given(one(from, parse)?)
}

pub fn deadline<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Deadline>, D::Error> {
    one(from, str::parse)
}

/// Reads points, seconds and the like.
pub fn amount<'de, T: From<f64>, D: Deserializer<'de>>(from: D) -> Result<T, D::Error> {
    let parse = |text: &str| match text.parse::<f64>() {
        Ok(amount) if (0.0..=LARGEST_AMOUNT).contains(&amount) => Ok(amount.abs().into()),
        _ => Err(format!(
            "give a number from 0 to 1e12, such as 20 or 0.5; not {}",
            quoted(text)
        )),
    };
    given(one(from, parse)?)
}
