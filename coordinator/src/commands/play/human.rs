//! A person at the terminal. Prompts go to stderr, which leaves stdout to the result.

use crate::failure::{Failure, Result};
use crate::output::remark;
use cake_experiment::games::{seat_name, side_of};
use cake_experiment::report::table::{WIDTH, wrap};
use cake_game::wording::quoted;

use cake_game::{Position, best_move};
use std::io::{self, BufRead, Read, Write};

const SHOWN_AT_EACH_END: usize = 100;
const LONGEST_ANSWER: u64 = 4096;

#[derive(Debug, PartialEq, Eq)]
enum Answer {
    Take(usize),
    Hint,
    Quit,
    Mistyped(String),
}

pub fn choose(position: &Position, totals: [i64; 2]) -> Result<usize> {
    remark(board(position, totals));
    loop {
        let _ = write!(io::stderr(), "{}", prompt(position));
        match understand(&read_line()?, position) {
            Answer::Take(slice) => return Ok(slice),
            Answer::Hint => {
                let best = best_move(position);
                remark(format!(
                    "Hint: perfect play takes slice {best}, worth {}.",
                    position.cake()[best]
                ));
            }
            Answer::Quit => return Err(Failure::failed("you left the game before its end")),
            Answer::Mistyped(why) => remark(why),
        }
    }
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

fn understand(answer: &str, position: &Position) -> Answer {
    let has_ends = !position.is_free_opening();
    match (answer, answer.parse::<usize>()) {
        ("h" | "hint" | "?", _) => Answer::Hint,
        ("q" | "quit" | "exit", _) => Answer::Quit,
        ("l" | "left", _) if has_ends => Answer::Take(position.left()),
        ("r" | "right", _) if has_ends => Answer::Take(position.right()),
        (_, Ok(slice)) if position.is_legal(slice) => Answer::Take(slice),
        (_, Ok(slice)) => Answer::Mistyped(format!(
            "Slice {slice} cannot be taken now. Type a slice's number, not its value."
        )),
        _ => Answer::Mistyped(format!("{} is not a move. Try again.", quoted(answer))),
    }
}

fn prompt(position: &Position) -> String {
    let options = if position.is_free_opening() {
        format!("0 to {}", position.remaining() - 1)
    } else {
        let option = |slice| format!("{slice} or {}", side_of(position, slice));
        position.legal().map(option).collect::<Vec<_>>().join(", ")
    };
    format!(
        "Your move as {} player ({options}; hint; quit): ",
        seat_name(position.turn())
    )
}

fn board(position: &Position, totals: [i64; 2]) -> String {
    let (cake, remaining) = (position.cake(), position.remaining());
    let slice = |offset: usize| {
        let index = (position.left() + offset) % cake.len();
        format!("{index}:{}", cake[index])
    };
    let slices: Vec<String> = if remaining > 2 * SHOWN_AT_EACH_END {
        let right = (remaining - SHOWN_AT_EACH_END..remaining).map(slice);
        (0..SHOWN_AT_EACH_END)
            .map(slice)
            .chain(["...".to_owned()])
            .chain(right)
            .collect()
    } else {
        (0..remaining).map(slice).collect()
    };
    let seat = position.turn();
    let (yours, theirs) = (totals[seat.index()], totals[seat.other().index()]);
    format!(
        "\nYou have {yours}, your opponent {theirs}. What is left, as slice:value:\n{}",
        wrap(&slices.join(" "), WIDTH).join("\n")
    )
}
