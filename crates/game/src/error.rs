//! Refusals of names, sizes and values.

use crate::wording::{excerpt, nearest};
use strum::{VariantArray, VariantNames};

/// Why an input was refused, in one line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct InputError(pub(crate) String);

impl InputError {
    pub(crate) fn unknown(what: &str, text: &str, known: &[&str]) -> Self {
        let advice = match nearest(text, known.iter().copied()) {
            Some(name) => format!("did you mean '{name}'?"),
            None => format!("choose from {}", known.join(", ")),
        };
        InputError(format!("unknown {what} '{}'; {advice}", excerpt(text)))
    }
}

/// Finds `text` among `names`, whatever its case and the space around it.
pub(crate) fn find_name(what: &str, text: &str, names: &[&str]) -> Result<usize, InputError> {
    names
        .iter()
        .position(|name| name.eq_ignore_ascii_case(text.trim()))
        .ok_or_else(|| InputError::unknown(what, text.trim(), names))
}

/// As [`find_name`], among the variants of an enum.
pub(crate) fn find_variant<T>(what: &str, text: &str) -> Result<T, InputError>
where
    T: Copy + VariantArray + VariantNames,
{
    let index = find_name(what, text, <T as VariantNames>::VARIANTS)?;
    Ok(<T as VariantArray>::VARIANTS[index])
}
