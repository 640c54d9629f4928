//! The triangle `R` of QR decompositions, several at once and with pauses.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::householder;
use faer::linalg::qr::no_pivoting::factor;
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Conj, Mat, Par};
use shnn_dynamics::{pace, threads};

/// The operations that one thread does between two pauses: a tenth of a second, or so.
const WORK_BETWEEN_PAUSES: f64 = if cfg!(target_arch = "wasm32") { 5e8 } else { 5e9 };
/// Narrower panels are bound by memory.
const LEAST_PANEL: usize = 32;

/// Reduces `matrix` from column `first` on, for a while. Returns the column to go on from.
fn reduce(matrix: &mut Mat<f64>, first: usize) -> usize {
    let mut rest = matrix.get_mut(first.., first..);
    let (rows, columns) = rest.shape();
    let width =
        ((WORK_BETWEEN_PAUSES / (4.0 * rows as f64 * columns as f64)) as usize).max(LEAST_PANEL).min(columns);
    if width == 0 {
        return first;
    }
    let block = factor::recommended_block_size::<f64>(rows, width);
    let scratch = factor::qr_in_place_scratch::<f64>(rows, columns, block, Par::Seq, Default::default());
    let (mut reflectors, mut scratch) = (Mat::zeros(block, width), MemBuffer::new(scratch));
    let (stack, (mut panel, right)) = (MemStack::new(&mut scratch), rest.rb_mut().split_at_col_mut(width));
    factor::qr_in_place(panel.rb_mut(), reflectors.as_mut(), Par::Seq, stack, Default::default());
    householder::apply_block_householder_sequence_transpose_on_the_left_in_place_with_conj(
        panel.rb(),
        reflectors.as_ref(),
        Conj::No,
        right,
        Par::Seq,
        stack,
    );
    first + width
}

/// The `R` of each of `matrices`, which have at least as many rows as columns.
pub(crate) async fn triangles(matrices: Vec<Mat<f64>>) -> Vec<Mat<f64>> {
    let mut all: Vec<_> = matrices.into_iter().map(|matrix| (matrix, 0)).collect();
    while all.iter().any(|(matrix, done)| *done < matrix.ncols()) {
        let () = threads::map(all.iter_mut(), |(matrix, done)| *done = reduce(matrix, *done));
        pace::pause().await;
    }
    let upper = |(matrix, size): (Mat<f64>, usize)| {
        Mat::from_fn(size, size, |row, column| if row <= column { matrix[(row, column)] } else { 0.0 })
    };
    all.into_iter().map(upper).collect()
}
