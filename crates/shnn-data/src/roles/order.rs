//! Tells the trials of a table apart, and puts each in order of time.

use crate::{DataError, Tally};
use shnn_dynamics::States;

/// Shuffling leaves two rows in order on average, and text sorting ten or more.
const SHORTEST_RUN: usize = 8;

/// The rows of a table, in its own order.
pub(super) struct Unordered {
    pub(super) times: Vec<f64>,
    /// Empty if there is no column of trials.
    pub(super) labels: Vec<f64>,
    pub(super) values: States,
}

impl Unordered {
    /// How often the time goes back from one of `rows` to the next, and how often it goes on.
    fn directions(&self, rows: &[usize]) -> (usize, usize) {
        let gaps = || rows.windows(2).map(|pair| self.times[pair[1]] - self.times[pair[0]]);
        (gaps().filter(|gap| *gap < 0.0).count(), gaps().filter(|gap| *gap > 0.0).count())
    }

    /// `rows` in order of time, if they are one motion whose rows are out of order. If instead the
    /// time starts again, sorting would interleave several motions.
    fn sorted(&self, rows: &[usize], spreads: &[f64], backward: usize) -> Option<Vec<usize>> {
        let mut sorted = rows.to_vec();
        sorted.sort_unstable_by(|&a, &b| self.times[a].total_cmp(&self.times[b]).then(a.cmp(&b)));
        let count = |test: &dyn Fn(usize, usize) -> bool| {
            sorted.windows(2).filter(|pair| test(pair[0], pair[1])).count()
        };
        let shared =
            count(&|a, b| self.times[a] == self.times[b] && self.values.row(a) != self.values.row(b));
        let still_next = count(&|a, b| a.abs_diff(b) == 1);
        let are_runs_interleaved = SHORTEST_RUN * backward < rows.len() && 2 * still_next < rows.len();
        let length = |rows: &[usize]| -> f64 {
            let steps =
                rows.windows(2).map(|pair| self.values.row(pair[0]).iter().zip(self.values.row(pair[1])));
            let changes = steps.flat_map(|step| step.zip(spreads).filter(|(_, spread)| **spread > 0.0));
            changes.map(|((a, b), spread)| (a - b).abs() / spread).sum()
        };
        (10 * shared < rows.len() && !are_runs_interleaved && length(&sorted) < length(rows))
            .then_some(sorted)
    }
}

/// The times and values of each trial. Time that starts again begins a new one.
pub(super) fn trials(rows: &Unordered, tally: &mut Tally) -> Result<Vec<(Vec<f64>, States)>, DataError> {
    let (mut order, mut trials): (Vec<_>, _) = ((0..rows.times.len()).collect(), Vec::new());
    if !rows.labels.is_empty() {
        order.sort_unstable_by_key(|&row| (rows.labels[row].to_bits(), row));
    }
    let (spreads, goes_on) = (rows.values.spreads(), |a: &usize, b: &usize| rows.times[*a] <= rows.times[*b]);
    for trial in order.chunk_by_mut(|&a, &b| rows.labels.get(a) == rows.labels.get(b)) {
        let (mut backward, forward) = rows.directions(trial);
        if backward > 2 * forward {
            trial.reverse();
            backward = forward;
        }
        if backward > 0 {
            let first_run = trial.chunk_by(goes_on).next().map_or(0, <[usize]>::len);
            if let Some(sorted) = rows.sorted(trial, &spreads, backward) {
                trial.copy_from_slice(&sorted);
                tally.note("the rows were out of order, and were sorted by their times".into());
            } else if backward > SHORTEST_RUN
                && 3 * backward > trial.len()
                && trial.chunk_by(goes_on).filter(|run| run.len() != first_run).count() > backward / 4
            {
                // Runs of two or three rows, and of no one length, are chance.
                return Err(DataError::Shuffled);
            }
        }
        for run in trial.chunk_by(goes_on) {
            trials.push((
                run.iter().map(|&row| rows.times[row]).collect(),
                rows.values.select(run.iter().copied()),
            ));
        }
    }
    Ok(trials)
}
