//! The flags that give `play` and `solve` their cakes and their rules.

use super::rules::RuleArgs;
use crate::failure::{Failure, Result};
use cake_experiment::files::{is_stdin, read_cakes};
use cake_experiment::runs::RunsError;
use cake_game::{Rules, Shape};
use cake_plan::input::{CakeList, InputError, Limits, ReadOptions, parse_cake};
use cake_plan::input::{Columns, Encoding, Layout, Rows};
use std::path::{Path, PathBuf};

pub const LAYOUT_HELP: &str = "How --cakes holds them: rows, columns, counted (a count and then that many values, repeated) or long (one slice a row)";
pub const COLUMNS_HELP: &str = "The columns of --cakes that hold slices, such as B:F or B:";
pub const ROWS_HELP: &str = "The lines of --cakes that hold slices, such as 2:9 or 2:";
pub const ENCODING_HELP: &str = "The encoding of --cakes, such as windows-1252 [default: utf-8]";
/// The flags that name a file of cakes, or say how it is read.
pub const FILE_FLAGS: [&str; 5] = ["cakes", "layout", "columns", "rows", "encoding"];

#[derive(Clone, Debug, clap::Args)]
pub struct CakeArgs {
    /// The values of one cake's slices, such as 3,1,4
    #[arg(long, value_name = "VALUES", allow_hyphen_values = true, conflicts_with_all = FILE_FLAGS)]
    cake: Option<String>,

    /// Cakes, one a row, as CSV, text, JSON, .xlsx or .ods (- for stdin)
    #[arg(long, value_name = "FILE")]
    cakes: Option<PathBuf>,

    #[arg(long, value_name = "LAYOUT", help = LAYOUT_HELP, requires = "cakes")]
    layout: Option<Layout>,

    #[arg(long, value_name = "B:F", help = COLUMNS_HELP, requires = "cakes")]
    columns: Option<Columns>,

    #[arg(long, value_name = "2:9", help = ROWS_HELP, requires = "cakes")]
    rows: Option<Rows>,

    #[arg(long, value_name = "NAME", help = ENCODING_HELP, requires = "cakes")]
    encoding: Option<Encoding>,

    /// ring (the first player opens anywhere) or row (only at an end) [default: as in --cakes, or ring]
    #[arg(long, value_name = "SHAPE")]
    shape: Option<String>,

    #[command(flatten)]
    rules: RuleArgs,
}

impl CakeArgs {
    /// Gives the rules of each cake of a list. A shape that the user gave overrides those in a file.
    /// Both commands judge every move, so this refuses cakes that are too large to solve.
    pub fn rules<'a>(&self, list: &'a CakeList) -> Result<impl Fn(u64) -> Rules + use<'a>> {
        let shape = self.shape.as_deref().map(str::parse::<Shape>).transpose();
        let shape = shape.map_err(|error| Failure::at_flag("shape", error))?;
        let rules = self.rules;
        let most_slices = list.cakes.iter().map(Vec::len).max().unwrap_or(0);
        let solvable = rules.with_shape(Shape::Ring).check_solvable(most_slices);
        solvable.map_err(|error| Failure::at_flag("turns", error))?;
        Ok(move |game| rules.with_shape(shape.unwrap_or(list.shape(game))))
    }

    pub fn file(&self) -> Option<&Path> {
        self.cakes.as_deref()
    }

    pub fn takes_stdin(&self) -> bool {
        self.cakes.as_deref().is_some_and(is_stdin)
    }

    /// Returns `None` if neither `--cake` nor `--cakes` is given.
    pub fn read(&self) -> Result<Option<CakeList>> {
        let options = ReadOptions {
            layout: self.layout,
            columns: self.columns,
            rows: self.rows,
            encoding: self.encoding,
        };
        Ok(match (&self.cakes, &self.cake) {
            (Some(path), _) => Some(read_cakes(path, options, Limits::SINGLE_GAMES)?),
            (None, Some(text)) => Some(vec![parse_cake(text).map_err(in_cake_flag)?].into()),
            (None, None) => None,
        })
    }
}

fn in_cake_flag(error: InputError) -> Failure {
    match error {
        InputError::Cell {
            column, problem, ..
        } => Failure::bad_input(format!("--cake, column {}: {problem}", column + 1)),
        InputError::Json {
            column, message, ..
        } => Failure::bad_input(format!("--cake, column {column}: {message}")),
        error => {
            let origin = "--cake".to_owned();
            RunsError::Cakes { origin, error }.into()
        }
    }
}
