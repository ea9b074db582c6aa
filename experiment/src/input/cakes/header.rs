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

/// A leading column that holds no slices.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Label {
    Empty,
    Text,
    /// By its heading, whatever it holds.
    Headed,
}

#[derive(Default)]
pub struct Header {
    /// How many rows are above the first slices.
    pub height: usize,
    /// The line of headings, which files that were joined repeat.
    pub text: String,
    headings: Vec<String>,
    pub labels: Vec<Label>,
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
    let stem = stem(cell);
    !is_numbered(cell) && words.split(' ').any(|word| word == stem)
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

fn words(row: &Row) -> usize {
    row.count(|cell| is_text(cell) && stem(cell).chars().count() > 1)
}

/// `My 3 cakes` or `Cakes, 2024`, as against a cake that has a name or a slip in it.
fn is_title(row: &Row, next: &Row, separator: char) -> bool {
    let (words, values) = (words(row), row.values());
    let is_wordy = match next.count(is_text) {
        0 => words >= values && (words > 1 || is_text(row.cell(0))),
        names => words > values.max(names),
    };
    is_wordy && (row.width != next.width || (separator == ' ' && words > 1))
}

/// The rows above the first cake: titles and headers, and whatever is mostly words above those.
fn height(top: &[Row], separator: char) -> usize {
    let is_above = |&index: &usize| {
        let (row, mut below) = (&top[index], top[index + 1..].iter());
        let is_over = |next| numbers_the_columns(row, next) || is_title(row, next, separator);
        match row.values() {
            // `$3,$1` is a cake that cannot be read.
            0 => row.width == 1 || words(row) > 0 || row.count(begins_like_a_value) < row.width,
            _ => below.find(|next| next.values() > 0).is_some_and(is_over),
        }
    };
    let is_wordy = |index: &usize| is_above(index) || words(&top[*index]) >= top[*index].values();
    let is_repeat = |index: usize| top[..index].iter().any(|row| row.text == top[index].text);
    let wordy = (0..top.len()).take_while(is_wordy).count();
    let is_sound = |row: &Row| row.width > 1 && row.count(begins_like_a_value) <= row.values();
    let header = (0..wordy).rfind(|at| is_sound(&top[*at]) && is_above(at) && !is_repeat(*at));
    let start = header.unwrap_or(0);
    start + (start..top.len()).take_while(is_above).count()
}

impl Header {
    pub fn of(
        top: &[Row],
        separator: char,
        layout: Option<Layout>,
        read: &mut Reading,
    ) -> Result<Self> {
        let (mut header, by_columns) = (Header::default(), layout == Some(Layout::Columns));
        let (above, body) = top.split_at(height(top, separator));
        let first = body.first().ok_or(InputError::NoCake)?;
        let width = body.iter().map(|row| row.width).max().unwrap_or(0);
        let is_header = |row: &Row| row.width > 1 || (by_columns && width == 1);
        let header_row = above.iter().rfind(|row| is_header(row));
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
        header.height = above.len();
        if let Some(row) = header_row {
            header.text = row.text.to_owned();
            header.headings = row.cells().map(str::to_owned).collect();
            if row.width + 1 == width && lacks_corner(row, body) {
                header.headings.insert(0, String::new());
                header.labels.push(Label::Headed);
            }
        }
        // In a lone row, `,1,4` is more likely a lost value than a margin.
        let may_have_margin = top.len() > 1 || "|\t".contains(separator);
        while header.labels.len() + 1 < width
            && let Some(label) = header.next_label(body, width, separator, by_columns)
            && (label != Label::Empty || may_have_margin)
        {
            header.labels.push(label);
        }
        header.choose_names(body, read);
        let slices = first.cells().skip(header.labels.len());
        let is_long = slices.clone().count() >= if first.cell(0) == "0" { 3 } else { 5 };
        match header_row {
            Some(row) if !by_columns => header.check(row, width, separator, layout)?,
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

    fn next_label(
        &self,
        body: &[Row],
        width: usize,
        separator: char,
        by_columns: bool,
    ) -> Option<Label> {
        let column = self.labels.len();
        let cells = || body.iter().map(|row| row.cell(column));
        let (heading, next) = (self.heading(column), self.heading(column + 1));
        let (is_as_wide, is_spaced) = (self.headings.len() >= width, separator == ' ');
        let is_first = self.labels.iter().all(|&label| label == Label::Empty);
        let heads_slices = is_numbered(next) || is_among("slices values", next);
        let filled = self.headings.iter().filter(|heading| !heading.is_empty());
        let is_headed = match heading {
            "" => heads_slices || filled.count() > 1 || (is_as_wide && width == column + 2),
            _ if is_among(LABELS, heading) => heads_slices || is_as_wide || !is_spaced,
            _ if by_columns => is_among("slice position", heading),
            _ if is_spaced => is_among(CAKES, heading) && is_numbered(next),
            _ => is_among(CAKES, heading) && (heads_slices || is_as_wide),
        };
        // `1O,4,2` is a slip of the finger, unless other rows have names too.
        let is_plain = |cell: &&str| !begins_like_a_value(cell) || cell.ends_with(':');
        let cakes = || body.iter().filter(|row| row.values() > 0);
        let texts = || {
            cakes()
                .map(|row| row.cell(column))
                .filter(|cell| is_text(cell))
        };
        let names = texts().filter(is_plain).count();
        if is_first && cells().all(str::is_empty) {
            Some(Label::Empty)
        } else if is_headed && column < self.headings.len() {
            Some(Label::Headed)
        } else if is_first {
            (2 * names >= body.len() || texts().count() == body.len().max(2)).then_some(Label::Text)
        } else {
            (names == body.len() && is_as_wide && !is_numbered(heading)).then_some(Label::Text)
        }
    }

    fn choose_names(&mut self, body: &[Row], read: &mut Reading) {
        let columns = (0..self.labels.len()).filter(|&at| self.labels[at] != Label::Empty);
        let has_text = |at| body.iter().any(|row| is_text(row.cell(at)));
        let fitness = |&at: &usize| (is_among("name", self.heading(at)), has_text(at));
        self.name_column = columns.clone().rev().max_by_key(fitness);
        columns.for_each(|at| read.skip(format!("column {} (labels)", at + 1)));
    }

    /// Refuses a header which says that some column of numbers is not slices.
    fn check(
        &self,
        row: &Row,
        width: usize,
        separator: char,
        layout: Option<Layout>,
    ) -> Result<()> {
        if self.headings.len() < width || (self.headings.len() > width && separator == ' ') {
            return Ok(());
        }
        let headings = &self.headings[self.labels.len()..width];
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
        Err(row.error(self.labels.len() + index, message))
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
