//! Lays sections out as Markdown.

use super::section::{Block, Section, printable_lines};
use super::table::Table;
use crate::shell::Command;
use cake_plan::text::escape::printable;

/// The first section has the main heading.
pub fn markdown<'a>(sections: impl IntoIterator<Item = &'a Section>) -> String {
    let mut parts = Vec::new();
    for (index, section) in sections.into_iter().enumerate() {
        parts.push(format!(
            "{} {}\n",
            if index == 0 { "#" } else { "##" },
            escaped(&section.title)
        ));
        parts.extend(section.blocks.iter().map(markdown_block));
    }
    parts.join("\n")
}

fn markdown_block(block: &Block) -> String {
    match block {
        Block::Text(text) => escaped(text) + "\n",
        Block::Table(table) => markdown_table(table),
        Block::Commands(commands) => fenced("sh", &script(commands)),
        Block::Verbatim(text) => fenced("text", text),
        Block::Details(details) => Vec::from_iter(details.iter().map(markdown_block)).join("\n"),
    }
}

pub fn markdown_table(table: &Table) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let rule = |is_number| if is_number { "---:" } else { "---" }.to_owned();
    let mut text = line(
        table
            .columns
            .iter()
            .map(|column| escaped(&column.heading))
            .collect(),
    );
    text += &line(
        table
            .columns
            .iter()
            .map(|column| rule(column.is_number))
            .collect(),
    );
    text.extend(
        table
            .rows
            .iter()
            .map(|row| line(row.iter().map(|cell| escaped(cell)).collect())),
    );
    text
}

fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for character in printable(text.trim_start()).chars() {
        match character {
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '&' => escaped += "&amp;",
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '#' | '~' | '$' => {
                escaped.extend(['\\', character])
            }
            _ => escaped.push(character),
        }
    }
    escaped
}

/// The fence is longer than any run of backticks within.
fn fenced(language: &str, text: &str) -> String {
    let longest = text
        .split(|character| character != '`')
        .map(str::len)
        .max()
        .unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}\n", printable_lines(text))
}

/// Puts each command on a line.
fn script(commands: &[Command]) -> String {
    commands
        .iter()
        .map(|command| format!("{command}\n"))
        .collect()
}
