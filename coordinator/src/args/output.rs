//! The flags that say in which format a result is written, and where.

use crate::failure::Result;
use crate::output::Destination;
use cake_experiment::report::Format;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use std::path::{Path, PathBuf};

/// Each format's name, and another that is taken for it.
const NAMES: [(Format, &str, Option<&str>); 5] = [
    (Format::Table, "table", None),
    (Format::Json, "json", Some("jsonl")),
    (Format::Csv, "csv", None),
    (Format::Markdown, "markdown", Some("md")),
    (Format::Html, "html", Some("htm")),
];

pub const ALL_FORMATS: &[Format] = &[
    Format::Table,
    Format::Json,
    Format::Csv,
    Format::Markdown,
    Format::Html,
];
pub const TEXT_FORMATS: &[Format] = &[Format::Table, Format::Json, Format::Csv, Format::Markdown];

fn named(name: &str) -> Option<Format> {
    let found = NAMES
        .iter()
        .find(|(_, known, alias)| *known == name || *alias == Some(name));
    found.map(|(format, ..)| *format)
}

/// Reads a `--format` flag that takes these formats.
pub fn format_among(formats: &[Format]) -> impl TypedValueParser<Value = Format> + use<> {
    let offered = NAMES.iter().filter(|(format, ..)| formats.contains(format));
    let values = offered.map(|(_, name, alias)| PossibleValue::new(name).aliases(alias));
    PossibleValuesParser::new(values).try_map(|name| named(&name).ok_or("no such format"))
}

/// The format that a file's ending names, if it is one of these.
pub fn format_by_ending(path: Option<&Path>, formats: &[Format]) -> Option<Format> {
    named(&path?.extension()?.to_str()?.to_lowercase()).filter(|format| formats.contains(format))
}

#[derive(Clone, Debug, clap::Args)]
pub struct OutputArgs {
    /// The form of the result; json is one object a line [default: by the ending of --output, else table]
    #[arg(long, value_parser = format_among(TEXT_FORMATS))]
    format: Option<Format>,

    /// Write the result to this file instead of stdout
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl OutputArgs {
    pub fn format(&self) -> Format {
        self.format
            .or(format_by_ending(self.output.as_deref(), TEXT_FORMATS))
            .unwrap_or(Format::Table)
    }

    pub fn destination(&self) -> Result<Destination> {
        Destination::checked(self.output.as_deref())
    }
}
