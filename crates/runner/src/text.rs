//! Decodes a user's text file in any encoding and with any line ends that editors and spreadsheets write.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

/// The detector is slow, so it sees only this much beyond the leading ASCII.
const SAMPLE_BYTES: usize = 1 << 16;
/// A file of numbers has few letters to go by. A Western domain tips the detector to Windows-1252.
const DOMAIN_HINT: &[u8] = b"uk";

/// Why a file cannot be read as text, worded to follow its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NotText {
    #[error("is a workbook or an archive, not text; save it as CSV")]
    Archive,
    #[error("is compressed; unpack it first")]
    Compressed,
    #[error("is not a text file")]
    Binary,
}

/// The text with `\n` for every line end.
pub fn decode(bytes: Vec<u8>) -> Result<String, NotText> {
    decode_with_encoding(&bytes).map(|(text, _)| text)
}

/// As [`decode`], with the encoding's name, such as `UTF-8` or `windows-1252`. Bytes that are not
/// valid in it become U+FFFD.
pub fn decode_with_encoding(bytes: &[u8]) -> Result<(String, &'static str), NotText> {
    let read_as = |encoding: &'static Encoding| {
        // A byte-order mark overrides `encoding`.
        let (text, used, _) = encoding.decode(bytes);
        (text.into_owned(), used.name())
    };
    let (mut text, encoding) = match bytes {
        [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => {
            return Err(NotText::Archive);
        }
        [0x1f, 0x8b, ..] => return Err(NotText::Compressed),
        // The libraries know neither UTF-32, nor UTF-16 without a byte-order mark.
        [0xff, 0xfe, 0, 0, ..] => (utf32(bytes, u32::from_le_bytes), "UTF-32LE"),
        [0, 0, 0xfe, 0xff, ..] => (utf32(bytes, u32::from_be_bytes), "UTF-32BE"),
        [1..=255, 0, ..] => read_as(UTF_16LE),
        [0, 1..=255, ..] => read_as(UTF_16BE),
        _ => read_as(detected(bytes)),
    };
    // DOS ends a file with Ctrl-Z, and some programs pad one with zeros.
    text.truncate(text.trim_end_matches(['\u{1a}', '\0']).len());
    if text.contains('\0') {
        return Err(NotText::Binary);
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
    Ok((text, encoding))
}

fn detected(bytes: &[u8]) -> &'static Encoding {
    let end = bytes
        .len()
        .min(Encoding::ascii_valid_up_to(bytes) + SAMPLE_BYTES);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[..end], end == bytes.len());
    detector.guess(Some(DOMAIN_HINT), Utf8Detection::Allow)
}

fn utf32(bytes: &[u8], unit: fn([u8; 4]) -> u32) -> String {
    let decode = |bytes: &[u8]| char::from_u32(unit(bytes.try_into().ok()?));
    let chars = bytes.chunks(4).map(decode);
    chars
        .map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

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
                .to_string()
                .contains("CSV")
        );
        assert!(
            decode(b"\x7fELF\0\0\x01".to_vec())
                .unwrap_err()
                .to_string()
                .contains("not a text")
        );
    }

    #[test]
    fn a_file_that_is_cut_within_a_character_does_not_pass_for_whole() {
        assert_eq!(decode(b"\xff\xfe1\x002".to_vec()).unwrap(), "1\u{fffd}");
    }

    #[test]
    fn other_scripts_keep_their_letters() {
        for (text, encoding) in [
            (
                "название;куски\nяблочный пирог;3;1\n",
                encoding_rs::WINDOWS_1251,
            ),
            ("名前,値\nりんごのケーキ,3,1\n", encoding_rs::SHIFT_JIS),
        ] {
            let decoded = decode_with_encoding(&encoding.encode(text).0);
            assert_eq!(decoded, Ok((text.to_owned(), encoding.name())));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(5),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn numbers_in_windows_1252_keep_their_marks(
            rows in prop::collection::vec(
                (
                    "(|plum|café|Käse|crème brûlée|Größe|piña|pão|smørbrød|É|à|€ 5|n°1|“x”|½)",
                    prop::collection::vec("–?[1-9]([\u{a0}’][0-9]{3}){0,2}", 1..5),
                ),
                1..30,
            ),
            separator in "[;,|\t \u{a0}]",
        ) {
            let line = |(name, values): &(String, Vec<String>)| {
                format!("{name}{separator}{}\n", values.join(&separator))
            };
            let text: String = rows.iter().map(line).collect();
            let decoded = decode(encoding_rs::WINDOWS_1252.encode(&text).0.into_owned());
            prop_assert_eq!(decoded, Ok(text));
        }
    }
}
