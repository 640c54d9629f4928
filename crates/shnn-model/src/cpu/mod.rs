//! The kernels of Burn's CPU back end.

mod loops;
mod real;

use crate::{Factors, Kernels, Matrix, Product};
use burn_flex::{Flex, FlexDevice, FlexTensor};
use burn_tensor::{DType, Tensor, TensorData, TensorPrimitive};
use faer::linalg::matmul::{self, triangular::BlockStructure};
use faer::{Accum, MatMut, MatRef, Par};
use real::Real;

/// The CPU, on Burn's Flex back end. The precision is chosen at run time, by [`crate::Placement`].
#[derive(Debug, Clone)]
pub struct Cpu;

/// Calls `function::<f32>` or `function::<f64>`, according to a matrix's number format.
macro_rules! by_precision {
    ($matrix:expr, $function:ident($($argument:expr),*)) => {
        wrap(match $matrix.dtype() {
            DType::F64 => $function::<f64>($($argument),*),
            _ => $function::<f32>($($argument),*),
        })
    };
}

impl Kernels for Cpu {
    type Backend = Flex;

    const THREADED: bool = true;

    /// Tall enough for matrix products to reach their speed, small enough to stay in cache.
    fn tile_rows(_device: &FlexDevice, width: usize) -> usize {
        (32_000 / width).clamp(256, 1024)
    }

    // Burn's own versions of these two handle every number format, which the page would download.
    fn upload(data: TensorData, _device: &FlexDevice) -> Matrix<Self> {
        wrap(FlexTensor::from_data(data))
    }

    fn stacked(x: Matrix<Self>, copies: usize) -> Matrix<Self> {
        by_precision!(x, stacked(&dense(x), copies))
    }

    fn product(lhs: Matrix<Self>, rhs: Matrix<Self>) -> Matrix<Self> {
        Self::add_product(None, lhs, rhs)
    }

    fn add_product(sum: Option<Matrix<Self>>, lhs: Matrix<Self>, rhs: Matrix<Self>) -> Matrix<Self> {
        by_precision!(lhs, add_product(sum.map(dense), &raw(lhs), &raw(rhs)))
    }

    fn add_gram(sum: Option<Matrix<Self>>, rows: Matrix<Self>) -> Matrix<Self> {
        by_precision!(rows, add_gram(sum.map(dense), &raw(rows)))
    }

    fn add_rows(sum: Option<Matrix<Self>>, x: Matrix<Self>) -> Matrix<Self> {
        by_precision!(x, add_rows(sum.map(dense), &dense(x)))
    }

    fn layer(x: Matrix<Self>, weight: &Matrix<Self>, bias: &Matrix<Self>) -> Matrix<Self> {
        by_precision!(x, layer(&raw(x), &raw(weight.clone().transpose()), &dense(bias.clone())))
    }

    fn times_slope(x: Matrix<Self>, a: &Matrix<Self>) -> Matrix<Self> {
        by_precision!(x, times_slope(dense(x), &dense(a.clone())))
    }

    fn second_order(
        upstream: Option<Matrix<Self>>,
        a: &Matrix<Self>,
        delta: &Matrix<Self>,
        tangent: Matrix<Self>,
    ) -> Matrix<Self> {
        by_precision!(
            a,
            second_order(upstream.map(dense), &dense(a.clone()), &dense(delta.clone()), dense(tangent))
        )
    }

    fn sum_of_products(terms: &[Product<Self>]) -> Matrix<Self> {
        by_precision!(terms[0].1, sum_of_products(terms))
    }

    fn jacobian(factors: &[Factors<Self>]) -> Matrix<Self> {
        let (Factors::Outer([(first, _), _]) | Factors::Plain(first)) = &factors[0];
        by_precision!(first, jacobian(factors, first.dims()[0]))
    }
}

fn raw(matrix: Matrix<Cpu>) -> FlexTensor {
    matrix.into_primitive().tensor()
}

/// The tensor with its storage in row-major order. No copy is made if it already is.
fn dense(matrix: Matrix<Cpu>) -> FlexTensor {
    raw(matrix).to_contiguous()
}

fn wrap(tensor: FlexTensor) -> Matrix<Cpu> {
    Tensor::from_primitive(TensorPrimitive::Float(tensor))
}

fn dims(tensor: &FlexTensor) -> [usize; 2] {
    tensor.layout().shape().dims()
}

fn tensor<T: Real>(values: Vec<T>, shape: [usize; 2]) -> FlexTensor {
    FlexTensor::from_data(TensorData::new(values, shape))
}

fn zeros<T: Real>(shape: [usize; 2]) -> FlexTensor {
    tensor(bytemuck::zeroed_vec::<T>(shape[0] * shape[1]), shape)
}

fn stacked<T: Real>(x: &FlexTensor, copies: usize) -> FlexTensor {
    tensor(x.storage::<T>().repeat(copies), [copies * dims(x)[0], dims(x)[1]])
}

/// A row-major or transposed tensor, as faer sees it.
fn view<T: Real>(tensor: &FlexTensor) -> MatRef<'_, T> {
    let ([rows, columns], strides) = (dims(tensor), tensor.layout().strides());
    let values = &tensor.storage()[tensor.layout().start_offset()..];
    if strides[1] == 1 {
        MatRef::from_row_major_slice_with_stride(values, rows, columns, strides[0] as usize)
    } else {
        assert_eq!(strides[0], 1, "a matrix is neither row-major nor transposed");
        MatRef::from_column_major_slice_with_stride(values, rows, columns, strides[1] as usize)
    }
}

fn view_mut<T: Real>(tensor: &mut FlexTensor) -> MatMut<'_, T> {
    let [rows, columns] = dims(tensor);
    MatMut::from_row_major_slice_mut(tensor.storage_mut(), rows, columns)
}

fn add_product<T: Real>(sum: Option<FlexTensor>, lhs: &FlexTensor, rhs: &FlexTensor) -> FlexTensor {
    let accumulate = if sum.is_some() { Accum::Add } else { Accum::Replace };
    let mut sum = sum.unwrap_or_else(|| zeros::<T>([dims(lhs)[0], dims(rhs)[1]]));
    matmul::matmul(view_mut::<T>(&mut sum), accumulate, view::<T>(lhs), view::<T>(rhs), T::ONE, Par::Seq);
    sum
}

fn add_gram<T: Real>(sum: Option<FlexTensor>, rows: &FlexTensor) -> FlexTensor {
    let mut sum = sum.unwrap_or_else(|| zeros::<T>([dims(rows)[1]; 2]));
    let (rows, whole) = (view::<T>(rows), BlockStructure::Rectangular);
    let (upper, threads) = (BlockStructure::TriangularUpper, faer::get_global_parallelism());
    let target = view_mut::<T>(&mut sum);
    matmul::triangular::matmul(
        target,
        upper,
        Accum::Add,
        rows.transpose(),
        whole,
        rows,
        whole,
        T::ONE,
        threads,
    );
    sum
}

fn add_rows<T: Real>(sum: Option<FlexTensor>, x: &FlexTensor) -> FlexTensor {
    let mut sum = sum.unwrap_or_else(|| zeros::<T>([1, dims(x)[1]]));
    loops::add_rows::<T>(sum.storage_mut(), x.storage());
    sum
}

fn layer<T: Real>(x: &FlexTensor, weight: &FlexTensor, bias: &FlexTensor) -> FlexTensor {
    let mut z = add_product::<T>(Some(stacked::<T>(bias, dims(x)[0])), x, weight);
    loops::tanh::<T>(z.storage_mut());
    z
}

fn times_slope<T: Real>(mut x: FlexTensor, a: &FlexTensor) -> FlexTensor {
    if dims(&x) != dims(a) {
        x = stacked::<T>(&x, dims(a)[0]);
    }
    loops::times_slope::<T>(x.storage_mut(), a.storage());
    x
}

fn second_order<T: Real>(
    upstream: Option<FlexTensor>,
    a: &FlexTensor,
    delta: &FlexTensor,
    mut tangent: FlexTensor,
) -> FlexTensor {
    let upstream = upstream.as_ref().map(FlexTensor::storage::<T>);
    loops::second_order(tangent.storage_mut(), upstream, a.storage(), delta.storage());
    tangent
}

fn sum_of_products<T: Real>(terms: &[Product<Cpu>]) -> FlexTensor {
    let tensors: Vec<_> =
        terms.iter().map(|&(factor, x, y)| (factor, dense(x.clone()), dense(y.clone()))).collect();
    let slices: Vec<_> =
        tensors.iter().map(|(factor, x, y)| (T::of(*factor), x.storage(), y.storage())).collect();
    tensor(loops::sum_of_products(&slices), terms[0].1.dims())
}

fn jacobian<T: Real>(factors: &[Factors<Cpu>], rows: usize) -> FlexTensor {
    let tensors: Vec<Vec<_>> = (factors.iter())
        .map(|factors| match factors {
            Factors::Outer(pairs) => {
                pairs.iter().flat_map(|(l, r)| [l, r]).map(|m| dense(m.clone())).collect()
            }
            Factors::Plain(block) => vec![dense(block.clone())],
        })
        .collect();
    let blocks: Vec<Vec<&[T]>> =
        tensors.iter().map(|block| block.iter().map(FlexTensor::storage).collect()).collect();
    let values = loops::jacobian(&blocks, rows);
    let columns = values.len() / rows;
    tensor(values, [rows, columns])
}
