use crate::Layout;
use serde::{Deserialize, Serialize};

/// How the loss joins two snapshots: by a one-step method `y₁ = y₀ + h·f(s)`, told apart by its
/// point `s`, or by the flow itself.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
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
pub enum Scheme {
    /// `s = y₀`: the plain HNN. Order 1, and not symplectic.
    ForwardEuler,
    /// `s = (p₁, q₀)`. Order 1.
    SymplecticEuler,
    /// `s = (y₀ + y₁)/2`. Order 2.
    #[default]
    Midpoint,
    /// The exact flow, so that the network is H itself. A fit starts from the midpoint rule's.
    Exact,
}

impl Scheme {
    /// The one-step method, or `None` for the flow itself.
    pub fn one_step(self) -> Option<Self> {
        (self != Self::Exact).then_some(self)
    }

    /// How far `s` lies from `y₀` towards `y₁` in coordinate `index` of `dim`, from 0 to 1.
    pub fn fraction(self, index: usize, dim: usize) -> f64 {
        match self {
            Self::SymplecticEuler if Layout::of(dim).momenta().contains(&index) => 1.0,
            Self::ForwardEuler | Self::SymplecticEuler => 0.0,
            Self::Midpoint | Self::Exact => 0.5,
        }
    }

    /// Writes the point `s` of the step from `start` to `end`.
    pub fn point(self, start: &[f64], end: &[f64], point: &mut [f64]) {
        for (index, value) in point.iter_mut().enumerate() {
            let fraction = self.fraction(index, start.len());
            *value = (1.0 - fraction) * start[index] + fraction * end[index];
        }
    }

    /// The order of the scheme, and so of an uncorrected network trained with it.
    pub fn order(self) -> usize {
        if self.is_symmetric() { 2 } else { 1 }
    }

    /// Whether a step of `−h` undoes a step of `h`.
    pub fn is_symmetric(self) -> bool {
        self == Self::Midpoint
    }

    /// Whether some Hamiltonian fits the pairs of a true one exactly.
    pub fn is_symplectic(self) -> bool {
        self != Self::ForwardEuler
    }
}
