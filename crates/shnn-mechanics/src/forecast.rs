//! Forecasts: a state is fitted to a short lead of rows, and the model runs on with no further data.

use crate::flow::{Flow, Sensitivity};
use crate::polynomial::{LocalPolynomial, rows_near};
use crate::small::{Cholesky, add_scaled, dot, square};
use crate::{Mechanics, Rates, Stretch, Track, work};
use serde::{Deserialize, Serialize};
use shnn_dynamics::statistics::{mean, quantile};
use std::f64::consts::TAU;
use std::ops::Range;

/// The fewest rows in a lead: two fix a state, and a third shows whether it fits.
const LEAST_LEAD: usize = 3;
/// With so many rows, and as many again to a period, positions give velocities better than a column of them
/// does, which is usually derived from the positions and smoothed.
const PLENTY: usize = 8;
/// The most forecasts in a test.
const MOST_STARTS: usize = 64;

/// The times that suit a system.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    /// The usual period of its motion.
    pub period: f64,
    /// How much of a recording a state is fitted to.
    pub lead: f64,
    /// How far a test forecasts.
    pub horizon: f64,
    /// The step of integration in fits and tests.
    pub step: f64,
}

impl Timing {
    /// Whether all are finite and positive, and a forecast takes a bounded number of steps.
    pub fn is_valid(&self) -> bool {
        let times = [self.period, self.lead, self.horizon, self.step];
        times.iter().all(|time| time.is_finite() && *time > 0.0 && *time < 1e5 * self.step)
    }
}

/// How well a model forecasts.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Accuracy {
    /// The median, over the forecasts, of the root mean square error of the positions, in their units.
    pub error: f64,
    /// The median of the same as a share of the motion, in the coordinate where that is largest.
    pub relative: f64,
    /// How far the forecasts went.
    pub horizon: f64,
    /// How many there were.
    pub starts: usize,
}

/// The rows that a state is fitted to, and the later ones that are forecast.
#[derive(Debug, Clone)]
pub(crate) struct Trial {
    pub(crate) lead: Range<usize>,
    pub(crate) end: usize,
}

impl Trial {
    /// The forecast from the time `start`, with a lead that begins no earlier than `earliest`.
    pub(crate) fn at(track: &Track, earliest: f64, start: f64, timing: Timing) -> Option<Self> {
        let known = track.rows_between(earliest, start);
        let first =
            track.rows_between(start - timing.lead, start).start.min(known.end.checked_sub(LEAST_LEAD)?);
        let (lead, end) =
            (first.max(known.start)..known.end, track.rows_between(start, start + timing.horizon).end);
        let is_recent =
            track.times[known.end - 1] - track.times[lead.start.min(known.end - 1)] < 100.0 * timing.period;
        (lead.len() >= 2 && end > lead.end && is_recent).then_some(Self { lead, end })
    }
}

/// How the orbit from one start misses some rows: a row of derivatives and a residual for each measurement.
#[derive(Default)]
pub(crate) struct Comparison {
    pub(crate) residuals: Vec<f64>,
    pub(crate) by_start: Vec<f64>,
    /// Each row is one longer than there are weights, which leaves room for the residual.
    pub(crate) by_weights: Vec<f64>,
}

impl Comparison {
    /// The factor of the normal equations for the start.
    pub(crate) fn start_factor(&self, dim: usize) -> Option<Cholesky> {
        let mut gram = vec![0.0; dim * dim];
        for row in self.by_start.chunks_exact(dim) {
            gram.chunks_exact_mut(dim).zip(row).for_each(|(sums, factor)| add_scaled(sums, *factor, row));
        }
        Cholesky::of(&gram)
    }

    /// The change of the start that best removes `residuals`, and how much of their sum of squares it does.
    pub(crate) fn start_step(&self, factor: &Cholesky, dim: usize, residuals: &[f64]) -> (Vec<f64>, f64) {
        let mut slope = vec![0.0; dim];
        self.by_start
            .chunks_exact(dim)
            .zip(residuals)
            .for_each(|(row, residual)| add_scaled(&mut slope, -residual, row));
        let mut step = slope.clone();
        factor.solve(&mut step);
        let gain = dot(&step, &slope);
        (step, gain)
    }
}

/// Forecasts with one model.
#[derive(Clone, Copy)]
pub struct Forecaster<'a> {
    pub(crate) model: &'a Mechanics,
    pub(crate) timing: Timing,
}

impl<'a> Forecaster<'a> {
    /// Forecasts with `model`, at the times that its fit found.
    pub fn new(model: &'a Mechanics, timing: Timing) -> Self {
        Self { model, timing }
    }

    /// The size of each coordinate of a state, near the positions `q`.
    pub fn sizes(&self, q: &[f64]) -> Vec<f64> {
        let (mass, scale) = (self.model.mass_at(q), &self.model.basis.scale);
        let momentum =
            |index: usize| mass[index * (q.len() + 1)].abs() * scale[index] * TAU / self.timing.period;
        (0..q.len()).map(momentum).chain(scale.iter().copied()).collect()
    }

    /// Follows `flow` past `rows`, and compares it with them.
    pub(crate) fn compare(
        &self,
        flow: &mut Flow,
        track: &Track,
        rows: Range<usize>,
        sizes: &[f64],
        mut sensitivity: Option<&mut Sensitivity>,
    ) -> Comparison {
        let (dof, count) = (track.dof(), self.model.weight_count());
        let span = track.times[rows.end - 1] - track.times[rows.start];
        let is_dense =
            rows.len() >= PLENTY && rows.len() as f64 * self.timing.period >= 2.0 * PLENTY as f64 * span;
        let mut comparison = Comparison::default();
        if let Some(sensitivity) = &mut sensitivity {
            sensitivity.read(flow);
        }
        for row in rows {
            flow.advance(track.times[row], self.timing.step, |flow, dt| {
                if let Some(sensitivity) = &mut sensitivity {
                    sensitivity.integrate(0.5 * dt);
                    sensitivity.read(flow);
                    sensitivity.integrate(0.5 * dt);
                }
            });
            let mut measure = |index: usize, measured: f64, is_rate: bool| {
                let Comparison { residuals, by_start, by_weights } = &mut comparison;
                let weight = if is_rate { self.timing.period / TAU } else { 1.0 } / sizes[index];
                let known = by_start.len();
                if is_rate {
                    residuals.push(weight * (flow.velocities()[index - dof] - measured));
                    by_start.extend(flow.field_by_start(index).map(|slope| weight * slope));
                } else {
                    residuals.push(weight * (flow.state()[index] - measured));
                    by_start.extend(flow.state_by_start(index).map(|slope| weight * slope));
                }
                let Some(sensitivity) = &sensitivity else { return };
                by_weights.resize(residuals.len() * (count + 1), 0.0);
                let by_weights = &mut by_weights[(residuals.len() - 1) * (count + 1)..];
                sensitivity.add_by_weights(&by_start[known..], by_weights);
                if is_rate {
                    sensitivity.add_inertia(flow, index - dof, weight, by_weights);
                }
            };
            for index in 0..dof {
                measure(dof + index, track.positions.row(row)[index], false);
                match &track.rates {
                    Rates::Momenta(momenta) => measure(index, momenta.row(row)[index], false),
                    Rates::Velocities(velocities) if !is_dense => {
                        measure(dof + index, velocities.row(row)[index], true)
                    }
                    _ => {}
                }
            }
        }
        comparison
    }

    /// A first guess at the state at the first of `rows`.
    fn guess(&self, flow: &mut Flow, track: &Track, rows: Range<usize>) -> Vec<f64> {
        let (first, time) = (rows.start, track.times[rows.start]);
        let q = track.positions.row(first);
        match &track.rates {
            Rates::Momenta(momenta) => [momenta.row(first), q].concat(),
            Rates::Velocities(velocities) => flow.equations.state(velocities.row(first), q),
            Rates::None => {
                let near = rows_near(&track.times[rows], time, self.timing.period / 6.0, 4);
                let mut polynomial = LocalPolynomial::default();
                polynomial.place(&track.times, first..first + near.end, time, 3);
                flow.equations.state(&polynomial.slope(&track.positions), &polynomial.value(&track.positions))
            }
        }
    }

    /// Gauss–Newton steps on the state at the first of `rows`. The derivatives are kept while they serve.
    fn improve(
        &self,
        flow: &mut Flow,
        track: &Track,
        rows: Range<usize>,
        mut state: Vec<f64>,
    ) -> Option<Vec<f64>> {
        let (time, dim, sizes) =
            (track.times[rows.start], state.len(), self.sizes(track.positions.row(rows.start)));
        // The derivatives cost an orbit for each coordinate, and need only be rough.
        let rough = Self {
            timing: Timing { step: self.timing.step.max(self.timing.period / 50.0), ..self.timing },
            ..*self
        };
        let mut compare = |state: &[f64], with_slopes: bool| {
            flow.start(time, state, with_slopes.then_some(&sizes));
            if with_slopes { rough } else { *self }.compare(flow, track, rows.clone(), &sizes, None)
        };
        let mut linear = compare(&state, true);
        let (mut factor, mut residuals, mut share) =
            (linear.start_factor(dim)?, compare(&state, false).residuals, 1.0);
        for _ in 0..12 {
            let (step, gain) = linear.start_step(&factor, dim, &residuals);
            let (mut next, loss) = (state.clone(), square(&residuals));
            add_scaled(&mut next, share, &step);
            // A step that removes this little is within the linear range, and the last that matters.
            if gain < 0.05 * loss || gain < 1e-20 {
                return Some(next);
            }
            let after = compare(&next, false).residuals;
            let gained = loss - square(&after);
            if gained > 0.0 {
                (state, residuals, share) = (next, after, 1.0);
            } else {
                share *= 0.3;
            }
            if gained > 0.0 && gained < 0.8 * gain {
                linear = compare(&state, true);
                factor = linear.start_factor(dim)?;
            }
        }
        Some(state)
    }

    /// The state at the first of `rows` whose orbit is nearest to them all.
    pub(crate) fn fit_state(&self, flow: &mut Flow, track: &Track, rows: Range<usize>) -> Option<Vec<f64>> {
        let (mut state, time) = (self.guess(flow, track, rows.clone()), track.times[rows.start]);
        // From a guess, a long orbit may be too far off to steer by.
        let early =
            track.rows_between(time, time + 0.4 * self.timing.period).end.max(rows.start + LEAST_LEAD);
        if 2 * (early - rows.start) < rows.len() {
            state = self.improve(flow, track, rows.start..early, state)?;
        }
        self.improve(flow, track, rows, state)
    }

    /// The state `(p, q)` at row `last` of `track`, fitted to the lead that ends there. `None` if the rows
    /// fix no state, or the model has no orbit near them.
    pub fn state_at(&self, track: &Track, last: usize) -> Option<Vec<f64>> {
        let end = *track.times.get(last)?;
        let recent = track.rows_between(end - 100.0 * self.timing.period, end).start;
        let first =
            track.rows_between(end - self.timing.lead, end).start.min((last + 1).saturating_sub(LEAST_LEAD));
        let (rows, mut flow) = (first.max(recent)..last + 1, Flow::new(self.model, track.signal()));
        let state = self.fit_state(&mut flow, track, rows.clone())?;
        flow.start(track.times[rows.start], &state, None);
        rows.for_each(|row| flow.advance(track.times[row], self.timing.step, |_, _| {}));
        flow.state().iter().all(|value| value.is_finite()).then(|| flow.state().to_vec())
    }

    /// The forecast less the measurement, for each position of each row that `trial` forecasts.
    pub(crate) fn errors(&self, track: &Track, trial: &Trial) -> Option<Vec<f64>> {
        let mut flow = Flow::new(self.model, track.signal());
        let state = self.fit_state(&mut flow, track, trial.lead.clone())?;
        flow.start(track.times[trial.lead.start], &state, None);
        let mut errors = Vec::new();
        for row in trial.lead.start..trial.end {
            flow.advance(track.times[row], self.timing.step, |_, _| {});
            let gaps = flow.state()[track.dof()..]
                .iter()
                .zip(track.positions.row(row))
                .map(|(own, measured)| own - measured);
            errors.extend(gaps.filter(|_| row >= trial.lead.end));
        }
        errors.iter().all(|error| error.is_finite()).then_some(errors)
    }

    /// Forecasts from starts all over `stretches`, each as far as the horizon or as they allow. `None` if they
    /// are too short for any.
    pub async fn test(&self, tracks: &[Track], stretches: &[Stretch]) -> Option<Accuracy> {
        // A lead may lie before the stretch, but not before its trial.
        let earliest = |stretch: &Stretch| {
            let (first, length) = (tracks[stretch.track].times[0], stretch.end - stretch.start);
            stretch.start.max(first + self.timing.lead.min(length / 3.0))
        };
        let longest = stretches.iter().map(|stretch| stretch.end - earliest(stretch)).fold(0.0, f64::max);
        let timing = Timing { horizon: self.timing.horizon.min(0.9 * longest), ..self.timing };
        let mut starts = Vec::new();
        for stretch in stretches {
            let rows = tracks[stretch.track].rows_between(earliest(stretch), stretch.end - timing.horizon);
            starts.extend(rows.map(|row| (&tracks[stretch.track], row)));
        }
        let forecast = |(track, row): (&Track, usize)| {
            let trial = Trial::at(track, f64::NEG_INFINITY, track.times[row], timing)?;
            let Some(errors) = self.errors(track, &trial) else { return Some([f64::INFINITY; 2]) };
            let motion = track.positions.slice(trial.lead.start..trial.end).spreads();
            let share = |index: usize| {
                // A motion that has all but died away is judged against its whole range.
                let motion = motion[index].max(0.2 * self.model.basis.scale[index]);
                mean(errors.iter().skip(index).step_by(track.dof()).map(|error| error * error)).sqrt()
                    / motion
            };
            Some([
                (square(&errors) / errors.len() as f64).sqrt(),
                (0..track.dof()).map(share).fold(0.0, f64::max),
            ])
        };
        let count = (2 * MOST_STARTS / self.model.dof()).clamp(8, MOST_STARTS);
        let errors: Vec<_> =
            work::map(work::thinned(&starts, count), forecast).await.into_iter().flatten().collect();
        let [error, relative] = [0, 1].map(|kind| quantile(errors.iter().map(|errors| errors[kind]), 0.5));
        (!errors.is_empty()).then_some(Accuracy {
            error,
            relative,
            horizon: timing.horizon,
            starts: errors.len(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::form::Setting;
    use crate::{Damping, Form, Mass, Options, Potential};
    use shnn_dynamics::States;

    #[test]
    fn derivatives_by_the_weights_are_those_of_finite_differences() {
        let columns = |dim| States::new(dim, (0..3 * dim).map(|index| (1.3 * index as f64).sin()).collect());
        let form = Form {
            potential: Potential::Order(3),
            mass: Mass::Order(2),
            damping: Damping::Full,
            waves: vec![1],
        };
        let blank =
            Setting::new(columns(2), vec![1.0; 2], 1, &Options::default()).model(&form, usize::MAX).unwrap();
        let filled =
            blank.weights().into_iter().zip(0..).map(|(own, index)| own + 0.02 + 0.01 * f64::from(index % 3));
        // A fit adds the dip to the other shapes, so a round trip settles how they are shared.
        let weights = blank.with_weights(&filled.collect::<Vec<_>>()).weights();
        let timing = Timing { period: 3.0, lead: 1.0, horizon: 1.0, step: 0.002 };
        for rates in [Rates::Velocities(columns(2)), Rates::Momenta(columns(2))] {
            let track =
                Track { times: vec![0.0, 0.3, 0.7], positions: columns(2), rates, drive: Some(columns(1)) };
            let compare = |weights: &[f64]| {
                let model = blank.with_weights(weights);
                let mut flow = Flow::new(&model, track.signal());
                let pattern = flow.equations.pattern();
                flow.start(0.0, &[1.5, -0.8, 0.2, 0.4], Some(&[1.0; 4]));
                let mut sensitivity = Sensitivity::new(&model, &pattern);
                Forecaster::new(&model, timing).compare(
                    &mut flow,
                    &track,
                    0..3,
                    &[1.0; 4],
                    Some(&mut sensitivity),
                )
            };
            let here = compare(&weights);
            for index in 0..weights.len() {
                let mut moved = weights.clone();
                moved[index] += 1e-7;
                let rows = here.by_weights.chunks_exact(weights.len() + 1);
                for ((after, before), row) in compare(&moved).residuals.iter().zip(&here.residuals).zip(rows)
                {
                    let slope = (after - before) / 1e-7;
                    assert!(
                        (row[index] - slope).abs() < 1e-4,
                        "weight {index}: {} against {slope}",
                        row[index]
                    );
                }
            }
        }
    }
}
