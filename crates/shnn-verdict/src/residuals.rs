//! What a model leaves of each pair's motion, and whether that is noise.

use crate::scales::dot;
use crate::{Misfit, Sample, Scales};
use shnn_data::TimedPairs;
use shnn_dynamics::statistics::mean;
use shnn_dynamics::{Leg, States, VectorField, pace, wrap_angle};

/// An effect must be this many standard errors from none to count.
pub(crate) const SIGNIFICANT: f64 = 5.0;

/// The measured motion of each pair less the model's, in a unit of time. Half the step is taken from
/// each end, so that noise in both counts alike. A pair that cannot be followed gets NaN.
pub(crate) async fn residuals(
    model: &(impl VectorField + ?Sized),
    pairs: &TimedPairs,
    scales: &Scales,
    tolerance: f64,
) -> States {
    let halves = |row: usize| {
        [(&pairs.starts, -0.5), (&pairs.ends, 0.5)].map(|(states, side)| Leg {
            start: states.row(row),
            from: side * pairs.h[row],
            times: &[0.0],
        })
    };
    let integrator = scales.integrator(model, tolerance, pairs.usual_step());
    let solutions = integrator.solve(&(0..pairs.len()).flat_map(halves).collect::<Vec<_>>()).await;
    let gaps = solutions.as_chunks().0.iter().zip(&pairs.h).flat_map(|([forward, backward], h)| {
        let h = if forward.fault.is_some() || backward.fault.is_some() { f64::NAN } else { *h };
        backward
            .orbit
            .end()
            .iter()
            .zip(forward.orbit.end())
            .map(move |(measured, learned)| (measured - learned) / h)
    });
    States::new(pairs.starts.dim(), gaps.collect())
}

/// The mean of `values` if it is [`SIGNIFICANT`].
pub(crate) fn significant_mean(values: &[f64]) -> Option<f64> {
    let middle = mean(values.iter().copied());
    let variance = mean(values.iter().map(|value| (value - middle).powi(2)));
    (middle.abs() > SIGNIFICANT * (variance / (values.len() as f64 - 1.0)).sqrt()).then_some(middle)
}

/// How alike the residuals of neighbouring states are: the mean cosine between them, or 0 if that
/// could be chance. Noise is independent between pairs that are close in phase space and far apart in time.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Agreement {
    /// With the nearest state of the same trial, if trials come back near themselves.
    pub(crate) within_trials: Option<f64>,
    /// With the nearest state of any other trial.
    pub(crate) between_trials: Option<f64>,
}

impl Agreement {
    pub(crate) async fn new(sample: &Sample, misfit: &Misfit, scales: &Scales) -> Self {
        let (Misfit { points, residuals, .. }, units) = (misfit, scales.region.half_widths());
        let is_angle: Vec<_> =
            (0..units.len()).map(|index| scales.region.periodic.contains(&index)).collect();
        let distance = |a: usize, b: usize| -> f64 {
            let gaps = points.row(a).iter().zip(points.row(b)).map(|(a, b)| a - b).zip(&is_angle);
            gaps.zip(&units)
                .map(|((gap, is_angle), unit)| {
                    (if *is_angle { wrap_angle(gap, 0.0) } else { gap } / unit).powi(2)
                })
                .sum()
        };
        let cosine = |a: usize, b: usize| {
            let product = |a: usize, b: usize| dot(residuals.row(a), residuals.row(b), &units);
            product(a, b) / (product(a, a) * product(b, b)).sqrt()
        };
        let mut cosines = [Vec::new(), Vec::new()];
        for (row, &(trial, time)) in sample.moments.iter().enumerate() {
            let mut nearest = [(f64::INFINITY, row); 2];
            for (other, &(other_trial, other_time)) in sample.moments.iter().enumerate() {
                let is_apart =
                    (other_time - time).abs() > (3.0 * sample.pairs.h[row]).max(0.5 * scales.period);
                if other_trial != trial || is_apart {
                    let (found, distance) =
                        (&mut nearest[usize::from(other_trial != trial)], distance(row, other));
                    *found = if distance < found.0 { (distance, other) } else { *found };
                }
            }
            for (cosines, (_, other)) in
                cosines.iter_mut().zip(nearest).filter(|(_, (_, other))| *other != row)
            {
                cosines.extend(Some(cosine(row, other)).filter(|cosine| cosine.is_finite()));
            }
            if row % 64 == 0 {
                pace::pause().await;
            }
        }
        let [within_trials, between_trials] = cosines.map(|cosines| {
            (2 * cosines.len() > points.len()).then(|| significant_mean(&cosines).unwrap_or(0.0))
        });
        Self { within_trials, between_trials }
    }
}
