use crate::{Model, Scheme};
use serde::{Deserialize, Serialize};
use shnn_plot::{Mark, Shape, Style};

/// What a series shows, which decides its colour and dashes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// The true system.
    Truth,
    /// The plain HNN.
    ForwardEuler,
    /// Symplectic Euler's modified Hamiltonian.
    SymplecticEuler,
    /// Its correction.
    SymplecticEulerCorrected,
    /// The midpoint rule's modified Hamiltonian.
    Midpoint,
    /// Its correction.
    MidpointCorrected,
    /// A model that was fitted through the exact flow.
    Exact,
    /// A network for the field, with no Hamiltonian.
    Unstructured,
}

impl Role {
    /// How it is drawn.
    pub fn style(self) -> Style {
        match self {
            Self::Truth => Style::Reference,
            Self::ForwardEuler => Style::Vermilion,
            Self::SymplecticEuler => Style::Orange,
            Self::SymplecticEulerCorrected => Style::Blue,
            Self::Midpoint => Style::Pink,
            Self::MidpointCorrected => Style::Green,
            Self::Exact => Style::Indigo,
            Self::Unstructured => Style::Violet,
        }
    }
}

/// The truth or a model, as a legend knows it.
#[derive(Debug, Clone, PartialEq)]
pub struct Series {
    /// What it shows.
    pub role: Role,
    /// Its name, such as `midpoint`.
    pub name: String,
    /// What tells it from others of that name, such as `corrected to order 4`. May be empty.
    pub detail: String,
}

impl Series {
    fn new(role: Role, name: &str, detail: impl Into<String>) -> Self {
        Self { role, name: name.into(), detail: detail.into() }
    }

    /// The true system.
    pub fn truth() -> Self {
        Self::new(Role::Truth, "true", "")
    }

    /// A network whose outputs are the field itself.
    pub fn unstructured() -> Self {
        Self::new(Role::Unstructured, "network for the field", "no H")
    }

    /// A model of `scheme` read at `order`.
    pub fn learned(scheme: Scheme, order: usize) -> Self {
        let (name, raw, corrected) = match scheme {
            Scheme::ForwardEuler => return Self::new(Role::ForwardEuler, "forward Euler", "plain HNN"),
            Scheme::Exact => return Self::new(Role::Exact, "exact flow", ""),
            Scheme::SymplecticEuler => {
                ("symplectic Euler", Role::SymplecticEuler, Role::SymplecticEulerCorrected)
            }
            Scheme::Midpoint => ("midpoint", Role::Midpoint, Role::MidpointCorrected),
        };
        // Every other term of the midpoint rule's series is zero, so its order 3 is order 4.
        match order.next_multiple_of(scheme.order()) {
            order if order == scheme.order() => Self::new(raw, name, "modified Hamiltonian"),
            order => Self::new(corrected, name, format!("corrected to order {order}")),
        }
    }

    /// `model` read at `order`.
    pub fn of(model: &Model, order: usize) -> Self {
        match model.scheme {
            Some(scheme) => Self::learned(scheme, order),
            None if model.details.baked_order.is_none() && model.details.training.is_some() => {
                Self::learned(Scheme::Exact, 1)
            }
            None => Self::new(Role::MidpointCorrected, "corrected network", ""),
        }
    }

    /// The same without its order, for what belongs to the training and not to the correction.
    pub fn at_any_order(self) -> Self {
        if self.role == Role::ForwardEuler { self } else { Self { detail: String::new(), ..self } }
    }

    /// The name and the detail in one line.
    pub fn label(&self) -> String {
        match (self.role, self.detail.as_str()) {
            (_, "") => self.name.clone(),
            (Role::ForwardEuler, detail) => format!("{} ({detail})", self.name),
            (_, detail) => format!("{}, {detail}", self.name),
        }
    }

    /// A mark of this series.
    pub fn mark(&self, shape: Shape) -> Mark {
        Mark::new(self.label(), self.role.style(), shape)
    }
}
