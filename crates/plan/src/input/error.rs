//! Why a user's file cannot be read, and which option helps.

use super::table::{MOST_CELLS_IN_ROW, column_letters};
use super::{NotText, ReadOptions, WorkbookError};
use cake_game::wording::{grouped, quoted};
use std::io;

/// Why a file cannot be read. It is worded to follow the file's name, and a colon unless it has a
/// [line](Self::line). Lines count from 1.
#[derive(Debug, thiserror::Error)]
pub enum InputError {
    #[error("cannot read it: {0}")]
    Unreadable(#[from] io::Error),
    #[error("it is larger than the limit of {limit_mib} MiB")]
    TooLarge { limit_mib: u64 },
    #[error("it {0}")]
    NotText(#[from] NotText),
    #[error(transparent)]
    Workbook(#[from] WorkbookError),
    #[error(
        "line {line}: a quote opens a cell and does not close at its end; close it, or remove it"
    )]
    UnclosedQuote { line: usize },
    #[error("line {line}: it is past the limit of {} cells in a row", grouped(MOST_CELLS_IN_ROW as u64))]
    RowTooLong { line: usize },
    /// `column` counts from 0.
    #[error("line {line}, column {}: {problem}", column_letters(*column))]
    Cell {
        line: usize,
        column: usize,
        problem: Problem,
    },
    /// `column` counts bytes, from 1.
    #[error("line {line}, column {column}: {message}")]
    Json {
        line: usize,
        column: usize,
        message: String,
    },
    /// A cake that was given as numbers is past a limit. `index` counts from 0.
    #[error("cake {index}: {problem}")]
    InvalidCake { index: usize, problem: Problem },
    /// The [advice](Self::advice) shows the two readings.
    #[error("it can be read in two ways, because {doubt}")]
    Ambiguous {
        doubt: Doubt,
        choices: Box<[Choice; 2]>,
    },
    /// This holds the option that was given.
    #[error("it is JSON, which has a cake in each array, and no rows, columns or other layout")]
    NotATable(&'static str, String),
    #[error("there is no cake in it; write one a row, such as 3,1,4")]
    NoCake,
    #[error("it takes one cake, such as 3,1,4")]
    SeveralCakes,
}

/// What is wrong with one cell or one cake.
#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error("{} is not a number; correct it, or remove it", quoted(.0))]
    NotANumber(String),
    #[error("{} is a fraction, and slices are whole numbers; round it, or scale all values up", quoted(.0))]
    Fraction(String),
    #[error("{} can be read in two ways; write each slice in a cell of its own, with no decimals and no thousands separator", quoted(.0))]
    UnclearMark(String),
    #[error("{} may be a slice or follow a mark of thousands; write numbers with no such marks and no leading zeros, and space all commas alike", quoted(.0))]
    Thousands(String),
    #[error("{} may be a name or a slice, as the rows above have no slice here", quoted(.0))]
    NameOrSlice(String),
    #[error("there is a gap in the cake; write 0 for an empty slice, or close the gap")]
    Gap,
    #[error("a cake needs at least one slice; add its values, or remove it")]
    NoSlices,
    #[error("spaces hide which cake has ended; write NA for it")]
    HiddenEnd,
    #[error("this counts {count} slices, but {left} values are left")]
    WrongCount { count: i64, left: usize },
    #[error(
        "in long form, each row has its cake's name or number, perhaps a position, and one value"
    )]
    NotLong,
    #[error("an earlier row has the same cake and position")]
    RepeatedPosition,
    #[error(transparent)]
    Shape(Box<cake_game::InputError>),
    #[error("this is past the limit of {} {what}", grouped(*limit as u64))]
    Past { limit: usize, what: &'static str },
}

/// Why a table of cakes has a second reading.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Doubt {
    #[error("line {0} may be a title or a cake")]
    Title(usize),
    #[error("line {0} begins with #, and may be a comment or a cake's name")]
    Comment(usize),
    #[error("it fits the counted layout: a count, and then that many values")]
    Counted,
    #[error("its first number may count the cakes, or the first cake's slices")]
    FirstCount,
    #[error("it looks like a table in long form, with one slice a row")]
    Long,
    #[error("each row has only one number")]
    OneSliceEach,
    #[error("its headings are not a series of slices, such as a,b,c or V1,V2")]
    Headings,
    #[error("line {0} {1} other rows")]
    Row(usize, Relation),
    #[error("column {} {} the other columns", column_letters(*.0), .1)]
    Column(usize, Relation),
    #[error("the last number of each row {0} the others")]
    RowEnds(Relation),
}

/// How a row or a column follows from the rest of its table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Relation {
    #[strum(to_string = "is the sum of")]
    Sum,
    #[strum(to_string = "is the mean of")]
    Mean,
    #[strum(to_string = "may count")]
    Count,
    #[strum(to_string = "may only number the values in")]
    Number,
}

/// One way to read an ambiguous file.
#[derive(Clone, Debug)]
pub enum Choice {
    /// With these options added, the file gives the `outcome`, which is in words.
    Options {
        options: ReadOptions,
        outcome: String,
    },
    /// No option gives this reading, so this says how to change the file.
    Edit(&'static str),
}

/// How a front end writes an option.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OptionStyle {
    /// `--layout rows`
    Flag,
    /// `layout="rows"`
    Keyword,
    /// `"layout": "rows"`
    Json,
}

impl OptionStyle {
    /// Takes a key as a grid file has it.
    pub fn key(self, key: &str) -> String {
        match self {
            OptionStyle::Flag => format!("--{key}"),
            OptionStyle::Keyword => key.replace('-', "_"),
            OptionStyle::Json => key.to_owned(),
        }
    }

    fn spell(self, key: &str, value: &str) -> String {
        let key = self.key(key);
        match self {
            OptionStyle::Flag => format!("{key} {value}"),
            OptionStyle::Keyword => format!("{key}=\"{value}\""),
            OptionStyle::Json => format!("\"{key}\": \"{value}\""),
        }
    }
}

impl InputError {
    /// The line at fault, if the message begins with it.
    pub fn line(&self) -> Option<usize> {
        match self {
            Self::Cell { line, .. }
            | Self::Json { line, .. }
            | Self::UnclosedQuote { line }
            | Self::RowTooLong { line } => Some(*line),
            _ => None,
        }
    }

    /// Names the options that help to read a file of cakes. The text begins with its own
    /// punctuation, and is empty if none helps.
    pub fn advice(&self, style: OptionStyle) -> String {
        match self {
            Self::Ambiguous { choices, .. } => {
                let [first, second] = choices.each_ref().map(|choice| choice.line(style));
                format!(". Choose one:\n  {first}\n  {second}")
            }
            Self::NotText(NotText::Invalid { .. }) => {
                let option = style.spell("encoding", "windows-1252");
                format!(", or name its encoding, such as {option}")
            }
            Self::SeveralCakes => format!("; for several, use {}", style.spell("cakes", "FILE")),
            Self::NotATable(key, value) => format!("; leave out {}", style.spell(key, value)),
            Self::Cell {
                problem:
                    Problem::NotANumber(_)
                    | Problem::Fraction(_)
                    | Problem::NameOrSlice(_)
                    | Problem::Gap
                    | Problem::NoSlices
                    | Problem::NotLong,
                ..
            } => format!(
                "\nIf only a part of the table holds slices, name it, such as with {} or {}. If each column is a cake, give {}",
                style.spell("columns", "B:F"),
                style.spell("rows", "2:9"),
                style.spell("layout", "columns"),
            ),
            _ => String::new(),
        }
    }
}

impl Choice {
    fn line(&self, style: OptionStyle) -> String {
        match self {
            Choice::Options { options, outcome } => {
                let spelt = options.given().map(|(key, value)| style.spell(key, &value));
                format!("{} {outcome}", Vec::from_iter(spelt).join(" "))
            }
            Choice::Edit(advice) => (*advice).to_owned(),
        }
    }
}
