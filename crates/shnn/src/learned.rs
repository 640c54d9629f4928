use crate::{Device, Error, Gpu, Hamiltonian, Model, Order, Region, Scheme, Source, States};
use shnn_analysis::{Corrected, Correction, EnergyError, OrderChoice};
use shnn_dynamics::{Evaluation, Integrator, Orbit, coordinate_names, step_orbit};
use shnn_model::Precision;
use std::f64::consts::PI;
use std::sync::{Arc, OnceLock};

/// The states at which ε_H is measured, as in the paper.
const MEASURING_POINTS: usize = 2_000;
/// The error of one integration step, relative to the region.
pub(crate) const ROLLOUT_TOLERANCE: f64 = 1e-9;
const MAX_ROWS: f64 = 1e7;

/// A model, ready to be read: corrected by default.
pub struct Learned {
    model: Model,
    correction: Correction,
    truth: Option<Arc<dyn Hamiltonian>>,
    choice: OnceLock<OrderChoice>,
}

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
    /// Reads a model file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Ok(Self::new(Model::from_bytes(bytes)?))
    }

    /// The true H is known if the model names a built-in system or a formula.
    pub fn new(model: Model) -> Self {
        let truth = Source::recorded_in(&model).and_then(|source| source.truth());
        Self::with_truth(model, truth)
    }

    /// With a true H to measure against.
    pub fn with_truth(model: Model, truth: Option<Arc<dyn Hamiltonian>>) -> Self {
        Self { correction: Correction::new(&model), model, truth, choice: OnceLock::new() }
    }

    /// The model as it is stored.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The series, for those who want several orders at once.
    pub fn correction(&self) -> &Correction {
        &self.correction
    }

    /// The true Hamiltonian, where it is known.
    pub fn truth(&self) -> Option<&Arc<dyn Hamiltonian>> {
        self.truth.as_ref()
    }

    /// The numbers in one state.
    pub fn dim(&self) -> usize {
        self.model.weights.architecture.dim
    }

    /// Where there were data. A model that does not say is judged and drawn on `[−1, 1]`, with
    /// whole turns of its angles.
    pub fn region(&self) -> Region {
        self.model.details.region.clone().unwrap_or_else(|| {
            let mut region =
                Region::cube(self.dim(), 1.0).with_angles(&self.model.weights.architecture.angles);
            for &index in &region.periodic {
                (region.lower[index], region.upper[index]) = (-PI, PI);
            }
            region
        })
    }

    /// The model's unit of time: its step, or 0.1 for a corrected model that does not record one.
    pub fn usual_step(&self) -> f64 {
        if self.model.h > 0.0 { self.model.h } else { 0.1 }
    }

    /// The states at which errors are measured.
    pub fn measuring_points(&self) -> States {
        self.region().measuring_points(MEASURING_POINTS)
    }

    /// The sizes of the correction's terms, and the order that they suggest.
    pub fn order_choice(&self) -> &OrderChoice {
        self.choice.get_or_init(|| {
            // Fewer states for a large network, whose series are costly.
            let count =
                (20_000_000 / self.model.weights.values.len()).clamp(32, 64 * self.dim().min(4).pow(2));
            OrderChoice::new(&self.correction, &self.region().measuring_points(count))
        })
    }

    /// The number of the order that is asked for.
    pub fn order(&self, order: Order) -> Result<usize, Error> {
        Ok(match order {
            Order::Auto => self.order_choice().order,
            Order::Raw => self.model.scheme.map_or(1, Scheme::order),
            Order::Number(order) => self.correction.check(order).map(|()| order)?,
        })
    }

    /// A warning, if the terms of `order` have begun to grow.
    pub fn order_warning(&self, order: Order) -> Option<String> {
        let Order::Number(order) = order else { return None };
        let choice = self.order_choice();
        choice.has_growing_terms(order).then(|| {
            format!(
                "the terms of the correction have begun to grow by order {order}. Order {} is likely better",
                choice.order
            )
        })
    }

    /// The learned Hamiltonian at an order.
    pub fn hamiltonian(&self, order: Order) -> Result<Corrected, Error> {
        Ok(self.correction.at_order(self.order(order)?)?)
    }

    /// H and its field at many states: on a GPU, in f32, if `device` asks for one or the job gains
    /// from one. Models in f64 stay on the CPU.
    pub async fn evaluate_on(
        &self,
        device: Device,
        states: &States,
        order: Order,
    ) -> Result<Evaluation, Error> {
        let (number, weights) = (self.order(order)?, &self.model.weights);
        let is_wanted = weights.precision == Precision::F32
            && (device != Device::Auto || crate::device::evaluation_gains(weights, states.len(), number));
        if let Some(gpu) = device.open_if(is_wanted).await? {
            match crate::device::terms(&gpu, &self.model, states, number).await {
                Ok(terms) => return Ok(Evaluation::sum(terms)),
                Err(fault) if device != Device::Auto => return Err(fault.into()),
                Err(_) => {}
            }
        }
        Ok(self.hamiltonian(order)?.evaluate(states))
    }

    /// The terms of [`Correction::terms`]: on `gpu` if there is one that works, and else on the CPU.
    pub async fn terms_with(&self, gpu: Option<&Gpu>, states: &States, order: usize) -> Vec<Evaluation> {
        if let Some(gpu) = gpu
            && let Ok(terms) = crate::device::terms(gpu, &self.model, states, order).await
        {
            return terms;
        }
        self.correction.terms(states, order)
    }

    /// ε_H at an order, where the true H is known.
    pub fn energy_error(&self, order: Order) -> Result<Option<EnergyError>, Error> {
        let (learned, points) = (self.hamiltonian(order)?, self.measuring_points());
        let between = |truth: &Arc<dyn Hamiltonian>| {
            EnergyError::between(&learned.evaluate(&points).energies, &truth.evaluate(&points).energies)
        };
        Ok(self.truth.as_ref().map(between))
    }

    /// An integrator of `hamiltonian` that stops where this model had no data.
    pub fn integrator<'a>(&'a self, hamiltonian: &'a dyn Hamiltonian, tolerance: f64) -> Integrator<'a> {
        let integrator = Integrator::new(hamiltonian, tolerance);
        match &self.model.details.region {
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
        Ok(self.integrator(&self.hamiltonian(order)?, ROLLOUT_TOLERANCE).orbits(starts, &times)?)
    }

    /// The orbit of the training scheme on the modified Hamiltonian: every whole step in `duration`.
    pub fn discrete_rollout(&self, start: &[f64], duration: f64) -> Result<Orbit, Error> {
        self.check_start(start)?;
        let Some(scheme) = self.model.scheme else {
            return Err(Error::Conflict(
                "a corrected model has no scheme to step with. Integrate it instead".into(),
            ));
        };
        let steps = (count_steps(duration, self.model.h)? * (1.0 + 1e-9)) as usize;
        Ok(step_orbit(
            &self.correction.raw(),
            scheme,
            self.model.h,
            start,
            steps,
            self.model.details.region.as_ref(),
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
        let Some(region) = self.model.details.region.as_ref().filter(|region| !region.contains(start)) else {
            return Ok(());
        };
        let side =
            |(index, name)| format!("{name} from {:.3} to {:.3}", region.lower[index], region.upper[index]);
        let sides = names.iter().enumerate().map(side).collect::<Vec<_>>().join(", ");
        Err(Error::OutsideRegion(if region.is_box() { sides } else { format!("only part of {sides}") }))
    }
}
