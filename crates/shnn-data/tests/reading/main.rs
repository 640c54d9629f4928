//! Tables and trajectories, from their bytes to clean rows.

mod cleaning;
mod common;
mod layouts;
mod tables;
