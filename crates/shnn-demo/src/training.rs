//! The jobs of one setup, worked on in slices.

use crate::Setup;
use crate::models::{ModelSet, Origin};
use serde::Serialize;
use shnn::dynamics::Layout;
use shnn::figures::{ModelFacts, View};
use shnn::{
    Error, Event, Gpu, Job, Learned, Model, Phase, Progress, RunSpec, Scheme, Settings, Solver, Source,
    Trained,
};
use std::{rc::Rc, sync::Arc};
use web_time::Instant;

/// How far training has come, in the model that is reported.
#[derive(Debug, Clone, PartialEq, Serialize)]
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
    /// Whether every scheme has a finished fit. If its test is poor, an exact fit may still follow.
    pub fitted: bool,
    /// How often the finished fit has changed.
    pub revision: usize,
    /// Whether the report is ready.
    pub done: bool,
}

/// What the page needs to know of a [`RunSpec`].
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify), tsify(missing_as_null))]
pub struct Run {
    /// The last solver that may be tried.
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

impl Run {
    pub(crate) fn new(source: &Source, spec: &RunSpec) -> Self {
        let (&RunSpec { dim, h, scheme, is_instant, wants_gpu, .. }, has_truth) =
            (spec, source.truth().is_some());
        let solver = spec.solvers[spec.solvers.len() - 1];
        let facts = ModelFacts {
            dof: Layout::of(dim).dof,
            has_truth,
            has_history: true,
            has_snapshots: !has_truth,
            has_pairs: true,
        };
        Self {
            solver,
            scheme,
            h,
            dim,
            views: facts.views(),
            is_iterative: solver != Solver::Direct,
            is_instant,
            wants_gpu,
        }
    }
}

struct Fit {
    job: Job,
    progress: Option<Progress>,
    epochs: usize,
}

impl Fit {
    fn is_fitted(&self) -> bool {
        matches!(self.job.phase(), Phase::Test | Phase::Done)
    }
}

pub(crate) struct Training {
    source: Rc<Source>,
    /// Never empty. The first is the main one, and the only one that is tested.
    fits: Vec<Fit>,
    /// The schemes that wait for the main one's pairs, with the models that they take over from.
    waiting: Vec<(Settings, Option<Model>)>,
    gpu: Option<Gpu>,
    /// Each finished fit that the main job has had.
    revisions: Vec<Arc<Learned>>,
}

fn start(source: &Source, settings: &Settings, checkpoint: Option<Model>) -> Result<Fit, Error> {
    let job = match checkpoint {
        Some(model) => Job::take_over(source, settings, model),
        None => Job::new(source, settings),
    };
    Ok(Fit { job: job?, progress: None, epochs: 0 })
}

impl Training {
    pub(crate) fn new(setup: &Setup, tables: &[Vec<u8>], checkpoints: &[Vec<u8>]) -> Result<Self, Error> {
        let (source, mut waiting) = (Rc::new(setup.source(tables)?), Vec::new());
        for (index, settings) in setup.runs().into_iter().enumerate() {
            waiting.push((settings, checkpoints.get(index).map(|file| Model::from_bytes(file)).transpose()?));
        }
        let (settings, checkpoint) = waiting.remove(0);
        let fits = vec![start(&source, &settings, checkpoint)?];
        Ok(Self { source, fits, waiting, gpu: None, revisions: Vec::new() })
    }

    fn main(&self) -> &Job {
        &self.fits[0].job
    }

    pub(crate) fn run(&self) -> Run {
        Run::new(&self.source, self.main().spec())
    }

    pub(crate) fn use_gpu(&mut self, gpu: &Gpu) {
        self.fits[0].job.use_gpu(gpu);
        self.gpu = Some(gpu).cloned();
    }

    pub(crate) async fn checkpoints(&self) -> Vec<Vec<u8>> {
        let mut files = Vec::new();
        for fit in &self.fits {
            let Ok(best) = fit.job.best().await else { break };
            files.push(best.model().to_bytes());
        }
        files
    }

    fn start_waiting(&mut self) -> Result<(), Error> {
        for (settings, checkpoint) in std::mem::take(&mut self.waiting) {
            let mut fit = start(&self.source, &Settings { h: self.main().h(), ..settings }, checkpoint)?;
            fit.job.skip_test();
            fit.job.share_data(self.main());
            self.gpu.iter().for_each(|gpu| fit.job.use_gpu(gpu));
            self.fits.push(fit);
        }
        Ok(())
    }

    fn is_fitted(&self) -> bool {
        self.waiting.is_empty() && self.fits.iter().all(Fit::is_fitted)
    }

    pub(crate) async fn advance(&mut self, rounds: usize, seconds: f64) -> Result<Step, Error> {
        let (clock, was_fitted) = (Instant::now(), self.is_fitted());
        let fitting = self.fits.iter().filter(|fit| !fit.is_fitted());
        let goal = fitting.map(|fit| fit.epochs).min().unwrap_or(0).saturating_add(rounds);
        while self.is_fitted() == was_fitted && !self.step().done {
            // The test waits until every scheme can be drawn.
            let due = self.fits.iter_mut().filter(|fit| !fit.is_fitted() && fit.epochs < goal);
            let fit = match due.min_by_key(|fit| fit.epochs) {
                Some(fit) => fit,
                None if was_fitted => &mut self.fits[0],
                None => break,
            };
            if let Event::Epoch(progress) = fit.job.work_for(seconds - clock.elapsed().as_secs_f64()).await? {
                (fit.progress, fit.epochs) = (Some(progress), fit.epochs + 1);
            }
            if !matches!(self.main().phase(), Phase::Spacing | Phase::Data) {
                self.start_waiting()?;
            }
            if clock.elapsed().as_secs_f64() > seconds {
                break;
            }
        }
        let is_new =
            |learned: &Arc<Learned>| self.revisions.last().is_none_or(|last| !Arc::ptr_eq(last, learned));
        self.revisions.extend(self.main().finished().filter(is_new));
        Ok(self.step())
    }

    fn step(&self) -> Step {
        // Nothing can be shown until every scheme has weights.
        let has_weights =
            self.waiting.is_empty() && self.fits.iter().all(|fit| fit.progress.is_some() || fit.is_fitted());
        let (progress, fitted) = (self.fits[0].progress.filter(|_| has_weights), self.is_fitted());
        let phase = if self.fits[0].is_fitted() && !fitted { Phase::Fit } else { self.main().phase() };
        Step {
            phase,
            solver: progress.map_or("", |progress| progress.solver).into(),
            device: progress.map_or("", |progress| progress.device).into(),
            epoch: progress.map_or(0, |progress| progress.losses.epoch),
            train_loss: progress.map(|progress| progress.losses.train),
            test_loss: progress.map(|progress| progress.losses.test),
            fraction: progress.and_then(|progress| progress.fraction),
            fitted,
            revision: self.revisions.len(),
            done: phase == Phase::Done,
        }
    }

    /// The best models so far.
    pub(crate) async fn models(&self) -> Result<ModelSet, Error> {
        let mut models = Vec::new();
        for Fit { job, .. } in self.fits.iter().rev() {
            let learned = match job.finished() {
                Some(learned) => learned,
                None => job.best().await?.into(),
            };
            models.push(learned);
        }
        let origin = Origin::new(
            self.source.clone(),
            self.main().spec().settings.clone(),
            Some(self.main().sample_of_pairs()),
        );
        Ok(ModelSet::new(models, Some(origin), self.is_fitted()))
    }

    /// The main model with its verdict and its report, and the same model as it was shown.
    pub(crate) async fn result(&self) -> Result<(Trained, Option<Arc<Learned>>), Error> {
        Ok((self.main().result().await?, self.main().finished()))
    }
}
