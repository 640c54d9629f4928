use crate::solver::{Solver, typical};
use crate::{AdamKernels, Method, Plan, Problem, TrainError, adamw::AdamW, direct::Direct, lm::Lm};
use serde::{Deserialize, Serialize};
use shnn_loss::Batch;
use shnn_model::{Cpu, DeviceError, Losses, Network, Placement, Precision, Weights};
use web_time::Instant;

/// A plan that leaves less than this share of the targets' mean square makes later plans needless.
const GOOD_ENOUGH: f64 = 1e-9;
/// When the history is longer than this, every other entry goes.
const LONGEST_HISTORY: usize = 1000;

/// One event of a training run.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// The solver at work.
    pub solver: &'static str,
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
    /// The geometric mean of their held-out residuals squared, as a share of the targets'.
    pub typical_misfit: f64,
    /// The solver that made them.
    pub method: Method,
    /// The epochs that it ran.
    pub epochs: usize,
    /// Its losses along the way.
    pub history: Vec<Losses>,
    /// The time of all solvers.
    pub seconds: f64,
    /// Why the run ended.
    pub ending: Ending,
}

type Starter = Box<dyn Fn(&Problem, &Plan) -> Box<dyn Solver>>;

/// A plan under way.
struct Attempt {
    plan: Plan,
    solver: Box<dyn Solver>,
    history: Vec<Losses>,
    /// The history holds the epochs that are multiples of this.
    spacing: usize,
    latest: Option<Losses>,
}

/// A training run: one or more plans, tried in turn until one fits.
pub struct Training {
    problem: Problem,
    start: Starter,
    waiting: std::vec::IntoIter<Plan>,
    attempt: Option<Attempt>,
    /// The best of the plans that have ended.
    earlier: Option<Outcome>,
    time_limit: Option<f64>,
    seconds: f64,
    ending: Option<Ending>,
}

impl Training {
    /// Prepares a run on `device`. `direct` needs f64, and always runs on the CPU.
    pub fn new<B: AdamKernels>(
        problem: Problem,
        plans: Vec<Plan>,
        time_limit: Option<f64>,
        device: B::Device,
    ) -> Self {
        let start: Starter = Box::new(move |problem, plan| match plan.method {
            Method::Direct { search, points: None } => Box::new(Direct::new(problem, plan, search)),
            Method::Direct { search, points: Some(points) } => {
                Box::new(Direct::new(&problem.shortened(points), plan, search))
            }
            Method::Lm { epochs, robust } => {
                Box::new(Lm::<B>::new(problem, plan, epochs, robust, device.clone()))
            }
            Method::AdamW(settings) => Box::new(AdamW::<B>::new(problem, plan, settings, device.clone())),
        });
        let waiting = plans.into_iter();
        Self { problem, start, waiting, attempt: None, earlier: None, time_limit, seconds: 0.0, ending: None }
    }

    /// Works for a short while and reports. `None` means that the run has ended.
    pub async fn next(&mut self) -> Result<Option<Progress>, TrainError> {
        let clock = Instant::now();
        if self.attempt.is_none() && self.ending.is_none() {
            self.attempt = self.waiting.next().map(|plan| {
                let solver = (self.start)(&self.problem, &plan);
                Attempt { plan, solver, history: Vec::new(), spacing: 1, latest: None }
            });
        }
        let Some(attempt) = self.attempt.as_mut().filter(|_| self.ending.is_none()) else { return Ok(None) };
        for losses in attempt.solver.step().await? {
            attempt.record(losses);
        }
        let (solver, latest, fraction) =
            (attempt.plan.method.name(), attempt.latest, attempt.solver.fraction());
        if attempt.solver.is_done() {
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
        Ok(latest.map(|losses| Progress { solver, losses, fraction, seconds: self.seconds }))
    }

    /// The best weights so far, or `None` before the first event. The run can go on afterwards.
    pub async fn outcome(&self) -> Result<Option<Outcome>, DeviceError> {
        let current = match &self.attempt {
            Some(attempt) => attempt.outcome(&self.problem).await?,
            None => None,
        };
        let best = current
            .into_iter()
            .chain(self.earlier.clone())
            .min_by(|a, b| a.typical_misfit.total_cmp(&b.typical_misfit));
        Ok(best.map(|best| Outcome {
            seconds: self.seconds,
            ending: self.ending.unwrap_or(Ending::Stopped),
            ..best
        }))
    }
}

impl Attempt {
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

    async fn outcome(&self, problem: &Problem) -> Result<Option<Outcome>, DeviceError> {
        let (Some((weights, losses)), Some(latest)) = (self.solver.best().await?, self.latest) else {
            return Ok(None);
        };
        let mut history = self.history.clone();
        history.extend((history.last() != Some(&latest)).then_some(latest));
        Ok(Some(Outcome {
            typical_misfit: typical_misfit(problem, &weights).await?,
            weights,
            losses,
            method: self.plan.method,
            epochs: latest.epoch,
            history,
            seconds: 0.0,
            ending: Ending::Stopped,
        }))
    }
}

async fn typical_misfit(problem: &Problem, weights: &Weights) -> Result<f64, DeviceError> {
    let (architecture, placement) = (&weights.architecture, Placement::<Cpu>::new(Precision::F64));
    let scaling = shnn_loss::Scaling::fitted(architecture, &problem.region, &problem.train);
    let held_out = problem.test.slice(0..problem.test.len().min(2000));
    let network = Network::new(&scaling.unfold(weights.clone()), &placement);
    let squares = Batch::new(&held_out, architecture, &scaling, &placement).pair_squares(&network).await?;
    let targets = scaling.targets(&held_out);
    let sizes: Vec<f64> =
        targets.chunks(architecture.dim).map(|row| row.iter().map(|x| x * x).sum()).collect();
    Ok(typical(&squares) / typical(&sizes))
}
