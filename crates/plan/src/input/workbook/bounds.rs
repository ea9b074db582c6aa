//! Refuses a small workbook that would grow huge in memory, before calamine opens it.

use super::{LIMIT_BYTES, MOST_CELLS, Result, WorkbookError, damaged};
use calamine::{OdsError, XlsxError};
use quick_xml::events::{BytesStart, Event};
use std::io::{Cursor, Read};

/// Each style takes a hundred times more memory than the shortest way to write it.
const MOST_STYLE_BYTES: usize = 2 << 20;
/// No spreadsheet program has more spaces than this in a cell.
const MOST_SPACES: usize = 32_767;

pub enum Kind {
    Xlsx,
    Ods,
}

/// A zip file may lie about its sizes, so each of its files is unpacked.
pub fn check(bytes: &[u8]) -> Result<Kind> {
    let zip_error = |error| damaged(XlsxError::Zip(error));
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(zip_error)?;
    let mut kind = Kind::Xlsx;
    let mut room = LIMIT_BYTES;
    for index in 0..archive.len() {
        let file = archive.by_index(index).map_err(zip_error)?;
        let name = String::from_utf8_lossy(file.name_raw()).to_lowercase();
        let mut content = Vec::new();
        let mut limited = file.take(room as u64 + 1);
        limited.read_to_end(&mut content).map_err(damaged)?;
        if content.len() > room
            || (name.ends_with("styles.xml") && content.len() > MOST_STYLE_BYTES)
        {
            return Err(WorkbookError::TooLarge);
        }
        room -= content.len();
        if name.ends_with("content.xml") {
            check_repeats(&content)?;
        }
        if name == "content.xml" {
            kind = Kind::Ods;
        }
    }
    Ok(kind)
}

/// An `.ods` file may say that a cell or a row repeats, and calamine makes every copy. This counts
/// the bytes of those copies, and the cells from the top left corner to the last filled one.
fn check_repeats(content: &[u8]) -> Result<()> {
    let mut reader = quick_xml::Reader::from_reader(content);
    reader.config_mut().check_end_names = false;
    let mut size = Expansion::default();
    loop {
        let start = reader.buffer_position();
        let event = reader.read_event();
        match event.map_err(|error| damaged(OdsError::Xml(error)))? {
            Event::Eof => return Ok(()),
            Event::Start(tag) | Event::Empty(tag) => size.open(&tag)?,
            _ => {}
        }
        size.add_bytes((reader.buffer_position() - start) as usize);
        let cells = size.earlier_cells.saturating_add(size.cells());
        if cells > MOST_CELLS || size.bytes > 4 * LIMIT_BYTES {
            return Err(WorkbookError::TooLarge);
        }
    }
}

#[derive(Default)]
struct Expansion {
    bytes: usize,
    /// The cells of the sheets before this one.
    earlier_cells: usize,
    /// The rows of this sheet so far, and the columns of this row so far.
    rows: usize,
    columns: usize,
    row_repeats: usize,
    /// How often the present cell is copied. It is 0 for an empty cell.
    copies: usize,
    filled_rows: usize,
    filled_columns: usize,
}

impl Expansion {
    fn cells(&self) -> usize {
        self.filled_rows.saturating_mul(self.filled_columns)
    }

    fn add_bytes(&mut self, bytes: usize) {
        self.bytes = self.bytes.saturating_add(bytes.saturating_mul(self.copies));
    }

    fn open(&mut self, tag: &BytesStart) -> Result<()> {
        let mut repeats = 1;
        let mut is_filled = false;
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute.map_err(|error| damaged(OdsError::Xml(error.into())))?;
            let key = attribute.key.0;
            if key.ends_with("-repeated") || key == "text:c" {
                repeats = attribute.value.parse().unwrap_or(usize::MAX).max(repeats);
            }
            is_filled |= key.contains("value") || key == "table:formula";
        }
        match tag.name().0 {
            "table:table" => {
                self.earlier_cells = self.earlier_cells.saturating_add(self.cells());
                self.rows = 0;
                self.filled_rows = 0;
                self.filled_columns = 0;
            }
            "table:table-row" => {
                self.rows = self.rows.saturating_add(repeats);
                self.row_repeats = repeats;
                self.columns = 0;
            }
            "table:table-cell" | "table:covered-table-cell" => {
                self.columns = self.columns.saturating_add(repeats);
                self.copies = 0;
                if is_filled {
                    self.copies = repeats.saturating_mul(self.row_repeats);
                    self.filled_rows = self.rows;
                    self.filled_columns = self.filled_columns.max(self.columns);
                }
            }
            "text:s" => self.add_bytes(repeats.min(MOST_SPACES)),
            _ => {}
        }
        Ok(())
    }
}
