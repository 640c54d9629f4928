use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::linalg::{cholesky::llt::factor, triangular_solve};
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Accum, Col, Mat, MatRef, Par};
use shnn_dynamics::pace;

/// The columns that are factorised between two pauses.
const PANEL: usize = 256;

/// The factor `L` of `A + λI = LLᵀ`.
pub(crate) struct Cholesky(Mat<f64>);

impl Cholesky {
    /// `None` if the sum is not positive definite. Only the lower triangle of `matrix` is read.
    pub(crate) async fn new(matrix: MatRef<'_, f64>, lambda: f64) -> Option<Self> {
        let (size, threads) = (matrix.nrows(), faer::get_global_parallelism());
        let mut lower = matrix.to_owned();
        (0..size).for_each(|index| lower[(index, index)] += lambda);
        let mut scratch =
            MemBuffer::new(factor::cholesky_in_place_scratch::<f64>(PANEL, Par::Seq, Default::default()));
        let mut rest = lower.as_mut();
        while rest.nrows() > 0 {
            let (width, stack) = (rest.nrows().min(PANEL), MemStack::new(&mut scratch));
            let (mut corner, _, mut below, trailing) = rest.split_at_mut(width, width);
            factor::cholesky_in_place(
                corner.rb_mut(),
                Default::default(),
                Par::Seq,
                stack,
                Default::default(),
            )
            .ok()?;
            triangular_solve::solve_lower_triangular_in_place(
                corner.rb(),
                below.rb_mut().transpose_mut(),
                threads,
            );
            rest = trailing;
            let (half, whole) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
            matmul(
                rest.rb_mut(),
                half,
                Accum::Add,
                below.rb(),
                whole,
                below.rb().transpose(),
                whole,
                -1.0,
                threads,
            );
            pace::pause().await;
        }
        Some(Self(lower))
    }

    /// `(A + λI)⁻¹ · vector`.
    pub(crate) fn solve(&self, mut vector: Col<f64>) -> Col<f64> {
        triangular_solve::solve_lower_triangular_in_place(self.0.as_ref(), vector.as_mat_mut(), Par::Seq);
        triangular_solve::solve_upper_triangular_in_place(self.0.transpose(), vector.as_mat_mut(), Par::Seq);
        vector
    }
}
