//! Finds the header and the numbers in a text table.

use super::dialect::{Cell, Splitter, name_key, numeric_share};
use super::{MAX_COLUMNS, Numbers};
use crate::DataError;
use std::borrow::Cow;
use std::collections::BTreeMap;

/// How many filled lines are searched for the header and the separator.
const PREVIEW_LINES: usize = 200;
/// No line of [`MAX_COLUMNS`] numbers is longer.
const LONGEST_LINE: usize = 32 * MAX_COLUMNS;

/// A row may begin with one of these, which is no comment.
const SHEET_ERRORS: [&str; 6] = ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"];

type Cells<'a> = Vec<Cow<'a, str>>;

/// How a text is cut into cells, and where its rows begin.
pub(super) struct Layout {
    splitter: Splitter,
    /// The header's line, or that of the units below it.
    last_header_line: usize,
}

/// The lines that are not blank, with their numbers.
fn filled_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.split_terminator(if text.contains('\n') { '\n' } else { '\r' });
    (1..).zip(lines).filter(|(_, line)| line.chars().any(|c| !c.is_whitespace() && !",;|\"".contains(c)))
}

fn is_comment(line: &str) -> bool {
    let line = line.trim_start();
    line.starts_with("//")
        || line.starts_with('%')
        || (line.starts_with('#') && !SHEET_ERRORS.iter().any(|error| line.starts_with(error)))
}

fn filled(cells: &[impl AsRef<str>]) -> usize {
    cells.iter().rposition(|cell| !cell.as_ref().is_empty()).map_or(0, |last| last + 1)
}

impl Layout {
    /// The header is the line with the most names for which `is_known` holds. Where none has any,
    /// it is the one above the numbers that best matches them in width.
    pub(super) fn find(
        text: &str,
        is_known: impl Fn(&str) -> bool,
    ) -> Result<(Vec<String>, Self), DataError> {
        let preview: Vec<_> = filled_lines(text).take(PREVIEW_LINES).collect();
        if preview.iter().any(|(_, line)| line.contains('\0')) {
            return Err(DataError::NotText);
        }
        if preview.iter().any(|(_, line)| line.len() > LONGEST_LINE) {
            return Err(DataError::TooWide);
        }
        let body: Vec<_> = preview.iter().map(|(_, line)| *line).filter(|line| !is_comment(line)).collect();
        if body.is_empty() {
            return Err(DataError::Empty);
        }
        let splitter = Splitter::for_lines(&body);
        let (rows, others): (Vec<(usize, &str)>, Vec<_>) = preview
            .iter()
            .partition(|(_, line)| !is_comment(line) && numeric_share(&splitter.cells(line)) >= 0.5);
        let first_row = rows.first().map_or(usize::MAX, |(number, _)| *number);
        let width =
            rows.iter().rev().take(3).map(|(_, line)| splitter.cells(line).len()).max().unwrap_or(usize::MAX);
        let known = |names: &[String]| names.iter().filter(|name| is_known(&name_key(name))).count();
        let header = (others.iter())
            .map(|&(number, line)| (number, is_comment(line), header_cells(line, &splitter)))
            .filter(|(number, is_comment, names)| *number < first_row || (!is_comment && known(names) > 0))
            // Of equal scores, `max_by_key` returns the last; a header repeated below must lose.
            .rev()
            .max_by_key(|(_, is_comment, names)| {
                (
                    known(names) > 0 && names.len() <= width,
                    known(names),
                    filled(names).min(width),
                    !is_comment,
                )
            });
        let (last_header_line, _, mut names) = header.unwrap_or_default();
        let mut layout = Self { splitter, last_header_line };

        let below: Vec<_> = layout.rows(text, &names).take(PREVIEW_LINES).collect();
        let mut below = below.as_slice();
        if let [(line, units), rest @ ..] = below
            && *line == last_header_line + 1
            && !units.iter().any(|cell| Cell::is_number(cell))
            && units.iter().any(|cell| Cell::parse(cell) == Cell::Text)
        {
            for (name, unit) in names.iter_mut().zip(units).filter(|(_, unit)| !unit.is_empty()) {
                *name = format!("{name} ({})", unit.trim_matches(['(', ')', '[', ']']));
            }
            (layout.last_header_line, below) = (*line, rest);
        }
        let usual_width = below
            .iter()
            .skip(usize::from(below.len() > 3))
            .take(3)
            .map(|(_, cells)| cells.len())
            .min()
            .unwrap_or(0);
        if usual_width > MAX_COLUMNS {
            return Err(DataError::TooWide);
        }
        // A title, or names with spaces in them where spaces also part the columns.
        if (known(&names) == 0 || layout.splitter.is_by_spaces()) && filled(&names) > width {
            names.clear();
        }
        if usual_width > names.len() && (known(&names) == 0 || !has_shifted_columns(below, names.len())) {
            names.resize(usual_width, String::new());
        }
        Ok((names, layout))
    }

    /// The rows below the header, without its repetitions.
    pub(super) fn rows<'a>(
        &self,
        text: &'a str,
        names: &[String],
    ) -> impl Iterator<Item = (usize, Cells<'a>)> + use<'a, '_> {
        let keys: Vec<_> = names[..filled(names)].iter().map(|name| name_key(name)).collect();
        let is_header = move |cells: &Cells| {
            !keys.is_empty()
                && !Cell::is_number(&cells[0])
                && cells.iter().zip(&keys).all(|(cell, key)| name_key(cell) == *key && !Cell::is_number(cell))
        };
        let lines =
            filled_lines(text).filter(|(line, text)| *line > self.last_header_line && !is_comment(text));
        lines
            .map(|(line, text)| (line, self.splitter.cells(text)))
            .filter(move |(_, cells)| !is_header(cells))
    }

    pub(super) fn numbers(
        &self,
        text: &str,
        names: &[String],
        columns: &[usize],
        labels: Option<usize>,
    ) -> Result<Numbers, DataError> {
        let (mut numbers, mut row) = (Numbers::default(), vec![0.0; columns.len()]);
        let (mut has_points, mut has_commas, mut known_labels) = (false, false, BTreeMap::new());
        let fewest = self.splitter.fewest_cells(names.len(), columns.iter().max().map_or(0, |last| last + 1));
        for (line, cells) in self.rows(text, names) {
            if filled(&cells) > names.len() || cells.len() < fewest {
                return Err(DataError::CellCount { line, found: filled(&cells), expected: names.len() });
            }
            for (value, &column) in row.iter_mut().zip(columns) {
                let text = cells.get(column).map_or("", |cell| cell);
                *value = match Cell::parse(text) {
                    Cell::Missing => f64::NAN,
                    _ if labels == Some(column) => {
                        let next = known_labels.len() as f64;
                        *known_labels.entry(cells[column].clone()).or_insert(next)
                    }
                    Cell::Number(value) => {
                        has_points |= text.contains('.');
                        has_commas |= text.contains(',');
                        value
                    }
                    Cell::Text => {
                        let name = super::label(names, column);
                        return Err(DataError::NotANumber {
                            line,
                            column: name,
                            text: text.chars().take(40).collect(),
                        });
                    }
                };
                if has_points && has_commas {
                    return Err(DataError::MixedDecimals { line, text: text.into() });
                }
            }
            numbers.push(
                line,
                columns.iter().position(|column| Some(*column) == labels).map_or(0, |at| row[at] as usize),
                &row,
            );
        }
        Ok(numbers)
    }
}

/// Whether rows that are wider than their header may not line up with it: commas may have cut
/// decimals in two, or a first column of row numbers may have no name, as R writes it.
fn has_shifted_columns(rows: &[(usize, Cells)], named: usize) -> bool {
    let are_whole = rows.iter().flat_map(|(_, cells)| cells).all(|cell| !cell.contains(['.', ',']));
    let counts = |start: usize| (start..).zip(rows).all(|(count, (_, cells))| cells[0].parse() == Ok(count));
    are_whole || (rows[0].1.len() == named + 1 && (counts(0) || counts(1)))
}

/// The names on a line. `numpy.savetxt` writes them as a comment, often with another separator.
fn header_cells(line: &str, splitter: &Splitter) -> Vec<String> {
    let bare = if is_comment(line) { line.trim_start_matches(['#', '%', '/', ' ']) } else { line };
    let mut cells = splitter.cells(bare);
    if is_comment(line) && (cells.len() == 1 || cells.iter().any(|cell| cell.contains(','))) {
        cells =
            bare.split([',', ';', ' ', '\t', '\r']).filter(|cell| !cell.is_empty()).map(Into::into).collect();
    }
    if is_comment(line) && cells.first().is_some_and(|label| label.ends_with(':')) {
        cells.remove(0);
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
