//! Each figure once, as data that [`shnn_plot`] draws anywhere.
//!
//! A [`Comparison`] composes a [`View`] of the truth and some models. It evaluates them through
//! [`Sampler`]s, which pause often and keep their samples, so that a page can cancel the work, or
//! change one choice and pay only for that.

mod charts;
mod comparison;
mod compose;
mod memo;
mod plane;
mod sampler;
mod section;
mod series;
mod slice;
mod surface;
mod trace;
mod unexplained;
mod view;

pub use charts::{Curve, Spread, against_h, against_time, along_orbit, loss};
pub use comparison::{Comparison, SampleCache};
pub use compose::{Choices, Composition};
pub use memo::Memo;
pub use plane::{aligned, error_map, phase_portrait};
pub use sampler::Sampler;
pub use series::{Role, Series};
pub use slice::{PlaneKey, Slice};
pub use trace::{Stop, Timeline, Trajectory};
pub use view::{ModelFacts, View, ViewOptions, view};
