//! The library against independent truth: reference values, closed forms, orders and differences.

mod common;
mod correction;
mod devices;
mod figures;
mod model_file;
mod recordings;
mod reference;
mod rollouts;
mod training;
