//! Sums over the rows of a matrix. Their order is fixed, so a run can be repeated exactly.

use super::{THREADS, arg, at, dims, empty, group, groups, place};
use burn_cubecl::{CubeRuntime, tensor::CubeTensor};
use cubecl::prelude::*;

/// Each workgroup sums `span` columns, with its other threads spread down the rows.
#[cube(launch)]
fn sum_rows_kernel(
    x: &Tensor<f32>,
    earlier: &Tensor<f32>,
    out: &mut Tensor<f32>,
    span: u32,
    #[comptime] square: bool,
    #[comptime] add: bool,
) {
    let (thread, span) = (UNIT_POS as usize, span as usize);
    let (lanes, column) = (THREADS / span, CUBE_POS * span + thread % span);
    let mut sum = 0.0f32;
    if column < x.shape(1) {
        for row in range_stepped(thread / span, x.shape(0), lanes) {
            let value = x[place(x, row, column)];
            sum += if square { value * value } else { value };
        }
    }
    let mut shares = SharedMemory::<f32>::new(THREADS);
    shares[thread] = sum;
    sync_cube();
    if thread < span && column < x.shape(1) {
        for lane in 1..lanes {
            sum += shares[lane * span + thread];
        }
        if add {
            sum += at(earlier, column / out.shape(1), column % out.shape(1));
        }
        out[column] = sum;
    }
}

/// `earlier` plus the sum of the rows of `x`, or of their squares, laid out as `shape`.
pub(crate) fn sum_rows<R: CubeRuntime>(
    x: &CubeTensor<R>,
    square: bool,
    earlier: Option<CubeTensor<R>>,
    shape: [usize; 2],
) -> CubeTensor<R> {
    let ([rows, columns], out) = (dims(x), empty(x, shape));
    let span = if rows < columns { 64 } else { 8 }.min(columns.next_power_of_two());
    let (grid, before) = (groups(columns.div_ceil(span)), arg(earlier.as_ref().unwrap_or(x)));
    sum_rows_kernel::launch(
        &x.client,
        grid,
        group(),
        arg(x),
        before,
        arg(&out),
        span as u32,
        square,
        earlier.is_some(),
    );
    out
}
