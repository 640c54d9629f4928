//! Which device does a job.

use crate::{Error, Model, States};
use serde::{Deserialize, Serialize};
use shnn_dynamics::Evaluation;
use shnn_model::{Cpu, DeviceError, Placement, Precision, Weights};
use shnn_train::{Algorithm, Engine, Plan};
use std::rc::Rc;

#[cfg(feature = "gpu")]
pub use shnn_gpu::Gpu;

/// A started GPU, of which this build can have none.
#[cfg(not(feature = "gpu"))]
#[derive(Clone)]
pub enum Gpu {}

/// The operations a second of one thread in the network's products, roughly.
const THREAD_SPEED: f64 = if cfg!(target_arch = "wasm32") { 1.5e10 } else { 1e11 };
/// A job that the CPU does in fewer seconds should not wait for a GPU to start and compile.
const SHORTEST_GPU_JOB: f64 = 8.0;
/// An epoch that the CPU does in fewer seconds would be all launches on a GPU.
const SHORTEST_GPU_EPOCH: f64 = 2e-3;
/// Below this many weights, `lm` spends most of its time outside the products.
const FEWEST_GPU_LM_WEIGHTS: usize = 4_000;

/// Where to compute.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Device {
    /// A real GPU if the job is large enough to gain, and else the CPU.
    #[default]
    Auto,
    /// The processor.
    Cpu,
    /// Whichever of Vulkan, Metal, DirectX and WebGPU there is.
    #[serde(alias = "webgpu")]
    Gpu,
    /// Vulkan.
    Vulkan,
    /// CUDA.
    Cuda,
}

#[cfg(feature = "gpu")]
impl Device {
    /// The GPU that this choice means, if any. The automatic choice is never a software adapter.
    pub async fn find(self) -> Result<Option<shnn_gpu::Adapter>, Error> {
        use shnn_gpu::{Adapter, Api};
        let api = match self {
            Self::Cpu => return Ok(None),
            Self::Auto => {
                let found = match Adapter::find(Api::Cuda).await {
                    Ok(cuda) => cuda,
                    Err(_) => Adapter::find(Api::Any).await.unwrap_or_default(),
                };
                return Ok(found.into_iter().find(|adapter| !adapter.is_software));
            }
            Self::Gpu => Api::Any,
            Self::Vulkan => Api::Vulkan,
            Self::Cuda => Api::Cuda,
        };
        Ok(Adapter::find(api).await.map_err(|missing| Error::NoDevice(missing.0))?.into_iter().next())
    }

    /// Starts that GPU if it `is_wanted`. One that was named must exist either way.
    pub async fn open_if(self, is_wanted: bool) -> Result<Option<Gpu>, Error> {
        if self == Self::Auto && !is_wanted {
            return Ok(None);
        }
        let Some(adapter) = self.find().await?.filter(|_| is_wanted) else { return Ok(None) };
        match adapter.open().await {
            Err(missing) if self != Self::Auto => Err(Error::NoDevice(missing.0)),
            opened => Ok(opened.ok()),
        }
    }
}

#[cfg(not(feature = "gpu"))]
impl Device {
    /// This build has no GPU to start, so naming one is an error.
    pub async fn open_if(self, _is_wanted: bool) -> Result<Option<Gpu>, Error> {
        match self {
            Self::Auto | Self::Cpu => Ok(None),
            _ => Err(Error::NoDevice(
                "this build has no GPU back end. Build it with the default features, or use the CPU".into(),
            )),
        }
    }
}

pub(crate) fn engine(gpu: &Gpu) -> Rc<dyn Engine> {
    #[cfg(feature = "gpu")]
    return gpu.engine();
    #[cfg(not(feature = "gpu"))]
    match *gpu {}
}

#[cfg_attr(not(feature = "gpu"), allow(unused_variables, reason = "there can be no GPU to give them to"))]
pub(crate) async fn terms(
    gpu: &Gpu,
    model: &Model,
    states: &States,
    order: usize,
) -> Result<Vec<Evaluation>, DeviceError> {
    #[cfg(feature = "gpu")]
    return gpu.terms(model, states, order).await;
    #[cfg(not(feature = "gpu"))]
    match *gpu {}
}

fn cpu_seconds(operations: f64) -> f64 {
    operations / (THREAD_SPEED * Placement::<Cpu>::new(Precision::F32).threads() as f64)
}

pub(crate) fn training_gains(plan: &Plan, pairs: usize, time_limit: Option<f64>) -> bool {
    let weights = plan.architecture.parameter_count();
    let gradient = cpu_seconds(12.0 * weights as f64 * pairs as f64);
    let (epoch, epochs) = match plan.algorithm {
        Algorithm::AdamW(settings) => (gradient, settings.epochs),
        Algorithm::Lm { epochs, .. } if weights >= FEWEST_GPU_LM_WEIGHTS => {
            (cpu_seconds(4.0 * (weights as f64).powi(3)), epochs.unwrap_or(50))
        }
        _ => return false,
    };
    plan.suits_gpu()
        && epoch > SHORTEST_GPU_EPOCH
        && (epoch * epochs as f64).min(time_limit.unwrap_or(f64::MAX)) > SHORTEST_GPU_JOB
}

pub(crate) fn evaluation_gains(weights: &Weights, states: usize, order: usize) -> bool {
    // Two products each way for each coefficient of each step, at half speed in f64.
    let passes = (order * order).div_ceil(2) as f64;
    cpu_seconds(8.0 * weights.values.len() as f64 * passes * states as f64) > SHORTEST_GPU_JOB
}
