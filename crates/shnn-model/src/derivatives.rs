//! The network's gradient by its inputs, and the derivative of that by its weights.
//!
//! Burn's autodiff is first-order and the loss already contains ∇H, so both are written out here.
//! With `a = tanh z` in each layer and `δ = ∂H/∂z`, they cost six products for each hidden matrix.

use crate::{Factors, Kernels, Matrix, Network};

/// One batch taken through the network and back.
pub struct Pass<'a, B: Kernels> {
    network: &'a Network<B>,
    /// The inputs, then `a` of each layer.
    activations: Vec<Matrix<B>>,
    /// `δ` of each layer.
    deltas: Vec<Matrix<B>>,
}

impl<'a, B: Kernels> Pass<'a, B> {
    /// Evaluates `network` at `inputs`, one to a row.
    pub fn new(network: &'a Network<B>, inputs: Matrix<B>) -> Self {
        let mut activations = vec![inputs];
        for (index, [weight, bias]) in network.layers().iter().enumerate() {
            activations.push(B::layer(activations[index].clone(), weight, bias));
        }
        let mut deltas: Vec<Matrix<B>> = Vec::new();
        for index in (1..activations.len()).rev() {
            let a = &activations[index];
            deltas.push(match deltas.last() {
                Some(delta) => B::product_times_slope(delta.clone(), network.layers()[index][0].clone(), a),
                None => B::times_slope(network.output().clone(), a),
            });
        }
        deltas.reverse();
        Self { network, activations, deltas }
    }

    /// The gradient of H by the inputs, times `slopes` element by element.
    pub fn input_gradient(&self, slopes: &Matrix<B>) -> Matrix<B> {
        B::product_times(1.0, self.deltas[0].clone(), self.network.layers()[0][0].clone(), slopes)
    }

    /// For each row, the derivative of `direction · ∇H` by the output weights alone.
    pub fn output_derivative(&self, direction: Matrix<B>) -> Matrix<B> {
        (self.network.layers().iter().zip(&self.activations[1..]))
            .fold(direction, |moved, ([weight, _], a)| {
                B::product_times_slope(moved, weight.clone().transpose(), a)
            })
    }

    /// For each row, the derivative of `direction · ∇H` by each weight tensor.
    pub fn weight_derivatives(&self, direction: Matrix<B>) -> Vec<Factors<B>> {
        let layers = self.network.layers();
        // Forward: how each z, and each a, moves when the inputs move along `direction`.
        let (mut tangents, mut moves) = (Vec::new(), vec![direction]);
        for (index, [weight, _]) in layers.iter().enumerate() {
            let tangent = B::product(moves[index].clone(), weight.clone().transpose());
            moves.push(B::times_slope(tangent.clone(), &self.activations[index + 1]));
            tangents.push(tangent);
        }
        // Backward, so the factors come out last to first.
        let mut factors: Vec<_> = moves.pop().map(Factors::Plain).into_iter().collect();
        let mut upstream = None;
        for (index, (tangent, moved)) in tangents.into_iter().zip(moves).enumerate().rev() {
            let delta = &self.deltas[index];
            let by_z = B::second_order(upstream.take(), &self.activations[index + 1], delta, tangent);
            if index > 0 {
                upstream = Some(B::product(by_z.clone(), layers[index][0].clone()));
            }
            factors.push(Factors::Plain(by_z.clone()));
            factors.push(Factors::Outer([(delta.clone(), moved), (by_z, self.activations[index].clone())]));
        }
        factors.reverse();
        factors
    }
}
