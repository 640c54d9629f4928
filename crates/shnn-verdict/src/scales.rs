use crate::Sample;
use shnn_dynamics::statistics::{extremes, quantile};
use shnn_dynamics::{Integrator, Region, States, VectorField};
use std::f64::consts::{PI, TAU};

/// The slowest degree of freedom sets the period, unless it is this many times slower than the
/// fastest, whose every swing would then have to be followed.
const WIDEST_RATIO: f64 = 4.0;
/// An orbit is judged against its own amplitude, or against this share of the region's if that is
/// more. Near rest, any error at all would be a large share of the motion.
const LEAST_AMPLITUDE: f64 = 0.25;

/// A harmonic orbit takes about `2·tolerance^(-1/5)` steps to a period. One that needs this many
/// times more has run into something wild. Bouncing off the wall of Lennard-Jones takes about five.
const STEP_ALLOWANCE: f64 = 12.0;

/// A system's own scales of size and time.
#[derive(Debug, Clone, PartialEq)]
pub struct Scales {
    /// Where its data lie.
    pub region: Region,
    /// The typical period of its slower motions.
    pub period: f64,
    /// That of its fastest.
    pub shortest_period: f64,
    /// The typical speed through phase space, in half-widths of the region.
    pub(crate) speed: f64,
}

impl Scales {
    /// From the `fields` at some `states` of the region. Medians keep a steep wall from deciding.
    pub fn new(region: &Region, states: &States, fields: &States) -> Self {
        let (layout, half_widths) = (region.layout(), region.half_widths());
        let rate = |index: usize| {
            let values = || states.column(index).map(|value| region.wrap(index, value));
            let middle = quantile(values(), 0.5);
            // The upper quartile, since half of a decay's states may be at rest.
            quantile(fields.column(index).map(f64::abs), 0.75)
                / quantile(values().map(|value| (value - middle).abs()), 0.75)
        };
        let angular_frequency = |index: usize| {
            let [of_p, of_q] = [rate(index), rate(layout.position(index))];
            // A free particle's momentum never changes, and its position still has a time scale.
            (of_p * of_q).sqrt().max(0.25 * of_p.max(of_q))
        };
        let (slowest, fastest) =
            extremes(layout.momenta().map(angular_frequency).filter(|rate| rate.is_finite()));
        let speed = quantile(fields.rows().map(|field| length(field, &half_widths)), 0.5);
        let fastest = if fastest > 0.0 { fastest } else { 1.0 };
        let slowest = slowest.clamp(fastest / WIDEST_RATIO, fastest);
        Self { region: region.clone(), period: TAU / slowest, shortest_period: TAU / fastest, speed }
    }

    /// From measured pairs alone. A chord through an orbit of angular frequency ω gives
    /// `(2/h)·tan(ωh/2)`, which is undone for the ω that turns by less than half a period.
    pub fn of_sample(region: &Region, sample: &Sample) -> Self {
        let ([points, velocities], h) = (sample.chords(), sample.pairs.usual_step());
        let scales = Self::new(region, &points, &velocities);
        let along_arc = |period: f64| PI * h / (PI * h / period).atan();
        let (period, shortest_period) = (along_arc(scales.period), along_arc(scales.shortest_period));
        Self { period, shortest_period, ..scales }
    }

    /// An integrator that gives up on orbits which need far more steps than `duration` should take.
    pub(crate) fn integrator<'a>(
        &self,
        field: &'a (impl VectorField + ?Sized),
        tolerance: f64,
        duration: f64,
    ) -> Integrator<'a> {
        let steps = STEP_ALLOWANCE * 2.0 * tolerance.powf(-0.2) * (duration / self.shortest_period).max(0.2);
        Integrator::new(field, tolerance).scaled_to(&self.region).at_most(steps as usize)
    }

    /// The size of each coordinate's motion along `orbit`.
    pub(crate) fn amplitudes(&self, orbit: &States) -> Vec<f64> {
        let amplitude = |(index, half_width): (usize, f64)| {
            let (low, high) = extremes(orbit.column(index));
            (0.5 * (high - low)).clamp(LEAST_AMPLITUDE * half_width, half_width)
        };
        self.region.half_widths().into_iter().enumerate().map(amplitude).collect()
    }
}

/// The length of `vector` in these `units`.
pub(crate) fn length(vector: &[f64], units: &[f64]) -> f64 {
    dot(vector, vector, units).sqrt()
}

pub(crate) fn dot(a: &[f64], b: &[f64], units: &[f64]) -> f64 {
    a.iter().zip(b).zip(units).map(|((a, b), unit)| a * b / (unit * unit)).sum()
}
