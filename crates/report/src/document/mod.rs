//! What a report tells people, and one renderer for each format that lays it out.
//!
//! A `Document` holds [`Section`]s with their charts and games. Other commands build single
//! sections and [`Table`]s, and lay them out in the same way.

mod files;
pub(crate) mod html;
mod latex;
mod markdown;
mod parts;
mod section;
mod table;
mod terminal;

pub use crate::wrapping::WIDTH;
pub use files::ChartFile;
pub(crate) use files::chart_files;
pub(crate) use latex::latex;
pub(crate) use markdown::markdown;
pub use markdown::markdown_table;
pub(crate) use parts::{
    Document, DrawnForfeit, DrawnGame, Explanation, GameChoice, Games, Illustrated, Part, Settings,
    ShownGame,
};
pub(crate) use section::Block;
pub use section::{Section, printable_lines};
pub(crate) use table::INTERVAL;
pub use table::Table;
pub(crate) use terminal::{short_terminal, terminal};

use crate::format::Format;
use std::io::{self, Write};

impl Document<'_> {
    /// Gives what a text shows, which is all but the charts and the games.
    pub(crate) fn into_sections(self) -> Vec<Section> {
        let mut opening = Section::new(self.conclusion.title);
        opening
            .blocks
            .extend(self.notice.into_iter().flat_map(|notice| notice.blocks));
        opening.blocks.extend(self.conclusion.blocks);
        let rest = self.parts.into_iter().filter_map(|part| match part {
            Part::Section(illustrated) => Some(illustrated.section),
            Part::Settings(_) | Part::Games(_) => None,
        });
        [opening].into_iter().chain(rest).collect()
    }
}

impl Format {
    /// Lays a section out as Markdown if that is the format, and else for a terminal.
    pub fn section(self, section: Section) -> String {
        match self {
            Format::Markdown => markdown([&section]),
            _ => terminal([&section]),
        }
    }

    /// Writes a section, after an empty line unless it is the first.
    pub fn write_section(
        self,
        section: Section,
        is_first: bool,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let gap = if is_first { "" } else { "\n" };
        write!(out, "{gap}{}", self.section(section))
    }
}
