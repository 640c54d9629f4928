//! How well a model predicts data that selected nothing, and why not better.
//!
//! A model here is any vector field. A [`Prediction`] says how far its orbits stray within four
//! periods, and [`diagnose`] names the [`Cause`]s that the evidence supports.

mod cause;
mod diagnosis;
mod energy;
mod forecasts;
mod misfit;
mod prediction;
mod reference;
mod residuals;
mod scales;
mod steps;

pub use cause::Cause;
pub use diagnosis::{Circumstances, GeneralFit, diagnose, slight_friction, standing_faults};
pub use forecasts::Forecasts;
pub use misfit::{Misfit, Sample};
pub use prediction::{Basis, FieldError, PERIODS, Prediction};
pub use reference::{against, field_error};
pub use scales::Scales;
pub use steps::{noise, over_pairs};
