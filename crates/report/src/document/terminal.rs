//! Lays sections out for a terminal of 80 columns.

use super::section::{Block, Section};
use crate::shell::Command;
use crate::wrapping::{WIDTH, wrap};
use cake_plan::text::escape::printable;

pub fn terminal<'a>(sections: impl IntoIterator<Item = &'a Section>) -> String {
    Vec::from_iter(sections.into_iter().map(underlined)).join("\n")
}

fn underlined(section: &Section) -> String {
    let underline = "=".repeat(section.title.chars().count().min(WIDTH));
    let blocks = section.blocks.iter().map(|block| match block {
        Block::Text(text) => filled(text, ""),
        Block::Table(table) => table.render(),
        Block::Commands(commands) => commands.iter().map(Command::wrapped).collect(),
        Block::Verbatim(text) => text.lines().map(|line| filled(line, "  | ")).collect(),
    });
    let body = Vec::from_iter(blocks).join("\n");
    format!("{}{underline}\n{body}", filled(&section.title, ""))
}

fn filled(text: &str, indent: &str) -> String {
    let lines = wrap(&printable(text), WIDTH - indent.len());
    lines
        .iter()
        .map(|line| format!("{indent}{line}\n"))
        .collect()
}
