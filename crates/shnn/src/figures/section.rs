//! A Poincaré section: where orbits of one energy pass upwards through the middle of q₁.

use super::trace::Trace;
use super::{Role, Sampler, Slice};
use crate::{Region, States};
use shnn_dynamics::{Layout, Orbit};
use shnn_plot::{Axis, Figure, Point, Scale, Shape};
use std::rc::Rc;

/// The orbits beside the reader's own.
const OTHERS: usize = 6;
/// The values of q₂ that are tried as their starts.
const CANDIDATES: usize = 60;
/// The halvings that find a momentum to a billionth of its range.
const BISECTIONS: usize = 30;
/// Fewer crossings than this say too little about where the rest will fall.
const ENOUGH_FOR_AXES: usize = 100;

/// `start`, and states of the same energy that are spread across the section.
pub(super) async fn starts(sampler: &Sampler, region: &Region, start: &[f64]) -> States {
    let (mut starts, across) = (States::single(start), Layout::of(region.dim()).position(1));
    let level = sampler.evaluate(&starts).await.energies[0];
    let mut low = States::new(region.dim(), region.centre().repeat(CANDIDATES - 1));
    for (candidate, state) in (1..).zip(low.rows_mut()) {
        let share = f64::from(candidate) / CANDIDATES as f64;
        state[across] = region.lower[across] + share * (region.upper[across] - region.lower[across]);
    }
    let with_more_momentum = |states: &States, step: f64| {
        let mut states = states.clone();
        states.rows_mut().for_each(|state| state[0] += step);
        states
    };
    let mut step = region.half_widths()[0];
    let below = sampler.evaluate(&low).await.energies;
    let above = sampler.evaluate(&with_more_momentum(&low, step)).await.energies;
    low = low.select((0..low.len()).filter(|&row| below[row] < level && above[row] > level));
    for _ in 0..BISECTIONS {
        step *= 0.5;
        let energies = sampler.evaluate(&with_more_momentum(&low, step)).await.energies;
        low.rows_mut()
            .zip(energies)
            .filter(|(_, energy)| *energy < level)
            .for_each(|(state, _)| state[0] += step);
    }
    let found = low.select((0..low.len()).filter(|&row| region.contains(low.row(row))));
    starts.push(found.thinned(OTHERS).values());
    starts
}

/// Where `orbit` crosses, in the plane of `slice`.
fn crossings<'a>(orbit: &'a Orbit, slice: &'a Slice) -> impl Iterator<Item = Point> + 'a {
    let cut = Layout::of(slice.region.dim()).position(0);
    let centre = slice.region.centre()[cut];
    let height = move |row: usize| slice.region.wrap(cut, orbit.states.row(row)[cut]) - centre;
    let reach = 0.5 * slice.region.half_widths()[cut];
    // A wrapping angle changes sign too, but far from the cut.
    let crosses =
        move |row: &usize| (-reach..0.0).contains(&height(row - 1)) && (0.0..reach).contains(&height(*row));
    (1..orbit.states.len()).filter(crosses).map(move |row| {
        let share = height(row - 1) / (height(row - 1) - height(row));
        let ends = orbit.states.row(row - 1).iter().zip(orbit.states.row(row));
        slice.point(&ends.map(|(before, after)| before + share * (after - before)).collect::<Vec<_>>())
    })
}

/// The crossings in the plane of the second degree of freedom, on axes that hold them all.
pub(super) fn figure(region: &Region, traces: &[Rc<Trace>]) -> Figure {
    let (layout, centre) = (Layout::of(region.dim()), region.centre());
    let slice = Slice::through(region.clone(), [layout.position(1), 1], &centre);
    let (mut marks, mut all) = (Vec::new(), Vec::new());
    for trace in traces {
        let trajectories = trace.trajectories();
        let series = &trajectories[0].series;
        let points: Vec<_> = trajectories.iter().flat_map(|each| crossings(&each.orbit, &slice)).collect();
        all.extend_from_slice(&points);
        marks.push(series.mark(Shape::Dots(points, if series.role == Role::Truth { 2.8 } else { 1.3 })));
    }
    let cut = centre[layout.position(0)];
    let title = format!("Poincaré section: orbits of one energy, each time that q1 rises through {cut:.2}");
    let mut figure = slice.figure(&title, false, marks);
    if all.len() > ENOUGH_FOR_AXES {
        for (index, axis) in [&mut figure.x, &mut figure.y].into_iter().enumerate() {
            *axis = Axis::fitted(&axis.label, Scale::Linear, all.iter().map(|point| point[index]));
        }
    }
    figure
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::figures::Series;
    use crate::{Hamiltonian, System, output_times};
    use shnn_dynamics::{Analytic, Integrator, pace};
    use std::sync::Arc;

    #[test]
    fn every_start_has_the_same_energy() {
        let system = System::DoublePendulum;
        let sampler = Sampler::conservative(Series::truth(), Arc::new(system));
        let starts = pace::finish(starts(&sampler, &system.region(), &[0.0, 0.0, 1.0, 1.6]));
        let energies = system.evaluate(&starts).energies;
        assert_eq!(energies.len(), 1 + OTHERS);
        assert!(energies.iter().all(|energy| (energy - energies[0]).abs() < 1e-7));
    }

    #[test]
    fn two_equal_springs_cross_at_one_point_once_a_period() {
        let springs = Analytic::new(4, |y: &[f64], gradient: &mut [f64]| {
            gradient.copy_from_slice(y);
            0.5 * y.iter().map(|value| value * value).sum::<f64>()
        });
        let (start, times) = (States::single(&[1.0, 0.3, 0.0, -0.5]), output_times(20.0, 0.01).unwrap());
        let orbit = Integrator::new(&springs, 1e-10).orbits(&start, &times).unwrap().remove(0);
        let slice = Slice::through(Region::cube(4, 2.0), [3, 1], &[0.0; 4]);
        let points: Vec<_> = crossings(&orbit, &slice).collect();
        assert_eq!(points.len(), 3);
        assert!(points.iter().all(|[q, p]| (q + 0.5).abs() < 1e-4 && (p - 0.3).abs() < 1e-4));
    }
}
