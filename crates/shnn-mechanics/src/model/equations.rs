//! Lagrange's equations, for any basis:
//!
//! `p = M(q)·v` and `ṗ = ½ vᵀ(∂M/∂q)v − ∂V/∂q + drive + friction`.
//!
//! Both right-hand sides are linear in the model's weights, and every fit rests on that.

use super::basis::BasisValues;
use crate::small::{Cholesky, dot};
use crate::{Function, MassTerm, Mechanics};

/// Where a derivative by one weight goes.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Entry {
    pub(crate) weight: usize,
    pub(crate) coordinate: usize,
}

/// The derivatives of p and of ṗ by the weights that can differ from zero.
pub(crate) struct Pattern {
    /// Those of p, then those of ṗ.
    pub(crate) entries: Vec<Entry>,
    /// How many are of p.
    pub(crate) of_momenta: usize,
}

impl Pattern {
    /// Adds the derivative of `of_momenta·p + of_forces·ṗ` by each weight to `sums`, from the entries' `values`.
    #[inline]
    pub(crate) fn spread(&self, values: &[f64], of_momenta: &[f64], of_forces: &[f64], sums: &mut [f64]) {
        for (range, factors) in
            [(0..self.of_momenta, of_momenta), (self.of_momenta..self.entries.len(), of_forces)]
        {
            for (entry, value) in self.entries[range.clone()].iter().zip(&values[range]) {
                sums[entry.weight] += factors[entry.coordinate] * value;
            }
        }
    }
}

/// A model at one position.
#[derive(Clone)]
pub(crate) struct Equations<'a> {
    pub(crate) model: &'a Mechanics,
    pub(crate) basis: BasisValues<'a>,
    /// The mass matrix, row by row.
    pub(crate) mass: Vec<f64>,
    pub(crate) factor: Cholesky,
    pub(crate) has_constant_mass: bool,
    /// `None` until the mass matrix is first factored.
    is_definite: Option<bool>,
    /// The weight of each function in the Lagrangian.
    lagrangian: Vec<f64>,
}

impl MassTerm {
    /// What the term's function is multiplied by in the kinetic energy, for a weight of 1.
    #[inline]
    fn kinetic(&self, velocities: &[f64]) -> f64 {
        velocities[self.row] * velocities[self.column] * if self.row == self.column { 0.5 } else { 1.0 }
    }
}

impl<'a> Equations<'a> {
    pub(crate) fn new(model: &'a Mechanics) -> Self {
        let (dof, functions) = (model.dof(), &model.basis.functions);
        Self {
            model,
            basis: BasisValues::new(&model.basis),
            mass: vec![0.0; dof * dof],
            factor: Cholesky::identity(dof),
            has_constant_mass: model.mass.iter().all(|term| functions[term.function] == Function::ONE),
            is_definite: None,
            lagrangian: vec![0.0; functions.len()],
        }
    }

    pub(crate) fn at(model: &'a Mechanics, q: &[f64]) -> Self {
        let mut equations = Self::new(model);
        equations.move_to(q);
        equations
    }

    /// Returns whether the mass matrix is positive definite there.
    #[inline]
    pub(crate) fn move_to(&mut self, q: &[f64]) -> bool {
        self.basis.move_to(q);
        self.assemble_mass()
    }

    /// Forms and factors the mass matrix from the basis's values.
    #[inline]
    pub(crate) fn assemble_mass(&mut self) -> bool {
        if let (true, Some(is_definite)) = (self.has_constant_mass, self.is_definite) {
            return is_definite;
        }
        let dof = self.model.dof();
        self.mass.fill(0.0);
        for term in &self.model.mass {
            self.mass[term.row * dof + term.column] += term.weight * self.basis.values[term.function];
        }
        for row in 1..dof {
            (0..row).for_each(|column| self.mass[column * dof + row] = self.mass[row * dof + column]);
        }
        *self.is_definite.insert(self.factor.factor(&self.mass))
    }

    pub(crate) fn potential(&self) -> f64 {
        self.model.potential.iter().map(|term| term.weight * self.basis.values[term.function]).sum()
    }

    /// The state `(p, q)` with these velocities and positions.
    pub(crate) fn state(&mut self, velocities: &[f64], q: &[f64]) -> Vec<f64> {
        self.move_to(q);
        self.mass.chunks_exact(q.len()).map(|row| dot(row, velocities)).chain(q.iter().copied()).collect()
    }

    /// The velocities of a state `(p, q)`.
    pub(crate) fn velocities(&mut self, state: &[f64]) -> Vec<f64> {
        let (p, q) = state.split_at(self.model.dof());
        let mut velocities = p.to_vec();
        self.move_to(q);
        self.factor.solve(&mut velocities);
        velocities
    }

    /// Writes `(ṗ, q̇)` without friction or drive.
    #[inline]
    pub(crate) fn free_field(&mut self, state: &[f64], field: &mut [f64]) {
        let (p, q) = state.split_at(self.model.dof());
        if !self.move_to(q) {
            return field.fill(f64::NAN);
        }
        let (force, velocities) = field.split_at_mut(p.len());
        velocities.copy_from_slice(p);
        self.factor.solve(velocities);
        self.lagrangian.fill(0.0);
        if !self.has_constant_mass {
            for term in &self.model.mass {
                self.lagrangian[term.function] += term.weight * term.kinetic(velocities);
            }
        }
        self.model.potential.iter().for_each(|term| self.lagrangian[term.function] -= term.weight);
        force.fill(0.0);
        for (function, weight) in self.lagrangian.iter().enumerate() {
            self.basis.gradient(function).for_each(|(along, slope)| force[along] += weight * slope);
        }
    }

    /// Writes `(ṗ, q̇)`.
    #[inline]
    pub(crate) fn field(&mut self, state: &[f64], inputs: &[f64], field: &mut [f64]) {
        self.free_field(state, field);
        let (force, velocities) = field.split_at_mut(self.model.dof());
        self.model.forces.add_to(force, velocities, inputs);
    }

    /// Visits the derivatives of p by the weights, at fixed velocities.
    #[inline]
    fn momentum_derivatives(&self, velocities: &[f64], mut visit: impl FnMut(Entry, f64)) {
        for (weight, term) in self.model.mass.iter().enumerate() {
            let value = self.basis.values[term.function];
            visit(Entry { weight, coordinate: term.row }, value * velocities[term.column]);
            if term.row != term.column {
                visit(Entry { weight, coordinate: term.column }, value * velocities[term.row]);
            }
        }
    }

    /// Visits the derivatives of ṗ by the weights, at fixed velocities.
    #[inline]
    fn force_derivatives(&self, velocities: &[f64], inputs: &[f64], mut visit: impl FnMut(Entry, f64)) {
        let Mechanics { mass, potential, forces, .. } = self.model;
        let lagrangian = (mass.iter().map(|term| (term.function, term.kinetic(velocities))))
            .chain(potential.iter().map(|term| (term.function, -1.0)));
        lagrangian.enumerate().for_each(|(weight, (function, size))| {
            for (coordinate, slope) in self.basis.gradient(function) {
                visit(Entry { weight, coordinate }, size * slope);
            }
        });
        for (weight, gain) in (mass.len() + potential.len()..).zip(&forces.drive) {
            visit(Entry { weight, coordinate: gain.on }, *inputs.get(gain.input).unwrap_or(&0.0));
        }
        let mut weight = mass.len() + potential.len() + forces.drive.len();
        for term in &forces.friction {
            for force in term.shapes(velocities) {
                term.share(force, |coordinate, part| visit(Entry { weight, coordinate }, part));
                weight += 1;
            }
        }
    }

    pub(crate) fn pattern(&self) -> Pattern {
        let (mut entries, still) = (Vec::new(), vec![0.0; self.model.dof()]);
        self.momentum_derivatives(&still, |entry, _| entries.push(entry));
        let of_momenta = entries.len();
        self.force_derivatives(&still, &[], |entry, _| entries.push(entry));
        Pattern { entries, of_momenta }
    }

    /// Appends the value of each entry of the pattern, at the position that the basis was moved to.
    pub(crate) fn derivatives(&self, velocities: &[f64], inputs: &[f64], values: &mut Vec<f64>) {
        self.momentum_derivatives(velocities, |_, value| values.push(value));
        self.force_derivatives(velocities, inputs, |_, value| values.push(value));
    }
}
