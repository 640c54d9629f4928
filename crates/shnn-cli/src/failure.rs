use crate::console::say;
use shnn::Setting;
use std::{fmt::Display, path::Path, process::ExitCode};

/// Why the command ends early.
#[derive(Debug)]
pub enum Failure {
    /// Bad usage or input.
    Input(String),
    /// Anything else.
    Other(String),
    /// The user stopped it, and has been told what was saved.
    Interrupted,
}

pub type Outcome<T = ()> = Result<T, Failure>;

impl Failure {
    /// A fault in a file that the user named.
    pub fn in_file(path: &Path, fault: impl Display) -> Self {
        Self::Input(format!("{}: {fault}", path.display()))
    }

    /// Prints the message, and gives the exit code.
    pub fn report(self) -> ExitCode {
        let (code, message) = match self {
            Self::Input(message) => (2, message),
            Self::Other(message) => (1, message),
            Self::Interrupted => return 130.into(),
        };
        say(format!("error: {message}"));
        code.into()
    }
}

impl From<shnn::Error> for Failure {
    fn from(error: shnn::Error) -> Self {
        let message = with_flag(&error, error.concerns());
        if error.is_bad_input() { Self::Input(message) } else { Self::Other(message) }
    }
}

/// The message, with the flag that it concerns.
pub fn with_flag(message: impl Display, setting: Option<Setting>) -> String {
    let message = message.to_string();
    // The further lines of a message point into a formula.
    let (first, rest) = message.split_at(message.find('\n').unwrap_or(message.len()));
    match (setting, first.strip_suffix(':')) {
        (None, _) => message,
        (Some(flag), Some(first)) => format!("{first} (--{flag}):{rest}"),
        (Some(flag), None) => format!("{first} (--{flag}){rest}"),
    }
}

pub fn warn(message: impl Display) {
    say(format!("warning: {message}"));
}
