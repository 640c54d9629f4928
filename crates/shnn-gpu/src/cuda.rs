//! CUDA needs three things at run time, and its libraries panic without any of them.

use crate::fused::GpuBackend;
use crate::gpu::{Adapter, Handle, Missing};
use cubecl::cuda::{CudaDevice, CudaRuntime, install::cuda_path};
use cudarc::driver::{CudaContext, result::device};

impl GpuBackend for burn_cuda::Cuda {
    type Runtime = CudaRuntime;

    /// CUDA reports its faults from the read itself.
    fn fault(_: &CudaDevice) -> Option<String> {
        None
    }
}

/// The first CUDA device. `CUDA_VISIBLE_DEVICES` chooses which that is.
pub(crate) fn find() -> Result<Adapter, Missing> {
    #[allow(unsafe_code, reason = "these only load NVIDIA's libraries, as using CUDA would")]
    let (has_driver, has_nvrtc) =
        unsafe { (cudarc::driver::sys::is_culib_present(), cudarc::nvrtc::sys::is_culib_present()) };
    let has_headers = cuda_path().is_some_and(|toolkit| toolkit.join("include/cuda_runtime.h").exists());
    check_parts(has_driver, has_nvrtc, has_headers)?;
    let name = CudaContext::device_count().and_then(|_| device::get(0)).and_then(device::get_name);
    let name = name.map_err(|error| {
        Missing(format!("the NVIDIA driver finds no device ({:?}). Check nvidia-smi", error.0))
    })?;
    Ok(Adapter { api: "cuda", name, is_software: false, handle: Handle::Cuda })
}

fn check_parts(has_driver: bool, has_nvrtc: bool, has_headers: bool) -> Result<(), Missing> {
    let parts = [
        (has_driver, "the NVIDIA driver (libcuda)"),
        (has_nvrtc, "NVRTC (libnvrtc, on the library path)"),
        (has_headers, "the toolkit's headers (under CUDA_PATH)"),
    ];
    let absent: Vec<_> =
        parts.into_iter().filter(|(is_present, _)| !is_present).map(|(_, name)| name).collect();
    let other = if has_driver { "--device vulkan, which needs only the driver" } else { "another device" };
    if absent.is_empty() {
        Ok(())
    } else {
        Err(Missing(format!("CUDA lacks {}. Install that, or use {other}", absent.join(" and "))))
    }
}

#[cfg(test)]
mod tests {
    use super::check_parts;

    #[test]
    fn the_message_names_exactly_the_missing_parts() {
        assert_eq!(check_parts(true, true, true), Ok(()));
        for parts in 0..7 {
            let [driver, nvrtc, headers] = [1, 2, 4].map(|bit| parts & bit != 0);
            let message = check_parts(driver, nvrtc, headers).unwrap_err().0;
            assert_eq!(
                ["NVIDIA driver", "NVRTC", "headers"].map(|name| !message.contains(name)),
                [driver, nvrtc, headers]
            );
        }
    }
}
