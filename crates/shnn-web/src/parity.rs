use crate::values::{Thrown, to_js};
use shnn::model::Precision;
use shnn::{Device, parity};
use wasm_bindgen::prelude::*;

/// Compares this browser's GPU with PyTorch's reference values and with the CPU.
#[wasm_bindgen(js_name = checkGpu)]
pub async fn check_gpu() -> Result<JsValue, Thrown> {
    let gpu =
        Device::Gpu.open_if(true).await?.ok_or_else(|| shnn::Error::NoDevice("there is no GPU".into()))?;
    to_js(
        &[parity::against_pytorch(Some(&gpu), Precision::F32).await?, parity::against_cpu(&gpu).await?]
            .concat(),
    )
}
