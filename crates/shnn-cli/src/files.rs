//! Reading within limits, and writing all or nothing.

use crate::failure::{Failure, Outcome, warn};
use shnn::States;
use shnn::data::{DataError, Loaded, MAX_TABLE_BYTES};
use shnn::model::{FileError, MAX_MODEL_BYTES, Model};
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

pub fn read(path: &Path, limit: usize, too_large: impl Display) -> Outcome<Vec<u8>> {
    let unreadable =
        |error: io::Error| Failure::in_file(path, format!("cannot be read: {error}. Check the path"));
    let file = File::open(path).map_err(unreadable)?;
    let size = file.metadata().map_err(unreadable)?.len();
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
    parse(&read(path, MAX_TABLE_BYTES, DataError::TooLarge)?).map_err(|error| Failure::in_file(path, error))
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

/// Writes results to standard output. A reader that has seen enough, such as `head`, is no fault.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome {
    match write(&mut io::stdout().lock()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::Other(format!("cannot print: {error}")))
        }
        _ => Ok(()),
    }
}

pub fn print_json(value: &impl serde::Serialize) -> Outcome {
    print(|out| writeln!(out, "{}", serde_json::to_string(value)?))
}

/// A file that is known to be writable, and that changes only when it has been written whole.
pub struct Output(PathBuf);

impl Output {
    pub fn new(path: &Path) -> Outcome<Self> {
        // Through a link, the file that it points to is the one to replace.
        let output = Self(fs::canonicalize(path).unwrap_or_else(|_| path.into()));
        let unwritable = |why: &dyn Display| {
            Failure::in_file(path, format!("cannot be written: {why}. Choose another output"))
        };
        match fs::metadata(path) {
            _ if path.is_dir() || path.to_string_lossy().ends_with('/') => Err(unwritable(&"it is a folder")),
            Ok(existing) if existing.permissions().readonly() => Err(unwritable(&"it is read-only")),
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(unwritable(&error)),
            _ if output.is_stream() => Ok(output),
            _ => output.temporary().map(|_| output).map_err(|error| unwritable(&error.kind())),
        }
    }

    /// Refuses to write over `input`.
    pub fn apart_from(self, input: &Path) -> Outcome<Self> {
        if fs::canonicalize(input).is_ok_and(|input| input == self.0) {
            return Err(Failure::in_file(input, "is both the input and the output. Choose another output"));
        }
        Ok(self)
    }

    /// A device or a pipe, which must be written in place.
    fn is_stream(&self) -> bool {
        fs::metadata(&self.0).is_ok_and(|existing| !existing.is_file())
    }

    fn temporary(&self) -> io::Result<NamedTempFile> {
        let folder =
            self.0.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        // Created by hand, to get a new file's usual permissions and not a temporary one's.
        tempfile::Builder::new().prefix(".shnn-").make_in(folder, |path| File::create_new(path))
    }

    pub fn write_with(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome {
        let attempt = || -> io::Result<()> {
            if self.is_stream() {
                return write(&mut File::create(&self.0)?);
            }
            let mut file = self.temporary()?;
            if let Ok(existing) = fs::metadata(&self.0) {
                file.as_file().set_permissions(existing.permissions())?;
            }
            write(&mut file)?;
            file.as_file().sync_all()?;
            file.persist(&self.0)?;
            Ok(())
        };
        attempt()
            .map_err(|error| Failure::Other(format!("{} could not be written: {error}", self.0.display())))
    }

    pub fn write(&self, bytes: &[u8]) -> Outcome {
        self.write_with(|out| out.write_all(bytes))
    }
}
