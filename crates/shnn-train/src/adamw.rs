//! Full-batch AdamW (Loshchilov and Hutter, 2019), with the arithmetic of PyTorch's.

use crate::solver::{Data, Solver};
use crate::{AdamSettings, Plan, Problem, TrainError};
use async_trait::async_trait;
use shnn_loss::Penalty;
use shnn_model::{Cpu, DeviceError, Kernels, Losses, Matrix, Network, Placement, Weights};

const BETAS: [f64; 2] = [0.9, 0.999];
const EPSILON: f64 = 1e-8;
const DECAY: f64 = 0.01;
/// A loss this many times the first, or than that of a zero network, has diverged.
const RUNAWAY: f64 = 1e6;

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
    runaway_loss: f64,
    /// The best tensors, then their held-out squares.
    kept: Vec<Matrix<B>>,
    /// Their losses, and the sum of those squares.
    best: Option<(Losses, f64)>,
    /// On a GPU, their copy in main memory.
    saved: Option<(Weights, Losses)>,
}

impl<B: AdamKernels> AdamW<B> {
    pub(crate) fn new(
        problem: &Problem,
        plan: &Plan,
        settings: AdamSettings,
        placement: Placement<B>,
    ) -> Self {
        let scaling = plan.scaling(problem);
        let network = Network::new(&plan.starting_weights(&scaling), &placement);
        let zero_moments = |tensor: &Matrix<B>| Moments {
            mean: tensor.zeros_like(),
            square: tensor.zeros_like(),
            peak: settings.amsgrad.then(|| tensor.zeros_like()),
        };
        Self {
            data: Data::new(problem, &plan.architecture, scaling, &placement),
            moments: network.tensors.iter().map(zero_moments).collect(),
            network,
            settings,
            epoch: 0,
            runaway_loss: RUNAWAY * problem.train.mean_square(),
            kept: Vec::new(),
            best: None,
            saved: None,
        }
    }

    async fn kept_weights(&self) -> Result<Weights, DeviceError> {
        let network = Network { tensors: self.kept[..self.kept.len() - 1].to_vec(), ..self.network.clone() };
        Ok(self.data.scaling.fold(network.weights().await?))
    }

    /// Measures the weights, keeps them if they are the best, and updates them. Returns the
    /// training and the held-out squares without waiting for them.
    fn run_epoch(&mut self) -> [Matrix<B>; 2] {
        let measured = self.data.train.gradient(&self.network, Penalty::Square);
        let held_out = self.data.test.squares(&self.network);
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
        let tensors = self.network.tensors.drain(..).zip(measured.gradient).zip(self.moments.drain(..));
        (self.network.tensors, self.moments) =
            tensors.map(|((weights, gradient), moments)| B::update(weights, gradient, moments, step)).unzip();
        [measured.squares, held_out]
    }
}

#[async_trait(?Send)]
impl<B: AdamKernels> Solver for AdamW<B> {
    async fn step(&mut self) -> Result<Vec<Losses>, TrainError> {
        let epochs = self.epoch..(self.epoch + B::EPOCHS_PER_READING).min(self.settings.epochs + 1);
        let squares: Vec<_> = epochs.clone().flat_map(|_| self.run_epoch()).collect();
        let squares = self.network.placement.download(squares).await?;
        let mut history = Vec::new();
        for (epoch, squares) in epochs.zip(squares.chunks(2 * self.network.architecture.dim)) {
            let (losses, score) =
                (self.data.losses_from(squares, epoch), squares[squares.len() / 2..].iter().sum());
            if epoch == 0 {
                self.runaway_loss = self.runaway_loss.max(RUNAWAY * losses.train);
            }
            if !(losses.train + losses.test).is_finite() || losses.train > self.runaway_loss {
                return Err(if epoch == 0 { TrainError::Overflow } else { TrainError::Diverged { epoch } });
            }
            if self.best.is_none_or(|(_, best)| score < best) {
                self.best = Some((losses, score));
            }
            history.push(losses);
        }
        // A GPU may be lost at any time, and the best weights must not go with it.
        if let Some((losses, _)) = self.best.filter(|(losses, _)| !B::THREADED && history.contains(losses)) {
            self.saved = Some((self.kept_weights().await?, losses));
        }
        Ok(history)
    }

    fn is_done(&self) -> bool {
        self.epoch > self.settings.epochs
    }

    fn fraction(&self) -> Option<f64> {
        Some(self.epoch as f64 / (self.settings.epochs + 1) as f64)
    }

    async fn best(&self) -> Result<Option<(Weights, Losses)>, DeviceError> {
        Ok(match self.best {
            Some((losses, _)) if B::THREADED => Some((self.kept_weights().await?, losses)),
            _ => self.saved.clone(),
        })
    }
}
