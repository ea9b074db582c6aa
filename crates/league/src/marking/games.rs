//! One entry's games on one set of cakes, read from their run.

use super::rubric;
use crate::assessment::{BaselineScore, Score};
use crate::cake_sets::CakeSet;
use crate::error::{LeagueError, Result};
use crate::runs::Lineup;
use crate::submission::Submission;
use crate::toolchains;
use cake_game::{Seat, Spec};
use cake_plan::stats::ranking::Ranking;
use cake_plan::stats::ratio;
use cake_plan::text::units::seconds;
use cake_proto::records::Reason;
use cake_proto::{FirstForfeit, Player};
use cake_report::games::Replayer;
use cake_store::record::CellRecord;
use cake_store::{RunKey, Store};
use std::collections::BTreeMap;

/// The entry's place among a run's players. Its opponents follow.
const ENTRY: usize = 0;

pub struct Games<'a> {
    pub set: &'a CakeSet,
    pub all: Vec<Game<'a>>,
    /// The time that the games took, summed over the threads that played them.
    pub wall_seconds: f64,
    pub toolchain: Option<String>,
    /// A package for whose lack the entry forfeited.
    pub missing_package: Option<String>,
    /// Each opponent has two cells, in which the entry moves first and then second.
    cells: Vec<([usize; 2], CellRecord)>,
}

pub struct Game<'a> {
    pub index: u64,
    pub cake: &'a [i64],
    pub opponent: &'a Spec,
    /// The seat that the entry has.
    pub seat: Seat,
    pub moves: Vec<usize>,
    /// A built-in never forfeits, so this is the entry's.
    pub forfeit: Option<Reason>,
    /// A run keeps this only of each cell's first forfeit.
    pub details: Option<FirstForfeit>,
    /// The turn and the loss of each mistake, from [`rubric::mistakes`].
    pub mistakes: Vec<(usize, u64)>,
    pub regret: u64,
}

/// The entry against each of the set's opponents, from both seats.
pub fn lineup<'a>(set: &'a CakeSet, submission: &'a Submission, player: &Player) -> Lineup<'a> {
    let opponents = set.opponents.iter().map(ToString::to_string);
    let both_seats = |opponent| [[ENTRY, opponent], [opponent, ENTRY]];
    Lineup {
        set,
        players: Vec::from_iter(
            [player.clone()]
                .into_iter()
                .chain(opponents.map(Player::builtin)),
        ),
        content: submission.content().into_iter().collect(),
        pairs: (1..=set.opponents.len()).flat_map(both_seats).collect(),
        is_round_robin: false,
    }
}

impl<'a> Games<'a> {
    /// Reads the games of the complete run of a [`lineup`].
    pub fn load(set: &'a CakeSet, store: &Store, run: &RunKey) -> Result<Self> {
        let record = store.record(run)?;
        let mut all = Vec::new();
        let seatings = (set.opponents.iter()).flat_map(|one| Seat::BOTH.map(|seat| (one, seat)));
        for ((cell, sums), (opponent, seat)) in record.plan.cells().zip(&record.cells).zip(seatings)
        {
            let first_forfeit = &sums.tally.forfeits[seat.index()].first;
            let mut next = 0;
            while let Some((games, records)) = store.batch_from(run, cell.index, next)? {
                next = games.end;
                let replayer = Replayer {
                    seed: set.seed,
                    cell,
                    first_game: games.start,
                    records: &records,
                    wants_regret: false,
                };
                replayer.each::<LeagueError>(games, |played| {
                    let index = played.index;
                    let moves = played.game.moves.clone();
                    let mistakes = rubric::mistakes(played.cake, played.game.rules, seat, &moves);
                    let regret = match played.forfeit {
                        Some(_) => rubric::forfeit_regret(played.cake, played.game.rules, seat),
                        None => rubric::regret(played.cake, played.game.rules, seat, &mistakes),
                    };
                    all.extend(set.list.cakes.get(index as usize).map(|cake| Game {
                        index,
                        cake,
                        opponent,
                        seat,
                        moves,
                        forfeit: played.forfeit.as_ref().map(|forfeit| forfeit.reason),
                        details: first_forfeit.clone().filter(|first| first.game == index),
                        mistakes,
                        regret,
                    }));
                    Ok(())
                })?;
            }
        }
        let toolchain = record
            .plan
            .players
            .get(ENTRY)
            .and_then(toolchains::recorded);
        let missing_package = toolchains::missing_package(&record);
        let cells = record.plan.pairs.into_iter().zip(record.cells).collect();
        let wall_seconds = record
            .workers
            .iter()
            .map(|one| seconds(one.wall_nanos))
            .sum();
        Ok(Games {
            set,
            all,
            wall_seconds,
            toolchain,
            missing_package,
            cells,
        })
    }

    pub fn count(&self) -> u64 {
        self.all.len() as u64
    }

    pub fn forfeited(&self) -> impl Iterator<Item = &Game<'a>> {
        self.all.iter().filter(|game| game.forfeit.is_some())
    }

    pub fn forfeits_by_reason(&self) -> BTreeMap<String, u64> {
        let mut counts = BTreeMap::new();
        for reason in self.all.iter().filter_map(|game| game.forfeit) {
            *counts.entry(reason.name().to_owned()).or_default() += 1;
        }
        counts
    }

    /// The most slices on which the entry forfeited no game.
    pub fn largest_cake(&self) -> Option<usize> {
        let mut is_clean = BTreeMap::new();
        for game in &self.all {
            *is_clean.entry(game.cake.len()).or_insert(true) &= game.forfeit.is_none();
        }
        let largest = is_clean.into_iter().rfind(|&(_, is_clean)| is_clean);
        largest.map(|(slices, _)| slices)
    }

    pub fn regret_per_game(&self) -> f64 {
        let lost = self.all.iter().map(|game| u128::from(game.regret));
        lost.sum::<u128>() as f64 / self.count().max(1) as f64
    }

    pub fn cpu_seconds_per_game(&self) -> Option<f64> {
        let own = (self.cells.iter()).filter_map(|(pair, cell)| cell.seats[seat_in(pair)].plain());
        let (time, games) = own.fold((0.0, 0.0), |(time, games), timed| {
            (time + seconds(timed.cpu_nanos), games + timed.games as f64)
        });
        ratio(time, games)
    }

    pub fn score(&self) -> Score {
        score(&self.cells)
    }

    pub fn baseline_scores(&self) -> Vec<BaselineScore> {
        let of = |(baseline, cells): (&Spec, &[_])| BaselineScore {
            baseline: baseline.to_string(),
            score: score(cells),
            by_seat: [0, 1].map(|seat| score(cells.get(seat..=seat).unwrap_or_default()).value),
        };
        let opponents = self.set.opponents.iter();
        opponents.zip(self.cells.chunks(2)).map(of).collect()
    }
}

fn seat_in(pair: &[usize; 2]) -> usize {
    usize::from(pair[0] != ENTRY)
}

/// This is worked out as in a report, so the interval allows for the cells sharing their cakes.
fn score(cells: &[([usize; 2], CellRecord)]) -> Score {
    let ranking = Ranking::new(cells.iter().map(|(pair, cell)| (*pair, &cell.tally)));
    let own = ranking.standings.iter().find(|one| one.player == ENTRY);
    own.map(|own| Score::of(own.score)).unwrap_or_default()
}
