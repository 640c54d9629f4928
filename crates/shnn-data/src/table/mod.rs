//! A file of numbers in columns: text in any common dialect, or a NumPy array.

mod names;
pub(crate) mod npy;
mod numbers;
mod runs;
mod text;

pub(crate) use names::{is_time, name_key, unit, without_run};
pub(crate) use numbers::{Numbers, Request};

use crate::DataError;
use runs::Runs;
use std::borrow::Cow;

/// The largest table that is read, once it is unpacked: some five million rows.
pub const MAX_TABLE_BYTES: usize = 512 << 20;
/// The most columns in a table.
pub(crate) const MAX_COLUMNS: usize = 10_000;
/// How a zip archive (.xlsx, .ods, .npz) and a compound file (.xls) begin.
pub(crate) const PACKED: [&[u8]; 2] = [b"PK\x03\x04", b"\xd0\xcf\x11\xe0"];

/// A table whose header has been found, and whose rows are not yet read.
pub(crate) struct Table<'a> {
    /// One for each column, as written. Empty where the header gives none.
    pub(crate) names: Vec<String>,
    /// What was assumed or passed over.
    pub(crate) notes: Vec<String>,
    pub(crate) runs: Runs,
    body: Body<'a>,
}

enum Body<'a> {
    Text(Cow<'a, str>, text::Layout),
    Array(npy::Array<'a>),
}

/// A column's name, or else its number.
fn label(names: &[String], column: usize) -> String {
    if names[column].is_empty() { (column + 1).to_string() } else { names[column].clone() }
}

impl<'a> Table<'a> {
    /// The header is told from other text by the standard names, and by the keys in `wanted`.
    pub(crate) fn open(bytes: &'a [u8], wanted: &[String]) -> Result<Self, DataError> {
        if bytes.len() > MAX_TABLE_BYTES {
            return Err(DataError::TooLarge);
        }
        let bytes = match PACKED.iter().any(|start| bytes.starts_with(start)) {
            false => Cow::Borrowed(bytes),
            #[cfg(feature = "unpack")]
            true => Cow::Owned(crate::unpack(bytes)?),
            #[cfg(not(feature = "unpack"))]
            true => return Err(DataError::Packed),
        };
        let mut notes = Vec::new();
        let (names, body) = if bytes.starts_with(npy::MAGIC) {
            let mut array = npy::Array::open(bytes)?;
            if array.turn_if_lying() {
                notes.push(
                    "the array has far more columns than rows, so each of its rows is taken as a column"
                        .into(),
                );
            }
            (array.names()?, Body::Array(array))
        } else {
            let text = text::decode(bytes);
            let is_known = |key: &str| names::is_standard(key) || wanted.iter().any(|name| name == key);
            let (names, layout) = text::Layout::find(&text, &is_known, &mut notes)?;
            (names, Body::Text(text, layout))
        };
        Ok(Self { names, notes, runs: Runs::default(), body })
    }

    /// Looks for runs side by side. A name that each of them has then means the first run's column.
    pub(crate) fn find_runs(&mut self) {
        self.runs = Runs::new(&self.names);
    }

    pub(crate) fn has_header(&self) -> bool {
        self.names.iter().any(|name| !name.is_empty())
    }

    /// Whether it is a NumPy matrix, which cannot have a header.
    pub(crate) fn is_matrix(&self) -> bool {
        matches!(self.body, Body::Array(_)) && !self.has_header()
    }

    /// The lines below the table that were passed over, and look like damaged rows.
    pub(crate) fn doubtful_lines(&self) -> usize {
        match &self.body {
            Body::Text(_, layout) => layout.doubtful_lines,
            Body::Array(_) => 0,
        }
    }

    /// The header, for a message.
    pub(crate) fn listing(&self) -> String {
        let named: Vec<_> = self.names.iter().filter(|name| !name.is_empty()).map(String::as_str).collect();
        format!("`{}`", named.join("`, `").chars().take(160).collect::<String>())
    }

    /// The column with this very name, or else the one whose name has the same [`name_key`].
    pub(crate) fn find(&self, name: &str) -> Result<Option<usize>, DataError> {
        let key = name_key(name);
        let all = |matches: &dyn Fn(&String) -> bool| -> Vec<usize> {
            let mut all: Vec<_> = (0..self.names.len())
                .filter(|&index| !key.is_empty() && matches(&self.names[index]))
                .collect();
            if all.first().is_some_and(|first| self.runs.is_in_first(*first)) {
                all.retain(|column| self.runs.is_in_first(*column));
            }
            all
        };
        match (&all(&|known| known == name)[..], &all(&|known| name_key(known) == key)[..]) {
            (&[index], _) | (_, &[index]) => Ok(Some(index)),
            (_, []) => Ok(None),
            _ => Err(DataError::DuplicateColumn { name: name.into() }),
        }
    }

    /// Reads the runs. At least one has a complete row.
    pub(crate) fn read(&self, request: &Request) -> Result<Vec<Numbers>, DataError> {
        let runs = match &self.body {
            Body::Text(text, layout) => layout.read(text, &self.names, request)?,
            Body::Array(array) => array.read(&self.names, request)?,
        };
        match runs[0].last_gap {
            _ if runs.iter().any(|run| !run.lines.is_empty()) => Ok(runs),
            Some(gap) => Err(DataError::NoCompleteRow { column: label(&self.names, request.runs[0][gap]) }),
            None => Err(DataError::Empty),
        }
    }

    /// Reads `columns` of every row, as plain numbers.
    pub(crate) fn numbers(&self, columns: &[usize]) -> Result<Numbers, DataError> {
        Ok(self.read(&Request { runs: vec![columns.into()], times: 0, has_labels: false })?.swap_remove(0))
    }

    /// The cells of the first `count` rows.
    pub(crate) fn first_rows(&self, count: usize) -> Vec<Vec<String>> {
        match &self.body {
            Body::Text(text, layout) => layout.first_rows(text, count),
            Body::Array(array) => {
                let cell = |row, column| {
                    array.value(row, column).map_or(String::new(), |value| format!("{value:?}"))
                };
                (0..array.rows.min(count))
                    .map(|row| (0..self.names.len()).map(|column| cell(row, column)).collect())
                    .collect()
            }
        }
    }
}
