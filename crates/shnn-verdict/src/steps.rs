//! A model against single steps.

use crate::forecasts::PERSISTENT;
use crate::residuals::residuals;
use crate::scales::length;
use crate::{Basis, PERIODS, Prediction, Scales};
use shnn_data::TimedPairs;
use shnn_dynamics::{VectorField, statistics::quantile};

/// An orbit that is slower than most is followed for longer, but not more than this many times.
const SLOWEST: f64 = 5.0;
/// The median size of a normal number, over its standard deviation.
const MEDIAN_SIZE: f64 = 0.6745;

/// From single steps. Nothing longer is known, so each step's error is added up over the span.
pub async fn over_pairs(
    model: &(impl VectorField + ?Sized),
    pairs: &TimedPairs,
    scales: &Scales,
    tolerance: f64,
) -> Prediction {
    let (residuals, units) = (residuals(model, pairs, scales, tolerance).await, scales.region.half_widths());
    let errors = |(row, residual): (usize, &[f64])| {
        let moved: Vec<_> =
            pairs.ends.row(row).iter().zip(pairs.starts.row(row)).map(|(end, start)| end - start).collect();
        let slowness = (scales.speed * pairs.h[row] / length(&moved, &units)).clamp(1.0, SLOWEST);
        let span = (PERSISTENT * slowness * PERIODS * scales.period).max(pairs.h[row]);
        residual.iter().zip(&units).map(|(residual, unit)| span * residual.abs() / unit).collect()
    };
    Prediction::new(&residuals.rows().enumerate().map(errors).collect::<Vec<_>>(), scales, Basis::Pairs)
}

/// The noise in each coordinate of a snapshot, if noise is all that `model` leaves of `pairs`.
pub async fn noise(
    model: &(impl VectorField + ?Sized),
    pairs: &TimedPairs,
    scales: &Scales,
    tolerance: f64,
) -> Vec<f64> {
    let residuals = residuals(model, pairs, scales, tolerance).await;
    let gap = |index: usize| {
        quantile(residuals.column(index).zip(&pairs.h).map(|(residual, h)| (residual * h).abs()), 0.5)
    };
    (0..residuals.dim()).map(|index| gap(index) / (MEDIAN_SIZE * std::f64::consts::SQRT_2)).collect()
}
