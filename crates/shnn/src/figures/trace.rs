//! Orbits that grow a piece at a time, so that a figure can show them as far as they have come.

use super::{Sampler, Series};
use crate::{Region, States};
use shnn_dynamics::{Integrator, Leg, Orbit, Solution, wrap_angle};
use std::cell::{Cell, Ref, RefCell};
use std::f64::consts::TAU;

/// The rows that one piece adds.
const PIECE: usize = 32;
/// The times within one row among which a return is interpolated. The error in the period falls as
/// their square, and they cost no evaluation.
const RETURN_SEARCH: usize = 1024;
/// An orbit has closed if it returns within this many tolerances of one step, which is what the
/// steps of one lap can add up to.
const CLOSED: f64 = 100.0;

/// How far and how finely orbits are followed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Timeline {
    /// The time between rows.
    pub dt: f64,
    /// The rows after the start.
    pub rows: usize,
    /// The error of one step, relative to the region.
    pub tolerance: f64,
    /// An orbit that needs more steps than this for each row is too rough to follow.
    pub steps_per_row: usize,
}

/// Why an orbit ends before its time.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    /// It left the region that had data.
    LeftData,
    /// Its field is singular there, or needs too many steps.
    TooRough,
}

/// One orbit of a series.
#[derive(Debug, Clone, PartialEq)]
pub struct Trajectory {
    /// Whose it is.
    pub series: Series,
    /// Its rows so far.
    pub orbit: Orbit,
    /// Why it ends early, if it does.
    pub stop: Option<Stop>,
    /// The time after which it repeats, if it has been seen to.
    pub period: Option<f64>,
}

impl Trajectory {
    /// An orbit that was followed elsewhere.
    pub fn new(series: Series, orbit: Orbit) -> Self {
        Self { stop: orbit.left_region.then_some(Stop::LeftData), series, orbit, period: None }
    }

    /// Its states up to its first return. Further laps would fill the gaps of its dashes.
    pub(super) fn first_lap(&self) -> States {
        let Orbit { times, states, .. } = &self.orbit;
        let inside = self.period.map_or(times.len(), |period| times.partition_point(|time| *time < period));
        states.slice(0..times.len().min(inside + 1))
    }
}

/// The orbits of one series from some starts.
pub(super) struct Trace {
    trajectories: RefCell<Vec<Trajectory>>,
    timeline: Timeline,
    rows: Cell<usize>,
}

impl Trace {
    pub(super) fn new(series: &Series, starts: &States, timeline: Timeline) -> Self {
        let begin = |start| {
            Trajectory::new(
                series.clone(),
                Orbit { times: vec![0.0], states: States::single(start), left_region: false },
            )
        };
        Self { trajectories: RefCell::new(starts.rows().map(begin).collect()), timeline, rows: Cell::new(0) }
    }

    pub(super) fn trajectories(&self) -> Ref<'_, Vec<Trajectory>> {
        self.trajectories.borrow()
    }

    /// The share of the work that is done.
    pub(super) fn progress(&self) -> f64 {
        let has_stopped = self.trajectories().iter().all(|trajectory| trajectory.stop.is_some());
        if has_stopped { 1.0 } else { self.rows.get() as f64 / self.timeline.rows as f64 }
    }

    /// Adds a piece to each orbit. If this is dropped, the trace is as it was before some piece.
    /// Orbits end where they leave `region` if it `is_bounded`.
    pub(super) async fn extend(&self, sampler: &Sampler, region: &Region, is_bounded: bool) {
        let (Timeline { dt, rows, tolerance, steps_per_row }, done) = (self.timeline, self.rows.get());
        let free = Integrator::new(&*sampler.field, tolerance).scaled_to(region);
        let integrator = if is_bounded { free.clone().within(region) } else { free.clone() };
        let times: Vec<_> = (done + 1..=rows.min(done + PIECE)).map(|row| row as f64 * dt).collect();
        let is_live = |trajectory: &Trajectory| trajectory.stop.is_none();
        let ends: Vec<_> = self
            .trajectories()
            .iter()
            .filter(|each| is_live(each))
            .map(|each| each.orbit.end().to_vec())
            .collect();
        let legs: Vec<_> =
            ends.iter().map(|start| Leg { start, from: done as f64 * dt, times: &times }).collect();
        let pieces = integrator.at_most(PIECE * steps_per_row).solve(&legs).await;
        for (trajectory, Solution { orbit, fault }) in
            self.trajectories.borrow_mut().iter_mut().filter(|each| is_live(each)).zip(pieces)
        {
            trajectory.orbit.times.extend(&orbit.times[1..]);
            trajectory.orbit.states.push(&orbit.states.values()[region.dim()..]);
            trajectory.orbit.left_region = orbit.left_region;
            trajectory.stop = fault.map(|_| Stop::TooRough).or(orbit.left_region.then_some(Stop::LeftData));
        }
        self.rows.set(done + times.len());

        if sampler.is_conservative && region.dim() == 2 && legs.len() == 1 && self.progress() < 1.0 {
            let trajectory = self.trajectories()[0].clone();
            let integrator = free.at_most(self.rows.get() * steps_per_row);
            if let Some(whole) = self.repeated(trajectory, done, &integrator, region).await {
                self.trajectories.borrow_mut()[0] = whole;
                self.rows.set(rows);
            }
        }
    }

    /// The whole of `trajectory`, if it has closed since the row `from`. With one degree of freedom
    /// an orbit that closes repeats, so one more lap gives every later row.
    async fn repeated(
        &self,
        mut trajectory: Trajectory,
        from: usize,
        integrator: &Integrator<'_>,
        region: &Region,
    ) -> Option<Trajectory> {
        let (Timeline { dt, rows, .. }, orbit) = (self.timeline, &mut trajectory.orbit);
        let (period, turns) = first_return(orbit, from, integrator, region, self.timeline).await?;
        let phase = |row: usize| row as f64 * dt % period;
        let later = orbit.times.len()..=rows;
        let mut phases: Vec<_> = later.clone().map(phase).collect();
        phases.sort_unstable_by(f64::total_cmp);
        let lap = integrator.solve_from(&orbit.states.slice(0..1), &phases).await.pop()?;
        if lap.fault.is_some() {
            return None;
        }
        for row in later {
            let state = lap.orbit.states.row(1 + phases.partition_point(|known| *known < phase(row)));
            let laps = ((row as f64 * dt - phase(row)) / period).round();
            orbit.times.push(row as f64 * dt);
            orbit.states.push(&[0, 1].map(|index| state[index] + laps * turns[index] * TAU));
        }
        Some(Trajectory { period: Some(period), ..trajectory })
    }
}

/// When an orbit in the plane comes back to its start, if it does so after the row `from`, and how
/// many whole turns each coordinate has made by then.
async fn first_return(
    orbit: &Orbit,
    from: usize,
    integrator: &Integrator<'_>,
    region: &Region,
    Timeline { dt, tolerance, .. }: Timeline,
) -> Option<(f64, [f64; 2])> {
    let (start, units) = (orbit.states.row(0), region.half_widths());
    let offset = |state: &[f64]| {
        [0, 1].map(|index| {
            let gap = state[index] - start[index];
            (if region.periodic.contains(&index) { wrap_angle(gap, 0.0) } else { gap }) / units[index]
        })
    };
    let length = |[x, y]: [f64; 2]| x.hypot(y);
    let stride = offset(orbit.states.row(1));
    let ahead = |state: &[f64]| offset(state)[0] * stride[0] + offset(state)[1] * stride[1];
    let passes =
        |states: &States, row: usize| ahead(states.row(row)) < 0.0 && ahead(states.row(row + 1)) >= 0.0;
    let is_near = |row: usize| length(offset(orbit.states.row(row))) < 2.0 * length(stride);
    let row = (from..orbit.states.len() - 1).find(|&row| passes(&orbit.states, row) && is_near(row))?;

    let times: Vec<_> = (1..=RETURN_SEARCH).map(|step| dt * step as f64 / RETURN_SEARCH as f64).collect();
    let fine = integrator.solve_from(&orbit.states.slice(row..row + 1), &times).await.pop()?.orbit;
    let step = (0..fine.states.len() - 1).find(|&step| passes(&fine.states, step))?;
    let [before, after] = [step, step + 1].map(|step| fine.states.row(step));
    let share = ahead(before) / (ahead(before) - ahead(after));
    let end = [0, 1].map(|index| before[index] + share * (after[index] - before[index]));
    let period = orbit.times[row] + dt * (step as f64 + share) / RETURN_SEARCH as f64;
    let turns = [0, 1].map(|index| ((end[index] - start[index]) / TAU).round());
    (length(offset(&end)) < CLOSED * tolerance).then_some((period, turns))
}
