//! The fused loops. Each is compiled once for every instruction set, and chosen at run time.

use super::real::Real;
use shnn_dynamics::threads;

/// Runs a block with the widest SIMD that the processor has. Anything in it that is not inlined
/// would be compiled without.
macro_rules! simd {
    ($body:expr) => {
        dispatch(
            #[inline(always)]
            || $body,
        )
    };
}

/// The bound makes the closure `FnOnce`. Any other kind is called through a shim that is not inlined.
fn dispatch(body: impl FnOnce()) {
    pulp::Arch::new().dispatch(body);
}

pub(super) fn tanh<T: Real>(values: &mut [T]) {
    simd!(for value in values {
        *value = value.simd_tanh();
    });
}

pub(super) fn times_slope<T: Real>(x: &mut [T], a: &[T]) {
    simd!(for (x, &a) in x.iter_mut().zip(a) {
        *x *= T::ONE - a * a;
    });
}

pub(super) fn second_order<T: Real>(tangent: &mut [T], upstream: Option<&[T]>, a: &[T], delta: &[T]) {
    let (rows, minus_two) = (tangent.iter_mut().zip(a).zip(delta), T::of(-2.0));
    match upstream {
        Some(upstream) => simd!(for (((x, &a), &delta), &upstream) in rows.zip(upstream) {
            *x = upstream * (T::ONE - a * a) + minus_two * a * delta * *x;
        }),
        None => simd!(for ((x, &a), &delta) in rows {
            *x = minus_two * a * delta * *x;
        }),
    }
}

pub(super) fn add_rows<T: Real>(sum: &mut [T], rows: &[T]) {
    simd!(for row in rows.chunks_exact(sum.len()) {
        for (sum, &value) in sum.iter_mut().zip(row) {
            *sum += value;
        }
    });
}

pub(super) fn sum_of_products<T: Real>(terms: &[(T, &[T], &[T])]) -> Vec<T> {
    /// A block of sums stays in registers while the terms go by.
    const BLOCK: usize = if cfg!(target_arch = "wasm32") { 16 } else { 32 };
    let len = terms[0].1.len();
    let mut sums = Vec::with_capacity(len);
    simd!({
        for start in (0..len - len % BLOCK).step_by(BLOCK) {
            sums.extend_from_slice(&sum_block::<T, BLOCK>(terms, start));
        }
    });
    sums.extend((sums.len()..len).flat_map(|start| sum_block::<T, 1>(terms, start)));
    sums
}

#[inline(always)]
fn sum_block<T: Real, const N: usize>(terms: &[(T, &[T], &[T])], start: usize) -> [T; N] {
    let mut sums = [T::of(0.0); N];
    for &(factor, x, y) in terms {
        let (x, y) = (&x[start..start + N], &y[start..start + N]);
        for lane in 0..N {
            sums[lane] += factor * x[lane] * y[lane];
        }
    }
    sums
}

/// Each block is one matrix to copy, or the four of `left ⊗ right + left ⊗ right`.
pub(super) fn jacobian<T: Real>(blocks: &[Vec<&[T]>], rows: usize) -> Vec<T> {
    let width = |block: &Vec<&[T]>| block.iter().take(2).map(|matrix| matrix.len() / rows).product::<usize>();
    let columns = blocks.iter().map(width).sum();
    let mut values = bytemuck::zeroed_vec(rows * columns);
    let share = rows.div_ceil(threads::count());
    let () =
        threads::map(values.chunks_mut(share * columns).enumerate(), |(index, values): (_, &mut [T])| {
            for (row, mut rest) in (index * share..).zip(values.chunks_mut(columns)) {
                for block in blocks {
                    let target;
                    (target, rest) = rest.split_at_mut(width(block));
                    let part = |index: usize| {
                        &block[index][row * (block[index].len() / rows)..][..block[index].len() / rows]
                    };
                    match block.len() {
                        1 => target.copy_from_slice(part(0)),
                        _ => outer_products(target, [part(0), part(1), part(2), part(3)]),
                    }
                }
            }
        });
    values
}

fn outer_products<T: Real>(target: &mut [T], [left, right, other_left, other_right]: [&[T]; 4]) {
    simd!(for ((line, &first), &second) in target.chunks_exact_mut(right.len()).zip(left).zip(other_left) {
        for ((value, &x), &y) in line.iter_mut().zip(right).zip(other_right) {
            *value = first * x + second * y;
        }
    });
}
