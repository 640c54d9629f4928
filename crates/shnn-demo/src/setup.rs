use serde::Deserialize;
use shnn::{Error, Hamiltonian, Scheme, Settings, Solver, System};

/// A fit this small takes a few milliseconds, and looks the same as the full one.
const DRAFT_WIDTH: usize = 80;
const DRAFT_SAMPLES: usize = 400;

/// Where the pairs come from.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Source {
    /// A built-in system.
    #[cfg_attr(
        feature = "typescript",
        tsify(type = r#""spring" | "pendulum" | "double-pendulum" | "henon-heiles" | "kepler" | "fput""#)
    )]
    pub system: System,
}

impl Source {
    pub(crate) fn resolve(&self) -> Result<shnn::Source, Error> {
        Ok(shnn::Source::System(self.system))
    }
}

/// What to train.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Setup {
    /// The data.
    pub source: Source,
    /// How to fit them.
    pub settings: Settings,
    /// Whether to train with all three schemes, and not only that of the settings.
    pub compare: bool,
}

impl Setup {
    /// Whether the whole run is one solve in the plane, which is over before a reader could watch it.
    pub(crate) fn is_instant(&self) -> bool {
        let Settings { solver, layers, epochs, learning_rate, recipe, .. } = self.settings;
        let implies_direct = layers.is_none_or(|layers| layers == 1)
            && epochs.is_none()
            && learning_rate.is_none()
            && recipe.is_none();
        let is_direct = match solver.unwrap_or_default() {
            Solver::Auto => implies_direct,
            solver => solver == Solver::Direct,
        };
        is_direct && self.source.system.dim() == 2
    }

    /// A quicker and rougher fit of the same, if the run is instant.
    pub fn draft(mut self) -> Option<Self> {
        let Settings { width, samples, .. } = &mut self.settings;
        *width = Some(width.map_or(DRAFT_WIDTH, |width| width.min(DRAFT_WIDTH)));
        *samples = Some(samples.map_or(DRAFT_SAMPLES, |samples| samples.min(DRAFT_SAMPLES)));
        self.is_instant().then_some(self)
    }

    /// The settings of each run. The last one's model is the one that is saved and reported.
    pub(crate) fn runs(&self) -> Vec<Settings> {
        if !self.compare {
            return vec![self.settings.clone()];
        }
        let schemes = [Scheme::ForwardEuler, Scheme::SymplecticEuler, Scheme::Midpoint];
        schemes.map(|scheme| Settings { scheme: Some(scheme), ..self.settings.clone() }).into()
    }
}
