//! The decoders that only some users need, as a module that is fetched when one does.

#![cfg(target_arch = "wasm32")]

use wasm_bindgen::prelude::*;

/// A workbook or an `.npz` archive as a table that the main module reads.
#[wasm_bindgen]
pub fn unpack(bytes: &[u8]) -> Result<Vec<u8>, JsError> {
    Ok(shnn_data::unpack(bytes)?)
}
