use crate::{Layout, States};

/// H and its field at a batch of states.
#[derive(Debug, Clone, PartialEq)]
pub struct Evaluation {
    /// H at each state.
    pub energies: Vec<f64>,
    /// `(ṗ, q̇)` at each state.
    pub fields: States,
}

impl Evaluation {
    /// All zero, for `len` states.
    pub fn zeros(dim: usize, len: usize) -> Self {
        Self { energies: vec![0.0; len], fields: States::zeros(dim, len) }
    }

    /// Appends the values of further states.
    pub fn append(&mut self, more: &Self) {
        self.energies.extend_from_slice(&more.energies);
        self.fields.push(more.fields.values());
    }

    /// The sum of one or more terms, state by state.
    pub fn sum(terms: Vec<Self>) -> Self {
        let add = |mut sum: Self, term: Self| {
            sum.add(&term);
            sum
        };
        terms.into_iter().reduce(add).expect("a series has a first term")
    }

    /// Adds `other`, state by state.
    pub fn add(&mut self, other: &Self) {
        let sums = self.energies.iter_mut().chain(self.fields.values_mut());
        sums.zip(other.energies.iter().chain(other.fields.values())).for_each(|(sum, term)| *sum += term);
    }
}

/// A true system, a network or a corrected network.
///
/// Evaluation is by batch, because a network costs little more for many states than for one.
pub trait Hamiltonian: Send + Sync {
    /// The numbers in one state.
    fn dim(&self) -> usize;

    /// H and its field at each of `states`.
    fn evaluate(&self, states: &States) -> Evaluation;
}

/// A Hamiltonian given by a function that returns H at a state and writes its gradient.
#[derive(Debug, Clone, Copy)]
pub struct Analytic<F> {
    dim: usize,
    function: F,
}

impl<F: Fn(&[f64], &mut [f64]) -> f64 + Send + Sync> Analytic<F> {
    /// `function(state, gradient)` returns H and fills `gradient` with `(∂H/∂p, ∂H/∂q)`.
    pub fn new(dim: usize, function: F) -> Self {
        Self { dim, function }
    }
}

impl<F: Fn(&[f64], &mut [f64]) -> f64 + Send + Sync> Hamiltonian for Analytic<F> {
    fn dim(&self) -> usize {
        self.dim
    }

    fn evaluate(&self, states: &States) -> Evaluation {
        let mut fields = States::zeros(self.dim, states.len());
        let energies = (states.rows().zip(fields.rows_mut()))
            .map(|(state, field)| {
                let energy = (self.function)(state, field);
                gradient_to_field(field);
                energy
            })
            .collect();
        Evaluation { energies, fields }
    }
}

/// Turns `(∂H/∂p, ∂H/∂q)` into `(−∂H/∂q, ∂H/∂p)`.
pub fn gradient_to_field(vector: &mut [f64]) {
    let (p, q) = vector.split_at_mut(Layout::of(vector.len()).dof);
    p.iter_mut().zip(q).for_each(|(p, q)| (*p, *q) = (-*q, *p));
}

/// The inverse of [`gradient_to_field`].
pub fn field_to_gradient(vector: &mut [f64]) {
    gradient_to_field(vector);
    vector.iter_mut().for_each(|value| *value = -*value);
}
