//! From the models on show and the reader's choices to what the page draws.

mod charts;
mod plane;
mod stage;
mod start;

pub(crate) use stage::Stage;

use crate::Panel;
use serde::{Deserialize, Serialize};
use shnn::Order;
use shnn::plot::Role;

/// A figure of the page.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
pub enum View {
    /// The apparatus in motion.
    Mechanism,
    /// The field, level sets and orbits.
    PhasePortrait,
    /// The learned level sets over the true ones.
    LevelSets,
    /// The orbits alone.
    Trajectories,
    /// The learned less the true H.
    ErrorMap,
    /// The losses against the epoch.
    Loss,
    /// H along the orbits.
    Energy,
    /// A position, and the distance from the true orbit, against time.
    Coordinate,
    /// ε_H against h.
    Convergence,
    /// A Poincaré section.
    Poincare,
    /// The orbit of a network that is fitted to the field and has no Hamiltonian.
    Unstructured,
    /// What the model does not explain of measured data.
    Misfit,
}

/// The reader's choices of what to see.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Staging {
    /// The main figure.
    pub view: View,
    /// Whether the mechanism is shown beside it.
    pub with_mechanism: bool,
    /// The order of correction. A model that does not have it is read at its highest.
    #[cfg_attr(feature = "typescript", tsify(type = "string"))]
    pub order: Order,
    /// Where the orbits start.
    pub start: Option<Vec<f64>>,
    /// The degree of freedom whose plane is shown, from 0.
    pub plane: usize,
    /// Whether to draw some training pairs.
    pub pairs: bool,
}

/// One line of a legend.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify), tsify(missing_as_null))]
pub struct Entry {
    /// The name of a series.
    pub label: String,
    /// Its colour and dashes.
    #[cfg_attr(feature = "typescript", tsify(type = "string"))]
    pub role: Role,
    /// Its ε_H, where that is known.
    pub eps_h: Option<f64>,
}

/// Everything that the page draws at one time.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Scene {
    /// The main figure, and then the mechanism if it is shown beside it.
    #[serde(skip)]
    pub panels: Vec<Panel>,
    /// The series.
    pub legend: Vec<Entry>,
    /// The order at which the reported model is read.
    pub order: usize,
    /// The highest order that it has.
    pub highest_order: usize,
    /// Where the orbits start.
    pub start: Vec<f64>,
    /// How long they last.
    pub duration: f64,
    /// What a reader should know about the figure.
    pub notes: Vec<String>,
    /// Whether a GPU sampled the model.
    pub on_gpu: bool,
    /// Whether asking again would add to it.
    pub unfinished: bool,
}
