//! What `submit`, `duel`, `worst` and `tune` share: their common flags, and the start of a run.

use super::following::Follower;
use crate::args::bots::BotArgs;
use crate::args::grid::GridArgs;
use crate::args::place::PlaceArgs;
use crate::args::report::ReportArgs;
use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::output::Destination;
use crate::signals::Signals;
use cake_experiment::runs::{ExpectedHashes, Order, ServedRun};
use cake_plan::request::RunRequest;
use cake_plan::text::escape::json_line;
use cake_report::Format;
use std::path::Path;

#[derive(clap::Args)]
pub struct StartArgs {
    #[command(flatten, next_help_heading = "What to play")]
    pub grid: GridArgs,
    /// Start from this run's seed, grid, stored cakes and bots; other flags override them
    #[arg(
        long,
        value_name = "RUN",
        conflicts_with = "grid",
        help_heading = "What to play"
    )]
    like: Option<String>,
    #[command(flatten, next_help_heading = "Bots")]
    bots: BotArgs,
    /// Refuse the run unless its bots are those of the report that printed this hash
    #[arg(long, value_name = "HASH", help_heading = "Bots")]
    bots_hash: Option<String>,
    /// Refuse the run unless its cakes are those of the report that printed this hash
    #[arg(long, value_name = "HASH", help_heading = "What to play")]
    cakes_hash: Option<String>,
    /// Take over the games that this run has played already
    #[arg(long, value_name = "RUN", help_heading = "What to play")]
    reuse: Option<String>,
    #[command(flatten)]
    place: PlaceArgs,
    #[command(flatten)]
    report: ReportArgs,
    /// A name for the run, shown by `runs` and in reports
    #[arg(long, value_name = "TEXT")]
    label: Option<String>,
    /// Let every member of the service see the run, and let metrics name its bots
    #[arg(long)]
    share: bool,
    /// Keep the run from a service's other members, even if it has no bots or cakes of yours
    #[arg(long, conflicts_with = "share")]
    private: bool,
    /// Only check the grid, list its cells, and estimate its time from a short sample
    #[arg(long, help_heading = "What to play")]
    dry_run: bool,
    /// With --server, print the run's id and link, and do not wait for it
    #[arg(long, conflicts_with_all = ["dry_run", "output"], help_heading = "Where to play")]
    detach: bool,
}

impl StartArgs {
    /// Plays the run that the command asks for, and reports on it.
    pub fn start(
        &self,
        request: RunRequest,
        save_cakes: Option<&Path>,
        context: &Context,
    ) -> Result<()> {
        if self.detach && !context.has_server() {
            return Err(Failure::at_flag(
                "detach",
                "only a service goes on without this command; give --server URL",
            ));
        }
        let runs = context.runs_played_at(&self.place)?;
        let output = self.report.checked(save_cakes, &context.store)?;
        let order = Order {
            output: output.destination.path().map(Path::to_owned),
            ..self.order(request)
        };
        if self.dry_run {
            return output
                .destination
                .write(&runs.estimate(&order, output.format)?);
        }
        let signals = Signals::listen()?;
        let follower = Follower {
            runs: &*runs,
            signals: &signals,
            place: &self.place,
            output: &output,
            context,
        };
        let run = runs
            .submit(&order, &|| signals.hold())
            .map_err(|error| follower.failure(error))?;
        match &run.service {
            Some(served) if self.detach => print_link(&run.id, served, output.format),
            _ => follower.follow(run),
        }
    }

    /// Adds what these flags say to the request, and names the user's files beside it.
    fn order(&self, request: RunRequest) -> Order {
        Order {
            request: RunRequest {
                label: self.label.clone(),
                like: self.like.clone(),
                reuse: self.reuse.clone(),
                skip_broken: self.bots.skip_broken,
                share: (self.share || self.private).then_some(self.share),
                ..request
            },
            grid: self.grid.grid.clone(),
            bots: self.bots.bots.clone(),
            trust_bots: self.bots.trust_bots,
            expected: ExpectedHashes {
                bots: self.bots_hash.clone(),
                cakes: self.cakes_hash.clone(),
            },
            ..Order::default()
        }
    }
}

fn print_link(id: &str, served: &ServedRun, format: Format) -> Result<()> {
    Destination::Stdout.write(&match format {
        Format::Json => json_line(&served.status),
        _ => format!("{id}\n{}\n", served.link),
    })
}
