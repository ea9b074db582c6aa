//! Follows a run to its end, and then writes its report or says how to go on with it.

use crate::args::place::PlaceArgs;
use crate::args::report::ReportOutput;
use crate::context::Context;
use crate::failure::{Exit, Failure, Result};
use crate::progress::ProgressDisplay;
use crate::signals::Signals;
use cake_experiment::runs::{Ending, Runs, RunsError, StartedRun};
use cake_plan::tuner::CANNOT_TUNE;

pub struct Follower<'a> {
    pub runs: &'a dyn Runs,
    pub signals: &'a Signals,
    pub place: &'a PlaceArgs,
    pub output: &'a ReportOutput,
    pub context: &'a Context,
}

impl Follower<'_> {
    pub fn follow(&self, run: StartedRun) -> Result<()> {
        let id = run.id.clone();
        let is_duel = run.is_duel;
        let mut display = ProgressDisplay::new(self.context.may_draw);
        let outcome = run.follow(&mut |update| display.show(update));
        drop(display);
        self.signals.release();
        let Err(error) = outcome else {
            return self.output.write(self.runs, &id).map_err(|failure| {
                failure.followed_by(format!(
                    "; the run is safe, and `coordinator report {id}` shows it"
                ))
            });
        };
        // A duel has no fixed end, so whoever cancels one still wants to see how it stands.
        if is_duel
            && matches!(
                &error,
                RunsError::Unfinished {
                    ending: Ending::Cancelled,
                    ..
                }
            )
        {
            self.output.write(self.runs, &id)?;
        }
        Err(self.failure(error))
    }

    /// Words an error of starting or following a run, with the commands to type next.
    pub fn failure(&self, error: RunsError) -> Failure {
        let advice = self.next_commands(&error);
        let mut failure = Failure::from(error).followed_by(advice);
        if failure.exit == Exit::Interrupted {
            failure.exit = self.signals.exit();
        }
        failure
    }

    fn next_commands(&self, error: &RunsError) -> String {
        let command = |words: &str| self.context.command(words);
        match error {
            RunsError::StoppedBeforeAnswer => {
                format!(", and then this lists it:\n  {}", command("runs"))
            }
            RunsError::Unfinished {
                ending: Ending::Failed(cause),
                ..
            } if cause.starts_with(CANNOT_TUNE) => String::new(),
            RunsError::Unfinished { run, ending } => {
                let resume = command(&format!("resume {run}"));
                if let Ending::GoesOn { .. } = ending {
                    let cancel = command(&format!("cancel {run}"));
                    format!(". To wait for it again, or to stop it:\n  {resume}\n  {cancel}")
                } else if self.place.names_broker() {
                    // The address may hold a password, so it is not repeated.
                    format!(". To go on:\n  {resume} --broker URL")
                } else {
                    format!(". To go on:\n  {resume}")
                }
            }
            _ => String::new(),
        }
    }
}
