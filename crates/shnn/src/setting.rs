use crate::Error;
use serde::{Deserialize, Serialize};

/// Something that a user can choose. It displays as the name of its flag and its attribute, so
/// that an error or a warning can point to it in any shell.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[allow(missing_docs, reason = "each is the flag of that name")]
pub enum Setting {
    System,
    Hamiltonian,
    Region,
    T,
    Q,
    P,
    Trial,
    Rate,
    Between,
    Angles,
    H,
    Scheme,
    Solver,
    Device,
    Layers,
    Width,
    Samples,
    Epochs,
    LearningRate,
    Noise,
    TimeLimit,
    Order,
}

impl From<shnn_data::Setting> for Setting {
    fn from(setting: shnn_data::Setting) -> Self {
        use shnn_data::Setting as Data;
        match setting {
            Data::Time => Self::T,
            Data::Position => Self::Q,
            Data::Momentum => Self::P,
            Data::Trial => Self::Trial,
            Data::Angles => Self::Angles,
            Data::H => Self::H,
            Data::Rate => Self::Rate,
            Data::Between => Self::Between,
        }
    }
}

impl Setting {
    /// Its name in a sentence.
    pub(crate) fn words(self) -> String {
        match self {
            Self::Angles => "the choice of angles".into(),
            Self::Region => "the region".into(),
            Self::LearningRate => "the learning rate".into(),
            Self::TimeLimit => "the time limit".into(),
            Self::Layers => "the number of layers".into(),
            Self::Epochs => "the number of epochs".into(),
            plain => plain.to_string(),
        }
    }

    pub(crate) fn refuses(self, value: impl ToString, allowed: impl Into<String>) -> Error {
        Error::OutOfRange { setting: self, value: value.to_string(), allowed: allowed.into() }
    }
}
