//! `report`: a run's findings, from the store alone.

use super::{Context, RunArg};
use crate::args::output::{ALL_FORMATS, format_among, format_by_ending};
use crate::failure::{Failure, Result};
use crate::output::Destination;
use cake_experiment::games::{PlayedGame, Replayer};
use cake_experiment::report::Format;
use cake_experiment::store::{RunKey, Store};
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  coordinator report last
  coordinator report last --output report.html
  coordinator report last --format csv > cells.csv")]
pub struct Args {
    #[command(flatten)]
    run: RunArg,
    #[command(flatten)]
    report: ReportArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct ReportArgs {
    /// The form of the report [default: by the ending of --output, else table]
    #[arg(long, value_parser = format_among(ALL_FORMATS))]
    format: Option<Format>,
    /// Write the report to this file instead of stdout
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub struct ReportOutput {
    pub format: Format,
    pub destination: Destination,
}

impl ReportArgs {
    pub fn checked(&self, context: &Context) -> Result<ReportOutput> {
        // A store that exists is recognised by its contents; this one may be about to be made.
        if let Some(path) = &self.output
            && std::path::absolute(path).ok() == std::path::absolute(context.store.path()?).ok()
        {
            return Err(Failure::bad_input(format!(
                "cannot write to {}: it is the store; choose another name",
                path.display()
            )));
        }
        let by_ending = format_by_ending(self.output.as_deref(), ALL_FORMATS);
        let format = self.format.or(by_ending).unwrap_or(Format::Table);
        Ok(ReportOutput {
            format,
            destination: Destination::checked(self.output.as_deref())?,
        })
    }
}

impl ReportOutput {
    pub fn write(&self, store: &Store, run: &RunKey) -> Result<()> {
        let record = store.record(run)?;
        let moves = |cell, game| {
            let (games, records) = store
                .batch_from(run, cell, game)
                .ok()?
                .filter(|(games, _)| games.contains(&game))?;
            let replayer = Replayer {
                seed: record.plan.seed,
                cell: record.plan.cell(cell),
                first_game: games.start,
                records: &records,
            };
            let mut moves = None;
            let keep = |played: &PlayedGame| {
                moves = Some(played.game.moves.clone());
                Ok::<_, Failure>(())
            };
            replayer.each(game..game + 1, keep).ok().and(moves)
        };
        self.destination.write(&cake_experiment::report::render(
            &record,
            self.format,
            &moves,
        ))
    }
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let output = args.report.checked(context)?;
    let (store, run) = args.run.find(context)?;
    output.write(&store, &run)
}
