//! The terms of the true Hamiltonian as a series in the step, from the modified one alone.
//!
//! With the step as a formal variable `e`, a few steps of the scheme either side of a state are
//! points of the true flow. A central difference of those points is the true field, and one of
//! the action along them is the true H. `docs/method.md` has the formulas.

use shnn_dynamics::{Evaluation, Scheme, States};
use shnn_model::{DeviceError, Expansion, Frozen, Kernels};

/// The steps either side of a state. Each is a copy of the batch in the network's expansion.
struct Stencil {
    scheme: Scheme,
    /// `m`: the steps on each side.
    reach: usize,
    /// `+1`, and `−1` unless the scheme's symmetry gives that side for nothing.
    sides: &'static [f64],
}

impl Stencil {
    fn new(scheme: Scheme, terms: usize) -> Self {
        Self {
            scheme,
            reach: terms.div_ceil(2),
            sides: if scheme.is_symmetric() { &[1.0] } else { &[1.0, -1.0] },
        }
    }

    fn steps(&self) -> usize {
        self.reach * self.sides.len()
    }

    /// What each step counts in the central difference: the weights of all points beyond it.
    fn weights(&self) -> Vec<f64> {
        let m = self.reach as f64;
        let mut ratio = -1.0;
        let mut weights: Vec<_> = (1..=self.reach)
            .map(|k| {
                ratio *= -(m + 1.0 - k as f64) / (m + k as f64);
                ratio / k as f64 * 2.0 / self.sides.len() as f64
            })
            .collect();
        (1..self.reach).rev().for_each(|k| weights[k - 1] += weights[k]);
        weights.repeat(self.sides.len())
    }

    /// Coefficient `k + 1` of every step's point `s`, from coefficient `k` of the field there.
    fn next_points(&self, fields: &States) -> States {
        let (dim, size) = (fields.dim(), fields.values().len() / self.steps());
        let mut points = fields.clone();
        for (&side, steps) in self.sides.iter().zip(points.values_mut().chunks_mut(self.reach * size)) {
            let forward = (0..dim).map(|index| self.scheme.fraction(index, dim));
            // Stepping back, the scheme's point lies as far from the step's far end.
            let fractions: Vec<_> =
                forward.map(|fraction| if side > 0.0 { fraction } else { 1.0 - fraction }).collect();
            let mut reached = vec![0.0; size];
            for step in steps.chunks_mut(size) {
                for ((point, reached), fraction) in
                    step.iter_mut().zip(&mut reached).zip(fractions.iter().cycle())
                {
                    let change = side * *point;
                    *point = *reached + fraction * change;
                    *reached += change;
                }
            }
        }
        points
    }
}

/// How many copies of each state the network holds for `terms` terms, counting every coefficient.
pub(crate) fn rows_per_state(scheme: Scheme, terms: usize) -> usize {
    Stencil::new(scheme, terms).steps() * terms
}

/// The terms in `h⁰ … h^(count − 1)` of H and its field at `states`.
pub(crate) async fn terms<B: Kernels>(
    network: &Frozen<B>,
    scheme: Scheme,
    h: f64,
    states: States,
    count: usize,
) -> Result<Vec<Evaluation>, DeviceError> {
    let (dim, len) = (states.dim(), states.len());
    let mut expansion = Expansion::new(network);
    let mut terms = vec![expansion.push(states).await?];
    // A symmetric scheme's odd terms vanish, so a last odd one needs no work.
    let needed = if scheme.is_symmetric() { count - (count + 1) % 2 } else { count };
    if needed > 1 {
        let stencil = Stencil::new(scheme, needed);
        let weights = stencil.weights();
        expansion.repeat(stencil.steps());
        let mut fields = vec![States::new(dim, terms[0].fields.values().repeat(stencil.steps()))];
        let mut points = Vec::new();
        for k in 1..needed {
            points.push(stencil.next_points(&fields[k - 1]));
            let at_points = expansion.push(points[k - 1].clone()).await?;
            fields.push(at_points.fields);
            let mut term = Evaluation::zeros(dim, len);
            if k % 2 == 0 || !scheme.is_symmetric() {
                for (row, energy) in at_points.energies.iter().enumerate() {
                    // Coefficient k of (s_p − p)·q̇, the other part of the step's action.
                    let momentum_part: f64 = (points.iter().zip(fields[..k].iter().rev()))
                        .flat_map(|(point, field)| {
                            point.row(row).iter().zip(&field.row(row)[field.layout().positions()])
                        })
                        .map(|(momentum, velocity)| momentum * velocity)
                        .sum();
                    let weight = weights[row / len] * h.powi(k as i32);
                    term.energies[row % len] += weight * (energy - momentum_part);
                    let sums = term.fields.values_mut()[row % len * dim..].iter_mut();
                    sums.zip(fields[k].row(row)).for_each(|(sum, field)| *sum += weight * field);
                }
            }
            terms.push(term);
        }
    }
    terms.resize(count, Evaluation::zeros(dim, len));
    Ok(terms)
}
