//! Kernels with one thread for each element of the result.

use super::{THREADS, arg, at, dims, empty, group, groups, place};
use burn_cubecl::{CubeRuntime, tensor::CubeTensor};
use cubecl::prelude::*;
use shnn_train::AdamStep;

/// A step on the inputs `w`, `x`, `y` and `z`. The result has the shape of `w`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Combine {
    /// `x (1 − w²)`.
    TimesSlope,
    /// `−2 w x y`.
    Curvature,
    /// `z (1 − w²) − 2 w x y`.
    SecondOrder,
    /// `factor · w x`.
    Product,
    /// `y + factor · w x`.
    AddProduct,
    /// `x` if the row `z` has a lower sum than the row `y`, and else `w`.
    KeepBetter,
}

fn one_thread_each([rows, columns]: [usize; 2]) -> CubeCount {
    groups((rows * columns).div_ceil(THREADS))
}

#[cube]
fn thread_index() -> usize {
    CUBE_POS * THREADS + UNIT_POS as usize
}

#[cube]
fn row_sum(row: &Tensor<f32>) -> f32 {
    let mut sum = 0.0f32;
    for column in 0..row.shape(1) {
        sum += at(row, 0usize, column);
    }
    sum
}

#[cube(launch)]
fn combine_kernel(
    w: &Tensor<f32>,
    x: &Tensor<f32>,
    y: &Tensor<f32>,
    z: &Tensor<f32>,
    out: &mut Tensor<f32>,
    factor: f32,
    #[comptime] step: Combine,
) {
    let index = thread_index();
    let (row, column) = (index / out.shape(1), index % out.shape(1));
    if row < out.shape(0) {
        let (first, second) = (at(w, row, column), at(x, row, column));
        if comptime!(step == Combine::TimesSlope) {
            out[index] = second * (1.0 - first * first);
        } else if comptime!(step == Combine::Curvature) {
            out[index] = -2.0 * first * second * at(y, row, column);
        } else if comptime!(step == Combine::SecondOrder) {
            out[index] =
                at(z, row, column) * (1.0 - first * first) - 2.0 * first * second * at(y, row, column);
        } else if comptime!(step == Combine::Product) {
            out[index] = factor * first * second;
        } else if comptime!(step == Combine::AddProduct) {
            out[index] = at(y, row, column) + factor * first * second;
        } else {
            out[index] = select(row_sum(z) < row_sum(y), second, first);
        }
    }
}

pub(crate) fn combine<R: CubeRuntime>(
    step: Combine,
    inputs: [CubeTensor<R>; 4],
    factor: f32,
) -> CubeTensor<R> {
    let (out, [w, x, y, z]) = (empty(&inputs[0], dims(&inputs[0])), inputs.each_ref().map(arg));
    combine_kernel::launch(
        &out.client,
        one_thread_each(dims(&out)),
        group(),
        w,
        x,
        y,
        z,
        arg(&out),
        factor,
        step,
    );
    out
}

/// The numbers of [`AdamStep`]. The betas come as their distance from 1, which f32 holds better.
#[derive(CubeLaunch, CubeType)]
struct Rates {
    mean: f32,
    square: f32,
    decay: f32,
    rate: f32,
    epsilon: f32,
}

#[cube(launch)]
fn adamw_kernel(
    weights: &Tensor<f32>,
    gradients: &Tensor<f32>,
    means: &mut Tensor<f32>,
    squares: &mut Tensor<f32>,
    peaks: &mut Tensor<f32>,
    out: &mut Tensor<f32>,
    rates: Rates,
    #[comptime] amsgrad: bool,
) {
    let index = thread_index();
    let (row, column) = (index / out.shape(1), index % out.shape(1));
    if row < out.shape(0) {
        // The moments were all made alike, so they share their strides.
        let here = row * means.stride(0) + column * means.stride(1);
        let (weight, gradient) = (at(weights, row, column), at(gradients, row, column));
        let mean = means[here] + rates.mean * (gradient - means[here]);
        let mut square = squares[here] + rates.square * (gradient * gradient - squares[here]);
        means[here] = mean;
        squares[here] = square;
        if amsgrad {
            square = f32::max(square, peaks[here]);
            peaks[here] = square;
        }
        out[index] = weight - rates.decay * weight - rates.rate * mean / (f32::sqrt(square) + rates.epsilon);
    }
}

/// Returns the new weights, and changes the moments in place.
pub(crate) fn adamw<R: CubeRuntime>(
    weights: &CubeTensor<R>,
    gradients: &CubeTensor<R>,
    moments: [CubeTensor<R>; 2],
    peaks: Option<CubeTensor<R>>,
    step: AdamStep,
) -> CubeTensor<R> {
    let (out, amsgrad) = (empty(weights, dims(weights)), peaks.is_some());
    // WebGPU forbids binding one buffer twice for writing, so the unused one is its own.
    let peaks = peaks.unwrap_or_else(|| empty(weights, [1, 1]));
    let [mean, square, decay] = [step.betas[0], step.betas[1], step.shrink].map(|kept| (1.0 - kept) as f32);
    let rates = RatesLaunch::new(mean, square, decay, step.rate as f32, step.epsilon as f32);
    let [old, gradients, means, squares, peaks, new] =
        [weights, gradients, &moments[0], &moments[1], &peaks, &out].map(arg);
    adamw_kernel::launch(
        &out.client,
        one_thread_each(dims(&out)),
        group(),
        old,
        gradients,
        means,
        squares,
        peaks,
        new,
        rates,
        amsgrad,
    );
    out
}

/// Writes `width` columns of the Jacobian from `first_column` on: `left`, or two outer products.
#[cube(launch)]
fn jacobian_kernel(
    left: &Tensor<f32>,
    right: &Tensor<f32>,
    other_left: &Tensor<f32>,
    other_right: &Tensor<f32>,
    out: &mut Tensor<f32>,
    first_column: u32,
    width: u32,
    #[comptime] outer: bool,
) {
    let index = thread_index();
    let (row, column) = (index / width as usize, index % width as usize);
    if row < out.shape(0) {
        let here = row * out.shape(1) + first_column as usize + column;
        if outer {
            let (i, j) = (column / right.shape(1), column % right.shape(1));
            out[here] =
                at(left, row, i) * at(right, row, j) + at(other_left, row, i) * at(other_right, row, j);
        } else {
            out[here] = left[place(left, row, column)];
        }
    }
}

/// Each block is one matrix to copy, or the four of `left ⊗ right + left ⊗ right`.
pub(crate) fn jacobian<R: CubeRuntime>(blocks: &[Vec<CubeTensor<R>>]) -> CubeTensor<R> {
    let width =
        |block: &Vec<CubeTensor<R>>| block.iter().take(2).map(|matrix| dims(matrix)[1]).product::<usize>();
    let rows = dims(&blocks[0][0])[0];
    let (out, mut first) = (empty(&blocks[0][0], [rows, blocks.iter().map(width).sum()]), 0);
    for block in blocks {
        let ([a, b, c, d], width) =
            ([0, 1, 2, 3].map(|index| arg(&block[index % block.len()])), width(block));
        let grid = one_thread_each([rows, width]);
        jacobian_kernel::launch(
            &out.client,
            grid,
            group(),
            a,
            b,
            c,
            d,
            arg(&out),
            first as u32,
            width as u32,
            block.len() > 1,
        );
        first += width;
    }
    out
}
