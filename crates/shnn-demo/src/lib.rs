//! What the page shows, without the DOM.
//!
//! A [`Lab`] trains or opens models and composes a [`Scene`] of them, a short slice of work at a
//! time. A scene's [`Panel`]s are plain data, which another thread draws, animates and reads.

mod about;
mod error;
mod lab;
mod mechanism;
mod models;
mod panel;
mod scene;
mod setup;
mod sweep;
mod training;

pub use about::{About, TrainingInfo};
pub use error::{ErrorKind, LabError};
pub use lab::Lab;
pub use panel::Panel;
pub use scene::{Entry, Note, NoteKind, Pending, Scene, SceneRequest, SceneUpdate};
pub use setup::{DataSpec, Setup};
pub use training::{Run, Step};
