//! Each figure once, as data that [`shnn_plot`] draws anywhere.
//!
//! Sampling a Hamiltonian is kept apart from composing a figure, so that a page can keep the
//! samples while the reader changes the rest.

mod charts;
mod plane;
mod slice;
mod unexplained;
mod view;

pub use charts::{Spread, against_h, against_time, loss};
pub use plane::{aligned, error_map, level_sets, phase_portrait, trajectories};
pub use slice::Slice;
pub use unexplained::unexplained;
pub use view::{View, ViewOptions, view};

use crate::Scheme;
use shnn_plot::{Mark, Role, Shape};

/// A Hamiltonian as a legend knows it.
#[derive(Debug, Clone, PartialEq)]
pub struct Series {
    /// Its name.
    pub label: String,
    /// Its colour and dashes.
    pub role: Role,
}

impl Series {
    /// The true system.
    pub fn truth() -> Self {
        Self { label: "true".into(), role: Role::Truth }
    }

    /// A model of `scheme` read at `order`. `None` is a baked model.
    pub fn learned(scheme: Option<Scheme>, order: usize) -> Self {
        let (name, raw, corrected) = match scheme {
            None | Some(Scheme::Exact) => {
                return Self { label: "corrected network".into(), role: Role::MidpointCorrected };
            }
            Some(Scheme::ForwardEuler) => {
                return Self { label: "forward Euler (plain HNN)".into(), role: Role::ForwardEuler };
            }
            Some(Scheme::SymplecticEuler) => {
                ("symplectic Euler", Role::SymplecticEuler, Role::SymplecticEulerCorrected)
            }
            Some(Scheme::Midpoint) => ("midpoint", Role::Midpoint, Role::MidpointCorrected),
        };
        if scheme.is_some_and(|scheme| order <= scheme.order()) {
            Self { label: format!("{name}, modified Hamiltonian"), role: raw }
        } else {
            Self { label: format!("{name}, corrected to order {order}"), role: corrected }
        }
    }

    /// A mark of this series.
    pub fn mark(&self, shape: Shape) -> Mark {
        Mark::new(&self.label, self.role, shape)
    }
}
