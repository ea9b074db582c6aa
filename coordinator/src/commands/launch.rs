//! What the commands that play a run share: storing a run, playing it, and saying how it ended.

use super::Context;
use super::dry_run::{DryRun, size_of};
use super::report::{ReportArgs, ReportOutput};
use crate::advice::{self, Notice};
use crate::args::executor::ExecutorArgs;
use crate::embedded;
use crate::failure::{Exit, Failure, Result};
use crate::progress::ProgressDisplay;
use crate::signals::Signals;
use cake_experiment::estimate::Estimate;
use cake_experiment::plan::Plan;
use cake_experiment::players::PlayerResolver;
use cake_experiment::report::escape::shell_word;
use cake_experiment::store::{RunKey, Store, StoreError};
use cake_experiment::{Error, Executor, Outcome, Run, RunOptions, reuse};
use std::sync::Arc;

#[derive(clap::Args)]
pub struct StartArgs {
    /// Take over the games that this run has played already
    #[arg(long, value_name = "RUN", help_heading = "What to play")]
    pub reuse: Option<String>,
    #[command(flatten)]
    pub executor: ExecutorArgs,
    #[command(flatten)]
    pub report: ReportArgs,
    /// A name for the run, shown by `runs` and in reports
    #[arg(long, value_name = "TEXT")]
    pub label: Option<String>,
    /// Only check the grid, list its cells, and estimate its time from a short sample
    #[arg(long, help_heading = "What to play")]
    pub dry_run: bool,
    /// With --server, print the run's id and link, and do not wait for it
    #[arg(long, conflicts_with_all = ["dry_run", "output"], help_heading = "Where to play")]
    pub detach: bool,
}

impl StartArgs {
    pub fn checked_output(&self, context: &Context) -> Result<ReportOutput> {
        if self.detach {
            return Err(Failure::at_flag(
                "detach",
                "only a service goes on without this command; give --server URL",
            ));
        }
        self.report.checked(context)
    }
}

/// Nothing is stored until all else has been checked.
pub fn start(
    plan: Plan,
    resolver: &PlayerResolver,
    is_private: bool,
    args: &StartArgs,
    output: &ReportOutput,
    context: &Context,
) -> Result<()> {
    advice::players::warn_of_unplayed(resolver);
    let place = args.executor.place(&plan)?;
    if args.dry_run {
        let estimate = Estimate::of(&plan, resolver)?;
        let dry_run = DryRun::new(&plan, &estimate, args.executor.threads());
        return (output.destination).write(&dry_run.render(&plan, output.format));
    }
    check_reuse(&plan, args.reuse.as_deref())?;
    let store = context.store.create()?;
    let mut options = RunOptions::default();
    (options.label, options.is_private) = (args.label.clone(), is_private);
    if let Some(earlier) = &args.reuse {
        let found = reuse::find(&store, earlier, &plan)?;
        advice::store::of_reuse(&found)
            .iter()
            .for_each(Notice::tell);
        options.reuse = Some(found);
    }
    let launch = Launch::new(&store, args.executor.start(place, &context.store)?)?;
    let size = size_of(&plan);
    let run =
        Run::create(&store, plan, resolver, options).map_err(|error| launch.failure(error))?;
    tracing::info!("run {}: {size}", run.key().id);
    launch.play(run, &args.executor, output, context)
}

pub fn check_reuse(plan: &Plan, reuse: Option<&str>) -> Result<()> {
    match plan.duel().and(reuse) {
        Some(_) => Err(Failure::bad_input(
            "a duel plays its cakes from both seats at once, so it cannot take --reuse",
        )),
        None => Ok(()),
    }
}

/// For a run that did not become complete. `resume` is the command that goes on with it.
pub fn unfinished(id: &str, exit: Exit, how: &str, resume: &str) -> Failure {
    let advice = format!(". To go on:\n  {resume}");
    Failure::new(
        exit,
        embedded::with_commands(format!("run {id} {how}"), &advice),
    )
}

pub fn failed_by(cause: &str) -> String {
    format!("failed: {cause}{}", advice::runs::for_cause(cause))
}

/// For a complete run whose report could not be written.
pub fn unreported(id: &str, failure: Failure) -> Failure {
    Failure {
        message: format!("{failure}; the run is safe, and `coordinator report {id}` shows it"),
        ..failure
    }
}

/// An executor that is ready, with signals held back.
pub struct Launch<'a> {
    store: &'a Store,
    executor: Arc<Executor>,
    signals: Signals,
}

impl<'a> Launch<'a> {
    pub fn new(store: &'a Store, executor: Arc<Executor>) -> Result<Self> {
        let signals = Signals::hold()?;
        store.set_stop_token(signals.stop_token());
        Ok(Launch {
            store,
            executor,
            signals,
        })
    }

    fn failure(&self, error: Error) -> Failure {
        match error {
            Error::Store(StoreError::Stopped) => Failure::new(self.signals.exit(), error),
            _ => error.into(),
        }
    }

    pub fn play(
        self,
        run: Run,
        args: &ExecutorArgs,
        output: &ReportOutput,
        context: &Context,
    ) -> Result<()> {
        let Launch {
            store,
            executor,
            signals,
        } = self;
        let (key, is_duel) = (run.key().clone(), run.plan().duel().is_some());
        embedded::tell_run(&key.id);
        let mut display = ProgressDisplay::new(run.summary().games_done, context.may_draw);
        let outcome = run.play(&executor, &signals.stop_token(), |progress| {
            display.show(progress)
        });
        let signal = signals.exit();
        drop((display, executor, signals));
        let (id, resume) = (&key.id, resume_command(&key, args, context));
        let unfinished = |exit, how: &str| Err(unfinished(id, exit, how, &resume));
        match outcome.map_err(Failure::from) {
            Ok(Outcome::Complete) => output
                .write(store, &key)
                .map_err(|failure| unreported(id, failure)),
            Ok(Outcome::Failed(cause)) => unfinished(Exit::Failed, &failed_by(&cause)),
            Ok(Outcome::Cancelled) => {
                if is_duel {
                    output.write(store, &key)?;
                }
                unfinished(Exit::Failed, "was cancelled")
            }
            Ok(_) => unfinished(signal, "was interrupted, and what it had recorded is kept"),
            Err(failure) => unfinished(failure.exit, &format!("stopped: {failure}")),
        }
    }
}

fn resume_command(run: &RunKey, args: &ExecutorArgs, context: &Context) -> String {
    let mut command = format!("coordinator resume {}", run.id);
    if let Some(path) = context.store.named() {
        command += &format!(" --db {}", shell_word(&path.to_string_lossy()));
    }
    if args.names_broker() {
        command += " --broker URL";
    }
    command
}
