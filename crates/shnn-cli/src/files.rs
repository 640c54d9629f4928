//! Reading within limits, and printing results.

use crate::failure::{Failure, Outcome, warn};
use shnn::States;
use shnn::data::{DataError, Loaded, MAX_TABLE_BYTES};
use shnn::model::{FileError, MAX_MODEL_BYTES, Model};
use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

pub use crate::output::Output;

/// `-` is standard input.
pub fn read(path: &Path, limit: usize, too_large: impl Display) -> Outcome<Vec<u8>> {
    let unreadable =
        |error: io::Error| Failure::in_file(path, format!("cannot be read: {error}. Check the path"));
    let (file, size): (Box<dyn Read>, _) = if path == Path::new("-") {
        (Box::new(io::stdin()), 0)
    } else {
        let file = File::open(path).map_err(unreadable)?;
        let size = file.metadata().map_err(unreadable)?.len();
        (Box::new(file), size)
    };
    if size > limit as u64 {
        return Err(Failure::in_file(path, too_large));
    }
    // A pipe has no size. The parser refuses the one byte too many.
    let mut bytes = Vec::with_capacity(size as usize + 1);
    file.take(limit as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    Ok(bytes)
}

pub fn read_model(path: &Path) -> Outcome<Model> {
    Model::from_bytes(&read(path, MAX_MODEL_BYTES, FileError::TooLarge)?)
        .map_err(|error| Failure::in_file(path, error))
}

pub fn read_table<T>(path: &Path, parse: impl FnOnce(&[u8]) -> Result<T, DataError>) -> Outcome<T> {
    parse(&read(path, MAX_TABLE_BYTES, DataError::TooLarge)?)
        .map_err(|error| Failure::in_file(path, crate::sources::worded(&error)))
}

/// Tells the user of rows that were skipped.
pub fn read_points(path: &Path, dim: usize) -> Outcome<States> {
    let Loaded { data, skipped } = read_table(path, |bytes| shnn::data::read_points(bytes, dim))?;
    if skipped > 0 {
        let rows = if skipped == 1 { "row" } else { "rows" };
        warn(format!("{}: skipped {skipped} {rows} with an empty or NaN cell", path.display()));
    }
    Ok(data)
}

/// Writes results to standard output, or to standard error if the output file has taken that. A reader that has seen enough, such as `head`, is no fault.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome {
    let written = crate::console::without_progress(|| {
        if crate::output::has_taken_stdout() {
            write(&mut io::stderr().lock())
        } else {
            write(&mut io::stdout().lock())
        }
    });
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::Other(format!("cannot print: {error}")))
        }
        _ => Ok(()),
    }
}

pub fn print_json(value: &impl serde::Serialize) -> Outcome {
    print(|out| writeln!(out, "{}", serde_json::to_string(value)?))
}
