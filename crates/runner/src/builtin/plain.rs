//! One step of a matchup on the plain engine.

use super::CheckedMatchup;
use crate::error::JobError;
use crate::measure::{RecordedGame, Stopwatch};
use cake_game::{GameRegret, Outcomes, Seat, Strategy, seat_seed};
use std::ops::Range;

/// Enough to dwarf a clock read, and few enough to stay in the cache for a replay.
pub(super) const MAX_RECORDED_GAMES: u64 = 512;

#[derive(Default)]
pub(super) struct Step {
    pub games: Vec<RecordedGame>,
    /// The CPU time of making the cakes and playing them once.
    pub nanos: u64,
}

/// Plays the games that `sampled` lacks, and gives all of `games` in their order.
pub(super) fn play_rest(
    checked: &CheckedMatchup,
    games: Range<u64>,
    sampled: Step,
) -> Result<Step, JobError> {
    let mut stopwatch = Stopwatch::start();
    let [mut first, mut second] = checked.players.each_ref().map(|spec| checked.build(spec));
    let mut known = sampled.games.into_iter().peekable();
    let games = games.map(|index| match known.next_if(|game| game.index == index) {
        Some(game) => Ok(game),
        None => play_game(checked, index, [first.as_mut(), second.as_mut()]),
    });
    Ok(Step {
        games: games.collect::<Result<_, _>>()?,
        nanos: sampled.nanos + stopwatch.lap(),
    })
}

pub(super) fn play_game(
    checked: &CheckedMatchup,
    index: u64,
    players: [&mut dyn Strategy; 2],
) -> Result<RecordedGame, JobError> {
    let cake = checked.cakes.cake(index);
    let seeds = Seat::BOTH.map(|seat| seat_seed(checked.job.seed, index, seat));
    match cake_game::play(&cake, checked.cakes.rules(), players, seeds) {
        Ok(game) => Ok(RecordedGame { index, cake, game }),
        Err(illegal) => Err(JobError::IllegalMove {
            game: index,
            illegal,
        }),
    }
}

impl Step {
    pub fn outcomes(&self, checked: &CheckedMatchup) -> Outcomes {
        let scored = if checked.job.regret {
            &self.games[..]
        } else {
            &[]
        };
        let regret = |game: &RecordedGame| {
            GameRegret::of(&game.cake, checked.cakes.rules(), &game.game.moves)
        };
        let fair = self
            .games
            .iter()
            .filter(|_| checked.cakes.rules().is_fair());
        Outcomes {
            head_starts: fair
                .map(|recorded| recorded.game.rules.head_start)
                .collect(),
            totals: self
                .games
                .iter()
                .map(|recorded| recorded.game.totals)
                .collect(),
            regrets: scored.iter().map(regret).collect(),
        }
    }

    /// Checks that another engine got the same totals for these games. `totals` begin at `first_game`.
    pub fn confirm(
        &self,
        first_game: u64,
        totals: &[[i64; 2]],
        engine: &str,
    ) -> Result<(), JobError> {
        let others = (self.games.iter()).map(|game| &totals[(game.index - first_game) as usize]);
        let mut pairs = self.games.iter().zip(others);
        match pairs.find(|(plain, other)| plain.game.totals != **other) {
            Some((plain, other)) => Err(JobError::EnginesDisagree {
                game: plain.index,
                plain: plain.game.totals,
                engine: engine.to_owned(),
                other: *other,
            }),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use cake_game::{Referee, Shape};

    #[test]
    fn a_disagreement_names_its_game() {
        let game = Referee::after(&[7], Shape::Ring, &[0]).into_game();
        let step = Step {
            games: vec![RecordedGame {
                index: 12,
                cake: vec![7],
                game,
            }],
            nanos: 0,
        };
        assert_eq!(step.confirm(12, &[[7, 0]], "avx2"), Ok(()));
        assert!(
            step.confirm(12, &[[0, 7]], "avx2")
                .unwrap_err()
                .to_string()
                .contains("game 12")
        );
    }
}
