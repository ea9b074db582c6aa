//! Single games: finding a run's again, and showing one.

mod recorded;
mod rows;
mod story;

pub use recorded::Replayer;
pub use rows::{csv_list, csv_text};
pub use story::{cake_line, seat_name, side_of};

use crate::failure::Result;
use crate::output::Destination;
use crate::report::document::{self, Section};
use cake_game::{Game, Seat, Shape, Values};
use cake_proto::records::Reason;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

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

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Table,
    #[value(alias = "jsonl")]
    Json,
    Csv,
    #[value(alias = "md")]
    Markdown,
}

impl Format {
    /// As Markdown if that is the format, and else for a terminal.
    pub fn write_section(
        self,
        section: Section,
        is_first: bool,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let set = if self == Format::Markdown {
            document::markdown
        } else {
            document::terminal
        };
        write!(
            out,
            "{}{}",
            if is_first { "" } else { "\n" },
            set(&[section])
        )
    }
}

#[derive(Clone, Debug, clap::Args)]
pub struct OutputArgs {
    /// The form of the result; json is one object a line [default: by the ending of --output, else table]
    #[arg(long)]
    format: Option<Format>,

    /// Write the result to this file instead of stdout
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

/// The format that a file's ending names.
pub fn format_by_ending<F: clap::ValueEnum>(path: Option<&Path>) -> Option<F> {
    F::from_str(path?.extension()?.to_str()?, true).ok()
}

impl OutputArgs {
    pub fn format(&self) -> Format {
        self.format
            .or(format_by_ending(self.output.as_deref()))
            .unwrap_or(Format::Table)
    }

    pub fn destination(&self) -> Result<Destination> {
        Destination::checked(self.output.as_deref())
    }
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
            Format::Table | Format::Markdown => {
                format.write_section(story::tell(self, &losses), is_first, out)
            }
        }
    }
}
