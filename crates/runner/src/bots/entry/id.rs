//! An entry's two names: the one that people know, and an id that is safe in commands and files.

use super::files::{extension, stem};
use super::language_of_file;
use crate::bots::hash::content_hash;
use cake_game::registry;
use std::path::Path;

/// Leaves room for a suffix within the 64 characters of a bot's name.
const MAX_ID_CHARS: usize = 48;

/// The name of the file or folder, without an extension that says what it holds.
pub fn display_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or(path.as_os_str());
    let name = name.to_string_lossy();
    let has_kind =
        language_of_file(&name).is_some() || matches!(&*extension(&name), "zip" | "wasm");
    let name = if has_kind { stem(&name) } else { &name };
    name.trim().chars().map(printable).collect()
}

/// A terminal obeys control characters, and marks of direction reorder the text around them.
pub(super) fn printable(c: char) -> char {
    let is_layout = matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    match c.is_control() || is_layout {
        true => char::REPLACEMENT_CHARACTER,
        false => c,
    }
}

/// Lower-case ASCII letters, digits and `_`, with `-` between words. It is never a built-in
/// strategy's name, or `human`.
pub fn id_of(display_name: &str) -> String {
    let ascii = deunicode::deunicode_with_tofu(display_name, " ").to_ascii_lowercase();
    let ascii = ascii.replace('\'', "");
    let words = ascii.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let mut id = Vec::from_iter(words.filter(|word| !word.is_empty())).join("-");
    id.truncate(MAX_ID_CHARS);
    let id = id.trim_end_matches('-');
    let is_taken = id == "human"
        || id.parse::<cake_game::Spec>().is_ok()
        || registry().iter().any(|family| family.name == id);
    match id {
        "" => "entry".to_owned(),
        _ if is_taken => format!("{id}-entry"),
        _ => id.to_owned(),
    }
}

/// Tells apart those that would share an id, by something that each has whatever the others are.
pub fn with_suffix(id: &str, own: &[u8]) -> String {
    format!("{id}-{}", &content_hash(own)[..6])
}
