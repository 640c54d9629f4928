//! The least-squares polynomial through nearby rows, read at one time.

use crate::small::{Cholesky, add_scaled, dot};
use shnn_dynamics::States;
use std::ops::Range;

const MOST_TERMS: usize = 7;

/// The weights that give the polynomial's value and slope from the rows.
#[derive(Default)]
pub(crate) struct LocalPolynomial {
    rows: Range<usize>,
    offsets: Vec<f64>,
    weights: [Vec<f64>; 2],
}

impl LocalPolynomial {
    /// Fits at most `degree` to `rows`, about `time`.
    pub(crate) fn place(&mut self, times: &[f64], rows: Range<usize>, time: f64, degree: usize) -> &Self {
        let times = &times[rows.clone()];
        let reach = (time - times[0]).abs().max((times[times.len() - 1] - time).abs()).max(f64::MIN_POSITIVE);
        self.rows = rows;
        self.offsets.clear();
        self.offsets.extend(times.iter().map(|other| (other - time) / reach));
        let mut moments = [0.0; 2 * MOST_TERMS - 1];
        for offset in &self.offsets {
            moments.iter_mut().fold(1.0, |power, moment| {
                *moment += power;
                power * offset
            });
        }
        let distinct = 1 + times.windows(2).filter(|pair| pair[1] > pair[0]).count();
        let factor = |terms: usize| {
            let gram: Vec<_> = (0..terms).flat_map(|row| &moments[row..row + terms]).copied().collect();
            Some((terms, Cholesky::of(&gram)?))
        };
        let most = (degree + 1).min(distinct).min(MOST_TERMS);
        let (terms, factor) = (1..=most).rev().find_map(factor).expect("one row gives a constant");
        for (order, weights) in self.weights.iter_mut().enumerate() {
            let mut coefficients = [0.0; MOST_TERMS];
            coefficients[order] = if order == 0 { 1.0 } else { 1.0 / reach };
            factor.solve(&mut coefficients[..terms]);
            let at =
                |offset: &f64| coefficients[..terms].iter().rev().fold(0.0, |sum, next| sum * offset + next);
            weights.clear();
            weights.extend(self.offsets.iter().map(at));
        }
        self
    }

    fn apply(&self, weights: &[f64], columns: &States, mut origin: impl FnMut(f64) -> f64) -> Vec<f64> {
        // Differences from the first row keep the digits of an angle that has wound up.
        let first = columns.row(self.rows.start);
        let mut sums: Vec<_> = first.iter().map(|&value| origin(value)).collect();
        let mut change = first.to_vec();
        for (row, weight) in self.rows.clone().zip(weights) {
            change.copy_from_slice(columns.row(row));
            add_scaled(&mut change, -1.0, first);
            add_scaled(&mut sums, *weight, &change);
        }
        sums
    }

    pub(crate) fn value(&self, columns: &States) -> Vec<f64> {
        self.apply(&self.weights[0], columns, |first| first)
    }

    pub(crate) fn slope(&self, columns: &States) -> Vec<f64> {
        self.apply(&self.weights[1], columns, |_| 0.0)
    }

    /// The variance of the value, for rows whose noise has a variance of 1.
    pub(crate) fn leverage(&self) -> f64 {
        dot(&self.weights[0], &self.weights[0])
    }
}

/// The rows within `reach` of `time`, and the nearest others until there are `least`.
pub(crate) fn rows_near(times: &[f64], time: f64, reach: f64, least: usize) -> Range<usize> {
    let mut first = times.partition_point(|&other| other < time - reach);
    let mut end = times.partition_point(|&other| other <= time + reach);
    while end - first < least.min(times.len()) {
        if first > 0 && times.get(end).is_none_or(|next| time - times[first - 1] < next - time) {
            first -= 1;
        } else {
            end += 1;
        }
    }
    first..end
}
