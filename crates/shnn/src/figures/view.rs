//! The views that there are, and one of a model from start to finish.

use super::{Choices, Comparison, SampleCache, Slice};
use crate::{Error, Learned, Order};
use serde::{Deserialize, Serialize};
use shnn_dynamics::{Layout, coordinate_names, pace};
use shnn_plot::Sheet;
use strum::VariantArray;

/// An orbit lasts this many training steps, unless the user says otherwise.
const STEPS: f64 = 50.0;
/// A longer orbit would only fill its figure with ink.
const MOST_STEPS: f64 = 1e5;
const ROWS_PER_STEP: f64 = 10.0;
const ROWS: [f64; 2] = [200.0, 20_000.0];

/// A figure.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum View {
    /// The apparatus in motion.
    Mechanism,
    /// The learned field, level sets and orbits.
    #[default]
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

/// What decides which views suit a model.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ModelFacts {
    /// Its degrees of freedom.
    pub dof: usize,
    /// Whether the true H is known.
    pub has_truth: bool,
    /// Whether it records its losses.
    pub has_history: bool,
    /// Whether it keeps some measured pairs.
    pub has_snapshots: bool,
    /// Whether its training pairs are at hand.
    pub has_pairs: bool,
}

impl ModelFacts {
    /// Of a model from a file.
    pub fn of(learned: &Learned) -> Self {
        let details = &learned.model().details;
        Self {
            dof: Layout::of(learned.dim()).dof,
            has_truth: learned.truth().is_some(),
            has_history: details.training.is_some(),
            has_snapshots: details.snapshots.is_some(),
            has_pairs: false,
        }
    }

    /// The views that suit such a model.
    pub fn views(self) -> Vec<View> {
        View::all().filter(|view| view.check(self).is_ok()).collect()
    }
}

impl View {
    /// Every view.
    pub fn all() -> impl Iterator<Item = Self> {
        Self::VARIANTS.iter().copied()
    }

    /// Whether it moves, or trains further models, so that only the page has it.
    pub fn is_live(self) -> bool {
        matches!(self, Self::Mechanism | Self::Convergence | Self::Unstructured)
    }

    /// Whether it shows the orbits from one start.
    pub fn has_orbits(self) -> bool {
        !matches!(
            self,
            Self::LevelSets | Self::ErrorMap | Self::Loss | Self::Convergence | Self::Poincare | Self::Misfit
        )
    }

    /// Refuses a model that this view does not suit.
    pub fn check(self, facts: ModelFacts) -> Result<(), Error> {
        let conflict = |message: &str| Err(Error::Conflict(message.into()));
        match self {
            Self::ErrorMap | Self::Convergence if !facts.has_truth => Err(Error::NoTruth),
            Self::Loss if !facts.has_history => Err(Error::NoHistory),
            Self::Misfit if !facts.has_snapshots => Err(Error::NoSnapshots),
            Self::Convergence if facts.dof > 1 => conflict(
                "this view trains many models, which is quick only for one degree of freedom. \
                 For other systems, run `shnn reproduce`",
            ),
            Self::Poincare if facts.dof == 1 => {
                conflict("a Poincaré section needs two or more degrees of freedom. Choose another view")
            }
            Self::Unstructured if !facts.has_pairs => {
                conflict("this view needs the training pairs, which a model file does not hold. Train here")
            }
            _ => Ok(()),
        }
    }
}

/// The choices that a view leaves open.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ViewOptions {
    /// The order of correction.
    pub order: Order,
    /// The names of the coordinates across and up.
    pub axes: Option<Vec<String>>,
    /// A state in the plane that is shown.
    pub through: Option<Vec<f64>>,
    /// Where orbits start.
    pub start: Option<Vec<f64>>,
    /// How long they last.
    pub duration: Option<f64>,
}

/// Draws up one figure of `learned`.
pub fn view(learned: &Learned, view: View, options: &ViewOptions) -> Result<Sheet, Error> {
    if view.is_live() {
        return Err(Error::Conflict(format!("only the page has the view {view}. Choose another")));
    }
    view.check(ModelFacts::of(learned))?;
    let (slice, step) = (slice(learned, options)?, learned.usual_step());
    let duration = options.duration.unwrap_or(STEPS * step);
    if !(duration > 0.0 && duration <= MOST_STEPS * step) {
        return Err(Error::setting(
            "the duration",
            duration,
            format!("positive, and at most {:.0e}", MOST_STEPS * step),
        ));
    }
    let raw_and_corrected = vec![(learned, 1), (learned, learned.order(options.order)?)];
    let comparison = Comparison::new(raw_and_corrected, &SampleCache::default())?;
    let start = match &options.start {
        Some(start) => learned.check_start(start).map(|()| start.clone())?,
        None if view.has_orbits() || view == View::Poincare => pace::finish(comparison.typical_start()),
        None => Slice::middle(&slice.region),
    };
    let rows = (ROWS_PER_STEP * duration / step).clamp(ROWS[0], ROWS[1]).round() as usize;
    let choices = Choices { slice: &slice, start: &start, duration, rows, pairs: None, patience: None };
    let figures = pace::finish(comparison.compose(view, &choices))?.figures;
    Ok(Sheet::new(figures, if view == View::Misfit { 2 } else { 1 }))
}

fn slice(learned: &Learned, options: &ViewOptions) -> Result<Slice, Error> {
    let (region, names) = (learned.region(), coordinate_names(learned.dim()));
    let find = |axis: &String| names.iter().position(|name| name.eq_ignore_ascii_case(axis));
    let axes = match &options.axes {
        None => [Layout::of(names.len()).position(0), 0],
        Some(axes) => match axes.iter().map(find).collect::<Vec<_>>()[..] {
            [Some(x), Some(y)] if x != y => [x, y],
            _ => {
                return Err(Error::setting(
                    "the pair of axes",
                    axes.join(","),
                    format!("two of {}", names.join(", ")),
                ));
            }
        },
    };
    let through = match &options.through {
        Some(through) => learned.check_start(through).map(|()| through.clone())?,
        None => Slice::middle(&region),
    };
    Ok(Slice::of(learned, axes, &through))
}
