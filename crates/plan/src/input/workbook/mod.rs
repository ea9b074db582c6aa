//! Reads the one filled sheet of an `.xlsx` or `.ods` workbook, and gives it as CSV.
//!
//! Hidden sheets are passed over. A formula counts as the value that was saved with it, and a date
//! as text. A merged cell counts once, at its top left.

mod bounds;
#[cfg(test)]
pub(crate) mod samples;
#[cfg(test)]
mod tests;

use super::table::column_letters;
use cake_game::wording::{grouped, quoted};
use calamine::{Data, DataType, Ods, Reader, SheetType, SheetVisible, Xlsx};
use std::collections::BTreeMap;
use std::io::Cursor;

/// This separator leaves open what a comma in a cell of text means.
pub const SEPARATOR: char = ';';
const LIMIT_MIB: usize = 64;
const LIMIT_BYTES: usize = LIMIT_MIB << 20;
const MOST_CELLS: usize = 2_000_000;
const MOST_SHEETS: usize = 100;

/// Why a workbook cannot be read. It is worded to follow the file's name and a colon.
#[derive(Debug, thiserror::Error)]
pub enum WorkbookError {
    #[error("it is a zip file, but no .xlsx or .ods workbook that can be read ({0})")]
    Damaged(#[from] calamine::Error),
    #[error(
        "the workbook is past the limit of {} cells, {MOST_SHEETS} sheets or {LIMIT_MIB} MiB unpacked; save its sheet as CSV",
        grouped(MOST_CELLS as u64)
    )]
    TooLarge,
    #[error(
        "the sheets {} and {} are both filled; hide or remove all but one, or save that one as CSV",
        quoted(.0),
        quoted(.1)
    )]
    SeveralSheets(String, String),
    #[error(
        "the formula in cell {}{} seems not to have been calculated; recalculate and save the workbook in a spreadsheet program, or save it as CSV",
        column_letters(*column),
        row + 1
    )]
    NotCalculated { row: usize, column: usize },
}

type Result<T> = std::result::Result<T, WorkbookError>;
/// A cell's row and column, each counted from 0.
type Place = (usize, usize);

pub fn is_zip(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04")
}

pub fn to_csv(bytes: &[u8]) -> Result<String> {
    let sheet = match bounds::check(bytes)? {
        bounds::Kind::Xlsx => filled_sheet(bytes, read_xlsx_sheet),
        bounds::Kind::Ods => filled_sheet(bytes, read_ods_sheet),
    };
    sheet?.into_csv()
}

fn damaged(error: impl Into<calamine::Error>) -> WorkbookError {
    WorkbookError::Damaged(error.into())
}

fn filled_sheet<'a, Book: Reader<Cursor<&'a [u8]>, Error: Into<calamine::Error>>>(
    bytes: &'a [u8],
    read_sheet: fn(&mut Book, &str) -> Result<Sheet>,
) -> Result<Sheet> {
    let mut book = Book::new(Cursor::new(bytes)).map_err(damaged)?;
    let mut listed = book.sheets_metadata().to_vec();
    listed.retain(|one| one.typ == SheetType::WorkSheet && one.visible == SheetVisible::Visible);
    if listed.len() > MOST_SHEETS {
        return Err(WorkbookError::TooLarge);
    }
    let mut filled = None;
    for calamine::Sheet { name, .. } in listed {
        let sheet = read_sheet(&mut book, &name)?;
        if !sheet.cells.is_empty()
            && let Some((earlier, _)) = filled.replace((name.clone(), sheet))
        {
            return Err(WorkbookError::SeveralSheets(earlier, name));
        }
    }
    Ok(filled.map(|(_, sheet)| sheet).unwrap_or_default())
}

/// The cells are read one by one, so that a lone cell in a far corner takes no memory.
fn read_xlsx_sheet(book: &mut Xlsx<Cursor<&[u8]>>, name: &str) -> Result<Sheet> {
    let mut cells = book.worksheet_cells_reader(name).map_err(damaged)?;
    let mut sheet = Sheet::default();
    while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(damaged)? {
        let place = (cell.pos.0 as usize, cell.pos.1 as usize);
        sheet.add(place, &cell.value.into(), cell.formula.is_some())?;
    }
    Ok(sheet)
}

fn read_ods_sheet(book: &mut Ods<Cursor<&[u8]>>, name: &str) -> Result<Sheet> {
    let values = book.worksheet_range(name).map_err(damaged)?;
    let formulas = book.worksheet_formula(name).map_err(damaged)?;
    let mut sheet = Sheet::default();
    let (top, left) = values.start().unwrap_or_default();
    for (row, column, value) in values.used_cells() {
        sheet.add((top as usize + row, left as usize + column), value, false)?;
    }
    let (top, left) = formulas.start().unwrap_or_default();
    for (row, column, _) in formulas.used_cells() {
        let (row, column) = (top as usize + row, left as usize + column);
        let value = values.get_value((row as u32, column as u32));
        sheet.add((row, column), value.unwrap_or(&Data::Empty), true)?;
    }
    Ok(sheet)
}

#[derive(Default)]
struct Sheet {
    /// The text of each cell that has some.
    cells: BTreeMap<Place, String>,
    bytes: usize,
    first_formula: Option<Place>,
    /// Some libraries save 0 as the value of every formula. Any other value shows real results.
    has_a_result: bool,
}

impl Sheet {
    fn add(&mut self, place: Place, value: &Data, is_formula: bool) -> Result<()> {
        if is_formula && value.is_empty() {
            let (row, column) = place;
            return Err(WorkbookError::NotCalculated { row, column });
        }
        let text = text_of(value);
        if is_formula {
            self.first_formula.get_or_insert(place);
            self.has_a_result |= text != "0";
        }
        self.bytes += text.len();
        if !text.trim().is_empty() {
            self.cells.insert(place, text);
        }
        if self.bytes > LIMIT_BYTES || self.cells.len() > MOST_CELLS {
            return Err(WorkbookError::TooLarge);
        }
        Ok(())
    }

    fn into_csv(self) -> Result<String> {
        if let Some((row, column)) = self.first_formula.filter(|_| !self.has_a_result) {
            return Err(WorkbookError::NotCalculated { row, column });
        }
        let mut csv = String::new();
        let mut last = (0, 0);
        for ((row, column), text) in self.cells {
            let line_ends = row - last.0;
            let separators = column - if line_ends == 0 { last.1 } else { 0 };
            if csv.len() + line_ends + separators > LIMIT_BYTES {
                return Err(WorkbookError::TooLarge);
            }
            csv.extend(std::iter::repeat_n('\n', line_ends));
            csv.extend(std::iter::repeat_n(SEPARATOR, separators));
            if text.contains([SEPARATOR, '"']) {
                csv += &format!("\"{}\"", text.replace('"', "\"\""));
            } else {
                csv += &text;
            }
            last = (row, column);
        }
        Ok(csv)
    }
}

/// Gives a value on one line.
fn text_of(value: &Data) -> String {
    match value {
        // A spreadsheet shows 15 digits, so that 0.1 × 30 is 3.
        Data::Float(number) if number.fract() != 0.0 => {
            let shown = format!("{number:.14e}").parse();
            shown.unwrap_or(*number).to_string()
        }
        // A date is saved as a count of days, which must not pass for a number.
        Data::DateTime(date) if (0.0..3e6).contains(&date.as_f64()) => {
            let (year, month, day, hour, minute, ..) = date.to_ymd_hms_milli();
            let text = format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}");
            text.trim_end_matches(" 00:00").to_owned()
        }
        Data::DateTime(_) => "#VALUE!".to_owned(),
        _ => value.to_string().replace(['\n', '\r'], " "),
    }
}
