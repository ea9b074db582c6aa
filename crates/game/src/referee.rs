//! The plain engine. Only the referee changes a position.

use crate::{GameRules, Position, Rules, Seat, Strategy};

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("slice {slice} cannot be taken now")]
pub struct IllegalMove {
    pub seat: Seat,
    pub slice: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Game {
    pub rules: GameRules,
    /// The slices in the order in which they were taken.
    pub moves: Vec<usize>,
    /// The first player's sum and the second's.
    pub totals: [i64; 2],
}

/// Holds one game and applies its moves. The cake must pass [`check_cake`](crate::check_cake).
#[derive(Clone, Debug)]
pub struct Referee<'a> {
    arc: Position<'a>,
    game: Game,
}

impl<'a> Referee<'a> {
    /// A `fair` head start costs a solve of the cake.
    pub fn new(cake: &'a [i64], rules: impl Into<Rules>) -> Self {
        let rules = rules.into().for_cake(cake);
        let game = Game {
            rules,
            moves: Vec::with_capacity(cake.len()),
            totals: [0; 2],
        };
        Referee {
            arc: Position::initial(cake, rules),
            game,
        }
    }

    /// The game after these moves, or as far as they are legal.
    pub fn after(cake: &'a [i64], rules: impl Into<Rules>, moves: &[usize]) -> Self {
        let mut referee = Referee::new(cake, rules);
        let _ = moves.iter().try_for_each(|&slice| referee.take(slice));
        referee
    }

    #[inline]
    pub fn position(&self) -> Position<'_> {
        Position {
            moves: &self.game.moves,
            ..self.arc
        }
    }

    /// Gives a slice to the player whose turn it is. An illegal move changes nothing.
    #[inline]
    pub fn take(&mut self, slice: usize) -> Result<(), IllegalMove> {
        let seat = self.arc.turn();
        if !self.arc.is_legal(slice) {
            return Err(IllegalMove { seat, slice });
        }
        self.game.totals[seat.index()] += self.arc.cake[slice];
        self.game.moves.push(slice);
        self.arc = self.arc.after(slice);
        Ok(())
    }

    #[inline]
    pub fn is_over(&self) -> bool {
        self.arc.len == 0
    }

    pub fn rules(&self) -> GameRules {
        self.game.rules
    }

    pub fn totals(&self) -> [i64; 2] {
        self.game.totals
    }

    /// The game so far.
    pub fn into_game(self) -> Game {
        self.game
    }
}

/// Plays one game. Each strategy draws its randomness from its own seed.
pub fn play(
    cake: &[i64],
    rules: impl Into<Rules>,
    mut players: [&mut dyn Strategy; 2],
    seeds: [u64; 2],
) -> Result<Game, IllegalMove> {
    let mut referee = Referee::new(cake, rules);
    for (player, seed) in players.iter_mut().zip(seeds) {
        player.begin(cake, referee.rules(), seed);
    }
    while !referee.is_over() {
        let position = referee.position();
        let slice = players[position.turn().index()].choose(&position);
        referee.take(slice)?;
    }
    Ok(referee.into_game())
}

impl Game {
    /// Each player's [points](GameRules::points).
    pub fn points(&self) -> [i64; 2] {
        self.rules.points(self.totals)
    }

    /// The first player's advantage.
    pub fn margin(&self) -> i64 {
        self.rules.margin(self.totals)
    }

    /// The winner of a finished game, or `None` for a draw.
    pub fn winner(&self) -> Option<Seat> {
        let margin = self.margin();
        Seat::BOTH.into_iter().find(|seat| seat.sign() * margin > 0)
    }

    /// The seat that is to move in an unfinished game.
    pub fn turn(&self) -> Seat {
        self.rules.turns.seat(self.moves.len())
    }

    /// Puts one seat's positions to `strategy` again, and says whether it makes the same moves.
    /// Nothing else runs meanwhile, so a caller can measure one player by itself.
    pub fn replay_seat(
        &self,
        cake: &[i64],
        seat: Seat,
        strategy: &mut dyn Strategy,
        seed: u64,
    ) -> bool {
        strategy.begin(cake, self.rules, seed);
        let mut arc = Position::initial(cake, self.rules);
        for (made, &slice) in self.moves.iter().enumerate() {
            let position = Position {
                moves: &self.moves[..made],
                ..arc
            };
            if !arc.is_legal(slice) || (arc.turn() == seat && strategy.choose(&position) != slice) {
                return false;
            }
            arc = arc.after(slice);
        }
        true
    }
}
