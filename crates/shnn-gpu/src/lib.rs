//! GPUs: finding one, and the fused steps of [`shnn_model::Kernels`] on it.
//!
//! The mathematics stays in the model, loss and train crates. The kernels are written once in
//! CubeCL, which Burn compiles for Vulkan, Metal, DirectX, WebGPU and CUDA. They are all f32.

#[cfg(feature = "cuda")]
mod cuda;
mod fused;
mod gpu;
mod kernels;
mod portable;

pub use gpu::{Adapter, Api, Gpu, Missing, keep_driver_panics_quiet};
pub use kernels::{Counts, counts};
