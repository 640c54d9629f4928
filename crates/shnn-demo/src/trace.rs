//! Orbits that grow a piece at a time, so that a slow network never holds up the page.

use crate::method::Reading;
use shnn::dynamics::{Integrator, Orbit};
use shnn::{Region, States};

/// The rows that one piece adds, unless the Hamiltonian is cheap.
const PIECE: usize = 24;

pub(crate) struct Trace {
    pub(crate) reading: Reading,
    /// One from each start. An orbit that cannot be followed further counts as having left.
    pub(crate) orbits: Vec<Orbit>,
    plan: Course,
    rows: usize,
}

/// How far and how finely orbits are followed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Course {
    pub(crate) dt: f64,
    pub(crate) rows: usize,
    pub(crate) tolerance: f64,
}

impl Trace {
    pub(crate) fn new(reading: Reading, starts: &States, plan: Course) -> Self {
        let at_start = |start| Orbit { times: vec![0.0], states: States::single(start), left_region: false };
        Self { reading, orbits: starts.rows().map(at_start).collect(), plan, rows: 0 }
    }

    pub(crate) fn is_done(&self) -> bool {
        self.rows == self.plan.rows || self.orbits.iter().all(|orbit| orbit.left_region)
    }

    pub(crate) fn extend(&mut self, region: Option<&Region>) {
        let Reading { hamiltonian, is_cheap, .. } = &self.reading;
        let rows = (self.plan.rows - self.rows).min(if *is_cheap { usize::MAX } else { PIECE });
        let times: Vec<_> = (1..=rows).map(|row| row as f64 * self.plan.dt).collect();
        let mut live: Vec<_> = self.orbits.iter_mut().filter(|orbit| !orbit.left_region).collect();
        let ends =
            States::new(hamiltonian.dim(), live.iter().flat_map(|orbit| orbit.end()).copied().collect());
        // A rough network gains nothing from exact orbits, and they would take long.
        let integrator = Integrator::new(&**hamiltonian, if *is_cheap { self.plan.tolerance } else { 1e-6 });
        let integrator = region.map_or(integrator.clone(), |region| integrator.within(region));
        let Ok(pieces) = integrator.orbits(&ends, &times) else {
            return live.iter_mut().for_each(|orbit| orbit.left_region = true);
        };
        for (orbit, piece) in live.into_iter().zip(pieces) {
            let begun = orbit.end_time();
            orbit.times.extend(piece.times[1..].iter().map(|time| begun + time));
            orbit.states.push(&piece.states.values()[ends.dim()..]);
            orbit.left_region = piece.left_region;
        }
        self.rows += rows;
    }
}
