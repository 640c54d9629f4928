use crate::{Architecture, Kernels, Matrix, Precision, Weights};
use burn_tensor::{DType, Tensor, TensorData, backend::Backend};
use rayon::prelude::*;

/// A device failed: it was lost, or ran out of memory.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("the device failed: {0}")]
pub struct DeviceError(pub String);

/// Where tensors live, and in which number format.
#[derive(Debug, Clone)]
pub struct Placement<B: Backend> {
    /// The device.
    pub device: B::Device,
    /// The number format.
    pub precision: Precision,
}

impl<B: Kernels> Placement<B> {
    /// The back end's default device.
    pub fn new(precision: Precision) -> Self {
        Self { device: B::Device::default(), precision }
    }

    /// Copies row-major `values` to the device.
    pub fn upload(&self, values: &[f64], columns: usize) -> Matrix<B> {
        let shape = [values.len() / columns, columns];
        // Without the explicit type, Burn would convert to the device's default.
        let (data, dtype) = match self.precision {
            Precision::F32 => {
                (TensorData::new(values.iter().map(|&x| x as f32).collect(), shape), DType::F32)
            }
            Precision::F64 => (TensorData::new(values.to_vec(), shape), DType::F64),
        };
        Tensor::from_data(data, (&self.device, dtype))
    }

    /// How many tiles can be worked on at once.
    pub fn threads(&self) -> usize {
        if B::THREADED { rayon::current_num_threads() } else { 1 }
    }

    /// Does `work` on each of `parts`, in parallel where the back end gains by it.
    pub fn map<T: Sync, R: Send>(&self, parts: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
        if B::THREADED && parts.len() > 1 {
            parts.par_iter().map(&work).collect()
        } else {
            parts.iter().map(work).collect()
        }
    }
}

/// Copies a matrix from its device, row by row. WebGPU can only do this asynchronously.
pub async fn download<B: Backend>(matrix: Matrix<B>) -> Result<Vec<f64>, DeviceError> {
    let data = matrix.into_data_async().await.map_err(|error| DeviceError(error.to_string()))?;
    let values = match data.dtype {
        DType::F64 => data.into_vec(),
        _ => data.as_slice::<f32>().map(|values| values.iter().map(|&x| x.into()).collect()),
    };
    values.map_err(|error| DeviceError(error.to_string()))
}

/// A network on a device.
#[derive(Debug, Clone)]
pub struct Network<B: Backend> {
    /// The shape.
    pub architecture: Architecture,
    /// Where the tensors are.
    pub placement: Placement<B>,
    /// The tensors of [`Architecture::shapes`].
    pub tensors: Vec<Matrix<B>>,
}

impl<B: Kernels> Network<B> {
    /// Copies `weights` to a device.
    pub fn new(weights: &Weights, placement: &Placement<B>) -> Self {
        let tensors =
            weights.tensors().map(|([_, columns], values)| placement.upload(values, columns)).collect();
        Self { architecture: weights.architecture.clone(), placement: placement.clone(), tensors }
    }

    /// Copies the weights back.
    pub async fn weights(&self) -> Result<Weights, DeviceError> {
        let values = Self::flatten(&self.tensors).await?;
        Ok(Weights { architecture: self.architecture.clone(), precision: self.placement.precision, values })
    }

    /// Reads tensors, such as a gradient, back as one vector in a single transfer.
    pub async fn flatten(tensors: &[Matrix<B>]) -> Result<Vec<f64>, DeviceError> {
        let rows = tensors.iter().map(|tensor| tensor.clone().reshape([1, -1])).collect();
        download(Tensor::cat(rows, 1)).await
    }

    /// The weight and the bias of each tanh layer.
    pub fn layers(&self) -> &[[Matrix<B>; 2]] {
        self.tensors.as_chunks().0
    }

    /// The output weights, as one row.
    pub fn output(&self) -> &Matrix<B> {
        &self.tensors[self.tensors.len() - 1]
    }
}
