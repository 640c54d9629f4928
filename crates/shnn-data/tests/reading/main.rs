//! Tables and trajectories, from their bytes to clean rows.

mod angles;
mod cleaning;
mod common;
mod layouts;
mod memory;
mod packed;
mod tables;
