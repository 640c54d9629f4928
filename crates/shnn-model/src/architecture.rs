use shnn_dynamics::{Layout, MAX_DIM, States};

/// The most tanh layers in a network.
pub const MAX_LAYERS: usize = 32;
/// The most units in one layer.
pub const MAX_WIDTH: usize = 4096;
/// The most weights in a network: about 18 times the paper's largest.
pub const MAX_PARAMETERS: usize = 20_000_000;

/// The number format of weights and of the arithmetic on them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Precision {
    /// Single precision.
    F32,
    /// Double precision.
    F64,
}

/// The shape of a network: tanh layers, then one linear output with no bias.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Architecture {
    /// The numbers in one state.
    pub dim: usize,
    /// Indices into q that are fed as their sine, with their cosines after the state.
    pub angles: Vec<usize>,
    /// The units of each tanh layer.
    pub widths: Vec<usize>,
}

/// What the first layer sees of a batch of states, row by row.
#[derive(Debug, Clone)]
pub struct Features {
    /// The inputs.
    pub values: Vec<f64>,
    /// The derivative of each input by the one coordinate that it depends on.
    pub slopes: Vec<f64>,
}

impl Architecture {
    /// The inputs of the first layer.
    pub fn inputs(&self) -> usize {
        self.dim + self.angles.len()
    }

    /// The coordinate that input `index` depends on.
    pub fn coordinate_of(&self, index: usize) -> usize {
        index.checked_sub(self.dim).map_or(index, |angle| Layout::of(self.dim).position(self.angles[angle]))
    }

    /// The units of the widest layer.
    pub fn widest(&self) -> usize {
        self.widths.iter().copied().max().unwrap_or(0)
    }

    /// Rows and columns of each tensor: weight and bias layer by layer, then the output weights.
    pub fn shapes(&self) -> Vec<[usize; 2]> {
        let mut inputs = self.inputs();
        let mut shapes = Vec::new();
        for &width in &self.widths {
            shapes.extend([[width, inputs], [1, width]]);
            inputs = width;
        }
        shapes.push([1, inputs]);
        shapes
    }

    /// The number of weights and biases.
    pub fn parameter_count(&self) -> usize {
        self.shapes().iter().map(|[rows, columns]| rows * columns).sum()
    }

    /// The limit that this shape breaks, if any.
    pub fn broken_limit(&self) -> Option<String> {
        if !(2..=MAX_DIM).contains(&self.dim) || !self.dim.is_multiple_of(2) {
            Some(format!("a state must have an even number of coordinates up to {MAX_DIM}, not {}", self.dim))
        } else if !(1..=MAX_LAYERS).contains(&self.widths.len()) {
            Some(format!("a network must have 1 to {MAX_LAYERS} layers, not {}", self.widths.len()))
        } else if let Some(width) = self.widths.iter().find(|width| !(1..=MAX_WIDTH).contains(width)) {
            Some(format!("a layer must have 1 to {MAX_WIDTH} units, not {width}"))
        } else {
            let count = self.parameter_count();
            (count > MAX_PARAMETERS)
                .then(|| format!("a network may have {MAX_PARAMETERS} weights, not {count}"))
        }
    }

    /// The inputs at `states`.
    pub fn features(&self, states: &States) -> Features {
        let inputs = self.inputs();
        let mut values = vec![0.0; states.len() * inputs];
        let mut slopes = vec![1.0; values.len()];
        for ((state, values), slopes) in
            states.rows().zip(values.chunks_mut(inputs)).zip(slopes.chunks_mut(inputs))
        {
            values[..self.dim].copy_from_slice(state);
            for cosine in self.dim..inputs {
                let sine = self.coordinate_of(cosine);
                let (sin, cos) = libm::sincos(state[sine]);
                (values[sine], values[cosine], slopes[sine], slopes[cosine]) = (sin, cos, cos, -sin);
            }
        }
        Features { values, slopes }
    }
}

/// A network's numbers in main memory.
#[derive(Debug, Clone, PartialEq)]
pub struct Weights {
    /// The shape.
    pub architecture: Architecture,
    /// How the numbers are stored in a file.
    pub precision: Precision,
    /// The tensors of [`Architecture::shapes`], one after another, each row by row.
    pub values: Vec<f64>,
}

impl Weights {
    /// The numbers of each tensor.
    pub fn tensors(&self) -> impl Iterator<Item = ([usize; 2], &[f64])> {
        let mut rest = self.values.as_slice();
        let shapes = self.architecture.shapes().into_iter();
        shapes.map_while(move |shape| Some((shape, rest.split_off(..shape[0] * shape[1])?)))
    }

    /// The first layer's weights and biases, and the output weights: all that scaling changes.
    pub fn ends_mut(&mut self) -> [&mut [f64]; 3] {
        let widths = &self.architecture.widths;
        let (weights, rest) = self.values.split_at_mut(widths[0] * self.architecture.inputs());
        let (biases, rest) = rest.split_at_mut(widths[0]);
        let output_start = rest.len() - widths[widths.len() - 1];
        [weights, biases, &mut rest[output_start..]]
    }
}
