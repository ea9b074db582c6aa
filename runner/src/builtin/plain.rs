//! A stretch of games on the plain engine, measured if it belongs to the cost sample.

use super::Pairing;
use super::estimate::moves_slowly;
use crate::measure::{Metered, RecordedGame, Stopwatch, replay_seat};
use cake_game::{GameRegret, Outcomes, Seat, Spec, Strategy, seat_seed};
use cake_proto::SeatCost;
use std::ops::Range;

/// Enough to dwarf a clock read, and few enough to stay in the cache for a replay.
pub(super) const MAX_RECORDED_GAMES: u64 = 512;

pub(super) struct Stretch {
    games: Vec<RecordedGame>,
    /// Of making the cakes and playing them once.
    pub nanos: u64,
}

/// With `costs`, also measures each seat: as it plays if its moves are slow, else by a replay.
pub(super) fn play(
    pairing: &Pairing,
    games: Range<u64>,
    costs: Option<&mut [SeatCost; 2]>,
) -> Result<Stretch, String> {
    let metered = pairing
        .players
        .each_ref()
        .map(|spec| costs.is_some() && moves_slowly(spec, pairing.most_slices));
    let (stretch, live_costs) = play_once(pairing, games, metered)?;
    for ((seat, live), total) in Seat::BOTH
        .into_iter()
        .zip(live_costs)
        .zip(costs.into_iter().flatten())
    {
        let spec = &pairing.players[seat.index()];
        let replay = || {
            replay_seat(
                spec,
                seat,
                pairing.cakes.shape(),
                pairing.seed,
                &stretch.games,
            )
        };
        total.merge(&live.map_or_else(replay, Ok)?);
    }
    Ok(stretch)
}

fn play_once(
    pairing: &Pairing,
    games: Range<u64>,
    metered: [bool; 2],
) -> Result<(Stretch, [Option<SeatCost>; 2]), String> {
    let mut stopwatch = Stopwatch::start();
    let mut strategies = pairing.players.each_ref().map(Spec::build);
    let mut meters = [None, None];
    let ([first, second], [first_meter, second_meter]) = (&mut strategies, &mut meters);
    let first = seated(first.as_mut(), metered[0].then_some(first_meter));
    let second = seated(second.as_mut(), metered[1].then_some(second_meter));
    let mut recorded = Vec::with_capacity((games.end - games.start) as usize);
    for index in games {
        let cake = pairing.cakes.cake(index);
        let seeds = Seat::BOTH.map(|seat| seat_seed(pairing.seed, index, seat));
        let game = cake_game::play(&cake, pairing.cakes.shape(), [first, second], seeds)
            .map_err(|illegal| format!("game {index}: {illegal}"))?;
        recorded.push(RecordedGame { index, cake, game });
    }
    let stretch = Stretch {
        games: recorded,
        nanos: stopwatch.lap(),
    };
    Ok((
        stretch,
        meters.map(|meter| meter.as_ref().map(Metered::cost)),
    ))
}

fn seated<'a: 'b, 'b>(
    strategy: &'a mut dyn Strategy,
    meter: Option<&'b mut Option<Metered<'a>>>,
) -> &'b mut dyn Strategy {
    match meter {
        Some(meter) => meter.insert(Metered::new(strategy)),
        None => strategy,
    }
}

impl Stretch {
    pub fn outcomes(&self, pairing: &Pairing) -> Outcomes {
        let judged = if pairing.regret { &self.games[..] } else { &[] };
        let regret = |game: &RecordedGame| {
            GameRegret::of(&game.cake, pairing.cakes.shape(), &game.game.moves)
        };
        Outcomes {
            totals: self
                .games
                .iter()
                .map(|recorded| recorded.game.totals)
                .collect(),
            regrets: judged.iter().map(regret).collect(),
        }
    }

    /// Holds another engine's totals for the same games to these.
    pub fn confirm(&self, totals: &[[i64; 2]], engine: &str) -> Result<(), String> {
        match self
            .games
            .iter()
            .zip(totals)
            .find(|(plain, other)| plain.game.totals != **other)
        {
            Some((plain, other)) => Err(format!(
                "the engines disagree on game {}: plain gives {:?} and {engine} gives {other:?}; \
                 --engine plain avoids this fault",
                plain.index, plain.game.totals
            )),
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
        let stretch = Stretch {
            games: vec![RecordedGame {
                index: 12,
                cake: vec![7],
                game,
            }],
            nanos: 0,
        };
        assert_eq!(stretch.confirm(&[[7, 0]], "avx2"), Ok(()));
        assert!(
            stretch
                .confirm(&[[0, 7]], "avx2")
                .unwrap_err()
                .contains("game 12")
        );
    }
}
