//! Panels over a plane of phase space, and the mechanism.

use crate::Panel;
use crate::mechanism::Mechanism;
use crate::panel::{Grip, Handle, Motion, Track};
use shnn::dynamics::Orbit;
use shnn::figures::{Series, Slice, aligned, error_map, level_sets};
use shnn::plot::{Figure, Grid, Mark, Point, Role, Shape, Weight};
use shnn::{Pairs, States};

const SHOWN_PAIRS: usize = 70;

fn handle(slice: &Slice, grip: Grip) -> Option<Handle> {
    let bounds = [slice.region.lower.clone(), slice.region.upper.clone()];
    Some(Handle { start: slice.through.clone(), bounds, axes: slice.axes, grip })
}

/// A figure of the plane, with a dot moving along each orbit.
fn with_dots(figure: Figure, slice: &Slice, orbits: &[(Series, Orbit)]) -> Panel {
    let track = |(series, orbit): &(Series, Orbit)| {
        Track::new(series, orbit.states.rows().map(|state| vec![slice.point(state)]))
    };
    Panel {
        motion: Motion::Dots(orbits.iter().map(track).collect()),
        handle: handle(slice, Grip::Plane),
        ..Panel::still(vec![figure])
    }
}

/// An orbit in the plane up to its first return. Further laps would fill the gaps of its dashes.
fn first_lap(slice: &Slice, orbit: &Orbit) -> Orbit {
    let (start, half_widths) = (slice.point(orbit.states.row(0)), slice.region.half_widths());
    let distance = |state: &[f64]| {
        let [x, y] =
            [0, 1].map(|axis| (slice.point(state)[axis] - start[axis]) / half_widths[slice.axes[axis]]);
        x.hypot(y)
    };
    let distances: Vec<_> = orbit.states.rows().map(distance).collect();
    let stride = distances.get(1).copied().unwrap_or(0.0);
    let returns = |row: &usize| distances[*row] < stride && distances[*row] <= distances[row + 1];
    let rows = (3..distances.len() - 1).find(returns).map_or(distances.len(), |row| row + 2);
    Orbit {
        times: orbit.times[..rows].into(),
        states: orbit.states.slice(0..rows),
        left_region: orbit.left_region,
    }
}

fn orbit_mark(slice: &Slice, (series, orbit): &(Series, Orbit)) -> Mark {
    series.mark(match slice.region.dim() {
        2 if series.role != Role::Unstructured => {
            Shape::Lines(slice.paths(&first_lap(slice, orbit)), Weight::Bold)
        }
        2 => Shape::Lines(slice.paths(orbit), Weight::Bold),
        _ => Shape::Lines(slice.paths(orbit), Weight::Thin),
    })
}

/// A line from the first snapshot of each pair to a dot at its second.
fn pair_marks(slice: &Slice, pairs: Option<&Pairs>) -> Vec<Mark> {
    let Some(pairs) = pairs else { return Vec::new() };
    let (starts, ends) = (pairs.starts.thinned(SHOWN_PAIRS), pairs.ends.thinned(SHOWN_PAIRS));
    let line = |(start, end): (&[f64], &[f64])| {
        let states = States::new(start.len(), [start, end].concat());
        slice.paths(&Orbit { times: vec![0.0, pairs.h], states, left_region: false })
    };
    let mark = |shape| Mark::new("training pairs", Role::Guide, shape);
    let dots = |states: &States, radius| {
        mark(Shape::Dots(states.rows().map(|state| slice.point(state)).collect(), radius))
    };
    vec![
        mark(Shape::Lines(starts.rows().zip(ends.rows()).flat_map(line).collect(), Weight::Thin)),
        dots(&starts, 1.6),
        dots(&ends, 3.0),
    ]
}

fn values_of_h(slice: &Slice, grids: &[(Series, Grid)]) -> Vec<(String, Grid)> {
    let named = |(series, grid): &(Series, Grid)| {
        (format!("H, {}", series.label), slice.masked(&aligned(grid.clone(), &grids[0].1)))
    };
    grids.iter().map(named).collect()
}

/// The field, the level sets of `grids` if there are any, and the orbits.
pub(super) fn portrait(
    slice: &Slice,
    arrows: Vec<[Point; 2]>,
    grids: &[(Series, Grid)],
    pairs: Option<&Pairs>,
    orbits: &[(Series, Orbit)],
) -> Panel {
    let mut marks = vec![Mark::new("field", Role::Guide, Shape::Arrows(arrows))];
    for mut mark in level_sets(slice, grids).marks {
        // Here the orbits are the subject.
        if let Shape::Lines(_, weight) = &mut mark.shape {
            *weight = Weight::Faint;
        }
        marks.push(mark);
    }
    marks.extend(pair_marks(slice, pairs));
    marks.extend(orbits.iter().map(|orbit| orbit_mark(slice, orbit)));
    let title = if grids.is_empty() {
        "The field and the orbits"
    } else {
        "The field, the level sets of H and the orbits"
    };
    Panel { values: values_of_h(slice, grids), ..with_dots(slice.figure(title, true, marks), slice, orbits) }
}

pub(super) fn levels(slice: &Slice, grids: &[(Series, Grid)], pairs: Option<&Pairs>) -> Panel {
    let mut figure = level_sets(slice, grids);
    figure.marks.extend(pair_marks(slice, pairs));
    Panel { values: values_of_h(slice, grids), ..Panel::still(vec![figure]) }
}

/// The last of `grids` less the first, which is the true H.
pub(super) fn errors(slice: &Slice, grids: &[(Series, Grid)]) -> Panel {
    let (series, learned) = &grids[grids.len() - 1];
    let figure = error_map(slice, series, learned, &grids[0].1);
    let heat = |mark: &Mark| {
        if let Shape::Heat(grid) = &mark.shape { Some(("error of H".into(), grid.clone())) } else { None }
    };
    Panel { values: figure.marks.iter().filter_map(heat).collect(), ..Panel::still(vec![figure]) }
}

pub(super) fn mechanism(mechanism: Mechanism, slice: &Slice, orbits: &[(Series, Orbit)]) -> Panel {
    let track = |(series, orbit): &(Series, Orbit)| {
        Track::new(series, orbit.states.rows().map(|state| mechanism.masses(state, &slice.region)))
    };
    Panel {
        motion: Motion::Mechanism { mechanism, tracks: orbits.iter().map(track).collect() },
        handle: handle(slice, Grip::Mechanism(mechanism)),
        ..Panel::still(vec![mechanism.backdrop()])
    }
}
