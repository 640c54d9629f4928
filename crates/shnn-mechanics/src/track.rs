//! One trial of a recording.

use crate::Signal;
use shnn_dynamics::statistics::quantile;
use shnn_dynamics::{MAX_DOF, States};
use std::ops::Range;

/// What was measured besides the positions.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Rates {
    /// Nothing.
    #[default]
    None,
    /// The velocity of each position.
    Velocities(States),
    /// The canonical momentum of each position.
    Momenta(States),
}

impl Rates {
    pub(crate) fn values(&self) -> Option<&States> {
        match self {
            Self::None => None,
            Self::Velocities(values) | Self::Momenta(values) => Some(values),
        }
    }

    pub(crate) fn map(&self, change: impl FnOnce(&States) -> States) -> Self {
        match self {
            Self::None => Self::None,
            Self::Velocities(values) => Self::Velocities(change(values)),
            Self::Momenta(values) => Self::Momenta(change(values)),
        }
    }
}

/// One trial. Its rows may be unevenly spaced, share a time, and have gaps.
#[derive(Debug, Clone, PartialEq)]
pub struct Track {
    /// The time of each row. They do not decrease.
    pub times: Vec<f64>,
    /// The positions of each row. Angles run on unwrapped.
    pub positions: States,
    /// The velocities or the momenta of each row.
    pub rates: Rates,
    /// The measured inputs of each row.
    pub drive: Option<States>,
}

impl Track {
    /// A trial of positions alone.
    pub fn new(times: Vec<f64>, positions: States) -> Self {
        Self { times, positions, rates: Rates::None, drive: None }
    }

    /// The drive between its rows.
    pub fn signal(&self) -> Option<Signal<'_>> {
        self.drive.as_ref().map(|values| Signal::new(&self.times, values))
    }

    /// The rows from the time `start` to the time `end`, both included.
    pub fn rows_between(&self, start: f64, end: f64) -> Range<usize> {
        let first = self.times.partition_point(|&time| time < start);
        first..self.times.partition_point(|&time| time <= end).max(first)
    }

    /// A copy of consecutive rows.
    pub fn slice(&self, rows: Range<usize>) -> Self {
        let slice = |values: &States| values.slice(rows.clone());
        Self {
            times: self.times[rows.clone()].to_vec(),
            positions: slice(&self.positions),
            rates: self.rates.map(slice),
            drive: self.drive.as_ref().map(slice),
        }
    }

    pub(crate) fn dof(&self) -> usize {
        self.positions.dim()
    }

    pub(crate) fn inputs(&self) -> usize {
        self.drive.as_ref().map_or(0, States::dim)
    }

    pub(crate) fn duration(&self) -> f64 {
        self.times.last().map_or(0.0, |last| last - self.times[0])
    }

    /// The usual time from a row to the next. It is taken over several, since rows may come in bursts.
    pub(crate) fn row_step(&self) -> f64 {
        let span = (self.times.len() / 4).clamp(1, 32);
        let steps =
            self.times.windows(span + 1).step_by(span).map(|rows| (rows[span] - rows[0]) / span as f64);
        quantile(steps, 0.5)
    }

    /// Whether it is well formed, and has the same columns as `other`.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        let is_whole = |values: &States| {
            values.len() == self.times.len() && values.values().iter().all(|value| value.is_finite())
        };
        self.dof() == other.dof()
            && self.dof() <= MAX_DOF
            && self.inputs() == other.inputs()
            && std::mem::discriminant(&self.rates) == std::mem::discriminant(&other.rates)
            && self.rates.values().is_none_or(|rates| rates.dim() == self.dof())
            && [Some(&self.positions), self.rates.values(), self.drive.as_ref()]
                .into_iter()
                .flatten()
                .all(is_whole)
            && self.times.is_sorted()
            && self.duration().is_finite()
    }
}
