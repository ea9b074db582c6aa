//! Reads single values as they are typed after a flag or a key.

use super::number::{Marks, NotWhole, whole};
use cake_game::wording::{grouped, nearest, quoted};
use std::ops::RangeInclusive;

/// Why some text is not the value that a flag or a key takes. `what` names that flag or key.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ValueError {
    #[error("{what} must be at least {least}, not {}", quoted(text))]
    TooSmall {
        what: String,
        least: u64,
        text: String,
    },
    #[error("{} is past the limit of {} for {what}", quoted(text), grouped(*most))]
    TooLarge {
        what: String,
        most: u64,
        text: String,
    },
    #[error("{what} must be a whole number in plain digits, not {}", quoted(text))]
    NotWhole { what: String, text: String },
    #[error("give the first and the last, such as {example}, not {}", quoted(text))]
    NotASpan { example: &'static str, text: String },
    #[error("unknown {what} {}; {}", quoted(text), hint(text, names))]
    UnknownName {
        what: &'static str,
        names: &'static [&'static str],
        text: String,
    },
}

fn hint(text: &str, names: &[&str]) -> String {
    match (nearest(text, names.iter().copied()), names) {
        (Some(meant), _) => format!("did you mean `{meant}`?"),
        (None, [others @ .., last]) => format!("it is {} or {last}", others.join(", ")),
        (None, []) => "leave it out".to_owned(),
    }
}

/// Reads a count that must lie within `range`.
pub fn count(text: &str, what: &str, range: RangeInclusive<u64>) -> Result<u64, ValueError> {
    let (least, most) = range.into_inner();
    // No count is a fraction, so whoever writes `1.000` does not mean 1.
    let marks = if text.contains('.') {
        Marks::Unknown
    } else {
        Marks::English
    };
    let number = whole(text.trim(), marks);
    let what = what.to_owned();
    let text = text.to_owned();
    match number {
        Ok(number) if number < least.into() => Err(ValueError::TooSmall { what, least, text }),
        Ok(number) if number <= most.into() => Ok(number as u64),
        Ok(_) | Err(NotWhole::Huge) => Err(ValueError::TooLarge { what, most, text }),
        Err(_) => Err(ValueError::NotWhole { what, text }),
    }
}

/// Finds which of `names` the text is, in any case, and returns its index.
pub(crate) fn choice(
    text: &str,
    what: &'static str,
    names: &'static [&'static str],
) -> Result<usize, ValueError> {
    names
        .iter()
        .position(|name| name.eq_ignore_ascii_case(text.trim()))
        .ok_or_else(|| ValueError::UnknownName {
            what,
            names,
            text: text.to_owned(),
        })
}

/// Reads the name of a variant of an enum.
pub(crate) fn variant<T>(text: &str, what: &'static str) -> Result<T, ValueError>
where
    T: Copy + strum::VariantArray + strum::VariantNames,
{
    let index = choice(text, what, <T as strum::VariantNames>::VARIANTS)?;
    Ok(<T as strum::VariantArray>::VARIANTS[index])
}
