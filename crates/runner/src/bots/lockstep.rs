//! Plays many games at once, move by move, so that one round trip to a bot serves them all.

use super::contestant::{BotError, Fault};
use cake_game::{Game, Position, Referee, Seat, Shape};

/// The most slices that the cakes which are played at once may have together.
pub const MOST_SLICES: usize = 1 << 16;

/// A move that is due in one of the games.
pub struct Turn<'a> {
    /// The game's place among the games that are played at once.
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

    /// `games` were finished, on cakes of up to `slices`. Returns whether it has kept to its limits.
    fn end_many(&mut self, _games: usize, _slices: usize) -> bool {
        true
    }
}

/// `None` after a forfeit, as only playing them one by one can tell which game it belongs to.
pub fn play(
    cakes: &[Vec<i64>],
    shape: Shape,
    first_game: u64,
    mut players: [&mut dyn Lockstep; 2],
) -> Result<Option<Vec<Game>>, BotError> {
    let played = match play_to_a_fault(cakes, shape, first_game, &mut players) {
        Err(Fault::Error(error)) => return Err(error),
        played => played.ok(),
    };
    let games = played.as_ref().map_or(0, Vec::len);
    let slices = cakes.iter().map(Vec::len).max().unwrap_or(0);
    let were_within_limits = players.map(|player| player.end_many(games, slices));
    Ok(played.filter(|_| were_within_limits == [true; 2]))
}

fn play_to_a_fault(
    cakes: &[Vec<i64>],
    shape: Shape,
    first_game: u64,
    players: &mut [&mut dyn Lockstep; 2],
) -> Result<Vec<Game>, Fault> {
    for (player, seat) in players.iter_mut().zip(Seat::BOTH) {
        player.begin_many(cakes, shape, first_game, seat);
    }
    let mut referees: Vec<Referee> = cakes.iter().map(|cake| Referee::new(cake, shape)).collect();
    for made in 0..cakes.iter().map(Vec::len).max().unwrap_or(0) {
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
    Ok(referees.into_iter().map(Referee::into_game).collect())
}
