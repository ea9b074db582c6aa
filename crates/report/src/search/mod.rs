//! The reports of `worst` and `tune`.

mod tuning;
mod tuning_text;
mod worst;
mod worst_text;

pub use tuning::{Target, Trial, Tuned, TuningReport};
pub use worst::{WorstCake, WorstReport};

use super::commands::{Command, spelling};
use super::document::{Section, Topic};
use super::sections::{resources, title};
use super::transcripts::seat_name;
use cake_game::Engine;
use cake_plan::plan::{Objective, Plan, Search};
use cake_plan::text::escape::json_line;
use cake_proto::Player;
use cake_runner::bots::params;
use cake_store::record::{RunRecord, Status};
use cake_store::{RunKey, Store, StoreError};
use serde::Serialize;

/// It serializes to what `coordinator report --format json` prints of such a run.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(untagged)]
pub enum SearchReport {
    Worst(Box<WorstReport>),
    Tuning(Box<TuningReport>),
}

impl SearchReport {
    /// The report of a stored search or tuning, finished or not.
    pub fn load(store: &Store, run: &RunKey) -> Result<Self, StoreError> {
        Self::new(store, run, &store.record(run)?)
    }

    pub(super) fn new(store: &Store, key: &RunKey, run: &RunRecord) -> Result<Self, StoreError> {
        Ok(match (&run.plan.search, run.plan.chains()) {
            (Some(Search::Worst(worst)), Some(chains)) => {
                Self::Worst(WorstReport::new(run, chains, worst.budget).into())
            }
            (Some(Search::Tuning(tuning)), _) => {
                Self::Tuning(TuningReport::load(store, key, run, tuning)?.into())
            }
            _ => return Err(StoreError::other_kind(key, &run.plan, "search")),
        })
    }

    /// One object on one line.
    pub fn to_json(&self) -> String {
        json_line(self)
    }

    /// A row for each cake, or for each setting that was tried.
    pub fn to_csv(&self) -> String {
        match self {
            Self::Worst(report) => report.to_csv(),
            Self::Tuning(report) => report.to_csv(),
        }
    }

    pub fn conclusion(&self) -> &[String] {
        match self {
            Self::Worst(report) => &report.conclusion,
            Self::Tuning(report) => &report.conclusion,
        }
    }

    /// The first is the conclusion.
    pub(super) fn sections(&self, run: &RunRecord) -> Vec<Section> {
        let mut conclusion = Section::new(Topic::Conclusion, title(&run.summary, &run.plan));
        if run.summary.status != Status::Complete {
            resources::state(&mut conclusion, &run.summary);
        }
        self.conclusion()
            .iter()
            .for_each(|one| conclusion.text(one));
        let mut sections = vec![conclusion];
        sections.extend(match self {
            Self::Worst(report) => worst_text::sections(report, run),
            Self::Tuning(report) => tuning_text::sections(report, run),
        });
        sections.extend(resources::workers(&run.summary, &run.workers));
        sections.push(resources::provenance(run, command_of(run)));
        sections
    }
}

fn bots_file(run: &RunRecord) -> Option<&str> {
    run.summary.bots_file.as_deref()
}

/// As a user would type it, or else its name.
fn typed(run: &RunRecord, player: &Player) -> String {
    spelling(&run.plan, player, bots_file(run)).unwrap_or_else(|| player.name().to_owned())
}

fn command_of(run: &RunRecord) -> Option<Command> {
    Command::of_plan(&run.plan, bots_file(run))
}

/// The command that begins this search.
pub(super) fn command(plan: &Plan, search: &Search, bots_file: Option<&str>) -> Option<Command> {
    let names = plan
        .players
        .iter()
        .map(|one| spelling(plan, one, bots_file));
    let names: Vec<String> = names.collect::<Option<_>>()?;
    let mut command;
    match search {
        Search::Worst(worst) => {
            let chains = plan.chains()?;
            command = Command::new(&["worst", names.first()?]);
            command.flag("against", names.last()?);
            command.flag("seat", seat_name(chains.seat));
            command.flag("by", chains.by);
            command.flag("budget", worst.budget);
            command.flag("chains", plan.games);
        }
        Search::Tuning(tuning) => {
            let bot = [
                params::split(&names[0]).0,
                params::split(&tuning.strategy).1,
            ]
            .concat();
            let strategy = if plan.players[0].is_bot() {
                &bot
            } else {
                &tuning.strategy
            };
            command = Command::new(&["tune", strategy]);
            command.list("against", &names[1..]);
            for range in &tuning.ranges {
                if let Some(name) = &range.name {
                    command.flag(
                        "param",
                        format!("{name}={}..{}:{}", range.low, range.high, range.step),
                    );
                }
            }
            command.list("target", tuning.targets.iter().map(f64::to_string));
            if tuning.by == Objective::Margin {
                command.flag("by", "margin");
            }
            if tuning.generations() > 0 {
                command.flag("generations", tuning.generations());
            }
            command.flag("games", tuning.games);
        }
    }
    command.add_settings(plan);
    command.flag("seed", plan.seed);
    if plan.engine == Engine::Plain {
        command.flag("engine", plan.engine);
    }
    bots_file.inspect(|file| command.flag("bots", file));
    Some(command)
}
