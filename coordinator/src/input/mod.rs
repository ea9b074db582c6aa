//! Files and numbers as people save and type them.

pub mod cakes;
pub mod number;
pub mod text;

/// Users' text inside a message: quoted, and cut short if it would bury the message.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("`{}...`", &text[..end]),
        None => format!("`{text}`"),
    }
}
