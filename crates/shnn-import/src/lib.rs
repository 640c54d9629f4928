//! Models from PyTorch: checkpoints of the paper's reference implementation and of Lightning, and
//! the state dict of any tanh MLP, pickled or as safetensors. A pickle is only parsed, and nothing in it is run.

mod contents;
mod modules;
mod network;
mod pickle;
mod tensors;

use contents::Contents;
use shnn_dynamics::{Region, Scheme, System};
use shnn_model::{Details, Model};
use std::path::Path;

/// The largest checkpoint that is read. An optimiser's state can triple a model's size.
pub const MAX_CHECKPOINT_BYTES: usize = 1 << 30;

/// Why a checkpoint cannot be imported.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum ImportError {
    #[error("the file is larger than the limit of {} MB for a checkpoint. Save only the state dict", MAX_CHECKPOINT_BYTES >> 20)]
    TooLarge,
    #[error("this is no readable PyTorch checkpoint or safetensors file ({0}). Save the state dict again")]
    Unreadable(String),
    #[error(
        "the checkpoint {0}. shnn imports linear layers, each but the last followed by tanh, that end in one number"
    )]
    NotAnMlp(String),
    #[error("the checkpoint is outside the limits: {0}")]
    Limit(String),
    #[error(
        "the checkpoint is a whole module with {0}, whose code is not in the file. If it computes only linear layers and tanh, save its state dict"
    )]
    HiddenFunction(String),
    #[error("the checkpoint does not record how it was trained. Give {}", .0.iter().map(Fact::to_string).collect::<Vec<_>>().join(", "))]
    Unstated(Vec<Fact>),
    #[error("the checkpoint records {fact} as {recorded}, but {given} was given. Leave that out")]
    Conflict { fact: Fact, recorded: String, given: String },
    #[error("the activation is `{0}`, and shnn can only correct tanh networks. Train again with tanh")]
    Activation(String),
    #[error(
        "the checkpoint's loss `{0}` is no scheme of shnn. Train again with euler-forw, euler-symp or midpoint"
    )]
    Loss(String),
    #[error("h is {0:?}, but must be a positive number")]
    Step(f64),
}

impl ImportError {
    /// Those of the user's [`Facts`] that the remedy lies in. A message names no flag, so that each shell can.
    pub fn facts(&self) -> &[Fact] {
        match self {
            Self::Unstated(facts) => facts,
            Self::Conflict { fact, .. } => std::slice::from_ref(fact),
            Self::Step(_) => &[Fact::H],
            _ => &[],
        }
    }
}

/// One of the [`Facts`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
#[allow(missing_docs, reason = "they are the fields of `Facts`")]
pub enum Fact {
    #[strum(to_string = "the scheme")]
    Scheme,
    #[strum(to_string = "h")]
    H,
    #[strum(to_string = "the activation")]
    Activation,
    #[strum(to_string = "the order of the inputs")]
    Inputs,
}

/// The order of a network's inputs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Inputs {
    /// Momenta first, as in shnn.
    Pq,
    /// Positions first.
    Qp,
}

/// What weights alone do not say.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Facts {
    /// The scheme in the loss.
    pub scheme: Option<Scheme>,
    /// The time between snapshots.
    pub h: Option<f64>,
    /// The name of the activation.
    pub activation: Option<String>,
    /// The order of the inputs.
    pub inputs: Option<Inputs>,
}

/// The recorded or the given value. They must not differ.
fn agreed<T: PartialEq + ToString>(
    fact: Fact,
    recorded: Option<T>,
    given: Option<T>,
) -> Result<Option<T>, ImportError> {
    match (recorded, given) {
        (Some(recorded), Some(given)) if recorded != given => {
            Err(ImportError::Conflict { fact, recorded: recorded.to_string(), given: given.to_string() })
        }
        (recorded, given) => Ok(recorded.or(given)),
    }
}

fn scheme_of(loss: &str) -> Result<Scheme, ImportError> {
    match loss {
        "euler-forw" => Ok(Scheme::ForwardEuler),
        "euler-symp" => Ok(Scheme::SymplecticEuler),
        "midpoint" => Ok(Scheme::Midpoint),
        other => Err(ImportError::Loss(other.into())),
    }
}

/// Converts the checkpoint at `path`, whose contents are `bytes`.
pub fn import(path: &Path, bytes: &[u8], given: Facts) -> Result<Model, ImportError> {
    let mut tensors = tensors::read(path, bytes)?;
    let mut contents = Contents::read(bytes, &mut tensors)?;
    let recorded = std::mem::take(&mut contents.arguments);

    let scheme =
        agreed(Fact::Scheme, recorded.loss_type.as_deref().map(scheme_of).transpose()?, given.scheme)?;
    let inputs = agreed(Fact::Inputs, recorded.loss_type.as_ref().map(|_| Inputs::Pq), given.inputs)?;
    let h = agreed(Fact::H, recorded.h, given.h)?;
    let stated = recorded.nonlinearity.into_iter().chain(given.activation);
    let activations: Vec<_> = stated.chain(contents.activations.clone()).collect();
    if let Some(other) = activations.iter().find(|name| !name.eq_ignore_ascii_case("tanh")) {
        return Err(ImportError::Activation(other.clone()));
    }
    let has_activation = !activations.is_empty();
    let (Some(scheme), Some(h), true, Some(inputs)) = (scheme, h, has_activation, inputs) else {
        let facts = [
            (Fact::Scheme, scheme.is_some()),
            (Fact::H, h.is_some()),
            (Fact::Activation, has_activation),
            (Fact::Inputs, inputs.is_some()),
        ];
        return Err(ImportError::Unstated(
            facts.iter().filter(|(_, is_known)| !is_known).map(|(fact, _)| *fact).collect(),
        ));
    };
    if !(h > 0.0 && h.is_finite()) {
        return Err(ImportError::Step(h));
    }

    let weights = network::assemble(tensors, &contents, inputs)?;
    // The reference implementation's three systems have our names and regions.
    let system = recorded.name.and_then(|name| name.parse::<System>().ok());
    let known = [System::Spring, System::Pendulum, System::DoublePendulum];
    let region = |system: &System| {
        Some(system.region()).filter(|region: &Region| region.dim() == weights.architecture.dim)
    };
    let (system, region) = system
        .filter(|system| known.contains(system))
        .and_then(|system| Some((system.to_string(), region(&system)?)))
        .unzip();
    Ok(Model { weights, scheme: Some(scheme), h, details: Details { system, region, ..Details::default() } })
}
