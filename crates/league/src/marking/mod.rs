//! Assesses one entry: against the baselines, and then on ever larger cakes.
//!
//! `games` reads an entry's games from their run, `rubric` turns them into points, and `examples`
//! picks what its feedback shows. `class` does this for a whole class, and `marks` writes the table.

mod class;
mod examples;
mod games;
mod marks;
pub(crate) mod rubric;
mod similarity;

pub use class::Assessments;
pub(crate) use games::{Games, lineup};
pub use marks::MarkedEntry;
pub use similarity::{Resemblance, resemblances};

use crate::assessment::{Assessment, Results, Status, Tier};
use crate::cake_sets::{CakeSet, Stage};
use crate::error::{LeagueError, Result};
use crate::league::League;
use crate::runs::{Context, GameSource, Lineup, Meter};
use crate::submission::{Refusal, Submission};
use cake_proto::Player;
use cake_runner::bots::StartError;
use cake_scheduler::Progress;
use cake_store::RunKey;
use examples::Examples;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

/// After this, no further forfeit is played again for its stderr.
const REPLAY_TIME: Duration = Duration::from_secs(3);
pub(crate) const NO_STORED_GAMES: &str =
    "the league is closed, and the store lacks its games under these rules";

/// Why an entry has no results.
pub(crate) enum Obstacle {
    Refused(Refusal),
    Error(LeagueError),
}

impl From<LeagueError> for Obstacle {
    /// One entry's failed run must not keep a class from its marks.
    fn from(error: LeagueError) -> Self {
        match error {
            LeagueError::Failed { .. } => Obstacle::Refused(Refusal::unmarked(error)),
            error => Obstacle::Error(error),
        }
    }
}

impl From<StartError> for Obstacle {
    fn from(error: StartError) -> Self {
        Obstacle::Refused(error.into())
    }
}

impl League {
    /// Plays only the games that the store lacks. An entry that cannot play is assessed too.
    pub fn assess(
        &self,
        submission: &Submission,
        stage: Stage,
        context: Context,
        on_progress: impl FnMut(&Progress),
    ) -> Result<Assessment> {
        let meter = &mut Meter {
            done: 0,
            planned: self.cake_sets(stage).games_of_an_entry(),
            on_progress,
        };
        let results = self.results(submission, stage, context, meter);
        self.stop_processes(submission);
        match results {
            Ok((results, cause)) => Ok(Assessment {
                stage,
                status: Status::Ok,
                cause,
                language: submission.language_name().map(str::to_owned),
                main: submission.main.clone(),
                points: Some(rubric::points(&self.rules, &results)),
                results: Some(results),
                contents_hash: submission.contents_hash(),
                path_at_home: submission.path_at_home.clone(),
            }),
            Err(Obstacle::Refused(refusal)) => {
                // The signal that stops this may be what ended its compiler.
                context.check_stop()?;
                Ok(submission.refused(stage, refusal))
            }
            Err(Obstacle::Error(error)) => Err(error),
        }
    }

    /// Returns the results, and what the entry did in its first forfeit.
    fn results(
        &self,
        submission: &Submission,
        stage: Stage,
        context: Context,
        meter: &mut Meter<impl FnMut(&Progress)>,
    ) -> Result<(Results, Option<String>), Obstacle> {
        let sets = self.cake_sets(stage);
        let player = self.player(submission, stage).map_err(Obstacle::Refused)?;
        let mut play = |set| self.games(set, submission, &player, context, meter);
        let mut played = vec![play(&sets.baselines)?];
        // One that finished no game would only time out again.
        let has_finished = played[0].all.iter().any(|game| game.forfeit.is_none());
        for set in sets.tiers.iter().filter(|_| has_finished) {
            let games = play(set)?;
            let is_last = games.forfeited().next().is_some();
            played.push(games);
            if is_last {
                break;
            }
        }
        let reference = |set| {
            rubric::reference_regret(&self.rules.rubric.reference, set, || context.check_stop())
        };
        let mut tiers = Vec::new();
        for games in &played[1..] {
            tiers.push(Tier {
                slices: games.set.most_slices(),
                games: games.count(),
                forfeits: games.forfeited().count() as u64,
                regret_per_game: games.regret_per_game(),
                reference_regret_per_game: reference(games.set)?,
                cpu_seconds_per_game: games.cpu_seconds_per_game(),
            });
        }
        let main = &played[0];
        let mut results = Results {
            toolchain: main.toolchain.clone(),
            games: main.count(),
            score: main.score(),
            baselines: main.baseline_scores(),
            regret_per_game: main.regret_per_game(),
            reference_regret_per_game: reference(main.set)?,
            forfeits: main.forfeits_by_reason(),
            cpu_seconds_per_game: main.cpu_seconds_per_game(),
            wall_seconds_per_game: main.wall_seconds / main.count().max(1) as f64,
            largest_cake: played.iter().filter_map(Games::largest_cake).max(),
            tiers,
            mistakes: Vec::new(),
            forfeited_games: Vec::new(),
            unusual_mistakes: Default::default(),
        };
        let mut replay_time = REPLAY_TIME;
        if stage == Stage::Final {
            results.unusual_mistakes = similarity::unusual_mistakes(main);
            // The marks must not wait for examples that nobody sees before the secret is published.
            replay_time = Duration::ZERO;
        }
        let examples = Examples {
            played: &played,
            path: &submission.path_at_home,
        };
        results.mistakes = examples.mistakes();
        results.forfeited_games =
            examples.forfeits(&player, &self.players, context.stop, replay_time);
        Ok((results, first_forfeit(&played)))
    }

    /// Finds or plays the entry's games on one set of cakes.
    pub(crate) fn games<'a>(
        &self,
        set: &'a CakeSet,
        submission: &Submission,
        player: &Player,
        context: Context,
        meter: &mut Meter<impl FnMut(&Progress)>,
    ) -> Result<Games<'a>, Obstacle> {
        context.check_stop()?;
        let lineup = lineup(set, submission, player);
        let is_played_here = context.source == GameSource::Current;
        let run = match self.finished_run(&lineup, context)? {
            Some(run) => run,
            None if is_played_here => {
                self.start_and_play(submission, player, &lineup, context, meter)?
            }
            None => return Err(Obstacle::Refused(Refusal::unmarked(NO_STORED_GAMES))),
        };
        meter.done += set.games_of_an_entry();
        let mut games = Games::load(set, context.store, &run)?;
        match games.missing_package.take().filter(|_| is_played_here) {
            Some(package) => Err(StartError::MissingPackage(package).into()),
            None => Ok(games),
        }
    }

    /// An entry that does not start gets no run, so nothing is stored against it.
    fn start_and_play(
        &self,
        submission: &Submission,
        player: &Player,
        lineup: &Lineup,
        context: Context,
        meter: &mut Meter<impl FnMut(&Progress)>,
    ) -> Result<RunKey, Obstacle> {
        let executor = context.supervisor.executor();
        let try_start = || executor.try_start(player, &self.players.registry(), context.stop);
        let has_started = &submission.has_started;
        let was_tried = !has_started.load(Relaxed) && try_start().transpose()?.is_some();
        has_started.fetch_or(was_tried, Relaxed);
        let played = self.play(lineup, context, |progress| meter.tell(progress));
        if !was_tried && matches!(played, Err(LeagueError::Failed { .. })) {
            // It was not tried just before the run, as when no worker was there. A try can tell why that failed.
            try_start().transpose()?;
        }
        Ok(played?)
    }
}

fn first_forfeit(played: &[Games]) -> Option<String> {
    played.iter().flat_map(Games::forfeited).find_map(|game| {
        let details = game.details.as_ref()?;
        let slices = game.cake.len();
        Some(format!(
            "{} on {slices} slices: it {}",
            details.reason, details.detail
        ))
    })
}
