//! A small fit by `direct`, for choices and estimates that need several.

use crate::{Error, Learned, Model, RunSpec, Scheme, Settings, Solver, Source};
use shnn_model::{Details, Weights};
use shnn_train::{Plan, Problem, Training};

/// The most pairs of a quick fit.
pub(crate) const PAIRS: usize = 2_500;
/// Units for each coordinate.
const UNITS: usize = 100;
const MOST_UNITS: usize = 400;

impl RunSpec {
    /// The quick counterpart of this run.
    pub(crate) fn quick(&self, source: &Source) -> Result<Self, Error> {
        let settings = Settings {
            solver: Some(Solver::Direct),
            width: Some((UNITS * self.dim).min(MOST_UNITS)),
            samples: Some(PAIRS),
            scheme: Some(self.scheme),
            raw_angles: self.angles.is_empty(),
            angles: self.settings.angles.clone(),
            noise: self.settings.noise,
            seed: self.settings.seed,
            ..Settings::default()
        };
        Self::new(source, &settings)
    }

    /// The scheme of a fit that must be one regression.
    pub(crate) fn regression_scheme(&self) -> Scheme {
        self.scheme.one_step().unwrap_or_default()
    }

    /// Fits pairs that are `h` apart, and keeps nothing but the network and its region. A problem
    /// through the flow needs a `guess`.
    pub(crate) async fn fit_plainly(
        &self,
        problem: Problem,
        h: f64,
        guess: Option<&Weights>,
    ) -> Result<Learned, Error> {
        let scheme = problem.flow.is_none().then(|| self.regression_scheme());
        let details = Details { region: Some(problem.region.clone()), ..Details::default() };
        let plans = self.plans.iter().map(|plan| Plan { guess: guess.cloned(), ..plan.clone() }).collect();
        let training = Training::new(problem, plans);
        training.run(None).await?;
        let weights = training.best().await?.ok_or(Error::NotStarted)?.weights;
        Ok(Learned::with_truth(Model { weights, scheme, h, details }, None))
    }
}
