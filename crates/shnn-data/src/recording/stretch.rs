//! Cuts a file's rows into stretches of unbroken motion.

use super::local_fit::{LocalFit, inner_rows};
use crate::Tally;
use crate::roles::Rows;
use shnn_dynamics::States;
use shnn_dynamics::statistics::{mean, quantile};

/// A pause of more usual steps than this ends a stretch. Shorter ones are dropped frames.
const LONGEST_PAUSE: f64 = 10.5;
/// The rows either side from which a row is predicted, by a cubic.
pub(super) const REACH: usize = 2;
const JUDGED_ROWS: usize = 1000;

pub(super) fn is_long_enough(rows: usize, least_rows: usize, tally: &mut Tally) -> bool {
    tally.leave_out("in stretches too short to use", if rows < least_rows { rows } else { 0 });
    rows >= least_rows
}

/// Rows of one trial with no long pause between them.
#[derive(Debug, Clone)]
pub(super) struct Stretch {
    /// Counted through all files.
    pub(super) trial: usize,
    /// What `times` count from, so that stamps such as Unix times lose no digits.
    pub(super) start: f64,
    pub(super) times: Vec<f64>,
    pub(super) states: States,
    /// The usual time between rows.
    pub(super) step: f64,
    /// Whether each time is a whole number of steps from the first.
    pub(super) is_regular: bool,
    /// [`Self::roughness`] on its own clock.
    pub(super) roughness: f64,
}

/// The stretches of `least_rows` or more. `trials` counts on: time that starts again is a new one.
pub(super) fn cut(rows: &Rows, least_rows: usize, trials: &mut usize, tally: &mut Tally) -> Vec<Stretch> {
    let (mut order, mut stretches): (Vec<_>, _) = ((0..rows.times.len()).collect(), Vec::new());
    if !rows.trials.is_empty() {
        order.sort_unstable_by_key(|&row| (rows.trials[row].to_bits(), row));
    }
    for trial in order.chunk_by_mut(|&a, &b| rows.trials.get(a) == rows.trials.get(b)) {
        let gap = |pair: &[usize]| rows.times[pair[1]] - rows.times[pair[0]];
        let backward = trial.windows(2).filter(|pair| gap(pair) < 0.0).count();
        if backward > 2 * trial.windows(2).filter(|pair| gap(pair) > 0.0).count() {
            trial.reverse();
        }
        let mut kept = trial.to_vec();
        kept.dedup_by(|a, b| rows.times[*a] == rows.times[*b] && rows.values.row(*a) == rows.values.row(*b));
        tally.leave_out("repeated", trial.len() - kept.len());

        for run in kept.chunk_by(|&a, &b| gap(&[a, b]) >= 0.0) {
            let step = quantile(run.windows(2).map(gap).filter(|gap| *gap > 0.0), 0.5);
            for part in run.chunk_by(|&a, &b| gap(&[a, b]) <= LONGEST_PAUSE * step) {
                if !is_long_enough(part.len(), least_rows, tally) {
                    continue;
                }
                let (times, states) = (
                    part.iter().map(|&row| rows.times[row]).collect(),
                    rows.values.select(part.iter().copied()),
                );
                stretches.push(Stretch {
                    trial: *trials,
                    start: 0.0,
                    times,
                    states,
                    step,
                    is_regular: false,
                    roughness: f64::NAN,
                });
            }
            *trials += 1;
        }
    }
    stretches
}

impl Stretch {
    /// The mean error, as a share of the motion's size, of predicting rows from their neighbours
    /// if they were taken at `times`. NaN for a very short stretch.
    pub(super) fn roughness(&self, times: &[f64]) -> f64 {
        let (spreads, mut fit) = (self.states.spreads(), LocalFit::new(3));
        let rows = inner_rows(times.len(), REACH, JUDGED_ROWS);
        mean(rows.map(|row| fit.surprise(times, &self.states, &spreads, row, REACH)))
    }

    /// A stretch of some of these rows.
    pub(super) fn select(&self, rows: &[usize]) -> Self {
        let (times, states) =
            (rows.iter().map(|&row| self.times[row]).collect(), self.states.select(rows.iter().copied()));
        Self { times, states, ..*self }
    }
}
