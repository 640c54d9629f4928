//! Each step of the network and of AdamW, as one or two kernels.

use crate::kernels::{self, Combine, Finish};
use burn_cubecl::{CubeRuntime, tensor::CubeTensor};
use burn_tensor::backend::{Backend, BackendTypes};
use burn_tensor::{Tensor, TensorPrimitive};
use cubecl::Runtime;
use shnn_model::{Device, DeviceError, Factors, Kernels, Matrix, Product};
use shnn_train::{AdamKernels, AdamStep, Moments};
use std::marker::PhantomData;

/// One of Burn's CubeCL back ends.
pub(crate) trait GpuBackend:
    Backend
    + BackendTypes<
        FloatTensorPrimitive = CubeTensor<Self::Runtime>,
        Device = <Self::Runtime as Runtime>::Device,
    >
{
    type Runtime: CubeRuntime;

    /// What has gone wrong on `device`, if anything.
    fn fault(device: &<Self::Runtime as Runtime>::Device) -> Option<String>;
}

#[derive(Debug, Clone)]
pub(crate) struct Fused<B>(PhantomData<B>);

fn raw<B: GpuBackend>(matrix: &Tensor<B, 2>) -> CubeTensor<B::Runtime> {
    matrix.clone().into_primitive().tensor()
}

fn wrap<B: GpuBackend>(tensor: CubeTensor<B::Runtime>) -> Tensor<B, 2> {
    Tensor::from_primitive(TensorPrimitive::Float(tensor))
}

fn product<B: GpuBackend>(
    lhs: &Tensor<B, 2>,
    rhs: &Tensor<B, 2>,
    finish: Finish,
    with: &Tensor<B, 2>,
    factor: f64,
) -> Tensor<B, 2> {
    wrap(kernels::product(&raw(lhs), &raw(rhs), finish, &raw(with), factor as f32))
}

/// Inputs that a step does not read may be any matrix.
fn combine<B: GpuBackend>(step: Combine, inputs: [&Tensor<B, 2>; 4], factor: f64) -> Tensor<B, 2> {
    wrap(kernels::combine(step, inputs.map(raw), factor as f32))
}

impl<B: GpuBackend> Kernels for Fused<B> {
    type Backend = B;

    fn tile_rows(device: &Device<Self>, width: usize) -> usize {
        let largest_binding = B::Runtime::client(device).properties().memory.max_page_size;
        // A quarter of a binding, and at most 32 MiB: a layer keeps five such matrices at once.
        ((largest_binding / 4).min(32 << 20) as usize / (size_of::<f32>() * width)).max(1)
    }

    fn check(device: &Device<Self>) -> Result<(), DeviceError> {
        kernels::count_check();
        B::fault(device).map_or(Ok(()), |fault| Err(DeviceError(fault)))
    }

    fn product(lhs: Matrix<Self>, rhs: Matrix<Self>) -> Matrix<Self> {
        product(&lhs, &rhs, Finish::Nothing, &lhs, 1.0)
    }

    fn add_product(sum: Option<Matrix<Self>>, lhs: Matrix<Self>, rhs: Matrix<Self>) -> Matrix<Self> {
        match sum {
            Some(sum) => product(&lhs, &rhs, Finish::Add, &sum, 1.0),
            None => Self::product(lhs, rhs),
        }
    }

    fn product_times(factor: f64, lhs: Matrix<Self>, rhs: Matrix<Self>, by: &Matrix<Self>) -> Matrix<Self> {
        product(&lhs, &rhs, Finish::Times, by, factor)
    }

    fn product_times_slope(lhs: Matrix<Self>, rhs: Matrix<Self>, a: &Matrix<Self>) -> Matrix<Self> {
        product(&lhs, &rhs, Finish::TimesSlope, a, 1.0)
    }

    fn add_outer(sum: Option<Matrix<Self>>, pairs: [(Matrix<Self>, Matrix<Self>); 2]) -> Matrix<Self> {
        let shape = [pairs[0].0.dims()[1], pairs[0].1.dims()[1]];
        let parts =
            kernels::partial_products(pairs.map(|(left, right)| [raw(&left.transpose()), raw(&right)]));
        wrap(kernels::sum_rows(&parts, false, sum.as_ref().map(raw), shape))
    }

    fn add_rows(sum: Option<Matrix<Self>>, x: Matrix<Self>) -> Matrix<Self> {
        wrap(kernels::sum_rows(&raw(&x), false, sum.as_ref().map(raw), [1, x.dims()[1]]))
    }

    fn add_squares(sum: Option<Matrix<Self>>, x: &Matrix<Self>) -> Matrix<Self> {
        wrap(kernels::sum_rows(&raw(x), true, sum.as_ref().map(raw), [1, x.dims()[1]]))
    }

    fn layer(x: Matrix<Self>, weight: &Matrix<Self>, bias: &Matrix<Self>) -> Matrix<Self> {
        product(&x, &weight.clone().transpose(), Finish::BiasTanh, bias, 1.0)
    }

    fn times_slope(x: Matrix<Self>, a: &Matrix<Self>) -> Matrix<Self> {
        combine(Combine::TimesSlope, [a, &x, a, a], 1.0)
    }

    fn second_order(
        upstream: Option<Matrix<Self>>,
        a: &Matrix<Self>,
        delta: &Matrix<Self>,
        tangent: Matrix<Self>,
    ) -> Matrix<Self> {
        match upstream {
            Some(upstream) => combine(Combine::SecondOrder, [a, delta, &tangent, &upstream], 1.0),
            None => combine(Combine::Curvature, [a, delta, &tangent, a], 1.0),
        }
    }

    fn sum_of_products(terms: &[Product<Self>]) -> Matrix<Self> {
        let (factor, x, y) = terms[0];
        let first = combine(Combine::Product, [x, y, x, x], factor);
        terms[1..]
            .iter()
            .fold(first, |sum, &(factor, x, y)| combine(Combine::AddProduct, [x, y, &sum, x], factor))
    }

    fn jacobian(factors: &[Factors<Self>]) -> Matrix<Self> {
        let blocks = factors.iter().map(|factors| match factors {
            Factors::Outer([first, second]) => {
                vec![raw(&first.0), raw(&first.1), raw(&second.0), raw(&second.1)]
            }
            Factors::Plain(block) => vec![raw(block)],
        });
        wrap(kernels::jacobian(&blocks.collect::<Vec<_>>()))
    }
}

impl<B: GpuBackend> AdamKernels for Fused<B> {
    fn update(
        weights: Matrix<Self>,
        gradient: Matrix<Self>,
        moments: Moments<Self>,
        step: AdamStep,
    ) -> (Matrix<Self>, Moments<Self>) {
        // The moments change in place: nothing else holds them.
        let (running, peak) = ([raw(&moments.mean), raw(&moments.square)], moments.peak.as_ref().map(raw));
        (wrap(kernels::adamw(&raw(&weights), &raw(&gradient), running, peak, step)), moments)
    }

    fn keep_better(kept: Vec<Matrix<Self>>, candidate: Vec<Matrix<Self>>) -> Vec<Matrix<Self>> {
        let [old_squares, new_squares] = [&kept, &candidate].map(|list| &list[list.len() - 1]);
        kept.iter()
            .zip(&candidate)
            .map(|(old, new)| combine(Combine::KeepBetter, [old, new, old_squares, new_squares], 1.0))
            .collect()
    }
}
