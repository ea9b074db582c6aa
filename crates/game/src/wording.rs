//! Pieces of messages that all crates share.

const SHOWN_CHARS: usize = 40;
/// The Jaro-Winkler similarity above which a name is suggested.
const SIMILAR: f64 = 0.7;

/// A user's text for a one-line message: cut short, and with invisible characters escaped.
pub fn excerpt(text: &str) -> String {
    let mut shown = String::new();
    for c in text.chars().take(SHOWN_CHARS) {
        match c {
            '\'' | '"' | '\\' => shown.push(c),
            _ => shown.extend(c.escape_debug()),
        }
    }
    let is_cut = text.chars().nth(SHOWN_CHARS).is_some();
    shown + if is_cut { "..." } else { "" }
}

/// An [`excerpt`] in backticks.
pub fn quoted(text: &str) -> String {
    format!("`{}`", excerpt(text))
}

/// The known name that was most likely meant, for "did you mean".
pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed: String = typed.chars().take(2 * SHOWN_CHARS).collect();
    let typed = typed.to_lowercase();
    known
        .into_iter()
        .map(|name| (strsim::jaro_winkler(&typed, &name.to_lowercase()), name))
        .filter(|(similarity, _)| *similarity > SIMILAR)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name)
}

/// `1234567` as `1,234,567`.
pub fn grouped(number: u64) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), number % 1000),
    }
}
