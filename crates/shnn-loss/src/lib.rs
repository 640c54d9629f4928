//! The loss of the paper, with its gradient and Jacobian.
//!
//! The scheme's point is known from the data, so every scheme is the same problem: fit the
//! network's gradient at given points to given targets. That is a [`Regression`]. The loss through the
//! exact flow is one too, once it is [`Linearised`].

mod batch;
mod flow;
mod quadrature;
mod regression;
mod scaling;
mod tile;

pub use batch::{Batch, Penalty, Sums};
pub use flow::{Accuracy, Linearised};
pub use regression::Regression;
pub use scaling::Scaling;
pub use tile::Tile;
