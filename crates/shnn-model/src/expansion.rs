//! The network on power series, one coefficient at a time.
//!
//! Coefficient `k` of the result needs only coefficients `0..=k` of the state. So a caller may
//! work out each coefficient of the state from the results so far, and an implicit equation is
//! solved for the price of one evaluation.

use crate::{Architecture, DeviceError, Features, Kernels, Matrix, Network};
use shnn_dynamics::{Evaluation, States, gradient_to_field};

/// A network whose weights no longer change, prepared for evaluation.
#[derive(Debug, Clone)]
pub struct Frozen<B: Kernels> {
    /// The network.
    pub network: Network<B>,
    /// The last layer's rows times their output weights, which saves one product of series.
    weighted_last_layer: Matrix<B>,
}

impl<B: Kernels> From<Network<B>> for Frozen<B> {
    fn from(network: Network<B>) -> Self {
        let [weight, _] = &network.layers()[network.layers().len() - 1];
        Self { weighted_last_layer: weight.clone() * network.output().clone().transpose(), network }
    }
}

/// H and its field along a batch of series `y₀ + y₁e + y₂e² + …`.
pub struct Expansion<'a, B: Kernels> {
    frozen: &'a Frozen<B>,
    layers: Vec<LayerSeries<B>>,
    /// The coefficients of the states.
    states: Vec<States>,
    /// Of the inputs and their slopes.
    features: Vec<Features>,
    /// Of the gradient by the inputs.
    gradients: Vec<Vec<f64>>,
}

/// The coefficients so far of one layer's quantities.
struct LayerSeries<B: Kernels> {
    /// From coefficient 1: the constant term is never needed.
    z: Vec<Matrix<B>>,
    a: Vec<Matrix<B>>,
    /// `1 − a²`.
    slope: Vec<Matrix<B>>,
    /// `∂H/∂a`. Empty in the last layer, where it is the constant output weights.
    upstream: Vec<Matrix<B>>,
}

impl<B: Kernels> LayerSeries<B> {
    fn starting_with(a: Matrix<B>, ones: Matrix<B>) -> Self {
        Self { z: Vec::new(), slope: vec![B::times_slope(ones, &a)], a: vec![a], upstream: Vec::new() }
    }

    /// Extends `a = tanh z` by `a′ = (1 − a²)·z′`.
    fn push(&mut self, z: Matrix<B>) {
        let k = self.a.len();
        self.z.push(z);
        let terms: Vec<_> =
            (1..=k).map(|j| (j as f64 / k as f64, &self.z[j - 1], &self.slope[k - j])).collect();
        self.a.push(B::sum_of_products(&terms));
        let square = |j: usize| (if 2 * j == k { -1.0 } else { -2.0 }, &self.a[j], &self.a[k - j]);
        self.slope.push(B::sum_of_products(&(0..=k / 2).map(square).collect::<Vec<_>>()));
    }

    /// The next coefficient of `∂H/∂z`, from that of `∂H/∂a`.
    fn delta(&mut self, upstream: Matrix<B>) -> Matrix<B> {
        self.upstream.push(upstream);
        let terms =
            self.upstream.iter().zip(self.slope.iter().rev()).map(|(upstream, slope)| (1.0, upstream, slope));
        B::sum_of_products(&terms.collect::<Vec<_>>())
    }
}

impl<'a, B: Kernels> Expansion<'a, B> {
    /// An expansion with no coefficients yet.
    pub fn new(frozen: &'a Frozen<B>) -> Self {
        Self { frozen, layers: Vec::new(), states: Vec::new(), features: Vec::new(), gradients: Vec::new() }
    }

    /// Makes the batch `copies` copies of itself, for series that agree so far and now part.
    pub fn repeat(&mut self, copies: usize) {
        for layer in &mut self.layers {
            for matrix in
                [&mut layer.z, &mut layer.a, &mut layer.slope, &mut layer.upstream].into_iter().flatten()
            {
                *matrix = B::stacked(matrix.clone(), copies);
            }
        }
        let features =
            self.features.iter_mut().flat_map(|features| [&mut features.values, &mut features.slopes]);
        features.chain(&mut self.gradients).for_each(|values| *values = values.repeat(copies));
        self.states
            .iter_mut()
            .for_each(|states| *states = States::new(states.dim(), states.values().repeat(copies)));
    }

    /// Takes the next coefficient of the states, and returns that of H and of its field.
    pub async fn push(&mut self, coefficient: States) -> Result<Evaluation, DeviceError> {
        let Frozen { network, weighted_last_layer } = self.frozen;
        let architecture = &network.architecture;
        self.states.push(coefficient);
        let features = self.next_features(architecture);
        let mut a = network.placement.upload(&features.values, architecture.inputs());
        self.features.push(features);

        let k = self.states.len() - 1;
        for (index, [weight, bias]) in network.layers().iter().enumerate() {
            if k == 0 {
                let width = architecture.widths[index];
                let ones = network.placement.upload(&vec![1.0; width], width);
                self.layers.push(LayerSeries::starting_with(B::layer(a, weight, bias), ones));
            } else {
                self.layers[index].push(B::product(a, weight.clone().transpose()));
            }
            a = self.layers[index].a[k].clone();
        }
        let energies = B::product(a, network.output().clone().transpose());

        let last = self.layers.len() - 1;
        let mut gradient = B::product(self.layers[last].slope[k].clone(), weighted_last_layer.clone());
        for (layer, [weight, _]) in self.layers[..last].iter_mut().zip(network.layers()).rev() {
            gradient = B::product(layer.delta(gradient), weight.clone());
        }
        let mut energies = network.placement.download([energies, gradient]).await?;
        self.gradients.push(energies.split_off(self.states[k].len()));
        Ok(Evaluation { energies, fields: self.next_fields(architecture) })
    }

    /// Extends the inputs by `sin′ = cos·q′` and `cos′ = −sin·q′`.
    fn next_features(&self, architecture: &Architecture) -> Features {
        let k = self.states.len() - 1;
        if k == 0 {
            return architecture.features(&self.states[0]);
        }
        let (dim, inputs, len) = (architecture.dim, architecture.inputs(), self.states[k].len());
        let mut next = Features { values: vec![0.0; len * inputs], slopes: vec![0.0; len * inputs] };
        for (values, state) in next.values.chunks_mut(inputs).zip(self.states[k].rows()) {
            values[..dim].copy_from_slice(state);
        }
        for cosine in dim..inputs {
            let sine = architecture.coordinate_of(cosine);
            for row in 0..len {
                let (sine_at, cosine_at) = (row * inputs + sine, row * inputs + cosine);
                let (mut sin, mut cos) = (0.0, 0.0);
                for j in 1..=k {
                    let rate = j as f64 * self.states[j].values()[row * dim + sine];
                    sin += rate * self.features[k - j].values[cosine_at];
                    cos -= rate * self.features[k - j].values[sine_at];
                }
                let (sin, cos) = (sin / k as f64, cos / k as f64);
                (next.values[sine_at], next.values[cosine_at]) = (sin, cos);
                (next.slopes[sine_at], next.slopes[cosine_at]) = (cos, -sin);
            }
        }
        next
    }

    /// The chain rule from inputs to coordinates, as a product of series.
    fn next_fields(&self, architecture: &Architecture) -> States {
        let (dim, inputs) = (architecture.dim, architecture.inputs());
        let mut by_input = vec![0.0; self.gradients[0].len()];
        for (gradient, features) in self.gradients.iter().zip(self.features.iter().rev()) {
            by_input
                .iter_mut()
                .zip(gradient)
                .zip(&features.slopes)
                .for_each(|((sum, g), slope)| *sum += g * slope);
        }
        let mut fields = States::zeros(dim, self.states[0].len());
        for (field, by_input) in fields.rows_mut().zip(by_input.chunks(inputs)) {
            by_input
                .iter()
                .enumerate()
                .for_each(|(input, term)| field[architecture.coordinate_of(input)] += term);
            gradient_to_field(field);
        }
        fields
    }
}
