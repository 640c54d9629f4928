//! The phases of a job, in order. Whoever polls [`Run::work`] reads the rest between its pauses.

use super::stage::{Fitted, Stage};
use super::{Ending, Phase, Progress, Stopwatch, Trained};
use crate::dataset::Dataset;
use crate::resume::recorded_settings;
use crate::{
    Cause, Device, Error, Model, Order, Report, RunSpec, Scheme, Settings, Solver, Source, Verdict, Warning,
};
use shnn_data::Tally;
use shnn_dynamics::pace;
use shnn_train::{Accelerator, Engine};
use std::cell::{Cell, OnceCell, RefCell};
use std::pin::pin;
use std::rc::Rc;
use std::sync::Arc;

/// Under a time limit, a midpoint fit that an exact one may follow is first looked at after this share of it.
const FIRST_LOOK: f64 = 0.1;
/// Before this many seconds, a series' terms are mostly the errors of a half-trained network.
const EARLIEST_LOOK: f64 = 4.0;
/// A truncation error of this share of H's spread puts orbits 5% out of phase within four periods.
const POOR_TRUNCATION: f64 = 2e-3;

/// A model that has been measured.
#[derive(Clone)]
struct Tested {
    fitted: Fitted,
    verdict: Verdict,
    eps_h: Option<f64>,
}

pub(super) struct Run {
    source: Source,
    /// Made again once a recording's spacing is known.
    spec: RefCell<Rc<RunSpec>>,
    resumed: Option<Model>,
    /// Those of the run that this one took over.
    epochs_before: usize,
    pub(super) gpu: RefCell<Option<Rc<dyn Engine>>>,
    pub(super) test_data: RefCell<Option<Rc<Source>>>,
    pub(super) is_tested: Cell<bool>,
    pub(super) stopwatch: Stopwatch,
    pub(super) phase: Cell<Phase>,
    pub(super) data: OnceCell<Rc<Dataset>>,
    /// The fit that is under way, and when it began.
    stage: RefCell<Option<(Rc<Stage>, f64)>>,
    /// The time of the fits that have ended.
    seconds: Cell<f64>,
    ending: Cell<Ending>,
    fitted: RefCell<Option<Fitted>>,
    tested: RefCell<Option<Tested>>,
    warnings: RefCell<Vec<Warning>>,
}

impl Run {
    pub(super) fn new(source: Source, spec: RunSpec, resumed: Option<Model>, epochs_before: usize) -> Self {
        Self {
            phase: if spec.h.is_none() { Phase::Spacing } else { Phase::Data }.into(),
            warnings: spec.warnings.clone().into(),
            spec: Rc::new(spec).into(),
            source,
            resumed,
            epochs_before,
            gpu: None.into(),
            test_data: None.into(),
            is_tested: true.into(),
            stopwatch: Stopwatch::default(),
            data: OnceCell::new(),
            stage: None.into(),
            seconds: 0.0.into(),
            ending: Ending::Finished.into(),
            fitted: None.into(),
            tested: None.into(),
        }
    }

    fn spec(&self) -> Rc<RunSpec> {
        self.spec.borrow().clone()
    }

    async fn begin(&self, phase: Phase) {
        self.phase.set(phase);
        pace::pause().await;
    }

    pub(super) async fn work(&self) -> Result<(), Error> {
        let data = self.make_data().await?;
        let spec = self.spec();
        match self.resumed.as_ref().filter(|_| spec.scheme == Scheme::Exact) {
            Some(start) => self.fit_exactly(data, start, spec.solvers[0], self.epochs_before).await?,
            None => {
                let earlier = self.resumed.as_ref().and_then(|model| model.details.training.clone());
                let stage = Stage::regression(&spec, data, earlier, self.epochs_before);
                let (midpoint, is_cut_short) = self.fit(data, stage, Phase::Fit).await?;
                if spec.scheme == Scheme::Exact
                    || is_cut_short
                    || self.is_poor_for_its_step(data, &midpoint).await?
                {
                    let model = midpoint.learned.model();
                    self.fit_exactly(
                        data,
                        model,
                        recorded_settings(model).solver.unwrap_or_default(),
                        midpoint.epochs,
                    )
                    .await?;
                }
            }
        }
        if self.is_tested.get() {
            self.test_latest(data).await?;
        }
        self.phase.set(Phase::Done);
        Ok(())
    }

    async fn make_data(&self) -> Result<&Dataset, Error> {
        if let Some(shared) = self.data.get() {
            return Ok(shared);
        }
        let (source, spec) = (&self.source, self.spec());
        let (h, blocks) = match (source, spec.h) {
            (Source::Recording(recording), None) => {
                let (h, blocks) = crate::spacing::choose(source, recording, &spec).await?;
                self.spec.replace(Rc::new(RunSpec::new(
                    source,
                    &Settings { h: Some(h), ..spec.settings.clone() },
                )?));
                self.begin(Phase::Data).await;
                (h, Some(blocks))
            }
            (Source::Recording(recording), Some(h)) => (h, Some(recording.blocks(h))),
            _ => (source.h(&spec.settings)?, None),
        };
        let keeps_test = self.test_data.borrow().is_none();
        let data = Dataset::new(source, &self.spec(), h, blocks, keeps_test).await?;
        Ok(self.data.get_or_init(|| data.into()))
    }

    /// Runs `stage` within the time limit. Also returns whether it was cut short to go on exactly.
    async fn fit(&self, data: &Dataset, stage: Stage, phase: Phase) -> Result<(Fitted, bool), Error> {
        self.begin(phase).await;
        let (spec, stage, begun) = (self.spec(), Rc::new(stage), self.stopwatch.seconds());
        self.stage.replace(Some((stage.clone(), begun)));
        let falls_back =
            spec.settings.device.unwrap_or_default() == Device::Auto || cfg!(target_arch = "wasm32");
        let gpu = self.gpu.borrow().clone().map(|engine| Accelerator { engine, falls_back });
        let mut work = pin!(stage.training.run(gpu));
        let best = async || stage.best(&self.source, &spec, data).await?.ok_or(Error::NotStarted);

        let is_start = phase == Phase::Fit && spec.scheme == Scheme::Exact;
        let look = spec.time_limit.and_then(|limit| match (FIRST_LOOK * limit).max(EARLIEST_LOOK) {
            look if is_start => Some(look.min(0.3 * limit)),
            look => (phase == Phase::Fit && spec.may_go_on_exactly && look < 0.5 * limit).then_some(look),
        });
        let (mut ended, mut is_cut_short) = (None, false);
        if let Some(look) = look {
            ended = self.stopwatch.limit(Some(begun + look), &stage.training, &mut work).await;
            is_cut_short = ended.is_none()
                && (is_start
                    || best().await?.learned.order_choice_paced().await.truncation_share() > POOR_TRUNCATION);
        }
        if ended.is_none() && !is_cut_short {
            let deadline = spec.time_limit.map(|limit| begun + limit - self.seconds.get());
            ended = self.stopwatch.limit(deadline, &stage.training, &mut work).await;
            self.ending.set(if ended.is_some() { Ending::Finished } else { Ending::TimeLimit });
        }
        ended.transpose()?;
        if let Some(fault) = stage.training.device_fault() {
            self.gpu.take();
            self.warnings.borrow_mut().push(Warning::DeviceLost { fault: fault.to_string() });
        }
        let fitted = best().await?;
        self.seconds.set(self.solver_seconds());
        self.stage.take();
        self.fitted.replace(Some(fitted.clone()));
        Ok((fitted, is_cut_short))
    }

    /// Whether the run is free to go on exactly, has time for it, and might gain by it.
    async fn is_poor_for_its_step(&self, data: &Dataset, fitted: &Fitted) -> Result<bool, Error> {
        if !self.spec().may_go_on_exactly || self.ending.get() == Ending::TimeLimit {
            return Ok(false);
        }
        if !self.is_tested.get() {
            return Ok(fitted.learned.order_choice_paced().await.truncation_share() > POOR_TRUNCATION);
        }
        let causes = self.test_latest(data).await?.verdict.causes;
        Ok(matches!(causes.first(), Some(Cause::LongStep { .. })))
    }

    async fn fit_exactly(
        &self,
        data: &Dataset,
        start: &Model,
        solver: Solver,
        epochs_before: usize,
    ) -> Result<(), Error> {
        self.fit(data, Stage::exact(&self.spec(), data, start, solver, epochs_before), Phase::ExactFit)
            .await?;
        // A second fit that nobody asked for must not make things worse.
        let Some(midpoint) = self.tested.take() else { return Ok(()) };
        let Verdict { prediction, causes } = self.test_latest(data).await?.verdict;
        if prediction.mean > midpoint.verdict.prediction.mean && !causes.is_empty() {
            // The step was not the cause, then, or not one that the exact flow removes.
            let midpoint = Tested { verdict: Verdict { causes, ..midpoint.verdict }, ..midpoint };
            self.fitted.replace(Some(midpoint.fitted.clone()));
            self.tested.replace(Some(midpoint));
        }
        Ok(())
    }

    /// Tests the last fit that ended, unless that has been done.
    async fn test_latest(&self, data: &Dataset) -> Result<Tested, Error> {
        let fitted = self.fitted.borrow().clone().ok_or(Error::NotStarted)?;
        if let Some(tested) = self.known_test(&fitted) {
            return Ok(tested);
        }
        self.begin(Phase::Test).await;
        let tested = self.test(data, fitted).await?;
        self.tested.replace(Some(tested.clone()));
        Ok(tested)
    }

    fn known_test(&self, fitted: &Fitted) -> Option<Tested> {
        self.tested.borrow().clone().filter(|tested| Arc::ptr_eq(&tested.fitted.learned, &fitted.learned))
    }

    async fn test(&self, data: &Dataset, fitted: Fitted) -> Result<Tested, Error> {
        let (learned, test_data) = (&fitted.learned, self.test_data.borrow().clone());
        let verdict = match test_data {
            Some(test_data) => {
                learned.judge(Order::Auto, Some(&test_data)).await?.ok_or(Error::NotStarted)?
            }
            None => learned.judge_run(&self.source, &self.spec(), data).await?,
        };
        let eps_h = learned.energy_error_paced(Order::Auto).await?.map(|error| error.mean);
        Ok(Tested { fitted, verdict, eps_h })
    }

    fn solver_seconds(&self) -> f64 {
        self.seconds.get()
            + self.stage.borrow().as_ref().map_or(0.0, |(_, begun)| self.stopwatch.seconds() - begun)
    }

    /// The latest epoch, if it has not been taken before.
    pub(super) fn take_progress(&self) -> Option<Progress> {
        let (stage, _) = self.stage.borrow().clone()?;
        let (epoch, seconds) = (stage.training.take_epoch()?, self.solver_seconds());
        let time_used = self.spec().time_limit.map(|limit| seconds / limit);
        Some(Progress {
            solver: Solver::from(epoch.algorithm).into(),
            device: epoch.device,
            losses: shnn_model::Losses { epoch: stage.epochs_before + epoch.losses.epoch, ..epoch.losses },
            fraction: epoch
                .fraction
                .into_iter()
                .chain(time_used)
                .reduce(f64::max)
                .map(|share| share.min(1.0)),
            seconds,
        })
    }

    pub(super) fn finished(&self) -> Option<Fitted> {
        self.fitted.borrow().clone().filter(|_| matches!(self.phase.get(), Phase::Test | Phase::Done))
    }

    pub(super) async fn best(&self) -> Result<Fitted, Error> {
        let (stage, data) = (self.stage.borrow().clone(), self.data.get().ok_or(Error::NotStarted)?);
        let current = match stage {
            Some((stage, _)) => stage.best(&self.source, &self.spec(), data).await?,
            None => None,
        };
        current.or_else(|| self.fitted.borrow().clone()).ok_or(Error::NotStarted)
    }

    pub(super) async fn result(&self) -> Result<Trained, Error> {
        let (fitted, data) = (self.best().await?, self.data.get().ok_or(Error::NotStarted)?);
        let Tested { fitted: Fitted { learned, epochs, lost }, verdict, eps_h } =
            match self.known_test(&fitted) {
                Some(tested) => tested,
                None => self.test(data, fitted).await?,
            };
        let (model, spec) = (learned.model(), self.spec());
        let training = model.details.training.as_ref().ok_or(Error::NoHistory)?;
        let findings: Vec<_> = verdict.warnings().chain(self.warnings.borrow().iter().cloned()).collect();
        let mut notes: Vec<_> = data.tally.iter().flat_map(Tally::lines).collect();
        if learned.scheme() == Scheme::Exact && spec.settings.scheme.is_none() {
            notes.push(match spec.scheme {
                Scheme::Exact => {
                    "the snapshots are unevenly spaced, so they were fitted through the exact flow".into()
                }
                _ => format!(
                    "h = {} is too long for the midpoint rule, so training went on through the exact flow",
                    data.h as f32
                ),
            });
        }
        notes.extend((lost.count > 0).then(|| {
            format!(
                "the orbits of {} of {} pairs blew up or left the region, so those were played down",
                lost.count, lost.of
            )
        }));
        let report = Report {
            prediction_error: verdict.prediction.mean,
            prediction: verdict.prediction.clone(),
            verdict: verdict.to_string(),
            train_loss: training.best.train,
            test_loss: training.best.test,
            order: learned.order(Order::Auto)?,
            eps_h,
            truncation_error: learned.order_choice().truncation_error(),
            form: "network".into(),
            scheme: learned.scheme(),
            solver: training.solver.clone(),
            device: training.device.clone(),
            epochs,
            seconds: self.solver_seconds(),
            ending: if self.finished().is_some() { self.ending.get() } else { Ending::Stopped },
            samples: data.all.pairs.len(),
            lost_pairs: lost.count,
            widths: model.weights.architecture.widths.clone(),
            h: data.h,
            data: data.tally.clone(),
            notes,
            warnings: findings.iter().map(Warning::to_string).collect(),
            findings,
        };
        Ok(Trained { learned: learned.with_verdict(&verdict), report })
    }
}
