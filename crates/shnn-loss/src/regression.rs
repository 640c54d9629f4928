use shnn_data::Pairs;
use shnn_dynamics::{Scheme, States, field_to_gradient};
use std::ops::Range;

/// States, and the gradient that H should have at each.
#[derive(Debug, Clone, PartialEq)]
pub struct Regression {
    /// Where the gradient is known.
    pub points: States,
    /// `(∂H/∂p, ∂H/∂q)` there.
    pub gradients: States,
}

impl Regression {
    /// The field should be `(y₁ − y₀)/h` at the point of `scheme`.
    pub fn from_pairs(pairs: &Pairs, scheme: Scheme) -> Self {
        let (mut points, mut fields) = (pairs.starts.clone(), pairs.ends.clone());
        for ((start, field), point) in pairs.starts.rows().zip(fields.rows_mut()).zip(points.rows_mut()) {
            scheme.point(start, field, point);
            field.iter_mut().zip(start).for_each(|(end, start)| *end = (*end - start) / pairs.h);
        }
        Self::from_fields(points, fields)
    }

    /// The field should be `fields` at `points`.
    pub fn from_fields(points: States, mut fields: States) -> Self {
        fields.rows_mut().for_each(field_to_gradient);
        Self { points, gradients: fields }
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
        Self { points: self.points.slice(rows.clone()), gradients: self.gradients.slice(rows) }
    }

    /// The loss of a network that is zero: the scale against which a loss is small or large.
    pub fn mean_square(&self) -> f64 {
        let values = self.gradients.values();
        values.iter().map(|value| value * value).sum::<f64>() / values.len() as f64
    }
}
