//! The solvers. Each is an `async fn` that pauses often and keeps its best weights in a [`Log`].

mod adamw;
mod cholesky;
mod data;
mod direct;
mod engine;
mod field_network;
mod flow;
mod init;
mod least_squares;
mod lm;
mod lm_fit;
mod log;
mod objective;
mod output_layer;
mod plan;
mod qr;
mod secants;
mod training;

pub use adamw::{AdamKernels, AdamStep, Moments};
pub use engine::{BurnEngine, Engine};
pub use field_network::FieldNetwork;
pub use lm::LevenbergMarquardt;
pub use log::{Log, LostPairs};
pub use objective::Objective;
pub use plan::{AdamSettings, Algorithm, FlowPairs, Plan, Problem, RESUME_WARM_UP};
pub use training::{Accelerator, Epoch, Fit, Training};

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
