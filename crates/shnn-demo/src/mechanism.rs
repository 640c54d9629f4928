//! The apparatus whose motion a state describes.

use serde::{Deserialize, Serialize};
use shnn::dynamics::Layout;
use shnn::plot::{Axis, Figure, Mark, Point, Shape, Style, Weight};
use shnn::{Region, System};
use std::f64::consts::{FRAC_PI_2, TAU};

/// Where a spring is fixed, in units of half the range of q.
const WALL: f64 = -1.5;
const COILS: usize = 14;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Mechanism {
    /// One or two rods of unit length, each hung from the last.
    Pendulums(usize),
    /// A mass on a rail, tied to a wall.
    Spring,
    /// A particle at (q₁, q₂).
    Plane,
    /// The same, round a sun.
    Planet,
    /// Any system: each position is the height of one bead of a string.
    Beads(usize),
}

fn line(style: Style, points: Vec<Point>, weight: Weight) -> Mark {
    Mark::new("", style, Shape::Lines(vec![points], weight))
}

fn guide(points: Vec<Point>) -> Mark {
    line(Style::Guide, points, Weight::Faint)
}

/// The point of the unit circle at `angle` from the downward vertical.
fn hanging(angle: f64) -> Point {
    [angle.sin(), -angle.cos()]
}

impl Mechanism {
    pub(crate) fn new(system: Option<System>, region: &Region) -> Self {
        let dof = Layout::of(region.dim()).dof;
        match system {
            Some(System::Pendulum | System::DoublePendulum) => Self::Pendulums(dof),
            Some(System::HenonHeiles) => Self::Plane,
            Some(System::Kepler) => Self::Planet,
            _ if dof <= 2 && region.periodic.len() == dof => Self::Pendulums(dof),
            _ if dof == 1 => Self::Spring,
            _ => Self::Beads(dof),
        }
    }

    /// The parts that do not move, on a figure without axes.
    pub(crate) fn backdrop(self) -> Figure {
        let pivot = |radius| Mark::new("", Style::Guide, Shape::Dots(vec![[0.0, 0.0]], radius));
        let circle = |radius: f64| {
            (0..=120).map(|step| hanging(TAU * f64::from(step) / 120.0).map(|x| radius * x)).collect()
        };
        let square = |reach: f64| [[-reach, reach]; 2];
        let ([x, y], marks) = match self {
            Self::Pendulums(rods) => {
                (square(1.16 * rods as f64), vec![guide(circle(rods as f64)), pivot(3.5)])
            }
            Self::Spring => {
                let rail = guide(vec![[WALL, 0.4], [WALL, -0.2], [1.15, -0.2]]);
                ([[WALL - 0.1, 1.25], [-0.6, 0.6]], vec![rail, guide(vec![[0.0, -0.2], [0.0, -0.28]])])
            }
            Self::Plane => (
                square(0.85),
                vec![guide(vec![[-0.7, 0.0], [0.7, 0.0]]), guide(vec![[0.0, -0.7], [0.0, 0.7]])],
            ),
            Self::Planet => (square(1.7), vec![pivot(8.0)]),
            Self::Beads(_) => (square(1.15), [-1.0, 1.0].map(|x| guide(vec![[x, -0.6], [x, 0.6]])).into()),
        };
        Figure { title: "The motion".into(), x: Axis::linear("", x), y: Axis::linear("", y), marks }
    }

    /// The centre of each mass. The last is the one that a reader drags.
    pub(crate) fn masses(self, state: &[f64], region: &Region) -> Vec<Point> {
        let first = Layout::of(state.len()).position(0);
        let scaled = |index: usize| {
            let [low, high] = [region.lower[first + index], region.upper[first + index]];
            (2.0 * state[first + index] - low - high) / (high - low)
        };
        match self {
            Self::Pendulums(_) => (state[first..].iter())
                .scan([0.0, 0.0], |at, &angle| {
                    *at = [0, 1].map(|axis| at[axis] + hanging(angle)[axis]);
                    Some(*at)
                })
                .collect(),
            Self::Spring => vec![[scaled(0), 0.0]],
            Self::Plane | Self::Planet => vec![[state[first], state[first + 1]]],
            Self::Beads(count) => {
                (0..count).map(|index| [bead_place(index, count), 0.6 * scaled(index)]).collect()
            }
        }
    }

    /// The rods, spring or string that join `masses`.
    pub(crate) fn links(self, masses: &[Point], style: Style) -> Mark {
        let points = match self {
            Self::Pendulums(_) => [&[[0.0, 0.0]], masses].concat(),
            Self::Spring => {
                let corner = |turn: usize| {
                    let side =
                        if turn < 2 || turn + 1 >= COILS { 0.0 } else { 0.3 * (turn % 2) as f64 - 0.15 };
                    [WALL + (masses[0][0] - WALL) * turn as f64 / COILS as f64, side]
                };
                (0..=COILS).map(corner).collect()
            }
            Self::Plane | Self::Planet => Vec::new(),
            Self::Beads(_) => [&[[-1.0, 0.0]], masses, &[[1.0, 0.0]]].concat(),
        };
        line(style, points, Weight::Bold)
    }

    /// Whether the last mass wanders over the plane, so that its path is worth drawing.
    pub(crate) fn leaves_trail(self) -> bool {
        matches!(self, Self::Pendulums(2) | Self::Plane | Self::Planet)
    }

    /// The state in which a mass is let go at `point`. What that leaves open is as in `before`.
    pub(crate) fn released_at(self, point @ [x, y]: Point, before: &[f64], region: &Region) -> Vec<f64> {
        let (first, centre, half_widths) =
            (Layout::of(before.len()).position(0), region.centre(), region.half_widths());
        let unscaled = |index: usize, share: f64| centre[first + index] + share * half_widths[first + index];
        let (direction, distance) = (x.atan2(-y), x.hypot(y));
        match self {
            Self::Pendulums(1) => vec![0.0, direction],
            Self::Pendulums(_) => {
                let bend = (0.5 * distance).min(1.0).acos().copysign(direction);
                vec![0.0, 0.0, direction - bend, direction + bend]
            }
            Self::Spring => vec![0.0, unscaled(0, x)],
            Self::Plane => [[0.0; 2], point].concat(),
            Self::Planet => {
                // Thrown sideways, on the ellipse of semi-major axis 1.
                let radius = distance.clamp(0.6, 1.4);
                let velocity = hanging(direction + FRAC_PI_2).map(|part| part * (2.0 / radius - 1.0).sqrt());
                [velocity, hanging(direction).map(|part| part * radius)].concat()
            }
            Self::Beads(count) => {
                let nearest = ((0.5 * (x + 1.0) * (count + 1) as f64).round() as usize).clamp(1, count) - 1;
                let mut state = [&centre[..first], &before[first..]].concat();
                state[first + nearest] = unscaled(nearest, y / 0.6);
                state
            }
        }
    }
}

fn bead_place(index: usize, count: usize) -> f64 {
    2.0 * (index + 1) as f64 / (count + 1) as f64 - 1.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mass_is_released_where_it_was_dragged() {
        let bead = [bead_place(2, 6), 0.3];
        for (system, point) in [
            (System::Pendulum, [0.6, -0.8]),
            (System::DoublePendulum, [-1.2, 0.4]),
            (System::Spring, [0.7, 0.0]),
            (System::HenonHeiles, [0.2, -0.3]),
            (System::Kepler, [0.5, 0.9]),
            (System::Fput, bead),
        ] {
            let region = system.region();
            let mechanism = Mechanism::new(Some(system), &region);
            let masses = mechanism.masses(&mechanism.released_at(point, &region.centre(), &region), &region);
            assert!(masses.iter().any(|[x, y]| (x - point[0]).hypot(y - point[1]) < 1e-12), "{system}");
        }
    }
}
