use shnn_loss::{Batch, Regression, Scaling};
use shnn_model::{Architecture, DeviceError, Kernels, Losses, Network, Placement};

/// The training and the held-out pairs on a device.
pub(crate) struct Data<B: Kernels> {
    pub(crate) train: Batch<B>,
    pub(crate) held_out: Batch<B>,
    pub(crate) scaling: Scaling,
}

impl<B: Kernels> Data<B> {
    pub(crate) fn new(
        parts: [&Regression; 2],
        architecture: &Architecture,
        scaling: &Scaling,
        placement: &Placement<B>,
    ) -> Self {
        let [train, held_out] = parts.map(|part| Batch::new(part, architecture, scaling, placement));
        Self { train, held_out, scaling: scaling.clone() }
    }

    /// The paper's losses, from the training sums of squares followed by the held-out ones.
    pub(crate) fn losses_from(&self, squares: &[f64], epoch: usize) -> Losses {
        let (train, held_out) = squares.split_at(squares.len() / 2);
        let loss = |batch: &Batch<B>, squares| self.scaling.loss(squares) / batch.rows() as f64;
        Losses { epoch, train: loss(&self.train, train), test: loss(&self.held_out, held_out) }
    }

    pub(crate) async fn losses(&self, network: &Network<B>, epoch: usize) -> Result<Losses, DeviceError> {
        let squares = [self.train.squares(network).await, self.held_out.squares(network).await];
        Ok(self.losses_from(&network.placement.download(squares).await?, epoch))
    }
}

/// The geometric mean: a loss that a few wild pairs do not decide.
pub(crate) fn typical(squares: &[f64]) -> f64 {
    (squares.iter().map(|square| (square + 1e-30).ln()).sum::<f64>() / squares.len() as f64).exp()
}
