use crate::{Architecture, Device, Kernels, Matrix, Precision, Weights};
use burn_tensor::{DType, TensorData, Transaction};
use shnn_dynamics::threads;

/// A device failed: it was lost, or ran out of memory.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("the device failed: {0}")]
pub struct DeviceError(pub String);

impl DeviceError {
    /// For a failure that the device's library reports only by a panic.
    pub fn unresponsive() -> Self {
        Self("it was lost, or ran out of memory".into())
    }
}

/// Where tensors live, and in which number format.
#[derive(Debug, Clone)]
pub struct Placement<B: Kernels> {
    /// The device.
    pub device: Device<B>,
    /// The number format.
    pub precision: Precision,
    /// A limit on the rows of a tile, besides the back end's own.
    pub most_rows: usize,
}

impl<B: Kernels> Placement<B> {
    /// The back end's default device.
    pub fn new(precision: Precision) -> Self {
        Self { device: Device::<B>::default(), precision, most_rows: usize::MAX }
    }

    /// How many rows of `width` numbers one tile holds.
    pub fn tile_rows(&self, width: usize) -> usize {
        B::tile_rows(&self.device, width).min(self.most_rows)
    }

    /// Copies matrices from the device into one vector, in one round trip. WebGPU can only do
    /// this asynchronously.
    pub async fn download(
        &self,
        matrices: impl IntoIterator<Item = Matrix<B>>,
    ) -> Result<Vec<f64>, DeviceError> {
        B::check(&self.device)?;
        let parts =
            matrices.into_iter().fold(Transaction::default(), Transaction::register).execute_async().await;
        B::check(&self.device)?;
        let mut values = Vec::new();
        for part in parts.map_err(|error| DeviceError(error.to_string()))? {
            let copied = match part.dtype {
                DType::F64 => part.as_slice().map(|part| values.extend_from_slice(part)),
                _ => part.as_slice::<f32>().map(|part| values.extend(part.iter().map(|&x| f64::from(x)))),
            };
            copied.map_err(|error| DeviceError(error.to_string()))?;
        }
        Ok(values)
    }

    /// Copies row-major `values` to the device.
    pub fn upload(&self, values: &[f64], columns: usize) -> Matrix<B> {
        let shape = [values.len() / columns, columns];
        let data = match self.precision {
            Precision::F32 => TensorData::new(values.iter().map(|&x| x as f32).collect(), shape),
            Precision::F64 => TensorData::new(values.to_vec(), shape),
        };
        B::upload(data, &self.device)
    }

    /// How many tiles can be worked on at once.
    pub fn threads(&self) -> usize {
        if B::THREADED { threads::count() } else { 1 }
    }

    /// Does `work` on each of `parts`, in parallel where the back end gains by it.
    pub fn map<T: Sync, R: Send>(&self, parts: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
        if B::THREADED { threads::map(parts.iter(), work) } else { parts.iter().map(work).collect() }
    }
}

/// A network on a device.
#[derive(Debug, Clone)]
pub struct Network<B: Kernels> {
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
        let values = self.placement.download(self.tensors.clone()).await?;
        Ok(Weights { architecture: self.architecture.clone(), precision: self.placement.precision, values })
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
