//! Lays sections out for a terminal of 80 columns.

use super::section::{Block, Section};
use crate::shell::Command;
use crate::wrapping::{WIDTH, wrap};
use cake_plan::text::escape::printable;

/// The last line of a report whose details are left out.
const MORE: &str = "This is the short report. With --details, it shows everything.\n";

pub fn terminal<'a>(sections: impl IntoIterator<Item = &'a Section>) -> String {
    Vec::from_iter(sections.into_iter().map(underlined)).join("\n")
}

/// Leaves the details out, and says so if there are any.
pub fn short_terminal(mut sections: Vec<Section>) -> String {
    let mut is_cut = false;
    sections.retain_mut(|section| {
        let count = section.blocks.len();
        section
            .blocks
            .retain(|block| !matches!(block, Block::Details(_)));
        let has_details = section.blocks.len() < count;
        is_cut |= has_details;
        !(has_details && section.blocks.is_empty())
    });
    let text = terminal(&sections);
    if is_cut { text + "\n" + MORE } else { text }
}

fn underlined(section: &Section) -> String {
    let underline = "=".repeat(section.title.chars().count().min(WIDTH));
    let body = blocks(&section.blocks);
    format!("{}{underline}\n{body}", filled(&section.title, ""))
}

fn blocks(all: &[Block]) -> String {
    let each = all.iter().map(|block| match block {
        Block::Text(text) => filled(text, ""),
        Block::Table(table) => table.render(),
        Block::Commands(commands) => commands.iter().map(Command::wrapped).collect(),
        Block::Verbatim(text) => text.lines().map(|line| filled(line, "  | ")).collect(),
        Block::Details(details) => blocks(details),
    });
    Vec::from_iter(each).join("\n")
}

fn filled(text: &str, indent: &str) -> String {
    let lines = wrap(&printable(text), WIDTH - indent.len());
    lines
        .iter()
        .map(|line| format!("{indent}{line}\n"))
        .collect()
}
