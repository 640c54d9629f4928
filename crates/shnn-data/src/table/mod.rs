//! A file of numbers in columns: text in any common dialect, or a NumPy array.

mod dialect;
mod npy;
mod text;

pub(crate) use dialect::{name_key, unit};

use crate::DataError;
use std::borrow::Cow;

/// The largest table that is read: some five million rows.
pub const MAX_TABLE_BYTES: usize = 512 << 20;
/// The most columns in a table.
pub(crate) const MAX_COLUMNS: usize = 10_000;

/// A table whose header has been found, and whose rows are not yet read.
pub(crate) struct Table<'a> {
    /// One for each column, as written. Empty where the header gives none.
    pub(crate) names: Vec<String>,
    body: Body<'a>,
}

enum Body<'a> {
    Text(Cow<'a, str>, Box<text::Layout>),
    Array(npy::Array<'a>),
}

/// Chosen columns of the complete rows.
#[derive(Default)]
pub(crate) struct Numbers {
    /// Row by row.
    pub(crate) values: Vec<f64>,
    /// The line of each row, from 1.
    pub(crate) lines: Vec<usize>,
    /// How many rows, complete or not, the trial of each has before it.
    pub(crate) places: Vec<usize>,
    /// The rows that each trial has had so far.
    counts: Vec<usize>,
    /// Rows left out for an empty or NaN cell.
    pub(crate) skipped: usize,
    /// Where the last of those had that cell.
    last_gap: Option<usize>,
}

impl Numbers {
    fn push(&mut self, line: usize, trial: usize, row: &[f64]) {
        self.counts.resize(self.counts.len().max(trial + 1), 0);
        self.counts[trial] += 1;
        if let Some(gap) = row.iter().position(|value| value.is_nan()) {
            (self.skipped, self.last_gap) = (self.skipped + 1, Some(gap));
        } else {
            self.values.extend_from_slice(row);
            self.lines.push(line);
            self.places.push(self.counts[trial] - 1);
        }
    }
}

/// A column's name, or else its number.
fn label(names: &[String], column: usize) -> String {
    if names[column].is_empty() { (column + 1).to_string() } else { names[column].clone() }
}

/// Whether a [`name_key`] is one of the standard ones.
fn is_standard(key: &str) -> bool {
    let stem = key.trim_end_matches("next").trim_end_matches(|c: char| c.is_ascii_digit());
    ["h", "t", "time", "trial", "p", "q"].contains(&stem)
}

impl<'a> Table<'a> {
    /// The header is told from other text by the standard names, and by the keys in `wanted`.
    pub(crate) fn open(bytes: &'a [u8], wanted: &[String]) -> Result<Self, DataError> {
        if bytes.len() > MAX_TABLE_BYTES {
            return Err(DataError::TooLarge);
        }
        if bytes.starts_with(b"PK\x03\x04") {
            return Err(DataError::Archive);
        }
        let (names, body) = if bytes.starts_with(npy::MAGIC) {
            npy::Array::open(bytes).map(|(names, array)| (names, Body::Array(array)))?
        } else {
            let text = String::from_utf8_lossy(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes));
            let is_known = |key: &str| is_standard(key) || wanted.iter().any(|name| name == key);
            let (names, layout) = text::Layout::find(&text, is_known)?;
            (names, Body::Text(text, Box::new(layout)))
        };
        Ok(Self { names, body })
    }

    pub(crate) fn has_header(&self) -> bool {
        self.names.iter().any(|name| !name.is_empty())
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
            (0..self.names.len()).filter(|&index| !key.is_empty() && matches(&self.names[index])).collect()
        };
        match (&all(&|known| known == name)[..], &all(&|known| name_key(known) == key)[..]) {
            (&[index], _) | (_, &[index]) => Ok(Some(index)),
            (_, []) => Ok(None),
            _ => Err(DataError::DuplicateColumn { name: name.into() }),
        }
    }

    /// Reads `columns` of every row. In the column `labels`, each distinct text counts as a number.
    pub(crate) fn numbers(&self, columns: &[usize], labels: Option<usize>) -> Result<Numbers, DataError> {
        let numbers = match &self.body {
            Body::Text(text, layout) => layout.numbers(text, &self.names, columns, labels)?,
            Body::Array(array) => array.numbers(columns)?,
        };
        match numbers.last_gap {
            _ if !numbers.lines.is_empty() => Ok(numbers),
            Some(gap) => Err(DataError::NoCompleteRow { column: label(&self.names, columns[gap]) }),
            None => Err(DataError::Empty),
        }
    }

    /// The cells of the first `count` rows.
    pub(crate) fn first_rows(&self, count: usize) -> Vec<Vec<String>> {
        match &self.body {
            Body::Text(text, layout) => {
                let rows = layout.rows(text, &self.names).take(count);
                rows.map(|(_, cells)| cells.into_iter().map(Cow::into_owned).collect()).collect()
            }
            Body::Array(array) => {
                let cells = |row| {
                    (0..self.names.len()).map(|column| format!("{:?}", array.value(row, column))).collect()
                };
                (0..array.rows.min(count)).map(cells).collect()
            }
        }
    }
}
