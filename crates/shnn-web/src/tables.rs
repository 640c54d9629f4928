use crate::values::{Thrown, from_js, to_js};
use shnn::data::{DataError, Preview, Roles};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = "
/** The columns of a recording. Each is a name, a number from 1, or a formula over names. */
export interface Roles { t?: string | null; q?: string[]; p?: string[]; trial?: string | null; rate?: number | null; between?: [number | null, number | null] | null }
/** The top of a table, with the chosen columns and those that have standard names. */
export interface Preview { names: string[]; rows: string[][]; is_pairs: boolean; roles: Roles & Required<Pick<Roles, 't' | 'q' | 'p' | 'trial'>> }";

/// Reads the top of a table.
#[wasm_bindgen(unchecked_return_type = "Preview")]
pub fn preview(
    bytes: &[u8],
    #[wasm_bindgen(unchecked_param_type = "Roles")] roles: JsValue,
) -> Result<JsValue, Thrown> {
    to_js(&Preview::new(bytes, &from_js(roles)?).map_err(shnn::Error::from)?)
}

/// Whether a table must go through the module of `shnn-web-unpack` first.
#[wasm_bindgen(js_name = isPacked)]
pub fn is_packed(bytes: &[u8]) -> bool {
    matches!(Preview::new(bytes, &Roles::default()), Err(DataError::Packed))
}
