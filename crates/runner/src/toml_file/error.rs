//! What can be wrong in a TOML file, and where.

use cake_game::wording::{nearest, quoted};
use serde::de::{self, Expected, Unexpected};
use std::fmt::Display;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {problem}")]
pub struct TomlError {
    /// The first line is 1.
    pub line: usize,
    /// The key at fault, after the names of its tables, such as `cakes.final`. For a key that is
    /// unknown, missing or set twice, it is the table's key, which is empty at the top of the file.
    pub key: String,
    pub problem: Problem,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Problem {
    #[error("{} is not TOML: {cause}", quoted(.statement))]
    Syntax { statement: String, cause: String },
    #[error("this is a Markdown code fence; remove it, and the closing one")]
    CodeFence,
    #[error("unknown key {}; {}", quoted(.typed), suggestion(.typed, .known))]
    UnknownKey {
        typed: String,
        known: &'static [&'static str],
        /// Whether it is the heading of a table.
        is_table: bool,
    },
    #[error("`{key}` is set twice; remove one")]
    SetTwice { key: String },
    #[error("`{key}` is no key of its own; write a table such as [{key}]")]
    NotATable { key: String },
    #[error("the key `{key}` is missing")]
    Missing { key: String },
    #[error("expected {expected}, but found {found}")]
    WrongType { expected: String, found: String },
    /// The type that is read refuses the value, in its own words.
    #[error("{0}")]
    Invalid(String),
}

fn suggestion(typed: &str, known: &[&str]) -> String {
    match nearest(typed, known.iter().copied()) {
        Some(key) => format!("did you mean `{key}`?"),
        None => format!("the keys are {}", known.join(", ")),
    }
}

/// An error on its way up through serde. The innermost value that it passes gives it its place.
#[derive(Debug, thiserror::Error)]
pub(super) enum ReadError {
    #[error(transparent)]
    Unplaced(Problem),
    #[error(transparent)]
    Placed(TomlError),
}

impl ReadError {
    pub fn at(self, line: usize, key: &str) -> ReadError {
        match self {
            ReadError::Unplaced(problem) => ReadError::Placed(TomlError {
                line,
                key: key.to_owned(),
                problem,
            }),
            placed @ ReadError::Placed(_) => placed,
        }
    }
}

impl From<ReadError> for TomlError {
    fn from(error: ReadError) -> TomlError {
        match error {
            ReadError::Placed(error) => error,
            ReadError::Unplaced(problem) => TomlError {
                line: 1,
                key: String::new(),
                problem,
            },
        }
    }
}

impl de::Error for ReadError {
    fn custom<T: Display>(message: T) -> Self {
        ReadError::Unplaced(Problem::Invalid(message.to_string()))
    }

    fn invalid_type(found: Unexpected, expected: &dyn Expected) -> Self {
        let found = match found {
            Unexpected::Str(text) => format!("the text {}", quoted(text)),
            Unexpected::Seq => "a list".to_owned(),
            Unexpected::Map => "a table".to_owned(),
            other => other.to_string(),
        };
        let expected = expected.to_string();
        ReadError::Unplaced(Problem::WrongType { expected, found })
    }

    fn missing_field(key: &'static str) -> Self {
        let key = key.to_owned();
        ReadError::Unplaced(Problem::Missing { key })
    }

    fn duplicate_field(key: &'static str) -> Self {
        let key = key.to_owned();
        ReadError::Unplaced(Problem::SetTwice { key })
    }
}
