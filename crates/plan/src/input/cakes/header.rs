//! Finds a table's titles, its header and its columns of labels, by one rule for every separator.

use super::rows::{Row, SEPARATORS, is_number, is_text};
use super::{Layout, Reading, Warning};
use crate::input::{InputError, Result};
use cake_game::wording::quoted;

/// Headings of a column that names or numbers the rows.
const LABELS: &str =
    "# id name names label index no nr number unnamed cakeid cakename cakeno cakenumber";
/// These head such a column too, but may also name a cake or begin a title.
const CAKES: &str = "cake cakes game row pizza";

#[derive(Default)]
pub struct Header {
    /// How many rows are above the first slices.
    pub height: usize,
    /// The line of headings, which files that were joined repeat.
    pub text: String,
    headings: Vec<String>,
    /// How many leading columns hold no slices.
    pub labels: usize,
    /// How many of those may hold numbers, because their headings say what they are.
    pub headed: usize,
    pub name_column: Option<usize>,
}

/// A heading's letters, in lower case: `slice` for `Slice 12`.
fn stem(cell: &str) -> String {
    let is_other = |c: char| !c.is_alphabetic() && c != '#';
    cell.to_lowercase().replace(is_other, "")
}

fn is_numbered(cell: &str) -> bool {
    cell.ends_with(|c: char| c.is_ascii_digit()) && !cell.starts_with("Unnamed")
}

fn is_among(words: &str, cell: &str) -> bool {
    !is_numbered(cell) && words.split(' ').any(|word| word == stem(cell))
}

pub fn is_total(cell: &str) -> bool {
    let is = |word: &&str| cell.trim_end_matches(':').eq_ignore_ascii_case(word);
    ["total", "totals", "sum", "average", "mean"].iter().any(is)
}

fn begins_like_a_value(cell: &str) -> bool {
    let cell = cell.trim_start_matches(['-', '[', '(', '$']);
    cell.starts_with(|c: char| c.is_ascii_digit())
}

/// `0, 1, 2` or `1, 2, 3`.
fn counts<'a>(cells: impl Iterator<Item = &'a str> + Clone) -> bool {
    let is_next = |(count, cell): (usize, &str)| cell.parse() == Ok(count);
    (0..).zip(cells.clone()).all(is_next) || (1..).zip(cells).all(is_next)
}

fn is_filled(rows: &[Row], column: usize) -> bool {
    rows.iter().any(|row| !row.cell(column).is_empty())
}

/// Among spaces, the empty heading of a data frame's index leaves only an indent.
fn has_empty_corner(row: &Row, next: &Row) -> bool {
    let is_index = next.cell(0) == "0" || is_text(next.cell(0));
    row.text.starts_with(' ') && !next.text.starts_with(' ') && is_index
}

/// `name,1,2,3`, or a data frame's `,0,1,2`.
fn numbers_the_columns(row: &Row, next: &Row) -> bool {
    let corner = row.cells().take_while(|cell| !is_number(cell));
    let heads_labels = |(heading, label): (&str, &str)| match heading {
        "" => !label.is_empty(),
        _ if is_among(CAKES, heading) => is_number(label),
        _ => is_among(LABELS, heading) && stem(heading) != stem(label),
    };
    let is_frame = has_empty_corner(row, next) && row.width + 1 == next.width;
    counts(row.cells().skip(corner.clone().count()))
        && (corner.zip(next.cells()).any(heads_labels) || (is_frame && row.cell(0) == "0"))
}

/// Text with no number, or else mostly words and of another shape than the next row, as
/// `Cakes, 2024` is above `3,1,4`.
fn is_text_above(row: &Row, next: &Row, is_spaced: bool) -> bool {
    let words = row.count(|cell| is_text(cell) && stem(cell).chars().count() > 1);
    let is_unlike = row.width != next.width || (is_spaced && words > 1);
    match (row.values(), next.values()) {
        // `$3,$1` is a cake that cannot be read.
        (0, _) => row.width == 1 || words > 0 || row.count(begins_like_a_value) < row.width,
        _ if words < 2 && !is_text(row.cell(0)) => false,
        (values, 0) => words >= values && next.count(begins_like_a_value) == 0,
        (values, _) => words >= values + next.count(is_text) && is_unlike,
    }
}

/// Whether a header that is one cell short leaves out the row labels. R quotes only those.
fn lacks_corner(header: &Row, body: &[Row]) -> bool {
    let is_from_r = |row: &Row| {
        let text = row.text.trim_end_matches(SEPARATORS);
        text.starts_with('"') && !text.ends_with('"') && is_number(row.cell(0))
    };
    let are_counted = body.len() > 1 && counts(body.iter().map(|row| row.cell(0)));
    body.iter().all(is_from_r)
        || has_empty_corner(header, &body[0])
        || (are_counted && header.cells().all(is_numbered))
}

impl Header {
    pub fn of(
        top: &[Row],
        separator: char,
        layout: Option<Layout>,
        read: &mut Reading,
    ) -> Result<Self> {
        let (mut header, by_columns) = (Header::default(), layout == Some(Layout::Columns));
        let is_spaced = separator == ' ';
        let is_above = |&at: &usize| {
            let (row, mut below) = (&top[at], top[at + 1..].iter());
            let next = below.find(|next| next.width > 1 || next.values() > 0);
            let next = next.unwrap_or(row);
            is_text_above(row, next, is_spaced) || numbers_the_columns(row, next)
        };
        header.height = (0..top.len()).take_while(is_above).count();
        let (above, body) = top.split_at(header.height);
        let first = body.first().ok_or(InputError::NoCake)?;
        let width = body.iter().map(|row| row.width).max().unwrap_or(0);
        let is_header = |row: &&Row| row.width > 1 || (by_columns && width == 1);
        let header_row = above.iter().rfind(is_header);
        for row in above {
            let is_it = header_row.is_some_and(|header| header.line == row.line);
            let (line, kind) = (row.line, if is_it { "header" } else { "title" });
            read.skip(format!("line {line} ({kind})"));
            let is_numbering = row.values() > 0 && numbers_the_columns(row, first);
            if row.count(begins_like_a_value) > 0 && !is_numbering {
                let text = row.text.trim_matches(separator).to_owned();
                read.warn(Warning::Title { line, text });
            }
        }
        if let Some(row) = header_row {
            header.text = row.text.to_owned();
            header.headings = row.cells().map(str::to_owned).collect();
            if row.width + 1 == width && lacks_corner(row, body) {
                header.headings.insert(0, String::new());
                (header.labels, header.headed) = (1, 1);
            }
        }
        while header.labels + 1 < width {
            if header.heads_labels(width, is_spaced, by_columns) {
                header.headed = header.labels + 1;
            } else if !header.has_names(body, width) {
                break;
            }
            header.labels += 1;
        }
        let named = (0..header.labels).filter(|&at| is_filled(body, at));
        (named.clone()).for_each(|at| read.skip(format!("column {} (labels)", at + 1)));
        let fitness = |&at: &usize| (stem(header.heading(at)) == "name", is_text(first.cell(at)));
        header.name_column = named.rev().max_by_key(fitness);
        let slices = first.cells().skip(header.labels);
        let is_long = slices.clone().count() >= if first.cell(0) == "0" { 3 } else { 5 };
        match header_row {
            Some(row) if !by_columns => header.check(row, width, is_spaced, layout)?,
            None if body.len() > 1 && first.width == width && is_long && counts(slices) => {
                read.warn(Warning::NumberedColumns { line: first.line });
            }
            _ => {}
        }
        Ok(header)
    }

    pub fn heading(&self, column: usize) -> &str {
        self.headings.get(column).map_or("", String::as_str)
    }

    /// Whether the heading after the labels found so far is that of another column of them.
    fn heads_labels(&self, width: usize, is_spaced: bool, by_columns: bool) -> bool {
        let (heading, next) = (self.heading(self.labels), self.heading(self.labels + 1));
        // A title may begin with one of these words too, but it heads no slices.
        let heads_slices = is_numbered(next) || is_among("slices values", next);
        let fits = heads_slices || self.headings.len() >= width;
        let filled = self.headings.iter().filter(|heading| !heading.is_empty());
        match heading {
            _ if self.labels >= self.headings.len() => false,
            "" => heads_slices || filled.count() > 1 || (fits && width == self.labels + 2),
            _ if is_among(LABELS, heading) => fits || !is_spaced,
            _ if by_columns => is_among("slice position", heading),
            _ => is_among(CAKES, heading) && if is_spaced { is_numbered(next) } else { fits },
        }
    }

    /// Whether the column after the labels found so far is an empty margin, or holds names.
    fn has_names(&self, body: &[Row], width: usize) -> bool {
        let column = self.labels;
        let cakes = body.iter().filter(|row| row.values() > 0);
        let texts = Vec::from_iter(
            cakes
                .map(|row| row.cell(column))
                .filter(|cell| is_text(cell)),
        );
        // A lone `1O` is a slip of the finger.
        let is_name = |cell: &&str| !begins_like_a_value(cell) || cell.ends_with(':');
        let names = texts.iter().copied().filter(is_name).count();
        if (0..column).any(|at| is_filled(body, at)) {
            let has_heading = self.headings.len() >= width && !is_numbered(self.heading(column));
            return has_heading && names == body.len();
        }
        // In a lone row, `,1,4` is more likely a lost value than a margin.
        let is_lone = self.height + body.len() == 1 && !body[0].text.contains(['|', '\t']);
        let is_margin = !is_filled(body, column) && !is_lone;
        is_margin || 2 * names >= body.len() || texts.len() == body.len().max(2)
    }

    /// Refuses a header which says that some column of numbers is not slices.
    fn check(
        &self,
        row: &Row,
        width: usize,
        is_spaced: bool,
        layout: Option<Layout>,
    ) -> Result<()> {
        if self.headings.len() < width || (self.headings.len() > width && is_spaced) {
            return Ok(());
        }
        let headings = &self.headings[self.labels..width];
        let numbered = headings.iter().filter(|cell| is_numbered(cell));
        let stems: Vec<String> = numbered.map(|cell| stem(cell)).collect();
        let is_series = stems.len() > 1 && stems.iter().all(|stem| *stem == stems[0]);
        if is_series && stems[0] == "cake" && layout.is_none() {
            return Err(InputError::CakesInColumns { line: row.line });
        }
        let is_odd = |cell: &str| is_series && is_text(cell) && stem(cell) != stems[0];
        let is_wrong = |cell: &String| is_total(cell) || is_odd(cell);
        let Some(index) = headings.iter().position(is_wrong) else {
            return Ok(());
        };
        let heading = quoted(&headings[index]);
        let fix = "remove it, or put it first and head it `name`";
        let message = format!("the column {heading} does not seem to hold slices; {fix}");
        Err(row.error(self.labels + index, message))
    }
}
