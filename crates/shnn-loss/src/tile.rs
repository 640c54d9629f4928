use crate::{Regression, Scaling};
use shnn_dynamics::States;
use shnn_model::{Architecture, Factors, Kernels, Matrix, Network, Pass, Placement};

/// Matrices of ones and zeros that copy and sum columns. All tiles of a batch share them.
#[derive(Debug, Clone)]
pub(crate) struct Wiring<B: Kernels> {
    /// Sums columns into their coordinates.
    to_coordinates: Matrix<B>,
    /// Where nodes have matrices, this first copies the inputs once for each coordinate.
    copies: Option<Matrix<B>>,
}

impl<B: Kernels> Wiring<B> {
    pub(crate) fn new(
        regression: &Regression,
        architecture: &Architecture,
        placement: &Placement<B>,
    ) -> Self {
        let (dim, inputs) = (architecture.dim, architecture.inputs());
        let ones = |rows: usize, columns: usize, is_one: &dyn Fn(usize, usize) -> bool| {
            let values: Vec<_> =
                (0..rows * columns).map(|at| f64::from(is_one(at / columns, at % columns))).collect();
            placement.upload(&values, columns)
        };
        if regression.nodes.is_empty() {
            let to_coordinates =
                ones(inputs, dim, &|input, coordinate| architecture.coordinate_of(input) == coordinate);
            return Self { to_coordinates, copies: None };
        }
        Self {
            to_coordinates: ones(dim * inputs, dim, &|copy, coordinate| copy / inputs == coordinate),
            copies: Some(ones(inputs, dim * inputs, &|input, copy| copy % inputs == input)),
        }
    }
}

/// One state of each pair of a tile.
#[derive(Debug, Clone)]
struct TileNode<B: Kernels> {
    inputs: Matrix<B>,
    /// The derivative of each input by its coordinate.
    slopes: Matrix<B>,
    /// What the gradient by each input counts in each component of the residual.
    matrices: Option<Matrix<B>>,
}

/// Some points of a regression on a device, in scaled units: few enough to work on in one piece.
#[derive(Debug, Clone)]
pub struct Tile<B: Kernels> {
    nodes: Vec<TileNode<B>>,
    wiring: Wiring<B>,
    minus_targets: Matrix<B>,
}

impl<B: Kernels> Tile<B> {
    pub(crate) fn new(
        regression: &Regression,
        architecture: &Architecture,
        scaling: &Scaling,
        wiring: Wiring<B>,
        placement: &Placement<B>,
    ) -> Self {
        let (dim, inputs) = (architecture.dim, architecture.inputs());
        let node = |points: &States, matrices: Option<&States>| {
            let features = scaling.inputs(architecture, points);
            TileNode {
                inputs: placement.upload(&features.values, inputs),
                slopes: placement.upload(&features.slopes, inputs),
                matrices: matrices.map(|matrices| {
                    placement.upload(&scaling.matrices(architecture, matrices), dim * inputs)
                }),
            }
        };
        let nodes = match &regression.nodes[..] {
            [] => vec![node(&regression.points, None)],
            nodes => nodes.iter().map(|at| node(&at.points, Some(&at.matrices))).collect(),
        };
        let minus_targets: Vec<_> = scaling.targets(regression).iter().map(|target| -target).collect();
        Self { nodes, wiring, minus_targets: placement.upload(&minus_targets, dim) }
    }

    /// The number of points.
    pub fn rows(&self) -> usize {
        self.minus_targets.dims()[0]
    }

    /// The states that go through the network.
    pub(crate) fn states(&self) -> usize {
        self.rows() * self.nodes.len()
    }

    /// Takes the points through `network`, node by node.
    pub fn pass<'a>(&self, network: &'a Network<B>) -> Vec<Pass<'a, B>> {
        self.nodes.iter().map(|node| Pass::new(network, node.inputs.clone())).collect()
    }

    /// The network's gradient less its target, for each point.
    pub fn residuals(&self, passes: &[Pass<B>]) -> Matrix<B> {
        self.nodes.iter().zip(passes).fold(self.minus_targets.clone(), |sum, (node, pass)| {
            let mut gradient = pass.input_gradient(&node.slopes);
            if let Some((copies, matrices)) = self.wiring.copies.clone().zip(node.matrices.as_ref()) {
                gradient = B::product_times(1.0, gradient, copies, matrices);
            }
            B::add_product(Some(sum), gradient, self.wiring.to_coordinates.clone())
        })
    }

    /// For each point, the derivative of `factor · seed · residual` by each weight tensor. It is
    /// the sum of these parts, one for each node.
    pub fn derivatives(
        &self,
        passes: &[Pass<B>],
        factor: f64,
        seed: Matrix<B>,
    ) -> impl Iterator<Item = Vec<Factors<B>>> {
        let part = move |(node, pass): (_, &Pass<B>)| {
            pass.weight_derivatives(self.direction(node, factor, seed.clone()))
        };
        self.nodes.iter().zip(passes).map(part)
    }

    /// For each point, the derivative of `seed · residual` by the output weights.
    pub fn output_derivative(&self, passes: &[Pass<B>], seed: Matrix<B>) -> Matrix<B> {
        let part =
            |(node, pass): (_, &Pass<B>)| pass.output_derivative(self.direction(node, 1.0, seed.clone()));
        self.nodes.iter().zip(passes).map(part).reduce(|sum, part| sum + part).expect("a tile has a node")
    }

    /// The seed that picks one component of each residual.
    pub fn unit_seed(&self, component: usize, placement: &Placement<B>) -> Matrix<B> {
        let [rows, dim] = self.minus_targets.dims();
        let ones: Vec<_> = (0..rows * dim).map(|at| f64::from(at % dim == component)).collect();
        placement.upload(&ones, dim)
    }

    /// Takes a vector over coordinates to one over the inputs at `node`.
    fn direction(&self, node: &TileNode<B>, factor: f64, seed: Matrix<B>) -> Matrix<B> {
        let from_coordinates = self.wiring.to_coordinates.clone().transpose();
        match self.wiring.copies.clone().zip(node.matrices.as_ref()) {
            Some((copies, matrices)) => {
                let mixed = B::product_times(1.0, seed, from_coordinates, matrices);
                B::product_times(factor, mixed, copies.transpose(), &node.slopes)
            }
            None => B::product_times(factor, seed, from_coordinates, &node.slopes),
        }
    }
}
