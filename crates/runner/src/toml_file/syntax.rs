//! Finds the line to blame when a text is not TOML.

use super::error::{Problem, TomlError};
use toml::de::DeTable;

/// How many lines above a syntax error its statement is looked for.
const LONGEST_STATEMENT: usize = 50;

/// The parser stops where it notices a fault. If that line is sound, a bracket or a quote was left
/// open above it, and the line where that statement begins is blamed.
pub(super) fn blame(text: &str, noticed: usize, cause: &str) -> TomlError {
    let lines: Vec<&str> = text.split('\n').collect();
    let is_toml = |lines: &[&str]| DeTable::parse(&lines.join("\n")).is_ok();
    let mut line = noticed.clamp(1, lines.len());
    if is_toml(&lines[line - 1..line]) {
        let mut starts = (1..=line).rev().take(LONGEST_STATEMENT);
        let begins_after_sound_text = |start: &usize| is_toml(&lines[..start - 1]);
        line = starts.find(begins_after_sound_text).unwrap_or(line);
    }
    let statement = lines[line - 1].trim();
    let problem = if statement.starts_with("```") {
        Problem::CodeFence
    } else {
        Problem::Syntax {
            statement: statement.to_owned(),
            cause: cause.trim().replace('\n', "; "),
        }
    };
    TomlError {
        line,
        key: String::new(),
        problem,
    }
}
