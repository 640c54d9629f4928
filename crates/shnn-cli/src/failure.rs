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
        eprintln!("error: {}", printable(&message));
        code.into()
    }
}

impl From<shnn::Error> for Failure {
    fn from(error: shnn::Error) -> Self {
        if error.is_bad_input() { Self::Input(error.to_string()) } else { Self::Other(error.to_string()) }
    }
}

/// A message may quote a file, whose control characters must not reach the terminal.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}")
}

pub fn warn(message: impl Display) {
    eprintln!("warning: {message}");
}
