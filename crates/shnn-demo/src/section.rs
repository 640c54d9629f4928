//! A Poincaré section: where orbits of one energy pass upwards through the middle of q₁.

use crate::trace::Trace;
use shnn::dynamics::Orbit;
use shnn::figures::Slice;
use shnn::plot::{Axis, Figure, Point, Role, Shape};
use shnn::{Hamiltonian, Region, States};

/// The orbits beside the reader's own.
const OTHERS: usize = 6;
/// The values of q₂ that are tried as their starts.
const CANDIDATES: usize = 60;

/// `start`, and states of the same energy that are spread across the section.
pub(crate) fn starts(hamiltonian: &dyn Hamiltonian, region: &Region, start: &[f64]) -> States {
    let energy = |state: &[f64]| hamiltonian.evaluate(&States::single(state)).energies[0];
    let (level, across) = (energy(start), region.dim() / 2 + 1);
    let mut found = States::zeros(region.dim(), 0);
    for candidate in 1..CANDIDATES {
        let mut state = region.centre();
        let share = candidate as f64 / CANDIDATES as f64;
        state[across] = region.lower[across] + share * (region.upper[across] - region.lower[across]);
        let mut excess = |momentum: f64| {
            state[0] = momentum;
            energy(&state) - level
        };
        let (mut low, mut high) = (region.centre()[0], region.upper[0]);
        if excess(low) < 0.0 && excess(high) > 0.0 {
            for _ in 0..30 {
                let middle = 0.5 * (low + high);
                *(if excess(middle) < 0.0 { &mut low } else { &mut high }) = middle;
            }
            found.push(if region.contains(&state) { &state } else { &[] });
        }
    }
    let mut starts = States::single(start);
    starts.push(found.thinned(OTHERS).values());
    starts
}

/// Where `orbit` crosses, in the plane of `slice`.
fn crossings<'a>(orbit: &'a Orbit, slice: &'a Slice) -> impl Iterator<Item = Point> + 'a {
    let cut = slice.region.dim() / 2;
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

/// The crossings in the plane of the second degree of freedom, on axes that fit the first trace's.
pub(crate) fn figure(region: &Region, traces: &[Trace]) -> Figure {
    let slice = Slice { axes: [region.dim() / 2 + 1, 1], ..Slice::new(region.clone()) };
    let points =
        |trace: &Trace| trace.orbits.iter().flat_map(|orbit| crossings(orbit, &slice)).collect::<Vec<_>>();
    let dots = |trace: &Trace| {
        let radius = if trace.reading.series.role == Role::Truth { 2.8 } else { 1.3 };
        trace.reading.series.mark(Shape::Dots(points(trace), radius))
    };
    let title = format!(
        "Poincaré section: orbits of one energy, each time that q1 rises through {:.2}",
        slice.through[region.dim() / 2]
    );
    let mut figure = slice.figure(&title, false, traces.iter().map(dots).collect());
    let first = points(&traces[0]);
    for (index, axis) in [&mut figure.x, &mut figure.y].into_iter().enumerate().filter(|_| first.len() > 100)
    {
        *axis = Axis::fitted(&axis.label, false, first.iter().map(|point| point[index]));
    }
    figure
}

#[cfg(test)]
mod tests {
    use super::*;
    use shnn::dynamics::{Analytic, Integrator};
    use shnn::{System, output_times};

    #[test]
    fn every_start_has_the_same_energy() {
        let system = System::DoublePendulum;
        let starts = starts(&system, &system.region(), &[0.0, 0.0, 1.0, 1.6]);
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
        let slice = Slice { axes: [3, 1], ..Slice::new(Region::cube(4, 2.0)) };
        let points: Vec<_> = crossings(&orbit, &slice).collect();
        assert_eq!(points.len(), 3);
        assert!(points.iter().all(|[q, p]| (q + 0.5).abs() < 1e-4 && (p - 0.3).abs() < 1e-4));
    }
}
