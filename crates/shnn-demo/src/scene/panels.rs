//! Figures with what moves over them, and what a pointer can do there.

use crate::Panel;
use crate::mechanism::Mechanism;
pub(super) use crate::panel::ROWS;
use crate::panel::{Grip, Handle, Motion, Track};
use shnn::figures::{Composition, Slice, Trajectory, View};
use shnn::plot::{Mark, Point, Shape};

fn handle(slice: &Slice, start: &[f64], grip: Grip) -> Option<Handle> {
    let bounds = [slice.region.lower.clone(), slice.region.upper.clone()];
    Some(Handle { start: start.into(), bounds, axes: slice.axes, grip })
}

fn tracks(trajectories: &[Trajectory], places: impl Fn(&[f64]) -> Vec<Point>) -> Vec<Track> {
    let track = |Trajectory { series, orbit, .. }: &Trajectory| {
        Track::new(series.label(), series.role.style(), orbit.states.rows().map(&places))
    };
    trajectories.iter().map(track).collect()
}

/// A curve against time, which has a point for each row of its orbit.
fn along_curve(mark: &Mark) -> Option<Track> {
    let Shape::Lines(paths, _) = &mark.shape else { return None };
    Some(Track::new(mark.label.clone(), mark.style, paths.first()?.iter().map(|&point| vec![point])))
}

pub(super) fn of_view(view: View, slice: &Slice, start: &[f64], parts: &Composition) -> Panel {
    let (still, marks) = (Panel::still(parts.figures.clone()), parts.figures[0].marks.iter());
    match view {
        View::PhasePortrait | View::Trajectories | View::Unstructured => Panel {
            motion: Motion::Dots(tracks(&parts.trajectories, |state| vec![slice.point(state)])),
            handle: handle(slice, start, Grip::Plane),
            ..still
        },
        View::Energy | View::Coordinate => {
            Panel { motion: Motion::Dots(marks.filter_map(along_curve).collect()), ..still }
        }
        _ => {
            let heat = |mark: &Mark| match &mark.shape {
                Shape::Heat(grid, quantity) => Some((quantity.clone(), grid.clone())),
                _ => None,
            };
            Panel { values: marks.filter_map(heat).collect(), ..still }
        }
    }
}

pub(super) fn mechanism(
    mechanism: Mechanism,
    slice: &Slice,
    start: &[f64],
    trajectories: &[Trajectory],
) -> Panel {
    let tracks = tracks(trajectories, |state| mechanism.masses(state, &slice.region));
    Panel {
        motion: Motion::Mechanism { mechanism, tracks },
        handle: handle(slice, start, Grip::Mechanism(mechanism)),
        ..Panel::still(vec![mechanism.backdrop()])
    }
}
