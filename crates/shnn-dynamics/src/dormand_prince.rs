//! The adaptive Runge–Kutta method of Dormand and Prince (1980): order 5 for six evaluations a
//! step, with Shampine's dense output of order 4.
//!
//! Orbits advance together, each with its own step, so that a network sees one batch per stage.

use crate::{Hamiltonian, MotionError, Region, States, threads};

const STAGES: usize = 7;
/// Row `i` combines stages `0..=i` into the point of stage `i + 1`. The last row is the step.
const TABLEAU: [&[f64]; STAGES - 1] = [
    &[1.0 / 5.0],
    &[3.0 / 40.0, 9.0 / 40.0],
    &[44.0 / 45.0, -56.0 / 15.0, 32.0 / 9.0],
    &[19372.0 / 6561.0, -25360.0 / 2187.0, 64448.0 / 6561.0, -212.0 / 729.0],
    &[9017.0 / 3168.0, -355.0 / 33.0, 46732.0 / 5247.0, 49.0 / 176.0, -5103.0 / 18656.0],
    &[35.0 / 384.0, 0.0, 500.0 / 1113.0, 125.0 / 192.0, -2187.0 / 6784.0, 11.0 / 84.0],
];
/// The step of order 5 less the embedded one of order 4.
const ERROR: [f64; STAGES] =
    [71.0 / 57600.0, 0.0, -71.0 / 16695.0, 71.0 / 1920.0, -17253.0 / 339200.0, 22.0 / 525.0, -1.0 / 40.0];
/// The quartic term that lifts cubic Hermite interpolation to order 4.
const QUARTIC: [f64; STAGES] = [
    -12715105075.0 / 11282082432.0,
    0.0,
    87487479700.0 / 32700410799.0,
    -10690763975.0 / 1880347072.0,
    701980252875.0 / 199316789632.0,
    -1453857185.0 / 822651844.0,
    69997945.0 / 29380423.0,
];
/// A step this small against the time reached so far means a singularity.
const SMALLEST_STEP: f64 = 1e-11;
/// More orbits than this to a batch fall out of the cache.
const BATCH: usize = 256;

/// States along one orbit.
#[derive(Debug, Clone, PartialEq)]
pub struct Orbit {
    /// The time of each state, from 0.
    pub times: Vec<f64>,
    /// The states. Angles run on unwrapped.
    pub states: States,
    /// Whether the orbit was cut short where it left the region.
    pub left_region: bool,
}

impl Orbit {
    pub(crate) fn starting_at(start: &[f64]) -> Self {
        Self { times: vec![0.0], states: States::single(start), left_region: false }
    }

    pub(crate) fn push(&mut self, time: f64, state: &[f64]) {
        self.times.push(time);
        self.states.push(state);
    }

    /// The last time reached.
    pub fn end_time(&self) -> f64 {
        self.times[self.times.len() - 1]
    }

    /// The last state reached.
    pub fn end(&self) -> &[f64] {
        self.states.row(self.times.len() - 1)
    }
}

/// Follows the field of a Hamiltonian.
#[derive(Clone)]
pub struct Integrator<'a> {
    hamiltonian: &'a dyn Hamiltonian,
    allowed_errors: Vec<f64>,
    region: Option<&'a Region>,
    most_steps: usize,
}

impl<'a> Integrator<'a> {
    /// Keeps the error of each step below `tolerance`.
    ///
    /// The tolerance does not grow with the state, which would loosen it as an angle winds up.
    pub fn new(hamiltonian: &'a dyn Hamiltonian, tolerance: f64) -> Self {
        Self {
            hamiltonian,
            allowed_errors: vec![tolerance; hamiltonian.dim()],
            region: None,
            most_steps: usize::MAX,
        }
    }

    /// Takes the tolerance as relative to the size of `region`.
    pub fn scaled_to(mut self, region: &Region) -> Self {
        self.allowed_errors.iter_mut().zip(region.half_widths()).for_each(|(error, scale)| *error *= scale);
        self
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
        let batch = starts.len().div_ceil(threads::count()).clamp(1, BATCH);
        let batches: Result<Vec<_>, _> =
            threads::map(starts.values().chunks(batch * starts.dim()), |starts| {
                self.follow(States::new(self.hamiltonian.dim(), starts.to_vec()), times)
            });
        Ok(batches?.into_iter().flatten().collect())
    }

    /// Where each state is after `duration`.
    pub fn flow(&self, starts: &States, duration: f64) -> Result<States, MotionError> {
        let mut ends = States::zeros(starts.dim(), 0);
        // In parts, so that the orbits never outweigh the result.
        for part in starts.values().chunks(64 * BATCH * starts.dim()) {
            let orbits = self.orbits(&States::new(starts.dim(), part.to_vec()), &[duration])?;
            orbits.iter().for_each(|orbit| ends.push(orbit.end()));
        }
        Ok(ends)
    }

    fn follow(&self, mut states: States, times: &[f64]) -> Result<Vec<Orbit>, MotionError> {
        let mut orbits: Vec<_> = states.rows().map(Orbit::starting_at).collect();
        let Some(&end_time) = times.last() else { return Ok(orbits) };
        let mut fields = self.hamiltonian.evaluate(&states).fields;
        let mut lanes: Vec<_> = (fields.rows().enumerate())
            .map(|(orbit, field)| Lane { orbit, time: 0.0, dt: self.first_step(field).min(end_time) })
            .collect();
        let mut steps = 0;
        while !lanes.is_empty() {
            steps += 1;
            let trial = Trial::new(self.hamiltonian, states, fields, &lanes);
            (states, fields) = (States::zeros(trial.starts.dim(), 0), States::zeros(trial.starts.dim(), 0));
            for (row, mut lane) in std::mem::take(&mut lanes).into_iter().enumerate() {
                let error = trial.error(row, lane.dt, &self.allowed_errors);
                let accepted = error <= 1.0;
                if accepted {
                    let orbit = &mut orbits[lane.orbit];
                    let reached =
                        if lane.dt >= end_time - lane.time { end_time } else { lane.time + lane.dt };
                    self.record(orbit, times, reached, &|time| trial.state_at(row, &lane, time), lane.time);
                    if orbit.left_region || reached == end_time {
                        continue;
                    }
                    lane.time = reached;
                }
                // `max` also turns a NaN error into the sharpest cut.
                lane.dt *= f64::max(0.9 * libm::pow(error, -0.2), 0.2).min(5.0);
                if steps == self.most_steps || lane.dt <= SMALLEST_STEP * lane.time.max(1e-6 * times[0]) {
                    return Err(MotionError::Singular { time: lane.time });
                }
                lane.dt = lane.dt.min(end_time - lane.time);
                states.push(if accepted { &trial.ends } else { &trial.starts }.row(row));
                fields.push(trial.stages[if accepted { STAGES - 1 } else { 0 }].row(row));
                lanes.push(lane);
            }
        }
        Ok(orbits)
    }

    fn first_step(&self, field: &[f64]) -> f64 {
        let rate =
            field.iter().zip(&self.allowed_errors).map(|(f, error)| f.abs() / error).fold(0.0, f64::max);
        1e9 / rate
    }

    /// Adds the wanted times of an accepted step to `orbit`, up to where it leaves the region.
    fn record(
        &self,
        orbit: &mut Orbit,
        times: &[f64],
        reached: f64,
        state_at: &dyn Fn(f64) -> Vec<f64>,
        from: f64,
    ) {
        let due = times[orbit.times.len() - 1..].iter().copied().take_while(|&time| time <= reached);
        let mut inside = from;
        let mut stays_inside = |orbit: &mut Orbit, time: f64| {
            let Some(region) = self.region else { return true };
            orbit.left_region = !region.contains(&state_at(time));
            if !orbit.left_region {
                inside = time;
                return true;
            }
            let exit = last_true(inside, time, |time| region.contains(&state_at(time)));
            if exit > orbit.end_time() {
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
}

/// Bisects for the last point of `low..high` at which `holds`.
fn last_true(mut low: f64, mut high: f64, holds: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..30 {
        let middle = 0.5 * (low + high);
        *(if holds(middle) { &mut low } else { &mut high }) = middle;
    }
    low
}

/// An orbit that is still under way.
struct Lane {
    orbit: usize,
    time: f64,
    dt: f64,
}

/// One attempted step of every lane.
struct Trial {
    starts: States,
    ends: States,
    stages: Vec<States>,
}

impl Trial {
    fn new(hamiltonian: &dyn Hamiltonian, starts: States, fields: States, lanes: &[Lane]) -> Self {
        let mut stages = vec![fields];
        let mut ends = starts.clone();
        for weights in TABLEAU {
            ends.values_mut().fill(0.0);
            for (weight, stage) in weights.iter().zip(&stages) {
                ends.values_mut().iter_mut().zip(stage.values()).for_each(|(sum, k)| *sum += weight * k);
            }
            for ((end, start), lane) in ends.rows_mut().zip(starts.rows()).zip(lanes) {
                end.iter_mut().zip(start).for_each(|(end, start)| *end = start + lane.dt * *end);
            }
            stages.push(hamiltonian.evaluate(&ends).fields);
        }
        Self { starts, ends, stages }
    }

    fn combine(&self, weights: &[f64], row: usize, index: usize) -> f64 {
        weights.iter().zip(&self.stages).map(|(weight, stage)| weight * stage.row(row)[index]).sum()
    }

    /// The root mean square of the estimated errors over the allowed ones.
    fn error(&self, row: usize, dt: f64, allowed: &[f64]) -> f64 {
        let ratios =
            allowed.iter().enumerate().map(|(index, allowed)| self.combine(&ERROR, row, index) / allowed);
        dt * (ratios.map(|ratio| ratio * ratio).sum::<f64>() / allowed.len() as f64).sqrt()
    }

    fn state_at(&self, row: usize, lane: &Lane, time: f64) -> Vec<f64> {
        let done = (time - lane.time) / lane.dt;
        let left = 1.0 - done;
        (self.starts.row(row).iter().zip(self.ends.row(row)).enumerate())
            .map(|(index, (start, end))| {
                let change = end - start;
                let early = lane.dt * self.stages[0].row(row)[index] - change;
                let late = change - lane.dt * self.stages[STAGES - 1].row(row)[index];
                let quartic = lane.dt * self.combine(&QUARTIC, row, index);
                start + done * (change + left * (left * early + done * (late + left * quartic)))
            })
            .collect()
    }
}
