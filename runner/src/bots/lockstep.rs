//! Plays many games at once, move by move, so that one round trip to a bot serves them all.

use super::contestant::{BotError, Fault};
use cake_game::{Game, Position, Referee, Seat, Shape};

/// Of all the cakes that are played at once.
pub const MOST_SLICES: usize = 1 << 16;

/// A move that is due in one of the games.
pub struct Turn<'a> {
    /// Among the games that are played at once.
    pub index: usize,
    pub game: u64,
    pub position: Position<'a>,
}

/// A player that can keep many games apart.
pub trait Lockstep {
    /// How many games on cakes of this size it can take at present. With one, it is a `Contestant`.
    fn width(&self, slices: usize) -> usize;

    fn begin_many(&mut self, cakes: &[Vec<i64>], shape: Shape, first_game: u64, seat: Seat);

    /// A legal move for each turn, of which there is at least one.
    fn choose_many(&mut self, turns: &[Turn]) -> Result<Vec<usize>, Fault>;

    /// `slices` is the size of the largest cake.
    fn end_many(&mut self, _games: usize, _slices: usize) -> Result<(), Fault> {
        Ok(())
    }
}

/// `None` after a forfeit, as only playing them one by one can tell which game it belongs to.
pub fn play(
    cakes: &[Vec<i64>],
    shape: Shape,
    first_game: u64,
    players: [&mut dyn Lockstep; 2],
) -> Result<Option<Vec<Game>>, BotError> {
    match play_to_a_fault(cakes, shape, first_game, players) {
        Ok(games) => Ok(Some(games)),
        Err(Fault::Forfeit(_)) => Ok(None),
        Err(Fault::Error(error)) => Err(error),
    }
}

fn play_to_a_fault(
    cakes: &[Vec<i64>],
    shape: Shape,
    first_game: u64,
    mut players: [&mut dyn Lockstep; 2],
) -> Result<Vec<Game>, Fault> {
    for (player, seat) in players.iter_mut().zip(Seat::BOTH) {
        player.begin_many(cakes, shape, first_game, seat);
    }
    let mut referees: Vec<Referee> = cakes.iter().map(|cake| Referee::new(cake, shape)).collect();
    let slices = cakes.iter().map(Vec::len).max().unwrap_or(0);
    for made in 0..slices {
        let turns: Vec<Turn> = (referees.iter().enumerate())
            .filter(|(_, referee)| !referee.is_over())
            .map(|(index, referee)| Turn {
                index,
                game: first_game + index as u64,
                position: referee.position(),
            })
            .collect();
        let moves = players[made % 2].choose_many(&turns)?;
        let open = referees.iter_mut().filter(|referee| !referee.is_over());
        for (referee, slice) in open.zip(moves) {
            referee.take(slice).map_err(BotError::unplayable)?;
        }
    }
    for player in players {
        player.end_many(cakes.len(), slices)?;
    }
    Ok(referees.into_iter().map(Referee::into_game).collect())
}
