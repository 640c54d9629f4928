//! Workbooks and NumPy's archives, as plain tables. Their decoders are too large for the page's first load.

mod npz;
mod workbook;

use crate::table::PACKED;
use crate::{DataError, MAX_TABLE_BYTES};
use std::io::{self, Cursor, Read};
use zip::ZipArchive;

fn damaged(cause: impl ToString) -> DataError {
    DataError::Damaged(cause.to_string().chars().take(120).collect())
}

/// Turns a workbook (.xlsx, .xls, .ods) or an .npz archive into a table that any build reads: text
/// in UTF-8, or an .npy array. With this feature, reading a table does so by itself.
pub fn unpack(bytes: &[u8]) -> Result<Vec<u8>, DataError> {
    if bytes.starts_with(PACKED[0]) {
        let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        let (mut left, mut arrays) = (MAX_TABLE_BYTES as u64, Vec::new());
        // The sizes that an archive states may be false, so everything is unpacked once before a library sees it.
        for index in 0..archive.len() {
            let entry = archive.by_index(index).map_err(damaged)?;
            if entry.size() > left {
                return Err(DataError::TooLarge);
            }
            let name =
                entry.name_raw().strip_suffix(b".npy").map(|name| String::from_utf8_lossy(name).into_owned());
            let (mut entry, mut contents) = (entry.take(left + 1), Vec::new());
            let size = if name.is_some() {
                io::copy(&mut entry, &mut contents)
            } else {
                io::copy(&mut entry, &mut io::sink())
            };
            left = left.checked_sub(size.map_err(damaged)?).ok_or(DataError::TooLarge)?;
            arrays.extend(name.map(|name| (name, contents)));
        }
        if !arrays.is_empty() {
            return npz::table(arrays);
        }
    }
    workbook::table(bytes)
}

/// Text with tabs between its cells.
#[derive(Default)]
struct Tabbed {
    text: String,
    row: usize,
    column: usize,
}

impl Tabbed {
    /// Writes a cell. Cells must come row by row.
    fn put(&mut self, row: usize, column: usize, cell: &str) -> Result<(), DataError> {
        if row > self.row {
            self.column = 0;
        }
        let (breaks, tabs) = (row.saturating_sub(self.row), column.saturating_sub(self.column));
        if [breaks, tabs, cell.len()].into_iter().fold(self.text.len(), usize::saturating_add)
            > MAX_TABLE_BYTES
        {
            return Err(DataError::TooLarge);
        }
        self.text.extend(std::iter::repeat_n('\n', breaks).chain(std::iter::repeat_n('\t', tabs)));
        self.text.extend(cell.chars().map(|c| if c.is_control() || c == '"' { ' ' } else { c }));
        (self.row, self.column) = (row, column);
        Ok(())
    }
}
