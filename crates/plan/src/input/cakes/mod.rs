//! Users' cakes, as CSV, plain text or JSON.

mod found;
mod header;
mod json;
mod reading;
mod rows;
mod table;
#[cfg(test)]
mod tests;

pub use found::Limits;
pub use json::deserialize_cakes;
pub use reading::{Reading, Warning};

use super::{InputError, Layout, Result, read_text};
use found::Found;
use std::io::Read;

const FILE_LIMIT_MIB: u64 = 256;

/// Reads a file of cakes. With no `layout` it is read by rows, with a warning if it suits another.
pub fn read_cakes(source: impl Read, layout: Option<Layout>, limits: Limits) -> Result<Reading> {
    let (text, encoding) = read_text(source, FILE_LIMIT_MIB)?;
    let mut found = Found::new(limits);
    match (json::is_json(&text), layout) {
        (true, None | Some(Layout::Rows)) => json::read(&text, &mut found)?,
        (true, _) => return Err(InputError::JsonInLayout),
        (false, _) => table::read(&text, layout, &mut found)?,
    }
    Ok(found.finish()?.with_last_warnings(encoding))
}

/// Refuses a file of cakes whose size is known to be past the limit, so that it need not be read.
pub fn check_file_size(bytes: u64) -> Result<()> {
    let limit_mib = FILE_LIMIT_MIB;
    (bytes <= limit_mib << 20)
        .then_some(())
        .ok_or(InputError::TooLarge { limit_mib })
}

/// One cake as it is typed, such as `3,1,4`, with no name and no title.
pub fn parse_cake(text: &str) -> Result<Vec<i64>> {
    let mut found = Found::new(Limits::SINGLE_GAMES);
    if json::is_json(text) {
        json::read(text, &mut found)?;
    } else {
        table::read_bare(text, &mut found)?;
    }
    let [cake] = (found.read.list.cakes.try_into()).map_err(|_| InputError::SeveralCakes)?;
    Ok(cake)
}
