//! Simulated measurements, with what real ones have: noise, units, friction and a drive.

use shnn::data::{Cleaning, Recording, Trajectory};
use shnn::dynamics::{Integrator, Orbit, VectorField};
use shnn::{Formula, Hamiltonian, Pairs, Source, States};

/// A Hamiltonian, with a drag `−friction·p` and a force `drive·cos 1.37t` on each momentum.
#[derive(Clone)]
pub struct Motion {
    pub hamiltonian: Formula,
    pub friction: f64,
    pub drive: f64,
}

impl VectorField for Motion {
    fn field(&self, times: &[f64], states: &States) -> States {
        let mut fields = self.hamiltonian.evaluate(states).fields;
        for ((field, state), time) in fields.rows_mut().zip(states.rows()).zip(times) {
            for index in states.layout().momenta() {
                field[index] += self.drive * (1.37 * time).cos() - self.friction * state[index];
            }
        }
        fields
    }
}

impl Motion {
    pub fn free(formula: &str) -> Self {
        Self { hamiltonian: formula.parse().unwrap(), friction: 0.0, drive: 0.0 }
    }

    pub fn orbits(&self, starts: &States, times: &[f64]) -> Vec<Orbit> {
        Integrator::new(self, 1e-11).orbits(starts, times).unwrap()
    }

    /// One degree of freedom, released at rest from each of `amplitudes`.
    pub fn swings(&self, amplitudes: &[f64], step: f64, rows: usize) -> Vec<Orbit> {
        self.orbits(&States::new(2, amplitudes.iter().flat_map(|&q| [0.0, q]).collect()), &ticks(step, rows))
    }

    pub fn pairs(&self, starts: States, h: f64) -> Pairs {
        Pairs { h, ends: Integrator::new(self, 1e-11).flow(&starts, h).unwrap(), starts }
    }
}

/// The times after the first of `rows` rows.
pub fn ticks(step: f64, rows: usize) -> Vec<f64> {
    (1..rows).map(|tick| tick as f64 * step).collect()
}

pub fn recording(orbits: &[Orbit], has_momenta: bool) -> Source {
    let trajectory = |orbit: &Orbit| {
        let layout = orbit.states.layout();
        let [momenta, positions] = [layout.momenta(), layout.positions()].map(|part| {
            States::new(layout.dof, orbit.states.rows().flat_map(|row| &row[part.clone()]).copied().collect())
        });
        let trajectory = Trajectory::new(orbit.times.clone(), positions).unwrap();
        if has_momenta { trajectory.with_momenta(&momenta).unwrap() } else { trajectory }
    };
    Source::Recording(
        Recording::new(orbits.iter().map(trajectory).collect(), &[], Cleaning::default()).unwrap(),
    )
}
