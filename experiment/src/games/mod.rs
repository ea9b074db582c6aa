//! Single games: finding a run's again, and showing one.

mod recorded;
mod rows;
mod transcript;

pub use recorded::{ReplayError, Replayer};
pub use rows::{csv_list, csv_text};
pub use transcript::{cake_line, seat_name, side_of};

use crate::report::Format;
use cake_game::{Game, Seat, Shape, Values};
use cake_proto::records::Reason;
use std::io::{self, Write};

pub struct PlayedGame<'a> {
    pub players: [&'a str; 2],
    pub index: u64,
    pub shape: Shape,
    /// `None` for a user's cake.
    pub values: Option<Values>,
    /// What the user's file calls the cake.
    pub name: Option<&'a str>,
    pub cake: &'a [i64],
    /// After a forfeit, as far as it went.
    pub game: Game,
    pub forfeit: Option<Forfeit>,
}

pub struct Forfeit {
    pub seat: Seat,
    pub reason: Reason,
}

impl PlayedGame<'_> {
    /// `None` for a draw.
    pub fn winner(&self) -> Option<Seat> {
        let [first, second] = self.game.totals;
        match &self.forfeit {
            Some(forfeit) => Some(forfeit.seat.other()),
            None => (first != second).then_some(if first > second {
                Seat::First
            } else {
                Seat::Second
            }),
        }
    }

    /// Writes the game in full, with what each move lost. `is_first` tells whether it begins the output.
    pub fn show(&self, format: Format, is_first: bool, out: &mut dyn Write) -> io::Result<()> {
        let losses = cake_game::move_losses(self.cake, self.shape, &self.game.moves);
        match format {
            Format::Json => self.write_json(Some(&losses), out),
            Format::Csv => {
                if is_first {
                    writeln!(out, "{},losses", Self::CSV_HEADER)?;
                }
                self.write_csv(Some(&losses), out)
            }
            Format::Table | Format::Markdown | Format::Html => {
                format.write_section(transcript::tell(self, &losses), is_first, out)
            }
        }
    }
}
