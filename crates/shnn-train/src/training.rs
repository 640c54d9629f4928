use crate::attempt::{Attempt, typical_misfit};
use crate::{Engine, Method, On, Plan, Problem, TrainError};
use serde::{Deserialize, Serialize};
use shnn_model::{DeviceError, Losses, Weights};
use std::rc::Rc;
use web_time::Instant;

/// A plan that leaves less than this share of the targets' mean square makes later plans needless.
const GOOD_ENOUGH: f64 = 1e-9;

/// One event of a training run.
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

/// Why a run ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    /// The solver ran its epochs, or the held-out loss stopped falling.
    Finished,
    /// The time was up.
    TimeLimit,
    /// The caller asked for the outcome early.
    Stopped,
}

/// The best weights of a run, and how they came about.
#[derive(Debug, Clone)]
pub struct Outcome {
    /// In the user's units.
    pub weights: Weights,
    /// Their losses.
    pub losses: Losses,
    /// The solver that made them.
    pub method: Method,
    /// Where it ran last.
    pub device: &'static str,
    /// The epochs that it ran.
    pub epochs: usize,
    /// Its losses along the way.
    pub history: Vec<Losses>,
    /// The time of all solvers.
    pub seconds: f64,
    /// Why the run ended.
    pub ending: Ending,
}

/// A training run: one or more plans, tried in turn until one fits.
pub struct Training {
    problem: Problem,
    /// For the plans that suit one.
    gpu: Option<Rc<dyn Engine>>,
    waiting: std::vec::IntoIter<Plan>,
    attempt: Option<Attempt>,
    /// The best of the plans that have ended.
    earlier: Option<Outcome>,
    time_limit: Option<f64>,
    seconds: f64,
    ending: Option<Ending>,
}

impl Training {
    /// Prepares a run on the CPU.
    pub fn new(problem: Problem, plans: Vec<Plan>, time_limit: Option<f64>) -> Self {
        let waiting = plans.into_iter();
        Self {
            problem,
            gpu: None,
            waiting,
            attempt: None,
            earlier: None,
            time_limit,
            seconds: 0.0,
            ending: None,
        }
    }

    /// Runs on `engine` the plans that have not begun, unless they need f64.
    pub fn use_device(&mut self, engine: Rc<dyn Engine>) {
        self.gpu = Some(engine);
    }

    /// After a [`TrainError::Device`], goes on from the best weights on the CPU.
    pub async fn fall_back_to_cpu(&mut self) -> Result<(), DeviceError> {
        self.gpu = None;
        match &mut self.attempt {
            Some(attempt) => attempt.move_to(On::cpu()).await,
            None => Ok(()),
        }
    }

    /// Works for a short while and reports. `None` means that the run has ended.
    pub async fn next(&mut self) -> Result<Option<Progress>, TrainError> {
        let clock = Instant::now();
        if self.attempt.is_none() && self.ending.is_none() {
            self.attempt = self.waiting.next().map(|plan| {
                let engine = self.gpu.clone().filter(|_| plan.suits_gpu()).unwrap_or_else(On::cpu);
                Attempt::new(plan, engine)
            });
        }
        let Some(attempt) = self.attempt.as_mut().filter(|_| self.ending.is_none()) else { return Ok(None) };
        attempt.step(&self.problem).await?;
        let (solver, device) = (attempt.plan.method.name(), attempt.engine.name());
        let (latest, fraction) = (attempt.latest, attempt.fraction());
        if attempt.is_done() {
            self.earlier = self.outcome().await?;
            self.attempt = None;
            let fits =
                |outcome: &Outcome| outcome.losses.test < GOOD_ENOUGH * self.problem.test.mean_square();
            if self.waiting.len() == 0 || self.earlier.as_ref().is_some_and(fits) {
                self.ending = Some(Ending::Finished);
            }
        }
        let spent = clock.elapsed().as_secs_f64();
        self.seconds += spent;
        // Stop before a step that would end past the limit.
        if self.time_limit.is_some_and(|limit| self.seconds + spent > limit) {
            self.ending.get_or_insert(Ending::TimeLimit);
        }
        let time_used = self.time_limit.map(|limit| self.seconds / limit);
        let fraction = fraction.into_iter().chain(time_used).reduce(f64::max).map(|share| share.min(1.0));
        Ok(latest.map(|losses| Progress { solver, device, losses, fraction, seconds: self.seconds }))
    }

    /// The best weights so far, or `None` before the first event. The run can go on afterwards.
    pub async fn outcome(&self) -> Result<Option<Outcome>, DeviceError> {
        let current = match &self.attempt {
            Some(attempt) => attempt.outcome().await?,
            None => None,
        };
        let best = match (current, self.earlier.clone()) {
            (Some(current), Some(earlier)) => {
                let misfit = typical_misfit(&self.problem, &current.weights).await?;
                Some(if misfit < typical_misfit(&self.problem, &earlier.weights).await? {
                    current
                } else {
                    earlier
                })
            }
            (current, earlier) => current.or(earlier),
        };
        Ok(best.map(|best| Outcome {
            seconds: self.seconds,
            ending: self.ending.unwrap_or(Ending::Stopped),
            ..best
        }))
    }
}
