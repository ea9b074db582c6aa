//! Opens the files that users name, where `-` is the standard input.

use crate::error::{Result, RunsError};
use cake_plan::input::{self, Limits, ReadOptions, Reading, check_file_size};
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
pub fn read_cakes(path: &Path, options: ReadOptions, limits: Limits) -> Result<CakeList> {
    read_cakes_from(path, open(path), options, limits)
}

/// Does what [`read_cakes`] does, with a file that is open already.
pub fn read_cakes_from(
    path: &Path,
    source: io::Result<impl Read>,
    options: ReadOptions,
    limits: Limits,
) -> Result<CakeList> {
    let file = name_of(path);
    let metadata = path.metadata().ok().filter(|_| !is_stdin(path));
    let mut reading = check_file_size(metadata.map_or(0, |metadata| metadata.len()))
        .and_then(|()| Ok(source?))
        .and_then(|source| input::read_cakes(source, options, limits))
        .map_err(|error| RunsError::Cakes {
            origin: file.clone(),
            error,
        })?;
    reading.list.file = file;
    log_reading(&reading);
    Ok(reading.list)
}

fn log_reading(reading: &Reading) {
    let skipped = match &reading.skipped[..] {
        [] => String::new(),
        parts => format!("; skipped {}", parts.join(", ")),
    };
    let file = printable(&reading.list.file);
    tracing::info!("{file}: read {}{skipped}", reading.list.description());
}
