use crate::data::typical;
use crate::{Algorithm, BurnEngine, Engine, Log, LostPairs, Plan, Problem, TrainError};
use futures_lite::FutureExt;
use shnn_loss::{Batch, Scaling};
use shnn_model::{Cpu, DeviceError, Losses, Network, Placement, Precision, Weights};
use std::cell::{Cell, RefCell};
use std::panic::AssertUnwindSafe;
use std::rc::Rc;

/// A plan that leaves less than this share of the targets' mean square makes later plans needless.
const GOOD_ENOUGH: f64 = 1e-9;
/// Through the flow, the error of H is the fit's alone, so a wider network is worth trying for longer.
const GOOD_ENOUGH_THROUGH_FLOW: f64 = 1e-11;
/// The held-out points by which plans are compared.
const COMPARED_POINTS: usize = 2000;

/// The latest epoch of a solver.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Epoch {
    /// The solver at work.
    pub algorithm: Algorithm,
    /// Where it is working.
    pub device: &'static str,
    /// The latest losses.
    pub losses: Losses,
    /// The share of its work that is done, where that is known.
    pub fraction: Option<f64>,
}

/// The best weights of a run, and how they came about.
#[derive(Debug, Clone)]
pub struct Fit {
    /// In the user's units.
    pub weights: Weights,
    /// Their losses.
    pub losses: Losses,
    /// The pairs that had no say in them.
    pub lost: LostPairs,
    /// The solver that made them.
    pub algorithm: Algorithm,
    /// Where it ran last.
    pub device: &'static str,
    /// The epochs that it ran.
    pub epochs: usize,
    /// Its losses along the way.
    pub history: Vec<Losses>,
}

/// A GPU, and what to do if it fails.
#[derive(Clone)]
pub struct Accelerator {
    /// The device.
    pub engine: Rc<dyn Engine>,
    /// Whether training then goes on on the CPU, from the best weights, or ends with an error.
    pub falls_back: bool,
}

/// A training run: one or more plans, tried in turn until one fits.
///
/// [`Self::run`] does the work, and [pauses](shnn_dynamics::pace) often. At any pause the other methods
/// say how far it has come, and it may be dropped.
pub struct Training {
    problem: Problem,
    plans: Vec<Plan>,
    /// The solver at work and its device, with its log.
    current: Cell<Option<(Algorithm, &'static str)>>,
    log: Log,
    /// The best of the plans that have ended.
    earlier: RefCell<Option<Fit>>,
    device_fault: RefCell<Option<DeviceError>>,
}

impl Training {
    /// Prepares a run.
    pub fn new(problem: Problem, plans: Vec<Plan>) -> Self {
        Self {
            problem,
            plans,
            current: None.into(),
            log: Log::default(),
            earlier: None.into(),
            device_fault: None.into(),
        }
    }

    /// Trains, on `gpu` where a plan suits one.
    pub async fn run(&self, mut gpu: Option<Accelerator>) -> Result<(), TrainError> {
        let share = if self.problem.flow.is_some() { GOOD_ENOUGH_THROUGH_FLOW } else { GOOD_ENOUGH };
        for plan in &self.plans {
            let mut plan = plan.clone();
            if let Some(earlier) = self.earlier.borrow().as_ref() {
                if earlier.losses.test < share * self.problem.held_out.mean_square() {
                    break;
                }
                plan.guess = plan.guess.map(|_| earlier.weights.clone());
            }
            self.log.0.take();
            self.run_plan(&plan, &mut gpu).await?;
            let best = self.best().await?;
            self.earlier.replace(best);
            self.current.take();
        }
        Ok(())
    }

    async fn run_plan(&self, plan: &Plan, gpu: &mut Option<Accelerator>) -> Result<(), TrainError> {
        let Some(Accelerator { engine, falls_back }) = gpu.clone().filter(|_| plan.suits_gpu()) else {
            return self.run_on(&*BurnEngine::cpu(), plan).await;
        };
        // GPU libraries panic when a device is lost or full.
        let ended = AssertUnwindSafe(self.run_on(&*engine, plan)).catch_unwind().await;
        match ended.unwrap_or_else(|_| Err(DeviceError::unresponsive().into())) {
            Err(TrainError::Device(fault)) if falls_back => {
                *gpu = None;
                self.device_fault.replace(Some(fault));
                let (done, weights) =
                    self.current_fit().map_or((0, None), |fit| (fit.epochs, Some(fit.weights)));
                self.log.0.borrow_mut().epochs_before = done;
                self.run_on(&*BurnEngine::cpu(), &plan.continued(done, weights)).await
            }
            ended => ended,
        }
    }

    async fn run_on(&self, engine: &dyn Engine, plan: &Plan) -> Result<(), TrainError> {
        self.current.set(Some((plan.algorithm, engine.name())));
        engine.fit(&self.problem, plan, &self.log).await
    }

    /// The latest epoch, if it has not been taken before.
    pub fn take_epoch(&self) -> Option<Epoch> {
        let (entries, (algorithm, device)) = (&mut *self.log.0.borrow_mut(), self.current.get()?);
        let losses = entries.latest.filter(|_| std::mem::take(&mut entries.is_unread))?;
        Some(Epoch { algorithm, device, losses, fraction: entries.fraction })
    }

    /// How a GPU failed, if training went on without it.
    pub fn device_fault(&self) -> Option<DeviceError> {
        self.device_fault.borrow().clone()
    }

    /// Whether [`Self::best`] has anything to give.
    pub fn has_weights(&self) -> bool {
        self.earlier.borrow().is_some() || self.log.0.borrow().best.is_some()
    }

    fn current_fit(&self) -> Option<Fit> {
        let (entries, (algorithm, device)) = (self.log.0.borrow(), self.current.get()?);
        let (best, epochs) = (entries.best.as_ref()?, entries.latest?.epoch);
        let (weights, history) = ((best.weights)(), entries.history());
        Some(Fit { weights, losses: best.losses, lost: best.lost, algorithm, device, epochs, history })
    }

    /// The best weights so far, or `None` before the first epoch.
    pub async fn best(&self) -> Result<Option<Fit>, DeviceError> {
        let earlier = self.earlier.borrow().clone();
        Ok(match (self.current_fit(), earlier) {
            (Some(current), Some(earlier)) => {
                Some(if self.misfit(&current).await? < self.misfit(&earlier).await? {
                    current
                } else {
                    earlier
                })
            }
            (current, earlier) => current.or(earlier),
        })
    }

    /// The typical held-out residual, by which the results of different solvers can be compared.
    async fn misfit(&self, Fit { weights, losses, .. }: &Fit) -> Result<f64, DeviceError> {
        // The plans of a fit through the flow have one solver, and so one measure.
        if self.problem.flow.is_some() {
            return Ok(losses.test);
        }
        let (architecture, placement) = (&weights.architecture, Placement::<Cpu>::new(Precision::F64));
        let held_out = self.problem.held_out.first(COMPARED_POINTS);
        let scaling = Scaling::fitted(architecture, &self.problem.region, &held_out);
        let network = Network::new(&scaling.unfold(weights.clone()), &placement);
        Ok(typical(&Batch::new(&held_out, architecture, &scaling, &placement).pair_squares(&network).await?))
    }
}
