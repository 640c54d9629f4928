use crate::dataset::Dataset;
use crate::plans::{ADAMW_EPOCHS, Brief};
use crate::{Device, Error, Gpu, Hamiltonian, Learned, Model, Pairs, Progress, Report, Settings, Source};
use shnn_data::Tally;
use shnn_loss::Regression;
use shnn_model::{Details, Losses, Provenance};
use shnn_train::{Outcome, Problem, TrainError, Training};
use std::sync::Arc;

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

/// A training run. It works only while [`Job::next`] is awaited, so it can be paused, resumed
/// and stopped between any two events.
pub struct Job {
    training: Training,
    /// With the automatic choices filled in.
    settings: Settings,
    details: Details,
    truth: Option<Arc<dyn Hamiltonian>>,
    shown_pairs: Pairs,
    pairs: usize,
    /// Those of the run that this one took over.
    epochs_before: usize,
    tally: Option<Tally>,
    /// The loss of a network that is zero.
    mean_square: f64,
    notes: Vec<String>,
    /// Whether any of the solvers can run on a GPU.
    suits_gpu: bool,
    gains_from_gpu: bool,
}

impl Job {
    /// Makes the data, and prepares to train from random weights.
    pub fn new(source: &Source, settings: &Settings) -> Result<Self, Error> {
        Self::prepare(source, settings.clone(), None)
    }

    /// Prepares to go on from the weights of `model`, with its settings where these are silent.
    pub fn resume(source: &Source, settings: &Settings, model: Model) -> Result<Self, Error> {
        let Some(scheme) = model.scheme else {
            return Err(Error::Conflict(
                "a corrected model cannot be resumed. Resume the model that it came from".into(),
            ));
        };
        let earlier = model
            .details
            .training
            .as_ref()
            .and_then(|training| serde_json::from_value(training.settings.clone()).ok());
        let mut earlier: Settings = earlier.unwrap_or_default();
        if source.truth().is_none() {
            earlier.samples = None;
        }
        let mut settings = settings.resuming(earlier);
        settings.h.get_or_insert(model.h);
        let shape = &model.weights.architecture;
        let other_system = match (source, &model.details.system, &model.details.formula) {
            (Source::System(given), Some(name), _) => given.to_string() != *name,
            (Source::Formula(given, _), _, Some(text)) => given.text() != text,
            _ => false,
        };
        let differences = [
            ("system", other_system || source.dim() != shape.dim),
            ("h", (source.h(&settings)? / model.h - 1.0).abs() > 1e-6),
            ("scheme", *settings.scheme.get_or_insert(scheme) != scheme),
            ("number of layers", settings.layers.is_some_and(|layers| layers != shape.widths.len())),
            ("width", settings.width.is_some_and(|width| width != shape.widest())),
            ("choice of angles", settings.raw_angles && !shape.angles.is_empty()),
        ];
        if let Some((name, _)) = differences.into_iter().find(|(_, differs)| *differs) {
            return Err(Error::Conflict(format!(
                "the model to resume has another {name}. Leave that as it was, or train afresh"
            )));
        }
        settings.raw_angles = shape.angles.is_empty();
        if settings.angles.is_empty() {
            settings.angles = shape.angles.iter().map(|angle| format!("q{}", angle + 1)).collect();
        }
        Self::prepare(source, settings, Some(model))
    }

    /// Prepares to do the rest of a run of `settings` whose device was lost, from its best `model`.
    pub fn take_over(source: &Source, settings: &Settings, model: Model) -> Result<Self, Error> {
        let training = model.details.training.as_ref().ok_or(Error::NoHistory)?;
        let planned = settings.epochs.or((training.solver == "adamw").then_some(ADAMW_EPOCHS));
        let epochs = planned.map(|epochs| epochs.saturating_sub(training.epochs));
        let epochs_before = training.epochs;
        Ok(Self {
            epochs_before,
            ..Self::resume(
                source,
                &Settings { epochs, device: Some(Device::Cpu), ..settings.clone() },
                model,
            )?
        })
    }

    fn prepare(source: &Source, mut settings: Settings, resumed: Option<Model>) -> Result<Self, Error> {
        settings.check()?;
        let (start, earlier) = resumed.map(|model| (model.weights, model.details.training)).unzip();
        let system = if let Source::System(system) = source { Some(system.to_string()) } else { None };
        let formula =
            if let Source::Formula(formula, _) = source { Some(formula.text().into()) } else { None };
        let named_angles = source.angles(&settings)?;
        let angles = match &start {
            Some(start) => start.architecture.angles.clone(),
            None if settings.raw_angles || settings.recipe.is_some() => Vec::new(),
            None => named_angles,
        };
        let (h, truth) = (source.h(&settings)?, source.truth());
        settings.h = Some(h);
        let is_exact = truth.is_some() && settings.noise.is_none_or(|sigma| sigma == 0.0);
        let is_plain = is_exact && system.is_some();
        let brief = Brief { settings: &settings, dim: source.dim(), h, angles, is_plain, is_exact, start };
        let (plans, time_limit, notes) = (brief.plans()?, brief.time_limit(), brief.notes());
        let count = if truth.is_some() { brief.samples() } else { brief.most_measured() };
        let Dataset { train, test, region, snapshots, tally } =
            Dataset::new(source, &settings, count, &brief.angles)?;

        let pairs = *settings.samples.insert(train.len() + test.len());
        settings.seed.get_or_insert(0);
        let scheme = *settings.scheme.get_or_insert_default();

        let problem = Problem {
            train: Regression::from_pairs(&train, scheme),
            test: Regression::from_pairs(&test, scheme),
            region,
        };
        let region = Some(problem.region.clone());
        let gains_from_gpu =
            plans.iter().any(|plan| crate::device::training_gains(plan, train.len(), time_limit));
        let suits_gpu = plans.iter().any(shnn_train::Plan::suits_gpu);
        let mut job = Self {
            details: Details {
                system,
                formula,
                snapshots,
                region,
                training: earlier.flatten(),
                baked_order: None,
            },
            shown_pairs: train.thinned(SHOWN_PAIRS),
            pairs,
            tally,
            epochs_before: 0,
            mean_square: problem.test.mean_square(),
            training: Training::new(problem, plans, time_limit),
            settings,
            truth,
            notes,
            suits_gpu,
            gains_from_gpu,
        };
        // A browser starts its GPU asynchronously, so there the caller does it.
        if cfg!(not(target_arch = "wasm32")) {
            let device = job.settings.device.unwrap_or_default();
            if let Some(gpu) = pollster::block_on(device.open_if(job.wants_gpu()))? {
                job.use_gpu(&gpu);
            }
        }
        if !suits_gpu && !matches!(job.settings.device, None | Some(Device::Auto | Device::Cpu)) {
            job.notes
                .push("this solver works in f64, so it ran on the CPU. lm and adamw run on a GPU".into());
        }
        Ok(job)
    }

    /// Whether the settings ask for a GPU that the solver can use, or leave the choice and the job
    /// is large enough to gain from one.
    pub fn wants_gpu(&self) -> bool {
        match self.settings.device.unwrap_or_default() {
            Device::Auto => self.gains_from_gpu,
            Device::Cpu => false,
            _ => self.suits_gpu,
        }
    }

    /// Trains on `gpu`. Call it before the first event.
    pub fn use_gpu(&mut self, gpu: &Gpu) {
        self.training.use_device(crate::device::engine(gpu));
    }

    /// Some of the training pairs.
    pub fn sample_of_pairs(&self) -> &Pairs {
        &self.shown_pairs
    }

    /// Works for a short while and reports. `None` means that training has ended.
    ///
    /// If a GPU fails, the automatic device, and any in a browser, goes on on the CPU. A named one
    /// gives an error, and
    /// [`Self::best`] still has the best weights.
    pub async fn next(&mut self) -> Result<Option<Progress>, Error> {
        let mut progress = match self.training.next().await {
            Err(TrainError::Device(fault))
                if self.settings.device.unwrap_or_default() == Device::Auto
                    || cfg!(target_arch = "wasm32") =>
            {
                self.notes
                    .push(format!("{fault}. Training went on on the CPU, from the best weights so far"));
                self.training.fall_back_to_cpu().await?;
                self.training.next().await?
            }
            progress => progress?,
        };
        progress.iter_mut().for_each(|progress| progress.losses.epoch += self.epochs_before);
        Ok(progress)
    }

    /// Trains to the end.
    pub fn run(mut self) -> Result<Trained, Error> {
        self.run_unmeasured()?;
        pollster::block_on(self.result())
    }

    pub(crate) fn run_unmeasured(&mut self) -> Result<Learned, Error> {
        pollster::block_on(async {
            while self.next().await?.is_some() {}
            self.best().await
        })
    }

    /// The best model so far, without the cost of measuring it. Training can go on afterwards.
    pub async fn best(&self) -> Result<Learned, Error> {
        Ok(self.learned(&self.outcome().await?))
    }

    /// The best model so far, with its report. Training can go on afterwards.
    pub async fn result(&self) -> Result<Trained, Error> {
        let learned = self.best().await?;
        let eps_h = learned.energy_error(crate::Order::Auto)?.map(|error| error.mean);
        Ok(Trained { report: self.report(&learned, eps_h).await?, learned })
    }

    /// The report on [`Self::best`], for a caller that has measured its ε_H already.
    pub async fn report(&self, best: &Learned, eps_h: Option<f64>) -> Result<Report, Error> {
        let mut report = Report::new(best, eps_h, &self.outcome().await?, self.pairs, self.mean_square)?;
        report.epochs += self.epochs_before;
        report.warnings.extend(self.notes.iter().cloned());
        Ok(Report {
            data: self.tally.clone(),
            notes: self.tally.iter().flat_map(Tally::lines).collect(),
            ..report
        })
    }

    async fn outcome(&self) -> Result<Outcome, Error> {
        self.training.outcome().await?.ok_or(Error::NotStarted)
    }

    fn learned(&self, outcome: &Outcome) -> Learned {
        let settings = Settings { solver: outcome.method.name().parse().ok(), ..self.settings.clone() };
        let earlier = self.details.training.as_ref();
        let before = earlier.map_or(0, |earlier| earlier.epochs);
        let later = |losses: &Losses| Losses { epoch: before.saturating_add(losses.epoch), ..*losses };
        let earlier_history = earlier.into_iter().flat_map(|earlier| earlier.history.iter().copied());
        let training = Provenance {
            settings: serde_json::to_value(&settings).expect("settings have only string keys"),
            solver: outcome.method.name().into(),
            device: outcome.device.into(),
            epochs: before.saturating_add(outcome.epochs),
            best: later(&outcome.losses),
            history: earlier_history.chain(outcome.history.iter().map(later)).collect(),
        };
        let details = Details { training: Some(training), ..self.details.clone() };
        let model = Model {
            weights: outcome.weights.clone(),
            scheme: settings.scheme,
            h: self.shown_pairs.h,
            details,
        };
        Learned::with_truth(model, self.truth.clone())
    }
}
