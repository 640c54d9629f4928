use crate::solver::{Solver, typical};
use crate::{Ending, Engine, Outcome, Plan, Problem, TrainError};
use futures_lite::FutureExt;
use shnn_loss::{Batch, Scaling};
use shnn_model::{Cpu, DeviceError, Losses, Network, Placement, Precision, Weights};
use std::panic::AssertUnwindSafe;
use std::rc::Rc;

/// When the history is longer than this, every other entry goes.
const LONGEST_HISTORY: usize = 1000;
/// The held-out points by which plans are compared.
const COMPARED_POINTS: usize = 2000;

/// One plan under way, with its history.
pub(crate) struct Attempt {
    pub(crate) plan: Plan,
    pub(crate) engine: Rc<dyn Engine>,
    /// Made by the first step, since that can fail on a GPU like any other.
    solver: Option<Box<dyn Solver>>,
    /// The epochs that were done on a device that failed.
    epochs_before: usize,
    history: Vec<Losses>,
    /// The history holds the epochs that are multiples of this.
    spacing: usize,
    pub(crate) latest: Option<Losses>,
}

impl Attempt {
    pub(crate) fn new(plan: Plan, engine: Rc<dyn Engine>) -> Self {
        Self { plan, engine, solver: None, epochs_before: 0, history: Vec::new(), spacing: 1, latest: None }
    }

    pub(crate) async fn step(&mut self, problem: &Problem) -> Result<(), TrainError> {
        let is_on_cpu = self.engine.name() == "cpu";
        let step =
            async { self.solver.get_or_insert_with(|| self.engine.solver(problem, &self.plan)).step().await };
        // GPU libraries panic when a device is lost or full.
        let epochs = match AssertUnwindSafe(step).catch_unwind().await {
            Ok(epochs) => epochs?,
            Err(panic) if is_on_cpu => std::panic::resume_unwind(panic),
            Err(_) => return Err(DeviceError::unresponsive().into()),
        };
        epochs.into_iter().for_each(|losses| self.record(self.counted(losses)));
        Ok(())
    }

    /// Goes on from the best weights on another device.
    pub(crate) async fn move_to(&mut self, engine: Rc<dyn Engine>) -> Result<(), DeviceError> {
        let done = self.latest.map_or(0, |losses| losses.epoch);
        self.plan =
            self.plan.continued(done - self.epochs_before, self.best().await?.map(|(weights, _)| weights));
        (self.engine, self.solver, self.epochs_before) = (engine, None, done);
        Ok(())
    }

    pub(crate) fn is_done(&self) -> bool {
        self.solver.as_ref().is_some_and(|solver| solver.is_done())
    }

    pub(crate) fn fraction(&self) -> Option<f64> {
        self.solver.as_ref()?.fraction()
    }

    fn counted(&self, losses: Losses) -> Losses {
        Losses { epoch: self.epochs_before + losses.epoch, ..losses }
    }

    fn record(&mut self, losses: Losses) {
        self.latest = Some(losses);
        if losses.epoch.is_multiple_of(self.spacing) {
            self.history.push(losses);
        }
        if self.history.len() > LONGEST_HISTORY {
            self.spacing *= 2;
            self.history.retain(|losses| losses.epoch.is_multiple_of(self.spacing));
        }
    }

    async fn best(&self) -> Result<Option<(Weights, Losses)>, DeviceError> {
        let Some(solver) = &self.solver else { return Ok(None) };
        Ok(solver.best().await?.map(|(weights, losses)| (weights, self.counted(losses))))
    }

    pub(crate) async fn outcome(&self) -> Result<Option<Outcome>, DeviceError> {
        let (Some((weights, losses)), Some(latest)) = (self.best().await?, self.latest) else {
            return Ok(None);
        };
        let mut history = self.history.clone();
        history.extend((history.last() != Some(&latest)).then_some(latest));
        let (method, device, epochs) = (self.plan.method, self.engine.name(), latest.epoch);
        Ok(Some(Outcome {
            weights,
            losses,
            method,
            device,
            epochs,
            history,
            seconds: 0.0,
            ending: Ending::Stopped,
        }))
    }
}

/// The typical held-out residual, by which the results of different solvers can be compared.
pub(crate) async fn typical_misfit(problem: &Problem, weights: &Weights) -> Result<f64, DeviceError> {
    let (architecture, placement) = (&weights.architecture, Placement::<Cpu>::new(Precision::F64));
    let held_out = problem.test.slice(0..problem.test.len().min(COMPARED_POINTS));
    let scaling = Scaling::fitted(architecture, &problem.region, &held_out);
    let network = Network::new(&scaling.unfold(weights.clone()), &placement);
    Ok(typical(&Batch::new(&held_out, architecture, &scaling, &placement).pair_squares(&network).await?))
}
