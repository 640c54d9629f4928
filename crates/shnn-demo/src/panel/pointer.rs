use super::Panel;
use crate::mechanism::Mechanism;
use serde::{Deserialize, Serialize};
use shnn::Region;
use shnn::plot::{Figure, Frame, Mark, Point, Shape};

/// How near a pointer must come to a curve to read it, in pixels.
const REACH: f64 = 14.0;
/// One press of a key moves the start by this share of the region's half-width.
const NUDGE: f64 = 0.05;

/// The start of the orbits, and how a place on the figure changes it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Handle {
    pub(crate) start: Vec<f64>,
    /// The corners of the region.
    pub(crate) bounds: [Vec<f64>; 2],
    /// The coordinates that move across and up.
    pub(crate) axes: [usize; 2],
    pub(crate) grip: Grip,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Grip {
    Plane,
    Mechanism(Mechanism),
}

impl Handle {
    fn region(&self) -> Region {
        Region::between(self.bounds[0].clone(), self.bounds[1].clone())
    }

    /// `state`, brought just inside the region.
    fn confined(&self, state: &[f64]) -> Vec<f64> {
        let (centre, half_widths) = (self.region().centre(), self.region().half_widths());
        let confine = |(index, value): (usize, &f64)| {
            let reach = 0.99 * half_widths[index];
            value.max(centre[index] - reach).min(centre[index] + reach)
        };
        state.iter().enumerate().map(confine).collect()
    }
}

fn number(value: f64) -> String {
    let text = match value.abs() {
        size if size.fract() == 0.0 && size < 1e6 => format!("{value}"),
        0.01..1e4 => format!("{value:.3}"),
        _ => format!("{value:.2e}"),
    };
    text.replace('-', "−")
}

/// The named curve or dot nearest to `pixel`, and its point there.
fn nearest<'a>(figure: &'a Figure, frame: &Frame, pixel: Point) -> Option<(&'a Mark, Point)> {
    let (mut best, mut found) = (REACH, None);
    for mark in figure.marks.iter().filter(|mark| !mark.label.is_empty()) {
        let paths = match &mark.shape {
            Shape::Lines(paths, _) => paths.as_slice(),
            Shape::Dots(points, _) => std::slice::from_ref(points),
            _ => &[],
        };
        for &point in paths.iter().flatten() {
            let [x, y] = frame.to_pixel(point);
            let distance = (x - pixel[0]).hypot(y - pixel[1]);
            if distance < best {
                (best, found) = (distance, Some((mark, point)));
            }
        }
    }
    found
}

impl Panel {
    /// The values at `pixel`, a line to each. `frames` are those that drawing gave.
    pub fn read(&self, frames: &[Frame], pixel: Point) -> Option<String> {
        let (figure, frame) =
            self.figures.iter().zip(frames).find(|(_, frame)| frame.area.contains(pixel))?;
        if figure.is_diagram() {
            return None;
        }
        let curve = nearest(figure, frame, pixel).filter(|_| self.values.is_empty());
        let point = curve.map_or(frame.to_point(pixel), |(_, point)| point);
        // Between the points of a grid there would only be an interpolation to read.
        let point = self.values.first().map_or(point, |(_, grid)| grid.nearest(point).0);
        let mut lines: Vec<_> = curve.map(|(mark, _)| mark.label.clone()).into_iter().collect();
        let values = self.values.iter().map(|(name, grid)| (name, grid.nearest(point).1));
        let all = [(&figure.x.label, point[0]), (&figure.y.label, point[1])].into_iter().chain(values);
        lines.extend(
            all.filter(|(_, value)| value.is_finite())
                .map(|(name, value)| format!("{name}: {}", number(value))),
        );
        Some(lines.join("\n"))
    }

    /// The state from which a press at `pixel` starts the orbits.
    pub fn start_at(&self, frames: &[Frame], pixel: Point) -> Option<Vec<f64>> {
        let (handle, frame) = self.handle.as_ref().zip(frames.first())?;
        let (point, mut state) = (frame.to_point(pixel), handle.start.clone());
        match handle.grip {
            Grip::Plane if !frame.area.contains(pixel) => return None,
            Grip::Plane => (state[handle.axes[0]], state[handle.axes[1]]) = (point[0], point[1]),
            Grip::Mechanism(mechanism) => state = mechanism.released_at(point, &state, &handle.region()),
        }
        Some(handle.confined(&state))
    }

    /// The state some presses of a key further across and up than `from`, or than the start.
    pub fn nudged(&self, presses: Point, from: Option<Vec<f64>>) -> Option<Vec<f64>> {
        let handle = self.handle.as_ref()?;
        let mut state = from.filter(|from| from.len() == handle.start.len()).unwrap_or(handle.start.clone());
        let half_widths = handle.region().half_widths();
        for (axis, presses) in handle.axes.into_iter().zip(presses) {
            state[axis] += presses * NUDGE * half_widths[axis];
        }
        Some(handle.confined(&state))
    }
}
