use crate::fused::{Fused, GpuBackend};
use crate::portable;
use futures_lite::FutureExt;
use shnn_analysis::Correction;
use shnn_dynamics::{Evaluation, States};
use shnn_model::{Device, DeviceError, Model, Placement, Precision};
use shnn_train::{BurnEngine, Engine};
use std::panic::AssertUnwindSafe;
use std::pin::Pin;
use std::rc::Rc;

/// A way to reach a GPU.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Api {
    /// Whichever wgpu finds: Vulkan, Metal, DirectX or, in a browser, WebGPU.
    Any,
    /// Vulkan alone.
    Vulkan,
    /// CUDA.
    Cuda,
}

/// What a device lacks, and how to get it.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Missing(pub String);

/// A device that was found, and not yet started.
#[derive(Debug, Clone)]
pub struct Adapter {
    /// `vulkan`, `metal`, `dx12`, `webgpu` or `cuda`.
    pub api: &'static str,
    /// The maker's name for it.
    pub name: String,
    /// Whether it is emulated on the processor, and so far slower than the CPU path.
    pub is_software: bool,
    pub(crate) handle: Handle,
}

#[derive(Debug, Clone)]
pub(crate) enum Handle {
    Portable(wgpu::Instance, wgpu::Adapter),
    #[cfg(feature = "cuda")]
    Cuda,
}

impl Adapter {
    /// The devices of `api`, best first. There is at least one.
    pub async fn find(api: Api) -> Result<Vec<Self>, Missing> {
        match api {
            Api::Any | Api::Vulkan => portable::find(api).await,
            #[cfg(feature = "cuda")]
            Api::Cuda => crate::cuda::find().map(|adapter| vec![adapter]),
            #[cfg(not(feature = "cuda"))]
            Api::Cuda => {
                Err(Missing("this build has no CUDA back end. Build it with the feature `cuda`".into()))
            }
        }
    }

    /// Starts the device.
    pub async fn open(&self) -> Result<Gpu, Missing> {
        match &self.handle {
            Handle::Portable(instance, adapter) => portable::open(self, instance, adapter).await,
            #[cfg(feature = "cuda")]
            Handle::Cuda => Ok(Gpu::new::<burn_cuda::Cuda>(self, Default::default(), None)),
        }
    }
}

type Terms = Pin<Box<dyn Future<Output = Result<Vec<Evaluation>, DeviceError>>>>;
type TermsOf = dyn Fn(&Model, &States, usize) -> Terms;

/// A device that has been started.
#[derive(Clone)]
pub struct Gpu {
    /// What it is.
    pub adapter: Adapter,
    engine: Rc<dyn Engine>,
    terms: Rc<TermsOf>,
    portable: Option<wgpu::Device>,
}

impl Gpu {
    pub(crate) fn new<B: GpuBackend>(
        adapter: &Adapter,
        device: Device<Fused<B>>,
        portable: Option<wgpu::Device>,
    ) -> Self {
        let placement = Placement::<Fused<B>> { device: device.clone(), ..Placement::new(Precision::F32) };
        let terms = move |model: &Model, states: &States, order| -> Terms {
            let (correction, states) = (Correction::placed(model, &placement), states.clone());
            Box::pin(async move { correction.terms_in_turn(&states, order).await })
        };
        Self {
            adapter: adapter.clone(),
            engine: BurnEngine::<Fused<B>>::device(adapter.api, device),
            terms: Rc::new(terms),
            portable,
        }
    }

    /// The solvers on this device.
    pub fn engine(&self) -> Rc<dyn Engine> {
        self.engine.clone()
    }

    /// The terms of [`Correction::terms`], in f32.
    pub async fn terms(
        &self,
        model: &Model,
        states: &States,
        order: usize,
    ) -> Result<Vec<Evaluation>, DeviceError> {
        let terms = async { (self.terms)(model, states, order).await };
        AssertUnwindSafe(terms).catch_unwind().await.unwrap_or_else(|_| Err(DeviceError::unresponsive()))
    }

    /// Gives the device up at once, as a driver's reset would. CUDA devices are left as they are.
    pub fn destroy(&self) {
        self.portable.iter().for_each(wgpu::Device::destroy);
    }
}

/// The GPU libraries panic when a device fails. shnn turns that into an error, so a program can
/// call this to keep their messages from its users. Other panics are reported as before.
pub fn keep_driver_panics_quiet() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        let file = panic.location().map_or("", |location| location.file());
        if !["cubecl", "wgpu-", "cudarc-"].iter().any(|library| file.contains(library)) {
            report(panic);
        }
    }));
}
