//! Plays many games at once, move by move, so that one round trip to a bot serves them all.

use super::contestant::{BotError, Fault};
use cake_game::{Game, Position, Referee, Rules, Seat};

/// The most slices that the cakes which are played at once may have together.
pub const MOST_SLICES: usize = 1 << 16;

/// A move that is due in one of the games.
#[derive(Clone, Copy)]
pub struct Turn<'a> {
    /// The game's place among the games that are played at once.
    pub index: usize,
    pub game: u64,
    pub position: Position<'a>,
}

/// One or more turns, whose games have all had the same number of moves.
pub trait TurnList<'a>: ExactSizeIterator<Item = Turn<'a>> + Clone {}

impl<'a, T: ExactSizeIterator<Item = Turn<'a>> + Clone> TurnList<'a> for T {}

/// The moves that one player must make before the games go on.
pub struct Due<'a> {
    first_game: u64,
    referees: &'a [Referee<'a>],
    /// The places of the games in which it must move.
    places: &'a [usize],
    /// Whether these are its first moves of those games.
    pub are_first: bool,
}

impl<'a> Due<'a> {
    pub fn turns(&self) -> impl TurnList<'a> {
        self.places.iter().map(|&index| Turn {
            index,
            game: self.first_game + index as u64,
            position: self.referees[index].position(),
        })
    }
}

/// A player that can keep many games apart.
pub trait Lockstep {
    /// How many games on cakes of this size it can take at present. With one, it is a `Contestant`.
    fn width(&self, slices: usize) -> usize;

    /// Whether it is asked for a game's last slice, which leaves it no choice.
    fn is_asked_forced_moves(&self) -> bool;

    fn begin_many(&mut self, games: &[Referee], first_game: u64, seat: Seat);

    /// Fills `moves`, which is empty, with a legal move for each turn.
    fn choose_many(&mut self, due: &Due, moves: &mut Vec<usize>) -> Result<(), Fault>;

    /// `games` were finished, on cakes of up to `slices`. Returns whether it has kept to its limits.
    fn end_many(&mut self, _games: usize, _slices: usize) -> bool {
        true
    }
}

/// `None` after a forfeit, as only playing them one by one can tell which game it belongs to.
pub fn play(
    cakes: &[Vec<i64>],
    rules: Rules,
    first_game: u64,
    mut players: [&mut dyn Lockstep; 2],
) -> Result<Option<Vec<Game>>, BotError> {
    let played = match play_to_a_fault(cakes, rules, first_game, &mut players) {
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
    rules: Rules,
    first_game: u64,
    players: &mut [&mut dyn Lockstep; 2],
) -> Result<Vec<Game>, Fault> {
    let mut referees: Vec<Referee> = cakes.iter().map(|cake| Referee::new(cake, rules)).collect();
    for (player, seat) in players.iter_mut().zip(Seat::BOTH) {
        player.begin_many(&referees, first_game, seat);
    }
    let fewest_slices = cakes.iter().map(Vec::len).min().unwrap_or(0);
    let mut places: Vec<usize> = (0..cakes.len()).collect();
    let mut moves = Vec::with_capacity(cakes.len());
    for (made, seat) in rules.turns.seats().enumerate() {
        let player = &mut players[seat.index()];
        if made + 1 >= fewest_slices {
            let unasked = usize::from(!player.is_asked_forced_moves());
            places.retain(|&place| referees[place].position().remaining() > unasked);
        }
        if places.is_empty() {
            break;
        }
        let due = Due {
            first_game,
            referees: &referees,
            places: &places,
            are_first: rules.turns.previous(made).is_none(),
        };
        moves.clear();
        player.choose_many(&due, &mut moves)?;
        for (&place, &slice) in places.iter().zip(&moves) {
            referees[place].take(slice).map_err(BotError::unplayable)?;
        }
    }
    for referee in referees.iter_mut().filter(|referee| !referee.is_over()) {
        let last = referee.position().left();
        referee.take(last).map_err(BotError::unplayable)?;
    }
    Ok(referees.into_iter().map(Referee::into_game).collect())
}

/// The only move of a position that leaves no choice. A `choose` function is not asked for it.
pub fn forced_move(position: &Position) -> Option<usize> {
    (position.remaining() == 1).then(|| position.left())
}
