use crate::{Regression, Scaling, Tile};
use shnn_model::{Architecture, DeviceError, Kernels, Matrix, Network, Placement};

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
pub struct Measured<B: Kernels> {
    /// The sum over the pairs of the square of each component of the residual.
    pub squares: Matrix<B>,
    /// The sum of the pairs' costs, unless the penalty is the plain square.
    pub costs: Option<Matrix<B>>,
    /// The gradient of the mean cost, over pairs and components, by each weight tensor.
    pub gradient: Vec<Matrix<B>>,
}

impl<B: Kernels> Measured<B> {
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
        // Equal tiles, as many for each thread, so that no thread waits for another.
        let count = len.div_ceil(rows).next_multiple_of(placement.threads()).min(len.div_ceil(rows.min(32)));
        let edge = |index: usize| (index as u64 * len as u64 / count as u64) as usize;
        let ranges: Vec<_> = (0..count).map(|index| edge(index)..edge(index + 1)).collect();
        let tiles = placement.map(&ranges, |rows| {
            Tile::new(&regression.slice(rows.clone()), architecture, scaling, placement)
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
    pub fn squares(&self, network: &Network<B>) -> Matrix<B> {
        self.measure(network, Penalty::Square, false).squares
    }

    /// The loss and its gradient.
    pub fn gradient(&self, network: &Network<B>, penalty: Penalty) -> Measured<B> {
        self.measure(network, penalty, true)
    }

    /// Each pair's squared residual.
    pub async fn pair_squares(&self, network: &Network<B>) -> Result<Vec<f64>, DeviceError> {
        let residuals = self.placement.map(&self.tiles, |tile| tile.residuals(&tile.pass(network)));
        let residuals = self.placement.download(residuals).await?;
        Ok(residuals.chunks(network.architecture.dim).map(|row| row.iter().map(|r| r * r).sum()).collect())
    }

    /// The upper triangle of `JᵀJ`, each pair weighted by its penalty's slope. The Jacobian is
    /// never held for more than one tile.
    pub fn gram(&self, network: &Network<B>, penalty: Penalty) -> Matrix<B> {
        let mut sum = None;
        for tile in &self.tiles {
            let pass = tile.pass(network);
            let roots =
                penalty.costs_and_slopes::<B>(&tile.residuals(&pass)).map(|(_, slopes)| slopes.sqrt());
            for component in 0..network.architecture.dim {
                let seed = weighted::<B>(tile.unit_seed(component, &self.placement), roots.clone());
                sum = Some(B::add_gram(sum, B::jacobian(&tile.derivatives(&pass, 1.0, seed))));
            }
        }
        sum.expect("a batch has a tile")
    }

    fn measure(&self, network: &Network<B>, penalty: Penalty, with_gradient: bool) -> Measured<B> {
        let factor = 2.0 / (self.len * network.architecture.dim) as f64;
        // A fixed share for each thread keeps the order of the sums, and so the result, repeatable.
        let shares: Vec<_> = self.tiles.chunks(self.tiles.len().div_ceil(self.placement.threads())).collect();
        let sums = self.placement.map(&shares, |tiles| {
            let (mut squares, mut costs, mut gradient) = (None, None, Vec::new());
            for tile in *tiles {
                let pass = tile.pass(network);
                let residuals = tile.residuals(&pass);
                squares = Some(B::add_squares(squares, &residuals));
                let (pair_costs, slopes) = penalty.costs_and_slopes::<B>(&residuals).unzip();
                costs = pair_costs.map(|pair_costs| B::add_rows(costs, pair_costs));
                if with_gradient {
                    let mut so_far = gradient.into_iter();
                    let derivatives = tile.derivatives(&pass, factor, weighted::<B>(residuals, slopes));
                    gradient = derivatives.into_iter().map(|factors| factors.add_to(so_far.next())).collect();
                }
            }
            squares.map(|squares| Measured { squares, costs, gradient })
        });
        sums.into_iter().flatten().reduce(Measured::add).expect("a batch has a tile")
    }
}

fn weighted<B: Kernels>(rows: Matrix<B>, weights: Option<Matrix<B>>) -> Matrix<B> {
    match weights {
        Some(weights) => rows * weights,
        None => rows,
    }
}
