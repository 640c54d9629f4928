//! How a table spells its cells: separators, numbers and names.

use std::borrow::Cow;

/// Separators in order of preference. A space stands for any run of white space.
const SEPARATORS: [char; 5] = ['\t', ';', ',', '|', ' '];

/// What a cell holds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Cell {
    Number(f64),
    /// Empty, or NaN.
    Missing,
    Text,
}

impl Cell {
    /// Reads a number with a decimal point or a decimal comma.
    pub(crate) fn parse(text: &str) -> Self {
        let plain: Cow<str> = if text.contains([',', '−']) && !text.ends_with(',') {
            text.replace(',', ".").replace('−', "-").into()
        } else {
            text.into()
        };
        match plain.parse::<f64>() {
            Ok(value) if value.is_finite() => Self::Number(value),
            Ok(value) if value.is_nan() => Self::Missing,
            _ if text.is_empty() => Self::Missing,
            _ => Self::Text,
        }
    }

    pub(crate) fn is_number(text: &str) -> bool {
        matches!(Self::parse(text), Self::Number(_))
    }
}

/// Splits lines into cells.
pub(crate) struct Splitter {
    separator: char,
    quoted: csv::ReaderBuilder,
}

impl Splitter {
    fn new(separator: char) -> Self {
        let mut quoted = csv::ReaderBuilder::new();
        quoted.has_headers(false).buffer_capacity(256).delimiter(separator as u8);
        Self { separator, quoted }
    }

    /// The splitter that makes the most of `lines` into numbers.
    pub(crate) fn for_lines(lines: &[&str]) -> Self {
        let score = |splitter: &Self| -> (u64, usize) {
            let rows = lines.iter().map(|line| splitter.cells(line)).filter(|cells| cells.len() > 1);
            rows.fold((0, 0), |(numeric, split), cells| {
                (numeric + (1e3 * numeric_share(&cells)) as u64, split + 1)
            })
        };
        // Of equal scores, `max_by_key` returns the last.
        SEPARATORS.into_iter().rev().map(Self::new).max_by_key(score).unwrap_or_else(|| Self::new(','))
    }

    pub(crate) fn is_by_spaces(&self) -> bool {
        self.separator == ' '
    }

    /// The fewest cells in a row of `width` that is whole, given that the first `needed` are used.
    pub(crate) fn fewest_cells(&self, width: usize, needed: usize) -> usize {
        match self.separator {
            // Between spaces, nothing shows which cell is missing.
            ' ' => width,
            // Programs trim the tab before an empty last cell.
            '\t' => needed.min(width - 1),
            _ => needed,
        }
    }

    /// The trimmed, unquoted cells of `line`.
    pub(crate) fn cells<'a>(&self, line: &'a str) -> Vec<Cow<'a, str>> {
        let unquoted = |cell: &'a str| Cow::Borrowed(cell.trim().trim_matches('"').trim());
        if self.separator == ' ' {
            return line.split_whitespace().map(unquoted).collect();
        }
        // A reader is costly to set up, and is needed only where quotes hold a separator.
        if line.split('"').skip(1).step_by(2).any(|inside| inside.contains(self.separator))
            && let Some(Ok(record)) = self.quoted.from_reader(line.as_bytes()).into_records().next()
        {
            return record.iter().map(|cell| Cow::Owned(cell.trim().to_owned())).collect();
        }
        line.split(self.separator).map(unquoted).collect()
    }
}

/// The share of the filled cells that are numbers, or 0 if fewer than two are.
pub(crate) fn numeric_share(cells: &[Cow<str>]) -> f64 {
    let numbers = cells.iter().filter(|cell| Cell::is_number(cell)).count();
    let filled = cells.iter().filter(|cell| Cell::parse(cell) != Cell::Missing).count();
    if numbers < 2 { 0.0 } else { numbers as f64 / filled as f64 }
}

/// What a column is matched by: its name without units, letter case, spaces or punctuation.
pub(crate) fn name_key(name: &str) -> String {
    let without_unit = name.split(['(', '[', '/']).next().unwrap_or(name);
    without_unit.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The unit in a column's name, if it has one.
pub(crate) fn unit(name: &str) -> Option<String> {
    let (bracket, rest) = name.split_at(name.find(['(', '[', '/'])?).1.split_at(1);
    let closing = match bracket {
        "(" => rest.rfind(')'),
        "[" => rest.rfind(']'),
        _ => None,
    };
    Some(rest[..closing.unwrap_or(rest.len())].trim().to_owned()).filter(|unit| !unit.is_empty())
}
