//! Values and errors, to and from JavaScript.

use js_sys::{Object, Uint8Array};
use serde::{Serialize, de::DeserializeOwned};
use serde_wasm_bindgen::Serializer;
use shnn_demo::LabError;
use wasm_bindgen::prelude::*;

/// An `Error` on its way to JavaScript. One from a [`LabError`] has its fields too.
pub struct Thrown(JsValue);

impl From<Thrown> for JsValue {
    fn from(thrown: Thrown) -> Self {
        thrown.0
    }
}

impl From<JsError> for Thrown {
    fn from(error: JsError) -> Self {
        Self(error.into())
    }
}

impl From<LabError> for Thrown {
    fn from(error: LabError) -> Self {
        let with_fields = |fields: JsValue| {
            Self(Object::assign(&js_sys::Error::new(&error.message).into(), fields.unchecked_ref()).into())
        };
        to_js(&error).map_or_else(|thrown| thrown, with_fields)
    }
}

impl From<shnn::Error> for Thrown {
    fn from(error: shnn::Error) -> Self {
        LabError::from(error).into()
    }
}

pub(crate) fn from_js<T: DeserializeOwned>(value: JsValue) -> Result<T, Thrown> {
    serde_wasm_bindgen::from_value(value)
        .map_err(|error| LabError::input(error.to_string().trim_start_matches("Error: ")).into())
}

/// With `null` for what is missing, as in the command's JSON.
pub(crate) fn to_js(value: &impl Serialize) -> Result<JsValue, Thrown> {
    value.serialize(&Serializer::json_compatible()).map_err(|error| Thrown(error.into()))
}

pub(crate) fn from_files(files: &[Uint8Array]) -> Vec<Vec<u8>> {
    files.iter().map(Uint8Array::to_vec).collect()
}

pub(crate) fn to_files(files: &[Vec<u8>]) -> Vec<Uint8Array> {
    files.iter().map(|file| file.as_slice().into()).collect()
}
