//! Learn a Hamiltonian from snapshots of motion.
//!
//! ```
//! use shnn::{Order, Settings, Source, System};
//!
//! let trained = shnn::train(&Source::System(System::Pendulum), &Settings::default())?;
//! assert!(trained.report.eps_h.is_some_and(|error| error < 1e-6));
//! let orbit = trained.learned.rollout(&[0.0, 2.5], 10.0, Some(0.1), Order::Auto)?;
//! assert_eq!(orbit.times.len(), 101);
//! # Ok::<(), shnn::Error>(())
//! ```
//!
//! This crate joins the others into what the command and the page do, and does no IO.

mod assess;
mod bake;
mod dataset;
mod device;
mod error;
pub mod figures;
mod halves;
mod job;
mod judge;
mod learned;
pub mod parity;
mod plans;
mod quick_fit;
mod report;
mod resume;
mod rollouts;
mod run_spec;
mod setting;
mod settings;
mod source;
mod spacing;
mod verdict;
mod warning;

pub use assess::{Assessment, OrderRow, Rollouts};
pub use device::{Device, Gpu};
pub use error::{Conflict, Error};
pub use job::{Ending, Event, Job, Phase, Progress, Trained, train};
pub use learned::Learned;
pub use report::Report;
pub use rollouts::output_times;
pub use run_spec::RunSpec;
pub use setting::Setting;
#[cfg(feature = "clap")]
pub use settings::one_of;
pub use settings::{Recipe, Settings, Solver};
pub use shnn_analysis::Order;
pub use shnn_data::{Pairs, TimedPairs};
pub use shnn_dynamics::{Formula, Hamiltonian, Region, Scheme, States, System};
#[cfg(feature = "gpu")]
pub use shnn_gpu as gpu;
pub use shnn_model::Model;
pub use shnn_verdict::{Basis, Cause, FieldError, Misfit, Prediction};
pub use source::Source;
pub use verdict::Verdict;
pub use warning::Warning;
pub use {
    shnn_analysis as analysis, shnn_data as data, shnn_dynamics as dynamics, shnn_model as model,
    shnn_plot as plot,
};
