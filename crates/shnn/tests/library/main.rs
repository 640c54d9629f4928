//! The library against independent truth: reference values, closed forms, orders and differences.

mod common;
mod correction;
mod devices;
mod exact;
mod figures;
mod model_file;
mod motions;
mod recordings;
mod reference;
mod rollouts;
mod sweep;
mod training;
mod verdicts;
