//! Tables of text that fit an 80-column terminal, whatever they hold.

use crate::wrapping::{WIDTH, wrap};
use cake_plan::text::escape::printable;
use comfy_table::{CellAlignment, ColumnConstraint, Width, presets};
use unicode_width::UnicodeWidthStr;

/// The heading of a column that belongs to the one before it.
pub(crate) const INTERVAL: &str = "95% interval";
const GAP: usize = 2;
/// Text is not wrapped into columns narrower than this.
const NARROWEST: usize = 18;
/// Two keys and another column of this width fit side by side.
const THIRD: usize = (WIDTH - 2 * GAP) / 3;

#[derive(Clone, Debug)]
pub(super) struct Column {
    pub heading: String,
    pub is_number: bool,
}

/// Long text is wrapped within its column. If that is not enough, the columns are split into
/// several panels, each of which repeats the key columns.
#[derive(Clone, Debug, Default)]
pub struct Table {
    pub(super) columns: Vec<Column>,
    pub(super) rows: Vec<Vec<String>>,
    keys: usize,
}

impl Table {
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a left-aligned column.
    pub fn text(self, heading: impl Into<String>) -> Self {
        self.with_columns([heading], false)
    }

    /// Adds right-aligned columns.
    pub fn numbers(self, headings: impl IntoIterator<Item: Into<String>>) -> Self {
        self.with_columns(headings, true)
    }

    /// Makes the columns so far the key. By default the first one is.
    pub fn keyed(self) -> Self {
        Table {
            keys: self.columns.len(),
            ..self
        }
    }

    fn with_columns(
        mut self,
        headings: impl IntoIterator<Item: Into<String>>,
        is_number: bool,
    ) -> Self {
        let column = |heading: String| Column {
            heading: printable(&heading),
            is_number,
        };
        self.columns
            .extend(headings.into_iter().map(Into::into).map(column));
        self
    }

    /// Control characters are made harmless, and missing cells are empty.
    pub fn row(&mut self, cells: impl IntoIterator<Item: AsRef<str>>) {
        let mut row: Vec<String> = cells
            .into_iter()
            .map(|cell| printable(cell.as_ref()))
            .collect();
        row.resize(self.columns.len(), String::new());
        self.rows.push(row);
    }

    /// Lays the table out for a terminal. Every line ends in a newline.
    pub fn render(&self) -> String {
        let widths = self.widths();
        let panels = self.panels(&widths, GAP, WIDTH).into_iter();
        let panels = panels.map(|columns| self.render_panel(&columns, &widths));
        Vec::from_iter(panels).join("\n")
    }

    /// Whether each row can be set on one line.
    pub(crate) fn fits(&self) -> bool {
        let widths = self.widths();
        let is_whole = |row: &Vec<String>| {
            row.iter()
                .zip(&widths)
                .all(|(cell, &width)| cell.width() <= width)
        };
        span(&widths) <= WIDTH && self.rows.iter().all(is_whole)
    }

    /// Gives the same table with each heading and each cell rewritten.
    pub(super) fn with_each_text(&self, rewrite: fn(&str) -> String) -> Table {
        let mut table = self.clone();
        let headings = table.columns.iter_mut().map(|column| &mut column.heading);
        for text in headings.chain(table.rows.iter_mut().flatten()) {
            *text = rewrite(text);
        }
        table
    }

    fn key_count(&self) -> usize {
        self.keys.max(1).min(self.columns.len())
    }

    /// Chooses the roomiest widths that fit one panel, or else modest ones. Headings wrap before
    /// text does, and a figure wraps only if it is wider than a third of a line.
    pub(super) fn widths(&self) -> Vec<usize> {
        let bodies: Vec<usize> = (0..self.columns.len())
            .map(|column| {
                self.rows
                    .iter()
                    .map(|row| row[column].width())
                    .max()
                    .unwrap_or(0)
            })
            .collect();
        let with = |wrap_headings: bool, widest_text: usize| -> Vec<usize> {
            let width = |(column, &body): (&Column, &usize)| {
                let heading = match column.heading.split(' ').map(str::width).max() {
                    Some(longest_word) if wrap_headings => longest_word,
                    _ => column.heading.width(),
                };
                let body = body.min(if column.is_number { THIRD } else { widest_text });
                body.max(heading.min(widest_text)).max(2)
            };
            self.columns.iter().zip(&bodies).map(width).collect()
        };
        let narrower = (NARROWEST..=WIDTH).rev().map(|widest| with(true, widest));
        [with(false, WIDTH)]
            .into_iter()
            .chain(narrower)
            .find(|widths| span(widths) <= WIDTH)
            .unwrap_or_else(|| with(true, THIRD))
    }

    /// The columns of each panel, given their widths, the gap between two, and a panel's room.
    pub(super) fn panels(&self, widths: &[usize], gap: usize, room: usize) -> Vec<Vec<usize>> {
        let keys: Vec<usize> = (0..self.key_count()).collect();
        let mut panels = Vec::new();
        let mut panel = keys.clone();
        for column in keys.len()..widths.len() {
            let used: usize = panel.iter().map(|&column| widths[column] + gap).sum();
            if used + widths[column] > room && panel.len() > keys.len() {
                // An interval takes its figure along to the next panel.
                let is_tied =
                    self.columns[column].heading == INTERVAL && panel.len() > keys.len() + 1;
                let figure = panel.split_off(panel.len() - usize::from(is_tied));
                panels.push(std::mem::replace(&mut panel, [&keys[..], &figure].concat()));
            }
            panel.push(column);
        }
        panels.push(panel);
        panels
    }

    fn render_panel(&self, columns: &[usize], widths: &[usize]) -> String {
        let mut panel = comfy_table::Table::new();
        panel.load_preset(presets::NOTHING);
        panel.add_row(self.headings_on_the_rule(columns, widths));
        panel.add_row(columns.iter().map(|&column| "-".repeat(widths[column])));
        for row in &self.rows {
            panel.add_row(columns.iter().map(|&column| &row[column]));
        }
        for (drawn, &column) in panel.column_iter_mut().zip(columns) {
            let width = Width::Fixed((widths[column] + GAP) as u16);
            drawn.set_padding((0, GAP as u16));
            drawn.set_constraint(ColumnConstraint::Absolute(width));
            if self.columns[column].is_number {
                drawn.set_cell_alignment(CellAlignment::Right);
            }
        }
        panel.trim_fmt() + "\n"
    }

    /// Wraps the headings, and lowers the short ones so that all of them end on the same line.
    fn headings_on_the_rule(&self, columns: &[usize], widths: &[usize]) -> Vec<String> {
        let wrapped = |&column: &usize| wrap(&self.columns[column].heading, widths[column]);
        let headings = Vec::from_iter(columns.iter().map(wrapped));
        let height = headings.iter().map(Vec::len).max().unwrap_or(0);
        let lowered = |lines: Vec<String>| "\n".repeat(height - lines.len()) + &lines.join("\n");
        headings.into_iter().map(lowered).collect()
    }
}

fn span(widths: &[usize]) -> usize {
    widths
        .iter()
        .map(|width| width + GAP)
        .sum::<usize>()
        .saturating_sub(GAP)
}
