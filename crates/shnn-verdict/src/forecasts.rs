//! A model against recorded motion.

use crate::{Basis, PERIODS, Prediction, Scales};
use rand::RngExt;
use rand_distr::StandardNormal;
use shnn_data::Track;
use shnn_dynamics::statistics::mean;
use shnn_dynamics::{Integrator, Leg, Solution, States, Stream, VectorField, evenly_spaced};

/// A forecast's errors are averaged over this share of a period, so that noise in single rows cancels.
const BIN: f64 = 1.0 / 8.0;
/// The rows of one forecast that are compared, and those whose mean is its start.
const MOST_ROWS: usize = 400;
const LEAD_ROWS: usize = 12;
/// A step's error turns with the orbit, so only about this share of it adds up.
pub(crate) const PERSISTENT: f64 = 0.5;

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

    /// The error of each coordinate of `run`, against the states `wanted` at the rows.
    fn errors(&self, run: &Solution, wanted: &States, scales: &Scales) -> Vec<f64> {
        let (Track { times, states, .. }, end) = (self.track, self.rows[self.rows.len() - 1]);
        let passed = |row: usize| (times[row] - times[self.start]).abs();
        // A track may be shorter than the span, and errors grow about in step with time.
        let stretch = match PERIODS * scales.period / passed(end) {
            _ if run.fault.is_some() => f64::NAN,
            stretch if stretch > PERIODS => (PERSISTENT * stretch).max(PERIODS),
            stretch => stretch.max(1.0),
        };
        let compared: Vec<_> =
            self.rows.iter().zip(run.orbit.states.rows().skip(1).zip(wanted.rows())).collect();
        let bin = |row: usize| ((passed(end) - passed(row)) / (BIN * scales.period)) as usize;
        let error = |(index, amplitude): (usize, f64)| {
            let bins = compared.chunk_by(|a, b| bin(*a.0) == bin(*b.0));
            let gaps =
                bins.map(|rows| mean(rows.iter().map(|(_, (found, wanted))| found[index] - wanted[index])));
            stretch * gaps.map(f64::abs).fold(0.0, f64::max) / amplitude
        };
        let covered = states.slice(self.start.min(end)..self.start.max(end) + 1);
        scales.amplitudes(&covered).into_iter().enumerate().map(error).collect()
    }
}

/// A model's free runs along a recording.
pub struct Forecasts<'a> {
    forecasts: Vec<Forecast<'a>>,
    scales: &'a Scales,
    integrator: Integrator<'a>,
    runs: Vec<Solution>,
}

impl<'a> Forecasts<'a> {
    /// About `count` runs, of which half end in rows that selected nothing.
    pub async fn new(
        model: &'a (impl VectorField + ?Sized),
        tracks: &'a [Track<'a>],
        scales: &'a Scales,
        tolerance: f64,
        count: usize,
    ) -> Self {
        let spread = |is_test: bool| {
            let ranges = |track: &Track| {
                if is_test { track.tested.clone() } else { std::iter::once(0..track.times.len()).collect() }
            };
            let rows = || {
                tracks
                    .iter()
                    .flat_map(|track| ranges(track).into_iter().flatten().map(move |row| (track, row)))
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
        let (mut carried, layout) =
            (integrator.solve(&leads.concat()).await.into_iter(), scales.region.layout());
        let start = |(forecast, lead): (&Forecast, &Vec<Leg>)| {
            let arrived: Vec<_> =
                carried.by_ref().take(lead.len()).filter(|solution| solution.fault.is_none()).collect();
            let mut start: Vec<_> = (0..layout.dim())
                .map(|index| mean(arrived.iter().map(|solution| solution.orbit.end()[index])))
                .collect();
            // A user starts a rollout from a true velocity, and smoothed ones are a little low.
            if forecast.track.has_estimated_momenta {
                let rates = model.field(&[forecast.track.times[forecast.start]], &States::single(&start));
                start[layout.momenta()].copy_from_slice(&rates.values()[layout.positions()]);
            }
            start
        };
        let starts: Vec<_> = forecasts.iter().zip(&leads).map(start).collect();
        let mut all = Self { forecasts, scales, integrator, runs: Vec::new() };
        all.runs = all.run_from(&starts).await;
        all
    }

    async fn run_from(&self, starts: &[Vec<f64>]) -> Vec<Solution> {
        let times =
            |Forecast { track, rows, .. }: &Forecast| rows.iter().map(|&row| track.times[row]).collect();
        let times: Vec<Vec<_>> = self.forecasts.iter().map(times).collect();
        let leg = |index: usize| {
            let Forecast { track, start, .. } = self.forecasts[index];
            Leg { start: &starts[index], from: track.times[start], times: &times[index] }
        };
        self.integrator.solve(&(0..starts.len()).map(leg).collect::<Vec<_>>()).await
    }

    /// The mean is over rows that selected nothing. Those may lie in only some trials, so the worst
    /// tenth also counts the runs through all the others.
    pub fn prediction(&self) -> Prediction {
        let errors = |(forecast, run): (&Forecast, &Solution)| {
            forecast.errors(run, &forecast.track.states.select(forecast.rows.iter().copied()), self.scales)
        };
        self.summary(&self.forecasts.iter().zip(&self.runs).map(errors).collect::<Vec<_>>())
    }

    /// What a perfect model would score, if each coordinate of each row had this `noise`.
    pub async fn noise_floor(&self, noise: &[f64]) -> Prediction {
        let mut rng = Stream::Noise.rng(0);
        let mut shake = |states: &mut [f64], share: f64| {
            states
                .iter_mut()
                .zip(noise.iter().cycle())
                .for_each(|(value, sigma)| *value += share * sigma * rng.sample::<f64, _>(StandardNormal));
        };
        let (mut starts, mut measured) = (Vec::new(), Vec::new());
        for (forecast, Solution { orbit, .. }) in self.forecasts.iter().zip(&self.runs) {
            let (mut start, mut states) =
                (orbit.states.row(0).to_vec(), orbit.states.slice(1..orbit.states.len()));
            // Smoothed rows share their noise, so their mean has no less of it.
            let independent = if forecast.track.has_estimated_momenta {
                1
            } else {
                forecast.lead(self.scales.period).count()
            };
            shake(&mut start, (independent as f64).sqrt().recip());
            shake(states.values_mut(), 1.0);
            starts.push(start);
            measured.push(states);
        }
        let runs = self.run_from(&starts).await;
        let errors = self
            .forecasts
            .iter()
            .zip(runs.iter().zip(&measured))
            .map(|(forecast, (run, wanted))| forecast.errors(run, wanted, self.scales));
        self.summary(&errors.collect::<Vec<_>>())
    }

    fn summary(&self, errors: &[Vec<f64>]) -> Prediction {
        let tests = self.forecasts.iter().filter(|forecast| forecast.is_test).count();
        let [tested, all] =
            [&errors[..tests], errors].map(|errors| Prediction::new(errors, self.scales, Basis::Forecasts));
        Prediction { worst_tenth: all.worst_tenth.max(tested.worst_tenth), orbits: all.orbits, ..tested }
    }
}
