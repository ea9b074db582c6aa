//! Where words go: results to stdout or a file, remarks to stderr.

use crate::failure::{Exit, Failure, Result};
use cake_experiment::report::escape::printable;
use std::fs::OpenOptions;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

/// The place for a result, checked before the work that makes the result begins.
pub struct Destination(Option<PathBuf>);

impl Destination {
    pub fn stdout() -> Self {
        Destination(None)
    }

    /// Leaves an existing file as it is, so that a run that fails costs the user nothing.
    pub fn checked(path: Option<&Path>) -> Result<Self> {
        let Some(path) = path.filter(|path| *path != Path::new("-")) else {
            return Ok(Self::stdout());
        };
        let probe = match path.metadata() {
            // Opening a named pipe twice would end its reader.
            Ok(found) if !found.is_file() && !found.is_dir() => Ok(()),
            Ok(found) if found.is_file() && is_database(path) => {
                Err(io::Error::other("it is a database; choose another name"))
            }
            Ok(_) => OpenOptions::new().append(true).open(path).map(drop),
            Err(_) => OpenOptions::new()
                .write(true)
                .create_new(true)
                .open(path)
                .and_then(|_| std::fs::remove_file(path)),
        };
        probe.map_err(|error| {
            Failure::bad_input(format!("cannot write to {}: {error}", path.display()))
        })?;
        Ok(Destination(Some(path.to_owned())))
    }

    pub fn write(&self, text: &str) -> Result<()> {
        let mut writer = self.open()?;
        writer
            .write_all(text.as_bytes())
            .and_then(|()| writer.flush())
            .map_err(|error| self.failure(error))
    }

    /// For a result that is streamed. Flush it, and pass its errors through [`Self::failure`].
    pub fn open(&self) -> Result<BufWriter<Box<dyn Write>>> {
        Ok(BufWriter::new(match &self.0 {
            None => Box::new(io::stdout().lock()),
            Some(path) => {
                Box::new(std::fs::File::create(path).map_err(|error| self.failure(error))?)
            }
        }))
    }

    pub fn failure(&self, error: io::Error) -> Failure {
        if error.kind() == io::ErrorKind::BrokenPipe {
            return Failure::new(Exit::ClosedPipe, "");
        }
        let place = self
            .0
            .as_ref()
            .map_or("stdout".to_owned(), |path| path.display().to_string());
        Failure::failed(format!("cannot write to {place}: {error}"))
    }
}

fn is_database(path: &Path) -> bool {
    let mut start = [0; 16];
    std::fs::File::open(path)
        .and_then(|mut file| io::Read::read_exact(&mut file, &mut start))
        .is_ok()
        && &start == b"SQLite format 3\0"
}

/// Writes a line to stderr. Unlike `eprintln!`, it does not panic if stderr is closed.
pub fn remark(text: impl std::fmt::Display) {
    let lines: Vec<String> = text.to_string().lines().map(printable).collect();
    let _ = writeln!(io::stderr(), "{}", lines.join("\n"));
}
