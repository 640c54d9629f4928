//! A polynomial through nearby rows, read at one time: to interpolate, smooth or differentiate.

use shnn_dynamics::States;

/// The least-squares polynomial of one degree, as weights on the rows. Rows on a regular clock
/// all have the same weights, so the last are kept.
pub(super) struct LocalFit {
    degree: usize,
    offsets: Vec<f64>,
    rows: Vec<usize>,
    /// For the value, and for the slope.
    weights: [Vec<f64>; 2],
}

impl LocalFit {
    pub(super) fn new(degree: usize) -> Self {
        Self { degree, offsets: Vec::new(), rows: Vec::new(), weights: Default::default() }
    }

    /// Fits to `rows`, which must have distinct times, about `time`.
    pub(super) fn place(&mut self, times: &[f64], rows: impl Iterator<Item = usize>, time: f64) -> &Self {
        self.rows.clear();
        self.rows.extend(rows);
        let offsets = self.rows.iter().map(|&row| times[row] - time);
        let reach = times[self.rows[self.rows.len() - 1]] - times[self.rows[0]];
        let is_known = self.offsets.len() == self.rows.len()
            && offsets.clone().zip(&self.offsets).all(|(new, old)| (new - old).abs() <= 1e-9 * reach);
        if !is_known {
            self.offsets = offsets.collect();
            self.weigh(reach);
        }
        self
    }

    /// Sums the polynomials that are orthogonal over the offsets (Forsythe, 1957).
    fn weigh(&mut self, reach: f64) {
        let xs: Vec<_> = self.offsets.iter().map(|offset| offset / reach).collect();
        let (mut current, mut before) = (vec![1.0; xs.len()], vec![0.0; xs.len()]);
        // The value and the slope at 0 of both.
        let (mut at_zero, mut before_at_zero, mut norm_before) = ([1.0, 0.0], [0.0; 2], 1.0);
        self.weights = [before.clone(), before.clone()];
        for _ in 0..=self.degree.min(xs.len() - 1) {
            let norm: f64 = current.iter().map(|value| value * value).sum();
            for (weights, factor) in
                self.weights.iter_mut().zip([at_zero[0] / norm, at_zero[1] / (norm * reach)])
            {
                weights.iter_mut().zip(&current).for_each(|(weight, value)| *weight += factor * value);
            }
            let shift = xs.iter().zip(&current).map(|(x, value)| x * value * value).sum::<f64>() / norm;
            let ratio = norm / norm_before;
            for ((old, value), x) in before.iter_mut().zip(&current).zip(&xs) {
                *old = (x - shift) * value - ratio * *old;
            }
            std::mem::swap(&mut current, &mut before);
            let value = -shift * at_zero[0] - ratio * before_at_zero[0];
            let slope = at_zero[0] - shift * at_zero[1] - ratio * before_at_zero[1];
            (at_zero, before_at_zero, norm_before) = ([value, slope], at_zero, norm);
        }
    }

    fn apply(&self, weights: &[f64], states: &States, column: usize) -> f64 {
        weights
            .iter()
            .zip(&self.rows)
            .map(|(weight, &row)| weight * states.values()[row * states.dim() + column])
            .sum()
    }

    pub(super) fn value(&self, states: &States, column: usize) -> f64 {
        self.apply(&self.weights[0], states, column)
    }

    pub(super) fn slope(&self, states: &States, column: usize) -> f64 {
        self.apply(&self.weights[1], states, column)
    }

    /// How far `row` is from what `reach` rows either side of it predict, in units of `spreads`.
    pub(super) fn surprise(
        &mut self,
        times: &[f64],
        states: &States,
        spreads: &[f64],
        row: usize,
        reach: usize,
    ) -> f64 {
        self.place(times, (row - reach..row).chain(row + 1..=row + reach), times[row]);
        let gap = |(column, spread): (usize, &f64)| {
            (self.value(states, column) - states.row(row)[column]).abs() / spread
        };
        spreads.iter().enumerate().map(gap).fold(0.0, f64::max)
    }
}

/// Up to `count` rows of `0..len`, evenly spaced, that have `reach` others either side.
pub(crate) fn inner_rows(len: usize, reach: usize, count: usize) -> impl Iterator<Item = usize> + Clone {
    (reach..len.saturating_sub(reach)).step_by(len.div_ceil(count).max(1))
}
