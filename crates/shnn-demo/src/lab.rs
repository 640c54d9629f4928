use crate::method::{Method, Standing};
use crate::scene::Stage;
use crate::{Scene, Setup, Staging};
use serde::Serialize;
use shnn::{Device, Error, Gpu, Job, Learned, Model, Order, Progress, Report};
use web_time::Instant;

/// How far training has come, in the model that is reported.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify), tsify(missing_as_null))]
pub struct Step {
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
    /// Whether training has ended with every scheme.
    pub done: bool,
}

/// What kind of run has been prepared.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Outlook {
    /// Whether it is over before a reader could watch it.
    pub is_instant: bool,
    /// Whether it asks for a GPU, or leaves the choice and would gain from one.
    pub wants_gpu: bool,
}

struct Run {
    job: Job,
    progress: Option<Progress>,
    calls: usize,
    is_done: bool,
}

/// The models of one demo. Those on show stay until others are adopted or opened, so a run that
/// fails or is abandoned loses nothing.
#[derive(Default)]
pub struct Lab {
    runs: Vec<Run>,
    setup: Option<Setup>,
    stage: Option<Stage>,
    /// Kept once it has been started.
    gpu: Option<Gpu>,
    uses_gpu: bool,
}

impl Lab {
    /// Abandons any training, and makes the data for `setup`, from `tables` if there are any.
    /// With the [`Self::checkpoints`] of a lab that was lost, it takes over that lab's run.
    pub fn begin(
        &mut self,
        setup: Setup,
        tables: &[Vec<u8>],
        checkpoints: &[Vec<u8>],
    ) -> Result<Outlook, Error> {
        (self.runs, self.uses_gpu) = (Vec::new(), false);
        let source = setup.resolve(tables)?;
        let start = |(index, settings)| {
            let job = match checkpoints.get::<usize>(index) {
                Some(file) => Job::take_over(&source, settings, Model::from_bytes(file)?),
                None => Job::new(&source, settings),
            };
            Ok(Run { job: job?, progress: None, calls: 0, is_done: false })
        };
        self.runs = setup.runs(&source)?.iter().enumerate().map(start).collect::<Result<_, Error>>()?;
        let wants_gpu = self.runs.iter().any(|run| run.job.wants_gpu());
        Ok(Outlook { is_instant: self.setup.insert(setup).is_instant(&source), wants_gpu })
    }

    /// Uses the GPU for the run that has just been prepared, or the file just opened, and to draw it.
    pub async fn use_gpu(&mut self) -> Result<(), Error> {
        if self.gpu.is_none() {
            self.gpu = Device::Gpu.open_if(true).await?;
        }
        if let Some(gpu) = &self.gpu {
            self.runs.iter_mut().for_each(|run| run.job.use_gpu(gpu));
        }
        self.uses_gpu = true;
        Ok(())
    }

    /// The model file of each run's best weights so far, up to the first run that has none.
    pub async fn checkpoints(&self) -> Vec<Vec<u8>> {
        let mut files = Vec::new();
        for run in &self.runs {
            let Ok(best) = run.job.best().await else { break };
            files.push(best.model().to_bytes());
        }
        files
    }

    /// Trains the schemes in turn, for `rounds` updates each or about `seconds`, whichever is less.
    pub async fn advance(&mut self, rounds: usize, seconds: f64) -> Result<Step, Error> {
        let clock = Instant::now();
        let unfinished = self.runs.iter().filter(|run| !run.is_done);
        let goal = unfinished.map(|run| run.calls).min().unwrap_or(0).saturating_add(rounds);
        while let Some(run) =
            self.runs.iter_mut().filter(|run| !run.is_done && run.calls < goal).min_by_key(|run| run.calls)
        {
            let progress = run.job.next().await?;
            (run.calls, run.is_done, run.progress) =
                (run.calls + 1, progress.is_none(), progress.or(run.progress));
            if clock.elapsed().as_secs_f64() > seconds {
                break;
            }
        }
        let done = self.runs.iter().all(|run| run.is_done);
        let Some(progress) = self.runs.last().and_then(|run| run.progress) else {
            return Ok(Step { done, ..Step::default() });
        };
        Ok(Step {
            solver: progress.solver.into(),
            device: progress.device.into(),
            epoch: progress.losses.epoch,
            train_loss: Some(progress.losses.train),
            test_loss: Some(progress.losses.test),
            fraction: progress.fraction,
            done,
        })
    }

    /// Puts the best models so far on show.
    pub async fn adopt(&mut self) -> Result<(), Error> {
        let pairs = self.runs.last().ok_or(Error::NotStarted)?.job.sample_of_pairs().clone();
        let (is_done, mut methods) = (self.runs.iter().all(|run| run.is_done), Vec::new());
        for (count, run) in (1..).zip(&self.runs) {
            let standing = match (is_done, count == self.runs.len()) {
                (false, _) => Standing::Provisional,
                (true, false) => Standing::Compared,
                (true, true) => Standing::Main,
            };
            methods.push(Method::new(run.job.best().await?, standing));
        }
        self.stage = Some(Stage::new(methods, self.setup.clone().zip(Some(pairs)), self.stage.take()));
        Ok(())
    }

    /// Puts a model file on show. A bad file changes nothing.
    pub fn open(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let method = Method::new(Learned::from_bytes(bytes)?, Standing::Main);
        (self.runs, self.uses_gpu) = (Vec::new(), false);
        self.stage = Some(Stage::new(vec![method], None, self.stage.take()));
        Ok(())
    }

    /// Adds a model file of another scheme to those on show, for comparison.
    pub fn open_beside(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.stage.as_mut().ok_or(Error::NotStarted)?.add(Learned::from_bytes(bytes)?)
    }

    /// The model on show, and then those that it is compared with.
    pub fn models(&self) -> impl Iterator<Item = &Learned> {
        self.stage.iter().flat_map(Stage::models)
    }

    /// The model on show. Of three, it is the midpoint rule's.
    pub fn learned(&self) -> Result<&Learned, Error> {
        Ok(&self.stage.as_ref().ok_or(Error::NotStarted)?.main().learned)
    }

    /// The summary of the adopted run. Unless `exact`, its ε_H is that of the legend, which is
    /// measured on the interpolated correction and costs nothing more.
    pub async fn report(&mut self, exact: bool) -> Result<Report, Error> {
        let (Some(run), Some(stage)) = (self.runs.last(), self.stage.as_mut()) else {
            return Err(Error::NotStarted);
        };
        let eps_h = if exact {
            stage.main().learned.energy_error(Order::Auto)?.map(|error| error.mean)
        } else {
            stage.main_mut().read(Order::Auto, None).await?.eps_h
        };
        run.job.report(&stage.main().learned, eps_h).await
    }

    /// Composes a scene of the models on show, with about `seconds` of work on its slow parts.
    pub async fn scene(&mut self, staging: &Staging, seconds: f64) -> Result<Scene, Error> {
        let gpu = self.gpu.as_ref().filter(|_| self.uses_gpu);
        self.stage.as_mut().ok_or(Error::NotStarted)?.scene(staging, seconds, gpu).await
    }
}
