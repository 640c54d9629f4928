use burn_tensor::{Tensor, backend::Backend};

/// Every tensor here has two dimensions; a vector is one row.
pub type Matrix<B> = Tensor<B, 2>;

/// A factor times the element-wise product of two matrices.
pub type Product<'a, B> = (f64, &'a Matrix<B>, &'a Matrix<B>);

/// The derivative by one weight tensor for each row of a batch, in factored form.
///
/// Summing over the rows gives a gradient; keeping them apart gives a Jacobian.
#[derive(Debug, Clone)]
pub enum Factors<B: Backend> {
    /// Row `r` of the derivative is the sum over both pairs of `left[r] ⊗ right[r]`.
    Outer([(Matrix<B>, Matrix<B>); 2]),
    /// The derivative itself.
    Plain(Matrix<B>),
}

/// The steps that the network's mathematics is made of.
///
/// Each is defined here by plain tensor operations, so `impl Kernels for B {}` is correct for any
/// Burn back end. A back end becomes fast by fusing them.
pub trait Kernels: Backend {
    /// Whether tiles are spread over the processor's threads.
    const THREADED: bool = false;

    /// How many rows of `width` numbers one tile should hold.
    fn tile_rows(_device: &Self::Device, width: usize) -> usize {
        // 64 MiB of f32, half of the smallest binding that WebGPU guarantees.
        ((16 << 20) / width).max(1)
    }

    /// `lhs · rhs`.
    fn product(lhs: Matrix<Self>, rhs: Matrix<Self>) -> Matrix<Self> {
        lhs.matmul(rhs)
    }

    /// `sum + lhs · rhs`.
    fn add_product(sum: Option<Matrix<Self>>, lhs: Matrix<Self>, rhs: Matrix<Self>) -> Matrix<Self> {
        add(sum, Self::product(lhs, rhs))
    }

    /// `sum + rowsᵀ · rows`. Only the upper triangle need be right.
    fn add_gram(sum: Option<Matrix<Self>>, rows: Matrix<Self>) -> Matrix<Self> {
        Self::add_product(sum, rows.clone().transpose(), rows)
    }

    /// `sum` plus the sum of the rows of `x`.
    fn add_rows(sum: Option<Matrix<Self>>, x: Matrix<Self>) -> Matrix<Self> {
        add(sum, x.sum_dim(0))
    }

    /// `tanh(x · weightᵀ + bias)`.
    fn layer(x: Matrix<Self>, weight: &Matrix<Self>, bias: &Matrix<Self>) -> Matrix<Self> {
        (Self::product(x, weight.clone().transpose()) + bias.clone()).tanh()
    }

    /// `x ⊙ (1 − a²)`: times the slope of tanh where it has the value `a`. `x` may be one row.
    fn times_slope(x: Matrix<Self>, a: &Matrix<Self>) -> Matrix<Self> {
        x * (a.clone() * a.clone()).neg().add_scalar(1.0)
    }

    /// `upstream ⊙ (1 − a²) − 2 a ⊙ delta ⊙ tangent`: the step that holds tanh's second derivative.
    fn second_order(
        upstream: Option<Matrix<Self>>,
        a: &Matrix<Self>,
        delta: &Matrix<Self>,
        tangent: Matrix<Self>,
    ) -> Matrix<Self> {
        let curvature = (tangent * a.clone() * delta.clone()).mul_scalar(-2.0);
        add(upstream.map(|upstream| Self::times_slope(upstream, a)), curvature)
    }

    /// The sum of one or more element-wise products: a coefficient of a product of series.
    fn sum_of_products(terms: &[Product<Self>]) -> Matrix<Self> {
        let product = |&(factor, x, y): &Product<Self>| (x.clone() * y.clone()).mul_scalar(factor);
        terms[1..].iter().fold(product(&terms[0]), |sum, term| sum + product(term))
    }

    /// Multiplies the factors out: one row for each row of theirs, one column for each weight.
    fn jacobian(factors: &[Factors<Self>]) -> Matrix<Self> {
        let outer = |(left, right): &(Matrix<Self>, Matrix<Self>)| -> Matrix<Self> {
            (left.clone().unsqueeze_dim::<3>(2) * right.clone().unsqueeze_dim::<3>(1)).flatten(1, 2)
        };
        let blocks = factors.iter().map(|factors| match factors {
            Factors::Outer([first, second]) => outer(first) + outer(second),
            Factors::Plain(block) => block.clone(),
        });
        Tensor::cat(blocks.collect(), 1)
    }
}

fn add<B: Backend>(sum: Option<Matrix<B>>, term: Matrix<B>) -> Matrix<B> {
    match sum {
        Some(sum) => sum + term,
        None => term,
    }
}

impl<B: Kernels> Factors<B> {
    /// `sum` plus the derivative summed over the rows.
    pub fn add_to(self, sum: Option<Matrix<B>>) -> Matrix<B> {
        match self {
            Self::Outer([first, second]) => {
                let sum = B::add_product(sum, first.0.transpose(), first.1);
                B::add_product(Some(sum), second.0.transpose(), second.1)
            }
            Self::Plain(block) => B::add_rows(sum, block),
        }
    }
}
