//! An orbit with its derivatives by its start and by the weights.
//!
//! The steps are those of the classical Runge–Kutta method, and fixed, so that the orbit is a smooth
//! function of both. With Φ the derivative of the state by the start, its derivative by a weight w is
//! `Φ(t) ∫ Φ⁻¹ ∂f/∂w dt`.

use crate::model::equations::{Equations, Pattern};
use crate::signal::Cursor;
use crate::small::{add_scaled, inverse};
use crate::{Mechanics, Signal};

/// Φ comes from neighbouring orbits that start this far off, as a share of each coordinate's size: about
/// the square root of the rounding error, where the errors of a forward difference are least.
const NUDGE: f64 = 1e-7;

/// An orbit under way.
pub(crate) struct Flow<'a> {
    pub(crate) equations: Equations<'a>,
    drive: Cursor<'a>,
    dim: usize,
    pub(crate) time: f64,
    /// How far each neighbour started off, in its own coordinate. Empty if there are no neighbours.
    nudges: Vec<f64>,
    /// The state of each neighbour, then that of the orbit. The equations are thus left at the orbit.
    states: Vec<f64>,
    fields: Vec<f64>,
    stage: Vec<f64>,
    next: Vec<f64>,
}

impl<'a> Flow<'a> {
    pub(crate) fn new(model: &'a Mechanics, drive: Option<Signal<'a>>) -> Self {
        let [nudges, states, fields, stage, next] = Default::default();
        let (equations, drive) = (Equations::new(model), Cursor::new(drive));
        Self { equations, drive, dim: 2 * model.dof(), time: 0.0, nudges, states, fields, stage, next }
    }

    /// Starts at `state`. With the `sizes` of its coordinates, Φ is followed too.
    pub(crate) fn start(&mut self, time: f64, state: &[f64], sizes: Option<&[f64]>) {
        self.nudges = sizes.unwrap_or_default().iter().map(|size| NUDGE * size).collect();
        self.stage = state.repeat(self.nudges.len() + 1);
        self.nudges.iter().enumerate().for_each(|(index, nudge)| self.stage[index * (self.dim + 1)] += nudge);
        self.time = time;
        for buffer in [&mut self.states, &mut self.fields, &mut self.next] {
            buffer.clone_from(&self.stage);
        }
        self.evaluate_stage(time);
    }

    fn evaluate_stage(&mut self, time: f64) {
        let inputs = self.drive.at(time);
        for (state, field) in self.stage.chunks_exact(self.dim).zip(self.fields.chunks_exact_mut(self.dim)) {
            self.equations.field(state, inputs, field);
        }
    }

    pub(crate) fn step(&mut self, dt: f64) {
        for (share, ahead) in [(1.0 / 6.0, 0.5), (1.0 / 3.0, 0.5), (1.0 / 3.0, 1.0)] {
            let starts = self.states.iter().zip(&self.fields);
            for ((next, stage), (state, field)) in self.next.iter_mut().zip(&mut self.stage).zip(starts) {
                *next += share * dt * field;
                *stage = state + ahead * dt * field;
            }
            self.evaluate_stage(self.time + ahead * dt);
        }
        add_scaled(&mut self.next, dt / 6.0, &self.fields);
        self.states.copy_from_slice(&self.next);
        self.stage.copy_from_slice(&self.next);
        self.time += dt;
        self.evaluate_stage(self.time);
    }

    /// Goes on to `time`, in equal steps of about `longest` or less. Calls `after_step` with each step.
    pub(crate) fn advance(&mut self, time: f64, longest: f64, mut after_step: impl FnMut(&mut Self, f64)) {
        let gap = time - self.time;
        // A gap that is a little too long is not worth a second step.
        let count = if gap == 0.0 { 0.0 } else { (gap.abs() / longest - 0.2).ceil().max(1.0) };
        for _ in 0..count as usize {
            self.step(gap / count);
            after_step(self, gap / count);
        }
        self.time = time;
    }

    pub(crate) fn state(&self) -> &[f64] {
        &self.states[self.states.len() - self.dim..]
    }

    pub(crate) fn velocities(&self) -> &[f64] {
        &self.fields[self.fields.len() - self.dim / 2..]
    }

    fn derivatives(&self, values: &'_ [f64], index: usize) -> impl Iterator<Item = f64> {
        let own = values[values.len() - self.dim + index];
        values
            .chunks_exact(self.dim)
            .zip(&self.nudges)
            .map(move |(other, nudge)| (other[index] - own) / nudge)
    }

    /// One row of Φ: the derivatives of a coordinate by the start.
    pub(crate) fn state_by_start(&self, index: usize) -> impl Iterator<Item = f64> {
        self.derivatives(&self.states, index)
    }

    /// One row of dΦ/dt: the derivatives of a coordinate's rate by the start.
    pub(crate) fn field_by_start(&self, index: usize) -> impl Iterator<Item = f64> {
        self.derivatives(&self.fields, index)
    }
}

/// The integral of `Φ⁻¹ ∂f/∂w`: for each weight, the change of the start that would do the same as it.
pub(crate) struct Sensitivity<'a> {
    pattern: &'a Pattern,
    weights: usize,
    /// The pattern's values where the orbit was last read.
    values: Vec<f64>,
    /// The integrand there: a row of weights for each coordinate.
    integrand: Vec<f64>,
    integral: Vec<f64>,
}

impl<'a> Sensitivity<'a> {
    pub(crate) fn new(model: &Mechanics, pattern: &'a Pattern) -> Self {
        let (weights, zeros) = (model.weight_count(), vec![0.0; 2 * model.dof() * model.weight_count()]);
        Self { pattern, weights, values: Vec::new(), integrand: zeros.clone(), integral: zeros }
    }

    /// Evaluates the integrand where `flow` stands.
    pub(crate) fn read(&mut self, flow: &mut Flow) {
        let (dim, dof) = (flow.dim, flow.dim / 2);
        let inputs = flow.drive.at(flow.time).to_vec();
        self.values.clear();
        flow.equations.derivatives(flow.velocities(), &inputs, &mut self.values);
        let back = inverse((0..dim).flat_map(|index| flow.state_by_start(index)).collect());
        // More mass at the same momenta acts as less momentum would, through ∂f/∂p = Φ̇ Φ⁻¹.
        let mut by_momenta = vec![0.0; dim * dof];
        for (index, row) in by_momenta.chunks_exact_mut(dof).enumerate() {
            flow.field_by_start(index)
                .zip(back.chunks_exact(dim))
                .for_each(|(rate, back)| add_scaled(row, rate, back));
        }
        self.integrand.fill(0.0);
        let mut of_momenta = vec![0.0; dof];
        for (integrand, back) in self.integrand.chunks_exact_mut(self.weights).zip(back.chunks_exact(dim)) {
            of_momenta.fill(0.0);
            back.iter()
                .zip(by_momenta.chunks_exact(dof))
                .for_each(|(back, row)| add_scaled(&mut of_momenta, -back, row));
            self.pattern.spread(&self.values, &of_momenta, back, integrand);
        }
    }

    /// Adds the integrand that was last read, times the quadrature's `weight`.
    pub(crate) fn integrate(&mut self, weight: f64) {
        add_scaled(&mut self.integral, weight, &self.integrand);
    }

    /// Adds the derivatives by the weights of something with these derivatives by the start.
    pub(crate) fn add_by_weights(&self, by_start: &[f64], by_weights: &mut [f64]) {
        let rows = self.integral.chunks_exact(self.weights);
        by_start.iter().zip(rows).for_each(|(factor, row)| add_scaled(by_weights, *factor, row));
    }

    /// Adds what the weights do to one velocity at fixed momenta, times `factor`.
    pub(crate) fn add_inertia(&self, flow: &Flow, index: usize, factor: f64, by_weights: &mut [f64]) {
        let (mut mobility, none) = (vec![0.0; flow.dim / 2], vec![0.0; flow.dim / 2]);
        mobility[index] = -factor;
        flow.equations.factor.solve(&mut mobility);
        self.pattern.spread(&self.values, &mobility, &none, by_weights);
    }
}
