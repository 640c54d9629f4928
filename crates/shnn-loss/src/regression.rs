use shnn_data::{Pairs, Steps};
use shnn_dynamics::{Scheme, States, field_to_gradient};
use std::ops::Range;

/// States, and the gradient that H should have at each.
///
/// For the exact flow, it is a combination of the gradients along each pair's orbit that should
/// have that value.
#[derive(Debug, Clone, PartialEq)]
pub struct Regression {
    /// Where the gradient is known.
    pub points: States,
    /// `(∂H/∂p, ∂H/∂q)` there.
    pub gradients: States,
    /// The terms of the combination. With none, it is the gradient at the point itself.
    pub(crate) nodes: Vec<Node>,
}

/// One term of a combination of gradients, for every pair.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Node {
    /// Where the gradient is taken.
    pub(crate) points: States,
    /// The square matrix that multiplies it, row by row.
    pub(crate) matrices: States,
}

impl Regression {
    /// The field should be `(y₁ − y₀)/h` at the point of `scheme`.
    pub fn from_pairs(pairs: &Pairs<impl Steps>, scheme: Scheme) -> Self {
        let (mut points, mut fields) = (pairs.starts.clone(), pairs.ends.clone());
        for (row, (field, point)) in fields.rows_mut().zip(points.rows_mut()).enumerate() {
            let (start, h) = (pairs.starts.row(row), pairs.h.at(row));
            scheme.point(start, field, point);
            field.iter_mut().zip(start).for_each(|(end, start)| *end = (*end - start) / h);
        }
        Self::from_fields(points, fields)
    }

    /// The field should be `fields` at `points`.
    pub fn from_fields(points: States, mut fields: States) -> Self {
        fields.rows_mut().for_each(field_to_gradient);
        Self { points, gradients: fields, nodes: Vec::new() }
    }

    /// The number of points.
    pub fn len(&self) -> usize {
        self.points.len()
    }

    /// Whether there are no points.
    pub fn is_empty(&self) -> bool {
        self.points.is_empty()
    }

    /// A copy of consecutive points.
    pub fn slice(&self, rows: Range<usize>) -> Self {
        let node = |node: &Node| Node {
            points: node.points.slice(rows.clone()),
            matrices: node.matrices.slice(rows.clone()),
        };
        Self {
            nodes: self.nodes.iter().map(node).collect(),
            points: self.points.slice(rows.clone()),
            gradients: self.gradients.slice(rows),
        }
    }

    /// A copy of the first `count` points, or of all if they are fewer.
    pub fn first(&self, count: usize) -> Self {
        self.slice(0..self.len().min(count))
    }

    /// The loss of a network that is zero: the scale against which a loss is small or large.
    pub fn mean_square(&self) -> f64 {
        let values = self.gradients.values();
        values.iter().map(|value| value * value).sum::<f64>() / values.len() as f64
    }
}
