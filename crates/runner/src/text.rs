//! Turns the bytes of a user's text file into text. The encoding is never guessed.

use cake_game::wording::quoted;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;

/// An encoding that a user has named, such as `windows-1252`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Encoding(&'static encoding_rs::Encoding);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "unknown encoding {}; give a name such as utf-8, windows-1252, windows-1250 or shift_jis",
    quoted(.0)
)]
pub struct UnknownEncoding(String);

impl FromStr for Encoding {
    type Err = UnknownEncoding;

    fn from_str(name: &str) -> Result<Self, UnknownEncoding> {
        let find = |name: &str| encoding_rs::Encoding::for_label_no_replacement(name.as_bytes());
        // Python's `latin-1` is `latin1` here.
        let found = find(name).or_else(|| find(&name.replace('-', "")));
        found
            .map(Encoding)
            .ok_or_else(|| UnknownEncoding(name.to_owned()))
    }
}

impl TryFrom<String> for Encoding {
    type Error = UnknownEncoding;

    fn try_from(name: String) -> Result<Self, UnknownEncoding> {
        name.parse()
    }
}

impl From<Encoding> for String {
    fn from(encoding: Encoding) -> String {
        encoding.to_string()
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0.name().to_lowercase())
    }
}

/// Why a file cannot be read as text, worded to follow its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NotText {
    #[error("is a workbook or an archive, not text")]
    Archive,
    #[error("is an old or encrypted workbook; save it as .xlsx with no password, or as CSV")]
    OldWorkbook,
    #[error("is compressed; unpack it first")]
    Compressed,
    #[error("is not a text file, as it has zero bytes; if it is text, save it as UTF-8")]
    Binary,
    #[error("is not valid {} on line {line}; save it as UTF-8", encoding.0.name())]
    Invalid { line: usize, encoding: Encoding },
}

/// Decodes UTF-8, or what a byte-order mark says. The text has `\n` for every line end.
pub fn decode(bytes: Vec<u8>) -> Result<String, NotText> {
    decode_as(&bytes, None)
}

/// Does what [`decode`] does, with `encoding` in place of UTF-8 if there is one.
pub fn decode_as(bytes: &[u8], encoding: Option<Encoding>) -> Result<String, NotText> {
    match bytes {
        [b'P', b'K', 3, 4, ..] => return Err(NotText::Archive),
        [0xd0, 0xcf, 0x11, 0xe0, ..] => return Err(NotText::OldWorkbook),
        [0x1f, 0x8b, ..] => return Err(NotText::Compressed),
        _ => {}
    }
    let encoding = encoding.map_or(encoding_rs::UTF_8, |named| named.0);
    let (text, used, is_invalid) = encoding.decode(bytes);
    let text = tidied(&text);
    if text.contains('\0') {
        return Err(NotText::Binary);
    }
    if is_invalid {
        let valid = text.split(char::REPLACEMENT_CHARACTER).next();
        return Err(NotText::Invalid {
            line: 1 + valid.unwrap_or_default().matches('\n').count(),
            encoding: Encoding(used),
        });
    }
    Ok(text)
}

/// Removes what the user cannot see, and makes all line ends alike.
fn tidied(text: &str) -> String {
    // DOS ends a file with Ctrl-Z, and some programs pad one with zeros.
    let mut text = text.trim_end_matches(['\u{1a}', '\0']).to_owned();
    // Files that were joined have byte-order marks in the middle too.
    for (written, plain) in [
        ("\u{feff}", ""),
        ("\u{200b}", ""),
        ("\r\r\n", "\n"),
        ("\r\n", "\n"),
        ("\r", "\n"),
    ] {
        if text.contains(written) {
            text = text.replace(written, plain);
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAVED: &str = "café €\r\n3,1\r4\n";
    const WESTERN: &[u8] = b"caf\xe9 \x80\r\n3,1\r4\n\x1a";

    fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
        text.encode_utf16().flat_map(bytes).collect()
    }

    #[test]
    fn utf8_a_byte_order_mark_and_a_named_encoding_give_the_same_text() {
        let marked = format!("\u{feff}{SAVED}");
        for (bytes, name) in [
            (SAVED.into(), None),
            (marked.clone().into(), None),
            (marked.clone().into(), Some("windows-1250")),
            (utf16(&marked, u16::to_le_bytes), None),
            (utf16(&marked, u16::to_be_bytes), None),
            (utf16(SAVED, u16::to_le_bytes), Some("UTF-16LE")),
            (WESTERN.into(), Some("cp1252")),
            (WESTERN.into(), Some("latin-1")),
        ] {
            let text = decode_as(&bytes, name.map(|name| name.parse().unwrap()));
            assert_eq!(text.as_deref(), Ok("café €\n3,1\n4\n"), "{name:?}");
        }
    }

    #[test]
    fn nothing_is_guessed() {
        for (bytes, cause) in [
            (WESTERN.into(), "not valid UTF-8 on line 1"),
            (b"caf\xc3\xa9\r\n\rcr\xe8me".into(), "UTF-8 on line 3"),
            (b"\xff\xfe1\x00\n\x002".into(), "UTF-16LE on line 2"),
            (utf16(SAVED, u16::to_le_bytes), "zero bytes"),
            (b"\xff\xfe\0\x001\0\0\x002\0\0\0".into(), "zero bytes"),
            (b"PK\x03\x04rest".into(), "archive"),
            (b"\xd0\xcf\x11\xe0".into(), ".xlsx"),
        ] {
            let message = decode(bytes).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
        assert!("utf-32".parse::<Encoding>().is_err());
    }
}
