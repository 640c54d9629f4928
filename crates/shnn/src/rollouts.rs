//! Orbits of a model, within bounds on their work.

use crate::{Conflict, Error, Hamiltonian, Learned, Order, States};
use shnn_dynamics::{Integrator, Orbit, coordinate_names, step_orbit};
use shnn_verdict::Scales;

/// The error of one integration step, relative to the region.
pub(crate) const ROLLOUT_TOLERANCE: f64 = 1e-9;
const MAX_ROWS: f64 = 1e7;
/// The longest rollout, which takes a default model about an hour.
const MAX_PERIODS: f64 = 1e5;
/// A smooth orbit takes some sixty steps to a period. One that needs this many has met a field that is
/// all rounding errors, or nearly singular.
const MOST_STEPS_PER_PERIOD: f64 = 5_000.0;
const PROBES: usize = 64;

/// The times after 0 of a rollout's rows: every `dt`, and the last at `duration`.
pub fn output_times(duration: f64, dt: f64) -> Result<Vec<f64>, Error> {
    let rows = count_steps(duration, dt)?;
    let whole = (1..(rows - 1e-9 * rows).ceil() as usize).map(|row| row as f64 * dt);
    Ok(whole.chain((duration > 0.0).then_some(duration)).collect())
}

fn count_steps(duration: f64, dt: f64) -> Result<f64, Error> {
    if !(0.0..f64::INFINITY).contains(&duration) {
        Err(Error::setting("the duration", duration, "zero or more"))
    } else if !(dt > 0.0 && dt.is_finite()) {
        Err(Error::setting("dt", dt, "positive"))
    } else if duration / dt > MAX_ROWS {
        Err(Error::setting(
            "the number of rows",
            format!("{:.1e}", duration / dt),
            "at most 1e7. Shorten the duration",
        ))
    } else {
        Ok(duration / dt)
    }
}

impl Learned {
    /// How many of the model's fastest periods `duration` is. Too many are refused.
    fn count_periods(&self, duration: f64) -> Result<f64, Error> {
        let (region, raw) = (self.region(), self.correction().raw());
        let points = region.measuring_points(PROBES);
        let period = Scales::new(&region, &points, &raw.evaluate(&points).fields).shortest_period;
        if duration > MAX_PERIODS * period {
            let allowed = format!(
                "at most {:.1e}, which is {MAX_PERIODS} of this model's periods",
                MAX_PERIODS * period
            );
            return Err(Error::setting("the duration", format!("{duration:e}"), allowed));
        }
        Ok(duration / period)
    }

    /// An integrator of `hamiltonian` that stops where this model had no data.
    pub fn integrator<'a>(&'a self, hamiltonian: &'a dyn Hamiltonian, tolerance: f64) -> Integrator<'a> {
        let integrator = Integrator::new(hamiltonian, tolerance);
        match &self.model().details.region {
            Some(region) => integrator.within(region),
            None => integrator,
        }
    }

    /// The orbit of the corrected field, every `dt` (by default, a quarter of the training step).
    pub fn rollout(
        &self,
        start: &[f64],
        duration: f64,
        dt: Option<f64>,
        order: Order,
    ) -> Result<Orbit, Error> {
        self.check_start(start)?;
        Ok(self.rollouts(&States::single(start), duration, dt, order)?.swap_remove(0))
    }

    /// [`Self::rollout`] from many starts at once, which is far quicker than one after another.
    pub fn rollouts(
        &self,
        starts: &States,
        duration: f64,
        dt: Option<f64>,
        order: Order,
    ) -> Result<Vec<Orbit>, Error> {
        starts.rows().try_for_each(|start| self.check_start(start))?;
        let dt = dt.unwrap_or(0.25 * self.usual_step());
        let times = output_times(duration, dt)?;
        count_steps(duration * starts.len() as f64, dt)?;
        let most_steps = (MOST_STEPS_PER_PERIOD * (1.0 + self.count_periods(duration)?)) as usize;
        Ok(self
            .integrator(&self.hamiltonian(order)?, ROLLOUT_TOLERANCE)
            .at_most(most_steps)
            .orbits(starts, &times)?)
    }

    /// The orbit of the training scheme on the modified Hamiltonian: every whole step in `duration`.
    pub fn discrete_rollout(&self, start: &[f64], duration: f64) -> Result<Orbit, Error> {
        self.check_start(start)?;
        let scheme = self.model().scheme.ok_or(Conflict::NoScheme)?;
        let steps = (count_steps(duration, self.model().h)? * (1.0 + 1e-9)) as usize;
        Ok(step_orbit(
            &self.correction().raw(),
            scheme,
            self.model().h,
            start,
            steps,
            self.model().details.region.as_ref(),
        )?)
    }

    /// Refuses a state that has the wrong length, or lies where the model had no data.
    pub fn check_start(&self, start: &[f64]) -> Result<(), Error> {
        let names = coordinate_names(self.dim());
        if start.len() != names.len() {
            return Err(Error::StateLength { found: start.len(), names });
        }
        if let Some(value) = start.iter().find(|value| !value.is_finite()) {
            return Err(Error::setting("a coordinate of the start", value, "finite"));
        }
        let Some(region) = self.model().details.region.as_ref().filter(|region| !region.contains(start))
        else {
            return Ok(());
        };
        let side =
            |(index, name)| format!("{name} from {:.3} to {:.3}", region.lower[index], region.upper[index]);
        let sides = names.iter().enumerate().map(side).collect::<Vec<_>>().join(", ");
        Err(Error::OutsideRegion(if region.is_box() { sides } else { format!("only part of {sides}") }))
    }
}
