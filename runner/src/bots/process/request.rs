//! The line of JSON that a bot reads for each move.

use cake_game::{Position, Shape};

/// The cake is written once a game and each move once, so that a move costs next to nothing.
#[derive(Default)]
pub struct Request {
    line: Vec<u8>,
    /// The length of the part that the next move's line begins with.
    lasting: usize,
    moves_written: usize,
    /// What follows the legal moves.
    ending: String,
}

impl Request {
    pub fn begin(&mut self, cake: &[i64], shape: Shape, game: u64, seed: u64) {
        self.line.clear();
        self.line.extend(br#"{"cake":["#);
        append(&mut self.line, cake);
        self.line
            .extend(format!(r#"],"shape":"{shape}","moves":["#).bytes());
        (self.lasting, self.moves_written) = (self.line.len(), 0);
        self.ending = format!("],\"game\":{game},\"seed\":{seed}}}\n");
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

/// Adds to the array that `line` leaves open.
fn append(line: &mut Vec<u8>, numbers: impl IntoIterator<Item: serde::Serialize>) {
    for number in numbers {
        if line.last() != Some(&b'[') {
            line.push(b',');
        }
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
}
