//! Tables of text that fit an 80-column terminal, whatever they hold.

use cake_plan::text::escape::printable;
use textwrap::core::Word;
use unicode_width::UnicodeWidthStr;

pub const WIDTH: usize = 80;
/// The heading of a column that belongs to the one before it.
pub(super) const INTERVAL: &str = "95% interval";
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

    /// Every line ends in a newline.
    pub fn render(&self) -> String {
        let widths = self.widths();
        let headings: Vec<String> = self
            .columns
            .iter()
            .map(|column| column.heading.clone())
            .collect();
        let rule: Vec<String> = widths.iter().map(|&width| "-".repeat(width)).collect();
        let panel = |panel: &Vec<usize>| -> String {
            let heading = self.lines(&headings, panel, &widths, true);
            let body = [&rule]
                .into_iter()
                .chain(&self.rows)
                .map(|row| self.lines(row, panel, &widths, false));
            [heading].into_iter().chain(body).collect()
        };
        self.panels(&widths, GAP, WIDTH)
            .iter()
            .map(panel)
            .collect::<Vec<_>>()
            .join("\n")
    }

    /// Whether each row can be set on one line.
    pub(super) fn fits(&self) -> bool {
        let widths = self.widths();
        let is_whole = |row: &Vec<String>| {
            row.iter()
                .zip(&widths)
                .all(|(cell, &width)| cell.width() <= width)
        };
        span(&widths) <= WIDTH && self.rows.iter().all(is_whole)
    }

    fn key_count(&self) -> usize {
        self.keys.max(1).min(self.columns.len())
    }

    /// The roomiest widths that fit one panel, or else modest ones.
    fn widths(&self) -> Vec<usize> {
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

    /// One row of a panel, on as many lines as it needs. `sink` aligns the cells at the bottom.
    fn lines(&self, row: &[String], panel: &[usize], widths: &[usize], sink: bool) -> String {
        let cells: Vec<Vec<String>> = panel
            .iter()
            .map(|&column| wrap(&row[column], widths[column]))
            .collect();
        let height = cells.iter().map(Vec::len).max().unwrap_or(0);
        let mut text = String::new();
        for level in 0..height {
            let mut line = String::new();
            for (&column, cell) in panel.iter().zip(&cells) {
                let index = if sink {
                    (level + cell.len()).checked_sub(height)
                } else {
                    Some(level)
                };
                let part = index
                    .and_then(|index| cell.get(index))
                    .map_or("", String::as_str);
                let padding = " ".repeat(widths[column].saturating_sub(part.width()));
                line.extend(if self.columns[column].is_number {
                    [&padding, part]
                } else {
                    [part, &padding]
                });
                line += &" ".repeat(GAP);
            }
            text.extend([line.trim_end(), "\n"]);
        }
        text
    }
}

fn span(widths: &[usize]) -> usize {
    widths
        .iter()
        .map(|width| width + GAP)
        .sum::<usize>()
        .saturating_sub(GAP)
}

/// Breaks text into lines at spaces, and within words that are longer than a line.
pub fn wrap(text: &str, width: usize) -> Vec<String> {
    if text.width() <= width {
        return vec![text.to_owned()];
    }
    // Flags and names are full of hyphens.
    let options =
        textwrap::Options::new(width).word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::wrap(text, options)
        .into_iter()
        .map(String::from)
        .collect()
}

/// Cuts text into pieces of at most `width` columns.
pub(super) fn pieces(text: &str, width: usize) -> Vec<&str> {
    let whole = Word {
        word: text,
        ..Word::from("")
    };
    whole.break_apart(width).map(|piece| piece.word).collect()
}
