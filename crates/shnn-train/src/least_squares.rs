//! Ridge regression by QR, a block of rows at a time. Normal equations would lose half the digits.

use crate::qr::triangles;
use faer::{Mat, MatMut, Par};
use shnn_dynamics::{pace, threads};

/// Blocks are reduced in at most this many lanes, whatever the number of threads, so that the
/// order of the operations is always the same.
const LANES: usize = 8;

/// The rows seen so far of `[A | b]`, reduced to a triangle with the same least-squares solution.
#[derive(Clone)]
pub(crate) struct LeastSquares(Mat<f64>);

impl LeastSquares {
    /// A problem that so far only asks for `ridge · x` to be small.
    pub(crate) fn with_ridge(unknowns: usize, ridge: f64) -> Self {
        let diagonal = |row, column| if row == column && row < unknowns { ridge } else { 0.0 };
        Self(Mat::from_fn(unknowns + 1, unknowns + 1, diagonal))
    }

    /// The problem with a ridge and some blocks of rows. `blocks` are their heights, and `fill`
    /// writes the block of a given index.
    pub(crate) async fn of_blocks(
        unknowns: usize,
        ridge: f64,
        blocks: &[usize],
        fill: &(dyn Fn(usize, MatMut<f64>) + Sync),
    ) -> Self {
        let count = blocks.len().min(LANES);
        let mut lanes = vec![Self::with_ridge(unknowns, ridge / (count as f64).sqrt()); count];
        for first in (0..blocks.len()).step_by(count) {
            let mut turn: Vec<_> = lanes.iter_mut().zip(first..blocks.len()).collect();
            for round in turn.chunks_mut(threads::count()) {
                let stacked = threads::map(round.iter(), |(lane, block)| {
                    lane.below(blocks[*block], |rows| fill(*block, rows))
                });
                round
                    .iter_mut()
                    .zip(triangles(stacked).await)
                    .for_each(|((lane, _), triangle)| lane.0 = triangle);
            }
        }
        while lanes.len() > 1 {
            let odd = lanes.split_off(lanes.len() / 2 * 2);
            let stacked =
                lanes.as_chunks().0.iter().map(|[first, second]| first.stacked_with(second)).collect();
            lanes = triangles(stacked).await.into_iter().map(Self).chain(odd).collect();
        }
        lanes.swap_remove(0)
    }

    /// `count` rows that `fill` writes, above the triangle.
    fn below(&self, count: usize, fill: impl FnOnce(MatMut<f64>)) -> Mat<f64> {
        let size = self.0.nrows();
        let mut stacked = Mat::zeros(count + size, size);
        let (new, mut old) = stacked.as_mut().split_at_row_mut(count);
        fill(new);
        old.copy_from(&self.0);
        stacked
    }

    fn stacked_with(&self, other: &Self) -> Mat<f64> {
        self.below(other.0.nrows(), |mut rows| rows.copy_from(&other.0))
    }

    /// Adds `count` rows of `[A | b]`, which `fill` writes, to a problem too small to need pauses.
    pub(crate) fn add_rows(&mut self, count: usize, fill: impl FnOnce(MatMut<f64>)) {
        self.0 = pace::finish(triangles(vec![self.below(count, fill)])).swap_remove(0);
    }

    /// The problem with the rows of both.
    pub(crate) async fn joined(&self, other: &Self) -> Self {
        Self(triangles(vec![self.stacked_with(other)]).await.swap_remove(0))
    }

    pub(crate) fn solve(&self) -> Vec<f64> {
        let unknowns = self.0.nrows() - 1;
        let mut solution = self.0.get(..unknowns, unknowns..).to_owned();
        let triangle = self.0.get(..unknowns, ..unknowns);
        faer::linalg::triangular_solve::solve_upper_triangular_in_place(
            triangle,
            solution.as_mut(),
            Par::Seq,
        );
        solution.col_as_slice(0).to_vec()
    }
}
