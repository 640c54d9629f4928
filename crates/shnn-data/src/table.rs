//! Finds the header and the numbers in a text table.

use crate::DataError;
use crate::dialect::{Cell, Splitter, name_key, numeric_share};

/// The largest table that is read: some five million rows.
pub const MAX_TABLE_BYTES: usize = 512 << 20;
/// How many filled lines are searched for the header and the separator.
const PREVIEW_LINES: usize = 200;

/// A table whose header has been found, and whose rows are still text.
pub(crate) struct Table<'a> {
    /// The header's cells as written. Empty if there is no header.
    pub(crate) names: Vec<String>,
    text: &'a str,
    splitter: Splitter,
    header_line: usize,
}

/// Chosen columns of the complete rows.
pub(crate) struct Numbers {
    /// Row by row.
    pub(crate) values: Vec<f64>,
    /// The line of each row, from 1.
    pub(crate) lines: Vec<usize>,
    /// Rows left out for an empty or NaN cell.
    pub(crate) skipped: usize,
}

/// The lines that are not blank, with their numbers.
fn filled_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.split_terminator(if text.contains('\n') { '\n' } else { '\r' });
    (1..).zip(lines).filter(|(_, line)| line.chars().any(|c| !c.is_whitespace() && !",;|\"".contains(c)))
}

fn is_comment(line: &str) -> bool {
    let line = line.trim_start();
    line.starts_with("//") || line.starts_with('%') || (line.starts_with('#') && !line.starts_with("#N"))
}

impl<'a> Table<'a> {
    /// The header is the line above the numbers with the most names for which `is_known` holds.
    pub(crate) fn parse(text: &'a str, is_known: impl Fn(&str) -> bool) -> Result<Self, DataError> {
        let text = text.trim_start_matches('\u{feff}');
        let preview: Vec<_> = filled_lines(text).take(PREVIEW_LINES).collect();
        if preview.iter().any(|(_, line)| line.contains('\0')) {
            return Err(DataError::NotText);
        }
        let body: Vec<_> = preview.iter().map(|(_, line)| *line).filter(|line| !is_comment(line)).collect();
        if body.is_empty() {
            return Err(DataError::Empty);
        }
        let splitter = Splitter::for_lines(&body);
        let header = (preview.iter())
            .filter(|(_, line)| is_comment(line) || numeric_share(&splitter.cells(line)) < 0.5)
            .map(|&(number, line)| (number, header_cells(line, &splitter)))
            // Of equal scores, `max_by_key` returns the last; a header repeated below must lose.
            .rev()
            .max_by_key(|(_, names)| {
                (names.iter().filter(|name| is_known(&name_key(name))).count(), names.len())
            });
        let (header_line, names) = header.unwrap_or_default();
        Ok(Self { names, text, splitter, header_line })
    }

    /// The index of the column whose name has this [`name_key`].
    pub(crate) fn find(&self, key: &str) -> Result<Option<usize>, DataError> {
        let mut matches = (0..self.names.len()).filter(|&index| name_key(&self.names[index]) == key);
        match (matches.next(), matches.next()) {
            (Some(index), Some(_)) => Err(DataError::DuplicateColumn { name: self.names[index].clone() }),
            (found, _) => Ok(found),
        }
    }

    /// Reads `columns` of every row below the header.
    pub(crate) fn numbers(&self, columns: &[usize]) -> Result<Numbers, DataError> {
        let mut numbers = Numbers { values: Vec::new(), lines: Vec::new(), skipped: 0 };
        let (mut has_points, mut has_commas) = (false, false);
        let rows =
            filled_lines(self.text).filter(|(line, text)| *line > self.header_line && !is_comment(text));
        for (line, text) in rows {
            let cells = self.splitter.cells(text);
            let is_units = line == self.header_line + 1 && cells.iter().all(|cell| name_key(cell).is_empty());
            if is_units || cells.iter().zip(&self.names).all(|(cell, name)| cell == name) {
                continue;
            }
            let filled = cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
            if filled > self.names.len() || columns.iter().any(|&column| column >= cells.len()) {
                return Err(DataError::CellCount { line, found: filled, expected: self.names.len() });
            }
            let row_start = numbers.values.len();
            for &column in columns {
                let text = &*cells[column];
                match Cell::parse(text) {
                    Cell::Number(value) => numbers.values.push(value),
                    Cell::Missing => {}
                    Cell::Text => {
                        let (column, text) = (self.names[column].clone(), text.chars().take(40).collect());
                        return Err(DataError::NotANumber { line, column, text });
                    }
                }
                has_points |= text.contains('.');
                has_commas |= text.contains(',');
                if has_points && has_commas {
                    return Err(DataError::MixedDecimals { line, text: text.into() });
                }
            }
            if numbers.values.len() == row_start + columns.len() {
                numbers.lines.push(line);
            } else {
                numbers.values.truncate(row_start);
                numbers.skipped += 1;
            }
        }
        if numbers.lines.is_empty() { Err(DataError::Empty) } else { Ok(numbers) }
    }
}

/// The names on a line. `numpy.savetxt` writes them as a comment, often with another separator.
fn header_cells(line: &str, splitter: &Splitter) -> Vec<String> {
    let bare = if is_comment(line) { line.trim_start_matches(['#', '%', '/', ' ']) } else { line };
    let mut cells = splitter.cells(bare);
    if is_comment(line) && (cells.len() == 1 || cells.iter().any(|cell| cell.ends_with(','))) {
        cells =
            bare.split([',', ';', ' ', '\t', '\r']).filter(|cell| !cell.is_empty()).map(Into::into).collect();
    }
    let mut names: Vec<String> = Vec::new();
    for cell in cells {
        match names.last_mut() {
            // Between spaces, a unit looks like a column of its own.
            Some(name) if cell.starts_with(['(', '[']) => *name = format!("{name} {cell}"),
            _ => names.push(cell.into_owned()),
        }
    }
    names
}
