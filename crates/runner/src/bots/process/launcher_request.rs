//! The binary requests that a launcher reads, as [`launchers`](crate::bots::launchers) lays them out.

use crate::bots::cost::ReplayRequest;
use crate::bots::lockstep::TurnList;
use cake_game::{GameRules, Goal, Seat, Shape};
use cake_proto::Params;

const NAME_BYTES: usize = 40;
/// The longest order of turns fits in these, with a zero after it.
const ORDER_BYTES: usize = 72;
/// It stands for both legal slices at a ring's opening.
const ANY_SLICE: [u8; 4] = (-1i32).to_le_bytes();

pub struct LauncherRequest {
    bytes: Vec<u8>,
    /// The count of the bot's parameters, and each of them.
    params: Vec<u8>,
    /// For each `Turn::index`, the place of its game among those that the launcher was told of.
    places: Vec<usize>,
    /// How many moves of each game the launcher has been told of.
    told: usize,
}

impl LauncherRequest {
    pub fn new(params: &Params) -> LauncherRequest {
        let mut bytes = (params.iter().count() as i64).to_le_bytes().to_vec();
        for (name, value) in params.iter() {
            let name_end = bytes.len() + NAME_BYTES;
            bytes.extend(name.bytes());
            bytes.resize(name_end, 0);
            bytes.extend(value.to_le_bytes());
        }
        LauncherRequest {
            bytes: Vec::new(),
            params: bytes,
            places: Vec::new(),
            told: 0,
        }
    }

    /// Begins the turns' games, in place of all earlier ones.
    pub fn first<'a>(&mut self, turns: impl TurnList<'a>, seed_of: impl Fn(u64) -> u64) -> &[u8] {
        self.told = 0;
        let made = self.tell_of(turns.clone());
        self.begin(turns.len(), turns.len(), made);
        let sizes = turns.clone().map(|turn| turn.position.cake().len());
        if let Some((turn, slices)) = turns.clone().next().zip(sizes.max()) {
            self.add_setting(turn.position.rules(), turn.position.turn(), slices);
        }
        self.places.clear();
        for (place, turn) in turns.clone().enumerate() {
            self.places.resize(turn.index + 1, place);
            self.add_game(
                turn.game,
                seed_of(turn.game),
                turn.position.rules(),
                turn.position.cake(),
            );
        }
        self.finish(turns, made)
    }

    /// Each turn follows the bot's last in its game.
    pub fn next<'a>(&mut self, turns: impl TurnList<'a>) -> &[u8] {
        let new_moves = self.tell_of(turns.clone());
        self.begin(0, turns.len(), new_moves);
        self.finish(turns, new_moves)
    }

    /// Returns how many moves of each game are new to the launcher.
    fn tell_of<'a>(&mut self, mut turns: impl TurnList<'a>) -> usize {
        let made = turns.next().map_or(0, |turn| turn.position.moves().len());
        made.saturating_sub(std::mem::replace(&mut self.told, made))
    }

    /// Asks for the figures of recorded games, which take the place of all earlier ones.
    pub fn replay(&mut self, request: &ReplayRequest) -> &[u8] {
        let (lead, stretch) = request.question.lead_and_stretch();
        self.begin(request.games.len(), 0, stretch);
        let sizes = request.games.iter().map(|game| game.cake.len());
        if let Some((game, slices)) = request.games.first().zip(sizes.max()) {
            self.add_setting(game.game.rules, request.seat, slices);
        }
        for game in &request.games {
            self.add_game(game.index, request.seed(game), game.game.rules, &game.cake);
        }
        self.bytes.extend(word(lead));
        for game in &request.games {
            let steps = request.steps(game);
            let moves = game.game.moves.iter().copied();
            self.bytes.extend(moves.chain([steps.len()]).flat_map(word));
            let steps = steps.into_iter().flat_map(<[i32; 3]>::from);
            self.bytes.extend(steps.flat_map(i32::to_le_bytes));
        }
        self.bytes.resize(self.bytes.len().next_multiple_of(8), 0);
        self.with_length()
    }

    /// Adds what games that begin together share. None has more than `slices`.
    fn add_setting(&mut self, rules: GameRules, seat: Seat, slices: usize) {
        let moves = slices.next_multiple_of(8);
        let fields = [
            usize::from(rules.shape == Shape::Ring),
            usize::from(rules.goal == Goal::Least),
            rules.turns.next(seat, 0),
            moves,
        ];
        self.bytes.extend(fields.map(word).as_flattened());
        let order_end = self.bytes.len() + ORDER_BYTES;
        self.bytes.extend(rules.turns.to_string().bytes());
        self.bytes.resize(order_end, 0);
        (self.bytes).extend(rules.turns.mine(seat, moves).map(u8::from));
        self.bytes.extend(&self.params);
    }

    fn add_game(&mut self, game: u64, seed: u64, rules: GameRules, cake: &[i64]) {
        for number in [game, seed, rules.head_start as u64, cake.len() as u64] {
            self.bytes.extend(number.to_le_bytes());
        }
        let values = cake.iter().flat_map(|value| value.to_le_bytes());
        self.bytes.extend(values);
    }

    /// Leaves room for the length.
    fn begin(&mut self, new_games: usize, turns: usize, new_moves: usize) {
        self.bytes.clear();
        let fields = [0, new_games, turns, new_moves].map(word);
        self.bytes.extend(fields.as_flattened());
    }

    /// Adds the columns, and fills in the length.
    #[inline(always)]
    fn finish<'a>(&mut self, turns: impl TurnList<'a>, new_moves: usize) -> &[u8] {
        let count = turns.len();
        let start = self.bytes.len();
        self.bytes.resize(start + 4 * count * (new_moves + 3), 0);
        let (columns, _) = self.bytes[start..].as_chunks_mut::<4>();
        let (places, columns) = columns.split_at_mut(count);
        let (moves, columns) = columns.split_at_mut(count * new_moves);
        let (lefts, rights) = columns.split_at_mut(count);
        for (row, turn) in turns.enumerate() {
            let position = turn.position;
            places[row] = word(self.places[turn.index]);
            let latest = &position.moves()[position.moves().len() - new_moves..];
            for (cell, &slice) in moves[row * new_moves..][..new_moves].iter_mut().zip(latest) {
                *cell = word(slice);
            }
            let is_free = position.is_free_opening();
            let end = |slice| if is_free { ANY_SLICE } else { word(slice) };
            lefts[row] = end(position.left());
            rights[row] = end(position.right());
        }
        self.with_length()
    }

    fn with_length(&mut self) -> &[u8] {
        let length = word(self.bytes.len() - 4);
        self.bytes[..4].copy_from_slice(&length);
        &self.bytes
    }
}

/// The largest cake is small enough for every count and index to fit.
fn word(number: usize) -> [u8; 4] {
    (number as i32).to_le_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bots::lockstep::Turn;
    use cake_game::Referee;

    fn words(bytes: &[u8]) -> Vec<i32> {
        let (words, rest) = bytes.as_chunks();
        assert!(rest.is_empty());
        words.iter().copied().map(i32::from_le_bytes).collect()
    }

    #[test]
    fn a_request_is_laid_out_as_the_launchers_expect() {
        let cake = [3, -1, 4, 10];
        let turn = |referee, index| Turn {
            index,
            game: 7 + index as u64,
            position: Referee::position(referee),
        };
        let mut request = LauncherRequest::new(&":a=2".parse().unwrap());
        let opening = Referee::new(&cake, Shape::Ring);
        let turns = [turn(&opening, 1), turn(&opening, 3)];
        let values = [3, 0, -1, -1, 4, 0, 10, 0];
        let expected = [
            &[316, 2, 2, 0][..],
            &[1, 0, 0, 8],
            &[i32::from_le_bytes(*b"AB\0\0")],
            &[0; 17],
            &[i32::from_le_bytes([1, 0, 1, 0]); 2],
            &[1, 0],
            &[97, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x4000_0000],
            &[8, 0, 88, 0, 0, 0, 4, 0],
            &values,
            &[10, 0, 110, 0, 0, 0, 4, 0],
            &values,
            &[0, 1, -1, -1, -1, -1],
        ];
        let first = request.first(turns.into_iter(), |game| game * 11);
        assert_eq!(words(first), expected.concat());
        let later = Referee::after(&cake, Shape::Ring, &[1, 2]);
        let next = request.next([turn(&later, 3)].into_iter());
        assert_eq!(words(next), [32, 0, 1, 2, 1, 1, 2, 3, 0]);
    }
}
