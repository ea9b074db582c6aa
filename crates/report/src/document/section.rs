//! Words and tables under a title, which every format for people can show.

use super::table::Table;
use crate::shell::Command;
use cake_plan::text::escape::printable;

pub struct Section {
    pub(crate) title: String,
    pub(crate) blocks: Vec<Block>,
}

pub(crate) enum Block {
    Text(String),
    Table(Table),
    Commands(Vec<Command>),
    /// A program's output.
    Verbatim(String),
    /// Blocks that a terminal shows only on request.
    Details(Vec<Block>),
}

impl Section {
    pub fn new(title: impl Into<String>) -> Self {
        Section {
            title: title.into(),
            blocks: Vec::new(),
        }
    }

    pub fn text(&mut self, text: impl Into<String>) {
        self.blocks.push(Block::Text(text.into()));
    }

    pub fn table(&mut self, table: Table) {
        self.blocks.push(Block::Table(table));
    }

    /// Marks the blocks that `add` adds as details, which the short report for a terminal leaves
    /// out. A section that has only details is left out with them.
    pub fn in_detail(&mut self, add: impl FnOnce(&mut Section)) {
        let mut details = Section::new("");
        add(&mut details);
        if !details.blocks.is_empty() {
            self.blocks.push(Block::Details(details.blocks));
        }
    }

    /// Adds a program's output, whose lines are kept.
    pub(crate) fn verbatim(&mut self, text: &str) {
        self.blocks.push(Block::Verbatim(text.to_owned()));
    }

    pub(crate) fn commands(&mut self, commands: impl IntoIterator<Item = Command>) {
        self.blocks
            .push(Block::Commands(commands.into_iter().collect()));
    }
}

/// Makes each line of a text harmless, and keeps the breaks between them.
pub fn printable_lines(text: &str) -> String {
    text.lines().map(printable).collect::<Vec<_>>().join("\n")
}
