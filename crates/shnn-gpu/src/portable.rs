//! Devices that wgpu reaches.

use crate::fused::GpuBackend;
use crate::gpu::{Adapter, Api, Gpu, Handle, Missing};
use burn_wgpu::{Wgpu, WgpuDevice, WgpuRuntime, WgpuSetup};
use std::sync::{Arc, Mutex, PoisonError};
use wgpu::{Backend, Backends, DeviceType, Features};

/// The first fault of each device that has had one. wgpu reports them by callback, and a read
/// after one can succeed with stale numbers.
static FAULTS: Mutex<Vec<(WgpuDevice, String)>> = Mutex::new(Vec::new());

fn fault_of(device: &WgpuDevice) -> Option<String> {
    let faults = FAULTS.lock().unwrap_or_else(PoisonError::into_inner);
    faults.iter().find(|(faulty, _)| faulty == device).map(|(_, fault)| fault.clone())
}

fn note_fault(device: &WgpuDevice, fault: &str) {
    if fault_of(device).is_none() {
        let one_line = fault.split_whitespace().collect::<Vec<_>>().join(" ");
        FAULTS.lock().unwrap_or_else(PoisonError::into_inner).push((device.clone(), one_line));
    }
}

impl GpuBackend for Wgpu {
    type Runtime = WgpuRuntime;

    fn fault(device: &WgpuDevice) -> Option<String> {
        fault_of(device)
    }
}

pub(crate) async fn find(api: Api) -> Result<Vec<Adapter>, Missing> {
    let backends = if api == Api::Vulkan { Backends::VULKAN } else { Backends::PRIMARY };
    let missing = Missing(match api {
        _ if cfg!(target_arch = "wasm32") => "this browser offers no WebGPU adapter. Use the CPU, or a browser with WebGPU",
        Api::Vulkan => "no Vulkan device was found. Install the GPU's driver and the Vulkan loader (libvulkan1), or use --device cpu",
        _ => "no GPU was found through Vulkan, Metal or DirectX. Install the GPU's driver, or use --device cpu",
    }.into());
    if !wgpu::Instance::enabled_backend_features().intersects(backends) {
        return Err(missing);
    }
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        backends,
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    });
    let mut found = instance.enumerate_adapters(backends).await;
    found.sort_by_key(|adapter| match adapter.get_info().device_type {
        DeviceType::DiscreteGpu => 0,
        DeviceType::Cpu => 2,
        _ => 1,
    });
    let describe = |adapter: wgpu::Adapter| {
        let info = adapter.get_info();
        let api = match info.backend {
            Backend::Metal => "metal",
            Backend::Dx12 => "dx12",
            Backend::BrowserWebGpu => "webgpu",
            _ => "vulkan",
        };
        Adapter {
            api,
            is_software: info.device_type == DeviceType::Cpu,
            name: info.name,
            handle: Handle::Portable(instance.clone(), adapter),
        }
    };
    if found.is_empty() { Err(missing) } else { Ok(found.into_iter().map(describe).collect()) }
}

pub(crate) async fn open(
    found: &Adapter,
    instance: &wgpu::Instance,
    adapter: &wgpu::Adapter,
) -> Result<Gpu, Missing> {
    // CubeCL assumes that the device has whatever its adapter offers.
    let required_features =
        adapter.features() - Features::all_experimental_mask() - Features::MAPPABLE_PRIMARY_BUFFERS;
    let wanted =
        wgpu::DeviceDescriptor { required_features, required_limits: adapter.limits(), ..Default::default() };
    let refused =
        |error| Missing(format!("the {} device could not be started: {error}. Use the CPU", found.api));
    let (device, queue) = adapter.request_device(&wanted).await.map_err(refused)?;
    let backend = adapter.get_info().backend;
    let setup = WgpuSetup {
        instance: instance.clone(),
        adapter: adapter.clone(),
        device: device.clone(),
        queue,
        backend,
    };
    let id = burn_wgpu::init_device(setup, Default::default());
    let (lost, erring) = (id.clone(), id.clone());
    device.set_device_lost_callback(move |_, _| note_fault(&lost, "it was lost"));
    device.on_uncaptured_error(Arc::new(move |error| note_fault(&erring, &error.to_string())));
    Ok(Gpu::new::<Wgpu>(found, id, Some(device)))
}
