//! One side of a job: who plays whom, on which cakes, and until when.

use crate::error::JobError;
use crate::interrupt::Interrupt;
use cake_game::{CakeKind, GameRegret, InputError, Rules, check_cake};
use cake_proto::{Cakes, Job, NotableGame, Player, Side};
use std::ops::Range;

pub struct Matchup<'a> {
    pub job: &'a Job,
    /// The job's players, swapped for the second side of a mirrored job.
    pub players: [&'a Player; 2],
    /// The games to play, which lie within the ticket's range.
    pub games: Range<u64>,
    pub interrupt: Interrupt<'a>,
}

/// The side that goes into the reply, and what the runner needs to complete that reply.
#[derive(Debug, Default)]
pub struct PlayedSide {
    pub side: Side,
    /// The first seat's half points in each game. It is empty unless the job scores each cake.
    pub half_points: Vec<u8>,
    /// The first seat's margin in each game, as [`PairedMargins`](cake_proto::PairedMargins) counts
    /// it. It is empty unless the job scores each cake.
    pub margins: Vec<i64>,
    /// The CPU time of bots' processes, which the thread's own clock does not see.
    pub child_cpu_nanos: u64,
    /// The wall time that more games would not add to: that of starting bots' processes for the
    /// first game, and of measuring the cost sample of a cell with a bot.
    pub warm_up_nanos: u64,
}

/// The cakes of a job, checked.
#[derive(Clone, Copy, Debug)]
pub enum CakeSource<'a> {
    Generated {
        kind: CakeKind,
        seed: u64,
    },
    Listed {
        rules: Rules,
        first_game: u64,
        cakes: &'a [Vec<i64>],
    },
}

impl<'a> Matchup<'a> {
    /// All games of a job, with the players as the job seats them.
    pub fn of(job: &'a Job) -> Self {
        Matchup {
            job,
            players: job.players.each_ref(),
            games: job.ticket.games.clone(),
            interrupt: Interrupt::never(),
        }
    }

    /// Checks the job's cakes and this matchup's range, as a job from the network may be nonsense.
    pub fn cakes(&self) -> Result<CakeSource<'a>, JobError> {
        let batch = &self.job.ticket.games;
        if self.games.is_empty() || self.games.start < batch.start || self.games.end > batch.end {
            return Err(JobError::OutsideTheBatch {
                games: self.games.clone(),
                batch: batch.clone(),
            });
        }
        match CakeSource::of(self.job)? {
            CakeSource::Listed { cakes, .. } if cakes.len() as u64 != batch.end - batch.start => {
                Err(JobError::WrongCakeCount {
                    cakes: cakes.len(),
                    games: batch.clone(),
                })
            }
            source => Ok(source),
        }
    }
}

impl<'a> CakeSource<'a> {
    fn of(job: &'a Job) -> Result<Self, InputError> {
        let rules: Rules = job.rules.parse()?;
        let source = match &job.cakes {
            Cakes::Generated { slices, values } => {
                let kind = CakeKind::new(rules, *slices as usize, values.parse()?)?;
                CakeSource::Generated {
                    kind,
                    seed: job.seed,
                }
            }
            Cakes::Listed(cakes) => {
                cakes.iter().try_for_each(|cake| check_cake(cake))?;
                CakeSource::Listed {
                    rules,
                    first_game: job.ticket.games.start,
                    cakes,
                }
            }
        };
        if job.regret || rules.is_fair() {
            rules.check_solvable(source.most_slices())?;
        }
        Ok(source)
    }

    pub fn rules(&self) -> Rules {
        match self {
            CakeSource::Generated { kind, .. } => kind.rules(),
            CakeSource::Listed { rules, .. } => *rules,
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

/// Adds one finished game's regret, as from [`GameRegret::of`], to a side.
pub(crate) fn add_regret(side: &mut Side, game: u64, regret: &GameRegret) {
    let total = side.tally.regret.get_or_insert_default();
    total.games += 1;
    for (index, seat) in total.seats.iter_mut().enumerate() {
        seat.lost += regret.lost[index];
        seat.moves += u128::from(regret.moves[index]);
        seat.optimal_moves += u128::from(regret.optimal_moves[index]);
    }
    total.seats[0].lost_in_opening += u128::from(regret.lost_in_opening);
    keep_worse(&mut total.worst, game, regret.lost[0] + regret.lost[1]);
    side.worst_regrets.games += 1;
    for (worst, lost) in side.worst_regrets.seats.iter_mut().zip(regret.lost) {
        keep_worse(worst, game, lost);
    }
}

fn keep_worse(worst: &mut Option<NotableGame>, game: u64, lost: u128) {
    let points = i64::try_from(lost).unwrap_or(i64::MAX);
    if worst.is_none_or(|worst| worst.points <= points) {
        *worst = NotableGame::higher(*worst, Some(NotableGame { game, points }));
    }
}
