use serde::Serialize;
use shnn::Error;
use shnn::data::{DataError, Setting};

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
    pub setting: Option<&'static str>,
    /// The characters before the fault, in a formula.
    pub at: Option<usize>,
    /// The cause and the remedy, in one line.
    pub message: String,
}

impl LabError {
    /// Bad input for `setting`.
    pub fn input(setting: Option<&'static str>, message: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Input, setting, at: None, message: message.into() }
    }

    pub(crate) fn of_view(error: Error) -> Self {
        Self { kind: ErrorKind::View, setting: Some("view"), ..error.into() }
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
        let setting = match &error {
            Error::Formula(_) => Some("hamiltonian"),
            Error::File(_) => Some("model"),
            Error::Data(fault) => Some(match fault.setting() {
                Some(Setting::Time) => "t",
                Some(Setting::Position) => "q",
                Some(Setting::Momentum) => "p",
                Some(Setting::Trial) => "trial",
                Some(Setting::Angles) => "angles",
                Some(Setting::H) => "h",
                Some(Setting::Rate) => "rate",
                Some(Setting::Between) => "between",
                None => "data",
            }),
            _ => None,
        };
        Self { kind, setting, at, message }
    }
}
