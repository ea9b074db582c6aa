//! Reports: a stored run in, text out, with no I/O. `docs/reports.md` describes the formats.
//!
//! `analysis` works out the figures and `sections` words them once, as a `document` that the
//! terminal, Markdown and HTML all set. JSON and CSV share the rows of `data`.

mod analysis;
mod commands;
mod csv;
mod data;
pub mod document;
mod duel;
pub mod escape;
mod html;
mod paper;
mod runs;
mod sections;
pub mod table;
pub mod units;
mod usage;

pub use runs::{runs, status};

use crate::record::RunRecord;
use analysis::Analysis;
use document::Section;
use std::io::{self, Write};

/// The version of every JSON object printed.
pub const SCHEMA: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Table,
    Json,
    Csv,
    Markdown,
    Html,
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

/// The moves of a game, given its cell and its index.
pub type Moves<'a> = &'a dyn Fn(usize, u64) -> Option<Vec<usize>>;

pub fn render(run: &RunRecord, format: Format, moves: Moves) -> String {
    let analysis = Analysis::new(run);
    match format {
        Format::Table => document::terminal(&sections::all(&analysis)),
        Format::Markdown => document::markdown(&sections::all(&analysis)),
        Format::Html => html::page(&analysis, moves),
        Format::Json => data::report(&analysis),
        Format::Csv => csv::cells(&analysis),
    }
}

#[cfg(test)]
mod tests;
