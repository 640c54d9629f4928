use crate::{Axis, Point};

/// A rectangle, in pixels from the top left.
#[derive(Debug, Clone, Copy, PartialEq)]
#[allow(missing_docs, reason = "the edges name themselves")]
pub struct Area {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl Area {
    /// From the origin.
    pub fn sized(width: f64, height: f64) -> Self {
        Self { left: 0.0, top: 0.0, right: width, bottom: height }
    }

    /// From left to right.
    pub fn width(&self) -> f64 {
        self.right - self.left
    }

    /// From top to bottom.
    pub fn height(&self) -> f64 {
        self.bottom - self.top
    }

    /// Whether a pixel is inside.
    pub fn contains(&self, [x, y]: Point) -> bool {
        (self.left..=self.right).contains(&x) && (self.top..=self.bottom).contains(&y)
    }

    /// The nearest pixel that is inside.
    pub fn clamp(&self, [x, y]: Point) -> Point {
        [x.max(self.left).min(self.right), y.max(self.top).min(self.bottom)]
    }
}

/// Where a figure's axes were drawn: the link between its units and pixels.
#[derive(Debug, Clone, PartialEq)]
pub struct Frame {
    /// Inside the axes.
    pub area: Area,
    /// The horizontal axis.
    pub x: Axis,
    /// The vertical axis.
    pub y: Axis,
}

impl Frame {
    /// The largest frame in the middle of `area` on which a unit is equally long across and up.
    pub(crate) fn undistorted(area: Area, x: &Axis, y: &Axis) -> Self {
        let [wide, high] = [x, y].map(|axis| axis.range[1] - axis.range[0]);
        let unit = f64::min(area.width() / wide, area.height() / high);
        let left = area.left + 0.5 * (area.width() - unit * wide);
        let top = area.top + 0.5 * (area.height() - unit * high);
        let area = Area { left, top, right: left + unit * wide, bottom: top + unit * high };
        Self { area, x: x.clone(), y: y.clone() }
    }

    /// The pixel of a point.
    pub fn to_pixel(&self, [x, y]: Point) -> Point {
        [
            self.area.left + self.x.fraction(x) * self.area.width(),
            self.area.bottom - self.y.fraction(y) * self.area.height(),
        ]
    }

    /// The point at a pixel.
    pub fn to_point(&self, [x, y]: Point) -> Point {
        [
            self.x.value((x - self.area.left) / self.area.width()),
            self.y.value((self.area.bottom - y) / self.area.height()),
        ]
    }
}
