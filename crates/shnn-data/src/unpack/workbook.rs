//! The sheets of a workbook.

use super::{Tabbed, damaged};
use crate::DataError;
use calamine::{Data, ExcelDateTime, Reader, Sheets, open_workbook_auto_from_rs};
use jiff::{SignedDuration, civil::date};
use std::io::Cursor;

/// One sheet as text, whose lines and columns are the sheet's own.
#[derive(Default)]
struct Sheet {
    table: Tabbed,
    numbers: usize,
    /// The last row of text above the first row that has two numbers, and its cells.
    header: (usize, Vec<String>),
    /// The row of the last number, and whether a row has had two.
    numeric: (Option<usize>, bool),
}

/// Seconds for a duration, a clock time for a time without a date, and ISO 8601 for the rest.
fn stamp(value: ExcelDateTime) -> String {
    // A count of days holds about a microsecond.
    let since = SignedDuration::from_micros((value.as_f64() * 86_400e6).round() as i64);
    match date(1899, 12, 30).at(0, 0, 0, 0).checked_add(since) {
        Ok(moment) if value.is_datetime() && moment.year() <= 1900 => moment.time().to_string(),
        Ok(moment) if value.is_datetime() => moment.to_string(),
        _ => since.as_secs_f64().to_string(),
    }
}

impl Sheet {
    fn put(&mut self, row: usize, column: usize, cell: &Data) -> Result<(), DataError> {
        let text = match cell {
            Data::Empty => return Ok(()),
            Data::Float(value) => zmij::Buffer::new().format(*value).trim_end_matches(".0").into(),
            Data::DateTime(value) => stamp(*value),
            Data::DurationIso(text) => {
                text.parse().map_or(text.clone(), |span: SignedDuration| span.as_secs_f64().to_string())
            }
            other => other.to_string(),
        };
        if text.starts_with(|c: char| c.is_ascii_digit() || c == '-') {
            self.numbers += 1;
            self.numeric = (Some(row), self.numeric.1 || self.numeric.0 == Some(row));
        } else if !self.numeric.1 {
            if self.header.0 != row {
                self.header = (row, Vec::new());
            }
            self.header.1.push(text.clone());
        }
        self.table.put(row, column, &text)
    }

    fn read(book: &mut Sheets<Cursor<&[u8]>>, name: &str) -> Result<Self, DataError> {
        let mut sheet = Self::default();
        if let Sheets::Xlsx(book) = book {
            // A range has room for every cell up to the furthest, which a stray one can make gigabytes.
            let mut cells = book.worksheet_cells_reader(name).map_err(damaged)?;
            while let Some(cell) = cells.next_cell().map_err(damaged)? {
                let (row, column) = cell.get_position();
                sheet.put(row as usize, column as usize, &cell.get_value().clone().into())?;
            }
        } else {
            let range = book.worksheet_range(name).map_err(damaged)?;
            let (top, left) = range.start().unwrap_or_default();
            for (row, column, cell) in range.used_cells() {
                sheet.put(top as usize + row, left as usize + column, cell)?;
            }
        }
        Ok(sheet)
    }
}

/// The sheet with the most numbers and those that have its header, one below the other.
pub(super) fn table(bytes: &[u8]) -> Result<Vec<u8>, DataError> {
    let mut book = open_workbook_auto_from_rs(Cursor::new(bytes))
        .map_err(|_| damaged("it is no workbook and no .npz file"))?;
    let worksheets =
        book.sheets_metadata().iter().filter(|sheet| sheet.typ == calamine::SheetType::WorkSheet);
    let (mut sheets, mut size) = (Vec::new(), 0);
    for name in worksheets.map(|sheet| sheet.name.clone()).collect::<Vec<_>>() {
        let sheet = Sheet::read(&mut book, &name)?;
        size += sheet.table.text.len();
        if size > crate::MAX_TABLE_BYTES {
            return Err(DataError::TooLarge);
        }
        sheets.push(sheet);
    }
    let fullest = sheets.iter().rev().max_by_key(|sheet| sheet.numbers).ok_or(DataError::Empty)?;
    let belongs = |sheet: &&Sheet| {
        std::ptr::eq(*sheet, fullest) || (!fullest.header.1.is_empty() && sheet.header.1 == fullest.header.1)
    };
    Ok(sheets
        .iter()
        .filter(belongs)
        .map(|sheet| sheet.table.text.as_str())
        .collect::<Vec<_>>()
        .join("\n")
        .into())
}
