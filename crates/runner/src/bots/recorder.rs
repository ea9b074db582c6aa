//! Collects the results, records and costs of a matchup with bots.

use super::contestant::{BotCost, BotError, Forfeit};
use crate::interrupt::AbandonFlag;
use crate::matchup::{PlayedSide, add_regret};
use crate::measure::{RecordedGame, Stopwatch, replay_strategy};
use cake_game::{Engine, Game, GameRegret, Seat, Shape, Spec, search};
use cake_proto::records::{GameRecord, Reason};
use cake_proto::{FirstForfeit, Job, Side, Timed};

/// With the largest game on top of this, records stay under 4 MiB.
const FULL_RECORDS_BYTES: usize = 5 << 19;
/// Sampled games are kept until they hold this many slices, and then timed together.
const SAMPLE_BLOCK_SLICES: usize = 16_384;

pub struct Recorder<'a> {
    job: &'a Job,
    shape: Shape,
    /// The strategies of the seats that built-ins take.
    specs: [Option<Spec>; 2],
    abandon: &'a AbandonFlag,
    played: PlayedSide,
    stopwatch: Stopwatch,
    sample: Vec<RecordedGame>,
    sample_slices: usize,
    /// The games in which each seat was asked for a move: its CPU time is averaged over these.
    asked: [u64; 2],
}

impl<'a> Recorder<'a> {
    pub fn new(
        job: &'a Job,
        shape: Shape,
        specs: [Option<Spec>; 2],
        abandon: &'a AbandonFlag,
    ) -> Self {
        let side = Side {
            engine: Engine::Plain.to_string(),
            ..Side::default()
        };
        let played = PlayedSide {
            side,
            ..PlayedSide::default()
        };
        Recorder {
            job,
            shape,
            specs,
            abandon,
            played,
            stopwatch: Stopwatch::start(),
            sample: Vec::new(),
            sample_slices: 0,
            asked: [0; 2],
        }
    }

    pub fn add(
        &mut self,
        index: u64,
        cake: Vec<i64>,
        game: Game,
        forfeit: Option<Forfeit>,
    ) -> Result<(), BotError> {
        let side = &mut self.played.side;
        let record = GameRecord {
            ring: self.shape == Shape::Ring,
            slices: cake.len(),
            moves: game.moves,
            forfeit: forfeit.as_ref().map(|forfeit| forfeit.reason),
        };
        record.write(&mut side.records);
        let turns = record.moves.len()
            + usize::from(
                record
                    .forfeit
                    .is_some_and(|reason| reason != Reason::Skipped),
            );
        self.asked
            .iter_mut()
            .take(turns)
            .for_each(|games| *games += 1);
        let before = 2 * side.tally.wins + side.tally.draws;
        match forfeit {
            Some(Forfeit {
                reason,
                detail,
                stderr_tail,
            }) => {
                side.tally.add_forfeit(
                    record.moves.len() % 2,
                    FirstForfeit {
                        game: index,
                        reason: reason.name().to_owned(),
                        detail,
                        stderr_tail,
                    },
                );
            }
            None => side.tally.add_game(index, game.totals),
        }
        if self.job.is_mirrored() {
            self.played
                .half_points
                .push((2 * side.tally.wins + side.tally.draws - before) as u8);
            self.played.margins.push(match record.forfeit_by() {
                Some((seat, _)) => [-1, 1][seat] * search::weight(&cake),
                None => game.totals[0] - game.totals[1],
            });
        }
        if record.forfeit.is_none() {
            self.analyse(RecordedGame {
                index,
                cake,
                game: Game {
                    moves: record.moves,
                    ..game
                },
            })?;
        }
        Ok(())
    }

    /// Works out regret and the cost sample. Neither counts as playing time.
    fn analyse(&mut self, finished: RecordedGame) -> Result<(), BotError> {
        let is_sampled =
            finished.index < self.job.cost_games && self.specs.iter().any(Option::is_some);
        if self.job.regret {
            self.count_playing_time();
            let regret = GameRegret::of(&finished.cake, self.shape, &finished.game.moves);
            add_regret(&mut self.played.side, finished.index, &regret);
            self.stopwatch.lap();
        }
        if is_sampled {
            self.sample_slices += finished.cake.len();
            self.sample.push(finished);
        }
        if self.sample_slices >= SAMPLE_BLOCK_SLICES {
            self.time_builtins()?;
        }
        Ok(())
    }

    /// Reading the clock costs as much as a quick game, so it is read only before other work.
    fn count_playing_time(&mut self) {
        self.played.side.play_nanos += self.stopwatch.lap();
    }

    fn time_builtins(&mut self) -> Result<(), BotError> {
        self.count_playing_time();
        let sample = std::mem::take(&mut self.sample);
        self.sample_slices = 0;
        let most_slices = sample.iter().map(|game| game.cake.len()).max();
        for (spec, seat) in self.specs.iter().zip(Seat::BOTH) {
            if let Some(spec) = spec
                && let Some(slices) = most_slices
            {
                let strategy = self.abandon.build(spec, slices);
                let cost =
                    replay_strategy(strategy, spec, seat, self.shape, self.job.seed, &sample)?;
                self.played.side.seats[seat.index()].merge(&cost);
            }
        }
        self.stopwatch.lap();
        Ok(())
    }

    pub fn is_full(&self) -> bool {
        self.played.side.records.len() >= FULL_RECORDS_BYTES
    }

    /// A bot is measured in every game, as that costs nothing beside its moves.
    pub fn charge_bot(&mut self, seat: Seat, used: BotCost) {
        let timed = Timed {
            games: self.asked[seat.index()],
            cpu_nanos: used.playing.as_nanos() as u64,
        };
        let cost = &mut self.played.side.seats[seat.index()];
        cost.charge(Engine::Plain.name(), timed);
        cost.peak_bytes = used.peak_bytes;
    }

    pub fn charge_children(&mut self, used: BotCost) {
        self.played.child_cpu_nanos += (used.playing + used.starting).as_nanos() as u64;
        self.played.warm_up_nanos += used.warm_up.as_nanos() as u64;
    }

    pub fn finish(mut self) -> Result<PlayedSide, BotError> {
        self.time_builtins()?;
        if self.job.regret {
            // A run with regret reports it even if every game was forfeited.
            self.played.side.tally.regret.get_or_insert_default();
        }
        Ok(self.played)
    }
}
