//! The library against independent truth: reference values, closed forms, orders and differences.

mod common;
mod correction;
mod derivatives;
mod devices;
mod figures;
mod formulas;
mod integrators;
mod model_file;
mod recordings;
mod reference;
mod tables;
mod training;
