//! Orbits of a vector field, with adaptive steps.
//!
//! Orbits advance together, each with its own step, so that a network sees one batch per stage.

use crate::dormand_prince::{Span, Step};
use crate::{MotionError, Orbit, Region, States, VectorField, pace, threads};
use std::sync::Arc;
use web_time::Instant;

/// A step this small against the time that has passed means a singularity.
const SMALLEST_STEP: f64 = 1e-11;
/// More orbits than this to a batch fall out of the cache.
const LARGEST_BATCH: usize = 256;
/// With fewer orbits than this to a batch, a network spends its time between the products.
const SMALL_BATCH: usize = 32;
/// Enough for a hundred thousand periods at the tolerance of a rollout.
const MOST_STEPS: usize = 20_000_000;

/// One orbit that is asked for.
#[derive(Debug, Clone, Copy)]
pub struct Leg<'a> {
    /// The state at the time `from`.
    pub start: &'a [f64],
    /// When it starts.
    pub from: f64,
    /// When its states are wanted: all later than `from` and increasing, or all earlier and decreasing.
    pub times: &'a [f64],
}

/// An orbit, as far as it could be followed.
#[derive(Debug, Clone, PartialEq)]
pub struct Solution {
    /// The start, and the wanted times that were reached.
    pub orbit: Orbit,
    /// Why it could be followed no further.
    pub fault: Option<MotionError>,
}

type Field<'a> = dyn Fn(&[f64], &States) -> States + Send + Sync + 'a;

/// Follows a vector field.
#[derive(Clone)]
pub struct Integrator<'a> {
    field: Arc<Field<'a>>,
    tolerance: f64,
    scales: Option<Vec<f64>>,
    region: Option<&'a Region>,
    most_steps: usize,
}

impl<'a> Integrator<'a> {
    /// Keeps the error of each step below `tolerance`.
    ///
    /// The tolerance does not grow with the state, which would loosen it as an angle winds up.
    pub fn new(field: &'a (impl VectorField + ?Sized), tolerance: f64) -> Self {
        let field = Arc::new(|times: &[f64], states: &States| field.field(times, states));
        Self { field, tolerance, scales: None, region: None, most_steps: MOST_STEPS }
    }

    /// Takes the tolerance as relative to the size of `region`.
    pub fn scaled_to(self, region: &Region) -> Self {
        self.scaled_by(region.half_widths())
    }

    /// Takes the tolerance as relative to one of `scales` in each coordinate.
    pub fn scaled_by(self, scales: Vec<f64>) -> Self {
        Self { scales: Some(scales), ..self }
    }

    /// Gives up on an orbit that needs more steps than this, as a stiff one would.
    pub fn at_most(self, most_steps: usize) -> Self {
        Self { most_steps, ..self }
    }

    /// Ends each orbit where it leaves `region`, and scales the tolerance to it.
    pub fn within(self, region: &'a Region) -> Self {
        Self { region: Some(region), ..self.scaled_to(region) }
    }

    /// Each orbit at time 0 and at `times`, which must be positive and increasing.
    pub fn orbits(&self, starts: &States, times: &[f64]) -> Result<Vec<Orbit>, MotionError> {
        let solutions = pace::finish(self.solve_from(starts, times)).into_iter();
        solutions.map(|Solution { orbit, fault }| fault.map_or(Ok(orbit), Err)).collect()
    }

    /// Where each state is after `duration`.
    pub fn flow(&self, starts: &States, duration: f64) -> Result<States, MotionError> {
        pace::finish(self.flow_paced(starts, duration))
    }

    /// [`Self::flow`], with [pauses](pace).
    pub async fn flow_paced(&self, starts: &States, duration: f64) -> Result<States, MotionError> {
        let mut ends = States::zeros(starts.dim(), 0);
        // In parts, so that the orbits never outweigh the result.
        for part in starts.values().chunks(64 * LARGEST_BATCH * starts.dim()) {
            for solution in self.solve_from(&States::new(starts.dim(), part.to_vec()), &[duration]).await {
                ends.push(solution.fault.map_or(Ok(solution.orbit.end()), Err)?);
            }
        }
        Ok(ends)
    }

    /// [`Self::solve`] for orbits that all start at time 0 and are wanted at the same `times`.
    pub async fn solve_from(&self, starts: &States, times: &[f64]) -> Vec<Solution> {
        self.solve(&starts.rows().map(|start| Leg { start, from: 0.0, times }).collect::<Vec<_>>()).await
    }

    /// Follows each leg, with [pauses](pace). An orbit that fails does not hold up the others.
    pub async fn solve(&self, legs: &[Leg<'_>]) -> Vec<Solution> {
        // The batches do not depend on the number of threads, so neither do the last digits.
        let size = legs.len().div_ceil(16).clamp(legs.len().div_ceil(2).clamp(1, SMALL_BATCH), LARGEST_BATCH);
        let mut solutions = Vec::with_capacity(legs.len());
        for round in legs.chunks(4 * threads::count() * size) {
            let mut batches: Vec<_> = threads::map(round.chunks(size), |legs| Batch::new(self, legs));
            while batches.iter().any(|batch| !batch.lanes.is_empty()) {
                let deadline = Instant::now() + pace::SLICE;
                let () = threads::map(batches.iter_mut(), |batch| batch.advance(self, deadline));
                pace::pause().await;
            }
            solutions.extend(batches.into_iter().flat_map(|batch| batch.solutions));
        }
        solutions
    }
}

/// An orbit that is still under way.
struct Lane {
    leg: usize,
    next: Span,
}

/// Orbits that take their steps together.
struct Batch<'a> {
    legs: &'a [Leg<'a>],
    solutions: Vec<Solution>,
    allowed_errors: Vec<f64>,
    lanes: Vec<Lane>,
    /// The state of each lane, and the field there.
    states: States,
    fields: States,
    steps: usize,
}

impl<'a> Batch<'a> {
    fn new(integrator: &Integrator, legs: &'a [Leg<'a>]) -> Self {
        let dim = legs[0].start.len();
        let scale = |index: usize| integrator.scales.as_ref().map_or(1.0, |scales| scales[index]);
        let allowed_errors: Vec<_> = (0..dim).map(|index| integrator.tolerance * scale(index)).collect();
        let moving: Vec<_> = (0..legs.len()).filter(|&leg| !legs[leg].times.is_empty()).collect();
        let states = States::new(dim, moving.iter().flat_map(|&leg| legs[leg].start).copied().collect());
        let times: Vec<_> = moving.iter().map(|&leg| legs[leg].from).collect();
        let fields = if moving.is_empty() { states.clone() } else { (integrator.field)(&times, &states) };
        let lane = |(leg, field): (usize, &[f64])| {
            let Leg { from, times, .. } = legs[leg];
            let rate =
                field.iter().zip(&allowed_errors).map(|(f, error)| f.abs() / error).fold(0.0, f64::max);
            // A step's error goes as the fifth power of its move, so this move about meets the tolerance.
            let dt = libm::pow(integrator.tolerance, -0.8) / rate;
            let whole = times[times.len() - 1] - from;
            Lane { leg, next: Span { time: from, dt: dt.min(whole.abs()).copysign(whole) } }
        };
        let lanes = moving.into_iter().zip(fields.rows()).map(lane).collect();
        let begin = |leg: &Leg| Solution { orbit: Orbit::starting_at(leg.from, leg.start), fault: None };
        Self {
            legs,
            solutions: legs.iter().map(begin).collect(),
            allowed_errors,
            lanes,
            states,
            fields,
            steps: 0,
        }
    }

    fn advance(&mut self, integrator: &Integrator, deadline: Instant) {
        while !self.lanes.is_empty() {
            self.step(integrator);
            if Instant::now() > deadline {
                return;
            }
        }
    }

    fn step(&mut self, integrator: &Integrator) {
        self.steps += 1;
        let [states, fields] = [&mut self.states, &mut self.fields]
            .map(|batch| std::mem::replace(batch, States::zeros(batch.dim(), 0)));
        let step =
            Step::new(&*integrator.field, states, fields, self.lanes.iter().map(|lane| lane.next).collect());
        for (row, Lane { leg, next: Span { mut time, dt } }) in
            std::mem::take(&mut self.lanes).into_iter().enumerate()
        {
            let (Leg { from, times, .. }, solution) = (self.legs[leg], &mut self.solutions[leg]);
            let (end, error) = (times[times.len() - 1], step.error(row, &self.allowed_errors));
            let is_accepted = error <= 1.0;
            if is_accepted {
                let reached = if dt.abs() >= (end - time).abs() { end } else { time + dt };
                let state_at = |time| step.state_at(row, time);
                record(&mut solution.orbit, times, [time, reached], &state_at, integrator.region);
                if solution.orbit.left_region || reached == end {
                    continue;
                }
                time = reached;
            }
            // `max` also turns a NaN error into the sharpest cut.
            let length = dt.abs() * f64::max(0.9 * libm::pow(error, -0.2), 0.2).min(5.0);
            if length <= SMALLEST_STEP * (time - from).abs().max(1e-6 * (times[0] - from).abs()) {
                solution.fault = Some(MotionError::Singular { time });
            } else if self.steps >= integrator.most_steps {
                solution.fault = Some(MotionError::TooManySteps { time, steps: self.steps });
            } else {
                let (state, field) = step.outcome(row, is_accepted);
                self.states.push(state);
                self.fields.push(field);
                self.lanes
                    .push(Lane { leg, next: Span { time, dt: length.min((end - time).abs()).copysign(dt) } });
            }
        }
    }
}

/// Adds the wanted times of an accepted step to `orbit`, up to where it leaves the region.
fn record(
    orbit: &mut Orbit,
    times: &[f64],
    [from, reached]: [f64; 2],
    state_at: &dyn Fn(f64) -> Vec<f64>,
    region: Option<&Region>,
) {
    let direction = (reached - from).signum();
    let due =
        times[orbit.times.len() - 1..].iter().copied().take_while(|time| direction * (reached - time) >= 0.0);
    let mut inside = from;
    let mut stays_inside = |orbit: &mut Orbit, time: f64| {
        let Some(region) = region else { return true };
        orbit.left_region = !region.contains(&state_at(time));
        if !orbit.left_region {
            inside = time;
            return true;
        }
        let exit = last_true(inside, time, |time| region.contains(&state_at(time)));
        if direction * (exit - orbit.end_time()) > 0.0 {
            orbit.push(exit, &state_at(exit));
        }
        false
    };
    for time in due {
        if !stays_inside(orbit, time) {
            return;
        }
        orbit.push(time, &state_at(time));
    }
    stays_inside(orbit, reached);
}

/// Bisects for the last point from `first` to `last` at which `holds`.
fn last_true(mut first: f64, mut last: f64, holds: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..30 {
        let middle = 0.5 * (first + last);
        *(if holds(middle) { &mut first } else { &mut last }) = middle;
    }
    first
}
