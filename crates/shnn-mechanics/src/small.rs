//! Linear algebra on a few rows, for inner loops, where faer's dispatch would cost more than the work.
//! Matrices are slices, row by row.

#[inline]
pub(crate) fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}

/// `sum += factor · term`.
#[inline]
pub(crate) fn add_scaled(sum: &mut [f64], factor: f64, term: &[f64]) {
    sum.iter_mut().zip(term).for_each(|(sum, term)| *sum += factor * term);
}

/// The factor `L` of `A = LLᵀ`, with the inverse of its diagonal in place of the diagonal.
#[derive(Debug, Clone)]
pub(crate) struct Cholesky {
    size: usize,
    lower: Vec<f64>,
}

impl Cholesky {
    pub(crate) fn identity(size: usize) -> Self {
        Self { size, lower: identity(size) }
    }

    /// `None` if `matrix` is not positive definite.
    pub(crate) fn of(matrix: &[f64]) -> Option<Self> {
        let mut factor = Self::identity(matrix.len().isqrt());
        factor.factor(matrix).then_some(factor)
    }

    /// Reads the lower triangle of `matrix`, and returns whether it is positive definite.
    #[inline]
    pub(crate) fn factor(&mut self, matrix: &[f64]) -> bool {
        let (size, lower) = (self.size, &mut self.lower);
        for row in 0..size {
            for column in 0..=row {
                let known = dot(&lower[row * size..][..column], &lower[column * size..][..column]);
                let rest = matrix[row * size + column] - known;
                if column < row {
                    lower[row * size + column] = rest * lower[column * size + column];
                } else if rest > 0.0 {
                    lower[row * size + row] = 1.0 / rest.sqrt();
                } else {
                    return false;
                }
            }
        }
        true
    }

    /// Multiplies `vector` by `L⁻¹`.
    #[inline]
    pub(crate) fn whiten(&self, vector: &mut [f64]) {
        for (index, row) in self.lower.chunks_exact(self.size).enumerate() {
            vector[index] = (vector[index] - dot(&row[..index], vector)) * row[index];
        }
    }

    /// Multiplies `vector` by `A⁻¹`.
    #[inline]
    pub(crate) fn solve(&self, vector: &mut [f64]) {
        self.whiten(vector);
        for index in (0..self.size).rev() {
            let row = &self.lower[index * self.size..][..=index];
            let value = vector[index] * row[index];
            vector[index] = value;
            add_scaled(&mut vector[..index], -value, row);
        }
    }
}

pub(crate) fn identity(size: usize) -> Vec<f64> {
    (0..size * size).map(|index| f64::from(index % (size + 1) == 0)).collect()
}

/// The inverse of a square matrix, by Gauss–Jordan elimination with row pivots.
pub(crate) fn inverse(mut matrix: Vec<f64>) -> Vec<f64> {
    let size = matrix.len().isqrt();
    let mut inverse = identity(size);
    for step in 0..size {
        let height = |row: usize| matrix[row * size + step].abs();
        let pivot = (step..size).fold(step, |best, row| if height(row) > height(best) { row } else { best });
        let factor = 1.0 / matrix[pivot * size + step];
        for side in [&mut matrix, &mut inverse] {
            for column in 0..size {
                side.swap(step * size + column, pivot * size + column);
                side[step * size + column] *= factor;
            }
        }
        for row in (0..size).filter(|&row| row != step) {
            let factor = matrix[row * size + step];
            for side in [&mut matrix, &mut inverse] {
                (0..size).for_each(|column| side[row * size + column] -= factor * side[step * size + column]);
            }
        }
    }
    inverse
}

/// The squared length of `vector`.
pub(crate) fn square(vector: &[f64]) -> f64 {
    dot(vector, vector)
}
