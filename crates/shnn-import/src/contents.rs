//! What a checkpoint says besides its tensors.

use crate::pickle::{Id, Node, Pickle};
use crate::tensors::{Tensor, is_safetensors};
use crate::{ImportError, modules};
use std::io::{Cursor, Read};

/// What the reference implementation records in its object `args`.
#[derive(Default)]
pub(crate) struct Arguments {
    pub(crate) name: Option<String>,
    pub(crate) h: Option<f64>,
    pub(crate) nonlinearity: Option<String>,
    pub(crate) loss_type: Option<String>,
}

#[derive(Default)]
pub(crate) struct Contents {
    pub(crate) arguments: Arguments,
    /// The classes of activation that it mentions.
    pub(crate) activations: Vec<String>,
    /// The keys of weights, in the order in which they were saved.
    pub(crate) saved_keys: Vec<String>,
    /// The names of the weights in the order in which they act, if a module was saved whole.
    pub(crate) layers: Option<Vec<String>>,
}

fn zipped_pickle(checkpoint: &[u8]) -> Option<Vec<u8>> {
    let mut archive = zip::ZipArchive::new(Cursor::new(checkpoint)).ok()?;
    let (mut pickle, entries) = (Vec::new(), archive.len());
    let is_pickle = |index: &usize| {
        archive
            .by_index_raw(*index)
            .is_ok_and(|entry| entry.name_raw().rsplit(|byte| *byte == b'/').next() == Some(b"data.pkl"))
    };
    let index = (0..entries).find(is_pickle)?;
    archive.by_index(index).ok()?.take(pytorch_reader::MAX_PICKLE_SIZE).read_to_end(&mut pickle).ok()?;
    Some(pickle)
}

/// The pickle of what was saved. The legacy format puts a magic number, a version and the sizes of types before it.
fn saved(mut bytes: &[u8]) -> Option<(Pickle<'_>, Id)> {
    let (first, root) = Pickle::read(&mut bytes)?;
    if first.object(root).is_some() {
        return Some((first, root));
    }
    std::iter::from_fn(|| Pickle::read(&mut bytes)).nth(2)
}

/// A number of Python's or of NumPy's, which is a scalar or an array of one element.
fn number(pickle: &Pickle, id: Id) -> Option<f64> {
    let (dtype, data) = match (&pickle.nodes[id], pickle.class(id), pickle.arguments(id)) {
        (Node::Number(number), ..) => return Some(*number),
        (_, Some((_, "scalar")), &[dtype, data]) | (_, Some((_, "_frombuffer")), &[data, dtype, ..]) => {
            (dtype, data)
        }
        (Node::Object(array), Some((_, "_reconstruct")), _) => match pickle.items(array.state?) {
            &[.., dtype, _, data] => (dtype, data),
            _ => return None,
        },
        _ => return None,
    };
    let mut bytes = match pickle.nodes[data] {
        Node::Bytes(bytes) => bytes.to_vec(),
        // Protocol 2 writes bytes as a call that encodes text in Latin-1.
        _ => pickle.text(*pickle.arguments(data).first()?)?.chars().map(|c| c as u8).collect(),
    };
    if pickle.text(*pickle.items(pickle.object(dtype)?.state?).get(1)?)? == ">" {
        bytes.reverse();
    }
    match pickle.text(*pickle.arguments(dtype).first()?)? {
        "f8" => Some(f64::from_le_bytes(bytes.try_into().ok()?)),
        // Its shortest decimal is what the user typed.
        "f4" => f32::from_le_bytes(bytes.try_into().ok()?).to_string().parse().ok(),
        "i8" => Some(i64::from_le_bytes(bytes.try_into().ok()?) as f64),
        _ => None,
    }
}

fn arguments(pickle: &Pickle, args: Id) -> Arguments {
    let text = |key| Some(pickle.text(pickle.get(args, key)?)?.chars().take(60).collect());
    let h = pickle.get(args, "h").and_then(|h| number(pickle, h));
    Arguments { name: text("name"), h, nonlinearity: text("nonlinearity"), loss_type: text("loss_type") }
}

impl Contents {
    /// Also drops from `tensors` those that a known kind of checkpoint holds beside its network.
    pub(crate) fn read(checkpoint: &[u8], tensors: &mut Vec<Tensor>) -> Result<Self, ImportError> {
        if is_safetensors(checkpoint) {
            return Ok(Self::default());
        }
        let zipped = if checkpoint.starts_with(b"PK") { zipped_pickle(checkpoint) } else { None };
        let (pickle, root) = saved(zipped.as_deref().unwrap_or(checkpoint))
            .ok_or_else(|| ImportError::Unreadable("its pickle cannot be followed".into()))?;

        let is_reference =
            tensors.iter().any(|tensor| tensor.name.starts_with("model.differentiable_model.layer"));
        let is_lightning = pickle.get(root, "pytorch-lightning_version").is_some();
        let network = if is_reference {
            "model."
        } else if is_lightning {
            "state_dict."
        } else {
            ""
        };
        tensors.retain(|tensor| tensor.name.starts_with(network));

        let activation = |node: &Node| match node {
            Node::Global("torch.nn.modules.activation", name) => Some(name.chars().take(60).collect()),
            _ => None,
        };
        let texts = (0..pickle.nodes.len()).filter_map(|id| pickle.text(id));
        let weights =
            tensors.iter().map(|tensor| tensor.name.as_str()).filter(|name| name.ends_with("weight"));
        Ok(Self {
            arguments: pickle
                .get(root, "args")
                .filter(|_| is_reference)
                .map(|args| arguments(&pickle, args))
                .unwrap_or_default(),
            activations: pickle.nodes.iter().filter_map(activation).collect(),
            saved_keys: texts.filter(|text| text.ends_with(".weight")).map(String::from).collect(),
            layers: modules::layers(&pickle, root, weights)?,
        })
    }
}
