//! Cuts a trajectory into stretches of unbroken motion.

use super::local_fit::{LocalFit, inner_rows};
use crate::{Tally, Trajectory};
use shnn_dynamics::States;
use shnn_dynamics::statistics::{mean, quantile};

/// A pause of more usual steps than this ends a stretch. Shorter ones are dropped frames.
pub(super) const LONGEST_PAUSE: f64 = 10.5;
/// The rows either side from which a row is predicted, by a cubic.
pub(super) const REACH: usize = 2;
const JUDGED_ROWS: usize = 1000;

pub(super) fn is_long_enough(rows: usize, least_rows: usize, tally: &mut Tally) -> bool {
    tally.leave_out("in stretches too short to use", if rows < least_rows { rows } else { 0 });
    rows >= least_rows
}

/// Rows of one trial with no long pause between them.
#[derive(Debug, Clone)]
pub struct Stretch {
    /// Counted through all trajectories. A jump in the motion begins another.
    pub trial: usize,
    /// The index of the trajectory that it is cut from.
    pub trajectory: usize,
    /// What `times` count from, so that stamps such as Unix times lose no digits.
    pub start: f64,
    /// The time of each row, strictly increasing.
    pub times: Vec<f64>,
    /// The state at each time, momenta first.
    pub states: States,
    /// The usual time between rows.
    pub step: f64,
    /// Whether each time is a whole number of steps from the first. Frames may still be dropped.
    pub is_regular: bool,
    /// [`Self::roughness`] on its own clock.
    pub(super) roughness: f64,
}

/// The stretches of `least_rows` or more in the trajectory that has this `index`.
pub(super) fn cut(
    trajectory: &Trajectory,
    index: usize,
    least_rows: usize,
    without_repeats: bool,
    tally: &mut Tally,
) -> Vec<Stretch> {
    let Trajectory { times, values, .. } = trajectory;
    let mut kept: Vec<_> = (0..times.len()).collect();
    if without_repeats {
        kept.dedup_by(|a, b| times[*a] == times[*b] && values.row(*a) == values.row(*b));
        tally.leave_out("repeated", times.len() - kept.len());
    }
    let step = quantile(trajectory.gaps().filter(|gap| *gap > 0.0), 0.5);
    let stretch = |rows: &[usize]| Stretch {
        trial: index,
        trajectory: index,
        start: 0.0,
        times: rows.iter().map(|&row| times[row]).collect(),
        states: values.select(rows.iter().copied()),
        step,
        is_regular: false,
        roughness: f64::NAN,
    };
    let parts = kept.chunk_by(|&a, &b| times[b] - times[a] <= LONGEST_PAUSE * step);
    parts.filter(|rows| is_long_enough(rows.len(), least_rows, tally)).map(stretch).collect()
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
