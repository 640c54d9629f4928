//! What the rows of a text look like, so that they can be told from the prose around them.

use super::dialect::{Cell, Separator, values_among};
use super::lines::{Line, is_sheet_error};
use std::collections::BTreeMap;

pub(super) struct Shape {
    pub(super) separator: Separator,
    /// Whether each column holds values, and not labels or remarks.
    is_numeric: Vec<bool>,
}

impl Shape {
    /// That of the lines in `sample` that hold most of its values. `None` if it has none.
    pub(super) fn of(sample: &[&str], separator: Separator) -> Option<Self> {
        let (mut rows, mut weights): (Vec<_>, _) =
            (sample.iter().map(|line| separator.cells(line)).collect(), BTreeMap::new());
        for cells in &rows {
            let (values, share) = values_among(cells);
            *weights.entry(cells.len()).or_insert(0.0) += values as f64 * share;
        }
        let (width, _) =
            weights.into_iter().filter(|(_, weight)| *weight > 0.0).max_by(|a, b| a.1.total_cmp(&b.1))?;
        rows.retain(|cells| cells.len() == width && values_among(cells).0 > 0);
        let is_numeric = |column: usize| {
            values_among(&rows.iter().map(|cells| cells[column]).collect::<Vec<_>>()).1 >= 0.5
        };
        Some(Self { separator, is_numeric: (0..width).map(is_numeric).collect() })
    }

    /// How many of `cells` are values, and how many are text, in the columns of values.
    fn tally(&self, cells: &[&str]) -> [usize; 2] {
        let numeric = || cells.iter().zip(&self.is_numeric).filter(|(_, is_numeric)| **is_numeric);
        [Cell::is_value, Cell::is_text].map(|test| numeric().filter(|(cell, _)| test(cell)).count())
    }

    /// Whether `line` has the width of a row, and values for at least half of it.
    pub(super) fn resembles_a_row(&self, line: &Line) -> bool {
        let cells = self.separator.cells(line.text);
        let [values, texts] = self.tally(&cells);
        !line.is_comment() && cells.len() == self.is_numeric.len() && values >= texts.max(1)
    }

    /// Whether `line` has the width of a row and a digit for each of its values, and is more than names.
    pub(super) fn is_garbled_row(&self, line: &Line) -> bool {
        let cells = self.separator.cells(line.text);
        let numeric = || cells.iter().zip(&self.is_numeric).filter(|(_, is_numeric)| **is_numeric);
        !line.is_comment()
            && cells.len() == self.is_numeric.len()
            && numeric().all(|(cell, _)| cell.contains(char::is_numeric))
            && numeric().any(|(cell, _)| !cell.starts_with(|c: char| c.is_alphabetic() || "([".contains(c)))
    }

    /// Whether `line` is a row, even a damaged one. The first of several must also be nearly whole.
    pub(super) fn is_row(&self, line: &Line, is_first: bool) -> bool {
        let is_plain = |byte: u8| {
            matches!(
                byte,
                b'0'..=b'9' | b'.' | b',' | b'-' | b'+' | b'e' | b'E' | b';' | b' ' | b'\t' | b'\r'
            )
        };
        if !is_first && line.text.bytes().all(is_plain) {
            return true;
        }
        let (cells, width) = (self.separator.cells(line.text), self.is_numeric.len());
        let is_short = if self.separator.is_space() { cells.len() < width } else { 2 * cells.len() <= width };
        if line.is_comment() || (is_first && is_short) {
            return false;
        }
        let [values, texts] = self.tally(&cells);
        let leading = cells.iter().zip(&self.is_numeric).find(|(_, is_numeric)| **is_numeric);
        // A summary such as `Mean, 0.1, 0.2` has a word where a row has its first value.
        let is_word =
            |cell: &str| Cell::is_text(cell) && !is_sheet_error(cell) && cell.parse::<f64>().is_err();
        match leading {
            _ if !cells.iter().any(|cell| Cell::is_text(cell)) => true,
            Some((cell, _)) if is_word(cell) => false,
            _ if texts == 0 => values > 1 || (values == 1 && cells.len() == width),
            _ => values >= texts && cells.len() == width,
        }
    }
}
