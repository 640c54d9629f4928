use crate::{Device, Error, Gpu, Hamiltonian, Model, Order, Region, Scheme, Source, States, Verdict};
use shnn_analysis::{Corrected, Correction, EnergyError, OrderChoice};
use shnn_data::Roles;
use shnn_dynamics::{Evaluation, pace};
use shnn_model::Precision;
use std::f64::consts::PI;
use std::sync::{Arc, OnceLock};

/// The states at which ε_H is measured, as in the paper.
const MEASURING_POINTS: usize = 2_000;

/// A model, ready to be read: corrected by default.
#[derive(Clone)]
pub struct Learned {
    model: Model,
    correction: Correction,
    truth: Option<Arc<dyn Hamiltonian>>,
    choice: OnceLock<OrderChoice>,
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
        pace::finish(self.order_choice_paced())
    }

    /// [`Self::order_choice`], with [pauses](pace). It is worked out once.
    pub async fn order_choice_paced(&self) -> &OrderChoice {
        if let Some(choice) = self.choice.get() {
            return choice;
        }
        // Fewer states for a large network, whose series are costly.
        let count = (20_000_000 / self.model.weights.values.len()).clamp(32, 64 * self.dim().min(4).pow(2));
        let choice = OrderChoice::new_paced(&self.correction, &self.region().measuring_points(count)).await;
        self.choice.get_or_init(|| choice)
    }

    /// The scheme in its loss.
    pub fn scheme(&self) -> Scheme {
        self.model.scheme.unwrap_or(Scheme::Exact)
    }

    /// The verdict that the model keeps from the end of its training.
    pub fn verdict(&self) -> Option<Verdict> {
        serde_json::from_value(self.model.details.verdict.clone()?).ok()
    }

    /// How to read more tables of the kind that it learned from.
    pub fn roles(&self) -> Roles {
        self.model
            .details
            .columns
            .clone()
            .and_then(|roles| serde_json::from_value(roles).ok())
            .unwrap_or_default()
    }

    /// The positions that it takes as angles, by their standard names.
    pub fn angle_names(&self) -> Vec<String> {
        crate::source::angle_names(&self.model.weights.architecture.angles)
    }

    pub(crate) fn with_verdict(&self, verdict: &Verdict) -> Self {
        let mut learned = self.clone();
        learned.model.details.verdict = serde_json::to_value(verdict).ok();
        learned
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
        pace::finish(self.energy_error_paced(order))
    }

    /// [`Self::energy_error`], with [pauses](pace).
    pub async fn energy_error_paced(&self, order: Order) -> Result<Option<EnergyError>, Error> {
        let Some(truth) = &self.truth else { return self.order(order).map(|_| None) };
        let points = self.measuring_points();
        let learned = self.evaluate_paced(&points, order).await?;
        Ok(Some(EnergyError::between(&learned.energies, &truth.evaluate(&points).energies)))
    }

    /// H and its field at `states`, with [pauses](pace).
    pub async fn evaluate_paced(&self, states: &States, order: Order) -> Result<Evaluation, Error> {
        if order == Order::Auto {
            self.order_choice_paced().await;
        }
        Ok(Evaluation::sum(self.correction.terms_paced(states, self.order(order)?).await))
    }
}
