//! Baking: one more regression, of a plain network to the corrected field.

use crate::job::Stopwatch;
use crate::plans::Planner;
use crate::{Error, Hamiltonian, Learned, Model, Order, Settings, Solver};
use shnn_analysis::OrderError;
use shnn_dynamics::{Stream, pace};
use shnn_loss::Regression;
use shnn_model::{Details, Precision};
use shnn_train::{Problem, Training};

/// An iterative fit starts next to its answer, so it needs little time.
const DEFAULT_TIME_LIMIT: f64 = 20.0;

impl Learned {
    /// A plain network for the corrected H, which then costs one evaluation.
    pub fn bake(&self, order: Order, time_limit: Option<f64>) -> Result<Self, Error> {
        let model = self.model();
        match model.scheme {
            None => return Err(OrderError::AlreadyExact.into()),
            Some(scheme) if !scheme.is_symplectic() => return Err(OrderError::NotSymplectic.into()),
            Some(_) => {}
        }
        let (corrected, region, shape) =
            (self.hamiltonian(order)?, self.region(), &model.weights.architecture);
        // Frozen units that fit the modified H fit the true one as well. Random ones do in the plane.
        let is_frozen = shape.widths.len() == 1 && model.weights.precision == Precision::F64;
        let start = (is_frozen || self.dim() > 2).then(|| model.weights.clone());
        let solver = (is_frozen || self.dim() == 2).then_some(Solver::Direct);
        let settings =
            Settings { solver, time_limit: time_limit.or(Some(DEFAULT_TIME_LIMIT)), ..Settings::default() };
        settings.check()?;
        let planner = Planner {
            settings: &settings,
            dim: self.dim(),
            h: model.h,
            angles: shape.angles.clone(),
            is_built_in: false,
            is_noiseless: false,
            start,
        };

        let points = region.sample(planner.samples(), &mut Stream::States.rng(0));
        let fields = corrected.evaluate(&points).fields;
        let (all, held_out) = (Regression::from_fields(points, fields), planner.samples() / 5);
        let problem = Problem {
            train: all.slice(held_out..all.len()),
            held_out: all.first(held_out),
            region,
            flow: None,
        };
        let (training, stopwatch) = (Training::new(problem, planner.plans()?), Stopwatch::default());
        let fit = pace::finish(async {
            let _running = stopwatch.start();
            stopwatch.limit(planner.time_limit(), &training, training.run(None)).await.transpose()?;
            training.best().await?.ok_or(Error::NotStarted)
        })?;

        let details =
            Details { baked_order: Some(self.order(order)?), snapshots: None, ..model.details.clone() };
        Ok(Self::with_truth(
            Model { weights: fit.weights, scheme: None, h: model.h, details },
            self.truth().cloned(),
        ))
    }
}
