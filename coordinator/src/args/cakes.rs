//! The flags that give `play` and `solve` their cakes.

use crate::failure::{Failure, Result};
use cake_experiment::input::cakes::{self, Limits};
use cake_experiment::input::text;
use cake_experiment::plan::CakeList;
use cake_game::Shape;
use std::path::PathBuf;

#[derive(Clone, Debug, clap::Args)]
pub struct CakeArgs {
    /// The values of one cake's slices, such as 3,1,4
    #[arg(
        long,
        value_name = "VALUES",
        allow_hyphen_values = true,
        required_unless_present = "cakes",
        conflicts_with = "cakes"
    )]
    cake: Option<String>,

    /// Cakes, one a row, as CSV, text or JSON (- for stdin)
    #[arg(long, value_name = "FILE")]
    cakes: Option<PathBuf>,

    /// ring (the first player opens anywhere) or row (only at an end)
    #[arg(long, value_name = "SHAPE", default_value = "ring")]
    shape: String,
}

impl CakeArgs {
    pub fn shape(&self) -> Result<Shape> {
        self.shape
            .parse()
            .map_err(|error| Failure::bad_input(format!("--shape: {error}")))
    }

    pub fn takes_stdin(&self) -> bool {
        self.cakes.as_deref().is_some_and(text::is_stdin)
    }

    pub fn read(&self) -> Result<CakeList> {
        match &self.cakes {
            Some(path) => Ok(cakes::read(path, Limits::LOCAL)?),
            None => Ok(CakeList {
                cakes: vec![cakes::typed(self.cake.as_deref().unwrap_or_default())?],
                ..CakeList::default()
            }),
        }
    }
}
