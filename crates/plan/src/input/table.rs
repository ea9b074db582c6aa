//! Reads any table that a user gives, as text or as a workbook, into rows of cells.

use super::{Encoding, InputError, Result, read_bytes, workbook};
use cake_runner::text::decode_as;
use std::io::{Cursor, Read};

/// A comma may also be a decimal mark, so it comes last.
const SEPARATORS: [char; 4] = [';', '|', '\t', ','];
pub(super) const MOST_CELLS_IN_ROW: usize = 30_000_000;

/// A table whose rows have not been cut into cells yet.
#[derive(Clone, Debug)]
pub struct Table {
    /// A workbook's sheet is held as CSV too, with one line for each of its rows.
    pub(super) text: String,
    /// A workbook, or Excel's first line `sep=;`, leaves no choice of separator.
    pub(super) separator: Option<char>,
}

/// A row with at least one cell that is not empty.
#[derive(Clone, Debug)]
pub struct Row {
    /// The line on which the row begins, or its number in a workbook. The first is 1.
    pub line: usize,
    pub(super) begins_with_quote: bool,
    pub(super) ends_with_quote: bool,
    pub(super) untrimmed: csv::StringRecord,
}

/// The rows of a table, around its row of headings.
#[derive(Clone, Debug)]
pub struct HeadedRows {
    pub separator: char,
    /// The headings are the last of these.
    pub above: Vec<Row>,
    pub below: Vec<Row>,
}

impl Row {
    /// Gives a cell without the spaces around it. A cell past the row's end is empty.
    pub fn cell(&self, column: usize) -> &str {
        self.untrimmed.get(column).map_or("", str::trim)
    }

    /// Gives every cell that the file has in this row, empty ones too.
    pub fn cells(&self) -> impl Iterator<Item = &str> {
        self.untrimmed.iter().map(str::trim)
    }

    /// Gives the cells with their spaces, for writing the row again.
    pub fn untrimmed_cells(&self) -> impl Iterator<Item = &str> {
        self.untrimmed.iter()
    }
}

impl Table {
    /// Reads text, or the one filled sheet of an `.xlsx` or `.ods` file. The bytes tell which it is.
    pub fn read(source: impl Read, encoding: Option<Encoding>, limit_mib: u64) -> Result<Table> {
        let bytes = read_bytes(source, limit_mib)?;
        if workbook::is_zip(&bytes) {
            return Ok(Table {
                text: workbook::to_csv(&bytes)?,
                separator: Some(workbook::SEPARATOR),
            });
        }
        let mut text = decode_as(&bytes, encoding)?;
        let first_line = text.lines().next().unwrap_or_default();
        let named = first_line.trim_matches('"').strip_prefix("sep=");
        let separator = named.and_then(|rest| rest.chars().next().filter(char::is_ascii));
        if separator.is_some() {
            text.drain(..first_line.len());
        }
        Ok(Table { text, separator })
    }

    pub(super) fn of_text(text: &str) -> Table {
        Table {
            text: text.to_owned(),
            separator: None,
        }
    }

    /// The separators that this table may have. The caller chooses the one that gives the cells
    /// that it expects.
    pub fn separators(&self) -> Vec<char> {
        let may_be = |&separator: &char| separator == ',' || self.text.contains(separator);
        match self.separator {
            Some(separator) => vec![separator],
            None => SEPARATORS.into_iter().filter(may_be).collect(),
        }
    }

    /// Finds the first row that `read_headings` accepts, under whichever separator gives one.
    pub fn rows_under<T>(
        &self,
        read_headings: impl Fn(&Row) -> Option<T>,
    ) -> Result<Option<(T, HeadedRows)>> {
        let mut bad_quote = None;
        for separator in self.separators() {
            let mut above = match self.rows(separator) {
                Ok(rows) => Vec::from_iter(rows),
                Err(error) => {
                    bad_quote = Some(error);
                    continue;
                }
            };
            let found = (1..)
                .zip(&above)
                .find_map(|(end, row)| Some((end, read_headings(row)?)));
            if let Some((end, headings)) = found {
                let below = above.split_off(end);
                return Ok(Some((
                    headings,
                    HeadedRows {
                        separator,
                        above,
                        below,
                    },
                )));
            }
        }
        bad_quote.map_or(Ok(None), Err)
    }

    /// Cuts the table at an ASCII `separator`. A space stands for any run of white space.
    pub fn rows(&self, separator: char) -> Result<impl Iterator<Item = Row> + use<>> {
        let mut reader = csv::ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(separator as u8)
            .from_reader(Cursor::new(self.strict_csv(separator)?));
        let mut record = csv::StringRecord::new();
        let rows = std::iter::from_fn(move || {
            let start = reader.position().clone();
            // Rows of any length, from a string in memory, give no error.
            reader.read_record(&mut record).ok().filter(|&more| more)?;
            let end = reader.position().byte() as usize;
            let written = &reader.get_ref().get_ref()[start.byte() as usize..end];
            let empty_lines = written.bytes().take_while(|&byte| byte == b'\n').count();
            Some(Row {
                line: start.line() as usize + empty_lines,
                begins_with_quote: written[empty_lines..].starts_with('"'),
                ends_with_quote: written.trim_end().ends_with('"'),
                untrimmed: record.clone(),
            })
        });
        Ok(rows.filter(|row| row.cells().any(|cell| !cell.is_empty())))
    }

    /// The `csv` crate accepts any text, so what it would misread is removed or refused here.
    fn strict_csv(&self, separator: char) -> Result<String> {
        let is_too_long = |line: &str| {
            line.len() > MOST_CELLS_IN_ROW && line.matches(separator).count() > MOST_CELLS_IN_ROW
        };
        let mut csv = String::new();
        for (line, text) in (1..).zip(self.text.lines()) {
            if is_too_long(text) {
                return Err(InputError::RowTooLong { line });
            } else if separator == ' ' {
                csv.extend(text.split_whitespace().flat_map(|cell| [" ", cell]).skip(1));
            } else {
                csv += text;
            }
            csv.push('\n');
        }
        with_sound_quotes(&csv, separator)
    }
}

/// Removes the spaces before each opening quote, and checks that it closes at the end of its cell.
fn with_sound_quotes(mut rest: &str, separator: char) -> Result<String> {
    let is_padding = |c: char| (c == ' ' || c == '\t') && c != separator;
    let mut csv = String::with_capacity(rest.len());
    while let Some((before, after)) = rest.split_once('"') {
        csv += before;
        let earlier = csv.trim_end_matches(is_padding);
        if !earlier.is_empty() && !earlier.ends_with([separator, '\n']) {
            // A quote within a cell, as in `9" cake`, is only a character.
            csv.push('"');
            rest = after;
            continue;
        }
        csv.truncate(earlier.len());
        let ends_cell = |(_, later): &(&str, &str)| {
            let later = later.trim_start_matches(is_padding);
            later.starts_with([separator, '\n'])
        };
        let Some((cell, later)) = split_after_quote(after).filter(ends_cell) else {
            let line = 1 + csv.matches('\n').count();
            return Err(InputError::UnclosedQuote { line });
        };
        csv.push('"');
        csv += cell;
        rest = later;
    }
    Ok(csv + rest)
}

/// Splits the text after its first quote that is not doubled.
fn split_after_quote(text: &str) -> Option<(&str, &str)> {
    let mut end = text.find('"')? + 1;
    while let Some(later) = text[end..].strip_prefix('"') {
        end += later.find('"')? + 2;
    }
    Some(text.split_at(end))
}

/// Names a column as a spreadsheet does: 0 is `A`, and 26 is `AA`.
pub fn column_letters(column: usize) -> String {
    let last = char::from(b'A' + (column % 26) as u8);
    match column / 26 {
        0 => last.to_string(),
        rounds => format!("{}{last}", column_letters(rounds - 1)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cut(text: &str, separator: char) -> Result<Vec<String>> {
        let rows = Table::read(text.as_bytes(), None, 1)?.rows(separator)?;
        let shown = |row: Row| format!("{}:{}", row.line, Vec::from_iter(row.cells()).join("/"));
        Ok(rows.map(shown).collect())
    }

    #[test]
    fn rows_keep_their_lines_and_their_cells() {
        let text = "\r\na, \"b, \"\"c\"\"\" ,\r\n,,\r\n\r\n\"d\r\ne\",9\" f\r\n\r\ng";
        assert_eq!(
            cut(text, ',').unwrap(),
            ["2:a/b, \"c\"/", "5:d\ne/9\" f", "8:g"]
        );
        assert_eq!(cut("  a \t\"b c\"\u{a0}d ", ' ').unwrap(), ["1:a/b c/d"]);
    }

    #[test]
    fn a_quote_that_is_left_open_is_refused_with_its_line() {
        for text in ["a\n\"b,c\nd", "a\n\"b,c\n\"d\",e", "a\nb,\"c\"\""] {
            let found = cut(text, ',');
            assert!(
                matches!(found, Err(InputError::UnclosedQuote { line: 2 })),
                "{text:?}: {found:?}"
            );
        }
    }

    #[test]
    fn excels_first_line_names_the_separator() {
        let separators = |text: &str| Table::read(text.as_bytes(), None, 1).unwrap().separators();
        assert_eq!(separators("sep=;\na,b;c"), [';']);
        assert_eq!(separators("a,b;c"), [';', ',']);
        assert_eq!(cut("sep=;\na,b;c", ';').unwrap(), ["2:a,b/c"]);
    }

    #[test]
    fn columns_are_named_as_in_a_spreadsheet() {
        let names = [0, 25, 26, 701, 702].map(column_letters);
        assert_eq!(names, ["A", "Z", "AA", "ZZ", "AAA"]);
    }
}
