//! Reads the value of each key of a request, and holds it to its limits.

use super::spelling::{many, one};
use super::{MOST_CELLS, MOST_GAMES};
use crate::input::{ValueError, count};
use cake_game::limits::MAX_SLICES;
use cake_game::wording::{grouped, quoted};
use serde::Deserializer;
use std::iter::successors;

#[derive(Debug, thiserror::Error)]
enum SizesError {
    #[error(transparent)]
    Count(#[from] ValueError),
    #[error("{} is no size; commas separate sizes, so write 1000 rather than 1,000", quoted(.0))]
    LeadingZero(String),
    #[error("the range {} is reversed; write {high}..{low}", quoted(text))]
    Reversed {
        text: String,
        low: usize,
        high: usize,
    },
    #[error("so many sizes are past the limit of {} cells in a grid", grouped(MOST_CELLS as u64))]
    TooMany,
}

#[derive(Debug, thiserror::Error)]
#[error("precision is in percentage points, from 0.0001 to 50, such as 0.1; not {}", quoted(.0))]
pub(super) struct PrecisionError(String);

#[derive(Debug, thiserror::Error)]
#[error("{what} is true or false, not {}", quoted(text))]
pub(crate) struct SwitchError {
    what: &'static str,
    text: String,
}

/// Reads the count of games that `key` holds.
pub(super) fn parse_games(key: &str, text: &str) -> Result<u64, ValueError> {
    let least = if key == "cost-games" { 0 } else { 1 };
    count(text, key, least..=MOST_GAMES)
}

pub(super) fn parse_precision(text: &str) -> Result<f64, PrecisionError> {
    match text.trim_end_matches('%').trim().parse() {
        Ok(points) if (0.0001..=50.0).contains(&points) => Ok(points),
        _ => Err(PrecisionError(text.to_owned())),
    }
}

pub(super) fn parse_size(text: &str, what: &str) -> Result<usize, ValueError> {
    count(text, what, 1..=MAX_SLICES as u64).map(|size| size as usize)
}

pub(crate) fn parse_switch(text: &str, what: &'static str) -> Result<bool, SwitchError> {
    text.to_lowercase().parse().map_err(|_| SwitchError {
        what,
        text: text.to_owned(),
    })
}

pub(super) fn games<'de, D: Deserializer<'de>>(from: D) -> Result<Option<u64>, D::Error> {
    one(from, |text| parse_games("games", text))
}

pub(super) fn batch_games<'de, D: Deserializer<'de>>(from: D) -> Result<Option<u64>, D::Error> {
    one(from, |text| parse_games("batch-games", text))
}

pub(super) fn cost_games<'de, D: Deserializer<'de>>(from: D) -> Result<Option<u64>, D::Error> {
    one(from, |text| parse_games("cost-games", text))
}

pub(super) fn seed<'de, D: Deserializer<'de>>(from: D) -> Result<Option<u64>, D::Error> {
    one(from, |text| count(text, "seed", 0..=u64::MAX))
}

pub(super) fn regret<'de, D: Deserializer<'de>>(from: D) -> Result<Option<bool>, D::Error> {
    one(from, |text| parse_switch(text, "regret"))
}

pub(super) fn precision<'de, D: Deserializer<'de>>(from: D) -> Result<Option<f64>, D::Error> {
    one(from, parse_precision)
}

/// Reads sizes of cake, each of which is `32`, `8..16` with both ends, `8..64:8` in steps of 8, or
/// `16..512:x2`, in which each size is twice the one before.
pub fn sizes<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<usize>, D::Error> {
    many(from, add_sizes)
}

fn add_sizes(text: &str, all: &mut Vec<usize>) -> Result<(), SizesError> {
    if text.len() > 1 && text.starts_with('0') {
        return Err(SizesError::LeadingZero(text.to_owned()));
    }
    let (low, (high, step)) = match text.split_once("..") {
        Some((low, rest)) => (low, rest.split_once(':').unwrap_or((rest, "1"))),
        None => (text, (text, "1")),
    };
    let low = parse_size(low, "slices")?;
    let high = parse_size(high.trim_start_matches('='), "slices")?;
    if low > high {
        let text = text.to_owned();
        return Err(SizesError::Reversed { text, low, high });
    }
    let room = MOST_CELLS + 1 - all.len();
    match step.trim().strip_prefix(['x', 'X', '×', '*']) {
        Some(factor) => {
            let factor = count(factor, "a factor", 2..=MAX_SLICES as u64)? as usize;
            let sizes = successors(Some(low), |size| size.checked_mul(factor));
            all.extend(sizes.take_while(|&size| size <= high));
        }
        None => all.extend((low..=high).step_by(parse_size(step, "a step")?).take(room)),
    }
    if all.len() > MOST_CELLS {
        return Err(SizesError::TooMany);
    }
    Ok(())
}
