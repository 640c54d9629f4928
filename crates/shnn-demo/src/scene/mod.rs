//! From the models on show and the reader's choices to what the page draws.

mod legend;
mod notes;
mod panels;
mod passes;
mod start;
mod task;

pub use legend::Entry;
pub use notes::{Note, NoteKind};
pub(crate) use task::SceneTask;

use crate::Panel;
use serde::{Deserialize, Serialize};
use shnn::Order;
use shnn::figures::View;

/// The reader's choices of what to see.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct SceneRequest {
    /// The main figure.
    pub view: View,
    /// Whether the mechanism is shown beside it.
    pub with_mechanism: bool,
    /// The order of correction. A model that does not have it is read at the nearest that it has.
    #[cfg_attr(feature = "typescript", tsify(type = "string"))]
    pub order: Order,
    /// Where the orbits start.
    pub start: Option<Vec<f64>>,
    /// The degree of freedom whose plane is shown, from 0.
    pub plane: usize,
    /// Whether to draw some training pairs.
    pub pairs: bool,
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
    /// The order at which the main model is drawn.
    pub order: usize,
    /// The orders that can be told apart. None if there is no correction.
    pub orders: Vec<usize>,
    /// Where the orbits start.
    pub start: Vec<f64>,
    /// How long they last.
    pub duration: f64,
    /// What a reader should know about the figure.
    pub notes: Vec<Note>,
    /// Whether a GPU sampled the model.
    pub on_gpu: bool,
}

/// A part of a scene that is still being worked out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
pub enum Pending {
    /// The figure is not there yet, or only in part.
    Figure,
    /// The automatic order. Until it is known, the models are drawn at a low one.
    Order,
    /// ε_H, and the values under the pointer.
    Numbers,
}

/// What a slice of work on a scene has brought.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify), tsify(missing_as_null))]
pub struct SceneUpdate {
    /// The scene, if it has changed.
    pub scene: Option<Scene>,
    /// What is yet to come. The scene is finished when nothing is.
    pub pending: Vec<Pending>,
    /// The share of a partial figure that is drawn.
    pub fraction: Option<f64>,
}
