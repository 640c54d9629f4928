//! Errors of a learned Hamiltonian against the true one, and of its orbits.

use serde::{Deserialize, Serialize};
use shnn_dynamics::{
    Hamiltonian, Orbit,
    statistics::{mean, quantile},
};

/// `values` less their mean. A Hamiltonian is only defined up to a constant.
pub fn centred(values: &[f64]) -> impl ExactSizeIterator<Item = f64> + '_ {
    let middle = mean(values.iter().copied());
    values.iter().map(move |value| value - middle)
}

/// The paper's ε_H: the distribution of `|d − mean d|`, with `d` the learned less the true H.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct EnergyError {
    /// ε_H itself.
    pub mean: f64,
    /// The lower quartile, the median and the upper quartile.
    pub quartiles: [f64; 3],
}

impl EnergyError {
    /// From both Hamiltonians at the same states, of which there must be one or more.
    pub fn between(learned: &[f64], truth: &[f64]) -> Self {
        let differences: Vec<_> = learned.iter().zip(truth).map(|(learned, truth)| learned - truth).collect();
        let errors: Vec<_> = centred(&differences).map(f64::abs).collect();
        Self {
            mean: mean(errors.iter().copied()),
            quartiles: [0.25, 0.5, 0.75].map(|share| quantile(errors.iter().copied(), share)),
        }
    }
}

/// The squared distance between learned and true orbits, over several starting states.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct RolloutError {
    /// The times at which at least two pairs of orbits were still in the region.
    pub times: Vec<f64>,
    /// The mean over those orbits at each time.
    pub mean: Vec<f64>,
    /// The standard error of that mean.
    pub standard_error: Vec<f64>,
    /// How many orbits there were at the last time.
    pub orbits: usize,
}

impl RolloutError {
    /// From orbits that were asked for at the same `times`.
    pub fn between(learned: &[Orbit], truth: &[Orbit], times: &[f64]) -> Self {
        let mut error = Self::default();
        for (row, &time) in (1..).zip(times) {
            let reaches = |orbit: &Orbit| orbit.times.get(row) == Some(&time);
            let squares: Vec<f64> = (learned.iter().zip(truth))
                .filter(|(learned, truth)| reaches(learned) && reaches(truth))
                .map(|(a, b)| {
                    a.states.row(row).iter().zip(b.states.row(row)).map(|(a, b)| (a - b).powi(2)).sum()
                })
                .collect();
            if squares.len() < 2 {
                break;
            }
            error.times.push(time);
            error.mean.push(mean(squares.iter().copied()));
            error
                .standard_error
                .push((mean(centred(&squares).map(|x| x * x)) / (squares.len() - 1) as f64).sqrt());
            error.orbits = squares.len();
        }
        error
    }
}

/// The largest change of `hamiltonian` along each orbit, averaged over the orbits.
pub fn energy_drift(hamiltonian: &dyn Hamiltonian, orbits: &[Orbit]) -> f64 {
    mean(orbits.iter().map(|orbit| {
        let energies = hamiltonian.evaluate(&orbit.states).energies;
        energies.iter().map(|energy| (energy - energies[0]).abs()).fold(0.0, f64::max)
    }))
}
