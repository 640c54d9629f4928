use crate::Regression;
use shnn_dynamics::{Region, States};
use shnn_model::{Architecture, Precision, Weights};

/// A change of units that brings inputs and targets to about unit size while a network trains.
/// It is folded into the weights afterwards, so a model file never holds one.
#[derive(Debug, Clone, PartialEq)]
pub struct Scaling {
    /// The network sees `(input − shift)/scale`.
    pub(crate) shifts: Vec<f64>,
    pub(crate) scales: Vec<f64>,
    /// H is the network's output times this.
    pub(crate) energy: f64,
    /// The unit of each component of the gradient. Without it, a coordinate measured in small
    /// units would count for nothing in the loss.
    pub(crate) units: Vec<f64>,
}

impl Scaling {
    /// No change: the paper's loss on the paper's inputs.
    pub fn identity(architecture: &Architecture) -> Self {
        let inputs = architecture.inputs();
        Self {
            shifts: vec![0.0; inputs],
            scales: vec![1.0; inputs],
            energy: 1.0,
            units: vec![1.0; architecture.dim],
        }
    }

    /// The scaling for data that lie in `region`.
    pub fn fitted(architecture: &Architecture, region: &Region, regression: &Regression) -> Self {
        // The standard deviation of a uniform distribution.
        let spreads: Vec<_> =
            region.half_widths().iter().map(|half_width| half_width / 3f64.sqrt()).collect();
        let (mut shifts, mut scales) = (region.centre(), spreads.clone());
        for cosine in architecture.dim..architecture.inputs() {
            let sine = architecture.coordinate_of(cosine);
            let (middle, half_arc) = (shifts[sine], spreads[sine] * 3f64.sqrt());
            // The centre of gravity of the arc.
            let radius = half_arc.sin() / half_arc;
            shifts[sine] = radius * middle.sin();
            shifts.push(radius * middle.cos());
            scales[sine] = spreads[sine].min(1.0);
            scales.push(scales[sine]);
        }
        let changes = regression
            .gradients
            .rows()
            .flat_map(|row| row.iter().zip(&spreads).map(|(g, spread)| g * spread));
        let energy =
            (changes.map(|x| x * x).sum::<f64>() / regression.gradients.values().len() as f64).sqrt();
        let energy = if energy > 0.0 { energy } else { 1.0 };
        Self { shifts, scales, energy, units: spreads.iter().map(|spread| energy / spread).collect() }
    }

    /// The paper's loss, from the mean square of each component of the scaled residual.
    pub fn loss(&self, mean_squares: &[f64]) -> f64 {
        mean_squares.iter().zip(&self.units).map(|(mean, unit)| mean * unit * unit).sum::<f64>()
            / self.units.len() as f64
    }

    /// Turns weights that work in scaled units into weights that work in the user's.
    pub fn fold(&self, mut weights: Weights) -> Weights {
        let [first, biases, output] = weights.ends_mut();
        for (row, bias) in first.chunks_mut(self.scales.len()).zip(biases) {
            for ((weight, shift), scale) in row.iter_mut().zip(&self.shifts).zip(&self.scales) {
                *weight /= scale;
                *bias -= *weight * shift;
            }
        }
        output.iter_mut().for_each(|weight| *weight *= self.energy);
        // Far from the origin, weight and bias cancel, and f32 would lose what was learned.
        if self.shifts.iter().zip(&self.scales).any(|(shift, scale)| shift.abs() > 10.0 * scale) {
            weights.precision = Precision::F64;
        }
        if weights.precision == Precision::F32 {
            weights.values.iter_mut().for_each(|value| *value = f64::from(*value as f32));
        }
        weights
    }

    /// The inverse of [`Self::fold`].
    pub fn unfold(&self, mut weights: Weights) -> Weights {
        let [first, biases, output] = weights.ends_mut();
        for (row, bias) in first.chunks_mut(self.scales.len()).zip(biases) {
            for ((weight, shift), scale) in row.iter_mut().zip(&self.shifts).zip(&self.scales) {
                *bias += *weight * shift;
                *weight *= scale;
            }
        }
        output.iter_mut().for_each(|weight| *weight /= self.energy);
        weights
    }

    /// What the network sees of `points`, row by row.
    pub fn inputs(&self, architecture: &Architecture, points: &States) -> shnn_model::Features {
        let mut features = architecture.features(points);
        let inputs = architecture.inputs();
        for (values, slopes) in features.values.chunks_mut(inputs).zip(features.slopes.chunks_mut(inputs)) {
            for index in 0..inputs {
                values[index] = (values[index] - self.shifts[index]) / self.scales[index];
                slopes[index] *=
                    self.energy / (self.scales[index] * self.units[architecture.coordinate_of(index)]);
            }
        }
        features
    }

    /// Matrices on gradients, as they act on the scaled gradient by each input.
    pub(crate) fn matrices(&self, architecture: &Architecture, matrices: &States) -> Vec<f64> {
        let (dim, inputs) = (architecture.dim, architecture.inputs());
        let entry = |at: usize| {
            let (row, column) = (at / inputs, architecture.coordinate_of(at % inputs));
            (row * dim + column, self.units[column] / self.units[row])
        };
        let entries: Vec<_> = (0..dim * inputs).map(entry).collect();
        matrices.rows().flat_map(|matrix| entries.iter().map(|(at, factor)| matrix[*at] * factor)).collect()
    }

    /// The squared length of each of `residuals`, in scaled units.
    pub fn squares(&self, residuals: &States) -> Vec<f64> {
        residuals
            .rows()
            .map(|row| row.iter().zip(&self.units).map(|(r, unit)| (r / unit).powi(2)).sum())
            .collect()
    }

    /// `regression`'s gradients in scaled units, row by row.
    pub fn targets(&self, regression: &Regression) -> Vec<f64> {
        regression
            .gradients
            .values()
            .iter()
            .zip(self.units.iter().cycle())
            .map(|(g, unit)| g / unit)
            .collect()
    }
}
