//! Mechanical models, `H = ½ pᵀM(q)⁻¹p + V(q)`, with friction and a measured drive.
//!
//! [`fit_recording`] learns one from positions in time, and [`fit_pairs`] from pairs of states. Both try
//! [forms](Form) from simple to rich, and keep the simplest that does not predict clearly worse than the best.
//! A [`Forecaster`] fits a state to a few rows, and runs the model on from there. [`Forced`] adds friction and
//! a drive to any Hamiltonian.
//!
//! ```
//! use shnn_dynamics::{States, pace};
//! use shnn_mechanics::{Forecaster, Options, Role, Track, fit_recording};
//!
//! let times: Vec<f64> = (0..1000).map(|row| 0.05 * f64::from(row)).collect();
//! let positions = times.iter().map(|t| (-0.1 * t).exp() * (3.0 * t).cos()).collect();
//! let tracks = [Track::new(times, States::new(1, positions))];
//!
//! let fit = pace::finish(fit_recording(&tracks, &Options::default(), &mut |_, _| {}))?;
//! assert!((fit.model.forces().friction[0].viscous - 0.2).abs() < 1e-4);
//!
//! let held_out = fit.stretches_of(Role::HeldOut);
//! let accuracy = pace::finish(Forecaster::new(&fit.model, fit.timing).test(&tracks, &held_out));
//! assert!(accuracy.is_some_and(|accuracy| accuracy.relative < 1e-4));
//! # Ok::<(), shnn_mechanics::FitError>(())
//! ```
//!
//! # Limits
//!
//! - H has no term that is linear in p, so a charge in a magnetic field is not mechanical in this sense.
//! - The bases hold the textbook's terms for springs, linkages and gravity about the origin, and such systems
//!   come out exact. Other potentials are approximated, and hold only near the positions in the data.
//! - A model has at most 1,500 weights. With more than four coordinates, no function involves more than two.
//! - A recording needs about four rows to its fastest period, and true stamps: bursts are not undone here.
//!   Sparser rows of p and q can be given to [`fit_pairs`].
//! - Positions alone do not fix the scale of H, nor the ratio of the masses of bodies that do not interact.
//! - A very long recording is sampled evenly: the final fit takes at most 100,000 averages of it.
//! - Dry friction is smoothed, so a body creeps where a real one would stick.
//! - Friction is fitted only together with a mechanical H, and not from pairs.

mod descent;
mod flow;
mod forecast;
mod form;
mod ladder;
mod linear;
mod model;
mod normal;
mod pairs;
mod polynomial;
mod recording;
mod signal;
mod small;
mod track;
mod work;

pub use forecast::{Accuracy, Forecaster, Timing};
pub use form::{Damping, Form, Mass, Potential};
pub use ladder::Rung;
pub use model::basis::{Basis, Factor, Function};
pub use model::forces::{Forced, Forces, Gain};
pub use model::friction::Friction;
pub use model::{InvalidModel, MassTerm, Mechanics, PotentialTerm};
pub use pairs::{PairsFit, fit_pairs};
pub use recording::{Finding, RecordingFit, Role, Stretch, fit_recording};
pub use signal::Signal;
pub use track::{Rates, Track};

/// What is known of a system before it is fitted.
#[derive(Debug, Clone, PartialEq)]
pub struct Options {
    /// The indices into q that are angles, in radians.
    pub angles: Vec<usize>,
    /// Whether a recording may have friction.
    pub friction: bool,
    /// Whether to keep a part of a recording back, for a test.
    pub hold_out: bool,
    /// Draws the tanh units, in the forms that have any.
    pub seed: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self { angles: Vec::new(), friction: true, hold_out: true, seed: 0 }
    }
}

/// Why no mechanical model was fitted.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum FitError {
    /// The parts of the data do not agree with each other.
    #[error(
        "the data must be finite, in order of time, and have the same 1 to {} positions throughout",
        shnn_dynamics::MAX_DOF
    )]
    Malformed,
    /// One position never changes.
    #[error("position {} never changes, so it has no law of motion. Leave it out", coordinate + 1)]
    Still {
        /// Its index into q.
        coordinate: usize,
    },
    /// There are too few rows in a row, or too few pairs.
    #[error(
        "a mechanical model needs at least {least} pairs, or as many unbroken rows of motion. Record for longer"
    )]
    TooShort {
        /// How many are needed.
        least: usize,
    },
    /// Every form gave a mass that is not positive, or no solution.
    #[error("no mechanical model with a positive mass fits the data. Check which columns are the positions")]
    NoFit,
}
