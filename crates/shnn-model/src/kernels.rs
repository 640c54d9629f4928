use crate::DeviceError;
use burn_tensor::{Tensor, TensorData, backend::Backend};
use std::{fmt::Debug, marker::PhantomData};

/// Every tensor here has two dimensions; a vector is one row.
pub type Matrix<B> = Tensor<<B as Kernels>::Backend, 2>;

/// A device of the back end that `B` works on.
pub type Device<B> = burn_tensor::Device<<B as Kernels>::Backend>;

/// A factor times the element-wise product of two matrices.
pub type Product<'a, B> = (f64, &'a Matrix<B>, &'a Matrix<B>);

/// The derivative by one weight tensor for each row of a batch, in factored form.
///
/// Summing over the rows gives a gradient; keeping them apart gives a Jacobian.
#[derive(Debug, Clone)]
pub enum Factors<B: Kernels> {
    /// Row `r` of the derivative is the sum over both pairs of `left[r] ⊗ right[r]`.
    Outer([(Matrix<B>, Matrix<B>); 2]),
    /// The derivative itself.
    Plain(Matrix<B>),
}

/// The steps that the network's mathematics is made of.
///
/// Each is defined here by plain tensor operations, which [`Plain`] runs on any Burn back end. A
/// back end becomes fast through a type that fuses them.
pub trait Kernels: Clone + Debug + Send + Sync + 'static {
    /// The Burn back end that holds the tensors.
    type Backend: Backend;

    /// Whether tiles are spread over the processor's threads.
    const THREADED: bool = false;

    /// How many rows of `width` numbers one tile should hold.
    fn tile_rows(_device: &Device<Self>, width: usize) -> usize {
        // 32 MiB of f32: a quarter of the smallest binding that WebGPU guarantees.
        ((8 << 20) / width).max(1)
    }

    /// Whether what was last read from `device` can be trusted.
    fn check(_device: &Device<Self>) -> Result<(), DeviceError> {
        Ok(())
    }

    /// Copies `data` to `device`, in the number format that they have.
    fn upload(data: TensorData, device: &Device<Self>) -> Matrix<Self> {
        // Without the explicit type, Burn would convert to the device's default.
        let dtype = data.dtype;
        Tensor::from_data(data, (device, dtype))
    }

    /// `copies` of `x`, one below the other.
    fn stacked(x: Matrix<Self>, copies: usize) -> Matrix<Self> {
        Tensor::cat(vec![x; copies], 0)
    }

    /// `lhs · rhs`.
    fn product(lhs: Matrix<Self>, rhs: Matrix<Self>) -> Matrix<Self> {
        lhs.matmul(rhs)
    }

    /// `sum + lhs · rhs`.
    fn add_product(sum: Option<Matrix<Self>>, lhs: Matrix<Self>, rhs: Matrix<Self>) -> Matrix<Self> {
        add(sum, Self::product(lhs, rhs))
    }

    /// `factor · (lhs · rhs) ⊙ by`.
    fn product_times(factor: f64, lhs: Matrix<Self>, rhs: Matrix<Self>, by: &Matrix<Self>) -> Matrix<Self> {
        Self::sum_of_products(&[(factor, &Self::product(lhs, rhs), by)])
    }

    /// `(lhs · rhs) ⊙ (1 − a²)`.
    fn product_times_slope(lhs: Matrix<Self>, rhs: Matrix<Self>, a: &Matrix<Self>) -> Matrix<Self> {
        Self::times_slope(Self::product(lhs, rhs), a)
    }

    /// `sum` plus `leftᵀ · right` of both pairs.
    fn add_outer(
        sum: Option<Matrix<Self>>,
        [first, second]: [(Matrix<Self>, Matrix<Self>); 2],
    ) -> Matrix<Self> {
        let sum = Self::add_product(sum, first.0.transpose(), first.1);
        Self::add_product(Some(sum), second.0.transpose(), second.1)
    }

    /// `sum + rowsᵀ · rows`. Only the upper triangle need be right.
    fn add_gram(sum: Option<Matrix<Self>>, rows: Matrix<Self>) -> Matrix<Self> {
        Self::add_product(sum, rows.clone().transpose(), rows)
    }

    /// `sum` plus the sum of the rows of `x`.
    fn add_rows(sum: Option<Matrix<Self>>, x: Matrix<Self>) -> Matrix<Self> {
        add(sum, x.sum_dim(0))
    }

    /// `sum` plus the sum of the rows of `x ⊙ x`.
    fn add_squares(sum: Option<Matrix<Self>>, x: &Matrix<Self>) -> Matrix<Self> {
        Self::add_rows(sum, Self::sum_of_products(&[(1.0, x, x)]))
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

/// Any Burn back end, with nothing fused.
#[derive(Debug, Clone)]
pub struct Plain<B>(PhantomData<B>);

impl<B: Backend> Kernels for Plain<B> {
    type Backend = B;
}

fn add<B: Backend>(sum: Option<Tensor<B, 2>>, term: Tensor<B, 2>) -> Tensor<B, 2> {
    match sum {
        Some(sum) => sum + term,
        None => term,
    }
}

impl<B: Kernels> Factors<B> {
    /// `sum` plus the derivative summed over the rows.
    pub fn add_to(self, sum: Option<Matrix<B>>) -> Matrix<B> {
        match self {
            Self::Outer(pairs) => B::add_outer(sum, pairs),
            Self::Plain(block) => B::add_rows(sum, block),
        }
    }
}
