//! `league handout`: writes the assignment, the starters and `try.py` for the students.

use super::ledger::{Ledger, NewFile};
use crate::failure::{Failure, Result};
use crate::output::Destination;
use cake_league::Rules;
use cake_plan::text::escape::printable;
use cake_plan::text::units::listed;
use cake_runner::bots::usable_toolchains;
use std::path::PathBuf;

const IF_IN_THE_WAY: &str = "Move it away, or give another --output";

#[derive(clap::Args)]
#[command(after_help = "Example:
  coordinator league handout --output kit/ --rules rules.toml")]
pub struct Args {
    /// Where to write assignment.html, try.py, rules.toml and starters/
    #[arg(long, short, value_name = "DIR")]
    output: PathBuf,
    /// The TOML file that `league mark` will be given
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let rules = args.rules.as_deref().map(Rules::load).transpose()?;
    let rules = rules.unwrap_or_default();
    rules.live.require_zone().map_err(Failure::bad_input)?;
    let folder = args.output.display();
    let mut ledger = Ledger::open(&args.output, Vec::from_iter(args.rules), IF_IN_THE_WAY)?;
    std::fs::create_dir_all(args.output.join("starters"))
        .map_err(|error| Failure::bad_input(format!("cannot write to {folder}: {error}")))?;
    let toolchains = usable_toolchains();
    let files = rules.kit(&toolchains).into_iter();
    ledger.replace_all(&Vec::from_iter(
        files.map(|(name, text)| NewFile::public(name, text)),
    ))?;
    let offer = match toolchains.is_empty() {
        true => "It names no language, as this machine has no toolchain.".to_owned(),
        false => format!(
            "It offers what this machine has: {}.",
            listed(
                toolchains
                    .iter()
                    .map(|toolchain| toolchain.language.title())
            )
        ),
    };
    let given = printable(&format!(
        "Give your students all of {folder}. They begin with assignment.html."
    ));
    Destination::Stdout.write(&format!("{given}\n{offer}\n"))
}
