//! A report before it is laid out for a terminal, as Markdown or as a page.

use super::commands::Command;
use super::table::{Table, WIDTH, wrap};
use cake_plan::text::escape::printable;

/// What a section is about, so that a page can put the right charts beside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Conclusion,
    Duel,
    WinRates,
    Ranking,
    Paper,
    Margins,
    Sweep,
    Scores,
    Growth,
    Time,
    Memory,
    Regret,
    WorstGames,
    Bots,
    Resources,
    Run,
}

pub enum Block {
    Text(String),
    Table(Table),
    Commands(Vec<Command>),
    /// A program's output.
    Verbatim(String),
}

/// The style sheet of a report's page, for other pages to render.
pub struct PageStyle;

pub struct Section {
    pub topic: Topic,
    pub title: String,
    pub blocks: Vec<Block>,
}

impl Section {
    pub fn new(topic: Topic, title: impl Into<String>) -> Self {
        Section {
            topic,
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

    pub fn commands(&mut self, commands: impl IntoIterator<Item = Command>) {
        self.blocks
            .push(Block::Commands(commands.into_iter().collect()));
    }
}

pub fn terminal(sections: &[Section]) -> String {
    let fill = |text: &str, indent: &str| -> String {
        let lines = wrap(&printable(text), WIDTH - indent.len());
        lines
            .iter()
            .map(|line| format!("{indent}{line}\n"))
            .collect()
    };
    let mut parts = Vec::new();
    for section in sections {
        let underline = "=".repeat(section.title.chars().count().min(WIDTH));
        let blocks = section.blocks.iter().map(|block| match block {
            Block::Text(text) => fill(text, ""),
            Block::Table(table) => table.render(),
            Block::Commands(commands) => commands.iter().map(Command::wrapped).collect(),
            Block::Verbatim(text) => text.lines().map(|line| fill(line, "  | ")).collect(),
        });
        let body = blocks.collect::<Vec<_>>().join("\n");
        parts.push(format!("{}{underline}\n{body}", fill(&section.title, "")));
    }
    parts.join("\n")
}

pub fn markdown(sections: &[Section]) -> String {
    let mut parts = Vec::new();
    for (index, section) in sections.iter().enumerate() {
        parts.push(format!(
            "{} {}\n",
            if index == 0 { "#" } else { "##" },
            escaped(&section.title)
        ));
        parts.extend(section.blocks.iter().map(|block| match block {
            Block::Text(text) => escaped(text) + "\n",
            Block::Table(table) => markdown_table(table),
            Block::Commands(commands) => fenced("sh", &script(commands)),
            Block::Verbatim(text) => fenced("text", text),
        }));
    }
    parts.join("\n")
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

pub fn printable_lines(text: &str) -> String {
    text.lines().map(printable).collect::<Vec<_>>().join("\n")
}

/// One command a line.
fn script(commands: &[Command]) -> String {
    commands
        .iter()
        .map(|command| format!("{command}\n"))
        .collect()
}
