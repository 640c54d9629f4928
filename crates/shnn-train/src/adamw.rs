//! Full-batch AdamW (Loshchilov and Hutter, 2019), with the arithmetic of PyTorch's.
//!
//! Its weights stay on the device as tensors, since a flat vector would stall a GPU at every epoch.

use crate::data::Data;
use crate::flow::FlowLoss;
use crate::{AdamSettings, Log, Plan, Problem, TrainError};
use shnn_dynamics::pace;
use shnn_loss::Penalty;
use shnn_model::{Cpu, DeviceError, Kernels, Matrix, Network, Placement, Weights};
use std::rc::Rc;

const BETAS: [f64; 2] = [0.9, 0.999];
const EPSILON: f64 = 1e-8;
const DECAY: f64 = 0.01;
/// A loss this many times the first, or than that of a zero network, has diverged.
const RUNAWAY: f64 = 1e6;
/// The epochs for which one linearisation of the exact flow serves. It costs about as much as they do.
const EPOCHS_PER_LINEARISATION: usize = 20;

/// The numbers of one update, the same for every weight.
#[derive(Debug, Clone, Copy)]
pub struct AdamStep {
    /// How much of each moment is kept.
    pub betas: [f64; 2],
    /// The factor of weight decay.
    pub shrink: f64,
    /// The rate, with both corrections of the moments' bias.
    pub rate: f64,
    /// Epsilon, with the correction of the second moment's bias.
    pub epsilon: f64,
}

/// AdamW's memory of one tensor.
#[derive(Debug, Clone)]
pub struct Moments<B: Kernels> {
    /// The running mean of the gradient.
    pub mean: Matrix<B>,
    /// The running mean of its square.
    pub square: Matrix<B>,
    /// The largest `square` so far, for AMSGrad.
    pub peak: Option<Matrix<B>>,
}

/// AdamW's own steps. Like [`Kernels`], they are correct as they stand on any back end.
pub trait AdamKernels: Kernels {
    /// How many epochs run between two readings of the losses, each of which stalls a GPU.
    const EPOCHS_PER_READING: usize = 20;

    /// Updates one tensor and its moments.
    fn update(
        weights: Matrix<Self>,
        gradient: Matrix<Self>,
        old: Moments<Self>,
        step: AdamStep,
    ) -> (Matrix<Self>, Moments<Self>) {
        let [first, second] = step.betas;
        let square =
            old.square.mul_scalar(second) + Self::sum_of_products(&[(1.0 - second, &gradient, &gradient)]);
        let mean = old.mean.mul_scalar(first) + gradient.mul_scalar(1.0 - first);
        let peak = old.peak.map(|peak| peak.max_pair(square.clone()));
        let spread = peak.as_ref().unwrap_or(&square).clone().sqrt().add_scalar(step.epsilon);
        let change = (mean.clone() / spread).mul_scalar(step.rate);
        (weights.mul_scalar(step.shrink) - change, Moments { mean, square, peak })
    }

    /// `kept`, or `candidate` if its held-out squares have the lower sum. Those squares are the
    /// last matrix of each list.
    fn keep_better(kept: Vec<Matrix<Self>>, candidate: Vec<Matrix<Self>>) -> Vec<Matrix<Self>> {
        let score = |list: &[Matrix<Self>]| list[list.len() - 1].clone().sum_dim(1);
        let better = score(&candidate).lower(score(&kept));
        let choose = |(old, new): (Matrix<Self>, Matrix<Self>)| {
            old.mask_where(better.clone().expand(new.shape()), new)
        };
        kept.into_iter().zip(candidate).map(choose).collect()
    }
}

impl<B: burn_tensor::backend::Backend> AdamKernels for shnn_model::Plain<B> {}

impl AdamKernels for Cpu {
    const EPOCHS_PER_READING: usize = 1;

    fn keep_better(kept: Vec<Matrix<Self>>, candidate: Vec<Matrix<Self>>) -> Vec<Matrix<Self>> {
        let score = |list: &[Matrix<Self>]| list[list.len() - 1].to_data().iter::<f64>().sum::<f64>();
        if score(&candidate) < score(&kept) { candidate } else { kept }
    }
}

pub(crate) struct AdamW<B: AdamKernels> {
    data: Data<B>,
    network: Network<B>,
    moments: Vec<Moments<B>>,
    settings: AdamSettings,
    /// The epoch whose losses come next. Epoch 0 is the starting weights.
    epoch: usize,
    /// The best tensors, then their held-out squares.
    kept: Vec<Matrix<B>>,
}

impl<B: AdamKernels> AdamW<B> {
    pub(crate) async fn fit(
        problem: &Problem,
        plan: &Plan,
        settings: AdamSettings,
        placement: Placement<B>,
        log: &Log,
    ) -> Result<(), TrainError> {
        let (scaling, dim) = (plan.scaling(problem), plan.architecture.dim);
        let network = Network::new(&plan.starting_weights(&scaling).await, &placement);
        let zero_moments = |tensor: &Matrix<B>| Moments {
            mean: tensor.zeros_like(),
            square: tensor.zeros_like(),
            peak: settings.amsgrad.then(|| tensor.zeros_like()),
        };
        let mut solver = Self {
            data: Data::new([&problem.train, &problem.held_out], &plan.architecture, &scaling, &placement),
            moments: network.tensors.iter().map(zero_moments).collect(),
            network,
            settings,
            epoch: 0,
            kept: Vec::new(),
        };
        let mut flow = FlowLoss::iterative(problem, &scaling, log);
        let (mut runaway_loss, mut best_score) = (RUNAWAY * problem.train.mean_square(), f64::INFINITY);
        while solver.epoch <= settings.epochs {
            if let Some(flow) =
                flow.as_mut().filter(|_| solver.epoch.is_multiple_of(EPOCHS_PER_LINEARISATION))
            {
                let [train, held_out] = flow.linearised(&scaling.fold(solver.network.weights().await?)).await;
                solver.data = Data::new(
                    [&train.regression, &held_out.regression],
                    &plan.architecture,
                    &scaling,
                    &placement,
                );
            }
            let epochs = solver.epoch..(solver.epoch + B::EPOCHS_PER_READING).min(settings.epochs + 1);
            let mut squares = Vec::new();
            for _ in epochs.clone() {
                squares.extend(solver.run_epoch().await);
            }
            let (mut history, mut best) = (Vec::new(), None);
            for (epoch, squares) in epochs.zip(placement.download(squares).await?.chunks(2 * dim)) {
                let (losses, score) = (solver.data.losses_from(squares, epoch), squares[dim..].iter().sum());
                if epoch == 0 {
                    runaway_loss = runaway_loss.max(RUNAWAY * losses.train);
                }
                if !(losses.train + losses.test).is_finite() || losses.train > runaway_loss {
                    return Err(if epoch == 0 {
                        TrainError::Overflow
                    } else {
                        TrainError::Diverged { epoch }
                    });
                }
                if score < best_score {
                    (best, best_score) = (Some(losses), score);
                }
                history.push(losses);
            }
            if let Some(losses) = best {
                log.keep_lazily(solver.kept_weights().await?, losses);
            }
            log.epochs(&history, Some(solver.epoch as f64 / (settings.epochs + 1) as f64)).await;
        }
        Ok(())
    }

    async fn kept_weights(&self) -> Result<Rc<dyn Fn() -> Weights>, DeviceError> {
        let network = Network { tensors: self.kept[..self.kept.len() - 1].to_vec(), ..self.network.clone() };
        let scaling = self.data.scaling.clone();
        if B::THREADED {
            return Ok(Rc::new(move || {
                scaling.fold(pace::finish(network.weights()).expect("main memory can be read"))
            }));
        }
        // A GPU may be lost at any time, and the best weights must not go with it.
        let weights = scaling.fold(network.weights().await?);
        Ok(Rc::new(move || weights.clone()))
    }

    /// Measures the weights, keeps them if they are the best, and updates them. Returns the
    /// training and the held-out squares without waiting for them.
    async fn run_epoch(&mut self) -> [Matrix<B>; 2] {
        let sums = self.data.train.gradient(&self.network, Penalty::Square).await;
        let held_out = self.data.held_out.squares(&self.network).await;
        let candidate = self.network.tensors.iter().chain([&held_out]).cloned().collect();
        self.kept = if self.epoch == 0 {
            candidate
        } else {
            B::keep_better(std::mem::take(&mut self.kept), candidate)
        };

        self.epoch += 1;
        let rate = self.settings.rate * (self.epoch as f64 / self.settings.warm_up.max(1) as f64).min(1.0);
        let [first, second] = BETAS.map(|beta| 1.0 - beta.powf(self.epoch as f64));
        let (shrink, epsilon) = (1.0 - rate * DECAY, EPSILON * second.sqrt());
        let step = AdamStep { betas: BETAS, shrink, rate: rate * second.sqrt() / first, epsilon };
        let tensors = self.network.tensors.drain(..).zip(sums.gradient).zip(self.moments.drain(..));
        (self.network.tensors, self.moments) =
            tensors.map(|((weights, gradient), moments)| B::update(weights, gradient, moments, step)).unzip();
        [sums.squares, held_out]
    }
}
