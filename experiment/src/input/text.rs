//! Reads a user's text file, or stdin, up to a limit.

use crate::input::{InputError, Result};
use cake_runner::text::decode;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

pub fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

/// What messages call the file.
pub fn name_of(path: &Path) -> String {
    if is_stdin(path) {
        "stdin".to_owned()
    } else {
        path.display().to_string()
    }
}

/// The text of a file, or of stdin for `-`, with `\n` for every line end. `kind` is, say, "grid file".
pub fn read(path: &Path, kind: &str, limit_mib: u64) -> Result<String> {
    let name = name_of(path);
    let bytes = read_at_most(path, limit_mib << 20)
        .map_err(|error| InputError::new(format!("cannot read the {kind} {name}: {error}")))?
        .ok_or_else(|| {
            InputError::new(format!(
                "{name} is larger than the limit of {limit_mib} MiB for a {kind}"
            ))
        })?;
    decode(bytes).map_err(|problem| InputError::new(format!("{name} {problem}")))
}

fn read_at_most(path: &Path, limit: u64) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    if is_stdin(path) {
        io::stdin().take(limit + 1).read_to_end(&mut bytes)?;
    } else {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        if size > limit {
            return Ok(None);
        }
        bytes.reserve(size as usize);
        file.take(limit + 1).read_to_end(&mut bytes)?;
    }
    Ok((bytes.len() as u64 <= limit).then_some(bytes))
}
