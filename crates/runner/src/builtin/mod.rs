//! Plays a matchup of two built-in strategies, on the best engine that it allows.

mod estimate;
mod plain;
mod sample;
mod vector;

pub use estimate::{default_cost_games, estimated_game_nanos, is_quicker_in_lanes, is_tiny_batch};

use crate::error::JobError;
use crate::interrupt::AbandonFlag;
use crate::matchup::{CakeSource, Matchup, PlayedSide, add_regret};
use crate::measure::Stopwatch;
use cake_game::{Engine, InputError, Outcomes, Spec, Strategy, VectorEngine, has_vector_form};
use cake_proto::{Job, Player, Side};
use std::borrow::Cow;
use std::ops::Range;

/// A step is the games between two calls of `should_stop`, and takes about this long.
const STEP_NANOS: f64 = 2e6;

struct CheckedMatchup<'a> {
    players: [Spec; 2],
    cakes: CakeSource<'a>,
    most_slices: usize,
    job: &'a Job,
    abandon: &'a AbandonFlag,
}

/// Plays the matchup's games, or the first of them if it is told to stop.
pub fn play(matchup: &Matchup) -> Result<PlayedSide, JobError> {
    let checked = CheckedMatchup::of(matchup)?;
    let mut lanes =
        checked.vector_engine(&matchup.job.engine, matchup.games.end - matchup.games.start)?;
    let engine = lanes.as_ref().map_or(Engine::Plain, VectorEngine::engine);
    let mut played = PlayedSide::default();
    played.side.engine = engine.to_string();
    let mut next = matchup.games.start;
    loop {
        let games = checked.next_step(next..matchup.games.end, engine);
        let side = &mut played.side;
        let outcomes = checked.play(lanes.as_mut(), games.clone(), side)?;
        record(
            &mut played,
            games.start,
            &outcomes.points(checked.cakes.rules()),
            matchup.job.scores_each_cake(),
        );
        for (game, regret) in games.clone().zip(&outcomes.regrets) {
            add_regret(&mut played.side, game, regret);
        }
        next = games.end;
        if next == matchup.games.end || matchup.interrupt.is_due() {
            return Ok(played);
        }
    }
}

fn record(played: &mut PlayedSide, first_game: u64, points: &[[i64; 2]], keeps_each: bool) {
    let side = &mut played.side;
    let mut stopwatch = Stopwatch::start();
    side.tally.add_games(first_game, points);
    if keeps_each {
        let margins = points.iter().map(|[first, second]| first - second);
        let half_points = margins.clone().map(|margin| (margin.signum() + 1) as u8);
        played.half_points.extend(half_points);
        played.margins.extend(margins);
    }
    side.play_nanos += stopwatch.lap();
}

impl<'a> CheckedMatchup<'a> {
    fn of(matchup: &'a Matchup<'a>) -> Result<Self, JobError> {
        let cakes = matchup.cakes()?;
        let most_slices = cakes.most_slices();
        let spec_of = |player: &Player| {
            if player.is_bot() {
                return Err(JobError::NotBuiltin(player.to_string()));
            }
            let spec: Spec = player.name.parse()?;
            Ok(spec.checked(cakes.rules(), most_slices)?)
        };
        let [first, second] = matchup.players;
        Ok(CheckedMatchup {
            players: [spec_of(first)?, spec_of(second)?],
            cakes,
            most_slices,
            job: matchup.job,
            abandon: &matchup.interrupt.abandon,
        })
    }

    fn build(&self, spec: &Spec) -> Box<dyn Strategy> {
        self.abandon.build(spec, self.most_slices)
    }

    fn vector_engine(&self, name: &str, games: u64) -> Result<Option<VectorEngine>, InputError> {
        let asked: Engine = name.parse()?;
        let engine = asked.resolve()?;
        let [first, second] = &self.players;
        let wasteful = asked == Engine::Auto
            && estimate::too_few_for_lanes(first, second, self.most_slices, games);
        (engine != Engine::Plain && !wasteful && has_vector_form(first, second, self.most_slices))
            .then(|| VectorEngine::new(engine, [first, second], self.job.seed, self.job.regret))
            .transpose()
    }

    fn games_per_step(&self, engine: Engine) -> u64 {
        let [first, second] = &self.players;
        let mut nanos = estimated_game_nanos(first, second, self.most_slices, engine);
        if engine != Engine::Plain {
            let full = VectorEngine::games_at_once(self.most_slices) as u64;
            // Listed cakes of many sizes fill lanes only if many are sorted at once.
            let listed = matches!(self.cakes, CakeSource::Listed { .. });
            return full.max(if listed {
                (4.0 * STEP_NANOS / nanos) as u64
            } else {
                0
            });
        }
        let rules = self.cakes.rules();
        nanos += rules.head_start_nanos(self.most_slices);
        if self.job.regret {
            nanos += rules.solver_nanos(self.most_slices);
        }
        ((STEP_NANOS / nanos) as u64).clamp(1, plain::MAX_RECORDED_GAMES)
    }

    /// Takes one step from the front of `games`. It holds no more of the cost sample than the
    /// plain engine plays in a step.
    fn next_step(&self, games: Range<u64>, engine: Engine) -> Range<u64> {
        let end = games.start.saturating_add(self.games_per_step(engine));
        let step = games.start..games.end.min(end);
        let most_sampled = self.games_per_step(Engine::Plain) as usize;
        let left_out = self.job.sampled_among(step.clone()).nth(most_sampled);
        step.start..left_out.unwrap_or(step.end)
    }

    /// Plays one step, and charges its costs to `side`.
    fn play<'e>(
        &self,
        lanes: Option<&'e mut VectorEngine>,
        games: Range<u64>,
        side: &mut Side,
    ) -> Result<Cow<'e, Outcomes>, JobError> {
        let sampled = match &Vec::from_iter(self.job.sampled_among(games.clone()))[..] {
            [] => plain::Step::default(),
            sampled => sample::play(self, sampled, &mut side.seats)?,
        };
        let Some(lanes) = lanes else {
            let played = plain::play_rest(self, games, sampled)?;
            side.play_nanos += played.nanos;
            return Ok(Cow::Owned(played.outcomes(self)));
        };
        let outcomes = vector::play(self, lanes, games.clone(), side)?;
        sampled.confirm(games.start, &outcomes.totals, &side.engine)?;
        Ok(outcomes)
    }
}
