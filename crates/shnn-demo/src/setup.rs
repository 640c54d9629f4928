use serde::Deserialize;
use shnn::data::{Reader, Roles};
use shnn::{Error, Scheme, Settings, Solver, System};

/// A fit this small takes a few milliseconds, and looks the same as the full one.
const DRAFT_WIDTH: usize = 80;
const DRAFT_SAMPLES: usize = 400;

/// Where the pairs come from, if there are no tables: a formula, or else a built-in system.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(default)]
pub struct Source {
    /// A built-in system. By default, the pendulum.
    #[cfg_attr(
        feature = "typescript",
        tsify(type = r#""spring" | "pendulum" | "double-pendulum" | "henon-heiles" | "kepler" | "fput""#)
    )]
    pub system: Option<System>,
    /// H in p and q, or in p1, q1, p2, ….
    pub hamiltonian: Option<String>,
    /// Where its pairs start, such as `-2:2`.
    pub region: Option<String>,
    /// The columns of the tables.
    #[cfg_attr(feature = "typescript", tsify(type = "Roles"))]
    pub columns: Roles,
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
    pub(crate) fn resolve(&self, tables: &[Vec<u8>]) -> Result<shnn::Source, Error> {
        let (Source { system, hamiltonian, region, columns }, angles) = (&self.source, &self.settings.angles);
        if !tables.is_empty() {
            let mut reader = Reader::default();
            tables.iter().try_for_each(|table| reader.add(table, columns, self.settings.h))?;
            return Ok(reader.finish(angles)?.into());
        }
        match (hamiltonian, region) {
            (Some(formula), _) => shnn::Source::formula(formula, region.as_deref(), angles),
            (None, Some(_)) => Err(Error::Conflict(
                "a region belongs to a formula. Give one, or leave the region out".into(),
            )),
            (None, None) => Ok(shnn::Source::System(system.unwrap_or(System::Pendulum))),
        }
    }

    /// Whether the whole run is one solve in the plane, which is over before a reader could watch it.
    pub(crate) fn is_instant(&self, source: &shnn::Source) -> bool {
        let Settings { solver, layers, epochs, learning_rate, recipe, .. } = self.settings;
        let implies_direct = layers.is_none_or(|layers| layers == 1)
            && epochs.is_none()
            && learning_rate.is_none()
            && recipe.is_none();
        let is_direct = match solver.unwrap_or_default() {
            Solver::Auto => implies_direct,
            solver => solver == Solver::Direct,
        };
        is_direct && source.dim() == 2
    }

    /// A quicker and rougher fit of the same, if the run is instant.
    pub fn draft(mut self) -> Option<Self> {
        let Settings { width, samples, .. } = &mut self.settings;
        *width = Some(width.map_or(DRAFT_WIDTH, |width| width.min(DRAFT_WIDTH)));
        *samples = Some(samples.map_or(DRAFT_SAMPLES, |samples| samples.min(DRAFT_SAMPLES)));
        self.is_instant(&self.resolve(&[]).ok()?).then_some(self)
    }

    /// The settings of each run. The last one's model is the one that is saved and reported.
    pub(crate) fn runs(&self, source: &shnn::Source) -> Result<Vec<Settings>, Error> {
        if !self.compare {
            return Ok(vec![self.settings.clone()]);
        }
        let h = Some(source.h(&self.settings)?);
        let schemes = [Scheme::ForwardEuler, Scheme::SymplecticEuler, Scheme::Midpoint];
        Ok(schemes.map(|scheme| Settings { h, scheme: Some(scheme), ..self.settings.clone() }).into())
    }
}
