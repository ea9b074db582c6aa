//! Refusals of names, sizes and values.

/// Why an input was refused, in one line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct InputError(pub(crate) String);

const SHOWN_CHARS: usize = 40;

/// A user's text, made short and harmless enough for a one-line message.
pub(crate) fn quoted(text: &str) -> String {
    let shown: String = text.chars().take(SHOWN_CHARS).collect();
    let more = if shown.len() < text.len() { "..." } else { "" };
    format!("'{}{more}'", shown.escape_debug())
}

impl InputError {
    pub(crate) fn unknown(what: &str, text: &str, known: &[&str]) -> Self {
        let typed: String = text.chars().take(SHOWN_CHARS).collect();
        let typed = typed.to_lowercase();
        let nearest = known
            .iter()
            .map(|name| (strsim::jaro_winkler(&typed, name), name))
            .filter(|(likeness, _)| *likeness > 0.7)
            .max_by(|a, b| a.0.total_cmp(&b.0));
        let advice = match nearest {
            Some((_, name)) => format!("did you mean '{name}'?"),
            None => format!("choose from {}", known.join(", ")),
        };
        InputError(format!("unknown {what} {}; {advice}", quoted(text)))
    }
}

/// Finds `text` among `names`, whatever its case and the space around it.
pub(crate) fn find_name(what: &str, text: &str, names: &[&str]) -> Result<usize, InputError> {
    names
        .iter()
        .position(|name| name.eq_ignore_ascii_case(text.trim()))
        .ok_or_else(|| InputError::unknown(what, text.trim(), names))
}

/// `1234567` as `1,234,567`.
pub(crate) fn grouped(number: u64) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), number % 1000),
    }
}
