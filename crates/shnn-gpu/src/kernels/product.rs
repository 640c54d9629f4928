//! Matrix products, tiled through shared memory, with the next step applied to each result.
//!
//! Burn's own product rounds f32 to TF32 on NVIDIA GPUs, cannot take the next step with it, and
//! leaves a GPU idle on weight gradients, which are long sums into few elements.

use super::{arg, at, dims, empty, group, groups};
use burn_cubecl::{CubeRuntime, tensor::CubeTensor};
use cubecl::prelude::*;

/// The threads along each side of a workgroup, and the length of the sum that it stages at once.
const SIDE: usize = 16;
/// A sum is cut into parts until about this many workgroups share the work.
const ENOUGH_GROUPS: usize = 256;
const SHORTEST_PART: usize = 128;

/// What is done to each element of a product, with the element of another matrix.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Finish {
    Nothing,
    Add,
    Times,
    TimesSlope,
    BiasTanh,
}

#[cube]
fn finished(
    value: f32,
    with: &Tensor<f32>,
    row: usize,
    column: usize,
    factor: f32,
    #[comptime] finish: Finish,
) -> f32 {
    let mut result = value;
    if comptime!(finish != Finish::Nothing) {
        let other = at(with, row, column);
        if comptime!(finish == Finish::Add) {
            result = value + other;
        } else if comptime!(finish == Finish::Times) {
            result = factor * value * other;
        } else if comptime!(finish == Finish::TimesSlope) {
            result = value * (1.0 - other * other);
        } else {
            // Some GPUs' tanh gives 0 or NaN for large inputs.
            result = f32::tanh(f32::clamp(value + other, -10.0, 10.0));
        }
    }
    result
}

/// Copies `SIDE` steps of the sum, for one tile's lines, to `staged[step][line]`. Lines run along
/// `axis`. Neighbouring threads read neighbouring elements, whichever way the matrix lies.
#[cube]
fn stage(
    matrix: &Tensor<f32>,
    staged: &mut SharedMemory<f32>,
    first_line: usize,
    first_step: usize,
    end: usize,
    #[comptime] axis: usize,
    #[comptime] each: usize,
) {
    let lines = comptime!(SIDE * each);
    let (line_stride, step_stride) = (matrix.stride(axis), matrix.stride(comptime!(1 - axis)));
    #[unroll]
    for turn in 0..each {
        let index = UNIT_POS as usize + turn * SIDE * SIDE;
        let line = select(step_stride == 1, index / SIDE, index % lines);
        let step = select(step_stride == 1, index % SIDE, index / lines);
        let mut value = 0.0f32;
        if first_line + line < matrix.shape(axis) && first_step + step < end {
            value = matrix[(first_line + line) * line_stride + (first_step + step) * step_stride];
        }
        // One spare number in each row keeps threads on different banks.
        staged[step * (lines + 1) + line] = value;
    }
}

/// Each workgroup sums one part of one tile, and each thread `each` by `each` of its elements.
/// Part `k` goes to matrix `first_part + k` of `out`.
#[cube(launch)]
fn product_kernel(
    lhs: &Tensor<f32>,
    rhs: &Tensor<f32>,
    with: &Tensor<f32>,
    out: &mut Tensor<f32>,
    factor: f32,
    part_length: u32,
    first_part: u32,
    #[comptime] finish: Finish,
    #[comptime] each: usize,
) {
    let lines = comptime!(SIDE * each);
    let (rows, columns) = (lhs.shape(0), rhs.shape(1));
    let across = columns.div_ceil(lines);
    let tiles = across * rows.div_ceil(lines);
    let (part, tile) = (CUBE_POS / tiles, CUBE_POS % tiles);
    let (top, left) = (tile / across * lines, tile % across * lines);
    let (my_row, my_column) = (UNIT_POS as usize / SIDE, UNIT_POS as usize % SIDE);
    let start = part * part_length as usize;
    let end = usize::min(start + part_length as usize, lhs.shape(1));

    let mut staged_lhs = SharedMemory::<f32>::new(comptime!(SIDE * (lines + 1)));
    let mut staged_rhs = SharedMemory::<f32>::new(comptime!(SIDE * (lines + 1)));
    let mut sums = Array::<f32>::new(comptime!(each * each));
    let mut right = Array::<f32>::new(each);
    #[unroll]
    for index in 0..comptime!(each * each) {
        sums[index] = 0.0;
    }
    for block in 0..(part_length as usize).div_ceil(SIDE) {
        stage(lhs, &mut staged_lhs, top, start + block * SIDE, end, 0usize, each);
        stage(rhs, &mut staged_rhs, left, start + block * SIDE, end, 1usize, each);
        sync_cube();
        for step in 0..SIDE {
            #[unroll]
            for j in 0..each {
                right[j] = staged_rhs[step * (lines + 1) + my_column + j * SIDE];
            }
            #[unroll]
            for i in 0..each {
                let value = staged_lhs[step * (lines + 1) + my_row + i * SIDE];
                #[unroll]
                for j in 0..each {
                    sums[i * each + j] += value * right[j];
                }
            }
        }
        sync_cube();
    }
    #[unroll]
    for i in 0..each {
        #[unroll]
        for j in 0..each {
            let (row, column) = (top + my_row + i * SIDE, left + my_column + j * SIDE);
            if row < rows && column < columns && start < end {
                let value = finished(sums[i * each + j], with, row, column, factor, finish);
                out[((first_part as usize + part) * rows + row) * columns + column] = value;
            }
        }
    }
}

/// How a product is cut up.
struct Cut {
    /// The elements along each side of one thread's share.
    each: usize,
    tiles: usize,
    parts: usize,
    part_length: usize,
}

impl Cut {
    fn new([rows, length]: [usize; 2], columns: usize, may_split: bool) -> Self {
        // Large tiles read less for each operation, once there is work enough to fill a GPU with them.
        let each = if rows.min(columns) >= 256 && rows as u64 * length as u64 * columns as u64 >= 1 << 28 {
            8
        } else {
            4
        };
        let tiles = rows.div_ceil(SIDE * each) * columns.div_ceil(SIDE * each);
        let wanted =
            if may_split { ENOUGH_GROUPS.div_ceil(tiles).min(length.div_ceil(SHORTEST_PART)) } else { 1 };
        let part_length = length.div_ceil(wanted);
        Self { each, tiles, parts: length.div_ceil(part_length), part_length }
    }

    /// `matrices` are both factors, the one for the finish, and the output.
    fn launch<R: CubeRuntime>(
        &self,
        matrices: [&CubeTensor<R>; 4],
        finish: Finish,
        factor: f32,
        first_part: usize,
    ) {
        let ([lhs, rhs, with, out], client) = (matrices.map(arg), &matrices[0].client);
        let (grid, length) = (groups(self.tiles * self.parts), self.part_length as u32);
        product_kernel::launch(
            client,
            grid,
            group(),
            lhs,
            rhs,
            with,
            out,
            factor,
            length,
            first_part as u32,
            finish,
            self.each,
        );
    }
}

pub(crate) fn product<R: CubeRuntime>(
    lhs: &CubeTensor<R>,
    rhs: &CubeTensor<R>,
    finish: Finish,
    with: &CubeTensor<R>,
    factor: f32,
) -> CubeTensor<R> {
    let out = empty(lhs, [dims(lhs)[0], dims(rhs)[1]]);
    Cut::new(dims(lhs), dims(rhs)[1], false).launch([lhs, rhs, with, &out], finish, factor, 0);
    out
}

/// A matrix whose rows add up to the flattened sum of two products of the same shapes.
pub(crate) fn partial_products<R: CubeRuntime>(pairs: [[CubeTensor<R>; 2]; 2]) -> CubeTensor<R> {
    let [lhs, rhs] = &pairs[0];
    let cut = Cut::new(dims(lhs), dims(rhs)[1], true);
    let out = empty(lhs, [2 * cut.parts, dims(lhs)[0] * dims(rhs)[1]]);
    for (index, [lhs, rhs]) in pairs.iter().enumerate() {
        cut.launch([lhs, rhs, lhs, &out], Finish::Nothing, 1.0, index * cut.parts);
    }
    out
}
