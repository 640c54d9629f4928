//! The output weights over frozen units, by one ridge regression in f64.

use crate::TrainError;
use crate::data::Data;
use crate::least_squares::LeastSquares;
use faer::{ColRef, MatMut, MatRef};
use shnn_loss::{Regression, Scaling, Tile};
use shnn_model::{Architecture, Cpu, Losses, Network, Placement, Precision, Weights};

/// The smallest ridge, for each root of a row. Less would leave the solution to rounding errors.
const LEAST_RIDGE: f64 = 2e-11;
/// Each ridge that is tried is this many times the last.
const RIDGE_STEP: f64 = 10.0;
/// A scaled held-out loss below this leaves nothing for a search to gain.
pub(crate) const EXACT_FIT: f64 = 1e-13;
/// The rows of one QR decomposition, as a multiple of the width.
const BLOCK_ASPECT: usize = 12;
/// The most numbers in one block, which bounds its memory and the time to fill it.
const LARGEST_BLOCK: usize = 1 << 24;

/// Weights in scaled units, and how well they fit.
#[derive(Clone)]
pub(crate) struct Solved {
    pub(crate) weights: Weights,
    pub(crate) losses: Losses,
    /// The held-out loss in scaled units.
    pub(crate) score: f64,
}

/// A regression that is linear in the output weights.
pub(crate) struct OutputLayer {
    data: Data<Cpu>,
    /// The targets of the training tiles.
    targets: Vec<f64>,
}

impl OutputLayer {
    pub(crate) fn new(parts: [&Regression; 2], architecture: &Architecture, scaling: &Scaling) -> Self {
        let data = Data::new(parts, architecture, scaling, &Placement::new(Precision::F64));
        Self { targets: scaling.targets(parts[0]), data }
    }

    /// The equations of the first `units` output weights of `network`.
    async fn equations(&self, network: &Network<Cpu>, units: usize, ridge: f64) -> LeastSquares {
        let (dim, mut targets) = (network.architecture.dim, self.targets.as_slice());
        let tiles = self.data.train.tiles().iter();
        let tiles: Vec<_> =
            tiles.map_while(|tile| Some((tile, targets.split_off(..tile.rows() * dim)?))).collect();
        let height = (BLOCK_ASPECT * units).min(LARGEST_BLOCK / units);
        // An even number of equal blocks, so that neither of two threads waits for the other.
        let count = self.targets.len().div_ceil(height).next_multiple_of(2).min(tiles.len());
        let blocks: Vec<_> = (0..count)
            .map(|block| &tiles[block * tiles.len() / count..(block + 1) * tiles.len() / count])
            .collect();
        let heights: Vec<_> =
            blocks.iter().map(|block| block.iter().map(|(_, targets)| targets.len()).sum()).collect();
        LeastSquares::of_blocks(units, ridge, &heights, &|block, rows| fill(rows, network, blocks[block]))
            .await
    }

    /// Fits the first `units` output weights, with the ridge that suits the held-out pairs best.
    /// The others are zero.
    pub(crate) async fn solve(&self, mut weights: Weights, units: usize) -> Result<Solved, TrainError> {
        let (placement, held_out) = (Placement::new(Precision::F64), &self.data.held_out);
        let root_rows = (self.targets.len() as f64).sqrt();
        let mut ridge = LEAST_RIDGE * root_rows;
        let mut equations = self.equations(&Network::new(&weights, &placement), units, ridge).await;
        let (mut score, mut output) = (f64::INFINITY, Vec::new());
        weights.ends_mut()[2].fill(0.0);
        loop {
            let solution = equations.solve();
            weights.ends_mut()[2][..units].copy_from_slice(&solution);
            let squares =
                placement.download([held_out.squares(&Network::new(&weights, &placement)).await]).await?;
            let loss = squares.iter().sum::<f64>() / (held_out.rows() * squares.len()) as f64;
            if loss < score {
                (score, output) = (loss, solution);
            }
            ridge *= RIDGE_STEP;
            if score < EXACT_FIT || loss > 1.5 * score || ridge > root_rows {
                break;
            }
            equations = equations.joined(&LeastSquares::with_ridge(units, ridge)).await;
        }
        if !score.is_finite() {
            return Err(TrainError::Overflow);
        }
        weights.ends_mut()[2][..units].copy_from_slice(&output);
        let losses = self.data.losses(&Network::new(&weights, &placement), 0).await?;
        Ok(Solved { weights, losses, score })
    }
}

/// Writes one equation for each component of each point of `tiles`, which come with their targets.
fn fill(mut rest: MatMut<f64>, network: &Network<Cpu>, tiles: &[(&Tile<Cpu>, &[f64])]) {
    let (dim, units) = (network.architecture.dim, rest.ncols() - 1);
    for (tile, targets) in tiles {
        let pass = tile.pass(network);
        for component in 0..dim {
            let mut rows;
            (rows, rest) = rest.split_at_row_mut(tile.rows());
            let derivative =
                tile.output_derivative(&pass, tile.unit_seed(component, &network.placement)).into_data();
            let derivative = derivative.as_slice::<f64>().expect("the network is f64");
            let derivative =
                MatRef::from_row_major_slice(derivative, tile.rows(), derivative.len() / tile.rows());
            rows.as_mut().get_mut(.., ..units).copy_from(derivative.get(.., ..units));
            let wanted: Vec<_> = targets.iter().skip(component).step_by(dim).copied().collect();
            rows.col_mut(units).copy_from(ColRef::from_slice(&wanted));
        }
    }
}
