use crate::{Error, Formula, Hamiltonian, Model, Pairs, Region, Settings, System};
use shnn_data::{Observations, Recording, Tally};
use shnn_dynamics::formula::coordinate_index;
use shnn_dynamics::statistics::{mean, quantile};
use shnn_dynamics::{States, Stream, coordinate_names};
use std::f64::consts::{PI, TAU};
use std::sync::Arc;

/// The step for a Hamiltonian that has no default of its own, and then shorter ones.
const DEFAULT_STEPS: [f64; 3] = [0.2, 0.1, 0.05];
/// A default step moves nearly every state by less than this share of the region's half-widths.
const DEFAULT_MOVE: f64 = 0.65;
/// No scheme learns anything from longer steps of a simulation, and they would take long to make.
const LONGEST_SIMULATED_H: f64 = 100.0;
/// Half of each side of a formula's region, unless the user gives one or it is an angle.
const DEFAULT_HALF_WIDTH: f64 = 2.0;
const PROBES: usize = 200;

/// Where pairs come from.
#[derive(Clone)]
pub enum Source {
    /// Simulated from a built-in system.
    System(System),
    /// Simulated from a formula, starting in a region. The model keeps the formula.
    Formula(Formula, Region),
    /// Simulated from any Hamiltonian, starting in a region.
    Hamiltonian(Arc<dyn Hamiltonian>, Region),
    /// Given, with what became of the rows of their table if they had one.
    Pairs(Pairs, Option<Tally>),
    /// Made from measured trajectories.
    Recording(Recording),
}

impl From<Pairs> for Source {
    fn from(pairs: Pairs) -> Self {
        Self::Pairs(pairs, None)
    }
}

impl From<Observations> for Source {
    fn from(observations: Observations) -> Self {
        match observations {
            Observations::Pairs(shnn_data::ObservedPairs { pairs, tally, .. }) => Self::Pairs(
                Pairs { h: pairs.usual_step(), starts: pairs.starts, ends: pairs.ends },
                Some(tally),
            ),
            Observations::Recording(recording) => Self::Recording(recording),
        }
    }
}

/// The indices into q of the positions that `names` mean.
fn named_angles(names: &[String], dim: usize) -> Result<Vec<usize>, Error> {
    let find = |name: &String| {
        coordinate_index(name, dim).and_then(|index| index.checked_sub(dim / 2)).ok_or_else(|| {
            let positions = coordinate_names(dim).split_off(dim / 2).join(", ");
            Error::setting("an angle", format!("`{name}`"), format!("one of {positions}"))
        })
    };
    let named = names.iter().map(find).collect::<Result<Vec<_>, _>>()?;
    Ok((0..dim / 2).filter(|angle| named.contains(angle)).collect())
}

/// Whether a whole turn of the position `angle` leaves the field as it was.
fn is_periodic(hamiltonian: &dyn Hamiltonian, region: &Region, angle: usize) -> bool {
    let mut probes = region.measuring_points(PROBES);
    let before = hamiltonian.evaluate(&probes).fields;
    probes.rows_mut().for_each(|state| state[region.dim() / 2 + angle] += TAU);
    let (after, size) =
        (hamiltonian.evaluate(&probes).fields, mean(before.values().iter().map(|value| value.abs())));
    before.values().iter().zip(after.values()).all(|(before, after)| (before - after).abs() <= 1e-9 * size)
}

fn default_h(hamiltonian: &dyn Hamiltonian, region: &Region) -> f64 {
    let (fields, half_widths) = (
        hamiltonian.evaluate(&region.sample(10 * PROBES, &mut Stream::Measurement.rng(0))).fields,
        region.half_widths(),
    );
    let speed =
        |field: &[f64]| field.iter().zip(&half_widths).map(|(f, half)| f.abs() / half).fold(0.0, f64::max);
    let fast = quantile(fields.rows().map(speed), 0.99);
    let steps = (0..25).flat_map(|decade| DEFAULT_STEPS.map(|step| step / 10f64.powi(decade)));
    steps.into_iter().find(|step| step * fast <= DEFAULT_MOVE).unwrap_or(DEFAULT_STEPS[0])
}

impl Source {
    /// A Hamiltonian as users write it. `sides` are those of [`Region::with_sides`]; the rest of
    /// the region is −2 to 2, or a whole turn for `angles`.
    pub fn formula(text: &str, sides: Option<&str>, angles: &[String]) -> Result<Self, Error> {
        let formula: Formula = text.parse()?;
        let mut region = Region::cube(formula.dim(), DEFAULT_HALF_WIDTH);
        for index in named_angles(angles, formula.dim())?.into_iter().map(|angle| formula.dim() / 2 + angle) {
            (region.lower[index], region.upper[index]) = (-PI, PI);
        }
        if let Some(sides) = sides {
            let shown: String = sides.chars().take(60).collect();
            region = region
                .with_sides(sides)
                .map_err(|allowed| Error::setting("the region", format!("`{shown}`"), allowed))?;
        }
        let probes = region.sample(10 * PROBES, &mut Stream::Measurement.rng(0));
        let values = formula.evaluate(&probes);
        let is_finite =
            |row: &usize| (values.energies[*row] + values.fields.row(*row).iter().sum::<f64>()).is_finite();
        match (0..probes.len()).find(|row| !is_finite(row)) {
            Some(row) => {
                let named = coordinate_names(formula.dim()).into_iter().zip(probes.row(row));
                Err(Error::NotFinite(
                    named.map(|(name, value)| format!("{name} = {value:.3}")).collect::<Vec<_>>().join(", "),
                ))
            }
            None => Ok(Self::Formula(formula, region)),
        }
    }

    /// The built-in system or the formula that a model names, if it suits the network.
    pub fn recorded_in(model: &Model) -> Option<Self> {
        let details = &model.details;
        let system = || Some(Self::System(details.system.as_ref()?.parse().ok()?));
        let formula =
            || Some(Self::Formula(details.formula.as_ref()?.parse().ok()?, details.region.clone()?));
        let suits =
            |source: &Self| source.truth().is_some_and(|truth| truth.dim() == model.weights.architecture.dim);
        system().or_else(formula).filter(suits)
    }

    /// The numbers in one state.
    pub fn dim(&self) -> usize {
        match self {
            Self::System(system) => system.dim(),
            Self::Formula(_, region) | Self::Hamiltonian(_, region) => region.dim(),
            Self::Pairs(pairs, _) => pairs.starts.dim(),
            Self::Recording(recording) => recording.dim(),
        }
    }

    /// The true Hamiltonian, where it is known.
    pub fn truth(&self) -> Option<Arc<dyn Hamiltonian>> {
        match self {
            Self::System(system) => Some(Arc::new(*system)),
            Self::Formula(formula, _) => Some(Arc::new(formula.clone())),
            Self::Hamiltonian(hamiltonian, _) => Some(hamiltonian.clone()),
            Self::Pairs(..) | Self::Recording(_) => None,
        }
    }

    /// Where simulated pairs start.
    pub(crate) fn region(&self) -> Option<Region> {
        match self {
            Self::System(system) => Some(system.region()),
            Self::Formula(_, region) | Self::Hamiltonian(_, region) => Some(region.clone()),
            Self::Pairs(..) | Self::Recording(_) => None,
        }
    }

    /// The time between snapshots under `settings`. For a recording, choosing it takes a few fits.
    pub fn h(&self, settings: &Settings) -> Result<f64, Error> {
        Ok(match (self, settings.h) {
            (Self::Pairs(pairs, _), _) => pairs.h,
            (Self::Recording(recording), Some(h)) => recording.spacing_near(h)?,
            (Self::Recording(recording), None) => crate::spacing::choose(self, recording, settings),
            (_, Some(h)) => h,
            (Self::System(system), None) => system.default_h(),
            (Self::Formula(formula, region), None) => default_h(formula, region),
            (Self::Hamiltonian(hamiltonian, region), None) => default_h(&**hamiltonian, region),
        })
    }

    /// The indices into q that are angles: those that `settings` name, or else the source's own.
    pub(crate) fn angles(&self, settings: &Settings) -> Result<Vec<usize>, Error> {
        match self {
            Self::Recording(recording) => return Ok(recording.angles().into()),
            Self::System(system) if settings.angles.is_empty() => return Ok(system.angles().into()),
            _ => {}
        }
        let angles = named_angles(&settings.angles, self.dim())?;
        let known = self.truth().filter(|_| !angles.is_empty()).zip(self.region());
        let is_wrong = |angle: &&usize| {
            known.as_ref().is_some_and(|(truth, region)| !is_periodic(&**truth, region, **angle))
        };
        match angles.iter().find(is_wrong) {
            Some(angle) => Err(Error::Conflict(format!(
                "H is not periodic in {}, so that is no angle. Leave it out of the angles",
                coordinate_names(self.dim())[self.dim() / 2 + angle]
            ))),
            None => Ok(angles),
        }
    }

    /// `count` pairs, or all that there are if those are fewer, with the noise that `settings` ask for.
    pub fn pairs(&self, settings: &Settings, count: usize) -> Result<Pairs, Error> {
        settings.check()?;
        let (h, seed) = (self.h(settings)?, settings.seed.unwrap_or(0));
        let simulate = |hamiltonian: &dyn Hamiltonian, region: &Region, starts: States| match h {
            ..=LONGEST_SIMULATED_H => {
                Pairs::simulate(hamiltonian, region, starts, h).map_err(|_| Error::Runaway(h))
            }
            _ => Err(Error::setting("h", h, format!("at most {LONGEST_SIMULATED_H} for a simulation"))),
        };
        let mut rng = Stream::States.rng(seed);
        let mut pairs = match self {
            Self::System(system) => simulate(system, &system.region(), system.sample(count, &mut rng))?,
            Self::Formula(formula, region) => simulate(formula, region, region.sample(count, &mut rng))?,
            Self::Hamiltonian(hamiltonian, region) => {
                simulate(&**hamiltonian, region, region.sample(count, &mut rng))?
            }
            Self::Pairs(pairs, _) => {
                let mut pairs = pairs.thinned(count);
                pairs.unwrap_angles(&self.angles(settings)?);
                pairs
            }
            Self::Recording(recording) => recording.spaced(h, count).pairs,
        };
        pairs.add_noise(settings.noise.unwrap_or(0.0), seed);
        Ok(pairs)
    }
}
