//! Levenberg–Marquardt on all weights.
//!
//! `JᵀJ` costs about as much for one pair as the gradient does for a thousand. So each epoch forms
//! it from a few pairs, takes the damped step with the gradient of many, and then goes on with
//! secant corrections to the same factorisation. Memory is `weights²`, whatever the number of pairs.

use crate::cholesky::Cholesky;
use crate::secants::Secants;
use crate::solver::{Data, Solver, typical};
use crate::{Plan, Problem, TrainError};
use async_trait::async_trait;
use faer::{Col, MatRef};
use shnn_loss::{Batch, Penalty};
use shnn_model::{DeviceError, Kernels, Losses, Network, Placement, Precision, Weights};

/// The rows of the Jacobian, for each weight.
const ROWS_PER_WEIGHT: usize = 4;
/// The most pairs behind one gradient. More data are gone through in turn.
const GRADIENT_PAIRS: usize = 50_000;
/// The gradients taken for each factorisation.
const STEPS_PER_EPOCH: usize = 60;
/// The damping, relative to the mean diagonal of `JᵀJ`: at first, and at least.
const DAMPING: [f64; 2] = [1e-2, 1e-9];
/// A first step that raises the cost by more than this many times its promised fall was too bold.
/// The secant steps repair less than that, and gain from low damping.
const WORST_GAIN: f64 = -3.0;
/// Pairs whose squared residual is more than this many times the typical one are played down.
const KNEE: f64 = 4.0;
/// The held-out loss has stopped falling when the last quarter of the epochs leaves this share.
const STALLED: f64 = 0.95;
const LEAST_PATIENCE: usize = 6;

/// Weights, with the cost and its gradient there.
struct Point {
    values: Col<f64>,
    cost: f64,
    gradient: Col<f64>,
}

pub(crate) struct Lm<B: Kernels> {
    data: Data<B>,
    /// The training pairs again, in tiles small enough for their Jacobian.
    narrow_tiles: Batch<B>,
    placement: Placement<B>,
    weights: Weights,
    epochs: Option<usize>,
    penalty: Penalty,
    damping: f64,
    /// The best held-out score after each epoch. Epoch 0 is the starting weights.
    scores: Vec<f64>,
    best: Option<(Weights, Losses)>,
}

impl<B: Kernels> Lm<B> {
    pub(crate) fn new(
        problem: &Problem,
        plan: &Plan,
        epochs: Option<usize>,
        robust: bool,
        placement: Placement<B>,
    ) -> Self {
        let scaling = plan.scaling(problem);
        let (count, dim) = (plan.architecture.parameter_count(), plan.architecture.dim);
        let most_rows = placement.tile_rows(count).min((ROWS_PER_WEIGHT * count).div_ceil(dim));
        Self {
            narrow_tiles: Batch::new(
                &problem.train,
                &plan.architecture,
                &scaling,
                &Placement { most_rows, ..placement.clone() },
            ),
            weights: Weights { precision: Precision::F32, ..plan.starting_weights(&scaling) },
            data: Data::new(problem, &plan.architecture, scaling, &placement),
            placement,
            epochs,
            penalty: if robust { Penalty::PseudoHuber(1.0) } else { Penalty::Square },
            damping: DAMPING[0],
            scores: Vec::new(),
            best: None,
        }
    }

    /// This epoch's turn of about `pairs` pairs of `batch`.
    fn window(&self, batch: &Batch<B>, pairs: usize) -> Batch<B> {
        let tiles = pairs.div_ceil(batch.tiles()[0].rows());
        batch.window(self.scores.len() * tiles, tiles)
    }

    /// The damped Gauss–Newton matrix of the mean cost.
    async fn factorise(&mut self) -> Result<Cholesky, TrainError> {
        let (count, dim) = (self.weights.values.len(), self.weights.architecture.dim);
        let sample = self.window(&self.narrow_tiles, (ROWS_PER_WEIGHT * count).div_ceil(dim));
        let mut gram = self
            .placement
            .download([sample.gram(&Network::new(&self.weights, &self.placement), self.penalty)])
            .await?;
        let unit = 2.0 / (sample.rows() * dim) as f64;
        gram.iter_mut().for_each(|entry| *entry *= unit);
        let diagonal = gram.iter().step_by(count + 1).sum::<f64>() / count as f64 + f64::MIN_POSITIVE;
        // Rounding in f32 leaves small negative eigenvalues, which the damping must outweigh.
        while self.damping < 1e12 {
            match Cholesky::new(MatRef::from_column_major_slice(&gram, count, count), self.damping * diagonal)
            {
                Some(factor) => return Ok(factor),
                None => self.damping *= 4.0,
            }
        }
        Err(TrainError::Overflow)
    }

    async fn visit(&self, batch: &Batch<B>, values: Col<f64>) -> Result<Point, DeviceError> {
        let weights = Weights { values: values.iter().copied().collect(), ..self.weights.clone() };
        let measured = batch.gradient(&Network::new(&weights, &self.placement), self.penalty);
        let mut tensors = measured.gradient;
        tensors.push(measured.costs.unwrap_or(measured.squares));
        let numbers = self.placement.download(tensors).await?;
        let (gradient, costs) = numbers.split_at(values.nrows());
        let cost = costs.iter().sum::<f64>() / (batch.rows() * weights.architecture.dim) as f64;
        Ok(Point { values, cost, gradient: gradient.iter().copied().collect() })
    }

    async fn descend(&mut self) -> Result<(), TrainError> {
        let factor = self.factorise().await?;
        let batch = self.window(&self.data.train, GRADIENT_PAIRS);
        let mut point = self.visit(&batch, self.weights.values.iter().copied().collect()).await?;
        let (mut secants, mut shortened) = (Secants::default(), None);
        for index in 0..STEPS_PER_EPOCH {
            let step =
                shortened.take().unwrap_or_else(|| secants.descent(&point.gradient, |x| factor.solve(x)));
            let next = self.visit(&batch, &point.values + &step).await?;
            // The fall of the cost, over the fall that the quadratic model promised.
            let gain = (next.cost - point.cost) / (0.5 * (point.gradient.transpose() * &step));
            if index == 0 {
                self.damping =
                    (self.damping * if gain > WORST_GAIN { 0.5 } else { 2.0 }).clamp(DAMPING[1], 1e6);
            }
            if next.cost < point.cost {
                secants.push(step, &next.gradient - &point.gradient);
                point = next;
            } else {
                // To the lowest point of the parabola through what is known.
                shortened = Some(step * f64::max(1.0 / (2.0 - gain), 0.1).min(0.5));
            }
        }
        self.weights.values = point.values.iter().copied().collect();
        Ok(())
    }
}

#[async_trait(?Send)]
impl<B: Kernels> Solver for Lm<B> {
    async fn step(&mut self) -> Result<Vec<Losses>, TrainError> {
        let epoch = self.scores.len();
        if epoch > 0 {
            self.descend().await?;
        }
        let network = Network::new(&self.weights, &self.placement);
        let losses = self.data.losses(&network, epoch).await?;
        if !(losses.train + losses.test).is_finite() {
            return Err(TrainError::Overflow);
        }
        let squares = self.data.test.pair_squares(&network).await?;
        let score = match &mut self.penalty {
            Penalty::Square => squares.iter().sum::<f64>() / squares.len() as f64,
            Penalty::PseudoHuber(knee) => {
                *knee = KNEE * typical(&squares);
                *knee
            }
        };
        let before = self.scores.last().copied().unwrap_or(f64::INFINITY);
        if score < before {
            self.best = Some((self.weights.clone(), losses));
        }
        self.scores.push(score.min(before));
        Ok(vec![losses])
    }

    fn is_done(&self) -> bool {
        let (done, patience) = (self.scores.len(), (self.scores.len() / 4).max(LEAST_PATIENCE));
        match self.epochs {
            Some(epochs) => done > epochs,
            None => done > patience && self.scores[done - 1] > STALLED * self.scores[done - 1 - patience],
        }
    }

    fn fraction(&self) -> Option<f64> {
        self.epochs.map(|epochs| self.scores.len() as f64 / (epochs + 1) as f64)
    }

    async fn best(&self) -> Result<Option<(Weights, Losses)>, DeviceError> {
        Ok(self.best.clone().map(|(weights, losses)| (self.data.scaling.fold(weights), losses)))
    }
}
