//! The mechanical model, `H = ½ pᵀM(q)⁻¹p + V(q)`, with friction and a drive.

pub(crate) mod basis;
pub(crate) mod equations;
pub(crate) mod forces;
pub(crate) mod friction;

use crate::{Basis, Forces, Function};
use equations::Equations;
use serde::{Deserialize, Serialize};
use shnn_dynamics::{Evaluation, Hamiltonian, Layout, MAX_DOF, States};

/// A term of the mass matrix. Off the diagonal it stands in both halves.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct MassTerm {
    /// Its row.
    pub row: usize,
    /// Its column, which is no greater than its row.
    pub column: usize,
    /// The index of its function in the basis.
    pub function: usize,
    /// What the function is multiplied by.
    pub weight: f64,
}

/// A term of the potential.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct PotentialTerm {
    /// The index of its function in the basis.
    pub function: usize,
    /// What the function is multiplied by.
    pub weight: f64,
}

/// A mechanical system. As a [`Hamiltonian`] it has no friction and no drive: [`crate::Forced`] adds those.
///
/// Where the mass matrix is not positive definite, H and its field are NaN.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Mechanics {
    pub(crate) basis: Basis,
    pub(crate) mass: Vec<MassTerm>,
    pub(crate) potential: Vec<PotentialTerm>,
    pub(crate) forces: Forces,
}

#[derive(Deserialize)]
struct Unchecked {
    basis: Basis,
    mass: Vec<MassTerm>,
    potential: Vec<PotentialTerm>,
    #[serde(default)]
    forces: Forces,
}

impl TryFrom<Unchecked> for Mechanics {
    type Error = InvalidModel;

    fn try_from(parts: Unchecked) -> Result<Self, InvalidModel> {
        Self::new(parts.basis, parts.mass, parts.potential, parts.forces)
    }
}

/// Why some parts make no mechanical model.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum InvalidModel {
    /// There are no positions, or too many.
    #[error("a mechanical model has 1 to {} degrees of freedom", MAX_DOF)]
    Size,
    /// A function or a scale is out of range.
    #[error("a function of the basis is out of range, or a scale is not positive")]
    Basis,
    /// A term refers to what is not there.
    #[error("a term of the mass or the potential is not finite, or refers to nothing")]
    Term,
    /// A coordinate has no mass.
    #[error("a coordinate has no mass")]
    Massless,
    /// A force is out of range.
    #[error("a term of friction is negative, or a force is not finite or acts on nothing")]
    Forces,
}

impl Mechanics {
    /// The model with these parts, if they agree with each other.
    pub fn new(
        basis: Basis,
        mass: Vec<MassTerm>,
        potential: Vec<PotentialTerm>,
        forces: Forces,
    ) -> Result<Self, InvalidModel> {
        let dof = basis.centre.len();
        let is_term = |function, weight: f64| function < basis.functions.len() && weight.is_finite();
        let is_mass = |term: &MassTerm| {
            term.column <= term.row && term.row < dof && is_term(term.function, term.weight)
        };
        let has_mass = |index| mass.iter().any(|term| (term.row, term.column) == (index, index));
        if !(1..=MAX_DOF).contains(&dof) {
            Err(InvalidModel::Size)
        } else if !basis.is_valid() {
            Err(InvalidModel::Basis)
        } else if !mass.iter().all(is_mass)
            || !potential.iter().all(|term| is_term(term.function, term.weight))
        {
            Err(InvalidModel::Term)
        } else if !(0..dof).all(has_mass) {
            Err(InvalidModel::Massless)
        } else if !forces.is_valid(dof) {
            Err(InvalidModel::Forces)
        } else {
            Ok(Self { basis, mass, potential, forces })
        }
    }

    /// The degrees of freedom.
    pub fn dof(&self) -> usize {
        self.basis.centre.len()
    }

    /// The functions that the terms refer to.
    pub fn basis(&self) -> &Basis {
        &self.basis
    }

    /// The terms of the mass matrix.
    pub fn mass(&self) -> &[MassTerm] {
        &self.mass
    }

    /// The terms of the potential.
    pub fn potential(&self) -> &[PotentialTerm] {
        &self.potential
    }

    /// Its friction and its drive.
    pub fn forces(&self) -> &Forces {
        &self.forces
    }

    /// The mass matrix at `q`, row by row.
    pub fn mass_at(&self, q: &[f64]) -> Vec<f64> {
        Equations::at(self, q).mass.clone()
    }

    /// The potential at `q`.
    pub fn potential_at(&self, q: &[f64]) -> f64 {
        Equations::at(self, q).potential()
    }

    /// The state `(p, q)` with these velocities and positions.
    pub fn state(&self, velocities: &[f64], q: &[f64]) -> Vec<f64> {
        Equations::new(self).state(velocities, q)
    }

    /// How many numbers were fitted.
    pub fn weight_count(&self) -> usize {
        self.mass.len() + self.potential.len() + self.forces.drive.len() + self.forces.friction_weights()
    }

    /// The weights of the mass, the potential, the drive and the friction, in that order.
    pub(crate) fn weights(&self) -> Vec<f64> {
        (self.mass.iter().map(|term| term.weight))
            .chain(self.potential.iter().map(|term| term.weight))
            .chain(self.forces.drive.iter().map(|term| term.weight))
            .chain(self.forces.friction.iter().flat_map(|term| term.weights()))
            .collect()
    }

    pub(crate) fn with_weights(&self, weights: &[f64]) -> Self {
        let mut model = self.clone();
        let single = (model.mass.iter_mut().map(|term| &mut term.weight))
            .chain(model.potential.iter_mut().map(|term| &mut term.weight))
            .chain(model.forces.drive.iter_mut().map(|term| &mut term.weight));
        let mut used = single.zip(weights).map(|(weight, new)| *weight = *new).count();
        for term in &mut model.forces.friction {
            term.set_weights(&weights[used..][..term.weight_count()]);
            used += term.weight_count();
        }
        model
    }

    /// Takes the weight of each term of H that `other` has too, and zero for the rest.
    pub(crate) fn copy_weights(&mut self, other: &Self) {
        let functions = &self.basis.functions;
        let index_in_other = |function: &Function| other.basis.functions.iter().position(|f| f == function);
        let there: Vec<_> = functions.iter().map(index_in_other).collect();
        for term in &mut self.mass {
            let place = (term.row, term.column, there[term.function]);
            let same = other.mass.iter().find(|old| (old.row, old.column, Some(old.function)) == place);
            term.weight = same.map_or(0.0, |old| old.weight);
        }
        for term in &mut self.potential {
            let same = other.potential.iter().find(|old| Some(old.function) == there[term.function]);
            term.weight = same.map_or(0.0, |old| old.weight);
        }
    }

    /// Whether the mass matrix is positive definite at each of `positions`.
    pub(crate) fn has_mass_at(&self, positions: &States) -> bool {
        let mut equations = Equations::new(self);
        let count = if equations.has_constant_mass { 1 } else { positions.len() };
        positions.rows().take(count).all(|q| equations.move_to(q))
    }

    /// Scales H so that `M₁₁` averages 1 over `positions`. The motion of the positions stays the same.
    pub(crate) fn normalise(&mut self, positions: &States) {
        let mut equations = Equations::new(self);
        let mean = shnn_dynamics::statistics::mean(positions.rows().map(|q| {
            equations.move_to(q);
            equations.mass[0]
        }));
        *self = self.with_weights(&self.weights().iter().map(|weight| weight / mean).collect::<Vec<_>>());
    }
}

impl Hamiltonian for Mechanics {
    fn dim(&self) -> usize {
        Layout { dof: self.dof() }.dim()
    }

    fn evaluate(&self, states: &States) -> Evaluation {
        let mut equations = Equations::new(self);
        let mut fields = States::zeros(self.dim(), states.len());
        let energies = (states.rows().zip(fields.rows_mut()))
            .map(|(state, field)| {
                equations.free_field(state, field);
                let (momenta, velocities) = (&state[..self.dof()], &field[self.dof()..]);
                0.5 * crate::small::dot(momenta, velocities) + equations.potential()
            })
            .collect();
        Evaluation { energies, fields }
    }
}
