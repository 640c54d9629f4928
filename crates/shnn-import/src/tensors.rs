//! The named tensors of either kind of file. Their numbers are read only when they are asked for.

use crate::ImportError;
use pytorch_reader::{DType, PytorchReader};
use safetensors::{Dtype, SafeTensors};
use std::borrow::Cow;
use std::path::Path;

type Bytes<'a> = Box<dyn Fn() -> std::io::Result<Cow<'a, [u8]>> + 'a>;

pub(crate) struct Tensor<'a> {
    pub(crate) name: String,
    pub(crate) shape: Vec<usize>,
    /// `None` for a format that is no floating-point one.
    pub(crate) format: Option<DType>,
    bytes: Bytes<'a>,
}

fn unreadable(error: impl ToString) -> ImportError {
    ImportError::Unreadable(error.to_string().chars().take(160).collect())
}

/// Both readers give them in the order of a hash table, which would make messages differ from run to run.
fn sorted<'a>(tensors: impl Iterator<Item = Tensor<'a>>) -> Vec<Tensor<'a>> {
    let mut tensors: Vec<_> = tensors.collect();
    tensors.sort_by(|a, b| a.name.cmp(&b.name));
    tensors
}

/// A safetensors file has its JSON header after eight bytes of length.
pub(crate) fn is_safetensors(bytes: &[u8]) -> bool {
    bytes.get(8) == Some(&b'{')
}

pub(crate) fn read<'a>(path: &Path, bytes: &'a [u8]) -> Result<Vec<Tensor<'a>>, ImportError> {
    if is_safetensors(bytes) {
        let tensors =
            SafeTensors::deserialize(bytes).map_err(unreadable)?.tensors().into_iter().map(|(name, view)| {
                let formats = [
                    (Dtype::F64, DType::F64),
                    (Dtype::F32, DType::F32),
                    (Dtype::F16, DType::F16),
                    (Dtype::BF16, DType::BF16),
                ];
                let format =
                    formats.into_iter().find(|(known, _)| *known == view.dtype()).map(|(_, format)| format);
                Tensor {
                    name,
                    shape: view.shape().into(),
                    format,
                    bytes: Box::new(move || Ok(view.data().into())),
                }
            });
        return Ok(sorted(tensors));
    }
    let tensors =
        PytorchReader::new(path).map_err(unreadable)?.into_tensors().into_iter().map(|(name, tensor)| {
            let (shape, format) = (tensor.shape().into(), Some(tensor.dtype()));
            Tensor { name, shape, format, bytes: Box::new(move || tensor.read().map(Cow::Owned)) }
        });
    Ok(sorted(tensors))
}

impl Tensor<'_> {
    /// Row by row.
    pub(crate) fn values(&self) -> Result<Vec<f64>, ImportError> {
        fn decode<const N: usize>(bytes: &[u8], number: fn([u8; N]) -> f64) -> Vec<f64> {
            bytes.as_chunks().0.iter().copied().map(number).collect()
        }
        let bytes = (self.bytes)().map_err(unreadable)?;
        let values = match self.format {
            Some(DType::F64) => decode(&bytes, f64::from_le_bytes),
            Some(DType::F32) => decode(&bytes, |bytes| f32::from_le_bytes(bytes).into()),
            Some(DType::F16) => decode(&bytes, |bytes| half::f16::from_le_bytes(bytes).into()),
            Some(DType::BF16) => decode(&bytes, |bytes| half::bf16::from_le_bytes(bytes).into()),
            _ => {
                return Err(ImportError::NotAnMlp(format!(
                    "has no floating-point numbers in `{}`",
                    self.name
                )));
            }
        };
        if values.iter().all(|value| value.is_finite()) {
            Ok(values)
        } else {
            Err(ImportError::NotAnMlp(format!("has numbers that are not finite in `{}`", self.name)))
        }
    }
}
