//! Reads the ranges of a tuning: those in a built-in's name, and those of a bot's parameters.

use super::{GridError, Result};
use crate::plan::{ParamRange, TunedStrategy};
use cake_game::Spec;
use cake_game::wording::quoted;
use cake_proto::params::{self, Params, ParamsError};

/// A range without a step has at least this many steps.
const DEFAULT_STEPS: f64 = 1000.0;
const LEAST_STEP: f64 = 1e-12;

/// Why the name of a strategy cannot be tuned.
#[derive(Debug, thiserror::Error)]
pub enum TuningNameError {
    #[error(
        "{} has nothing to tune; put a range in a built-in's name, as in noisy:0..1:minimax, or give a bot a `param` such as depth=1..6:1",
        quoted(.0)
    )]
    NoRange(String),
    #[error("strategy {}: {cause}", quoted(name))]
    Range { name: String, cause: RangeError },
    /// An end of a range gives no built-in strategy.
    #[error(transparent)]
    Strategy(#[from] cake_game::InputError),
    /// One of a bot's fixed parameters is malformed.
    #[error(transparent)]
    Params(#[from] ParamsError),
}

/// Why some text is not a range.
#[derive(Debug, thiserror::Error)]
pub enum RangeError {
    #[error("write NAME=LOW..HIGH")]
    NoName,
    #[error("write a range as LOW..HIGH")]
    NoDots,
    #[error("write a range with two dots, and a digit before each decimal point")]
    ThreeDots,
    #[error("a range must rise, and {low}..{high} does not")]
    NotRising { low: f64, high: f64 },
    #[error("the step must be at least 1e-12, and no longer than the range")]
    Step,
    #[error(transparent)]
    Params(#[from] ParamsError),
}

/// A bot with its fixed parameters, and the range that each of `texts` gives.
pub(super) fn of_bot(typed: &str, texts: &[String]) -> Result<(TunedStrategy, Vec<ParamRange>)> {
    if is_builtin(typed) {
        let message = "only a bot has named parameters; a built-in takes a range in its name, as in noisy:0..1:minimax";
        return Err(GridError::value("param", message));
    }
    let fixed = Params::of(typed).map_err(TuningNameError::Params)?;
    let mut taken = fixed.clone();
    let mut ranges = Vec::new();
    for text in texts {
        let range = named_range(text, &mut taken)
            .map_err(|cause| GridError::value("param", format!("{}: {cause}", quoted(text))))?;
        ranges.push(range);
    }
    let name = params::split(typed.trim()).0.to_owned();
    Ok((TunedStrategy::Bot { name, fixed }, ranges))
}

/// Reads `NAME=LOW..HIGH` or `NAME=LOW..HIGH:STEP`, and adds the name to those that are `taken`.
fn named_range(text: &str, taken: &mut Params) -> Result<ParamRange, RangeError> {
    let (name, range) = text.split_once('=').ok_or(RangeError::NoName)?;
    let name = name.trim();
    taken.add(name, 0.0)?;
    let range = match range.split_once(':') {
        Some((ends, step)) => range_of(ends, Some(step))?,
        None => range_of(range, None)?,
    };
    Ok(ParamRange {
        name: Some(name.to_owned()),
        ..range
    })
}

fn is_builtin(name: &str) -> bool {
    let first_word = name.split(':').next().unwrap_or_default().trim();
    let mut families = cake_game::registry().iter();
    families.any(|family| family.name.eq_ignore_ascii_case(first_word))
        && (name.contains(':') || name.parse::<Spec>().is_ok())
}

/// A built-in's name in its usual spelling, and the ranges in it. A range takes whole numbers if
/// its place in the name does.
pub(super) fn of_builtin(name: &str) -> Result<(TunedStrategy, Vec<ParamRange>), TuningNameError> {
    let words: Vec<&str> = name.split(':').map(str::trim).collect();
    let places: Vec<usize> = (1..words.len())
        .filter(|&place| words[place].contains(".."))
        .collect();
    if places.is_empty() {
        return Err(TuningNameError::NoRange(name.to_owned()));
    }
    let mut ranges = Vec::new();
    for &place in &places {
        let range = range_of(words[place], None).map_err(|cause| TuningNameError::Range {
            name: name.to_owned(),
            cause,
        })?;
        ranges.push(range);
    }
    let spec_with = |values: &[f64]| {
        let mut words: Vec<String> = words.iter().map(|word| word.to_string()).collect();
        for (&place, value) in places.iter().zip(values) {
            words[place] = value.to_string();
        }
        words.join(":").parse::<Spec>()
    };
    let lows: Vec<f64> = ranges.iter().map(|range| range.low).collect();
    let highs: Vec<f64> = ranges.iter().map(|range| range.high).collect();
    let lowest = spec_with(&lows)?.to_string();
    spec_with(&highs)?;
    let mut usual_words: Vec<String> = lowest.split(':').map(str::to_owned).collect();
    for (number, range) in ranges.iter_mut().enumerate() {
        let mut with_a_fraction = lows.clone();
        with_a_fraction[number] += (range.high - range.low).min(1.0) / 2.0;
        if spec_with(&with_a_fraction).is_err() {
            range.step = 1.0;
        }
        usual_words[places[number]] = format!("{}..{}", range.low, range.high);
    }
    Ok((TunedStrategy::Builtin(usual_words.join(":")), ranges))
}

fn range_of(ends: &str, step: Option<&str>) -> Result<ParamRange, RangeError> {
    let (low, high) = ends.split_once("..").ok_or(RangeError::NoDots)?;
    if high.starts_with('.') {
        return Err(RangeError::ThreeDots);
    }
    let low = params::number(low)?;
    let high = params::number(high.trim_start_matches('='))?;
    if low >= high {
        return Err(RangeError::NotRising { low, high });
    }
    let power = libm::floor(libm::log10((high - low) / DEFAULT_STEPS) + 1e-9);
    let default_step = params::rounded(libm::pow(10.0, power), 12).max(LEAST_STEP);
    let step = step.map_or(Ok(default_step), params::number)?;
    let range = ParamRange {
        name: None,
        low,
        high,
        step,
    };
    if step < LEAST_STEP || range.steps() < 1.0 {
        return Err(RangeError::Step);
    }
    Ok(range)
}
