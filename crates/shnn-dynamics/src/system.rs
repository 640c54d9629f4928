//! The built-in systems. They use `libm`, so that a seed gives the same data on every platform.

use crate::{Analytic, Evaluation, Hamiltonian, Layout, Region, Rng, States, Stream, kepler};
use libm::sincos;
use serde::{Deserialize, Serialize};
use std::f64::consts::PI;

/// A built-in system.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
    strum::VariantNames,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum System {
    /// `(p² + q²)/2`.
    Spring,
    /// `p²/2 + 1 − cos q`.
    Pendulum,
    /// Two equal pendulums, one hung from the other: equation 17 of the paper.
    DoublePendulum,
    /// A star in a galaxy's plane: `(‖p‖² + ‖q‖²)/2 + q₁²q₂ − q₂³/3`.
    HenonHeiles,
    /// A planet: `‖p‖²/2 − 1/‖q‖`, in the plane.
    Kepler,
    /// Six masses between walls, joined by springs of energy `d²/2 + d⁴/4`.
    Fput,
}

impl System {
    /// Every built-in system.
    pub fn all() -> &'static [Self] {
        <Self as strum::VariantArray>::VARIANTS
    }

    /// Their names.
    pub fn names() -> &'static [&'static str] {
        <Self as strum::VariantNames>::VARIANTS
    }

    /// The time between snapshots, unless the user chooses another.
    pub fn default_h(self) -> f64 {
        match self {
            Self::Spring | Self::Pendulum => 0.4,
            Self::DoublePendulum | Self::Kepler => 0.1,
            Self::HenonHeiles => 0.3,
            Self::Fput => 0.2,
        }
    }

    /// The indices into q that are angles.
    pub fn angles(self) -> &'static [usize] {
        match self {
            Self::Pendulum => &[0],
            Self::DoublePendulum => &[0, 1],
            _ => &[],
        }
    }

    /// Where pairs start.
    pub fn region(self) -> Region {
        let half_width = match self {
            Self::Spring => 2.0,
            Self::Pendulum | Self::DoublePendulum => PI,
            Self::HenonHeiles => 0.7,
            Self::Fput => 0.5,
            Self::Kepler => {
                return Region::around(&self.sample(20_000, &mut Stream::Measurement.rng(1)), &[]);
            }
        };
        Region::cube(self.dim(), half_width)
    }

    /// Random states of [`Self::region`].
    pub fn sample(self, count: usize, rng: &mut Rng) -> States {
        match self {
            Self::Kepler => States::new(4, (0..count).flat_map(|_| kepler::random_state(rng)).collect()),
            _ => self.region().sample(count, rng),
        }
    }
}

impl Hamiltonian for System {
    fn dim(&self) -> usize {
        match self {
            Self::Spring | Self::Pendulum => 2,
            Self::DoublePendulum | Self::HenonHeiles | Self::Kepler => 4,
            Self::Fput => 12,
        }
    }

    fn evaluate(&self, states: &States) -> Evaluation {
        let function = match self {
            Self::Spring => spring,
            Self::Pendulum => pendulum,
            Self::DoublePendulum => double_pendulum,
            Self::HenonHeiles => henon_heiles,
            Self::Kepler => kepler,
            Self::Fput => fput,
        };
        Analytic::new(self.dim(), function).evaluate(states)
    }
}

fn spring(y: &[f64], gradient: &mut [f64]) -> f64 {
    gradient.copy_from_slice(y);
    0.5 * y.iter().map(|value| value * value).sum::<f64>()
}

fn pendulum(y: &[f64], gradient: &mut [f64]) -> f64 {
    let (sin, cos) = sincos(y[1]);
    gradient.copy_from_slice(&[y[0], sin]);
    0.5 * y[0] * y[0] + 1.0 - cos
}

fn double_pendulum(y: &[f64], gradient: &mut [f64]) -> f64 {
    let (p1, p2) = (y[0], y[1]);
    let ((sin1, cos1), (sin2, cos2)) = (sincos(y[2]), sincos(y[3]));
    let (sin, cos) = (sin1 * cos2 - cos1 * sin2, cos1 * cos2 + sin1 * sin2);
    let mobility = 1.0 / (1.0 + sin * sin);
    let kinetic = (0.5 * p1 * p1 + p2 * p2 - p1 * p2 * cos) * mobility;
    let coupling = (p1 * p2 - 2.0 * kinetic * cos) * sin * mobility;
    gradient.copy_from_slice(&[
        (p1 - p2 * cos) * mobility,
        (2.0 * p2 - p1 * cos) * mobility,
        2.0 * sin1 + coupling,
        sin2 - coupling,
    ]);
    kinetic - 2.0 * cos1 - cos2
}

fn henon_heiles(y: &[f64], gradient: &mut [f64]) -> f64 {
    let (harmonic, q1, q2) = (spring(y, gradient), y[2], y[3]);
    gradient[2] += 2.0 * q1 * q2;
    gradient[3] += q1 * q1 - q2 * q2;
    harmonic + q1 * q1 * q2 - q2 * q2 * q2 / 3.0
}

fn kepler(y: &[f64], gradient: &mut [f64]) -> f64 {
    let potential = 1.0 / (y[2] * y[2] + y[3] * y[3]).sqrt();
    let pull = potential * potential * potential;
    gradient.copy_from_slice(&[y[0], y[1], pull * y[2], pull * y[3]]);
    0.5 * (y[0] * y[0] + y[1] * y[1]) - potential
}

fn fput(y: &[f64], gradient: &mut [f64]) -> f64 {
    let (p, q) = y.split_at(Layout::of(y.len()).dof);
    let (by_p, by_q) = gradient.split_at_mut(p.len());
    let mut energy = spring(p, by_p);
    for gap in 0..=q.len() {
        let stretch = q.get(gap).unwrap_or(&0.0) - if gap > 0 { q[gap - 1] } else { 0.0 };
        let square = stretch * stretch;
        let tension = stretch * (1.0 + square);
        energy += square * (0.5 + 0.25 * square);
        if gap > 0 {
            by_q[gap - 1] -= tension;
        }
        if gap < q.len() {
            by_q[gap] = tension;
        }
    }
    energy
}
