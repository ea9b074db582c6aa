//! Rules files: [`Rules`] as TOML.

use super::{Rules, RulesError};
use cake_plan::input::{Encoding, InputError, NotText, read_bytes};
use cake_runner::text::decode_as;
use cake_runner::toml_file;

const LIMIT_MIB: u64 = 1;

impl Rules {
    /// Reads UTF-8, or what a byte-order mark or the file's own `live.encoding` says.
    pub fn read(source: impl std::io::Read) -> Result<Self, RulesError> {
        let bytes = read_bytes(source, LIMIT_MIB).map_err(RulesError::Unreadable)?;
        let encoding = match str::from_utf8(&bytes) {
            Ok(_) => None,
            Err(_) => declared_encoding(&bytes),
        };
        let text = decode_as(&bytes, encoding);
        Self::parse(&text.map_err(|cause| RulesError::Unreadable(cause.into()))?)
    }

    /// Checks every limit too.
    pub fn parse(text: &str) -> Result<Self, RulesError> {
        let rules: Rules = toml_file::parse(text)?.value;
        rules.check()?;
        Ok(rules)
    }
}

/// The key and its value are ASCII, so they can be read before the encoding is known.
fn declared_encoding(bytes: &[u8]) -> Option<Encoding> {
    let rules = toml_file::parse::<Rules>(&String::from_utf8_lossy(bytes));
    rules.ok()?.value.live.encoding
}

/// Returns the end of a message about a league's file. It names the line that makes the file readable.
pub(crate) fn encoding_advice(error: &InputError) -> &'static str {
    match error {
        InputError::NotText(NotText::Invalid { .. }) => {
            ", or name its encoding under [live] in the rules: `encoding = \"windows-1252\"` \
             for Western Europe, \"windows-1250\" for Central Europe, and so on"
        }
        InputError::NotText(NotText::Binary) => {
            ". For a table in UTF-16, add `encoding = \"utf-16le\"` under [live] in the rules"
        }
        _ => "",
    }
}
