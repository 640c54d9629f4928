use crate::{Conflict, Error, Formula, Hamiltonian, Model, Pairs, Region, Setting, Settings, System};
use shnn_data::{Observations, ObservedPairs, Recording, Roles, Tally, TimedPairs};
use shnn_dynamics::formula::coordinate_index;
use shnn_dynamics::statistics::{mean, quantile};
use shnn_dynamics::{Layout, States, Stream, coordinate_names, pace};
use std::borrow::Cow;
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
    /// Given, each with its own step, and with their angles in order.
    Observed(ObservedPairs),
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
            Observations::Pairs(observed) => Self::Observed(observed),
            Observations::Recording(recording) => Self::Recording(recording),
        }
    }
}

/// The indices into q of the positions that `names` mean.
fn named_angles(names: &[String], dim: usize) -> Result<Vec<usize>, Error> {
    let layout = Layout::of(dim);
    let find = |name: &String| {
        coordinate_index(name, dim).and_then(|index| layout.index_in_q(index)).ok_or_else(|| {
            let positions = coordinate_names(dim).split_off(layout.dof).join(", ");
            Setting::Angles.refuses(format!("`{name}`"), format!("one of {positions}"))
        })
    };
    let named = names.iter().map(find).collect::<Result<Vec<_>, _>>()?;
    Ok((0..layout.dof).filter(|angle| named.contains(angle)).collect())
}

/// The inverse of [`named_angles`].
pub(crate) fn angle_names(angles: &[usize]) -> Vec<String> {
    angles.iter().map(|angle| format!("q{}", angle + 1)).collect()
}

/// Whether a whole turn of the position `angle` leaves the field as it was.
fn is_periodic(hamiltonian: &dyn Hamiltonian, region: &Region, angle: usize) -> bool {
    let mut probes = region.measuring_points(PROBES);
    let before = hamiltonian.evaluate(&probes).fields;
    probes.rows_mut().for_each(|state| state[region.layout().position(angle)] += TAU);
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
        for index in named_angles(angles, formula.dim())?
            .into_iter()
            .map(|angle| Layout::of(formula.dim()).position(angle))
        {
            (region.lower[index], region.upper[index]) = (-PI, PI);
        }
        Self::formula_in(formula, region, sides)
    }

    /// `formula` in `region`, with the `sides` that are given in place of its own.
    pub(crate) fn formula_in(
        formula: Formula,
        mut region: Region,
        sides: Option<&str>,
    ) -> Result<Self, Error> {
        if let Some(sides) = sides {
            let shown: String = sides.chars().take(60).collect();
            region = region
                .with_sides(sides)
                .map_err(|allowed| Setting::Region.refuses(format!("`{shown}`"), allowed))?;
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
            Self::Observed(observed) => observed.pairs.starts.dim(),
            Self::Recording(recording) => recording.dim(),
        }
    }

    /// The true Hamiltonian, where it is known.
    pub fn truth(&self) -> Option<Arc<dyn Hamiltonian>> {
        match self {
            Self::System(system) => Some(Arc::new(*system)),
            Self::Formula(formula, _) => Some(Arc::new(formula.clone())),
            Self::Hamiltonian(hamiltonian, _) => Some(hamiltonian.clone()),
            Self::Pairs(..) | Self::Observed(_) | Self::Recording(_) => None,
        }
    }

    /// Where simulated pairs start.
    pub(crate) fn region(&self) -> Option<Region> {
        match self {
            Self::System(system) => Some(system.region()),
            Self::Formula(_, region) | Self::Hamiltonian(_, region) => Some(region.clone()),
            Self::Pairs(..) | Self::Observed(_) | Self::Recording(_) => None,
        }
    }

    /// The time between snapshots under `settings`. Without one, that is a recording's own step, and a
    /// [`Job`](crate::Job) may then find a wider one better. Of uneven pairs, it is the median.
    pub fn h(&self, settings: &Settings) -> Result<f64, Error> {
        Ok(match (self, settings.h) {
            (Self::Pairs(pairs, _), _) => pairs.h,
            (Self::Observed(observed), _) => observed.pairs.usual_step(),
            (Self::Recording(recording), Some(h)) => recording.spacing_near(h)?,
            (Self::Recording(recording), None) => recording.step(),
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
            Self::Observed(observed) if !observed.angles.is_empty() => return Ok(observed.angles.clone()),
            Self::System(system) if settings.angles.is_empty() => return Ok(system.angles().into()),
            _ => {}
        }
        let angles = named_angles(&settings.angles, self.dim())?;
        let known = self.truth().filter(|_| !angles.is_empty()).zip(self.region());
        let is_wrong = |angle: &&usize| {
            known.as_ref().is_some_and(|(truth, region)| !is_periodic(&**truth, region, **angle))
        };
        match angles.iter().find(is_wrong) {
            Some(&angle) => {
                let position = Layout::of(self.dim()).position(angle);
                Err(Conflict::NotPeriodic(coordinate_names(self.dim()).swap_remove(position)).into())
            }
            None => Ok(angles),
        }
    }

    /// Whether its snapshots are at uneven times, so that only the exact flow fits them as they are.
    pub fn is_uneven(&self) -> bool {
        match self {
            Self::Observed(observed) => !observed.pairs.has_one_step(),
            Self::Recording(recording) => recording.is_uneven(),
            _ => false,
        }
    }

    /// The same, with pairs from memory checked and their angles put in order, as a table's are.
    pub(crate) fn observed(&self, settings: &Settings) -> Result<Cow<'_, Self>, Error> {
        let Self::Pairs(pairs, tally) = self else { return Ok(Cow::Borrowed(self)) };
        let mut observed = ObservedPairs::new(pairs.clone(), &settings.angles)?;
        if let Some(tally) = tally {
            observed.tally =
                Tally { notes: [&tally.notes[..], &observed.tally.notes].concat(), ..tally.clone() };
        }
        Ok(Cow::Owned(Self::Observed(observed)))
    }

    /// How its tables were read.
    pub fn roles(&self) -> Option<&Roles> {
        match self {
            Self::Observed(observed) => Some(&observed.roles),
            Self::Recording(recording) => Some(recording.roles()),
            _ => None,
        }
    }

    /// The most pairs that measured data can give.
    pub(crate) fn available_pairs(&self) -> usize {
        match self {
            Self::Pairs(pairs, _) => pairs.len(),
            Self::Observed(observed) => observed.pairs.len(),
            Self::Recording(recording) => {
                recording.stretches().iter().map(|stretch| stretch.times.len()).sum()
            }
            _ => usize::MAX,
        }
    }

    /// `count` pairs, or all that there are if those are fewer, with the noise that `settings` ask for.
    pub fn pairs(&self, settings: &Settings, count: usize) -> Result<Pairs, Error> {
        settings.check()?;
        let h = self.h(settings)?;
        let mut pairs = match self {
            Self::Recording(recording) => recording.spaced(h, count).pairs,
            _ if self.is_uneven() => {
                return Err(Conflict::UnevenSteps(settings.scheme.unwrap_or_default()).into());
            }
            _ => {
                let Pairs { starts, ends, .. } = pace::finish(self.clean_pairs(settings, count))?;
                Pairs { h, starts, ends }
            }
        };
        pairs.add_noise(settings.noise.unwrap_or(0.0), settings.seed.unwrap_or(0));
        Ok(pairs)
    }

    /// Up to `count` pairs, with no noise added.
    pub(crate) async fn clean_pairs(&self, settings: &Settings, count: usize) -> Result<TimedPairs, Error> {
        let (h, mut rng) = (self.h(settings)?, Stream::States.rng(settings.seed.unwrap_or(0)));
        let simulate = async |hamiltonian: &dyn Hamiltonian, region: &Region, starts: States| match h {
            ..=LONGEST_SIMULATED_H => Ok(Pairs::simulate_paced(hamiltonian, region, starts, h)
                .await
                .map_err(|_| Error::Runaway(h))?
                .into()),
            _ => Err(Setting::H.refuses(h, format!("at most {LONGEST_SIMULATED_H} for a simulation"))),
        };
        match &*self.observed(settings)? {
            Self::System(system) => simulate(system, &system.region(), system.sample(count, &mut rng)).await,
            Self::Formula(formula, region) => simulate(formula, region, region.sample(count, &mut rng)).await,
            Self::Hamiltonian(truth, region) => {
                simulate(&**truth, region, region.sample(count, &mut rng)).await
            }
            Self::Recording(recording) => Ok(recording.spaced(h, count).pairs.into()),
            Self::Pairs(pairs, _) => Ok(pairs.thinned(count).into()),
            Self::Observed(observed) => Ok(observed.pairs.thinned(count)),
        }
    }
}
