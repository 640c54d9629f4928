//! Hamiltonian systems and how to move them: states, regions, schemes and integrators.
//!
//! A state is `(p, q)`, momenta first, and the field is `(−∂H/∂q, ∂H/∂p)`.

mod cover;
mod dormand_prince;
pub mod formula;
mod hamiltonian;
mod kepler;
mod random;
mod region;
mod scheme;
mod states;
pub mod statistics;
mod stepper;
mod system;
pub mod threads;

pub use dormand_prince::{Integrator, Orbit};
pub use formula::Formula;
pub use hamiltonian::{Analytic, Evaluation, Hamiltonian, field_to_gradient, gradient_to_field};
pub use random::{Rng, Stream};
pub use region::{Region, wrap_angle};
pub use scheme::Scheme;
pub use states::{States, coordinate_names};
pub use stepper::step_orbit;
pub use system::System;

/// The largest state dimension that shnn accepts: 32 degrees of freedom.
pub const MAX_DIM: usize = 64;

/// Why a motion could not be followed.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum MotionError {
    /// The field is infinite, undefined or too stiff along the orbit.
    #[error(
        "the orbit cannot be followed past t = {time:.6}: the field is singular or not finite there. \
         Start elsewhere, or lower the correction order"
    )]
    Singular {
        /// The last time that was reached.
        time: f64,
    },
    /// The implicit equation of a step has no solution that iteration finds.
    #[error(
        "the implicit {scheme} step of h = {h} did not converge at t = {time:.6}. \
         Integrate the corrected model instead, or train with a smaller h"
    )]
    NoConvergence {
        /// The scheme that was stepped.
        scheme: Scheme,
        /// Its step.
        h: f64,
        /// Where the step began.
        time: f64,
    },
}
