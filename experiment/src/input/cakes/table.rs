//! Reads the rows of a CSV or text file strictly, once its layout is known.

use super::fields::{Field, Row, rows};
use super::layout::{Layout, Names};
use super::survey::is_total;
use super::{Found, Problem};
use crate::input::number::Marks;
use cake_game::wording::quoted;

pub fn read(text: &str, found: &mut Found) -> Result<(), Problem> {
    let layout = Layout::of(text, &mut found.doubts)?;
    for row in rows(text).filter(|row| row.line >= layout.start && Some(row.text) != layout.header)
    {
        read_row(row, &layout, found)?;
    }
    if found.cakes.len() > 1 && found.slices == found.cakes.len() {
        let message = "each row is read as a cake of one slice; if the column is one cake, write it as one row";
        found.doubts.push(Problem::at(layout.start, 1, message));
    }
    Ok(())
}

/// Reads rows that have nothing but slices.
pub fn read_bare(text: &str, found: &mut Found) -> Result<(), Problem> {
    rows(text).try_for_each(|row| {
        let separator = row.best_separator().unwrap_or(',');
        read_row(
            row,
            &Layout {
                separator,
                start: 0,
                indent: 0,
                names: Names::None,
                header: None,
            },
            found,
        )
    })
}

fn read_row(row: Row, layout: &Layout, found: &mut Found) -> Result<(), Problem> {
    let separator = row.separator_given(layout.separator);
    let at = |column: usize| move |message: String| Problem::at(row.line, column, message);
    let mut fields = (1..).zip(row.fields(separator)).peekable();
    while fields
        .next_if(|(column, field)| *column <= layout.indent && field.text.is_empty())
        .is_some()
    {}
    let name = fields.next_if(|_| layout.names != Names::None);
    if let Some((column, name)) = &name {
        check_name(name, layout.names).map_err(at(*column))?;
    }
    let is_alone = row
        .fields(separator)
        .filter(Field::is_number)
        .nth(1)
        .is_none();
    let marks = if separator == ',' && !is_alone {
        Marks::English
    } else {
        Marks::Unknown
    };
    let mut gap = None;
    for (column, field) in fields {
        if field.text.is_empty() {
            gap = gap.or(Some(column));
        } else if let Some(gap) = gap {
            return Err(Problem::at(
                row.line,
                gap,
                "there is a gap in the row; write 0 for an empty slice, or close the gap",
            ));
        } else if is_alone
            && field.is_number()
            && field.text.contains(',')
            && !field.text.trim_end_matches('0').ends_with(',')
        {
            let message = "may be one slice or several; write a whole number in plain digits, or each slice in a cell of its own";
            return Err(at(column)(format!("{} {message}", quoted(field.text))));
        } else {
            found
                .add_slice(field.text, marks)
                .map_err(|message| with_hint(message, row, separator))
                .map_err(at(column))?;
        }
    }
    if separator == ','
        && let Some(column) = split_thousands(row)
    {
        let message = "the comma before this may separate slices or thousands; write numbers with no thousands separator \
                       and no leading zeros, and space all commas alike";
        return Err(Problem::at(row.line, column, message));
    }
    found
        .end_cake()
        .map_err(|message| with_hint(message, row, separator))
        .map_err(at(layout.indent + 1))?;
    name.map_or(Ok(()), |(column, name)| {
        found
            .name_last_cake(&name.text.replace("\"\"", "\""))
            .map_err(at(column))
    })
}

fn check_name(name: &Field, names: Names) -> Result<(), String> {
    if is_total(name) {
        return Err(format!(
            "the row {} does not seem to be a cake; remove it, or rename it",
            quoted(name.text)
        ));
    }
    if names == Names::Seen && name.is_number() {
        return Err(format!(
            "{} may be a name or a slice, as other rows begin with text; name every cake or none, or add a header that begins with `name`",
            quoted(name.text)
        ));
    }
    Ok(())
}

fn with_hint(message: String, row: Row, separator: char) -> String {
    if row.text.contains(char::is_alphabetic)
        && !row.fields(separator).any(|field| field.is_number())
    {
        format!(
            "{} is text among the cakes; remove it, or put # before it",
            quoted(row.text.trim())
        )
    } else {
        message
    }
}

/// The column of what may be the end of a number in `1,000,2,050` or in `1,200, 3,400`.
fn split_thousands(row: Row) -> Option<usize> {
    if row.text.contains('"') {
        return None;
    }
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let is_group = |text: &str| text.trim_end().len() == 3 && is_digits(text.trim_end());
    let cells = || row.text.trim().trim_end_matches([',', ' ']).split(',');
    let later = || (2..).zip(cells().skip(1));
    let is_spaced = later().any(|(_, cell)| cell.starts_with(' '))
        && later().all(|(_, cell)| cell.starts_with(' ') || is_group(cell));
    // Right-aligned and zero-padded columns have one width throughout.
    let is_aligned = later().all(|(_, cell)| cell.len() == 3)
        && (is_spaced
            || cells()
                .next()
                .is_some_and(|first| first.len() == 3 && first.starts_with('0')));
    let may_be_thousands = |cell: &str| is_group(cell) && (is_spaced || cell.starts_with('0'));
    later()
        .find(|(_, cell)| !is_aligned && may_be_thousands(cell))
        .map(|(column, _)| column)
}
