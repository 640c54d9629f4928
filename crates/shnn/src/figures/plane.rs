//! Figures over a plane of phase space.

use super::slice::SMALL_SHARE;
use super::{Series, Slice, Trajectory};
use crate::{Pairs, States};
use shnn_dynamics::statistics::quantile;
use shnn_plot::{Figure, Grid, Mark, Point, Shape, Style, Weight};

const LEVELS: usize = 9;
/// Where the data are a sliver of the plane, more would run together.
const FEW_LEVELS: usize = 2;
const SHOWN_PAIRS: usize = 70;
/// Medians and levels are judged from every so many values of a grid.
const STRIDE: usize = 7;

fn finite_quantile(values: impl Iterator<Item = f64>, share: f64) -> f64 {
    quantile(values.filter(|value| value.is_finite()), share)
}

/// `learned` less the constant that best aligns it with `reference`. The median is not swayed by
/// wild values at the edge of the data.
pub fn aligned(learned: &Grid, reference: &Grid) -> Grid {
    let gaps = learned.values.iter().zip(&reference.values).map(|(a, b)| a - b);
    let offset = finite_quantile(gaps, 0.5);
    Grid { values: learned.values.iter().map(|value| value - offset).collect(), ..*learned }
}

/// The level sets of each surface, at the levels of the first.
fn level_marks(slice: &Slice, surfaces: &[(Series, Grid)], weight: Weight) -> Vec<Mark> {
    let Some((_, first)) = surfaces.first() else { return Vec::new() };
    let count = if slice.data_share() < SMALL_SHARE { FEW_LEVELS } else { LEVELS };
    // Levels that enclose evenly growing lengths, so that the lines are evenly spaced.
    let share = |level: usize| 0.95 * (level as f64 / count as f64).powf(1.6);
    let levels =
        (1..=count).map(|level| finite_quantile(first.values.iter().copied().step_by(STRIDE), share(level)));
    let levels: Vec<_> = levels.filter(|level| level.is_finite()).collect();
    let mark = |(series, grid): &(Series, Grid)| {
        series.mark(Shape::Lines(aligned(grid, first).contours(&levels), weight)).as_part("level set")
    };
    surfaces.iter().map(mark).collect()
}

/// A line from the first snapshot of each pair to a dot at its second.
fn pair_marks(slice: &Slice, pairs: Option<&Pairs>) -> Vec<Mark> {
    let Some(pairs) = pairs else { return Vec::new() };
    let (starts, ends) = (pairs.starts.thinned(SHOWN_PAIRS), pairs.ends.thinned(SHOWN_PAIRS));
    let line = |(start, end): (&[f64], &[f64])| slice.paths(&States::new(start.len(), [start, end].concat()));
    let mark = |shape| Mark::new("training pairs", Style::Guide, shape);
    let dots = |states: &States, radius| {
        mark(Shape::Dots(states.rows().map(|state| slice.point(state)).collect(), radius))
    };
    vec![
        mark(Shape::Lines(starts.rows().zip(ends.rows()).flat_map(line).collect(), Weight::Thin)),
        dots(&starts, 1.6).as_part("first snapshot"),
        dots(&ends, 3.0).as_part("second snapshot"),
    ]
}

/// Orbits, projected on the plane, and their start.
fn orbit_marks(slice: &Slice, trajectories: &[Trajectory]) -> Vec<Mark> {
    // A projected orbit crosses itself often.
    let weight = if slice.region.dim() == 2 { Weight::Bold } else { Weight::Thin };
    let orbit = |each: &Trajectory| {
        each.series.mark(Shape::Lines(slice.paths(&each.first_lap()), weight)).as_part("orbit")
    };
    let start = |each: &Trajectory| {
        Mark::new("start", Style::Guide, Shape::Dots(vec![slice.point(each.orbit.states.row(0))], 3.5))
    };
    trajectories.iter().map(orbit).chain(trajectories.first().map(start)).collect()
}

pub(super) fn level_sets(slice: &Slice, surfaces: &[(Series, Grid)], pairs: Option<&Pairs>) -> Figure {
    slice.figure(
        "Level sets of H",
        true,
        [level_marks(slice, surfaces, Weight::Thin), pair_marks(slice, pairs)].concat(),
    )
}

pub(super) fn trajectories(slice: &Slice, pairs: Option<&Pairs>, trajectories: &[Trajectory]) -> Figure {
    slice.figure("Trajectories", false, [pair_marks(slice, pairs), orbit_marks(slice, trajectories)].concat())
}

/// Orbits over a named field, and over the level sets of `surfaces` if there are any.
pub fn phase_portrait(
    slice: &Slice,
    (field, arrows): (&str, Vec<[Point; 2]>),
    surfaces: &[(Series, Grid)],
    pairs: Option<&Pairs>,
    trajectories: &[Trajectory],
) -> Figure {
    let marks = [
        vec![Mark::new(field, Style::Guide, Shape::Arrows(arrows))],
        level_marks(slice, surfaces, Weight::Faint),
        pair_marks(slice, pairs),
        orbit_marks(slice, trajectories),
    ];
    let title = if surfaces.is_empty() {
        "The field and the orbits"
    } else {
        "The field, the level sets of H and the orbits"
    };
    slice.figure(title, true, marks.concat())
}

/// The learned less the true H, without their constant offset.
pub fn error_map(slice: &Slice, series: &Series, learned: &Grid, truth: &Grid) -> Figure {
    let mut errors = aligned(learned, truth);
    errors.values.iter_mut().zip(&truth.values).for_each(|(learned, truth)| *learned -= truth);
    let mark = series.mark(Shape::Heat(errors, "error of H".into()));
    slice.figure(&format!("Error of H: {}", series.label()), true, vec![mark])
}
