//! Polynomial interpolation over a rectangle. For a smooth function its error falls geometrically
//! with the number of nodes, so a few hundred costly values stand for the whole plane.

use shnn::plot::Point;
use std::f64::consts::PI;

/// The most nodes across and up. Across there is often a whole turn of an angle.
pub(crate) const NODES: [usize; 2] = [28, 16];
/// Enough for a picture, though not for errors below 1e-6.
pub(crate) const FEWER_NODES: [usize; 2] = [20, 12];

/// The ends of a rectangle in x, then in y.
pub(crate) type Extent = [[f64; 2]; 2];

pub(crate) struct Chebyshev {
    extent: Extent,
    /// By degree in y, then in x.
    coefficients: [[f64; NODES[0]]; NODES[1]],
}

fn node(index: usize, count: usize) -> f64 {
    (PI * (index as f64 + 0.5) / count as f64).cos()
}

/// The first `N` Chebyshev polynomials at `x`, and their derivatives.
fn basis<const N: usize>(x: f64) -> ([f64; N], [f64; N]) {
    let (mut values, mut slopes) = ([1.0; N], [0.0; N]);
    (values[1], slopes[1]) = (x, 1.0);
    for k in 2..N {
        values[k] = 2.0 * x * values[k - 1] - values[k - 2];
        slopes[k] = 2.0 * (values[k - 1] + x * slopes[k - 1]) - slopes[k - 2];
    }
    (values, slopes)
}

impl Chebyshev {
    /// The points whose values are needed.
    pub(crate) fn nodes(extent: Extent, counts: [usize; 2]) -> impl Iterator<Item = Point> {
        (0..counts[0] * counts[1]).map(move |index| {
            let place = [index % counts[0], index / counts[0]];
            [0, 1].map(|axis| {
                let [low, high] = extent[axis];
                0.5 * (low + high + (high - low) * node(place[axis], counts[axis]))
            })
        })
    }

    /// The polynomial that has `values` at [`Self::nodes`].
    pub(crate) fn through(extent: Extent, counts: [usize; 2], values: &[f64]) -> Self {
        let weight = |degree: usize, count: usize| if degree == 0 { 1.0 } else { 2.0 } / count as f64;
        let mut coefficients = [[0.0; NODES[0]]; NODES[1]];
        for (line, values) in values.chunks(counts[0]).enumerate() {
            let mut along = [0.0; NODES[0]];
            for (column, value) in values.iter().enumerate() {
                let (across, _) = basis::<{ NODES[0] }>(node(column, counts[0]));
                (0..counts[0]).for_each(|i| along[i] += value * across[i] * weight(i, counts[0]));
            }
            let (up, _) = basis::<{ NODES[1] }>(node(line, counts[1]));
            for (j, row) in coefficients.iter_mut().enumerate().take(counts[1]) {
                (0..counts[0]).for_each(|i| row[i] += along[i] * up[j] * weight(j, counts[1]));
            }
        }
        Self { extent, coefficients }
    }

    /// The value and the gradient at `point`.
    pub(crate) fn at(&self, point: Point) -> (f64, Point) {
        let stretch = self.extent.map(|[low, high]| 2.0 / (high - low));
        let [x, y] = [0, 1].map(|axis| (point[axis] - self.extent[axis][0]) * stretch[axis] - 1.0);
        let ((across, across_slopes), (up, up_slopes)) = (basis::<{ NODES[0] }>(x), basis::<{ NODES[1] }>(y));
        let (mut value, mut gradient) = (0.0, [0.0; 2]);
        for (j, row) in self.coefficients.iter().enumerate() {
            let (mut along, mut slope) = (0.0, 0.0);
            for i in 0..NODES[0] {
                along += row[i] * across[i];
                slope += row[i] * across_slopes[i];
            }
            value += along * up[j];
            gradient = [gradient[0] + slope * up[j], gradient[1] + along * up_slopes[j]];
        }
        (value, [0, 1].map(|axis| gradient[axis] * stretch[axis]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_smooth_function_and_its_gradient_are_recovered_between_the_nodes() {
        let extent = [[-PI, PI], [-1.0, 3.0]];
        let values: Vec<_> =
            Chebyshev::nodes(extent, NODES).map(|[x, y]| y * y * (2.0 * x).cos() + x).collect();
        let (x, y) = (0.7f64, 2.3);
        let (value, gradient) = Chebyshev::through(extent, NODES, &values).at([x, y]);
        assert!((value - (y * y * (2.0 * x).cos() + x)).abs() < 1e-8);
        assert!((gradient[0] - (1.0 - 2.0 * y * y * (2.0 * x).sin())).abs() < 1e-8);
        assert!((gradient[1] - 2.0 * y * (2.0 * x).cos()).abs() < 1e-8);
    }
}
