//! Hamiltonian systems and how to move them: states, regions, schemes and integrators.
//!
//! A state is `(p, q)`, momenta first, and the field is `(−∂H/∂q, ∂H/∂p)`.

mod cover;
mod dormand_prince;
pub mod formula;
mod hamiltonian;
mod integrator;
mod kepler;
mod layout;
mod orbit;
pub mod pace;
mod random;
mod region;
mod scheme;
mod states;
pub mod statistics;
mod stepper;
mod system;
pub mod threads;
mod vector_field;

pub use formula::Formula;
pub use hamiltonian::{Analytic, Evaluation, Hamiltonian, field_to_gradient, gradient_to_field};
pub use integrator::{Integrator, Leg, Solution};
pub use layout::Layout;
pub use orbit::Orbit;
pub use random::{Rng, Stream};
pub use region::{Region, wrap_angle};
pub use scheme::Scheme;
pub use states::{States, coordinate_names, evenly_spaced};
pub use stepper::step_orbit;
pub use system::System;
pub use vector_field::VectorField;

/// The most degrees of freedom that shnn accepts.
pub const MAX_DOF: usize = 32;
/// The most numbers in one state.
pub const MAX_DIM: usize = Layout { dof: MAX_DOF }.dim();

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
    /// The orbit needs more steps than were allowed.
    #[error(
        "the orbit was given up at t = {time:.6}, after {steps} steps: the field is too rough or too fast there. \
         Shorten the duration, or lower the correction order"
    )]
    TooManySteps {
        /// The last time that was reached.
        time: f64,
        /// The steps that were allowed.
        steps: usize,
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
