//! A bot's parameters. Users write them after its name, as in `mine:depth=3:edge=0.25`, and the bot
//! gets them in each turn.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

const MOST_PARAMS: usize = 32;
const LONGEST_NAME: usize = 32;
/// Whole numbers up to this are exact in every language's JSON.
const LARGEST: f64 = 1e15;
const MOST_DECIMALS: usize = 15;

/// Numbers by name. `Display` and `FromStr` use the ending of a full name, such as `:a=1:b=0.5`.
///
/// Every way to make one checks the names and the numbers, so they are safe to write as JSON.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "BTreeMap<String, f64>")]
pub struct Params(BTreeMap<String, f64>);

/// No value is NaN.
impl Eq for Params {}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParamsError {
    #[error("write the parameter {} as NAME=NUMBER", shown(.0))]
    NoValue(String),
    #[error("{} is no name for a parameter: use up to {LONGEST_NAME} letters, digits and _", shown(.0))]
    BadName(String),
    #[error("{} is not a number, such as 3 or -0.25, within ±10^15", shown(.0))]
    BadNumber(String),
    #[error("the parameter {} is given twice", shown(.0))]
    GivenTwice(String),
    #[error("a bot has at most {MOST_PARAMS} parameters")]
    TooMany,
}

/// What a user typed, short enough for a message of one line.
fn shown(typed: &str) -> String {
    const MOST_CHARS: usize = 40;
    let start: String = typed.chars().take(MOST_CHARS).collect();
    let rest = if start.len() < typed.len() { "..." } else { "" };
    format!("`{}{rest}`", start.escape_debug())
}

/// Cuts what a user typed into the bot's name and the ending that holds its parameters. The ending
/// may be malformed.
pub fn split(full_name: &str) -> (&str, &str) {
    let begins_a_parameter = |colon: &usize| {
        let word = full_name[colon + 1..].split(':').next().unwrap_or_default();
        word.contains('=') && !word.contains('/')
    };
    let mut colons = full_name.match_indices(':').map(|(at, _)| at);
    full_name.split_at(colons.find(begins_a_parameter).unwrap_or(full_name.len()))
}

pub fn check_name(name: &str) -> Result<(), ParamsError> {
    let is_word = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if is_word && (1..=LONGEST_NAME).contains(&name.len()) {
        Ok(())
    } else {
        Err(ParamsError::BadName(name.to_owned()))
    }
}

/// Reads a parameter's value. Digits past the last decimal are rounded off.
pub fn number(text: &str) -> Result<f64, ParamsError> {
    let text = text.trim();
    match text.parse() {
        Ok(value) if is_in_range(value) => Ok(rounded(value, MOST_DECIMALS)),
        _ => Err(ParamsError::BadNumber(text.to_owned())),
    }
}

/// Rounds as printing does, and turns -0 into 0.
pub fn rounded(value: f64, decimals: usize) -> f64 {
    format!("{value:.decimals$}").parse().unwrap_or(value) + 0.0
}

fn is_in_range(value: f64) -> bool {
    value.abs() <= LARGEST
}

impl Params {
    /// Reads the parameters at the end of a name that a user typed.
    pub fn of(full_name: &str) -> Result<Params, ParamsError> {
        split(full_name).1.parse()
    }

    pub fn add(&mut self, name: &str, value: f64) -> Result<(), ParamsError> {
        check_name(name)?;
        if !is_in_range(value) {
            return Err(ParamsError::BadNumber(value.to_string()));
        }
        if self.0.contains_key(name) {
            return Err(ParamsError::GivenTwice(name.to_owned()));
        }
        if self.0.len() == MOST_PARAMS {
            return Err(ParamsError::TooMany);
        }
        self.0.insert(name.to_owned(), value);
        Ok(())
    }

    /// A JSON object, in which a whole number has no decimals.
    pub fn to_json(&self) -> String {
        let member = |(name, value)| format!("\"{name}\":{value}");
        let members: Vec<String> = self.iter().map(member).collect();
        format!("{{{}}}", members.join(","))
    }

    /// The parameters, in the order of their names.
    pub fn iter(&self) -> impl Iterator<Item = (&str, f64)> {
        self.0.iter().map(|(name, &value)| (name.as_str(), value))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl TryFrom<BTreeMap<String, f64>> for Params {
    type Error = ParamsError;

    fn try_from(values: BTreeMap<String, f64>) -> Result<Params, ParamsError> {
        let mut params = Params::default();
        for (name, value) in values {
            params.add(&name, value)?;
        }
        Ok(params)
    }
}

impl FromStr for Params {
    type Err = ParamsError;

    fn from_str(ending: &str) -> Result<Params, ParamsError> {
        let mut params = Params::default();
        if ending.is_empty() {
            return Ok(params);
        }
        for word in ending.strip_prefix(':').unwrap_or(ending).split(':') {
            let Some((name, value)) = word.split_once('=') else {
                return Err(ParamsError::NoValue(word.to_owned()));
            };
            params.add(name.trim(), number(value)?)?;
        }
        Ok(params)
    }
}

impl fmt::Display for Params {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter()
            .try_for_each(|(name, value)| write!(f, ":{name}={value}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parameters_have_one_spelling() {
        let params = Params::of("bots/mine.py:w= 1e-3 : depth=+3.0:z=-0").unwrap();
        assert_eq!(params.to_string(), ":depth=3:w=0.001:z=0");
        assert_eq!(params.to_json(), r#"{"depth":3,"w":0.001,"z":0}"#);
        for name in ["league:ada", "noisy:0.1:minimax", "a=1.py", "c:x=1/mine.py"] {
            assert_eq!(split(name), (name, ""));
        }
    }

    #[test]
    fn a_malformed_parameter_is_named() {
        for (name, cause) in [
            ("m:a=1:b", "`b` as NAME=NUMBER"),
            ("m:a=nan", "`nan` is not a number"),
            ("m:a=1e16", "within ±10^15"),
            ("m:a\"=1", "no name for a parameter"),
            ("m:a=1:a=2", "`a` is given twice"),
        ] {
            let error = Params::of(name).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
    }

    #[test]
    fn parameters_from_a_message_are_checked_too() {
        let read = |json| serde_json::from_str::<Params>(json).ok();
        assert_eq!(read(r#"{"a":1.5}"#), ":a=1.5".parse().ok());
        assert_eq!(read(r#"{"a\"":1}"#), None);
        assert_eq!(read(r#"{"a":1e16}"#), None);
        assert!(Params::default().add("a", f64::NAN).is_err());
    }
}
