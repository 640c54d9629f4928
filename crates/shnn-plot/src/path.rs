//! Clipping and dashing, in pixels. plotters' back ends do neither.

use crate::{Area, Point};

fn between(from: Point, to: Point, share: f64) -> Point {
    [0, 1].map(|axis| from[axis] + share * (to[axis] - from[axis]))
}

/// The parts of `path` inside `area`. A point that is not finite breaks the path.
pub(crate) fn clipped(path: &[Point], area: &Area) -> Vec<Vec<Point>> {
    let mut parts: Vec<Vec<Point>> = Vec::new();
    let mut joined = false;
    for segment in path.windows(2) {
        let (from, to) = (segment[0], segment[1]);
        let (mut enter, mut leave) = (0.0f64, 1.0f64);
        for (axis, (low, high)) in [(area.left, area.right), (area.top, area.bottom)].into_iter().enumerate()
        {
            // A segment that runs along an edge gives 0/0, and counts as inside.
            let [a, b] = [low, high].map(|edge| (edge - from[axis]) / (to[axis] - from[axis]));
            if !(a.is_nan() || b.is_nan()) {
                (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
            }
        }
        let is_visible = enter <= leave && from.iter().chain(&to).all(|value| value.is_finite());
        match parts.last_mut() {
            Some(part) if is_visible && joined => part.push(between(from, to, leave)),
            _ if is_visible => parts.push(vec![between(from, to, enter), between(from, to, leave)]),
            _ => {}
        }
        joined = is_visible && leave == 1.0;
    }
    parts
}

/// The dashes of `path`, for alternating lengths of dash and gap.
pub(crate) fn dashed(path: &[Point], pattern: &[f64]) -> Vec<Vec<Point>> {
    if pattern.is_empty() || path.is_empty() {
        return vec![path.to_vec()];
    }
    let mut pieces = vec![vec![path[0]]];
    let mut left = pattern[0];
    for segment in path.windows(2) {
        let (from, to) = (segment[0], segment[1]);
        let (length, mut done) = ((to[0] - from[0]).hypot(to[1] - from[1]), 0.0);
        while length - done > left {
            done += left;
            let (cut, count) = (between(from, to, done / length), pieces.len());
            pieces[count - 1].push(cut);
            pieces.push(vec![cut]);
            left = pattern[count % pattern.len()];
        }
        left -= length - done;
        let count = pieces.len();
        pieces[count - 1].push(to);
    }
    pieces.into_iter().step_by(2).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_that_escapes_is_cut_and_does_not_slide_along_the_frame() {
        let path =
            [[5.0, 5.0], [15.0, 5.0], [15.0, 8.0], [5.0, 8.0], [f64::NAN, 0.0], [1.0, 1.0], [2.0, 1.0]];
        let parts = [[[5.0, 5.0], [10.0, 5.0]], [[10.0, 8.0], [5.0, 8.0]], [[1.0, 1.0], [2.0, 1.0]]];
        assert_eq!(clipped(&path, &Area::sized(10.0, 10.0)), parts);
    }

    #[test]
    fn dashes_go_on_round_corners() {
        let dashes = dashed(&[[0.0, 0.0], [4.0, 0.0], [4.0, 4.0]], &[2.0, 1.0]);
        let middle = vec![[3.0, 0.0], [4.0, 0.0], [4.0, 1.0]];
        assert_eq!(dashes, [vec![[0.0, 0.0], [2.0, 0.0]], middle, vec![[4.0, 2.0], [4.0, 4.0]]]);
    }
}
