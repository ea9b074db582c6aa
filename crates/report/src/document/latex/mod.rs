//! Lays a report's tables out for `\input` into a LaTeX document that loads `booktabs`.
//!
//! The words of the report are kept as comments, as they say what the figures mean.

mod tables;
mod text;

use super::files::{UniqueNames, stem};
use super::parts::Document;
use super::section::Block;
use super::table::Table;
use crate::wrapping::{WIDTH, wrap};
use cake_plan::text::escape::printable;
use text::{escaped, settable};

const USAGE: &str = r"To use these tables, write \usepackage{booktabs} and \input this file.";
/// LaTeX holds only a few dozen tables back, and no text between ours makes it begin a page.
const MOST_WAITING_FLOATS: usize = 16;
/// Longer words would push a table off its page, and are left to the comments.
const LONGEST_CAPTION: usize = 400;

/// The run's id is in each label, so that one paper can hold the tables of several runs.
pub fn latex(document: Document) -> String {
    let mut writer = Writer {
        text: String::new(),
        run: stem(&document.run),
        labels: UniqueNames::default(),
        floats: 0,
    };
    writer.comment(USAGE);
    for section in document.into_sections() {
        writer.text.push('\n');
        writer.comment(&format!("== {} ==", section.title));
        writer.blocks(&section.title, &section.blocks);
    }
    writer.text
}

struct Writer {
    text: String,
    run: String,
    labels: UniqueNames,
    floats: usize,
}

impl Writer {
    fn blocks(&mut self, title: &str, blocks: &[Block]) {
        for (index, block) in blocks.iter().enumerate() {
            match block {
                Block::Text(text) => self.comment(text),
                Block::Verbatim(text) => text.lines().for_each(|line| self.comment(line)),
                Block::Commands(commands) => {
                    // Commands are not transliterated, as they would then name other files.
                    let lines = commands.iter().map(|command| format!("%   {command}\n"));
                    self.text.extend(lines);
                }
                Block::Table(table) => self.table(title, &caption(title, blocks, index), table),
                Block::Details(details) => self.blocks(title, details),
            }
        }
    }

    fn comment(&mut self, text: &str) {
        for line in wrap(&printable(text), WIDTH) {
            self.text += &format!("% {line}\n");
        }
    }

    fn table(&mut self, title: &str, caption: &str, table: &Table) {
        let continued = format!("{title}, continued.");
        for (index, page) in tables::pages(table).iter().enumerate() {
            self.float(title, if index == 0 { caption } else { &continued }, page);
        }
    }

    fn float(&mut self, title: &str, caption: &str, contents: &str) {
        if self.floats > 0 && self.floats.is_multiple_of(MOST_WAITING_FLOATS) {
            self.text += "\\clearpage\n";
        }
        self.floats += 1;
        let caption = escaped(&settable(caption));
        let label = format!("tab:{}:{}", self.run, self.labels.for_title(title));
        let half_gap = tables::GAP / 20;
        self.text += &format!(
            "\\begin{{table}}[htbp]\n\
             \\caption{{{caption}}}\n\
             \\label{{{label}}}\n\
             \\centering\\footnotesize\\setlength{{\\tabcolsep}}{{{half_gap}pt}}\\smallskip\n\
             {contents}\
             \\end{{table}}\n"
        );
    }
}

/// Joins the title with the paragraphs around the table at `index`, which explain its figures.
fn caption(title: &str, blocks: &[Block], index: usize) -> String {
    let before = blocks[..index].last();
    let after = match &blocks[index + 1..] {
        // A paragraph before another table or a command belongs to that.
        [note] | [note, Block::Text(_) | Block::Details(_), ..] => Some(note),
        _ => None,
    };
    let mut caption = format!("{title}.");
    for block in before.into_iter().chain(after) {
        if let Block::Text(text) = block
            && caption.len() + text.len() <= LONGEST_CAPTION
        {
            caption += &format!(" {text}");
        }
    }
    caption
}
