//! Gauss–Legendre quadrature over a step of length 1 whose middle is 0.

use std::f64::consts::PI;

/// A rule of order twice its nodes.
pub(crate) struct Quadrature {
    /// In increasing order.
    pub(crate) nodes: Vec<f64>,
    pub(crate) weights: Vec<f64>,
}

impl Quadrature {
    pub(crate) fn new(count: usize) -> Self {
        // The Legendre polynomial of degree `count`, and its slope.
        let legendre = |x: f64| {
            let next = |(value, before): (f64, f64), k: f64| {
                (((2.0 * k - 1.0) * x * value - (k - 1.0) * before) / k, value)
            };
            let (value, before) = (1..=count).map(|k| k as f64).fold((1.0, 0.0), next);
            (value, count as f64 * (x * value - before) / (x * x - 1.0))
        };
        let root = |index: usize| {
            let guess = -(PI * (index as f64 + 0.75) / (count as f64 + 0.5)).cos();
            let x = (0..6).fold(guess, |x, _| x - legendre(x).0 / legendre(x).1);
            (0.5 * x, ((1.0 - x * x) * legendre(x).1.powi(2)).recip())
        };
        let (nodes, weights) = (0..count).map(root).unzip();
        Self { nodes, weights }
    }

    /// What the value at node `of` counts in an integral from the middle to node `to`.
    pub(crate) fn partial_weight(&self, to: usize, of: usize) -> f64 {
        let others = || self.nodes.iter().enumerate().filter(|(index, _)| *index != of);
        let lagrange =
            |x: f64| others().map(|(_, node)| (x - node) / (self.nodes[of] - node)).product::<f64>();
        let length = self.nodes[to];
        self.nodes
            .iter()
            .zip(&self.weights)
            .map(|(node, weight)| length * weight * lagrange(length * (node + 0.5)))
            .sum()
    }
}

#[cfg(test)]
mod tests {
    use super::Quadrature;

    #[test]
    fn polynomials_are_integrated_exactly() {
        for count in 1..=8 {
            let rule = Quadrature::new(count);
            let sum = |weight: &dyn Fn(usize) -> f64, power: i32| {
                (0..count).map(|at| weight(at) * (rule.nodes[at] + 0.5).powi(power)).sum::<f64>()
            };
            let degree = count as i32;
            assert!((sum(&|at| rule.weights[at], 2 * degree - 1) - 0.5 / f64::from(degree)).abs() < 1e-14);
            let exact = ((rule.nodes[0] + 0.5).powi(degree) - 0.5f64.powi(degree)) / f64::from(degree);
            assert!((sum(&|at| rule.partial_weight(0, at), degree - 1) - exact).abs() < 1e-14);
        }
    }
}
