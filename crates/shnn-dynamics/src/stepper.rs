//! Orbits of a scheme itself, as opposed to orbits of the field.

use crate::{Hamiltonian, MotionError, Orbit, Region, Scheme, States};

const MAX_SWEEPS: usize = 500;
/// A sweep that changes the state by less than this, relative to the region, has converged.
const CONVERGED: f64 = 1e-13;
/// A network's rounding errors can exceed `CONVERGED`; below this, no progress also means done.
const ROUNDING: f64 = 1e-9;

/// Takes up to `steps` steps of `scheme` from `start`, and stops before one that leaves `region`.
pub fn step_orbit(
    hamiltonian: &dyn Hamiltonian,
    scheme: Scheme,
    h: f64,
    start: &[f64],
    steps: usize,
    region: Option<&Region>,
) -> Result<Orbit, MotionError> {
    let scales = region.map_or_else(|| vec![1.0; start.len()], Region::half_widths);
    let mut orbit = Orbit::starting_at(0.0, start);
    for index in 0..steps {
        let time = index as f64 * h;
        let next = step(hamiltonian, scheme, h, orbit.states.row(index), &scales)
            .ok_or(MotionError::NoConvergence { scheme, h, time })?;
        if region.is_some_and(|region| !region.contains(&next)) {
            orbit.left_region = true;
            break;
        }
        orbit.push((index + 1) as f64 * h, &next);
    }
    Ok(orbit)
}

/// Solves `end = start + h·f(s)` by fixed-point iteration.
fn step(
    hamiltonian: &dyn Hamiltonian,
    scheme: Scheme,
    h: f64,
    start: &[f64],
    scales: &[f64],
) -> Option<Vec<f64>> {
    let mut end = start.to_vec();
    let mut point = States::single(start);
    let mut last_change = f64::INFINITY;
    for _ in 0..MAX_SWEEPS {
        scheme.point(start, &end, point.values_mut());
        let field = hamiltonian.evaluate(&point).fields;
        let mut change = 0.0;
        for (index, value) in end.iter_mut().enumerate() {
            let next = start[index] + h * field.values()[index];
            change += (next - *value).abs() / scales[index];
            *value = next;
        }
        if change < CONVERGED || (change < ROUNDING && change >= last_change) {
            return Some(end);
        }
        if !change.is_finite() {
            return None;
        }
        last_change = change;
    }
    None
}
