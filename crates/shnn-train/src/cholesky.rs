use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::{cholesky::llt::factor, triangular_solve};
use faer::{Col, Mat, MatRef, Par};

/// The factor `L` of `A + λI = LLᵀ`.
pub(crate) struct Cholesky(Mat<f64>);

impl Cholesky {
    /// `None` if the sum is not positive definite. Only the lower triangle of `matrix` is read.
    pub(crate) fn new(matrix: MatRef<f64>, lambda: f64) -> Option<Self> {
        let (size, threads) = (matrix.nrows(), faer::get_global_parallelism());
        let mut lower = matrix.to_owned();
        (0..size).for_each(|index| lower[(index, index)] += lambda);
        let mut scratch =
            MemBuffer::new(factor::cholesky_in_place_scratch::<f64>(size, threads, Default::default()));
        let stack = MemStack::new(&mut scratch);
        factor::cholesky_in_place(lower.as_mut(), Default::default(), threads, stack, Default::default())
            .ok()?;
        Some(Self(lower))
    }

    /// `(A + λI)⁻¹ · vector`.
    pub(crate) fn solve(&self, mut vector: Col<f64>) -> Col<f64> {
        triangular_solve::solve_lower_triangular_in_place(self.0.as_ref(), vector.as_mat_mut(), Par::Seq);
        triangular_solve::solve_upper_triangular_in_place(self.0.transpose(), vector.as_mat_mut(), Par::Seq);
        vector
    }
}
