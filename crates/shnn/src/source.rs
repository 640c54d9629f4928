use crate::{Error, Hamiltonian, Pairs, Region, Settings, System};
use shnn_dynamics::{Stream, coordinate_names};
use std::sync::Arc;

pub(crate) const LEAST_PAIRS: usize = 10;
/// The step for a Hamiltonian that has no default of its own.
const DEFAULT_H: f64 = 0.2;
/// No scheme learns anything from longer steps of a simulation, and they would take long to make.
const LONGEST_SIMULATED_H: f64 = 100.0;

/// Where pairs come from.
#[derive(Clone)]
pub enum Source {
    /// Simulated from a built-in system.
    System(System),
    /// Simulated from any Hamiltonian, starting in a region.
    Hamiltonian(Arc<dyn Hamiltonian>, Region),
    /// Given.
    Pairs(Pairs),
}

impl Source {
    /// The numbers in one state.
    pub fn dim(&self) -> usize {
        match self {
            Self::System(system) => system.dim(),
            Self::Hamiltonian(_, region) => region.dim(),
            Self::Pairs(pairs) => pairs.starts.dim(),
        }
    }

    /// The true Hamiltonian, where it is known.
    pub fn truth(&self) -> Option<Arc<dyn Hamiltonian>> {
        match self {
            Self::System(system) => Some(Arc::new(*system)),
            Self::Hamiltonian(hamiltonian, _) => Some(hamiltonian.clone()),
            Self::Pairs(_) => None,
        }
    }

    /// The time between snapshots under `settings`.
    pub fn h(&self, settings: &Settings) -> f64 {
        match self {
            Self::System(system) => settings.h.unwrap_or(system.default_h()),
            Self::Hamiltonian(..) => settings.h.unwrap_or(DEFAULT_H),
            Self::Pairs(pairs) => pairs.h,
        }
    }

    /// The indices into q that are angles: those that `settings` name, or else the system's.
    pub(crate) fn angles(&self, settings: &Settings) -> Result<Vec<usize>, Error> {
        if let (Self::System(system), true) = (self, settings.angles.is_empty()) {
            return Ok(system.angles().to_vec());
        }
        let positions = coordinate_names(self.dim()).split_off(self.dim() / 2);
        let find = |name: &String| {
            let is_named = |(index, position): (usize, &String)| {
                [position, &format!("q{}", index + 1)]
                    .iter()
                    .any(|known| known.eq_ignore_ascii_case(name.trim()))
            };
            let unknown = || {
                Error::setting("an angle", format!("`{name}`"), format!("one of {}", positions.join(", ")))
            };
            positions.iter().enumerate().position(is_named).ok_or_else(unknown)
        };
        let mut angles = settings.angles.iter().map(find).collect::<Result<Vec<_>, _>>()?;
        angles.sort_unstable();
        angles.dedup();
        match self {
            Self::System(system) if angles.iter().any(|angle| !system.angles().contains(angle)) => {
                Err(Error::Conflict(format!(
                    "{system} is not periodic in {}. Leave out the angles",
                    settings.angles.join(",")
                )))
            }
            _ => Ok(angles),
        }
    }

    /// `count` pairs, or all that were given if those are fewer, with the noise that `settings` ask for.
    pub fn pairs(self, settings: &Settings, count: usize) -> Result<Pairs, Error> {
        settings.check()?;
        let (h, seed, angles) = (self.h(settings), settings.seed.unwrap_or(0), self.angles(settings)?);
        let simulate = |hamiltonian: &dyn Hamiltonian, region: &Region, starts| match h {
            ..=LONGEST_SIMULATED_H => {
                Pairs::simulate(hamiltonian, region, starts, h).map_err(|_| Error::Runaway(h))
            }
            _ => Err(Error::setting("h", h, format!("at most {LONGEST_SIMULATED_H} for a simulation"))),
        };
        let mut rng = Stream::States.rng(seed);
        let mut pairs = match self {
            Self::System(system) => simulate(&system, &system.region(), system.sample(count, &mut rng))?,
            Self::Hamiltonian(hamiltonian, region) => {
                simulate(&*hamiltonian, &region, region.sample(count, &mut rng))?
            }
            Self::Pairs(Pairs { h, starts, ends }) => {
                let mut pairs = Pairs { h, starts: starts.thinned(count), ends: ends.thinned(count) };
                pairs.unwrap_angles(&angles);
                pairs
            }
        };
        if let Some(sigma) = settings.noise.filter(|sigma| *sigma > 0.0) {
            pairs.add_noise(sigma, seed);
        }
        Ok(pairs)
    }

    /// The pairs, with the region that they cover. `periodic` are the angles that the network wraps.
    pub(crate) fn dataset(
        self,
        settings: &Settings,
        count: usize,
        periodic: &[usize],
    ) -> Result<(Pairs, Region), Error> {
        let known = match &self {
            Self::System(system) => Some(system.region().with_angles(periodic)),
            Self::Hamiltonian(_, region) => Some(region.clone().with_angles(periodic)),
            Self::Pairs(_) => None,
        };
        let pairs = self.pairs(settings, count)?;
        if pairs.len() < LEAST_PAIRS {
            return Err(Error::TooFewPairs(pairs.len()));
        }
        let region = known.unwrap_or_else(|| Region::around(&pairs.starts, periodic));
        match region.half_widths().iter().position(|half| !(1e-100..1e100).contains(half)) {
            Some(flat) => Err(Error::FlatCoordinate(coordinate_names(region.dim()).swap_remove(flat))),
            None => Ok((pairs, region)),
        }
    }
}
