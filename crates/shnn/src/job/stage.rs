//! One fit of a run: with a one-step scheme, or through the exact flow.

use crate::dataset::Dataset;
use crate::{Error, Learned, Model, RunSpec, Scheme, Settings, Solver, Source};
use shnn_model::{Details, Losses, TrainingInfo, Weights};
use shnn_train::{Algorithm, Fit, LostPairs, Plan, Training};
use shnn_verdict::Scales;
use std::f64::consts::PI;
use std::sync::Arc;

/// With a number of epochs, the midpoint fit that starts an exact one gets this share of them.
const STARTING_SHARE: usize = 4;
/// The pairs from which a motion's period is estimated.
const PROBES: usize = 500;

/// A model, with what its report needs to know of the fit.
#[derive(Clone)]
pub(super) struct Fitted {
    pub(super) learned: Arc<Learned>,
    /// Those of this run alone.
    pub(super) epochs: usize,
    pub(super) lost: LostPairs,
}

pub(super) struct Stage {
    pub(super) training: Training,
    scheme: Scheme,
    /// The training that it goes on from, and how many of those epochs were this run's.
    earlier: Option<TrainingInfo>,
    pub(super) epochs_before: usize,
}

impl Stage {
    /// The regression of a one-step scheme. For a run through the exact flow, that is its start.
    pub(super) fn regression(
        spec: &RunSpec,
        data: &Dataset,
        earlier: Option<TrainingInfo>,
        epochs_before: usize,
    ) -> Self {
        let (scheme, mut plans) = (spec.regression_scheme(), spec.plans.clone());
        if spec.scheme == Scheme::Exact {
            // A start need not be exact, so it gets no second, wider try.
            plans.dedup_by_key(|plan| Solver::from(plan.algorithm));
            plans.iter_mut().for_each(|plan| *plan = plan.with_epochs(|epochs| epochs / STARTING_SHARE));
        }
        Self {
            training: Training::new(data.problem(scheme, spec.is_noiseless), plans),
            scheme,
            earlier,
            epochs_before,
        }
    }

    /// The fit through the exact flow, from `start`, by the `solver` that made that.
    pub(super) fn exact(
        spec: &RunSpec,
        data: &Dataset,
        start: &Model,
        solver: Solver,
        epochs_before: usize,
    ) -> Self {
        let is_resumed = spec.plans[0].start.is_some();
        let guess = if start.scheme.is_some() {
            along_arcs(start.weights.clone(), data)
        } else {
            start.weights.clone()
        };
        let exact = |plan: &Plan| match plan.algorithm {
            Algorithm::Direct { search_below, .. } => {
                let algorithm = Algorithm::Direct { search_below, points: None };
                Plan { algorithm, guess: Some(guess.clone()), ..plan.clone() }
            }
            _ if is_resumed => plan.clone(),
            _ => plan
                .continued(0, Some(start.weights.clone()))
                .with_epochs(|epochs| epochs - epochs / STARTING_SHARE),
        };
        let plans =
            spec.plans.iter().filter(|plan| Solver::from(plan.algorithm) == solver).map(exact).collect();
        let training = Training::new(data.problem(Scheme::Exact, spec.is_noiseless), plans);
        Self { training, scheme: Scheme::Exact, earlier: start.details.training.clone(), epochs_before }
    }

    /// The best model so far, if there is one.
    pub(super) async fn best(
        &self,
        source: &Source,
        spec: &RunSpec,
        data: &Dataset,
    ) -> Result<Option<Fitted>, Error> {
        let Some(Fit { weights, losses, lost, algorithm, device, epochs, history }) =
            self.training.best().await?
        else {
            return Ok(None);
        };
        let settings = Settings {
            h: Some(data.h),
            scheme: Some(if spec.scheme == Scheme::Exact { spec.scheme } else { self.scheme }),
            solver: Some(algorithm.into()),
            samples: Some(data.all.pairs.len()),
            seed: Some(spec.seed()),
            ..spec.settings.clone()
        };
        let before = self.earlier.as_ref().map_or(0, |earlier| earlier.epochs);
        let later = |losses: &Losses| Losses { epoch: before.saturating_add(losses.epoch), ..*losses };
        let earlier_history = self.earlier.iter().flat_map(|earlier| earlier.history.iter().copied());
        let training = TrainingInfo {
            settings: serde_json::to_value(&settings).expect("settings have only string keys"),
            solver: Solver::from(algorithm).to_string(),
            device: device.into(),
            epochs: before.saturating_add(epochs),
            best: later(&losses),
            history: earlier_history.chain(history.iter().map(later)).collect(),
        };
        let details = Details {
            system: if let Source::System(system) = source { Some(system.to_string()) } else { None },
            formula: if let Source::Formula(formula, _) = source {
                Some(formula.text().into())
            } else {
                None
            },
            snapshots: source.truth().is_none().then(|| data.snapshots()),
            region: Some(data.region.clone()),
            training: Some(training),
            columns: source.roles().and_then(|roles| serde_json::to_value(roles).ok()),
            ..Details::default()
        };
        let learned = Learned::with_truth(
            Model { weights, scheme: self.scheme.one_step(), h: data.h, details },
            source.truth(),
        );
        Ok(Some(Fitted { learned: Arc::new(learned), epochs: self.epochs_before + epochs, lost }))
    }
}

/// The midpoint rule makes a motion `tan x / x` times too fast, where a step turns it by 2x. Undoing
/// that starts the exact fit at the slowest motion that joins the pairs, and not at an alias of it.
fn along_arcs(mut weights: Weights, data: &Dataset) -> Weights {
    let half_turn = PI * data.h / Scales::of_sample(&data.region, &data.all.thinned(PROBES)).period;
    weights.ends_mut()[2].iter_mut().for_each(|weight| *weight *= half_turn / half_turn.tan());
    weights
}
