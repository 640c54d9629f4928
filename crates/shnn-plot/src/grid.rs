use crate::Point;
use serde::{Deserialize, Serialize};

/// Values at evenly spaced points of a rectangle, edges included.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Grid {
    /// The ends of the rectangle in x, then in y.
    pub extent: [[f64; 2]; 2],
    /// The points along each side: at least four.
    pub size: usize,
    /// Row by row, from the least y. NaN where there is nothing to show.
    pub values: Vec<f64>,
}

impl Grid {
    /// The point at a column and a row, which need not be whole.
    pub fn point(&self, place: [f64; 2]) -> Point {
        [0, 1].map(|axis| {
            let [low, high] = self.extent[axis];
            low + (high - low) * place[axis] / (self.size - 1) as f64
        })
    }

    /// The points, in the order of the values.
    pub fn points(&self) -> impl Iterator<Item = Point> + '_ {
        (0..self.size * self.size)
            .map(|index| self.point([(index % self.size) as f64, (index / self.size) as f64]))
    }

    /// The value at `point`, by cubic interpolation.
    pub fn value_at(&self, point: Point) -> f64 {
        let [(column, across), (row, up)] = [0, 1].map(|axis| {
            let [low, high] = self.extent[axis];
            self.cubic_stencil((point[axis] - low) / (high - low) * (self.size - 1) as f64)
        });
        let term = |index: usize| {
            let (i, j) = (index % 4, index / 4);
            across[i] * up[j] * self.values[(row + j) * self.size + column + i]
        };
        (0..16).map(term).sum()
    }

    /// The point of the grid that is nearest to `point`, and its value.
    pub fn nearest(&self, point: Point) -> (Point, f64) {
        let last = (self.size - 1) as f64;
        let place = [0, 1].map(|axis| {
            let [low, high] = self.extent[axis];
            ((point[axis] - low) / (high - low) * last).round().clamp(0.0, last)
        });
        (self.point(place), self.values[place[1] as usize * self.size + place[0] as usize])
    }

    /// The first of the four nearest nodes, and their Lagrange weights.
    fn cubic_stencil(&self, place: f64) -> (usize, [f64; 4]) {
        let first = (place as usize).saturating_sub(1).min(self.size - 4);
        let offset = place - first as f64;
        let weight = |node: usize| {
            (0..4)
                .filter(|&other| other != node)
                .map(|other| (offset - other as f64) / (node as f64 - other as f64))
                .product()
        };
        (first, [0, 1, 2, 3].map(weight))
    }

    /// The level sets at `levels`. They end at the edges and beside missing values.
    pub fn contours(&self, levels: &[f64]) -> Vec<Vec<Point>> {
        let last = (self.size - 1) as f64;
        // The tracer puts value i at i + ½, and closes each line round the outside.
        let is_inside = |&[x, y]: &Point| {
            let known = |x: f64, y: f64| self.values[y as usize * self.size + x as usize].is_finite();
            (0.0..=last).contains(&x) && (0.0..=last).contains(&y) && known(x, y) && known(x.ceil(), y.ceil())
        };
        let tracer = contour::ContourBuilder::new(self.size, self.size, true);
        let mut paths = Vec::new();
        for level in tracer.lines(&self.values, levels).unwrap_or_default() {
            for ring in level.geometry() {
                let places: Vec<Point> = ring.coords().map(|at| [at.x - 0.5, at.y - 0.5]).collect();
                let parts = places.split(|place| !is_inside(place)).filter(|part| part.len() > 1);
                paths.extend(parts.map(|part| part.iter().map(|&place| self.point(place)).collect()));
            }
        }
        paths
    }
}
