//! Starting weights. They are drawn in main memory, so a seed gives the same on every device.

use crate::qr::triangles;
use faer::{Mat, Par};
use rand::RngExt;
use rand_distr::StandardNormal;
use shnn_dynamics::{Rng, Stream, pace};
use shnn_model::{Architecture, Precision, Weights};

/// The lengths of frozen units' weights, for inputs of unit variance. Gentle units act like the
/// terms of a polynomial, and fit a smooth H with the fewest units.
const LENGTHS: std::ops::Range<f64> = 0.1..0.6;

/// A bias whose tanh rounds to 1.
const SATURATING_BIAS: f64 = 30.0;
const ROWS_BETWEEN_PAUSES: usize = 256;

/// The paper's start: orthogonal matrices, and biases uniform in `±1/√inputs`.
pub(crate) async fn orthogonal(architecture: &Architecture, seed: u64) -> Weights {
    let mut rng = Stream::Weights.rng(seed);
    let mut values = Vec::with_capacity(architecture.parameter_count());
    for layer in architecture.shapes().chunks(2) {
        let [rows, columns] = layer[0];
        let tall = orthonormal_columns(rows.max(columns), rows.min(columns), &mut rng).await;
        let matrix = if rows >= columns { tall.as_ref() } else { tall.transpose() };
        values.extend(matrix.row_iter().flat_map(|row| row.iter().copied()));
        if layer.len() == 2 {
            values.extend((0..rows).map(|_| rng.random_range(-1.0..1.0) / (columns as f64).sqrt()));
        }
    }
    // Rounding hides the last-digit differences between processors' matrix products.
    values.iter_mut().for_each(|value| *value = f64::from(*value as f32));
    Weights { architecture: architecture.clone(), precision: Precision::F32, values }
}

/// Uniformly random orthonormal columns: `Q = A·R⁻¹` of a normal `A`, with `R`'s diagonal positive.
async fn orthonormal_columns(rows: usize, columns: usize, rng: &mut Rng) -> Mat<f64> {
    let mut matrix = Mat::from_fn(rows, columns, |_, _| rng.sample::<f64, _>(StandardNormal));
    let r = triangles(vec![matrix.clone()]).await.swap_remove(0);
    let lower = Mat::from_fn(columns, columns, |row, column| r[(column, row)] * r[(column, column)].signum());
    for first in (0..rows).step_by(ROWS_BETWEEN_PAUSES) {
        let part = matrix.get_mut(first..rows.min(first + ROWS_BETWEEN_PAUSES), ..).transpose_mut();
        faer::linalg::triangular_solve::solve_lower_triangular_in_place(lower.as_ref(), part, Par::Seq);
        pace::pause().await;
    }
    matrix
}

/// Replaces the first layer by gentle slopes in random directions, each centred on a row of
/// `inputs`. `steepness` scales their lengths. In a network of one layer, one unit is constant.
pub(crate) fn centre_on_data(weights: &mut Weights, inputs: &[f64], steepness: f64, seed: u64) {
    let mut rng = Stream::Weights.rng(seed);
    let count = weights.architecture.inputs();
    let has_room = matches!(weights.architecture.widths[..], [width] if width > 1);
    let [first, biases, _] = weights.ends_mut();
    for (row, bias) in first.chunks_mut(count).zip(&mut *biases) {
        row.fill_with(|| rng.sample(StandardNormal));
        let length = steepness * rng.random_range(LENGTHS) / row.iter().map(|x| x * x).sum::<f64>().sqrt();
        row.iter_mut().for_each(|weight| *weight *= length);
        let centre = &inputs[count * rng.random_range(0..inputs.len() / count)..];
        *bias = -row.iter().zip(centre).map(|(weight, x)| weight * x).sum::<f64>();
    }
    if has_room {
        first[..count].fill(0.0);
        biases[0] = SATURATING_BIAS;
    }
}

/// Whether the first unit of the only layer is 1 everywhere.
pub(crate) fn has_constant_unit(weights: &Weights) -> bool {
    let (inputs, widths) = (weights.architecture.inputs(), &weights.architecture.widths);
    widths.len() == 1
        && weights.values[..inputs].iter().all(|weight| *weight == 0.0)
        && weights.values[widths[0] * inputs] == SATURATING_BIAS
}
