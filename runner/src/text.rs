//! Decodes a user's text file in any encoding and with any line ends that editors and spreadsheets write.

use std::borrow::Cow;
use toml::de::DeTable;

/// The characters of Windows-1252's bytes 0x80 to 0x9f. Its other bytes are their own code points.
const WINDOWS_1252: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";

/// The text with `\n` for every line end. An error is worded to follow the file's name.
pub fn decode(bytes: Vec<u8>) -> Result<String, &'static str> {
    let mut text = match bytes.as_slice() {
        [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => {
            return Err("is a workbook or an archive, not text; save it as CSV");
        }
        [0x1f, 0x8b, ..] => return Err("is compressed; unpack it first"),
        [0xff, 0xfe, 0, 0, ..] => utf32(&bytes, u32::from_le_bytes)?,
        [0, 0, 0xfe, 0xff, ..] => utf32(&bytes, u32::from_be_bytes)?,
        [0xff, 0xfe, ..] | [1..=255, 0, ..] => utf16(&bytes, u16::from_le_bytes)?,
        [0xfe, 0xff, ..] | [0, 1..=255, ..] => utf16(&bytes, u16::from_be_bytes)?,
        _ => String::from_utf8(bytes).unwrap_or_else(|error| windows_1252(error.as_bytes())),
    };
    // DOS ends a file with Ctrl-Z, and some programs pad one with zeros.
    text.truncate(text.trim_end_matches(['\u{1a}', '\0']).len());
    if text.contains('\0') {
        return Err("is not a text file");
    }
    // Files that were joined have byte-order marks in the middle too.
    for invisible in ['\u{feff}', '\u{200b}'] {
        if text.contains(invisible) {
            text.retain(|c| c != invisible);
        }
    }
    if text.contains('\r') {
        text = text
            .replace("\r\r\n", "\n")
            .replace("\r\n", "\n")
            .replace('\r', "\n");
    }
    Ok(text)
}

/// Text copied from a web page has no-break spaces, which TOML takes for letters. Those in a file
/// that parses are left, as they may be part of a path.
pub fn mend_toml(text: &str) -> Cow<'_, str> {
    if text.contains('\u{a0}') && DeTable::parse(text).is_err() {
        text.replace('\u{a0}', " ").into()
    } else {
        text.into()
    }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, &'static str> {
    let (units, rest) = bytes.as_chunks();
    let text: Result<String, _> = char::decode_utf16(units.iter().copied().map(unit)).collect();
    text.ok()
        .filter(|_| rest.is_empty())
        .ok_or("is neither UTF-8 nor whole UTF-16 text; save it as UTF-8")
}

fn utf32(bytes: &[u8], unit: fn([u8; 4]) -> u32) -> Result<String, &'static str> {
    let (units, rest) = bytes.as_chunks();
    let text: Option<String> = units
        .iter()
        .copied()
        .map(unit)
        .map(char::from_u32)
        .collect();
    text.filter(|_| rest.is_empty())
        .ok_or("is not whole UTF-32 text; save it as UTF-8")
}

fn windows_1252(bytes: &[u8]) -> String {
    let special: Vec<char> = WINDOWS_1252.chars().collect();
    let decode = |&byte: &u8| {
        special
            .get(usize::from(byte.wrapping_sub(0x80)))
            .copied()
            .unwrap_or(char::from(byte))
    };
    bytes
        .strip_prefix(b"\xef\xbb\xbf")
        .unwrap_or(bytes)
        .iter()
        .map(decode)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_gives_the_same_text() {
        let saved = "café €\r\n3,1\r4\n";
        let wide = |text: &str, bytes: fn(u16) -> [u8; 2]| {
            text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>()
        };
        let marked = format!("\u{feff}{saved}");
        for bytes in [
            saved.as_bytes().to_vec(),
            marked.as_bytes().to_vec(),
            wide(&marked, u16::to_le_bytes),
            wide(&marked, u16::to_be_bytes),
            wide(saved, u16::to_le_bytes),
            wide(saved, u16::to_be_bytes),
            marked
                .chars()
                .flat_map(|c| u32::from(c).to_le_bytes())
                .collect(),
            b"caf\xe9 \x80\r\n3,1\r4\n\x1a".to_vec(),
        ] {
            assert_eq!(decode(bytes).as_deref(), Ok("café €\n3,1\n4\n"));
        }
    }

    #[test]
    fn what_is_not_text_is_named() {
        assert!(
            decode(b"PK\x03\x04rest".to_vec())
                .unwrap_err()
                .contains("CSV")
        );
        assert!(
            decode(b"\x7fELF\0\0\x01".to_vec())
                .unwrap_err()
                .contains("not a text")
        );
        assert!(
            decode(b"\xff\xfe1\x002".to_vec())
                .unwrap_err()
                .contains("UTF-16")
        );
    }
}
