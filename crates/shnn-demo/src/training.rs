//! The jobs of one setup, worked on in slices.

use crate::Setup;
use crate::models::{ModelSet, Origin};
use serde::Serialize;
use shnn::dynamics::Layout;
use shnn::figures::{ModelFacts, View};
use shnn::{Error, Gpu, Job, Model, Progress, Report, Scheme, Settings, Solver, Source};
use std::sync::Arc;
use web_time::Instant;

/// What a run is doing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
pub enum Phase {
    /// Choosing the time between a recording's snapshots.
    Spacing,
    /// Making the pairs.
    #[default]
    Data,
    /// Fitting the weights.
    Fit,
    /// Testing the finished model by what it predicts.
    Test,
}

/// How far training has come, in the model that is reported.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify), tsify(missing_as_null))]
pub struct Step {
    /// What the run is doing.
    pub phase: Phase,
    /// The solver at work. Empty until it has begun.
    pub solver: String,
    /// Where it is working.
    pub device: String,
    /// Its updates so far.
    pub epoch: usize,
    /// The latest loss on the training pairs.
    pub train_loss: Option<f64>,
    /// The latest loss on the held-out pairs.
    pub test_loss: Option<f64>,
    /// The share of the work that is done, where that is known.
    pub fraction: Option<f64>,
    /// Whether the weights are final, with every scheme.
    pub fitted: bool,
    /// Whether the report is ready too.
    pub done: bool,
}

/// A run with its automatic choices made.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify), tsify(missing_as_null))]
pub struct Run {
    /// The solver that may take longest.
    pub solver: Solver,
    /// The scheme of the main model.
    #[cfg_attr(feature = "typescript", tsify(type = r#"NonNullable<Settings["scheme"]>"#))]
    pub scheme: Scheme,
    /// The time between snapshots, unless it is yet to be chosen.
    pub h: Option<f64>,
    /// The numbers in one state.
    pub dim: usize,
    /// The views that will suit its models.
    pub views: Vec<View>,
    /// Whether it has epochs to watch.
    pub is_iterative: bool,
    /// Whether it is over before a reader could watch it.
    pub is_instant: bool,
    /// Whether it asks for a GPU, or leaves the choice and would gain from one.
    pub wants_gpu: bool,
}

struct Fit {
    job: Job,
    progress: Option<Progress>,
    calls: usize,
    is_done: bool,
}

pub(crate) struct Training {
    source: Source,
    settings: Settings,
    /// Never empty. The last is the main one.
    fits: Vec<Fit>,
}

impl Training {
    pub(crate) fn new(setup: &Setup, tables: &[Vec<u8>], checkpoints: &[Vec<u8>]) -> Result<Self, Error> {
        let source = setup.source(tables)?;
        let h = Some(source.h(&setup.settings)?);
        let start = |(index, settings): (usize, Settings)| {
            let settings = Settings { h, ..settings };
            let job = match checkpoints.get(index) {
                Some(file) => Job::take_over(&source, &settings, Model::from_bytes(file)?),
                None => Job::new(&source, &settings),
            };
            Ok(Fit { job: job?, progress: None, calls: 0, is_done: false })
        };
        let fits = setup.runs().into_iter().enumerate().map(start).collect::<Result<_, Error>>()?;
        Ok(Self { source, settings: setup.settings.clone(), fits })
    }

    fn main(&self) -> &Fit {
        &self.fits[self.fits.len() - 1]
    }

    pub(crate) fn run(&self) -> Run {
        let Settings { solver, layers, epochs, learning_rate, .. } = self.settings;
        let (dim, has_truth) = (self.source.dim(), self.source.truth().is_some());
        let implies_direct = dim == 2
            && layers.is_none_or(|layers| layers == 1)
            && epochs.is_none()
            && learning_rate.is_none();
        let solver = match solver.unwrap_or_default() {
            Solver::Auto if implies_direct => Solver::Direct,
            Solver::Auto => Solver::Lm,
            solver => solver,
        };
        let facts = ModelFacts {
            dof: Layout::of(dim).dof,
            has_truth,
            has_history: true,
            has_snapshots: !has_truth,
            has_pairs: true,
        };
        Run {
            solver,
            scheme: self.settings.scheme.unwrap_or_default(),
            h: Some(self.main().job.sample_of_pairs().h),
            dim,
            views: facts.views(),
            is_iterative: solver != Solver::Direct,
            is_instant: solver == Solver::Direct && dim == 2,
            wants_gpu: self.fits.iter().any(|fit| fit.job.wants_gpu()),
        }
    }

    pub(crate) fn use_gpu(&mut self, gpu: &Gpu) {
        self.fits.iter_mut().for_each(|fit| fit.job.use_gpu(gpu));
    }

    pub(crate) async fn checkpoints(&self) -> Vec<Vec<u8>> {
        let mut files = Vec::new();
        for fit in &self.fits {
            let Ok(best) = fit.job.best().await else { break };
            files.push(best.model().to_bytes());
        }
        files
    }

    pub(crate) async fn advance(&mut self, rounds: usize, seconds: f64) -> Result<Step, Error> {
        let clock = Instant::now();
        let unfinished = self.fits.iter().filter(|fit| !fit.is_done);
        let goal = unfinished.map(|fit| fit.calls).min().unwrap_or(0).saturating_add(rounds);
        while let Some(fit) =
            self.fits.iter_mut().filter(|fit| !fit.is_done && fit.calls < goal).min_by_key(|fit| fit.calls)
        {
            let progress = fit.job.next().await?;
            (fit.calls, fit.is_done, fit.progress) =
                (fit.calls + 1, progress.is_none(), progress.or(fit.progress));
            if clock.elapsed().as_secs_f64() > seconds {
                break;
            }
        }
        let done = self.fits.iter().all(|fit| fit.is_done);
        let Some(progress) = self.main().progress else { return Ok(Step::default()) };
        Ok(Step {
            phase: if done { Phase::Test } else { Phase::Fit },
            solver: progress.solver.into(),
            device: progress.device.into(),
            epoch: progress.losses.epoch,
            train_loss: Some(progress.losses.train),
            test_loss: Some(progress.losses.test),
            fraction: progress.fraction,
            fitted: done,
            done,
        })
    }

    pub(crate) fn origin(&self) -> Origin {
        Origin { settings: self.settings.clone(), pairs: self.main().job.sample_of_pairs().clone() }
    }

    /// The best models so far.
    pub(crate) async fn models(&self) -> Result<ModelSet, Error> {
        let mut models = Vec::new();
        for fit in &self.fits {
            models.push(Arc::new(fit.job.best().await?));
        }
        Ok(ModelSet::new(models, Some(self.origin()), self.fits.iter().all(|fit| fit.is_done)))
    }

    pub(crate) async fn report(&self) -> Result<Report, Error> {
        Ok(self.main().job.result().await?.report)
    }
}
