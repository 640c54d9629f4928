//! What the page shows, without the DOM.
//!
//! A [`Lab`] trains or opens models and composes a [`Scene`] of them, a short slice of work at a
//! time. A scene's [`Panel`]s are plain data, which another thread draws, animates and reads.

mod about;
mod cast;
mod chebyshev;
mod lab;
mod mechanism;
mod method;
mod panel;
mod scene;
mod section;
mod setup;
mod sweep;
mod trace;

pub use about::About;
pub use lab::{Lab, Outlook, Step};
pub use panel::Panel;
pub use scene::{Entry, Scene, Staging, View};
pub use setup::{Setup, Source};
