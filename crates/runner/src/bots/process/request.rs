//! The lines of JSON that a bot reads.

use crate::bots::lockstep::{Turn, TurnList};
use cake_game::{GameRules, Position, Seat};
use cake_proto::Params;

/// The cake is written once a game and each move once, so that a move costs next to nothing.
#[derive(Default)]
pub struct Request {
    line: Vec<u8>,
    /// The length of the part that the next move's line begins with.
    lasting: usize,
    moves_written: usize,
    /// What follows the legal moves, up to the value of `first_turn`.
    ending: Vec<u8>,
    /// A member of a turn, with its comma, if the bot has parameters.
    params: String,
}

impl Request {
    pub fn new(params: &Params) -> Request {
        let member = (!params.is_empty()).then(|| format!(r#","params":{}"#, params.to_json()));
        Request {
            params: member.unwrap_or_default(),
            ..Request::default()
        }
    }

    pub fn begin(&mut self, cake: &[i64], rules: GameRules, seat: Seat, game: u64, seed: u64) {
        let GameRules {
            shape,
            goal,
            turns,
            head_start,
        } = rules;
        self.line.clear();
        self.line.extend(br#"{"cake":["#);
        append(&mut self.line, cake);
        self.line
            .extend(format!(r#"],"shape":"{shape}","moves":["#).bytes());
        (self.lasting, self.moves_written) = (self.line.len(), 0);
        self.ending = format!(r#"],"game":{game},"seed":{seed}{}"#, self.params).into_bytes();
        let rules = format!(r#","goal":"{goal}","turns":"{turns}","head_start":{head_start}"#);
        self.ending.extend(rules.bytes());
        self.ending.extend(br#","mine":["#);
        append(&mut self.ending, turns.mine(seat, cake.len()));
        self.ending.extend(br#"],"first_turn":"#);
    }

    pub fn line(&mut self, position: &Position) -> &[u8] {
        self.line.truncate(self.lasting);
        append(
            &mut self.line,
            position.moves().iter().skip(self.moves_written),
        );
        (self.lasting, self.moves_written) = (self.line.len(), position.moves().len());
        self.line.extend(br#"],"legal":["#);
        append(&mut self.line, position.legal());
        self.line.extend(&self.ending);
        self.line.extend(match position.is_first_turn() {
            true => "true}\n".as_bytes(),
            false => "false}\n".as_bytes(),
        });
        &self.line
    }
}

/// The lines of the batch protocol. A game's cake is sent once, and after that only what has changed.
#[derive(Default)]
pub struct BatchRequest {
    line: Vec<u8>,
    game: Request,
    /// The [`Turn::index`] of each game that the bot has been told of, rising.
    games: Vec<usize>,
}

impl BatchRequest {
    pub fn new(params: &Params) -> BatchRequest {
        BatchRequest {
            game: Request::new(params),
            ..BatchRequest::default()
        }
    }

    pub fn first_line<'a>(
        &mut self,
        turns: impl TurnList<'a>,
        seed_of: impl Fn(u64) -> u64,
    ) -> &[u8] {
        self.games = turns.clone().map(|turn| turn.index).collect();
        self.line.clear();
        self.line.extend(br#"{"games":["#);
        for Turn { game, position, .. } in turns {
            separate(&mut self.line);
            (self.game).begin(
                position.cake(),
                position.rules(),
                position.turn(),
                game,
                seed_of(game),
            );
            self.line.extend(self.game.line(&position).trim_ascii_end());
        }
        self.line.extend(b"]}\n");
        &self.line
    }

    /// Each turn follows the bot's last in its game.
    pub fn next_line<'a>(&mut self, turns: impl TurnList<'a>) -> &[u8] {
        let BatchRequest { line, games, .. } = self;
        line.clear();
        line.extend(br#"{"active":["#);
        append(
            line,
            turns
                .clone()
                .filter_map(|turn| games.binary_search(&turn.index).ok()),
        );
        line.extend(br#"],"moves":["#);
        for Turn { position, .. } in turns.clone() {
            let order = position.rules().turns;
            let moves = position.moves();
            let replies = &moves[order.previous(moves.len()).map_or(0, |own| own + 1)..];
            match order.alternate() {
                true => append(line, replies),
                false => append_list(line, replies),
            }
        }
        line.extend(br#"],"legal":["#);
        for turn in turns {
            append_list(line, turn.position.legal());
        }
        line.extend(b"]}\n");
        line
    }
}

fn separate(line: &mut Vec<u8>) {
    if line.last() != Some(&b'[') {
        line.push(b',');
    }
}

fn append_list(line: &mut Vec<u8>, numbers: impl IntoIterator<Item: serde::Serialize>) {
    separate(line);
    line.push(b'[');
    append(line, numbers);
    line.push(b']');
}

/// Adds to the array that `line` leaves open.
fn append(line: &mut Vec<u8>, numbers: impl IntoIterator<Item: serde::Serialize>) {
    for number in numbers {
        separate(line);
        // Writing a number to a vector cannot fail.
        let _ = serde_json::to_writer(&mut *line, &number);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use cake_game::{Referee, Rules, Shape};

    #[test]
    fn the_line_is_pinned() {
        let cake = [3, -1, 4, 10];
        let mut referee = Referee::new(&cake, Shape::Ring);
        let mut request = Request::default();
        request.begin(&cake, referee.rules(), Seat::First, 7, 99);
        let mut lines = request.line(&referee.position()).to_vec();
        referee.take(1).unwrap();
        referee.take(2).unwrap();
        lines.extend(request.line(&referee.position()));
        let expected = r#"{"cake":[3,-1,4,10],"shape":"ring","moves":[],"legal":[0,1,2,3],"game":7,"seed":99,"goal":"most","turns":"AB","head_start":0,"mine":[true,false,true,false],"first_turn":true}
{"cake":[3,-1,4,10],"shape":"ring","moves":[1,2],"legal":[3,0],"game":7,"seed":99,"goal":"most","turns":"AB","head_start":0,"mine":[true,false,true,false],"first_turn":false}
"#;
        assert_eq!(String::from_utf8(lines).unwrap(), expected);
    }

    fn turn<'a>(referees: &'a [Referee], index: usize) -> Turn<'a> {
        Turn {
            index,
            game: 7 + index as u64,
            position: referees[index].position(),
        }
    }

    #[test]
    fn with_other_turns_a_batch_lists_the_opponents_moves() {
        let rules: Rules = "row most AABB 0".parse().unwrap();
        let mut referees = [Referee::new(&[1; 6], rules)];
        let mut request = BatchRequest::default();
        request.first_line([turn(&referees, 0)].into_iter(), |game| game);
        let mut lines = Vec::new();
        for moves in [&[0][..], &[1, 5, 2]] {
            moves
                .iter()
                .for_each(|&slice| referees[0].take(slice).unwrap());
            lines.extend(request.next_line([turn(&referees, 0)].into_iter()));
        }
        let expected = r#"{"active":[0],"moves":[[]],"legal":[[1,5]]}
{"active":[0],"moves":[[5,2]],"legal":[[3,4]]}
"#;
        assert_eq!(String::from_utf8(lines).unwrap(), expected);
    }

    #[test]
    fn the_lines_of_a_batch_are_pinned() {
        let cakes = [&[5, 6][..], &[3, -1, 4, 10]];
        let mut referees = cakes.map(|cake| Referee::new(cake, Shape::Ring));
        let mut request = BatchRequest::default();
        let turns = [turn(&referees, 0), turn(&referees, 1)];
        let mut lines = request
            .first_line(turns.into_iter(), |game| game * 11)
            .to_vec();
        referees[1].take(1).unwrap();
        referees[1].take(2).unwrap();
        lines.extend(request.next_line([turn(&referees, 1)].into_iter()));
        let expected = r#"{"games":[{"cake":[5,6],"shape":"ring","moves":[],"legal":[0,1],"game":7,"seed":77,"goal":"most","turns":"AB","head_start":0,"mine":[true,false],"first_turn":true},{"cake":[3,-1,4,10],"shape":"ring","moves":[],"legal":[0,1,2,3],"game":8,"seed":88,"goal":"most","turns":"AB","head_start":0,"mine":[true,false,true,false],"first_turn":true}]}
{"active":[1],"moves":[2],"legal":[[3,0]]}
"#;
        assert_eq!(String::from_utf8(lines).unwrap(), expected);
    }
}
