//! The numbers that are asked of a table, and those that it gives.

/// Which columns to read, and as what.
pub(crate) struct Request {
    /// As many columns for each run.
    pub(crate) runs: Vec<Vec<usize>>,
    /// How many of them, from the first, may hold dates or clock times.
    pub(crate) times: usize,
    /// Whether the last labels trials. Each distinct text then counts as a number, from 0.
    pub(crate) has_labels: bool,
}

/// Chosen columns of the complete rows of one run.
#[derive(Default)]
pub(crate) struct Numbers {
    /// Row by row.
    pub(crate) values: Vec<f64>,
    /// The line of each row, from 1.
    pub(crate) lines: Vec<usize>,
    /// How many rows, complete or not, the trial of each has before it.
    pub(crate) places: Vec<usize>,
    /// Rows left out for an empty or NaN cell.
    pub(crate) skipped: usize,
    /// Whether the times were dates or clock times, which now count seconds from the earliest.
    pub(crate) has_stamps: bool,
    /// Where the last row that was left out had its gap.
    pub(super) last_gap: Option<usize>,
    /// The rows that each trial has had so far.
    counts: Vec<usize>,
}

impl Numbers {
    pub(super) fn push(&mut self, request: &Request, line: usize, row: &[f64]) {
        let (cells, trial) = match row.split_last() {
            Some((label, cells)) if request.has_labels => (cells, *label as usize),
            _ => (row, 0),
        };
        // Beside longer runs, a run that has ended has no row.
        if request.runs.len() > 1 && cells.iter().all(|value| value.is_nan()) {
            return;
        }
        self.counts.resize(self.counts.len().max(trial + 1), 0);
        if let Some(gap) = row.iter().position(|value| value.is_nan()) {
            (self.skipped, self.last_gap) = (self.skipped + 1, Some(gap));
        } else {
            self.values.extend_from_slice(row);
            self.lines.push(line);
            self.places.push(self.counts[trial]);
        }
        self.counts[trial] += 1;
    }
}

/// Numbers the trials in the order in which their labels appear.
pub(super) struct Labels<T> {
    known: std::collections::BTreeMap<Option<T>, usize>,
    last: Option<usize>,
}

impl<T: Ord> Labels<T> {
    pub(super) fn new() -> Self {
        Self { known: Default::default(), last: None }
    }

    /// A row without a label belongs to the trial above it.
    pub(super) fn number(&mut self, label: Option<T>) -> f64 {
        let (same, next) = (self.last.filter(|_| label.is_none()), self.known.len());
        *self.last.insert(same.unwrap_or_else(|| *self.known.entry(label).or_insert(next))) as f64
    }
}
