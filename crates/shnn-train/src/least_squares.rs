//! Ridge regression by QR, a block of rows at a time. Normal equations would lose half the digits.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::qr::no_pivoting::factor;
use faer::{Mat, MatMut, Par};

/// The `R` of the QR decomposition of a matrix with at least as many rows as columns.
pub(crate) fn triangularise(mut matrix: Mat<f64>) -> Mat<f64> {
    let (rows, columns) = matrix.shape();
    let block = factor::recommended_block_size::<f64>(rows, columns);
    let scratch = factor::qr_in_place_scratch::<f64>(rows, columns, block, Par::Seq, Default::default());
    let (mut reflectors, mut scratch) = (Mat::zeros(block, columns), MemBuffer::new(scratch));
    factor::qr_in_place(
        matrix.as_mut(),
        reflectors.as_mut(),
        Par::Seq,
        MemStack::new(&mut scratch),
        Default::default(),
    );
    Mat::from_fn(columns, columns, |row, column| if row <= column { matrix[(row, column)] } else { 0.0 })
}

/// The rows seen so far of `[A | b]`, reduced to a triangle with the same least-squares solution.
#[derive(Clone)]
pub(crate) struct LeastSquares(Mat<f64>);

impl LeastSquares {
    /// A problem that so far only asks for `ridge · x` to be small.
    pub(crate) fn with_ridge(unknowns: usize, ridge: f64) -> Self {
        let diagonal = |row, column| if row == column && row < unknowns { ridge } else { 0.0 };
        Self(Mat::from_fn(unknowns + 1, unknowns + 1, diagonal))
    }

    /// Adds `count` rows of `[A | b]`, which `fill` writes.
    pub(crate) fn add_rows(&mut self, count: usize, fill: impl FnOnce(MatMut<f64>)) {
        let size = self.0.nrows();
        let mut stacked = Mat::zeros(count + size, size);
        let (new, mut old) = stacked.as_mut().split_at_row_mut(count);
        fill(new);
        old.copy_from(&self.0);
        self.0 = triangularise(stacked);
    }

    /// The problem with the rows of both.
    pub(crate) fn joined(mut self, other: Self) -> Self {
        self.add_rows(other.0.nrows(), |mut rows| rows.copy_from(&other.0));
        self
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
