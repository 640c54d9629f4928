//! The solvers, as one stream of progress events.
//!
//! A [`Training`] works only while its next event is awaited. To pause is not to ask, to resume is
//! to ask again, and [`Training::outcome`] gives the best weights at any time.

mod adamw;
mod attempt;
mod cholesky;
mod direct;
mod engine;
mod field_network;
mod init;
mod least_squares;
mod lm;
mod plan;
mod secants;
mod solver;
mod training;

pub use adamw::{AdamKernels, AdamStep, Moments};
pub use engine::{Engine, On};
pub use field_network::FieldNetwork;
pub use plan::{AdamSettings, Method, Plan, Problem, RESUME_WARM_UP};
pub use solver::Solver;
pub use training::{Ending, Outcome, Progress, Training};

/// Why training could not go on.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum TrainError {
    /// The loss grew without bound.
    #[error("training diverged at epoch {epoch}: the loss grew without bound. Lower the learning rate")]
    Diverged {
        /// The first epoch with such a loss.
        epoch: usize,
    },
    /// The loss overflowed before any update.
    #[error("the loss is not finite on these data. Check them for huge values, or change their units")]
    Overflow,
    /// The device failed.
    #[error(transparent)]
    Device(#[from] shnn_model::DeviceError),
}
