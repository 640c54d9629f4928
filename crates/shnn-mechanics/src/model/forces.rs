//! Friction and a measured drive: the forces that no Hamiltonian gives.

use crate::{Friction, Signal};
use serde::{Deserialize, Serialize};
use shnn_dynamics::{Hamiltonian, Layout, States, VectorField};

/// The force that one measured input puts on one coordinate.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Gain {
    /// The index into q of what is pushed.
    pub on: usize,
    /// Which input pushes it.
    pub input: usize,
    /// The force for an input of 1.
    pub weight: f64,
}

/// What acts on a system besides its Hamiltonian.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Forces {
    /// The terms of the drive.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub drive: Vec<Gain>,
    /// The terms of friction.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub friction: Vec<Friction>,
}

impl Forces {
    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.drive.is_empty() && self.friction.is_empty()
    }

    /// How many weights of a fit the friction has.
    pub(crate) fn friction_weights(&self) -> usize {
        self.friction.iter().map(Friction::weight_count).sum()
    }

    /// How many measured inputs drive the system.
    pub fn inputs(&self) -> usize {
        self.drive.iter().map(|gain| gain.input + 1).max().unwrap_or(0)
    }

    /// Whether every term acts on one of `dof` coordinates, is finite, and friction only takes energy.
    pub fn is_valid(&self, dof: usize) -> bool {
        let is_known =
            |gain: &Gain| gain.on < dof && gain.input < self.drive.len() && gain.weight.is_finite();
        self.friction.iter().all(|term| term.is_valid(dof)) && self.drive.iter().all(is_known)
    }

    /// Adds the forces at these velocities to `force`. An input that is not given is 0.
    #[inline]
    pub fn add_to(&self, force: &mut [f64], velocities: &[f64], inputs: &[f64]) {
        for gain in &self.drive {
            force[gain.on] += gain.weight * inputs.get(gain.input).unwrap_or(&0.0);
        }
        for term in &self.friction {
            term.share(term.force(velocities), |coordinate, part| force[coordinate] += part);
        }
    }
}

/// The field of any Hamiltonian with friction and a drive added to `ṗ`.
#[derive(Clone, Copy)]
pub struct Forced<'a> {
    hamiltonian: &'a dyn Hamiltonian,
    forces: &'a Forces,
    drive: Option<Signal<'a>>,
}

impl<'a> Forced<'a> {
    /// Without a `drive`, the inputs are 0.
    pub fn new(hamiltonian: &'a dyn Hamiltonian, forces: &'a Forces, drive: Option<Signal<'a>>) -> Self {
        Self { hamiltonian, forces, drive }
    }
}

impl VectorField for Forced<'_> {
    fn field(&self, times: &[f64], states: &States) -> States {
        let mut fields = self.hamiltonian.evaluate(states).fields;
        let mut inputs = crate::signal::Cursor::new(self.drive);
        for (field, &time) in fields.rows_mut().zip(times) {
            let (force, velocities) = field.split_at_mut(Layout::of(states.dim()).dof);
            self.forces.add_to(force, velocities, inputs.at(time));
        }
        fields
    }
}
