//! Opens the files that users name, where `-` is the standard input.

use crate::error::{Result, RunsError};
use cake_plan::input::{self, Layout, Limits, Reading, Warning, check_file_size};
use cake_plan::plan::CakeList;
use cake_plan::text::escape::printable;
use std::io::{self, Read};
use std::path::Path;

pub fn is_stdin(path: &Path) -> bool {
    path == "-"
}

/// Gives the name that messages use for a file.
pub fn name_of(path: &Path) -> String {
    if is_stdin(path) {
        "stdin".to_owned()
    } else {
        path.display().to_string()
    }
}

pub fn open(path: &Path) -> io::Result<Box<dyn Read>> {
    if is_stdin(path) {
        Ok(Box::new(io::stdin()))
    } else {
        Ok(Box::new(std::fs::File::open(path)?))
    }
}

/// Reads a file of cakes, and logs what was read.
pub fn read_cakes(path: &Path, layout: Option<Layout>, limits: Limits) -> Result<CakeList> {
    read_cakes_from(path, open(path), layout, limits)
}

/// Does what [`read_cakes`] does, with a file that is open already.
pub fn read_cakes_from(
    path: &Path,
    source: io::Result<impl Read>,
    layout: Option<Layout>,
    limits: Limits,
) -> Result<CakeList> {
    let file = name_of(path);
    let metadata = path.metadata().ok().filter(|_| !is_stdin(path));
    let mut reading = check_file_size(metadata.map_or(0, |metadata| metadata.len()))
        .and_then(|()| Ok(source?))
        .and_then(|source| input::read_cakes(source, layout, limits))
        .map_err(|error| RunsError::Cakes {
            origin: file.clone(),
            error,
        })?;
    reading.list.file = file;
    log_reading(&reading);
    Ok(reading.list)
}

/// Says what was read from a file of cakes, and what may have been meant otherwise.
fn log_reading(reading: &Reading) {
    let file = printable(&reading.list.file);
    tracing::info!("{file}: {}", reading.summary());
    for warning in &reading.warnings {
        let advice = match warning {
            Warning::FitsCounted => {
                "; if that is meant, give --layout counted, or else --layout rows"
            }
            Warning::OneSliceEach => "; if the column is one cake, give --layout columns",
            Warning::LongForm => ", or give --layout rows if it is right",
            Warning::Shape => "; --shape decides, and is ring by default",
            _ => "",
        };
        tracing::warn!("{file}: {warning}{advice}");
    }
}
