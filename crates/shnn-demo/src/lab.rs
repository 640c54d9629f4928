use crate::models::{ModelSet, Origin};
use crate::scene::SceneTask;
use crate::sweep::SweepCache;
use crate::training::Training;
use crate::{About, LabError, Run, SceneRequest, SceneUpdate, Setup, Step};
use shnn::{Device, Error, Gpu, Learned, Report, RunSpec};
use std::{rc::Rc, sync::Arc};

/// The models of one demo. A call that fails changes nothing, and the models on show stay until
/// others are adopted or opened.
#[derive(Default)]
pub struct Lab {
    training: Option<Training>,
    shown: Option<Rc<ModelSet>>,
    scene: Option<SceneTask>,
    /// It outlives the models on show, since it does not depend on their h.
    sweeps: Rc<SweepCache>,
    /// Kept once it has been started.
    gpu: Option<Gpu>,
    uses_gpu: bool,
}

impl Lab {
    /// What `setup` would do, with the pairs from `tables` if there are any.
    pub fn check(setup: &Setup, tables: &[Vec<u8>]) -> Result<Run, LabError> {
        let source = setup.source(tables)?;
        Ok(Run::new(&source, &RunSpec::new(&source, &setup.runs()[0])?))
    }

    /// What a model file says of itself.
    pub fn inspect(file: &[u8]) -> Result<About, LabError> {
        Ok(About::new(&ModelSet::new(ModelSet::read(&[file.into()])?, None, true)))
    }

    /// Abandons any training, and prepares that of `setup`. With the [`Self::checkpoints`] of a lab
    /// that was lost, it takes over that lab's run.
    pub fn begin(
        &mut self,
        setup: &Setup,
        tables: &[Vec<u8>],
        checkpoints: &[Vec<u8>],
    ) -> Result<Run, LabError> {
        let run = self.training.insert(Training::new(setup, tables, checkpoints)?).run();
        self.uses_gpu = false;
        Ok(run)
    }

    /// Uses the GPU for the run that has just been prepared, or the file just opened, and to draw it.
    pub async fn use_gpu(&mut self) -> Result<(), LabError> {
        if self.gpu.is_none() {
            self.gpu = Device::Gpu.open_if(true).await?;
        }
        if let Some((gpu, training)) = self.gpu.as_ref().zip(self.training.as_mut()) {
            training.use_gpu(gpu);
        }
        self.uses_gpu = true;
        Ok(())
    }

    /// The model file of each scheme's best weights so far, up to the first that has none.
    pub async fn checkpoints(&self) -> Vec<Vec<u8>> {
        match &self.training {
            Some(training) => training.checkpoints().await,
            None => Vec::new(),
        }
    }

    /// Trains the schemes in turn, for `rounds` updates each or about `seconds`, whichever is less.
    /// It also returns as soon as the weights are final, so that they can be drawn before their test.
    pub async fn advance(&mut self, rounds: usize, seconds: f64) -> Result<Step, LabError> {
        Ok(self.training.as_mut().ok_or(Error::NotStarted)?.advance(rounds, seconds).await?)
    }

    /// The summary of the run, once it is done.
    pub async fn report(&self) -> Result<Report, LabError> {
        let (trained, untested) = self.training.as_ref().ok_or(Error::NotStarted)?.result().await?;
        if let Some((shown, untested)) = self.shown.as_ref().zip(untested)
            && shown.models.iter().any(|model| Arc::ptr_eq(model, &untested))
        {
            shown.tested.get_or_init(|| trained.learned);
        }
        Ok(trained.report)
    }

    /// Puts the best models so far on show.
    pub async fn adopt(&mut self) -> Result<About, LabError> {
        let models = self.training.as_ref().ok_or(Error::NotStarted)?.models().await?;
        Ok(self.show(models))
    }

    /// Abandons any training, and puts the first of `files` on show beside the others.
    pub fn open(&mut self, files: &[Vec<u8>]) -> Result<About, LabError> {
        let models = ModelSet::new(ModelSet::read(files)?, None, true);
        (self.training, self.uses_gpu) = (None, false);
        Ok(self.show(models))
    }

    /// Like [`Self::open`] for files that `setup` made: they are shown as if just adopted.
    /// `is_final` says whether their training had ended.
    pub fn restore(
        &mut self,
        setup: &Setup,
        tables: &[Vec<u8>],
        files: &[Vec<u8>],
        is_final: bool,
    ) -> Result<(Run, About), LabError> {
        let (models, source, settings) =
            (ModelSet::read(files)?, setup.source(tables)?, setup.runs().swap_remove(0));
        let run = Run::new(&source, &RunSpec::new(&source, &settings)?);
        (self.training, self.uses_gpu) = (None, false);
        Ok((
            run,
            self.show(ModelSet::new(models, Some(Origin::new(source.into(), settings, None)), is_final)),
        ))
    }

    fn show(&mut self, models: ModelSet) -> About {
        self.scene = None;
        About::new(self.shown.insert(models.into()))
    }

    /// The file of the model on show, and then of those that it is compared with.
    pub fn save(&self) -> Vec<Vec<u8>> {
        let Some(shown) = &self.shown else { return Vec::new() };
        let others = shown.models.iter().rev().skip(1).map(|learned| &**learned);
        let models = [shown.tested.get().unwrap_or(shown.main())].into_iter().chain(others);
        models.map(|learned| learned.model().to_bytes()).collect()
    }

    /// The model on show. Of three, it is the midpoint rule's.
    pub fn learned(&self) -> Result<&Learned, LabError> {
        Ok(self.shown.as_ref().ok_or(Error::NotStarted)?.main())
    }

    /// Works on a scene of the models on show, until it has more to show or for about `seconds`.
    /// The same request takes it further, and any other cancels it.
    pub async fn scene(&mut self, request: &SceneRequest, seconds: f64) -> Result<SceneUpdate, LabError> {
        let models = self.shown.as_ref().ok_or(Error::NotStarted)?;
        let gpu = self.gpu.clone().filter(|_| self.uses_gpu);
        let earlier = self.scene.take().filter(|task| task.request == *request);
        let mut task = earlier
            .unwrap_or_else(|| SceneTask::new(models.clone(), request.clone(), self.sweeps.clone(), gpu));
        let update = task.work_for(seconds).await.map_err(LabError::of_view)?;
        self.scene = (!update.pending.is_empty()).then_some(task);
        Ok(update)
    }
}
