//! Everything that `shnn eval` reports.

use crate::{Error, Hamiltonian, Learned, Order, Scheme, Source, States, Verdict, output_times};
use serde::Serialize;
use shnn_analysis::{EnergyError, RolloutError, energy_drift};
use shnn_dynamics::{Evaluation, Integrator, Orbit, pace};

/// The paper's number of orbits.
const ORBITS: usize = 50;
/// The orbits last two of the verdict's periods or, without a verdict, this many training steps.
const STEPS: f64 = 50.0;
const ROWS: f64 = 25.0;
const TRUTH_TOLERANCE: f64 = 1e-11;

/// How good a model is.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Assessment {
    /// How far orbits stray within four periods, on average, as a share of their amplitude.
    pub prediction_error: Option<f64>,
    /// The same in full, with its causes. `None` if there is nothing to test the model on.
    pub verdict: Option<Verdict>,
    /// The loss on the training pairs, if the model records it.
    pub train_loss: Option<f64>,
    /// The loss on the held-out pairs, if the model records it.
    pub test_loss: Option<f64>,
    /// The order that was measured.
    pub order: usize,
    /// The mean error of H at that order, where the true H is known.
    pub eps_h: Option<f64>,
    /// The estimated error from cutting the series at that order. It needs no true H.
    pub truncation_error: Option<f64>,
    /// Each distinct order.
    pub orders: Vec<OrderRow>,
    /// Orbits at the measured order. `None` if too few stay where there were data.
    pub rollouts: Option<Rollouts>,
}

/// One order of correction.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct OrderRow {
    /// The order.
    pub order: usize,
    /// The mean size of the last term that it takes. `None` for the network itself.
    pub last_term: Option<f64>,
    /// ε_H with its quartiles, where the true H is known.
    pub eps_h: Option<EnergyError>,
}

/// Measures over a set of orbits.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Rollouts {
    /// The number of orbits.
    pub orbits: usize,
    /// How long they were followed.
    pub duration: f64,
    /// The mean over the orbits of the largest change of the true H, or else of the learned one.
    pub energy_drift: f64,
    /// The mean squared distance from the true orbits at the end.
    pub error: Option<f64>,
    /// The standard error of that mean.
    pub standard_error: Option<f64>,
}

impl Learned {
    /// ε_H at every order from 1 to `highest`, for the price of that one.
    pub fn energy_errors(&self, highest: usize) -> Result<Option<Vec<EnergyError>>, Error> {
        self.correction().check(highest)?;
        let (Some(truth), points) = (self.truth(), self.measuring_points()) else { return Ok(None) };
        let (truth, mut sum) =
            (truth.evaluate(&points).energies, Evaluation::zeros(self.dim(), points.len()));
        let add = |term: &Evaluation| {
            sum.add(term);
            EnergyError::between(&sum.energies, &truth)
        };
        Ok(Some(self.correction().terms(&points, highest).iter().map(add).collect()))
    }

    /// Up to `count` orbits from the measuring region that stay where there were data: true ones
    /// if the true H is known, and else those of the raw network.
    pub fn staying_orbits(&self, count: usize, times: &[f64]) -> Result<Vec<Orbit>, Error> {
        let (region, raw) = (self.region(), self.correction().raw());
        let integrator = match self.truth() {
            Some(truth) => Integrator::new(&**truth, TRUTH_TOLERANCE),
            None => Integrator::new(&raw, 1e-4),
        };
        let (integrator, candidates) = (integrator.within(&region), region.measuring_points(20 * count));
        let mut orbits = Vec::new();
        for part in candidates.values().chunks(2 * count * self.dim()) {
            let found = integrator.orbits(&States::new(self.dim(), part.to_vec()), times)?;
            orbits.extend(found.into_iter().filter(|orbit| !orbit.left_region));
            if orbits.len() >= count {
                break;
            }
        }
        orbits.truncate(count);
        Ok(orbits)
    }

    /// The orbits of `hamiltonian` from the starts of `others`.
    pub fn orbits_beside(
        &self,
        hamiltonian: &dyn Hamiltonian,
        others: &[Orbit],
        times: &[f64],
    ) -> Result<Vec<Orbit>, Error> {
        let starts =
            States::new(self.dim(), others.iter().flat_map(|orbit| orbit.states.row(0)).copied().collect());
        // A rough model gains nothing from exact orbits, and a large one would take long over them.
        let misfit = self.model().details.training.as_ref().map_or(0.0, |training| training.best.test.sqrt());
        let tolerance = (1e-3 * misfit).clamp(crate::rollouts::ROLLOUT_TOLERANCE, 1e-6);
        Ok(self.integrator(hamiltonian, tolerance).orbits(&starts, times)?)
    }

    /// Measures the model at `order`.
    pub fn assess(&self, order: Order) -> Result<Assessment, Error> {
        self.assess_on(order, None)
    }

    /// The same, with its verdict from `data` if there are any.
    pub fn assess_on(&self, order: Order, data: Option<&Source>) -> Result<Assessment, Error> {
        let verdict = pace::finish(self.judge(order, data))?;
        let duration =
            verdict.as_ref().map_or(STEPS * self.usual_step(), |verdict| 0.5 * verdict.prediction.span);
        let (number, choice, model) = (self.order(order)?, self.order_choice(), self.model());
        let highest = self.correction().highest_order();
        let (errors, stride) = (self.energy_errors(highest)?, model.scheme.map_or(1, Scheme::order));
        let error_at = |order: usize| errors.as_ref().map(|errors| errors[order - 1]);
        let row = |order: usize| OrderRow {
            order,
            last_term: (order > stride).then(|| choice.sizes[order - stride]),
            eps_h: error_at(order),
        };
        let first_left_out = choice.sizes.get(number.next_multiple_of(stride)).copied();
        let best = model.details.training.as_ref().map(|training| training.best);
        Ok(Assessment {
            prediction_error: verdict.as_ref().map(|verdict| verdict.prediction.mean),
            verdict,
            train_loss: best.map(|losses| losses.train),
            test_loss: best.map(|losses| losses.test),
            order: number,
            eps_h: error_at(number).map(|error| error.mean),
            truncation_error: match number.cmp(&choice.order) {
                std::cmp::Ordering::Equal => choice.truncation_error(),
                _ => first_left_out.or(choice.sizes.get(highest - stride).copied()),
            },
            orders: (stride..=highest).step_by(stride).map(row).collect(),
            rollouts: self.measure_rollouts(&self.hamiltonian(order)?, duration)?,
        })
    }

    fn measure_rollouts(&self, learned: &dyn Hamiltonian, duration: f64) -> Result<Option<Rollouts>, Error> {
        let times = output_times(duration, duration / ROWS)?;
        let references = self.staying_orbits(ORBITS, &times)?;
        if references.len() < 2 {
            return Ok(None);
        }
        let orbits = self.orbits_beside(learned, &references, &times)?;
        let error = self.truth().map(|_| RolloutError::between(&orbits, &references, &times));
        let error = error.filter(|error| error.times.len() == times.len());
        Ok(Some(Rollouts {
            orbits: error.as_ref().map_or(orbits.len(), |error| error.orbits),
            duration,
            energy_drift: energy_drift(self.truth().map_or(learned, |truth| &**truth), &orbits),
            error: error.as_ref().and_then(|error| error.mean.last().copied()),
            standard_error: error.as_ref().and_then(|error| error.standard_error.last().copied()),
        }))
    }
}
