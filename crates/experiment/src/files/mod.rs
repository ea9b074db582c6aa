//! The files that users name: those that are read, and those that results are written to.

mod formats;
mod found;
mod input;
mod output;
mod protected;
mod replacement;

pub use formats::{choose_format, refuse_unless_svg};
pub use found::{FOUND_CAKES_FORMATS, found_cakes};
pub use input::{is_stdin, name_of, open, read_cakes, read_cakes_from};
pub use output::OutputFile;
pub use protected::{
    bots_files_of_run, is_same_path, refuse_existing, refuse_inputs, refuse_the_store,
};
