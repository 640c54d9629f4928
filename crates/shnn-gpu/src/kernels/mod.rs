//! The kernels, and how they are launched.
//!
//! They read through strides, because a transpose is only a view and CUDA pads its rows.

#![allow(unsafe_code, reason = "CubeCL's macro writes unsafe launchers behind safe ones")]

mod elementwise;
mod product;
mod sums;

pub(crate) use elementwise::{Combine, adamw, combine, jacobian};
pub(crate) use product::{Finish, partial_products, product};
pub(crate) use sums::sum_rows;

use burn_cubecl::{CubeRuntime, ops::numeric::empty_device_contiguous_dtype, tensor::CubeTensor};
use burn_tensor::DType;
use cubecl::prelude::*;
use std::cell::Cell;

/// The threads of a workgroup: the most that WebGPU guarantees.
const THREADS: usize = 256;
/// The most workgroups along one axis that every API allows.
const MOST_GROUPS: usize = 65_535;

/// What this thread has asked of GPUs so far.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Counts {
    /// Launches of shnn's kernels.
    pub launches: usize,
    /// Round trips that read results back.
    pub readings: usize,
}

thread_local! {
    static LAUNCHES: Cell<usize> = const { Cell::new(0) };
    static CHECKS: Cell<usize> = const { Cell::new(0) };
}

/// The counts so far. They show the overhead of an epoch without a clock.
pub fn counts() -> Counts {
    // A device is checked before and after each reading.
    Counts { launches: LAUNCHES.get(), readings: CHECKS.get() / 2 }
}

pub(crate) fn count_check() {
    CHECKS.set(CHECKS.get() + 1);
}

/// The grid for a launch of at least `count` workgroups. The launch is counted.
fn groups(count: usize) -> CubeCount {
    LAUNCHES.set(LAUNCHES.get() + 1);
    let rows = count.div_ceil(MOST_GROUPS);
    CubeCount::Static(count.div_ceil(rows) as u32, rows as u32, 1)
}

fn group() -> CubeDim {
    CubeDim::new_1d(THREADS as u32)
}

fn dims<R: CubeRuntime>(matrix: &CubeTensor<R>) -> [usize; 2] {
    matrix.meta.shape().dims()
}

/// An unwritten row-major matrix on the device of `beside`.
fn empty<R: CubeRuntime>(beside: &CubeTensor<R>, shape: [usize; 2]) -> CubeTensor<R> {
    empty_device_contiguous_dtype(beside.client.clone(), beside.device.clone(), shape.into(), DType::F32)
}

fn arg<R: CubeRuntime>(matrix: &CubeTensor<R>) -> TensorArg<R> {
    matrix.clone().into_tensor_arg()
}

#[cube]
fn place(matrix: &Tensor<f32>, row: usize, column: usize) -> usize {
    row * matrix.stride(0) + column * matrix.stride(1)
}

/// An element. A matrix of one row stands for any number of equal rows.
#[cube]
fn at(matrix: &Tensor<f32>, row: usize, column: usize) -> f32 {
    matrix[place(matrix, select(matrix.shape(0) == 1, 0usize, row), column)]
}
