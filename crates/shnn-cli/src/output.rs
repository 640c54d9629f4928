//! Writing all or nothing.

use crate::failure::{Failure, Outcome};
use crate::interrupt::Unfinished;
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use tempfile::NamedTempFile;

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

static HAS_TAKEN_STDOUT: AtomicBool = AtomicBool::new(false);

/// Whether an output file is standard output, so that nothing else may go there.
pub fn has_taken_stdout() -> bool {
    HAS_TAKEN_STDOUT.load(Ordering::Relaxed)
}

/// A place that is known to be writable.
pub enum Output {
    /// It changes only when it has been written whole.
    File(PathBuf),
    /// A device, a pipe or an open descriptor. It is added to, since whatever it leads to is not ours to replace.
    Stream(PathBuf),
    Stdout,
}

fn unwritable(path: &Path, why: &dyn Display) -> Failure {
    Failure::in_file(path, format!("cannot be written: {why}. Choose another output"))
}

/// The open descriptor that `path` names, as `/dev/stdout` and `/dev/fd/3` do.
fn descriptor(path: &Path) -> Option<u32> {
    let links = std::iter::successors(Some(path.to_owned()), |link| {
        Some(link.parent()?.join(fs::read_link(link).ok()?))
    });
    links.take(MOST_LINKS).find_map(|link| {
        let folder = fs::canonicalize(link.parent()?).ok()?;
        let lists_descriptors =
            folder.ends_with("fd") && (folder.starts_with("/proc") || folder.starts_with("/dev"));
        link.file_name()?.to_str()?.parse().ok().filter(|_| lists_descriptors)
    })
}

/// A hidden file beside `path`, which goes again if the command fails or is interrupted.
fn temporary(path: &Path) -> io::Result<(NamedTempFile, Unfinished)> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Created by hand, to get a new file's usual permissions and not a temporary one's.
    Unfinished::create(|| {
        tempfile::Builder::new().prefix(".shnn-").make_in(folder, |path| File::create_new(path))
    })
}

fn written(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<(NamedTempFile, Unfinished)> {
    let (mut file, unfinished) = temporary(path)?;
    write(&mut file)?;
    file.as_file().sync_all()?;
    Ok((file, unfinished))
}

fn failed(path: &Path, error: &io::Error) -> Failure {
    Failure::Other(format!("{} could not be written: {error}", path.display()))
}

impl Output {
    /// `-` is standard output.
    pub fn new(path: &Path) -> Outcome<Self> {
        if path == Path::new("-") || descriptor(path) == Some(1) {
            HAS_TAKEN_STDOUT.store(true, Ordering::Relaxed);
            return Ok(Self::Stdout);
        }
        match fs::metadata(path) {
            _ if path.is_dir() || path.to_string_lossy().ends_with('/') => {
                Err(unwritable(path, &"it is a folder"))
            }
            Ok(existing) if existing.permissions().readonly() => Err(unwritable(path, &"it is read-only")),
            Ok(existing) if !existing.is_file() || descriptor(path).is_some() => {
                Ok(Self::Stream(path.into()))
            }
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(unwritable(path, &error)),
            _ => {
                // Through a link, the file that it points to is the one to replace.
                let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
                Self::check_beside(&target).map(|()| Self::File(target))
            }
        }
    }

    /// Refuses a path in whose folder no file can be made.
    pub fn check_beside(path: &Path) -> Outcome {
        temporary(path).map(drop).map_err(|error| unwritable(path, &error.kind()))
    }

    /// Refuses to write over `input`.
    pub fn apart_from(self, input: &Path) -> Outcome<Self> {
        if matches!(&self, Self::File(path) if fs::canonicalize(input).is_ok_and(|input| input == *path)) {
            return Err(Failure::in_file(input, "is both the input and the output. Choose another output"));
        }
        Ok(self)
    }

    pub fn is_stream(&self) -> bool {
        !matches!(self, Self::File(_))
    }

    pub fn write_with(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome {
        let (path, ended) = match self {
            Self::Stdout => {
                let mut out = io::stdout().lock();
                (Path::new("standard output"), write(&mut out).and_then(|()| out.flush()))
            }
            Self::Stream(path) => {
                (&**path, File::options().append(true).open(path).and_then(|mut file| write(&mut file)))
            }
            Self::File(path) => {
                let replace = |(file, _unfinished): (NamedTempFile, Unfinished)| {
                    fs::metadata(path)
                        .map_or(Ok(()), |existing| file.as_file().set_permissions(existing.permissions()))?;
                    Ok(file.persist(path).map(drop)?)
                };
                (&**path, written(path, write).and_then(replace))
            }
        };
        match ended {
            // A reader that has seen enough, such as `head`, is no fault.
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(failed(path, &error)),
            _ => Ok(()),
        }
    }

    pub fn write(&self, bytes: &[u8]) -> Outcome {
        self.write_with(|out| out.write_all(bytes))
    }

    /// Writes `wanted`, or else `wanted-2` and so on, and returns which. Taking a name and filling it
    /// are one step, so two runs never get the same one.
    pub fn write_new(wanted: &Path, bytes: &[u8]) -> Outcome<PathBuf> {
        let (mut file, _unfinished) =
            written(wanted, |out| out.write_all(bytes)).map_err(|error| failed(wanted, &error))?;
        let [stem, extension] =
            [wanted.file_stem(), wanted.extension()].map(|part| part.unwrap_or_default().to_string_lossy());
        let (mut path, mut number) = (wanted.to_owned(), 1);
        loop {
            match file.persist_noclobber(&path) {
                Ok(_) => return Ok(path),
                Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => file = taken.file,
                Err(other) => return Err(failed(&path, &other.error)),
            }
            number += 1;
            path.set_file_name(format!("{stem}-{number}.{extension}"));
        }
    }
}
