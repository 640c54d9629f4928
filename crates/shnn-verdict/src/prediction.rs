use crate::Scales;
use serde::{Deserialize, Serialize};
use shnn_dynamics::statistics::mean;

/// A model is judged over this many of its system's periods.
pub const PERIODS: f64 = 4.0;
/// No rollout should be 5% off without a warning. The test sees only some orbits, so it warns from
/// half of that. `docs/verdict.md` has the rates of misses and false alarms that this gives.
const POOR: f64 = 0.025;
/// A field that is off by this share over a tenth of the region is wrong, whatever the orbits do.
const POOR_FIELD: f64 = 0.1;
/// Two motions of one size are never further apart than this.
const UNRELATED: f64 = 2.0;

/// What a model's orbits were compared with.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Basis {
    /// The true system's orbits, from new starts.
    Truth,
    /// Recorded motion.
    Forecasts,
    /// Single steps, with their errors added up over the span.
    Pairs,
    /// Fits to the two halves of the data, because noise hides the error from the data themselves.
    Halves,
}

/// The error of the field, as a share of the true field of the same coordinate.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct FieldError {
    /// Over the region.
    pub mean: f64,
    /// Over its worst tenth.
    pub worst_tenth: f64,
}

impl FieldError {
    /// Whether the field is wrong in much of the region.
    pub fn is_poor(self) -> bool {
        self.worst_tenth > POOR_FIELD
    }
}

/// How far a model's orbits stray within [`PERIODS`] periods. An orbit's error is the largest of any
/// coordinate at any time, as a share of that coordinate's amplitude.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Prediction {
    /// The mean over the orbits.
    pub mean: f64,
    /// The mean over the worst tenth of them.
    pub worst_tenth: f64,
    /// The mean of each coordinate alone.
    pub by_coordinate: Vec<f64>,
    /// The time that those periods take.
    pub span: f64,
    /// How many orbits were followed.
    pub orbits: usize,
    /// What they were compared with.
    pub basis: Basis,
    /// Where the true field is known.
    pub field: Option<FieldError>,
}

pub(crate) fn largest(errors: &[f64]) -> f64 {
    errors.iter().copied().fold(0.0, f64::max)
}

pub(crate) fn worst_tenth(mut errors: Vec<f64>) -> f64 {
    errors.sort_unstable_by(|a, b| b.total_cmp(a));
    mean(errors[..errors.len().div_ceil(10)].iter().copied())
}

impl Prediction {
    /// From each orbit's error in each coordinate. An error that is not a number is the largest.
    pub(crate) fn new(errors: &[Vec<f64>], scales: &Scales, basis: Basis) -> Self {
        let dim = scales.region.dim();
        let capped = |orbit: &Vec<f64>| orbit.iter().map(|error| error.min(UNRELATED)).collect::<Vec<_>>();
        let errors: Vec<_> =
            if errors.is_empty() { vec![vec![UNRELATED; dim]] } else { errors.iter().map(capped).collect() };
        let of_orbits = || errors.iter().map(|orbit| largest(orbit));
        Self {
            mean: mean(of_orbits()),
            worst_tenth: worst_tenth(of_orbits().collect()),
            by_coordinate: (0..dim).map(|index| mean(errors.iter().map(|orbit| orbit[index]))).collect(),
            span: PERIODS * scales.period,
            orbits: errors.len(),
            basis,
            field: None,
        }
    }

    /// These errors times `factor`, with an independent error of size `more` added.
    pub fn rescaled(&self, factor: f64, more: f64, basis: Basis) -> Self {
        let rescale = |error: f64| (factor * error).hypot(more).min(UNRELATED);
        let by_coordinate = self.by_coordinate.iter().copied().map(rescale).collect();
        Self {
            mean: rescale(self.mean),
            worst_tenth: rescale(self.worst_tenth),
            by_coordinate,
            basis,
            ..*self
        }
    }

    /// Whether the orbits stray too far to trust.
    pub fn has_poor_orbits(&self) -> bool {
        self.worst_tenth > POOR
    }

    /// Whether a user must be warned.
    pub fn is_poor(&self) -> bool {
        self.has_poor_orbits() || self.field.is_some_and(|field| field.is_poor())
    }

    /// Whether more orbits could change [`Self::has_poor_orbits`].
    pub(crate) fn is_close_call(&self) -> bool {
        (0.03 * POOR..4.0 * POOR).contains(&self.worst_tenth)
    }
}
