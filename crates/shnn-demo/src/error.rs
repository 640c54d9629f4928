use serde::Serialize;
use shnn::data::DataError;
use shnn::{Error, Setting};

/// What a reader can do about an error.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
pub enum ErrorKind {
    /// Change a setting or a file.
    Input,
    /// Choose another view. The models are sound.
    View,
    /// The input was accepted, and the work failed.
    Failure,
}

/// An error, with the control that it belongs beside.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct LabError {
    /// What can be done about it.
    pub kind: ErrorKind,
    /// The attribute that it concerns.
    pub setting: Option<String>,
    /// The characters before the fault, in a formula.
    pub at: Option<usize>,
    /// The cause and the remedy, in one line.
    pub message: String,
}

impl LabError {
    /// Bad input that is no attribute.
    pub fn input(message: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Input, setting: None, at: None, message: message.into() }
    }

    pub(crate) fn of_view(error: Error) -> Self {
        Self { kind: ErrorKind::View, setting: Some("view".into()), ..error.into() }
    }
}

impl From<Error> for LabError {
    fn from(error: Error) -> Self {
        let kind = if error.is_bad_input() { ErrorKind::Input } else { ErrorKind::Failure };
        let (at, message) = match &error {
            Error::Formula(fault) | Error::Data(DataError::Formula(fault)) => (
                Some(fault.position),
                format!("at character {} of the formula, {}", fault.position + 1, fault.problem),
            ),
            _ => (None, error.to_string()),
        };
        let file = match error {
            Error::File(_) => Some("model".into()),
            Error::Data(_) => Some("data".into()),
            _ => None,
        };
        let setting = error.concerns().as_ref().map(Setting::to_string).or(file);
        Self { kind, setting, at, message }
    }
}
