//! A bot's parameters. They end its name, as in `mine:depth=3:edge=0.25`, and reach it in each turn.

use cake_game::wording::quoted;
use std::collections::BTreeMap;
use std::fmt;

pub const MOST_PARAMS: usize = 32;
const LONGEST_NAME: usize = 32;
/// Whole numbers up to this are exact in every language's JSON.
const LARGEST: f64 = 1e15;
const MOST_DECIMALS: usize = 15;

/// Its `Display` is the ending of a name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Params(BTreeMap<String, f64>);

/// A name without its parameters, and those, which may be malformed.
pub fn split(name: &str) -> (&str, &str) {
    let has_value = |(at, _): &(usize, &str)| {
        let mut words = name[at + 1..].split(':');
        let word = words.next().unwrap_or_default();
        word.contains('=') && !word.contains('/')
    };
    let first = name.match_indices(':').find(has_value);
    name.split_at(first.map_or(name.len(), |(at, _)| at))
}

pub fn check_name(name: &str) -> Result<(), String> {
    let is_word = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    match is_word && (1..=LONGEST_NAME).contains(&name.len()) {
        true => Ok(()),
        false => Err(format!(
            "{} is no name for a parameter: use up to {LONGEST_NAME} letters, digits and _",
            quoted(name)
        )),
    }
}

/// Digits past the last decimal are rounded off.
pub fn number(text: &str) -> Result<f64, String> {
    let value = text.trim().parse::<f64>().ok();
    let value = value
        .filter(|value| value.abs() <= LARGEST)
        .ok_or_else(|| {
            let text = quoted(text.trim());
            format!("{text} is not a number, such as 3 or -0.25, within ±10^15")
        })?;
    Ok(rounded(value, MOST_DECIMALS))
}

pub fn rounded(value: f64, decimals: usize) -> f64 {
    format!("{value:.decimals$}").parse().unwrap_or(value) + 0.0
}

impl Params {
    /// Those that end this name.
    pub fn of(name: &str) -> Result<Params, String> {
        let mut params = Params::default();
        for word in split(name).1.split(':').skip(1) {
            let malformed = || format!("write the parameter {} as NAME=NUMBER", quoted(word));
            let (name, value) = word.split_once('=').ok_or_else(malformed)?;
            params.add(name.trim(), number(value)?)?;
        }
        Ok(params)
    }

    pub fn add(&mut self, name: &str, value: f64) -> Result<(), String> {
        check_name(name)?;
        if self.0.insert(name.to_owned(), value).is_some() {
            return Err(format!("the parameter {} is given twice", quoted(name)));
        } else if self.0.len() > MOST_PARAMS {
            return Err(format!("a bot has at most {MOST_PARAMS} parameters"));
        }
        Ok(())
    }

    /// An object, in which a whole number has no decimals.
    pub fn to_json(&self) -> String {
        let members = self.0.iter().map(|(name, at)| format!("\"{name}\":{at}"));
        format!("{{{}}}", Vec::from_iter(members).join(","))
    }

    /// By name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, f64)> {
        self.0.iter().map(|(name, &value)| (name.as_str(), value))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl fmt::Display for Params {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (self.iter()).try_for_each(|(name, value)| write!(f, ":{name}={value}"))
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
            let error = Params::of(name).unwrap_err();
            assert!(error.contains(cause), "{error}");
        }
    }
}
