//! Assesses one entry: against the baselines, and then on ever larger cakes.
//!
//! `games` reads an entry's games from their run, `rubric` turns them into points, and `examples`
//! picks what its feedback shows. `class` does this for a whole class, and `marks` writes the table.

mod class;
mod examples;
mod games;
mod marks;
mod rubric;
mod similarity;

pub use class::Assessments;
pub(crate) use games::lineup;
pub use marks::MarkedEntry;
pub use similarity::{Resemblance, resemblances};

use crate::assessment::{Assessment, Points, Results, Status, Tier};
use crate::cake_sets::{CakeSet, Stage};
use crate::error::{LeagueError, Result};
use crate::league::League;
use crate::runs::{Context, Meter};
use crate::submission::{Refusal, Submission};
use cake_proto::Player;
use cake_scheduler::Progress;
use examples::Examples;
use games::Games;

/// Why an entry has no results.
enum Obstacle {
    Refused(Refusal),
    Error(LeagueError),
}

impl From<LeagueError> for Obstacle {
    /// One entry's failed run must not keep a class from its marks.
    fn from(error: LeagueError) -> Self {
        match error {
            LeagueError::Failed { .. } => Obstacle::Refused(Refusal {
                status: Status::Unmarked,
                cause: error.to_string(),
            }),
            error => Obstacle::Error(error),
        }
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
        let (status, cause, results) = match self.results(submission, stage, context, meter) {
            Ok((results, cause)) => (Status::Ok, cause, Some(results)),
            Err(Obstacle::Refused(Refusal { status, cause })) => {
                // The signal that stops this may be what ended its compiler.
                context.check_stop()?;
                (status, Some(cause), None)
            }
            Err(Obstacle::Error(error)) => return Err(error),
        };
        let points = match &results {
            Some(results) => Some(rubric::points(&self.rules, results)),
            None => (status != Status::Unmarked).then(Points::default),
        };
        Ok(Assessment {
            stage,
            status,
            cause,
            language: submission.language_name().map(str::to_owned),
            points,
            results,
            contents_hash: submission.contents_hash(),
            path_at_home: submission.path_at_home.clone(),
        })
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
        let reference = |set| rubric::reference_regret(&self.rules.rubric.reference, set, context);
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
        match stage {
            Stage::Final => results.unusual_mistakes = similarity::unusual_mistakes(main),
            Stage::Practice => {
                let examples = Examples {
                    played: &played,
                    path: &submission.path_at_home,
                };
                results.mistakes = examples.mistakes();
                results.forfeited_games = examples.forfeits(&player, &self.players, context.stop);
            }
        }
        Ok((results, first_forfeit(&played)))
    }

    fn games<'a>(
        &self,
        set: &'a CakeSet,
        submission: &Submission,
        player: &Player,
        context: Context,
        meter: &mut Meter<impl FnMut(&Progress)>,
    ) -> Result<Games<'a>, Obstacle> {
        context.check_stop()?;
        let lineup = lineup(set, submission, player);
        let run = match self.finished_run(&lineup, context.store)? {
            Some(run) => run,
            None => {
                (self.try_start(submission, player)).map_err(Obstacle::Refused)?;
                self.play(&lineup, context, |progress| meter.tell(progress))?
            }
        };
        meter.done += set.games_of_an_entry();
        Ok(Games::load(set, context.store, &run)?)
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
