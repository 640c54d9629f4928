//! The library against independent truth: reference values, closed forms, orders and differences.

mod common;
mod correction;
mod derivatives;
mod devices;
mod figures;
mod integrators;
mod model_file;
mod reference;
mod tables;
mod training;
