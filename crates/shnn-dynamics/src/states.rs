use crate::Layout;
use crate::statistics::mean;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// A batch of states, one to a row: the momenta, then as many positions.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<Vec<f64>>", into = "Vec<Vec<f64>>")]
pub struct States {
    dim: usize,
    values: Vec<f64>,
}

impl States {
    /// Wraps row-major `values`.
    ///
    /// # Panics
    /// If they are not whole rows of `dim` numbers.
    pub fn new(dim: usize, values: Vec<f64>) -> Self {
        assert!(dim > 0 && values.len().is_multiple_of(dim), "{} values in rows of {dim}", values.len());
        Self { dim, values }
    }

    /// A batch of `len` states at the origin.
    pub fn zeros(dim: usize, len: usize) -> Self {
        Self::new(dim, vec![0.0; dim * len])
    }

    /// A batch of one state.
    pub fn single(state: &[f64]) -> Self {
        Self::new(state.len(), state.to_vec())
    }

    /// The numbers in one state: twice the degrees of freedom.
    pub fn dim(&self) -> usize {
        self.dim
    }

    /// Where the momenta and the positions stand.
    pub fn layout(&self) -> Layout {
        Layout::of(self.dim())
    }

    /// The number of states.
    pub fn len(&self) -> usize {
        self.values.len() / self.dim
    }

    /// Whether there are no states.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// All numbers, row by row.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// All numbers, row by row.
    pub fn values_mut(&mut self) -> &mut [f64] {
        &mut self.values
    }

    /// One state.
    pub fn row(&self, index: usize) -> &[f64] {
        &self.values[index * self.dim..][..self.dim]
    }

    /// One state.
    pub fn row_mut(&mut self, index: usize) -> &mut [f64] {
        &mut self.values[index * self.dim..][..self.dim]
    }

    /// Each state in turn.
    pub fn rows(&self) -> std::slice::ChunksExact<'_, f64> {
        self.values.chunks_exact(self.dim)
    }

    /// Each state in turn.
    pub fn rows_mut(&mut self) -> std::slice::ChunksExactMut<'_, f64> {
        self.values.chunks_exact_mut(self.dim)
    }

    /// One coordinate of every state.
    pub fn column(&self, index: usize) -> impl ExactSizeIterator<Item = f64> + Clone + '_ {
        self.rows().map(move |row| row[index])
    }

    /// The standard deviation of each coordinate.
    pub fn spreads(&self) -> Vec<f64> {
        let spread = |index| {
            let middle = mean(self.column(index));
            mean(self.column(index).map(|value| (value - middle).powi(2))).sqrt()
        };
        (0..self.dim).map(spread).collect()
    }

    /// Appends whole states.
    pub fn push(&mut self, states: &[f64]) {
        assert!(states.len().is_multiple_of(self.dim));
        self.values.extend_from_slice(states);
    }

    /// A copy of consecutive states.
    pub fn slice(&self, rows: Range<usize>) -> Self {
        Self::new(self.dim, self.values[rows.start * self.dim..rows.end * self.dim].to_vec())
    }

    /// A copy of the chosen states, in the order given.
    pub fn select(&self, rows: impl IntoIterator<Item = usize>) -> Self {
        let mut chosen = Self::zeros(self.dim, 0);
        rows.into_iter().for_each(|row| chosen.push(self.row(row)));
        chosen
    }

    /// At most `count` states, evenly spaced through the batch.
    pub fn thinned(&self, count: usize) -> Self {
        self.select(evenly_spaced(self.len(), count))
    }
}

/// At most `count` rows, evenly spaced through `0..len`.
pub fn evenly_spaced(len: usize, count: usize) -> impl Iterator<Item = usize> + Clone {
    let (count, len) = (count.min(len) as u64, len as u64);
    (0..count).map(move |index| (index * len / count) as usize)
}

impl TryFrom<Vec<Vec<f64>>> for States {
    type Error = &'static str;

    fn try_from(rows: Vec<Vec<f64>>) -> Result<Self, Self::Error> {
        match rows.first().map(Vec::len) {
            Some(dim) if dim > 0 && rows.iter().all(|row| row.len() == dim) => {
                Ok(Self::new(dim, rows.concat()))
            }
            _ => Err("states must be a non-empty list of equally long lists of numbers"),
        }
    }
}

impl From<States> for Vec<Vec<f64>> {
    fn from(states: States) -> Self {
        states.rows().map(<[f64]>::to_vec).collect()
    }
}

/// `p, q` for one degree of freedom, and `p1, p2, …, q1, q2, …` for more.
pub fn coordinate_names(dim: usize) -> Vec<String> {
    if dim == 2 {
        return vec!["p".into(), "q".into()];
    }
    ["p", "q"]
        .iter()
        .flat_map(|kind| (1..=Layout::of(dim).dof).map(move |index| format!("{kind}{index}")))
        .collect()
}
