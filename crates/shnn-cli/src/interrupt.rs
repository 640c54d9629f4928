//! Ctrl-C and SIGTERM. They end the command at once and leave no half-written file, unless it has
//! asked to be told, because it has something to save.

use std::io;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use tempfile::NamedTempFile;

static IS_DEFERRED: AtomicBool = AtomicBool::new(false);
static IS_ASKED: AtomicBool = AtomicBool::new(false);
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn catch() {
    let handler = || {
        // A second signal does not wait for the weights to be saved.
        if IS_ASKED.swap(true, Ordering::Relaxed) || !IS_DEFERRED.load(Ordering::Relaxed) {
            // Held to the end, so that no other file is begun.
            let paths = unfinished();
            paths.iter().for_each(|path| drop(std::fs::remove_file(path)));
            crate::console::end_progress();
            std::process::exit(130);
        }
    };
    if let Err(error) = ctrlc::set_handler(handler) {
        crate::failure::warn(format!("Ctrl-C cannot be caught, so it will save nothing: {error}"));
    }
}

/// From now on, the first signal only sets [`is_asked`].
pub fn defer() {
    IS_DEFERRED.store(true, Ordering::Relaxed);
}

pub fn is_asked() -> bool {
    IS_ASKED.load(Ordering::Relaxed)
}

/// While this lives, a signal removes its file.
pub struct Unfinished(PathBuf);

impl Unfinished {
    pub fn create(make: impl FnOnce() -> io::Result<NamedTempFile>) -> io::Result<(NamedTempFile, Self)> {
        let mut paths = unfinished();
        let file = make()?;
        paths.push(file.path().into());
        let unfinished = Self(file.path().into());
        Ok((file, unfinished))
    }
}

impl Drop for Unfinished {
    fn drop(&mut self) {
        unfinished().retain(|path| *path != self.0);
    }
}
