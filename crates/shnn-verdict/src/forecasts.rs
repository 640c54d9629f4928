//! A model against measured motion.

use crate::residuals::residuals;
use crate::scales::length;
use crate::{Basis, PERIODS, Prediction, Scales};
use shnn_data::{TimedPairs, Track};
use shnn_dynamics::statistics::mean;
use shnn_dynamics::{Leg, States, VectorField, evenly_spaced};

/// A forecast's errors are averaged over this share of a period, so that noise in single rows cancels.
const BIN: f64 = 1.0 / 8.0;
/// The rows of one forecast that are compared, and those whose mean is its start.
const MOST_ROWS: usize = 400;
const LEAD_ROWS: usize = 12;
/// A step's error turns with the orbit, so only about this share of it adds up.
const PERSISTENT: f64 = 0.5;
/// An orbit that is slower than most is followed for longer, but not more than this many times.
const SLOWEST: f64 = 5.0;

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

/// One free run along a track.
struct Forecast<'a> {
    track: &'a Track<'a>,
    start: usize,
    /// The rows that are compared, outward from the start.
    rows: Vec<usize>,
    /// Whether those selected nothing.
    is_test: bool,
}

impl<'a> Forecast<'a> {
    /// A run that ends at `end`, from a span earlier or else from as far away as the track allows.
    fn ending_at(track: &'a Track<'a>, end: usize, span: f64, is_test: bool) -> Self {
        let (times, time) = (track.times, track.times[end]);
        let earlier = times.partition_point(|other| *other < time - span).min(end.saturating_sub(1));
        let later = times.partition_point(|other| *other < time + span).min(times.len() - 1);
        let start =
            if time - times[earlier] >= (0.9 * span).min(times[later] - time) { earlier } else { later };
        let outward = |step: usize| if start < end { end - step } else { end + step };
        let mut rows: Vec<_> = evenly_spaced(start.abs_diff(end), MOST_ROWS).map(outward).collect();
        rows.retain(|row| !is_test || track.tested.iter().any(|range| range.contains(row)));
        rows.reverse();
        Self { track, start, rows, is_test }
    }

    /// The rows near the start, each with the time that it is to be carried to.
    fn lead(&self, period: f64) -> impl Iterator<Item = Leg<'a>> {
        let (Track { times, states, .. }, start) = (self.track, self.start);
        let [first, last] =
            [-BIN, BIN].map(|side| times.partition_point(|time| *time < times[start] + side * period));
        let rows = evenly_spaced(last - first, LEAD_ROWS)
            .map(move |row| first + row)
            .filter(move |row| *row != start);
        let leg = move |row: usize| Leg {
            start: states.row(row),
            from: times[row],
            times: &times[start..start + usize::from(row != start)],
        };
        rows.chain([start]).map(leg)
    }

    /// The error of each coordinate, given the model's `states` at the rows.
    fn errors(&self, states: &States, scales: &Scales) -> Vec<f64> {
        let (Track { times, states: measured, .. }, end) = (self.track, self.rows[self.rows.len() - 1]);
        let passed = |row: usize| (times[row] - times[self.start]).abs();
        // A track may be shorter than the span, and errors grow about in step with time.
        let stretch = (PERIODS * scales.period / passed(end)).max(1.0);
        let stretch = if passed(end) < scales.period { (PERSISTENT * stretch).max(PERIODS) } else { stretch };
        let compared: Vec<_> = self.rows.iter().copied().zip(states.rows().skip(1)).collect();
        let bin = |row: usize| ((passed(end) - passed(row)) / (BIN * scales.period)) as usize;
        let error = |(index, amplitude): (usize, f64)| {
            let bins = compared.chunk_by(|a, b| bin(a.0) == bin(b.0));
            let gaps = bins
                .map(|rows| mean(rows.iter().map(|(row, state)| state[index] - measured.row(*row)[index])));
            stretch * gaps.map(f64::abs).fold(0.0, f64::max) / amplitude
        };
        let covered = measured.slice(self.start.min(end)..self.start.max(end) + 1);
        scales.amplitudes(&covered).into_iter().enumerate().map(error).collect()
    }
}

/// From about `count` free runs. The mean is over rows that selected nothing. Those may lie in only
/// some trials, so the worst tenth also counts runs through all the others.
pub async fn along_tracks(
    model: &(impl VectorField + ?Sized),
    tracks: &[Track<'_>],
    scales: &Scales,
    tolerance: f64,
    count: usize,
) -> Prediction {
    let spread = |is_test: bool| {
        let ranges = |track: &Track| {
            if is_test { track.tested.clone() } else { std::iter::once(0..track.times.len()).collect() }
        };
        let rows = || {
            tracks.iter().flat_map(|track| ranges(track).into_iter().flatten().map(move |row| (track, row)))
        };
        let stride = rows().count().div_ceil(count.div_ceil(2)).max(1);
        let forecast = |(track, row)| Forecast::ending_at(track, row, PERIODS * scales.period, is_test);
        rows()
            .skip(stride / 2)
            .step_by(stride)
            .map(forecast)
            .filter(|forecast| !forecast.rows.is_empty())
            .collect::<Vec<_>>()
    };
    let forecasts: Vec<_> = [true, false].into_iter().flat_map(spread).collect();
    let integrator = scales.integrator(model, tolerance, PERIODS * scales.period);

    // The start is the mean of the rows near it, each carried there by the model.
    let leads: Vec<Vec<_>> =
        forecasts.iter().map(|forecast| forecast.lead(scales.period).collect()).collect();
    let mut carried = integrator.solve(&leads.concat()).await.into_iter();
    let start = |lead: &Vec<Leg>| {
        let arrived: Vec<_> =
            carried.by_ref().take(lead.len()).filter(|solution| solution.fault.is_none()).collect();
        (0..scales.region.dim())
            .map(|index| mean(arrived.iter().map(|solution| solution.orbit.end()[index])))
            .collect()
    };
    let mut starts: Vec<Vec<_>> = leads.iter().map(start).collect();
    // A user starts a rollout from a true velocity, and smoothed ones are a little low.
    for (start, forecast) in
        starts.iter_mut().zip(&forecasts).filter(|(_, forecast)| forecast.track.has_estimated_momenta)
    {
        let (rates, layout) = (
            model.field(&[forecast.track.times[forecast.start]], &States::single(start)),
            scales.region.layout(),
        );
        start[layout.momenta()].copy_from_slice(&rates.values()[layout.positions()]);
    }
    let times: Vec<Vec<_>> = forecasts
        .iter()
        .map(|forecast| forecast.rows.iter().map(|&row| forecast.track.times[row]).collect())
        .collect();
    let leg = |index: usize| {
        let Forecast { track, start, .. } = forecasts[index];
        Leg { start: &starts[index], from: track.times[start], times: &times[index] }
    };
    let solutions = integrator.solve(&(0..forecasts.len()).map(leg).collect::<Vec<_>>()).await;

    let errors = |(forecast, solution): (&Forecast, &shnn_dynamics::Solution)| match solution.fault {
        None => forecast.errors(&solution.orbit.states, scales),
        Some(_) => vec![f64::NAN; scales.region.dim()],
    };
    let errors: Vec<_> = forecasts.iter().zip(&solutions).map(errors).collect();
    let tests = forecasts.iter().filter(|forecast| forecast.is_test).count();
    let (tested, all) = (
        Prediction::new(&errors[..tests], scales, Basis::Forecasts),
        Prediction::new(&errors, scales, Basis::Forecasts),
    );
    Prediction { worst_tenth: all.worst_tenth.max(tested.worst_tenth), orbits: all.orbits, ..tested }
}
