//! A person at the terminal. Prompts go to stderr, which leaves stdout to the result.

use super::board;
use crate::failure::{Failure, Result};
use crate::output::remark;
use cake_game::wording::quoted;
use cake_game::{GameRules, Goal, Position, best_move};
use cake_report::transcripts::{seat_name, side_of};
use std::io::{self, BufRead, Read, Write};

const LONGEST_ANSWER: u64 = 4096;
const HELP: &str = "\
A ring is opened at any slice. After that, and in a row, only the two ends can
be taken.
  a slice's number   take that slice
  left, l; right, r  take that end
  hint, h            show the move of perfect play
  undo, u            take back your last move, and the reply to it
  help, ?            show this
  quit, q            leave the game";

pub enum Choice {
    Take(usize),
    /// Keep only this many moves.
    BackTo(usize),
}

/// `last_own` is the index of the last move that a person made.
pub fn choose(position: &Position, totals: [i64; 2], last_own: Option<usize>) -> Result<Choice> {
    remark(board::draw(position, totals));
    let has_ends = !position.is_free_opening();
    loop {
        let _ = write!(io::stderr(), "{}", prompt(position));
        let answer = read_line()?;
        remark(match (answer.as_str(), answer.parse::<usize>()) {
            ("l" | "left", _) if has_ends => return Ok(Choice::Take(position.left())),
            ("r" | "right", _) if has_ends => return Ok(Choice::Take(position.right())),
            (_, Ok(slice)) if position.is_legal(slice) => return Ok(Choice::Take(slice)),
            ("q" | "quit" | "exit", _) => {
                return Err(Failure::failed("you left the game before its end"));
            }
            ("u" | "undo", _) => match last_own {
                Some(turn) => {
                    remark(format!("Slice {} is put back.", position.moves()[turn]));
                    return Ok(Choice::BackTo(turn));
                }
                None => "You have made no move to undo.".to_owned(),
            },
            ("h" | "hint", _) => {
                let best = best_move(position);
                let value = position.cake()[best];
                format!("Hint: perfect play takes slice {best}, worth {value}.")
            }
            ("?" | "help", _) => format!("{}\n{HELP}", how_to_win(position.rules())),
            ("l" | "left" | "r" | "right", _) => {
                "A whole ring has no ends. Type a slice's number.".to_owned()
            }
            (_, Ok(slice)) => {
                format!("Slice {slice} cannot be taken now. Type a slice's number, not its value.")
            }
            _ => format!(
                "{} is not a move. Try again, or type help.",
                quoted(&answer)
            ),
        });
    }
}

fn how_to_win(rules: GameRules) -> String {
    let winner = match rules.goal {
        Goal::Most => "larger",
        Goal::Least => "smaller",
    };
    let mut text = format!("Take turns to take one slice; the {winner} sum of values wins.");
    if !rules.turns.alternate() {
        text += &format!(
            "\nThe turns repeat as {}, where A is the first player.",
            rules.turns
        );
    }
    if rules.head_start != 0 {
        text += &format!(
            "\nThe second player has a head start of {}.",
            rules.head_start
        );
    }
    text
}

fn read_line() -> Result<String> {
    let mut line = Vec::new();
    let read = io::stdin()
        .lock()
        .take(LONGEST_ANSWER)
        .read_until(b'\n', &mut line);
    // A terminal echoes the Enter key, and a pipe does not.
    if !io::IsTerminal::is_terminal(&io::stdin()) || line.is_empty() {
        let _ = writeln!(io::stderr());
    }
    match read {
        Ok(0) => Err(Failure::failed("the input ended before the game did")),
        Ok(_) if line.len() as u64 == LONGEST_ANSWER => {
            Err(Failure::failed("the input is not moves; type one a line"))
        }
        Ok(_) => Ok(String::from_utf8_lossy(&line).trim().to_lowercase()),
        Err(error) => Err(Failure::failed(format!("cannot read your move: {error}"))),
    }
}

fn prompt(position: &Position) -> String {
    let options = if position.is_free_opening() {
        format!("Any slice from 0 to {}", position.remaining() - 1)
    } else {
        let option = |slice: usize| {
            let side = side_of(position, slice);
            let value = position.cake()[slice];
            format!("{slice} ({side}, worth {value})")
        };
        let options: Vec<String> = position.legal().map(option).collect();
        format!("Slice {}", options.join(" or "))
    };
    let seat = seat_name(position.turn());
    format!("{options}.\nYour move as {seat} player (or hint, undo, help, quit): ")
}
