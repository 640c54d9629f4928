use serde::Deserialize;
use shnn::data::{Reader, Roles};
use shnn::{Error, Scheme, Settings, Source, System};

/// The paper's schemes, which are shown side by side. The first is the main one.
const COMPARED: [Scheme; 3] = [Scheme::Midpoint, Scheme::SymplecticEuler, Scheme::ForwardEuler];

/// Where the pairs come from, if there are no tables: a formula, or else a built-in system.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(default)]
pub struct DataSpec {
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
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Setup {
    /// The data.
    pub data: DataSpec,
    /// How to fit them.
    pub settings: Settings,
    /// Whether to train with the paper's three schemes, and not only that of the settings.
    pub compare: bool,
}

impl Setup {
    pub(crate) fn source(&self, tables: &[Vec<u8>]) -> Result<Source, Error> {
        let (DataSpec { system, hamiltonian, region, columns }, angles) = (&self.data, &self.settings.angles);
        if !tables.is_empty() {
            let mut reader = Reader::default();
            tables.iter().try_for_each(|table| reader.add(table, columns, self.settings.h))?;
            return Ok(reader.finish(angles)?.into());
        }
        match (hamiltonian, region) {
            (Some(formula), _) => Source::formula(formula, region.as_deref(), angles),
            (None, Some(_)) => Err(Error::Conflict(
                "a region belongs to a formula. Give one, or leave the region out".into(),
            )),
            (None, None) => Ok(Source::System(system.unwrap_or(System::Pendulum))),
        }
    }

    /// The settings of each run. The first one's model is the one that is saved and reported.
    pub(crate) fn runs(&self) -> Vec<Settings> {
        let with = |scheme| Settings { scheme: Some(scheme), ..self.settings.clone() };
        if self.compare { COMPARED.map(with).into() } else { vec![self.settings.clone()] }
    }
}
