//! Cross-validation by forecast: each fold is forecast by the model that was fitted to the others.

use super::data::{Data, HORIZON};
use crate::forecast::Trial;
use crate::small::square;
use crate::{Forecaster, Mechanics, Timing, work};
use shnn_dynamics::statistics::mean;
use std::f64::consts::TAU;

/// Errors below this share of the motion are not told apart.
pub(super) const FLOOR: f64 = 1e-6;
/// How many forecasts are made, for one or two coordinates.
const STARTS: usize = 40;

/// The moments that are forecast from.
pub(super) struct Scoring<'a> {
    data: &'a Data,
    /// Each with the index of its fitted span.
    starts: Vec<(usize, f64)>,
    horizon: f64,
}

impl<'a> Scoring<'a> {
    pub(super) fn new(data: &'a Data) -> Self {
        let horizon = (HORIZON * data.periods.usual).min(data.usual_length() / 3.0);
        let room = (0.5 * data.periods.usual).min(data.usual_length() / 4.0);
        let mut starts = Vec::new();
        for (index, fitted) in data.split.fitted.iter().enumerate() {
            let (span, samples) = (fitted.span, data.pieces[fitted.span.piece].samples());
            let rows = samples.rows_between(span.start + room, span.end - horizon);
            let is_led = |row: &usize| *row > samples.rows_between(span.start, span.end).start;
            starts.extend(rows.filter(is_led).map(|row| (index, samples.times[row])));
        }
        Self { data, starts: work::thinned(&starts, (2 * STARTS / data.dof()).clamp(8, STARTS)), horizon }
    }

    /// The times for a fit with this misfit. The error of the integration, `(ω·step)⁴/120`, stays well below it.
    pub(super) fn timing(&self, lead: f64, misfit: f64) -> Timing {
        let (periods, turn) = (self.data.periods, (2.0 * misfit).sqrt().sqrt().clamp(0.025, 0.25));
        Timing {
            period: periods.usual,
            lead: lead * periods.usual,
            horizon: self.horizon,
            step: turn * periods.fast / TAU,
        }
    }

    /// The logarithm of each forecast's error. It is averaged over a quarter, a half and the whole of the
    /// horizon, so that chaos at the end does not hide what was right before.
    pub(super) async fn scores(&self, folds: &[Mechanics], timing: Timing) -> Vec<f64> {
        let score = |&(index, start): &(usize, f64)| {
            let fitted = &self.data.split.fitted[index];
            let track = self.data.pieces[fitted.span.piece].samples();
            let model = &folds[self.data.split.fold(fitted, start + 0.25 * timing.horizon)];
            let trial = Trial::at(track, fitted.span.start, start, timing)?;
            // A forecast that fails counts as one that is as wrong as the motion is large.
            let Some(mut errors) = Forecaster::new(model, timing).errors(track, &trial) else {
                return Some(0.0);
            };
            errors
                .iter_mut()
                .zip(model.basis.scale.iter().cycle())
                .for_each(|(error, scale)| *error /= scale);
            let until = |parts: usize| &errors[..(errors.len() / track.dof()).div_ceil(parts) * track.dof()];
            let size = |errors: &[f64]| (square(errors) / errors.len() as f64).sqrt().clamp(FLOOR, 1.0);
            Some(mean([4, 2, 1].map(|parts| libm::log(size(until(parts))))))
        };
        let each = if folds[0].weight_count() < 200 { 5 } else { 1 };
        let part = |starts: &[(usize, f64)]| -> Vec<_> { starts.iter().filter_map(score).collect() };
        let scores = work::map(self.starts.chunks(each), part).await.concat();
        if scores.is_empty() { vec![0.0] } else { scores }
    }
}
