//! Collects the results, records and costs of a matchup with bots.

use super::contestant::{BotCost, Forfeit};
use crate::matchup::{PlayedSide, add_regret};
use crate::measure::Stopwatch;
use cake_game::{Engine, Game, GameRegret, Seat, Shape};
use cake_proto::records::{GameRecord, Reason};
use cake_proto::{FirstForfeit, Job, Side, Timed};

/// With the largest game on top of this, records stay under 4 MiB.
const FULL_RECORDS_BYTES: usize = 5 << 19;

pub struct Recorder<'a> {
    job: &'a Job,
    played: PlayedSide,
    stopwatch: Stopwatch,
    /// The games in which each seat was asked for a move: its CPU time is averaged over these.
    asked: [u64; 2],
}

impl<'a> Recorder<'a> {
    pub fn new(job: &'a Job) -> Self {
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
            played,
            stopwatch: Stopwatch::start(),
            asked: [0; 2],
        }
    }

    pub fn add(&mut self, index: u64, cake: &[i64], game: Game, forfeit: Option<Forfeit>) {
        let side = &mut self.played.side;
        let rules = game.rules;
        let points = game.points();
        let seat_to_move = game.turn();
        let record = GameRecord {
            ring: rules.shape == Shape::Ring,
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
        for (games, seat) in self.asked.iter_mut().zip(Seat::BOTH) {
            *games += u64::from(rules.turns.next(seat, 0) < turns);
        }
        let before = 2 * side.tally.wins + side.tally.draws;
        match forfeit {
            Some(Forfeit {
                reason,
                detail,
                stderr_tail,
            }) => {
                side.tally.add_forfeit(
                    seat_to_move.index(),
                    FirstForfeit {
                        game: index,
                        reason: reason.name().to_owned(),
                        detail,
                        stderr_tail,
                    },
                );
            }
            None => side.tally.add_game(index, points),
        }
        if self.job.scores_each_cake() {
            self.played
                .half_points
                .push((2 * side.tally.wins + side.tally.draws - before) as u8);
            self.played.margins.push(match record.forfeit {
                Some(_) => rules.forfeit_margin(cake, seat_to_move),
                None => rules.margin(game.totals),
            });
        }
        if self.job.regret && record.forfeit.is_none() {
            // Working out regret does not count as playing time.
            self.count_playing_time();
            let regret = GameRegret::of(cake, rules, &record.moves);
            add_regret(&mut self.played.side, index, &regret);
            self.stopwatch.lap();
        }
    }

    /// Reading the clock costs as much as a quick game, so it is read only before other work.
    fn count_playing_time(&mut self) {
        self.played.side.play_nanos += self.stopwatch.lap();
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

    /// Adds what a bot has used outside this thread.
    pub fn charge_children(&mut self, used: BotCost) {
        self.played.side.play_nanos += used.playing.as_nanos() as u64;
        self.played.child_cpu_nanos += (used.playing + used.starting).as_nanos() as u64;
        self.played.warm_up_nanos += used.warm_up.as_nanos() as u64;
    }

    pub fn finish(mut self) -> PlayedSide {
        self.count_playing_time();
        if self.job.regret {
            // A run with regret reports it even if every game was forfeited.
            self.played.side.tally.regret.get_or_insert_default();
        }
        self.played
    }
}
