//! The normal equations of a Gauss–Newton step.
//!
//! Each fit solves for a step from the residuals at the current weights, so the digits that normal
//! equations lose come back in the next step. In return they add up by fold, which makes
//! cross-validation cheap.

use crate::small::{Cholesky, add_scaled, dot};
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::triangular_solve::{solve_lower_triangular_in_place, solve_upper_triangular_in_place};
use faer::{Accum, Mat, MatMut, MatRef, Par};

/// Damping that only keeps the factorisation from failing: a few hundred roundings.
pub(crate) const LEAST_DAMPING: f64 = 1e-13;

/// The lower triangle of `[J | r]ᵀ[J | r]`.
#[derive(Clone)]
pub(crate) struct Normal(Mat<f64>);

/// What a step must respect.
pub(crate) struct Constraints {
    /// So many weights at the start do not move.
    pub(crate) fixed: usize,
    /// So many weights at the end do not go below zero.
    pub(crate) non_negative: usize,
    /// The square of each weight's distance from `centre` is added to the loss, times this.
    pub(crate) ridge: Vec<f64>,
    pub(crate) centre: Vec<f64>,
}

impl Normal {
    pub(crate) fn zeros(weights: usize) -> Self {
        Self(Mat::zeros(weights + 1, weights + 1))
    }

    /// From rows that each hold the derivatives of a residual, then the residual.
    pub(crate) fn of_rows(weights: usize, rows: &[f64]) -> Self {
        let mut normal = Self::zeros(weights);
        normal.add_rows(rows);
        normal
    }

    pub(crate) fn add_rows(&mut self, rows: &[f64]) {
        let (size, whole) = (self.0.nrows(), BlockStructure::Rectangular);
        let rows = MatRef::from_row_major_slice(rows, rows.len() / size, size);
        let (target, lower) = (self.0.as_mut(), BlockStructure::TriangularLower);
        triangular::matmul(target, lower, Accum::Add, rows.transpose(), whole, rows, whole, 1.0, Par::Seq);
    }

    pub(crate) fn add(&mut self, factor: f64, other: &Self) {
        for column in 0..self.0.ncols() {
            let sums = &mut self.0.col_as_slice_mut(column)[column..];
            add_scaled(sums, factor, &other.0.col_as_slice(column)[column..]);
        }
    }

    /// The squared length of one weight's column of J.
    pub(crate) fn diagonal(&self, weight: usize) -> f64 {
        self.0[(weight, weight)]
    }

    /// The weights after a step that is damped by this share of the diagonal.
    pub(crate) fn step(&self, weights: &[f64], constraints: &Constraints, damping: f64) -> Option<Vec<f64>> {
        // Rounding grows with the number of weights, and more damping covers it.
        let mut dampings = [1.0, 1e2, 1e4].into_iter().map(|factor| damping.max(factor * LEAST_DAMPING));
        dampings.find_map(|damping| self.try_step(weights, constraints, damping))
    }

    fn try_step(&self, weights: &[f64], constraints: &Constraints, damping: f64) -> Option<Vec<f64>> {
        let Constraints { fixed, non_negative, ref ridge, ref centre } = *constraints;
        let (size, free) = (weights.len() - fixed, fixed..weights.len());
        let diagonal = |index: usize| self.diagonal(index) + ridge[index];
        let scale = |index| if diagonal(index) > 0.0 { 1.0 / diagonal(index).sqrt() } else { 0.0 };
        let scales: Vec<_> = free.clone().map(scale).collect();
        let mut lower = Mat::from_fn(size, size, |row, column| match row == column {
            true => 1.0 + damping,
            false => self.0[(fixed + row, fixed + column)] * scales[row] * scales[column],
        });
        let scratch = factor::cholesky_in_place_scratch::<f64>(size, Par::Seq, Default::default());
        let mut scratch = MemBuffer::new(scratch);
        let stack = MemStack::new(&mut scratch);
        factor::cholesky_in_place(lower.as_mut(), Default::default(), Par::Seq, stack, Default::default())
            .ok()?;

        let slope =
            |index: usize| self.0[(weights.len(), index)] + ridge[index] * (weights[index] - centre[index]);
        let mut step: Vec<_> = free.zip(&scales).map(|(index, scale)| -slope(index) * scale).collect();
        solve_lower_triangular_in_place(lower.as_ref(), as_column(&mut step), Par::Seq);

        // The last block of the factor is the problem of the bounded weights, with the others eliminated.
        let first = size - non_negative;
        let block = |row: usize, column: usize| {
            if column <= row { lower[(first + row, first + column)] } else { 0.0 }
        };
        let rows: Vec<Vec<_>> = (0..non_negative)
            .map(|row| (0..non_negative).map(|column| block(row, column)).collect())
            .collect();
        let scaled = |(weight, scale): (&f64, &f64)| if *scale > 0.0 { weight / scale } else { 0.0 };
        let now: Vec<_> = weights[fixed + first..].iter().zip(&scales[first..]).map(scaled).collect();
        let mut target = step[first..].to_vec();
        rows.iter().zip(&now).for_each(|(row, now)| add_scaled(&mut target, *now, row));
        let bounded = non_negative_combination(&rows, &target, &now)?;
        step[first..].fill(0.0);
        for ((row, new), now) in rows.iter().zip(&bounded).zip(&now) {
            add_scaled(&mut step[first..], new - now, row);
        }
        solve_upper_triangular_in_place(lower.transpose(), as_column(&mut step), Par::Seq);

        let mut stepped = weights.to_vec();
        for (index, (weight, scale)) in stepped[fixed..].iter_mut().zip(&scales).enumerate() {
            *weight =
                if index < first { *weight + step[index] * scale } else { bounded[index - first] * scale };
        }
        stepped.iter().all(|weight| weight.is_finite()).then_some(stepped)
    }
}

fn as_column(values: &mut [f64]) -> MatMut<'_, f64> {
    let len = values.len();
    MatMut::from_column_major_slice_mut(values, len, 1)
}

/// The weights, none negative, of the combination of `vectors` that is nearest to `target`: the active
/// set method of Lawson and Hanson (1974), from the weights `start`, freeing and binding several at a time.
fn non_negative_combination(vectors: &[Vec<f64>], target: &[f64], start: &[f64]) -> Option<Vec<f64>> {
    let count = vectors.len();
    let gram: Vec<Vec<_>> = vectors.iter().map(|a| vectors.iter().map(|b| dot(a, b)).collect()).collect();
    let pulls: Vec<_> = vectors.iter().map(|vector| dot(vector, target)).collect();
    let mut weights = start.to_vec();
    let mut used: Vec<_> = (0..count).filter(|&index| weights[index] > 0.0).collect();
    let rounding = 1e-12 * pulls.iter().fold(0.0, |most, pull| pull.abs().max(most));
    // It takes a few rounds, unless rounding makes it cycle.
    let mut rounds = 0..20;
    loop {
        let mut best: Vec<_> = used.iter().map(|&index| pulls[index]).collect();
        if !used.is_empty() {
            let matrix: Vec<_> = used
                .iter()
                .flat_map(|&a| used.iter().map(move |&b| (a, b)))
                .map(|(a, b)| gram[a][b])
                .collect();
            Cholesky::of(&matrix)?.solve(&mut best);
        }
        let reach = |(&index, &best): (&usize, &f64)| {
            if best < 0.0 { weights[index] / (weights[index] - best) } else { f64::INFINITY }
        };
        let reaches: Vec<_> = used.iter().zip(&best).map(reach).collect();
        let share = reaches.iter().fold(1.0, |least, reach| reach.min(least));
        for ((&index, best), reach) in used.iter().zip(&best).zip(&reaches) {
            weights[index] = if *reach > share {
                (weights[index] + share * (best - weights[index])).max(0.0)
            } else {
                0.0
            };
        }
        let (before, mut reaches) = (used.len(), reaches.into_iter());
        used.retain(|_| reaches.next().is_some_and(|reach| reach > share));
        if used.len() == before {
            let gains = |&index: &usize| {
                !used.contains(&index) && pulls[index] - dot(&gram[index], &weights) > rounding
            };
            let freed: Vec<_> = (0..count).filter(gains).collect();
            if freed.is_empty() || rounds.next().is_none() {
                return Some(weights);
            }
            used.extend(freed);
        }
    }
}

/// Normal equations that are kept apart by fold.
#[derive(Clone)]
pub(crate) struct Folded {
    pub(crate) total: Normal,
    folds: Vec<Normal>,
}

/// The data are dealt into so many folds. Each is forecast by a fit to the others.
pub(crate) const FOLDS: usize = 3;

impl Folded {
    pub(crate) fn zeros(weights: usize) -> Self {
        Self { total: Normal::zeros(weights), folds: vec![Normal::zeros(weights); FOLDS] }
    }

    pub(crate) fn add(&mut self, fold: usize, part: &Normal) {
        self.total.add(1.0, part);
        self.folds[fold].add(1.0, part);
    }

    /// The weights after a step on all folds but one, for each fold.
    pub(crate) async fn steps(
        &self,
        weights: &[f64],
        constraints: &Constraints,
        damping: f64,
    ) -> Option<Vec<Vec<f64>>> {
        let without = |fold: &Normal| {
            let mut others = self.total.clone();
            others.add(-1.0, fold);
            others.step(weights, constraints, damping)
        };
        crate::work::map(&self.folds, without).await.into_iter().collect()
    }
}
