//! The lines of JSON that a bot reads.

use crate::bots::lockstep::{Turn, TurnList};
use cake_game::{Position, Shape};
use cake_proto::Params;

/// The cake is written once a game and each move once, so that a move costs next to nothing.
#[derive(Default)]
pub struct Request {
    line: Vec<u8>,
    /// The length of the part that the next move's line begins with.
    lasting: usize,
    moves_written: usize,
    /// What follows the legal moves.
    ending: String,
    /// The last member of a turn, with its comma, if the bot has parameters.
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

    pub fn begin(&mut self, cake: &[i64], shape: Shape, game: u64, seed: u64) {
        self.line.clear();
        self.line.extend(br#"{"cake":["#);
        append(&mut self.line, cake);
        self.line
            .extend(format!(r#"],"shape":"{shape}","moves":["#).bytes());
        (self.lasting, self.moves_written) = (self.line.len(), 0);
        self.ending = format!("],\"game\":{game},\"seed\":{seed}{}}}\n", self.params);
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
        self.line.extend(self.ending.as_bytes());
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
            (self.game).begin(position.cake(), position.shape(), game, seed_of(game));
            self.line.extend(self.game.line(&position).trim_ascii_end());
        }
        self.line.extend(b"]}\n");
        &self.line
    }

    /// Each turn follows the bot's last in its game, by one move of the opponent.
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
        append(
            line,
            turns
                .clone()
                .filter_map(|turn| turn.position.moves().last()),
        );
        line.extend(br#"],"legal":["#);
        for turn in turns {
            separate(line);
            line.push(b'[');
            append(line, turn.position.legal());
            line.push(b']');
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
    use cake_game::Referee;

    #[test]
    fn the_line_is_pinned() {
        let cake = [3, -1, 4, 10];
        let mut referee = Referee::new(&cake, Shape::Ring);
        let mut request = Request::default();
        request.begin(&cake, Shape::Ring, 7, 99);
        let mut lines = request.line(&referee.position()).to_vec();
        referee.take(1).unwrap();
        referee.take(2).unwrap();
        lines.extend(request.line(&referee.position()));
        let expected = r#"{"cake":[3,-1,4,10],"shape":"ring","moves":[],"legal":[0,1,2,3],"game":7,"seed":99}
{"cake":[3,-1,4,10],"shape":"ring","moves":[1,2],"legal":[3,0],"game":7,"seed":99}
"#;
        assert_eq!(String::from_utf8(lines).unwrap(), expected);
    }

    #[test]
    fn the_lines_of_a_batch_are_pinned() {
        let cakes = [&[5, 6][..], &[3, -1, 4, 10]];
        let mut referees = cakes.map(|cake| Referee::new(cake, Shape::Ring));
        fn turn<'a>(referees: &'a [Referee], index: usize) -> Turn<'a> {
            Turn {
                index,
                game: 7 + index as u64,
                position: referees[index].position(),
            }
        }
        let mut request = BatchRequest::default();
        let turns = [turn(&referees, 0), turn(&referees, 1)];
        let mut lines = request
            .first_line(turns.into_iter(), |game| game * 11)
            .to_vec();
        referees[1].take(1).unwrap();
        referees[1].take(2).unwrap();
        lines.extend(request.next_line([turn(&referees, 1)].into_iter()));
        let expected = r#"{"games":[{"cake":[5,6],"shape":"ring","moves":[],"legal":[0,1],"game":7,"seed":77},{"cake":[3,-1,4,10],"shape":"ring","moves":[],"legal":[0,1,2,3],"game":8,"seed":88}]}
{"active":[1],"moves":[2],"legal":[[3,0]]}
"#;
        assert_eq!(String::from_utf8(lines).unwrap(), expected);
    }
}
