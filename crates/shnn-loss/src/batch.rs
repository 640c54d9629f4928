use crate::tile::Wiring;
use crate::{Regression, Scaling, Tile};
use shnn_dynamics::pace;
use shnn_model::{Architecture, DeviceError, Kernels, Matrix, Network, Placement};

/// A batch is summed in this many shares, whatever the number of threads, so that the order of the
/// sums is always the same. More would each cost a copy of the gradient.
const SHARES: usize = 8;
/// The operations that one thread does between two pauses: a tenth of a second, or so.
const WORK_BETWEEN_PAUSES: f64 = if cfg!(target_arch = "wasm32") { 1e9 } else { 2e10 };

/// What a pair's squared residual `s` costs.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Penalty {
    /// `s`: the paper's loss.
    Square,
    /// `2c·(√(1 + s/c) − 1)` for the given `c`. Pairs that no Hamiltonian fits then cannot
    /// outweigh the rest.
    PseudoHuber(f64),
}

impl Penalty {
    /// Each pair's cost, and the derivative of that by `s`. `None` stands for the plain square.
    fn costs_and_slopes<B: Kernels>(self, residuals: &Matrix<B>) -> Option<(Matrix<B>, Matrix<B>)> {
        let Self::PseudoHuber(knee) = self else { return None };
        let squares = (residuals.clone() * residuals.clone()).sum_dim(1);
        let root = squares.clone().div_scalar(knee).add_scalar(1.0).sqrt();
        Some((squares.mul_scalar(2.0) / root.clone().add_scalar(1.0), root.recip()))
    }
}

/// Sums over a batch, still on the device.
#[derive(Debug, Clone)]
pub struct Sums<B: Kernels> {
    /// The sum over the pairs of the square of each component of the residual.
    pub squares: Matrix<B>,
    /// The sum of the pairs' costs, unless the penalty is the plain square.
    pub costs: Option<Matrix<B>>,
    /// The gradient of the mean cost, over pairs and components, by each weight tensor.
    pub gradient: Vec<Matrix<B>>,
}

impl<B: Kernels> Sums<B> {
    fn add(self, other: Self) -> Self {
        Self {
            squares: self.squares + other.squares,
            costs: self.costs.zip(other.costs).map(|(sum, term)| sum + term),
            gradient: self.gradient.into_iter().zip(other.gradient).map(|(sum, term)| sum + term).collect(),
        }
    }
}

/// A regression on a device, cut into tiles. Tiles bound the memory and share out the work.
#[derive(Debug, Clone)]
pub struct Batch<B: Kernels> {
    tiles: Vec<Tile<B>>,
    placement: Placement<B>,
    len: usize,
}

impl<B: Kernels> Batch<B> {
    /// Uploads `regression`, which must not be empty, in tiles that suit the network.
    pub fn new(
        regression: &Regression,
        architecture: &Architecture,
        scaling: &Scaling,
        placement: &Placement<B>,
    ) -> Self {
        let rows = placement.tile_rows(architecture.widest().max(architecture.inputs()));
        let len = regression.len();
        // Equal tiles, an even number of them, so that neither of two threads waits for the other.
        let count =
            len.div_ceil(rows).next_multiple_of(1 + usize::from(B::THREADED)).min(len.div_ceil(rows.min(32)));
        let wiring = Wiring::new(regression, architecture, placement);
        let edge = |index: usize| (index as u64 * len as u64 / count as u64) as usize;
        let ranges: Vec<_> = (0..count).map(|index| edge(index)..edge(index + 1)).collect();
        let tiles = placement.map(&ranges, |rows| {
            Tile::new(&regression.slice(rows.clone()), architecture, scaling, wiring.clone(), placement)
        });
        Self { tiles, placement: placement.clone(), len }
    }

    /// The number of points.
    pub fn rows(&self) -> usize {
        self.len
    }

    /// The tiles, in the order of the points.
    pub fn tiles(&self) -> &[Tile<B>] {
        &self.tiles
    }

    /// `count` tiles from tile `first` on, going round to the start if need be.
    pub fn window(&self, first: usize, count: usize) -> Self {
        let around = self.tiles.iter().cycle().skip(first % self.tiles.len());
        let tiles: Vec<_> = around.take(count.min(self.tiles.len())).cloned().collect();
        Self { len: tiles.iter().map(Tile::rows).sum(), tiles, placement: self.placement.clone() }
    }

    /// The sum over the pairs of the square of each component of the residual.
    pub async fn squares(&self, network: &Network<B>) -> Matrix<B> {
        self.measure(network, Penalty::Square, false).await.squares
    }

    /// The loss and its gradient.
    pub async fn gradient(&self, network: &Network<B>, penalty: Penalty) -> Sums<B> {
        self.measure(network, penalty, true).await
    }

    /// Each pair's squared residual.
    pub async fn pair_squares(&self, network: &Network<B>) -> Result<Vec<f64>, DeviceError> {
        let residuals = self.placement.map(&self.tiles, |tile| tile.residuals(&tile.pass(network)));
        let residuals = self.placement.download(residuals).await?;
        Ok(residuals.chunks(network.architecture.dim).map(|row| row.iter().map(|r| r * r).sum()).collect())
    }

    /// The upper triangle of `JᵀJ`, each pair weighted by its penalty's slope. The Jacobian is
    /// never held for more than one tile.
    pub async fn gram(&self, network: &Network<B>, penalty: Penalty) -> Matrix<B> {
        let mut sum = None;
        for tile in &self.tiles {
            let pass = tile.pass(network);
            let roots =
                penalty.costs_and_slopes::<B>(&tile.residuals(&pass)).map(|(_, slopes)| slopes.sqrt());
            for component in 0..network.architecture.dim {
                let seed = weighted::<B>(tile.unit_seed(component, &self.placement), roots.clone());
                let parts = tile.derivatives(&pass, 1.0, seed).map(|factors| B::jacobian(&factors));
                sum = parts.reduce(|sum, part| sum + part).map(|jacobian| B::add_gram(sum, jacobian));
                pace::pause().await;
            }
        }
        sum.expect("a batch has a tile")
    }

    async fn measure(&self, network: &Network<B>, penalty: Penalty, with_gradient: bool) -> Sums<B> {
        let states: usize = self.tiles.iter().map(Tile::states).sum();
        let work = 12.0 * network.architecture.parameter_count() as f64 * states as f64;
        let rounds = (work / WORK_BETWEEN_PAUSES).ceil() as usize;
        let count = if B::THREADED { rounds.next_multiple_of(SHARES).min(self.tiles.len()) } else { 1 };
        let edge = |index: usize| (index as u64 * self.tiles.len() as u64 / count as u64) as usize;
        let shares: Vec<_> = (0..count).map(|index| &self.tiles[edge(index)..edge(index + 1)]).collect();
        let mut total: Option<Sums<B>> = None;
        for round in shares.chunks(self.placement.threads() * (count / rounds).max(1)) {
            if total.is_some() {
                pace::pause().await;
            }
            let sums = self.placement.map(round, |tiles| self.sum(tiles, network, penalty, with_gradient));
            total = total.into_iter().chain(sums).reduce(Sums::add);
        }
        total.expect("a batch has a tile")
    }

    fn sum(&self, tiles: &[Tile<B>], network: &Network<B>, penalty: Penalty, with_gradient: bool) -> Sums<B> {
        let factor = 2.0 / (self.len * network.architecture.dim) as f64;
        let (mut squares, mut costs, mut gradient) = (None, None, Vec::new());
        for tile in tiles {
            let pass = tile.pass(network);
            let residuals = tile.residuals(&pass);
            squares = Some(B::add_squares(squares, &residuals));
            let (pair_costs, slopes) = penalty.costs_and_slopes::<B>(&residuals).unzip();
            costs = pair_costs.map(|pair_costs| B::add_rows(costs, pair_costs));
            if with_gradient {
                for part in tile.derivatives(&pass, factor, weighted::<B>(residuals, slopes)) {
                    let mut so_far = gradient.into_iter();
                    gradient = part.into_iter().map(|factors| factors.add_to(so_far.next())).collect();
                }
            }
        }
        Sums { squares: squares.expect("a share has a tile"), costs, gradient }
    }
}

fn weighted<B: Kernels>(rows: Matrix<B>, weights: Option<Matrix<B>>) -> Matrix<B> {
    match weights {
        Some(weights) => rows * weights,
        None => rows,
    }
}
