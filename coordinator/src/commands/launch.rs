//! What `submit`, `duel` and `resume` share: storing a run, playing it, and saying how it ended.

use super::Context;
use super::report::{ReportArgs, ReportOutput};
use crate::advice;
use crate::args::executor::ExecutorArgs;
use crate::failure::{Exit, Failure, Result};
use crate::progress::ProgressDisplay;
use crate::signals::Signals;
use cake_experiment::plan::{Plan, StopRule};
use cake_experiment::players::PlayerResolver;
use cake_experiment::report::escape::shell_word;
use cake_experiment::report::units::counted;
use cake_experiment::store::{RunKey, Store, StoreError};
use cake_experiment::{Error, Executor, Outcome, Run, RunOptions, reuse};
use std::sync::Arc;

#[derive(clap::Args)]
pub struct StartArgs {
    /// Take over the games that this run has played already
    #[arg(long, value_name = "RUN", help_heading = "What to play")]
    reuse: Option<String>,
    #[command(flatten)]
    executor: ExecutorArgs,
    #[command(flatten)]
    report: ReportArgs,
    /// A name for the run, shown by `runs` and in reports
    #[arg(long, value_name = "TEXT")]
    label: Option<String>,
    /// Only check the grid, list its cells, and estimate its time from a short sample
    #[arg(long, help_heading = "What to play")]
    dry_run: bool,
}

impl StartArgs {
    pub fn checked_output(&self, context: &Context) -> Result<ReportOutput> {
        self.report.checked(context)
    }
}

/// Nothing is stored until all else has been checked.
pub fn start(
    plan: Plan,
    resolver: &PlayerResolver,
    args: &StartArgs,
    output: &ReportOutput,
    context: &Context,
) -> Result<()> {
    advice::players::warn_of_unplayed(resolver);
    let place = args.executor.place(&plan)?;
    if args.dry_run {
        return super::dry_run::run(
            &plan,
            resolver,
            args.executor.threads(),
            output.format,
            &output.destination,
        );
    }
    if plan.duel().is_some() && args.reuse.is_some() {
        return Err(Failure::bad_input(
            "a duel plays its cakes from both seats at once, so it cannot take --reuse",
        ));
    }
    let store = context.store.create()?;
    let mut options = RunOptions::default();
    options.label.clone_from(&args.label);
    if let Some(earlier) = &args.reuse {
        options.reuse =
            Some(reuse::find(&store, earlier, &plan).inspect(advice::store::tell_reuse)?);
    }
    let launch = Launch::new(&store, args.executor.start(place, &context.store)?)?;
    let (cells, games) = (
        plan.cell_count() as u64,
        plan.cells().map(|cell| cell.games).sum(),
    );
    let at_most = if plan.stop == StopRule::AllGames {
        ""
    } else {
        "at most "
    };
    let run =
        Run::create(&store, plan, resolver, options).map_err(|error| launch.failure(error))?;
    tracing::info!(
        "run {}: {}, {at_most}{}",
        run.key().id,
        counted(cells, "cell"),
        counted(games, "game")
    );
    launch.play(run, &args.executor, output, context)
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
        let mut display = ProgressDisplay::new(run.summary().games_done, context.may_draw);
        let outcome = run.play(&executor, &signals.stop_token(), |progress| {
            display.show(progress)
        });
        let signal = signals.exit();
        drop((display, executor, signals));
        let (id, resume) = (&key.id, resume_command(&key, args, context));
        let unfinished = |exit, how: &str| {
            Err(Failure::new(
                exit,
                format!("run {id} {how}. To go on:\n  {resume}"),
            ))
        };
        match outcome.map_err(Failure::from) {
            Ok(Outcome::Complete) => output.write(store, &key).map_err(|failure| Failure {
                message: format!(
                    "{failure}; the run is safe, and `coordinator report {id}` shows it"
                ),
                ..failure
            }),
            Ok(Outcome::Failed(cause)) => unfinished(
                Exit::Failed,
                &format!("failed: {cause}{}", advice::runs::for_cause(&cause)),
            ),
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
