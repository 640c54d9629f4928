//! The model file: safetensors in PyTorch's layout, with JSON under the metadata key `shnn`.

use crate::{Architecture, Details, Model, Precision, Snapshots, Weights};
use safetensors::{Dtype, SafeTensors, tensor::TensorView};
use serde::{Deserialize, Serialize};
use shnn_dynamics::{Layout, Scheme, States};

/// The version of the format that is written, and the newest that is read.
pub const FORMAT: u64 = 1;
/// The largest file that is read.
pub const MAX_MODEL_BYTES: usize = 192 << 20;
const METADATA_KEY: &str = "shnn";

/// Why bytes are not a usable model.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum FileError {
    #[error("the file is larger than the limit of {} MB for a model. Check that it is the right file", MAX_MODEL_BYTES >> 20)]
    TooLarge,
    #[error("the model file is truncated or damaged. Copy or download it again")]
    Truncated,
    #[error("this is not a model file. Choose a .safetensors file written by shnn")]
    NotSafetensors,
    #[error("this is a PyTorch checkpoint. Convert it on the command line: shnn import CHECKPOINT -o MODEL")]
    Checkpoint,
    #[error(
        "this safetensors file has no `shnn` metadata, so its scheme and step are unknown. \
         Convert it on the command line, with shnn import"
    )]
    Foreign,
    #[error("the model has format {0}, and this version reads up to {FORMAT}. Upgrade shnn to open it")]
    NewerFormat(u64),
    #[error("the model's metadata are wrong: {0}. Correct them, or train the model again")]
    Metadata(String),
    #[error("the model's tensor `{name}` {problem}. Correct it, or train the model again")]
    Tensor { name: String, problem: String },
    #[error("the model is outside the limits: {0}")]
    Limit(String),
}

#[derive(Serialize, Deserialize)]
struct Metadata {
    format: u64,
    scheme: String,
    h: Option<f64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    angles: Vec<usize>,
    /// Read in a pass of its own, which spares serde a copy of the whole text's values.
    #[serde(flatten, skip_deserializing)]
    details: Details,
}

/// The name of each tensor and whether it is stored as a vector, in the order of the weights.
fn tensor_names(layers: usize) -> impl Iterator<Item = (String, bool)> {
    let layer = |index| [(format!("layers.{index}.weight"), false), (format!("layers.{index}.bias"), true)];
    (0..layers).flat_map(layer).chain([("output.weight".into(), false)])
}

impl Model {
    /// The model file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let architecture = &self.weights.architecture;
        let metadata = Metadata {
            format: FORMAT,
            scheme: self.scheme.unwrap_or(Scheme::Exact).to_string(),
            h: Some(self.h),
            angles: architecture.angles.clone(),
            details: self.details.clone(),
        };
        let json = serde_json::to_string(&metadata).expect("metadata have only string keys");
        let encode = |values: &[f64]| -> (Dtype, Vec<u8>) {
            match self.weights.precision {
                Precision::F32 => {
                    (Dtype::F32, values.iter().flat_map(|&x| (x as f32).to_le_bytes()).collect())
                }
                Precision::F64 => (Dtype::F64, values.iter().flat_map(|x| x.to_le_bytes()).collect()),
            }
        };
        let encoded: Vec<_> = self.weights.tensors().map(|(shape, values)| (shape, encode(values))).collect();
        let views =
            tensor_names(architecture.widths.len()).zip(&encoded).map(|((name, is_vector), tensor)| {
                let (shape, (dtype, bytes)) = tensor;
                let view = TensorView::new(*dtype, shape[usize::from(is_vector)..].to_vec(), bytes);
                (name, view.expect("the bytes were made from this shape"))
            });
        let info = [(METADATA_KEY.to_owned(), json)].into_iter().collect();
        safetensors::serialize(views, Some(info)).expect("the tensors are whole")
    }

    /// Reads a model file, and checks everything that later code relies on.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FileError> {
        if bytes.len() > MAX_MODEL_BYTES {
            return Err(FileError::TooLarge);
        }
        // Every safetensors file has its JSON header after eight bytes of length.
        let unreadable = |_| match bytes.get(8..10) {
            Some(b"{\"") => FileError::Truncated,
            _ if is_checkpoint(bytes) => FileError::Checkpoint,
            _ => FileError::NotSafetensors,
        };
        let (_, header) = SafeTensors::read_metadata(bytes).map_err(unreadable)?;
        let json =
            header.metadata().as_ref().and_then(|info| info.get(METADATA_KEY)).ok_or(FileError::Foreign)?;
        let metadata = read_metadata(json)?;
        let unknown = |_| FileError::Metadata(format!("there is no scheme `{}`", metadata.scheme));
        let scheme = metadata.scheme.parse::<Scheme>().map_err(unknown)?.one_step();
        let h = match metadata.h {
            Some(h) if h > 0.0 => h,
            _ if scheme.is_none() => 0.0,
            _ => return Err(FileError::Metadata("`h` must be a positive number".into())),
        };
        let weights = read_weights(&SafeTensors::deserialize(bytes).map_err(unreadable)?, metadata.angles)?;
        let dim = weights.architecture.dim;
        if metadata.details.region.as_ref().is_some_and(|region| region.dim() != dim || !region.is_valid()) {
            return Err(FileError::Metadata(format!("`region` is not a region of {dim} coordinates")));
        }
        let fits = |states: &States, len| (states.dim(), states.len()) == (dim, len);
        let is_whole = |Snapshots { moments, starts, ends, steps }: &Snapshots| {
            fits(starts, moments.len())
                && fits(ends, moments.len())
                && (steps.is_empty() || steps.len() == moments.len())
                && steps.iter().all(|h| *h > 0.0)
        };
        if !metadata.details.snapshots.as_ref().is_none_or(is_whole) {
            return Err(FileError::Metadata(format!("`snapshots` are not pairs of {dim} coordinates")));
        }
        Ok(Self { weights, scheme, h, details: metadata.details })
    }
}

/// `torch.save` writes an archive that begins with its pickle, or in its old format a bare pickle.
fn is_checkpoint(bytes: &[u8]) -> bool {
    let names_pickle = || bytes.windows(8).take(400).any(|window| window == b"data.pkl");
    (bytes.starts_with(b"PK") && names_pickle()) || bytes.starts_with(b"\x80\x02\x8a\x0a")
}

fn read_metadata(json: &str) -> Result<Metadata, FileError> {
    #[derive(Deserialize)]
    struct Version {
        format: u64,
    }
    let invalid = |error: serde_json::Error| FileError::Metadata(error.to_string());
    // The version comes first, because a newer format may give the other keys new meanings.
    match serde_json::from_str::<Version>(json).map_err(invalid)?.format {
        0 => Err(FileError::Metadata("there is no format 0".into())),
        FORMAT => Ok(Metadata {
            details: serde_json::from_str(json).map_err(invalid)?,
            ..serde_json::from_str(json).map_err(invalid)?
        }),
        newer => Err(FileError::NewerFormat(newer)),
    }
}

fn read_weights(file: &SafeTensors, angles: Vec<usize>) -> Result<Weights, FileError> {
    let fault = |name: &str, problem: String| FileError::Tensor { name: name.into(), problem };
    let find = |name: &str| file.tensor(name).map_err(|_| fault(name, "is missing".into()));
    let extent = |view: &TensorView, axis: usize| view.shape().get(axis).copied().unwrap_or(0);

    let inputs = extent(&find("layers.0.weight")?, 1);
    let layers = (0..).map_while(|index| file.tensor(&format!("layers.{index}.weight")).ok());
    let widths = layers.map(|weight| extent(&weight, 0)).collect();
    let architecture = Architecture { dim: inputs.saturating_sub(angles.len()), angles, widths };
    if let Some(limit) = architecture.broken_limit() {
        return Err(FileError::Limit(limit));
    }
    let (angles, dof) = (&architecture.angles, Layout::of(architecture.dim).dof);
    if angles.iter().enumerate().any(|(index, angle)| *angle >= dof || angles[..index].contains(angle)) {
        return Err(FileError::Metadata(format!("`angles` must be distinct indices below {dof}")));
    }
    let names: Vec<_> = tensor_names(architecture.widths.len()).collect();
    if let Some(extra) = file.names().into_iter().find(|found| names.iter().all(|(name, _)| name != found)) {
        return Err(fault(extra, "is no part of a tanh network without an output bias".into()));
    }

    let mut weights = Weights { values: Vec::new(), precision: Precision::F32, architecture };
    for ((name, is_vector), shape) in names.iter().zip(weights.architecture.shapes()) {
        let (view, shape) = (find(name)?, &shape[usize::from(*is_vector)..]);
        if view.shape() != shape {
            return Err(fault(name, format!("has the shape {:?} where {shape:?} is needed", view.shape())));
        }
        let start = weights.values.len();
        match view.dtype() {
            Dtype::F32 => weights
                .values
                .extend(view.data().as_chunks().0.iter().map(|x| f64::from(f32::from_le_bytes(*x)))),
            Dtype::F64 => {
                weights.precision = Precision::F64;
                weights.values.extend(view.data().as_chunks().0.iter().map(|x| f64::from_le_bytes(*x)));
            }
            other => return Err(fault(name, format!("is {other}, and must be F32 or F64"))),
        }
        if !weights.values[start..].iter().all(|value| value.is_finite()) {
            return Err(fault(name, "holds numbers that are not finite".into()));
        }
    }
    Ok(weights)
}
