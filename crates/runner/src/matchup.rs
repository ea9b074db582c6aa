//! One side of a job: who plays whom, on which cakes, and until when.

use cake_game::{CakeKind, GameRegret, InputError, Shape, check_cake};
use cake_proto::{Cakes, Details, Job, NotableGame, Player, Side, Tally};
use std::ops::Range;

pub struct Matchup<'a> {
    pub job: &'a Job,
    /// The job's players, swapped for the second side of a mirrored job.
    pub players: [&'a Player; 2],
    /// Begins where the ticket's range does.
    pub games: Range<u64>,
    /// Asked every few milliseconds, between games. Once it says so, the games played so far, at
    /// least one, are the result.
    pub should_stop: &'a dyn Fn() -> bool,
}

#[derive(Default)]
pub struct MatchupResult {
    pub side: Side,
    /// For a mirrored job, the first seat's half points in each game; else empty.
    pub half_points: Vec<u8>,
    /// CPU time of bot processes, which the thread's own clock does not see.
    pub child_cpu_nanos: u64,
    /// Wall time of starting bot processes for the first game.
    pub warm_up_nanos: u64,
}

/// A result, and what its released type has no field for.
#[derive(Default)]
pub(crate) struct PlayedSide {
    pub result: MatchupResult,
    pub details: Details,
    /// For a mirrored job, the first seat's margin in each game, as
    /// [`PairedMargins`](cake_proto::PairedMargins) counts it; else empty.
    pub margins: Vec<i64>,
}

/// The cakes of a job, checked.
#[derive(Clone, Copy, Debug)]
pub enum CakeSource<'a> {
    Generated {
        kind: CakeKind,
        seed: u64,
    },
    Listed {
        shape: Shape,
        first_game: u64,
        cakes: &'a [Vec<i64>],
    },
}

impl<'a> Matchup<'a> {
    /// Checks the job's cakes and this matchup's range, as a job from the network may be nonsense.
    pub fn cakes(&self) -> Result<CakeSource<'a>, String> {
        let (job, games) = (self.job, &self.games);
        let ticket = &job.ticket.games;
        if games.is_empty() || games.start < ticket.start || games.end > ticket.end {
            return Err(format!(
                "games {games:?} are not a part of the batch's {ticket:?}"
            ));
        }
        let source = CakeSource::of(job).map_err(|error| error.to_string())?;
        match source {
            CakeSource::Listed { cakes, .. } if cakes.len() as u64 != ticket.end - ticket.start => {
                Err(format!(
                    "the batch lists {} cakes for games {ticket:?}",
                    cakes.len()
                ))
            }
            _ => Ok(source),
        }
    }
}

impl<'a> CakeSource<'a> {
    fn of(job: &'a Job) -> Result<Self, InputError> {
        let shape = job.shape.parse()?;
        Ok(match &job.cakes {
            Cakes::Generated { slices, values } => {
                let kind = CakeKind::new(shape, *slices as usize, values.parse()?)?;
                CakeSource::Generated {
                    kind,
                    seed: job.seed,
                }
            }
            Cakes::Listed(cakes) => {
                cakes.iter().try_for_each(|cake| check_cake(cake))?;
                CakeSource::Listed {
                    shape,
                    first_game: job.ticket.games.start,
                    cakes,
                }
            }
        })
    }

    pub fn shape(&self) -> Shape {
        match self {
            CakeSource::Generated { kind, .. } => kind.shape(),
            CakeSource::Listed { shape, .. } => *shape,
        }
    }

    /// `game` must be one of the matchup's.
    pub fn cake(&self, game: u64) -> Vec<i64> {
        match self {
            CakeSource::Generated { kind, seed } => kind.cake(*seed, game),
            CakeSource::Listed {
                first_game, cakes, ..
            } => cakes[(game - first_game) as usize].clone(),
        }
    }

    /// The size of the largest cake.
    pub fn most_slices(&self) -> usize {
        match self {
            CakeSource::Generated { kind, .. } => kind.slices(),
            CakeSource::Listed { cakes, .. } => cakes.iter().map(Vec::len).max().unwrap_or(0),
        }
    }
}

/// Adds one finished game's regret, as from [`GameRegret::of`], to a tally.
pub fn add_regret(tally: &mut Tally, game: u64, regret: &GameRegret) {
    let total = tally.regret.get_or_insert_default();
    total.games += 1;
    for (index, seat) in total.seats.iter_mut().enumerate() {
        seat.lost += regret.lost[index];
        seat.moves += u128::from(regret.moves[index]);
        seat.optimal_moves += u128::from(regret.optimal_moves[index]);
    }
    total.seats[0].lost_in_opening += u128::from(regret.lost_in_opening);
    let points = i64::try_from(regret.lost[0] + regret.lost[1]).unwrap_or(i64::MAX);
    if total.worst.is_none_or(|worst| worst.points <= points) {
        total.worst = NotableGame::higher(total.worst, Some(NotableGame { game, points }));
    }
}

/// Keeps each seat's worst game, given one more finished game.
pub(crate) fn add_seat_regrets(details: &mut Details, game: u64, regret: &GameRegret) {
    details.regret_games += 1;
    for (worst, lost) in details.worst_regret.iter_mut().zip(regret.lost) {
        let points = i64::try_from(lost).unwrap_or(i64::MAX);
        if worst.is_none_or(|worst| worst.points <= points) {
            *worst = NotableGame::higher(*worst, Some(NotableGame { game, points }));
        }
    }
}
