//! `worst`: on which cakes does a strategy do worst?

use super::search::{Search, hide_unused};
use super::{Context, submit};
use crate::failure::Result;
use cake_experiment::grid::WorstOptions;
use cake_experiment::input::count;
use cake_game::Seat;
use cake_game::search::Measure;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

const SEARCH: &str = "The search";

#[derive(clap::Args)]
#[group(skip)]
#[command(mut_args = |flag| hide_unused(flag, &WorstArgs::UNUSED_KEYS), after_help = "Examples:
  coordinator worst greedy --slices 8 --values uniform:0..6
  coordinator worst minimax --slices 15 --values uniform:0..100
  coordinator worst mine.py --seat second --by regret --save-cakes worst.csv
  coordinator submit --first minimax --second mine.py --cakes worst.csv")]
pub struct Args {
    #[command(flatten)]
    pub worst: WorstArgs,
    #[command(flatten)]
    pub submit: submit::Args,
    /// Also write the cakes that are found to this file, for --cakes
    #[arg(long, value_name = "FILE", conflicts_with_all = ["detach", "dry_run"], help_heading = "Output")]
    save_cakes: Option<PathBuf>,
}

impl Args {
    pub fn into_parts(mut self) -> (Search, submit::Args) {
        self.submit.start.report.save_cakes = self.save_cakes;
        (Search::Worst(self.worst), self.submit)
    }
}

#[derive(Clone, clap::Args, Serialize, Deserialize)]
#[cfg_attr(feature = "service", derive(utoipa::ToSchema), schema(as = WorstRequest))]
#[serde(deny_unknown_fields)]
pub struct WorstArgs {
    /// The strategy or bot to find cakes for
    pub a: String,
    /// Its opponent [default: minimax]
    #[arg(long, value_name = "B", help_heading = SEARCH)]
    pub against: Option<String>,
    /// Whether A moves first or second [default: first]
    #[arg(long, value_enum, help_heading = SEARCH)]
    seat: Option<SeatName>,
    /// A's share of the cake, its margin, or what it loses against perfect play [default: share]
    #[arg(long, value_enum, help_heading = SEARCH)]
    by: Option<MeasureName>,
    /// The most cakes to try; if there are no more, all are tried [default: 1e7, fewer for slow players]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = |text: &str| count(text, "budget", 1..=u64::MAX), help_heading = SEARCH)]
    budget: Option<u64>,
    /// The independent searches that share the budget, each played on one thread [default: by the budget]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = |text: &str| count(text, "chains", 1..=u64::MAX), help_heading = SEARCH)]
    chains: Option<u64>,
}

#[derive(Clone, Copy, clap::ValueEnum, Serialize, Deserialize)]
#[cfg_attr(feature = "service", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
enum SeatName {
    First,
    Second,
}

#[derive(Clone, Copy, clap::ValueEnum, Serialize, Deserialize)]
#[cfg_attr(feature = "service", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
enum MeasureName {
    Share,
    Margin,
    Regret,
}

impl WorstArgs {
    /// Besides those that no search has.
    pub const UNUSED_KEYS: [&str; 1] = ["games"];

    pub fn options(&self) -> WorstOptions {
        let mut options = WorstOptions::new(&self.a);
        options.against = self.against.clone().unwrap_or(options.against);
        options.seat = match self.seat {
            None | Some(SeatName::First) => Seat::First,
            Some(SeatName::Second) => Seat::Second,
        };
        options.by = match self.by {
            None | Some(MeasureName::Share) => Measure::Share,
            Some(MeasureName::Margin) => Measure::Margin,
            Some(MeasureName::Regret) => Measure::Regret,
        };
        (options.budget, options.chains) = (self.budget, self.chains);
        options
    }
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let (search, args) = args.into_parts();
    search.run(&args, context)
}
