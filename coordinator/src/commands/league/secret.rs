//! `league secret`: makes the secret before the marking, so that its hash can be published.

use crate::args::output::{TABLE_OR_JSON, format_among};
use crate::failure::Result;
use crate::output::Destination;
use cake_league::Secret;
use cake_plan::text::escape::json_line;
use cake_report::{Format, SCHEMA};
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "Example:
  coordinator league secret results.secret    the one that `league mark --output results` uses")]
pub struct Args {
    /// The secret's file. Publish the hash before the deadline, and the file after the marking
    file: PathBuf,
    /// How to print the hash
    #[arg(long, default_value = "table", value_parser = format_among(TABLE_OR_JSON))]
    format: Format,
}

pub fn run(args: Args) -> Result<()> {
    let hash = Secret::load_or_create(&args.file)?.hash();
    Destination::Stdout.write(&match args.format {
        Format::Json => json_line(&serde_json::json!({"schema": SCHEMA, "secret_hash": hash})),
        _ => hash + "\n",
    })
}
