//! The flags that say in which format a result is written, and where.

use crate::failure::Result;
use crate::output::Destination;
use cake_experiment::files::choose_format;
use cake_report::Format;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use std::path::PathBuf;

pub const ALL_FORMATS: &[Format] = &[
    Format::Table,
    Format::Json,
    Format::Csv,
    Format::Markdown,
    Format::Html,
    Format::Latex,
];
const TEXT_FORMATS: &[Format] = &[Format::Table, Format::Json, Format::Csv, Format::Markdown];
pub const TABLE_OR_JSON: &[Format] = &[Format::Table, Format::Json];

/// Reads a `--format` flag that takes these formats.
pub fn format_among(formats: &[Format]) -> impl TypedValueParser<Value = Format> + use<> {
    let values = formats
        .iter()
        .map(|format| PossibleValue::new(format.name()).aliases(format.alias()));
    PossibleValuesParser::new(values).try_map(|name| name.parse::<Format>())
}

#[derive(clap::Args)]
pub struct TextFormat {
    /// The form of the result
    #[arg(long, default_value = "table", value_parser = format_among(TEXT_FORMATS))]
    pub format: Format,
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
    pub fn checked(&self) -> Result<(Destination, Format)> {
        let path = self.output.as_deref();
        let format = choose_format(self.format, path, TEXT_FORMATS)?;
        Ok((Destination::checked(path)?, format))
    }
}
