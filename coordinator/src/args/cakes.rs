//! The flags that give `play` and `solve` their cakes.

use crate::failure::{Failure, Result};
use cake_experiment::files::{is_stdin, read_cakes};
use cake_experiment::runs::RunsError;
use cake_game::Shape;
use cake_plan::input::{CakeList, InputError, Layout, Limits, parse_cake};
use std::path::PathBuf;

pub const LAYOUT_HELP: &str = "How --cakes holds them: rows, columns, or counted (a count and then that many values, repeated) [default: rows]";

#[derive(Clone, Debug, clap::Args)]
pub struct CakeArgs {
    /// The values of one cake's slices, such as 3,1,4
    #[arg(long, value_name = "VALUES", allow_hyphen_values = true, conflicts_with_all = ["cakes", "layout"])]
    cake: Option<String>,

    /// Cakes, one a row, as CSV, text or JSON (- for stdin)
    #[arg(long, value_name = "FILE")]
    cakes: Option<PathBuf>,

    #[arg(long, value_name = "LAYOUT", help = LAYOUT_HELP, requires = "cakes")]
    layout: Option<Layout>,

    /// ring (the first player opens anywhere) or row (only at an end)
    #[arg(long, value_name = "SHAPE", default_value = "ring")]
    shape: String,
}

impl CakeArgs {
    pub fn shape(&self) -> Result<Shape> {
        (self.shape.parse()).map_err(|error| Failure::at_flag("shape", error))
    }

    pub fn takes_stdin(&self) -> bool {
        self.cakes.as_deref().is_some_and(is_stdin)
    }

    /// Returns `None` if neither `--cake` nor `--cakes` is given.
    pub fn read(&self) -> Result<Option<CakeList>> {
        Ok(match (&self.cakes, &self.cake) {
            (Some(path), _) => Some(read_cakes(path, self.layout, Limits::SINGLE_GAMES)?),
            (None, Some(text)) => Some(vec![parse_cake(text).map_err(in_cake_flag)?].into()),
            (None, None) => None,
        })
    }
}

fn in_cake_flag(error: InputError) -> Failure {
    match error {
        InputError::Invalid {
            column, message, ..
        } => Failure::bad_input(format!("--cake, column {column}: {message}")),
        error => {
            let origin = "--cake".to_owned();
            RunsError::Cakes { origin, error }.into()
        }
    }
}
