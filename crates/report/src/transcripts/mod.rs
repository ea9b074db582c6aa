//! Single games as text and as rows.

pub(crate) mod export;
mod rows;
mod text;

pub use rows::JsonGame;
pub(crate) use text::transcript;
pub use text::{cake_line, outcome, seat_name, side_of};

use crate::format::Format;
use crate::games::PlayedGame;
use rows::{CsvRows, Extra};
use std::io::{self, Write};

impl PlayedGame<'_> {
    /// Writes the game in full, with what each move lost. `is_first` tells whether it begins the output.
    /// Its cake must be [small enough to solve](cake_game::Rules::check_solvable).
    pub fn show(&self, format: Format, is_first: bool, out: &mut dyn Write) -> io::Result<()> {
        let losses = self.losses();
        match format {
            Format::Json => rows::write_json(self, Extra::Losses(&losses), out),
            Format::Csv => {
                // A writer of CSV flushes as it ends, and `out` should not be flushed for each game.
                let mut row = Vec::new();
                let mut rows = CsvRows::new(&mut row, self.has_other_rules);
                rows.write(self, Extra::Losses(&losses))?;
                rows.finish()?;
                if is_first {
                    out.write_all(
                        rows::header(Extra::Losses(&losses), self.has_other_rules).as_bytes(),
                    )?;
                }
                out.write_all(&row)
            }
            Format::Table | Format::Markdown | Format::Html | Format::Latex => {
                format.write_section(text::transcript(self, &losses), is_first, out)
            }
        }
    }
}
