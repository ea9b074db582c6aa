//! One step of a matchup on the plain engine, measured if it belongs to the cost sample.

use super::CheckedMatchup;
use super::estimate::moves_slowly;
use crate::error::JobError;
use crate::measure::{Metered, RecordedGame, Stopwatch, replay_strategy};
use cake_game::{GameRegret, Outcomes, Seat, Strategy, seat_seed};
use cake_proto::SeatCost;
use std::ops::Range;

/// Enough to dwarf a clock read, and few enough to stay in the cache for a replay.
pub(super) const MAX_RECORDED_GAMES: u64 = 512;

pub(super) struct Step {
    games: Vec<RecordedGame>,
    /// The CPU time of making the cakes and playing them once.
    pub nanos: u64,
}

/// With `costs`, also measures each seat: as it plays if its moves are slow, else by a replay.
pub(super) fn play(
    checked: &CheckedMatchup,
    games: Range<u64>,
    costs: Option<&mut [SeatCost; 2]>,
) -> Result<Step, JobError> {
    let metered = checked
        .players
        .each_ref()
        .map(|spec| costs.is_some() && moves_slowly(spec, checked.most_slices));
    let (step, live_costs) = play_once(checked, games, metered)?;
    for ((seat, live), total) in Seat::BOTH
        .into_iter()
        .zip(live_costs)
        .zip(costs.into_iter().flatten())
    {
        let spec = &checked.players[seat.index()];
        let replay = || {
            replay_strategy(
                checked.build(spec),
                spec,
                seat,
                checked.cakes.shape(),
                checked.seed,
                &step.games,
            )
        };
        total.merge(&live.map_or_else(replay, Ok)?);
    }
    Ok(step)
}

fn play_once(
    checked: &CheckedMatchup,
    games: Range<u64>,
    metered: [bool; 2],
) -> Result<(Step, [Option<SeatCost>; 2]), JobError> {
    let mut stopwatch = Stopwatch::start();
    let mut strategies = checked.players.each_ref().map(|spec| checked.build(spec));
    let mut meters = [None, None];
    let ([first, second], [first_meter, second_meter]) = (&mut strategies, &mut meters);
    let first = maybe_metered(first.as_mut(), metered[0].then_some(first_meter));
    let second = maybe_metered(second.as_mut(), metered[1].then_some(second_meter));
    let mut recorded = Vec::with_capacity((games.end - games.start) as usize);
    for index in games {
        let cake = checked.cakes.cake(index);
        let seeds = Seat::BOTH.map(|seat| seat_seed(checked.seed, index, seat));
        let game = cake_game::play(&cake, checked.cakes.shape(), [first, second], seeds).map_err(
            |illegal| JobError::IllegalMove {
                game: index,
                illegal,
            },
        )?;
        recorded.push(RecordedGame { index, cake, game });
    }
    let step = Step {
        games: recorded,
        nanos: stopwatch.lap(),
    };
    Ok((step, meters.map(|meter| meter.as_ref().map(Metered::cost))))
}

fn maybe_metered<'a: 'b, 'b>(
    strategy: &'a mut dyn Strategy,
    meter: Option<&'b mut Option<Metered<'a>>>,
) -> &'b mut dyn Strategy {
    match meter {
        Some(meter) => meter.insert(Metered::new(strategy)),
        None => strategy,
    }
}

impl Step {
    pub fn outcomes(&self, checked: &CheckedMatchup) -> Outcomes {
        let scored = if checked.regret { &self.games[..] } else { &[] };
        let regret = |game: &RecordedGame| {
            GameRegret::of(&game.cake, checked.cakes.shape(), &game.game.moves)
        };
        Outcomes {
            totals: self
                .games
                .iter()
                .map(|recorded| recorded.game.totals)
                .collect(),
            regrets: scored.iter().map(regret).collect(),
        }
    }

    /// Checks that another engine got the same totals for these games.
    pub fn confirm(&self, totals: &[[i64; 2]], engine: &str) -> Result<(), JobError> {
        match self
            .games
            .iter()
            .zip(totals)
            .find(|(plain, other)| plain.game.totals != **other)
        {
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
    use cake_game::Game;

    #[test]
    fn a_disagreement_names_its_game() {
        let game = Game {
            moves: vec![0],
            totals: [7, 0],
        };
        let step = Step {
            games: vec![RecordedGame {
                index: 12,
                cake: vec![7],
                game,
            }],
            nanos: 0,
        };
        assert_eq!(step.confirm(&[[7, 0]], "avx2"), Ok(()));
        assert!(
            step.confirm(&[[0, 7]], "avx2")
                .unwrap_err()
                .to_string()
                .contains("game 12")
        );
    }
}
