//! The shell for browsers and Node. One module serves both threads: a worker holds a `Lab`, and
//! the page holds a `Picture` for each canvas.

#![cfg(target_arch = "wasm32")]

mod canvas;
mod lab;
mod model;
#[cfg(feature = "webgpu")]
mod parity;
mod picture;
mod tables;
mod values;

pub use lab::Lab;
pub use picture::Picture;
