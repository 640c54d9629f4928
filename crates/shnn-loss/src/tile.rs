use crate::{Regression, Scaling};
use shnn_model::{Architecture, Factors, Kernels, Matrix, Network, Pass, Placement};

/// Some points of a regression on a device, in scaled units: few enough to work on in one piece.
#[derive(Debug, Clone)]
pub struct Tile<B: Kernels> {
    inputs: Matrix<B>,
    /// The derivative of each input by its coordinate.
    slopes: Matrix<B>,
    /// Ones that sum inputs into their coordinates.
    to_coordinates: Matrix<B>,
    minus_targets: Matrix<B>,
}

impl<B: Kernels> Tile<B> {
    /// Copies all of `regression` to the device.
    pub fn new(
        regression: &Regression,
        architecture: &Architecture,
        scaling: &Scaling,
        placement: &Placement<B>,
    ) -> Self {
        let (dim, inputs) = (architecture.dim, architecture.inputs());
        let features = scaling.inputs(architecture, regression);
        let ones: Vec<_> =
            (0..inputs * dim).map(|at| f64::from(architecture.coordinate_of(at / dim) == at % dim)).collect();
        let minus_targets: Vec<_> = scaling.targets(regression).iter().map(|target| -target).collect();
        Self {
            inputs: placement.upload(&features.values, inputs),
            slopes: placement.upload(&features.slopes, inputs),
            to_coordinates: placement.upload(&ones, dim),
            minus_targets: placement.upload(&minus_targets, dim),
        }
    }

    /// The number of points.
    pub fn rows(&self) -> usize {
        self.inputs.dims()[0]
    }

    /// Takes the points through `network`.
    pub fn pass<'a>(&self, network: &'a Network<B>) -> Pass<'a, B> {
        Pass::new(network, self.inputs.clone())
    }

    /// The network's gradient less its target, for each point.
    pub fn residuals(&self, pass: &Pass<B>) -> Matrix<B> {
        B::add_product(
            Some(self.minus_targets.clone()),
            pass.input_gradient(&self.slopes),
            self.to_coordinates.clone(),
        )
    }

    /// For each point, the derivative of `factor · seed · residual` by each weight tensor.
    pub fn derivatives(&self, pass: &Pass<B>, factor: f64, seed: Matrix<B>) -> Vec<Factors<B>> {
        pass.weight_derivatives(self.direction(factor, seed))
    }

    /// For each point, the derivative of `seed · residual` by the output weights.
    pub fn output_derivative(&self, pass: &Pass<B>, seed: Matrix<B>) -> Matrix<B> {
        pass.output_derivative(self.direction(1.0, seed))
    }

    /// The seed that picks one component of each residual.
    pub fn unit_seed(&self, component: usize, placement: &Placement<B>) -> Matrix<B> {
        let dim = self.to_coordinates.dims()[1];
        let ones: Vec<_> = (0..self.rows() * dim).map(|at| f64::from(at % dim == component)).collect();
        placement.upload(&ones, dim)
    }

    /// Takes a vector over coordinates to one over inputs.
    fn direction(&self, factor: f64, seed: Matrix<B>) -> Matrix<B> {
        B::product_times(factor, seed, self.to_coordinates.clone().transpose(), &self.slopes)
    }
}
