//! A network's loss as an [`Objective`], and its fit by Levenberg–Marquardt.

use crate::data::{Data, typical};
use crate::flow::FlowLoss;
use crate::{LevenbergMarquardt, Log, Objective, Plan, Problem, TrainError};
use async_trait::async_trait;
use shnn_loss::{Batch, Penalty, Regression, Scaling};
use shnn_model::{DeviceError, Kernels, Network, Placement, Precision, Weights};

/// The rows of the Jacobian, for each weight.
const ROWS_PER_WEIGHT: usize = 4;
/// The most pairs behind one gradient. More data are gone through in turn.
const GRADIENT_PAIRS: usize = 50_000;
/// Pairs whose squared residual is more than this many times the typical one are played down.
const KNEE: f64 = 4.0;
/// The held-out loss has stopped falling when the last quarter of the epochs leaves this share.
const STALLED: f64 = 0.95;
const LEAST_PATIENCE: usize = 6;

/// The mean cost of one epoch's pairs.
struct NetworkObjective<'a, B: Kernels> {
    /// Its values are not used.
    shape: &'a Weights,
    placement: &'a Placement<B>,
    penalty: Penalty,
    pairs: Batch<B>,
    /// A few of them, in tiles small enough for their Jacobian.
    sample: Batch<B>,
}

impl<B: Kernels> NetworkObjective<'_, B> {
    fn network(&self, values: &[f64]) -> Network<B> {
        Network::new(&Weights { values: values.into(), ..self.shape.clone() }, self.placement)
    }
}

#[async_trait(?Send)]
impl<B: Kernels> Objective for NetworkObjective<'_, B> {
    async fn gradient(&self, weights: &[f64]) -> Result<(f64, Vec<f64>), DeviceError> {
        let sums = self.pairs.gradient(&self.network(weights), self.penalty).await;
        let tensors = sums.gradient.into_iter().chain([sums.costs.unwrap_or(sums.squares)]);
        let mut gradient = self.placement.download(tensors).await?;
        let cost: f64 = gradient.drain(weights.len()..).sum();
        Ok((cost / (self.pairs.rows() * self.shape.architecture.dim) as f64, gradient))
    }

    async fn gauss_newton(&self, weights: &[f64]) -> Result<Vec<f64>, DeviceError> {
        let gram = self.sample.gram(&self.network(weights), self.penalty).await;
        let mut matrix = self.placement.download([gram]).await?;
        let unit = 2.0 / (self.sample.rows() * self.shape.architecture.dim) as f64;
        matrix.iter_mut().for_each(|entry| *entry *= unit);
        Ok(matrix)
    }
}

/// Turn `turn` of about `pairs` pairs of `batch`.
fn window<B: Kernels>(batch: &Batch<B>, pairs: usize, turn: usize) -> Batch<B> {
    let tiles = pairs.div_ceil(batch.tiles()[0].rows());
    batch.window(turn * tiles, tiles)
}

/// Fits for `epochs` or, without those, until the held-out loss stops falling.
pub(crate) async fn fit<B: Kernels>(
    problem: &Problem,
    plan: &Plan,
    (epochs, robust): (Option<usize>, bool),
    placement: Placement<B>,
    log: &Log,
) -> Result<(), TrainError> {
    let (architecture, scaling) = (&plan.architecture, plan.scaling(problem));
    let count = architecture.parameter_count();
    let sampled = (ROWS_PER_WEIGHT * count).div_ceil(architecture.dim);
    let narrow = Placement { most_rows: placement.tile_rows(count).min(sampled), ..placement.clone() };
    let upload = |[train, held_out]: [&Regression; 2], scaling: &Scaling| {
        (
            Data::new([train, held_out], architecture, scaling, &placement),
            Batch::new(train, architecture, scaling, &narrow),
        )
    };
    let (mut data, mut narrow_tiles) = upload([&problem.train, &problem.held_out], &scaling);
    let mut flow = FlowLoss::iterative(problem, &scaling, log);
    let mut weights = Weights { precision: Precision::F32, ..plan.starting_weights(&scaling).await };
    let (mut solver, mut best_scores) = (LevenbergMarquardt::default(), Vec::new());
    loop {
        if let Some(flow) = &mut flow {
            let [train, held_out] = flow.linearised(&scaling.fold(weights.clone())).await;
            (data, narrow_tiles) = upload([&train.regression, &held_out.regression], &scaling);
        }
        let (epoch, network) = (best_scores.len(), Network::new(&weights, &placement));
        let losses = data.losses(&network, epoch).await?;
        if !(losses.train + losses.test).is_finite() {
            return Err(TrainError::Overflow);
        }
        let squares = data.held_out.pair_squares(&network).await?;
        let score =
            if robust { typical(&squares) } else { squares.iter().sum::<f64>() / squares.len() as f64 };
        let before = best_scores.last().copied().unwrap_or(f64::INFINITY);
        if score < before {
            log.keep(scaling.fold(weights.clone()), losses);
        }
        best_scores.push(score.min(before));
        log.epochs(&[losses], epochs.map(|epochs| (epoch + 1) as f64 / (epochs + 1) as f64)).await;

        let patience = ((epoch + 1) / 4).max(LEAST_PATIENCE);
        let has_stalled = epoch >= patience && best_scores[epoch] > STALLED * best_scores[epoch - patience];
        if epochs.map_or(has_stalled, |epochs| epoch >= epochs) {
            return Ok(());
        }
        let objective = NetworkObjective {
            shape: &weights,
            placement: &placement,
            penalty: if robust { Penalty::PseudoHuber(KNEE * score) } else { Penalty::Square },
            pairs: window(&data.train, GRADIENT_PAIRS, epoch + 1),
            sample: window(&narrow_tiles, sampled, epoch + 1),
        };
        weights.values = solver.descend(&objective, &weights.values).await?;
    }
}
