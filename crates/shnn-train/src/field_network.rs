//! The baseline that Hamiltonian networks improve on: a network whose outputs are the field itself.

use crate::least_squares::LeastSquares;
use rand::RngExt;
use shnn_dynamics::{Region, States, Stream, VectorField};

const UNITS: usize = 64;
const RIDGE: f64 = 1e-6;

/// One frozen random layer, and an output for each component of the field. Nothing makes that the
/// field of any Hamiltonian.
#[derive(Debug, Clone)]
pub struct FieldNetwork {
    region: Region,
    /// For each unit: its weights, then its bias.
    units: Vec<Vec<f64>>,
    /// For each component of the field: the weight of each unit.
    outputs: Vec<Vec<f64>>,
}

impl FieldNetwork {
    /// Fits `(end − start)/h` at each start by least squares: the loss of the plain HNN.
    pub fn fit(starts: &States, ends: &States, h: f64, region: &Region) -> Self {
        let mut rng = Stream::Weights.rng(0);
        let (centre, half_widths) = (region.centre(), region.half_widths());
        let mut unit = |_| {
            let mut weights: Vec<_> =
                half_widths.iter().map(|half| rng.random_range(-1.5..1.5) / half).collect();
            let offset: f64 = weights.iter().zip(&centre).map(|(weight, middle)| weight * middle).sum();
            weights.push(rng.random_range(-1.5..1.5) - offset);
            weights
        };
        let mut network =
            Self { region: region.clone(), units: (0..UNITS).map(&mut unit).collect(), outputs: Vec::new() };
        let activations: Vec<_> = starts.rows().map(|start| network.activations(start)).collect();
        for component in 0..starts.dim() {
            let mut equations = LeastSquares::with_ridge(UNITS, RIDGE);
            equations.add_rows(starts.len(), |mut rows| {
                for (row, activations) in activations.iter().enumerate() {
                    activations.iter().enumerate().for_each(|(unit, value)| rows[(row, unit)] = *value);
                    rows[(row, UNITS)] = (ends.row(row)[component] - starts.row(row)[component]) / h;
                }
            });
            network.outputs.push(equations.solve());
        }
        network
    }

    fn activations(&self, state: &[f64]) -> Vec<f64> {
        let wrapped = state.iter().enumerate().map(|(index, &value)| self.region.wrap(index, value));
        let inputs: Vec<_> = wrapped.chain([1.0]).collect();
        self.units.iter().map(|weights| dot(weights, &inputs).tanh()).collect()
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

impl VectorField for FieldNetwork {
    fn field(&self, _times: &[f64], states: &States) -> States {
        let field = |state| {
            let activations = self.activations(state);
            self.outputs.iter().map(move |weights| dot(weights, &activations))
        };
        States::new(states.dim(), states.rows().flat_map(field).collect())
    }
}
