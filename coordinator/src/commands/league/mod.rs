//! `league`: the commands of a teacher, and of an entrant.

mod class;
mod handout;
mod ledger;
mod mark;
mod output_folder;
mod record;
mod secret;
mod summary;
#[cfg(feature = "service")]
mod upload;

use crate::args::output::{TABLE_OR_JSON, format_among};
use crate::context::Context;
use crate::failure::{Failure, Result};
use cake_league::FileError;
use cake_report::Format;
use std::path::PathBuf;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write the assignment, the starters and try.py for your students
    Handout(handout::Args),
    /// Mark a download or a folder of hand-ins, and write marks, feedback and the gradebook
    Mark(Box<mark::Args>),
    /// Print the hash of a league's secret, which is made if its file is not there
    Secret(secret::Args),
    /// Hand your bot in to the live league of --server, and show the check's verdict
    Upload(UploadArgs),
}

#[derive(clap::Args)]
#[command(after_help = "Example:
  CAKE_TOKEN=cake_… coordinator --server https://cake.example.org league upload mine.py")]
pub struct UploadArgs {
    /// A source file, a folder, a zip or a WebAssembly module
    bot: PathBuf,
    /// How to print the verdict
    #[arg(long, default_value = "table", value_parser = format_among(TABLE_OR_JSON))]
    format: Format,
}

pub fn run(command: Command, context: &Context) -> Result<()> {
    match command {
        Command::Handout(args) => handout::run(args),
        Command::Mark(args) => mark::run(*args, context),
        Command::Secret(args) => secret::run(args),
        #[cfg(feature = "service")]
        Command::Upload(args) => upload::run(&args.bot, args.format, context),
        #[cfg(not(feature = "service"))]
        Command::Upload(_) => Err(crate::features::NotBuilt::service("`league upload`").into()),
    }
}

impl From<FileError> for Failure {
    fn from(error: FileError) -> Self {
        Failure::bad_input(error)
    }
}
