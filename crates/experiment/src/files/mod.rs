//! The files that users name: those that are read, and those that results are written to.

mod formats;
mod input;
mod output;
mod replacement;

pub use formats::{choose_format, found_cakes};
pub use input::{is_stdin, name_of, open, read_cakes, read_cakes_from};
pub use output::{OutputFile, is_same_path, refuse_the_store};
