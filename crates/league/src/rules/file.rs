//! Rules files: [`Rules`] as TOML.

use super::{Rules, RulesError};
use cake_plan::input::read_text;
use cake_runner::toml_file;

const LIMIT_MIB: u64 = 1;

impl Rules {
    /// Reads a file in any encoding.
    pub fn read(source: impl std::io::Read) -> Result<Self, RulesError> {
        let (text, _) = read_text(source, LIMIT_MIB).map_err(RulesError::Unreadable)?;
        Self::parse(&text)
    }

    /// Checks every limit too.
    pub fn parse(text: &str) -> Result<Self, RulesError> {
        let rules: Rules = toml_file::parse(text)?.value;
        rules.check()?;
        Ok(rules)
    }
}
