//! Breaks text into lines.

use textwrap::core::Word;
use unicode_width::UnicodeWidthStr;

/// The count of columns in a terminal.
pub const WIDTH: usize = 80;

/// Breaks text into lines at spaces, and within words that are longer than a line.
pub fn wrap(text: &str, width: usize) -> Vec<String> {
    if text.width() <= width {
        return vec![text.to_owned()];
    }
    // Flags and names are full of hyphens.
    let options =
        textwrap::Options::new(width).word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::wrap(text, options)
        .into_iter()
        .map(String::from)
        .collect()
}

/// Cuts text into pieces of at most `width` columns.
pub fn pieces(text: &str, width: usize) -> Vec<&str> {
    let whole = Word {
        word: text,
        ..Word::from("")
    };
    whole.break_apart(width).map(|piece| piece.word).collect()
}
