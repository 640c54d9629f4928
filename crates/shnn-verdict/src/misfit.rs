use crate::Scales;
use crate::residuals::residuals;
use shnn_data::TimedPairs;
use shnn_dynamics::{Hamiltonian, Scheme, States, evenly_spaced, pace};

/// Residuals that are worth looking at are far larger than this.
const TOLERANCE: f64 = 1e-6;
/// The states that a model is given between two pauses.
const PART: usize = 64;

/// Measured pairs, in order of trial and time.
#[derive(Debug, Clone, PartialEq)]
pub struct Sample {
    /// The pairs.
    pub pairs: TimedPairs,
    /// The trial of each, and the time of its start. A pair that stands alone is a trial of its own.
    pub moments: Vec<(usize, f64)>,
}

impl Sample {
    /// Of pairs that follow no other.
    pub fn of_lone_pairs(pairs: TimedPairs) -> Self {
        Self { moments: (0..pairs.len()).map(|row| (row, 0.0)).collect(), pairs }
    }

    /// At most `count` pairs, evenly spaced through these.
    pub fn thinned(&self, count: usize) -> Self {
        let rows: Vec<_> = evenly_spaced(self.moments.len(), count).collect();
        Self { pairs: self.pairs.select(&rows), moments: rows.iter().map(|&row| self.moments[row]).collect() }
    }

    /// The middle of each pair's chord, and the velocity along it.
    pub fn chords(&self) -> [States; 2] {
        let (mut points, mut velocities) = (self.pairs.starts.clone(), self.pairs.ends.clone());
        for (row, (point, end)) in points.rows_mut().zip(velocities.rows_mut()).enumerate() {
            let start = self.pairs.starts.row(row);
            Scheme::Midpoint.point(start, end, point);
            end.iter_mut().zip(start).for_each(|(end, start)| *end = (*end - start) / self.pairs.h[row]);
        }
        [points, velocities]
    }
}

/// A model beside measured pairs.
#[derive(Debug, Clone, PartialEq)]
pub struct Misfit {
    /// For each trial, the model's H of its snapshots: `[t, H]`, a pair's start and then its end.
    pub energies: Vec<Vec<[f64; 2]>>,
    /// The middle of each pair.
    pub points: States,
    /// The measured motion there, less the model's.
    pub residuals: States,
}

impl Misfit {
    /// Compares `model` with each pair.
    pub async fn new(model: &dyn Hamiltonian, sample: &Sample, scales: &Scales) -> Self {
        let (pairs, mut at_snapshots) = (&sample.pairs, [Vec::new(), Vec::new()]);
        for (energies, states) in at_snapshots.iter_mut().zip([&pairs.starts, &pairs.ends]) {
            for first in (0..states.len()).step_by(PART) {
                energies
                    .extend(model.evaluate(&states.slice(first..states.len().min(first + PART))).energies);
                pace::pause().await;
            }
        }
        let both = |&row: &usize| {
            let time = sample.moments[row].1;
            [[time, at_snapshots[0][row]], [time + pairs.h[row], at_snapshots[1][row]]]
        };
        let rows: Vec<_> = (0..pairs.len()).collect();
        let trials = rows.chunk_by(|&a, &b| sample.moments[a].0 == sample.moments[b].0);
        let [points, _] = sample.chords();
        Self {
            energies: trials.map(|rows| rows.iter().flat_map(both).collect()).collect(),
            residuals: residuals(model, pairs, scales, TOLERANCE).await,
            points,
        }
    }
}
