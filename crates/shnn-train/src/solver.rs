use crate::{Problem, TrainError};
use async_trait::async_trait;
use shnn_loss::{Batch, Scaling};
use shnn_model::{Architecture, DeviceError, Kernels, Losses, Network, Placement, Weights};

/// What [`crate::Training`] needs of a solver.
#[async_trait(?Send)]
pub trait Solver {
    /// Does a short piece of work, and returns the losses of the epochs in it.
    async fn step(&mut self) -> Result<Vec<Losses>, TrainError>;

    /// Whether no work is left.
    fn is_done(&self) -> bool;

    /// The share of the work that is done, where that is known.
    fn fraction(&self) -> Option<f64>;

    /// The best weights so far, in the user's units. `None` before the first step.
    /// They outlive the loss of a GPU.
    async fn best(&self) -> Result<Option<(Weights, Losses)>, DeviceError>;
}

/// A problem on a device.
pub(crate) struct Data<B: Kernels> {
    pub(crate) train: Batch<B>,
    pub(crate) test: Batch<B>,
    pub(crate) scaling: Scaling,
}

impl<B: Kernels> Data<B> {
    pub(crate) fn new(
        problem: &Problem,
        architecture: &Architecture,
        scaling: Scaling,
        placement: &Placement<B>,
    ) -> Self {
        let [train, test] =
            [&problem.train, &problem.test].map(|part| Batch::new(part, architecture, &scaling, placement));
        Self { train, test, scaling }
    }

    /// The paper's losses, from the training sums of squares followed by the held-out ones.
    pub(crate) fn losses_from(&self, squares: &[f64], epoch: usize) -> Losses {
        let (train, test) = squares.split_at(squares.len() / 2);
        let loss = |batch: &Batch<B>, squares| self.scaling.loss(squares) / batch.rows() as f64;
        Losses { epoch, train: loss(&self.train, train), test: loss(&self.test, test) }
    }

    pub(crate) async fn losses(&self, network: &Network<B>, epoch: usize) -> Result<Losses, DeviceError> {
        let squares =
            network.placement.download([self.train.squares(network), self.test.squares(network)]).await?;
        Ok(self.losses_from(&squares, epoch))
    }
}

/// The geometric mean: a loss that a few wild pairs do not decide.
pub(crate) fn typical(squares: &[f64]) -> f64 {
    (squares.iter().map(|square| (square + 1e-30).ln()).sum::<f64>() / squares.len() as f64).exp()
}
