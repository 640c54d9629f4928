//! How a table spells its cells: separators and numbers.

use super::stamps::Stamp;

/// Separators in order of preference. A space stands for any run of white space.
const SEPARATORS: [char; 5] = ['\t', ';', ',', '|', ' '];
/// What R, pandas, spreadsheets, databases and people write for no value, besides NaN.
const MISSING: [&str; 10] = ["", "NA", "N/A", "#N/A", "#NV", "<NA>", "null", "None", "-", "--"];

/// What a cell holds.
#[derive(Clone, Copy)]
pub(super) enum Cell<'a> {
    Number(f64),
    Stamp(Stamp<'a>),
    Missing,
    Text,
}

impl<'a> Cell<'a> {
    pub(super) fn parse(text: &'a str) -> Self {
        // A decimal comma, a typographer's minus, or Fortran's exponent.
        let respelled = || {
            let is_plausible = text.ends_with(|c: char| c.is_ascii_digit()) && text.contains([',', '−', 'D']);
            let plain = |c| match c {
                ',' => '.',
                '−' => '-',
                'D' if text.contains('.') => 'e',
                _ => c,
            };
            is_plausible.then(|| text.chars().map(plain).collect::<String>().parse().ok())?
        };
        match text.parse::<f64>().ok().or_else(respelled) {
            Some(value) if value.is_finite() => Self::Number(value),
            Some(value) if value.is_nan() => Self::Missing,
            _ if MISSING.iter().any(|word| word.eq_ignore_ascii_case(text)) => Self::Missing,
            _ => Stamp::parse(text).map_or(Self::Text, Self::Stamp),
        }
    }

    /// Whether `text` is a number or a stamp.
    pub(super) fn is_value(text: &str) -> bool {
        matches!(Cell::parse(text), Cell::Number(_) | Cell::Stamp(_))
    }

    pub(super) fn is_text(text: &str) -> bool {
        matches!(Cell::parse(text), Cell::Text)
    }
}

/// How many of `cells` are values, and their share of those that are not missing.
pub(super) fn values_among(cells: &[&str]) -> (usize, f64) {
    let count = |test: fn(&str) -> bool| cells.iter().filter(|cell| test(cell)).count();
    let values = count(Cell::is_value);
    (values, values as f64 / (values + count(Cell::is_text)).max(1) as f64)
}

/// How many `cells` there are without the empty ones at the end.
pub(super) fn filled(cells: &[impl AsRef<str>]) -> usize {
    cells.iter().rposition(|cell| !cell.as_ref().is_empty()).map_or(0, |last| last + 1)
}

/// What parts the cells of a line.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Separator(pub(super) char);

impl Separator {
    /// The one that makes the most of `lines` into numbers.
    pub(super) fn of(lines: &[&str]) -> Self {
        let score = |separator: &Self| -> (u64, usize) {
            let rows = lines.iter().map(|line| separator.cells(line));
            rows.fold((0, 0), |(numeric, split), cells| {
                let (values, share) = values_among(&cells);
                let weight = if values > 1 { (1e3 * share) as u64 } else { 0 };
                (numeric + weight, split + usize::from(values > 0 && cells.len() > 1))
            })
        };
        // Of equal scores, `max_by_key` returns the last.
        SEPARATORS.into_iter().rev().map(Self).max_by_key(score).unwrap_or(Self(','))
    }

    pub(super) fn is_space(self) -> bool {
        self.0 == ' '
    }

    /// The fewest cells in a row of `width` that is whole, given that the first `needed` are used.
    pub(super) fn fewest_cells(self, width: usize, needed: usize) -> usize {
        match self.0 {
            // Between spaces, nothing shows which cell is missing.
            ' ' => width,
            // Programs trim the tab before an empty last cell.
            '\t' => needed.min(width - 1),
            _ => needed,
        }
    }

    /// Puts the trimmed, unquoted cells of `line` in place of `cells`.
    pub(super) fn split<'a>(self, line: &'a str, cells: &mut Vec<&'a str>) {
        cells.clear();
        if line.contains('"') {
            let (are_paired, mut is_quoted) = (line.matches('"').count().is_multiple_of(2), false);
            let parts = line.split(|c: char| {
                is_quoted ^= are_paired && c == '"';
                !is_quoted && (c == self.0 || (self.is_space() && c.is_whitespace()))
            });
            let parts = parts.filter(|cell| !(self.is_space() && cell.is_empty()));
            cells.extend(parts.map(|cell| cell.trim().trim_matches('"').trim()));
        } else if self.is_space() {
            cells.extend(line.split_whitespace());
        } else {
            cells.extend(line.split(self.0).map(str::trim));
        }
    }

    pub(super) fn cells(self, line: &str) -> Vec<&str> {
        let mut cells = Vec::new();
        self.split(line, &mut cells);
        cells
    }
}
