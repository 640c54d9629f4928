//! A training run that can be watched, paused and stopped.

mod run;
mod stage;
mod stopwatch;

pub(crate) use stopwatch::Stopwatch;

use crate::{Error, Gpu, Learned, Model, Pairs, Report, RunSpec, Settings, Source};
use futures_lite::{FutureExt, future};
use run::Run;
use serde::{Deserialize, Serialize};
use shnn_dynamics::pace;
use shnn_model::Losses;
use std::rc::Rc;
use std::sync::Arc;
use std::task::Poll;

/// The training pairs that a job keeps for figures.
const SHOWN_PAIRS: usize = 400;

/// A model, and the summary of its training.
pub struct Trained {
    /// The model.
    pub learned: Learned,
    /// The summary.
    pub report: Report,
}

/// Trains to the end. For progress, pausing or stopping, use a [`Job`].
pub fn train(source: &Source, settings: &Settings) -> Result<Trained, Error> {
    Job::new(source, settings)?.run()
}

/// What a job is doing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
pub enum Phase {
    /// Choosing how far apart a recording's pairs are, by a few quick fits.
    Spacing,
    /// Simulating or splitting the pairs.
    Data,
    /// Fitting with a one-step scheme.
    Fit,
    /// Fitting through the exact flow.
    ExactFit,
    /// Testing the fit by prediction. An exact fit may still follow.
    Test,
    /// Nothing more.
    Done,
}

/// An epoch of a training run.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// The solver at work.
    pub solver: &'static str,
    /// Where it is working.
    pub device: &'static str,
    /// The latest losses.
    #[serde(flatten)]
    pub losses: Losses,
    /// The share of the work or of the time limit that is used, where either is known.
    pub fraction: Option<f64>,
    /// The solvers' time so far. Pauses do not count.
    pub seconds: f64,
}

/// What a slice of work came to.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Event {
    /// An epoch has ended.
    Epoch(Progress),
    /// The time was up, or another [`Phase`] has begun.
    Busy,
    /// The job has ended.
    Done,
}

/// Why a run ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    /// The solver ran its epochs, or the held-out loss stopped falling.
    Finished,
    /// The time was up.
    TimeLimit,
    /// The caller asked for the result early.
    Stopped,
}

/// A training run. It works only inside [`Job::next`] and [`Job::work_for`], so a caller pauses it by
/// not calling them, and cancels it by dropping it.
pub struct Job {
    run: Rc<Run>,
    spec: RunSpec,
    /// What is left to do, or how it ended.
    work: Result<future::BoxedLocal<Result<(), Error>>, Result<(), Error>>,
}

impl Job {
    /// Prepares to train from random weights.
    pub fn new(source: &Source, settings: &Settings) -> Result<Self, Error> {
        Self::prepare(source, settings, None, 0)
    }

    /// Prepares to go on from the weights of `model`, with its settings where these are silent.
    pub fn resume(source: &Source, settings: &Settings, model: Model) -> Result<Self, Error> {
        Self::prepare(source, &settings.resuming(source, &model)?, Some(model), 0)
    }

    /// Prepares to do the rest of a run of `settings` whose device was lost, from its best `model`.
    pub fn take_over(source: &Source, settings: &Settings, model: Model) -> Result<Self, Error> {
        let settings = settings.after_losing_device(&model)?.resuming(source, &model)?;
        let done = model.details.training.as_ref().map_or(0, |training| training.epochs);
        Self::prepare(source, &settings, Some(model), done)
    }

    fn prepare(
        source: &Source,
        settings: &Settings,
        resumed: Option<Model>,
        epochs_before: usize,
    ) -> Result<Self, Error> {
        let source = source.observed(settings)?;
        let spec =
            RunSpec::starting_from(&source, settings, resumed.as_ref().map(|model| model.weights.clone()))?;
        let run = Rc::new(Run::new(source.into_owned(), spec.clone(), resumed, epochs_before));
        let shared = run.clone();
        let mut job = Self { run, spec, work: Ok(async move { shared.work().await }.boxed_local()) };
        // A browser starts its GPU asynchronously, so there the caller does it.
        if cfg!(not(target_arch = "wasm32"))
            && let Some(gpu) = pace::finish(settings.device.unwrap_or_default().open_if(job.wants_gpu()))?
        {
            job.use_gpu(&gpu);
        }
        Ok(job)
    }

    /// What the settings came to.
    pub fn spec(&self) -> &RunSpec {
        &self.spec
    }

    /// [`RunSpec::wants_gpu`].
    pub fn wants_gpu(&self) -> bool {
        self.spec.wants_gpu
    }

    /// Trains on `gpu`. Call it before the first event.
    pub fn use_gpu(&mut self, gpu: &Gpu) {
        self.run.gpu.replace(Some(crate::device::engine(gpu)));
    }

    /// Tests the model on `data`, and keeps none of the source back for that. Call it before the first event.
    pub fn test_on(&mut self, data: Source) -> Result<(), Error> {
        crate::judge::check_dimensions(&data, self.spec.dim)?;
        self.run.test_data.replace(Some(Rc::new(data)));
        Ok(())
    }

    /// Ends with the fit, for a model that is only a draft or one of many. Call it before the first event.
    pub fn skip_test(&mut self) {
        self.run.is_tested.set(false);
    }

    /// Takes the pairs of `other`, if it has made as many as this job would. The two must have one
    /// source, and settings that differ only in the scheme. Call it before the first event.
    pub fn share_data(&mut self, other: &Self) {
        if let Some(data) = other.run.data.get().filter(|_| other.spec.samples == self.spec.samples) {
            self.run.data.get_or_init(|| data.clone());
        }
    }

    /// What it is doing.
    pub fn phase(&self) -> Phase {
        self.run.phase.get()
    }

    /// The time between snapshots, once that is settled.
    pub fn h(&self) -> Option<f64> {
        self.run.data.get().map(|data| data.h).or(self.spec.h)
    }

    /// Some of the training pairs, or none before they are made.
    pub fn sample_of_pairs(&self) -> Pairs {
        let none = crate::States::zeros(self.spec.dim, 0);
        let shown = self.run.data.get().map(|data| data.train.thinned(SHOWN_PAIRS));
        let (starts, ends) = shown.map_or((none.clone(), none), |pairs| (pairs.starts, pairs.ends));
        Pairs { h: self.h().unwrap_or_default(), starts, ends }
    }

    /// Works until an epoch has ended, another phase has begun, or about `seconds` have passed.
    ///
    /// If a GPU fails, the automatic device, and any in a browser, goes on on the CPU. A named one
    /// gives an error, and [`Self::best`] still has the best weights.
    pub async fn work_for(&mut self, seconds: f64) -> Result<Event, Error> {
        let (run, work) = (&self.run, &mut self.work);
        let (_running, phase) = (run.stopwatch.start(), run.phase.get());
        let deadline = run.stopwatch.seconds() + seconds;
        future::poll_fn(|context| {
            if let Ok(rest) = work
                && let Poll::Ready(ended) = rest.poll(context)
            {
                *work = Err(ended);
            }
            match (&*work, run.take_progress()) {
                (_, Some(progress)) => Poll::Ready(Ok(Event::Epoch(progress))),
                (Err(ended), _) => Poll::Ready(ended.clone().map(|()| Event::Done)),
                _ if run.phase.get() != phase || run.stopwatch.seconds() > deadline => {
                    Poll::Ready(Ok(Event::Busy))
                }
                _ => Poll::Pending,
            }
        })
        .await
    }

    /// Works until the next epoch has ended. `None` means that the job has.
    pub async fn next(&mut self) -> Result<Option<Progress>, Error> {
        loop {
            match self.work_for(f64::INFINITY).await? {
                Event::Epoch(progress) => return Ok(Some(progress)),
                Event::Done => return Ok(None),
                Event::Busy => {}
            }
        }
    }

    /// Trains to the end.
    pub fn run(mut self) -> Result<Trained, Error> {
        pace::finish(async {
            while self.next().await?.is_some() {}
            self.result().await
        })
    }

    /// The best model so far, without the cost of measuring it. Training can go on afterwards.
    pub async fn best(&self) -> Result<Learned, Error> {
        Ok(Arc::unwrap_or_clone(self.run.best().await?.learned))
    }

    /// From the phase [`Phase::Test`] on, the very model that is tested. What is worked out from it is shared.
    pub fn finished(&self) -> Option<Arc<Learned>> {
        self.run.finished().map(|fitted| fitted.learned)
    }

    /// The best model so far, with its report. That costs nothing once the job has ended. Before, it
    /// takes a test, and training can go on afterwards.
    pub async fn result(&self) -> Result<Trained, Error> {
        self.run.result().await
    }
}
