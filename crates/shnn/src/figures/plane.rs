//! Figures over a plane of phase space.

use super::{Series, Slice};
use shnn_dynamics::{Orbit, statistics::quantile};
use shnn_plot::{Figure, Grid, Mark, Point, Role, Shape, Weight};

const LEVELS: usize = 9;
/// Grids are interpolated to about this many points a side.
const FINE_SIZE: usize = 120;

fn fine(slice: &Slice, grid: &Grid) -> Grid {
    slice.masked(&grid.refined((FINE_SIZE / grid.size).max(1)))
}

/// `learned` less the constant that best aligns it with `reference`. The median is not swayed by
/// wild values at the edge of the data.
pub fn aligned(mut learned: Grid, reference: &Grid) -> Grid {
    let gaps = learned.values.iter().zip(&reference.values).map(|(a, b)| a - b);
    let offset = quantile(gaps.filter(|gap| gap.is_finite()), 0.5);
    learned.values.iter_mut().for_each(|value| *value -= offset);
    learned
}

/// The level sets of each Hamiltonian, at the levels of the first. The grids must be equal in size.
pub fn level_sets(slice: &Slice, energies: &[(Series, Grid)]) -> Figure {
    let grids: Vec<_> = energies.iter().map(|(_, grid)| fine(slice, grid)).collect();
    let values =
        grids.iter().take(1).flat_map(|grid| &grid.values).copied().filter(|value| value.is_finite());
    // Levels that enclose evenly growing lengths, so that the lines are evenly spaced.
    let share = |level: usize| 0.95 * (level as f64 / LEVELS as f64).powf(1.6);
    let levels: Vec<_> = (1..=LEVELS)
        .map(|level| quantile(values.clone(), share(level)))
        .filter(|level| level.is_finite())
        .collect();
    let lines = |grid: &Grid| Shape::Lines(aligned(grid.clone(), &grids[0]).contours(&levels), Weight::Thin);
    slice.figure(
        "Level sets of H",
        true,
        energies.iter().zip(&grids).map(|((series, _), grid)| series.mark(lines(grid))).collect(),
    )
}

/// Orbits, projected on the plane.
pub fn trajectories(slice: &Slice, orbits: &[(Series, Orbit)]) -> Figure {
    let mut marks: Vec<_> = orbits
        .iter()
        .map(|(series, orbit)| series.mark(Shape::Lines(slice.paths(orbit), Weight::Bold)))
        .collect();
    let starts = orbits.iter().take(1).map(|(_, orbit)| slice.point(orbit.states.row(0)));
    marks.extend(starts.map(|start| Mark::new("start", Role::Guide, Shape::Dots(vec![start], 4.0))));
    slice.figure("Trajectories", false, marks)
}

/// Orbits over a field, which `field` names.
pub fn phase_portrait(
    slice: &Slice,
    field: &str,
    arrows: Vec<[Point; 2]>,
    orbits: &[(Series, Orbit)],
) -> Figure {
    let marks =
        [vec![Mark::new(field, Role::Guide, Shape::Arrows(arrows))], trajectories(slice, orbits).marks]
            .concat();
    slice.figure("Phase portrait", true, marks)
}

/// The learned less the true H, without their constant offset.
pub fn error_map(slice: &Slice, series: &Series, learned: &Grid, truth: &Grid) -> Figure {
    // The difference is interpolated, since each H alone would bring a larger error than it has.
    let values = learned.values.iter().zip(&truth.values).map(|(learned, truth)| learned - truth).collect();
    let errors = fine(slice, &Grid { values, ..*truth });
    let zero = Grid { values: vec![0.0; errors.values.len()], ..errors };
    slice.figure(
        &format!("Error of H: {}", series.label),
        true,
        vec![series.mark(Shape::Heat(aligned(errors, &zero)))],
    )
}
