//! Systems, formulas and integrators against closed forms, orders and differences.

mod common;
mod formulas;
mod integrators;
mod systems;
