//! Frozen random layers, and one least-squares solve for the output weights, in f64.
//!
//! The idea is from Rahma, Datar and Dietrich, *Training Hamiltonian neural networks without
//! backpropagation*. The cost is `2 · pairs · dim · width²` operations for each length scale.

use crate::least_squares::LeastSquares;
use crate::solver::{Data, Solver};
use crate::{Plan, Problem, TrainError, init};
use async_trait::async_trait;
use faer::{ColRef, MatRef};
use shnn_dynamics::States;
use shnn_loss::Tile;
use shnn_model::{Cpu, DeviceError, Expansion, Frozen, Losses, Network, Placement, Precision, Weights};

/// The smallest ridge, for each root of a row. Less would leave the solution to rounding errors.
const LEAST_RIDGE: f64 = 2e-11;
/// Each ridge that is tried is this many times the last.
const RIDGE_STEP: f64 = 10.0;
/// A scaled held-out loss below this leaves nothing for a search to gain.
const EXACT_FIT: f64 = 1e-13;
/// Each length scale that is tried is this many times steeper or gentler than the last.
const SCALE_STEP: f64 = 1.6;
const MOST_SCALES: usize = 7;
/// A scale must lower the held-out loss to this share for the search to go on past it.
const WORTHWHILE: f64 = 0.9;
/// The rows of one QR decomposition, as a multiple of the width.
const BLOCK_ASPECT: usize = 12;

struct Fit {
    weights: Weights,
    losses: Losses,
    /// The held-out loss in scaled units.
    score: f64,
}

pub(crate) struct Direct {
    data: Data<Cpu>,
    /// The targets of the training tiles.
    targets: Vec<f64>,
    /// Inputs on which to centre the units.
    centres: Vec<f64>,
    /// The middle of the region.
    origin: States,
    /// The losses of a network that is zero.
    zero_losses: Losses,
    plan: Plan,
    search_below: f64,
    tried: usize,
    next_scale: Option<i32>,
    best: Option<Fit>,
}

impl Direct {
    pub(crate) fn new(problem: &Problem, plan: &Plan, search_below: f64) -> Self {
        let scaling = plan.scaling(problem);
        let some = problem.train.slice(0..problem.train.len().min(10_000));
        Self {
            targets: scaling.targets(&problem.train),
            centres: scaling.inputs(&plan.architecture, &some).values,
            data: Data::new(problem, &plan.architecture, scaling, &Placement::new(Precision::F64)),
            origin: States::single(&problem.region.centre()),
            zero_losses: Losses {
                epoch: 0,
                train: problem.train.mean_square(),
                test: problem.test.mean_square(),
            },
            plan: plan.clone(),
            search_below: if plan.start.is_none() { search_below } else { 0.0 },
            tried: 0,
            next_scale: Some(0),
            best: None,
        }
    }

    /// The least-squares problem for the output weights of `network`.
    fn equations(&self, network: &Network<Cpu>, width: usize, ridge: f64) -> LeastSquares {
        let (dim, placement) = (network.architecture.dim, &network.placement);
        let mut targets = self.targets.as_slice();
        let tiles = self.data.train.tiles().iter();
        let tiles: Vec<_> =
            tiles.map_while(|tile| Some((tile, targets.split_off(..tile.rows() * dim)?))).collect();
        let shares: Vec<_> = tiles.chunks(tiles.len().div_ceil(placement.threads())).collect();
        let parts = placement.map(&shares, |share| {
            let mut equations = LeastSquares::with_ridge(width, ridge / (shares.len() as f64).sqrt());
            for block in share.chunks((BLOCK_ASPECT * width).div_ceil(share[0].1.len())) {
                add_tiles(&mut equations, network, block);
            }
            equations
        });
        parts.into_iter().reduce(LeastSquares::joined).expect("a batch has a tile")
    }

    /// Fits at one length scale, with the ridge that suits the held-out pairs best.
    async fn fit(&self, scale: i32) -> Result<Fit, TrainError> {
        let mut weights =
            Weights { precision: Precision::F64, ..self.plan.starting_weights(&self.data.scaling) };
        if self.plan.start.is_none() {
            init::centre_on_data(&mut weights, &self.centres, SCALE_STEP.powi(scale), self.plan.seed);
        }
        let (placement, width) = (Placement::new(Precision::F64), weights.ends_mut()[2].len());
        let root_rows = (self.targets.len() as f64).sqrt();
        let mut ridge = LEAST_RIDGE * root_rows;
        let mut equations = self.equations(&Network::new(&weights, &placement), width, ridge);

        let (mut score, mut output) = (f64::INFINITY, Vec::new());
        loop {
            let solution = equations.solve();
            weights.ends_mut()[2].copy_from_slice(&solution);
            let squares =
                placement.download([self.data.test.squares(&Network::new(&weights, &placement))]).await?;
            let loss = squares.iter().sum::<f64>() / (self.data.test.rows() * squares.len()) as f64;
            if loss < score {
                (score, output) = (loss, solution);
            }
            ridge *= RIDGE_STEP;
            if score < EXACT_FIT || loss > 1.5 * score || ridge > root_rows {
                break;
            }
            equations = equations.joined(LeastSquares::with_ridge(width, ridge));
        }
        if !score.is_finite() {
            return Err(TrainError::Overflow);
        }
        weights.ends_mut()[2].copy_from_slice(&output);
        let losses = self.data.losses(&Network::new(&weights, &placement), self.tried + 1).await?;
        Ok(Fit { weights, losses, score })
    }
}

/// Adds one equation for each component of each point of `tiles`, which come with their targets.
fn add_tiles(equations: &mut LeastSquares, network: &Network<Cpu>, tiles: &[(&Tile<Cpu>, &[f64])]) {
    let dim = network.architecture.dim;
    equations.add_rows(tiles.iter().map(|(_, targets)| targets.len()).sum(), |mut rest| {
        let width = rest.ncols() - 1;
        for (tile, targets) in tiles {
            let pass = tile.pass(network);
            for component in 0..dim {
                let mut rows;
                (rows, rest) = rest.split_at_row_mut(tile.rows());
                let derivative =
                    tile.output_derivative(&pass, tile.unit_seed(component, &network.placement)).into_data();
                let derivative = derivative.as_slice::<f64>().expect("the network is f64");
                rows.as_mut().get_mut(.., ..width).copy_from(MatRef::from_row_major_slice(
                    derivative,
                    tile.rows(),
                    width,
                ));
                let wanted: Vec<_> = targets.iter().skip(component).step_by(dim).copied().collect();
                rows.col_mut(width).copy_from(ColRef::from_slice(&wanted));
            }
        }
    });
}

#[async_trait(?Send)]
impl Solver for Direct {
    /// Walks to steeper units while that helps; if the first such step does not, to gentler ones.
    async fn step(&mut self) -> Result<Vec<Losses>, TrainError> {
        let Some(scale) = self.next_scale else { return Ok(Vec::new()) };
        let fit = self.fit(scale).await?;
        self.tried += 1;
        let (losses, before) = (fit.losses, self.best.as_ref().map_or(f64::INFINITY, |best| best.score));
        self.next_scale = match scale {
            _ if before.min(fit.score) >= self.search_below
                || fit.score < EXACT_FIT
                || self.tried == MOST_SCALES =>
            {
                None
            }
            _ if fit.score < WORTHWHILE * before => Some(if scale < 0 { scale - 1 } else { scale + 1 }),
            1 => Some(-1),
            _ => None,
        };
        if fit.score < before {
            self.best = Some(fit);
        }
        Ok((self.tried == 1).then_some(self.zero_losses).into_iter().chain([losses]).collect())
    }

    fn is_done(&self) -> bool {
        self.next_scale.is_none()
    }

    fn fraction(&self) -> Option<f64> {
        None
    }

    async fn best(&self) -> Result<Option<(Weights, Losses)>, DeviceError> {
        let Some(fit) = &self.best else { return Ok(None) };
        let mut weights = self.data.scaling.fold(fit.weights.clone());
        // The large output weights leave H with an offset of hundreds, which a constant unit removes.
        if init::has_constant_unit(&weights) {
            let network = Frozen::<Cpu>::from(Network::new(&weights, &Placement::new(Precision::F64)));
            weights.ends_mut()[2][0] -= Expansion::new(&network).push(self.origin.clone()).await?.energies[0];
        }
        Ok(Some((weights, fit.losses)))
    }
}
