//! H over a plane, finely enough for its level sets, from few evaluations.
//!
//! Each cell of a quadtree is interpolated from H and its gradient at the corners, and checked
//! against one more evaluation. A cell that fails is split. Only cells that pass are ever drawn.

use super::Slice;
use shnn_dynamics::statistics::quantile;
use shnn_dynamics::{Evaluation, States, field_to_gradient};
use shnn_plot::{Grid, Point};

/// The steps of the raster along a side. Lengths and gradients in this file are in these steps.
const STEPS: usize = 128;
const LARGEST_CELL: usize = 16;
/// Level sets are straight within a step, so a smaller cell could not be drawn to its accuracy.
const SMALLEST_CELL: usize = 2;
/// How far an error may move a level set: half a pixel of a figure that is 640 pixels wide.
const ALLOWED_SHIFT: f64 = 0.5 * STEPS as f64 / 640.0;
/// Any error moves a level set far near a critical point, where H counts as no flatter than this
/// share of its median slope.
const FLATTEST: f64 = 0.1;
/// Where in a cell it is checked: near the middle, where the error is largest, and on no lattice
/// that a periodic H could hide behind.
const CHECKED: Point = [0.414, 0.577];

#[derive(Clone, Copy)]
struct Sample {
    value: f64,
    gradient: Point,
}

#[derive(Clone, Copy)]
struct Cell {
    origin: [usize; 2],
    size: usize,
}

impl Cell {
    /// Lower left, lower right, upper left, upper right.
    fn corners(self) -> [[usize; 2]; 4] {
        [[0, 0], [1, 0], [0, 1], [1, 1]]
            .map(|step| [0, 1].map(|axis| self.origin[axis] + step[axis] * self.size))
    }

    fn quarters(self) -> [Self; 4] {
        let size = self.size / 2;
        Self { size, ..self }.corners().map(|origin| Self { origin, size })
    }

    fn nodes(self) -> impl Iterator<Item = [usize; 2]> {
        let [left, bottom] = self.origin;
        (bottom..=bottom + self.size).flat_map(move |y| (left..=left + self.size).map(move |x| [x, y]))
    }

    /// The Coons patch of the cubic Hermite interpolants of the four sides. Its order is 4.
    fn interpolate(self, [a, b, c, d]: [Sample; 4], [s, t]: Point) -> f64 {
        let side = |from: Sample, to: Sample, axis: usize, u: f64| {
            let change = to.value - from.value;
            let [early, late] = [from, to].map(|end| self.size as f64 * end.gradient[axis] - change);
            u * (1.0 - u) * ((1.0 - u) * early - u * late)
        };
        let mix = |from: f64, to: f64, u: f64| from + u * (to - from);
        mix(mix(a.value, b.value, s) + side(a, b, 0, s), mix(c.value, d.value, s) + side(c, d, 0, s), t)
            + mix(side(a, c, 1, t), side(b, d, 1, t), s)
    }

    /// The error at the checked point, or what the error of the gradient there makes of it nearby.
    fn error(self, corners: [Sample; 4], check: Sample) -> f64 {
        const NUDGE: f64 = 1e-3;
        let at = |across: f64, up: f64| self.interpolate(corners, [CHECKED[0] + across, CHECKED[1] + up]);
        let changes = [at(NUDGE, 0.0) - at(-NUDGE, 0.0), at(0.0, NUDGE) - at(0.0, -NUDGE)];
        let [across, up] =
            [0, 1].map(|axis| changes[axis] / (2.0 * NUDGE) - self.size as f64 * check.gradient[axis]);
        (at(0.0, 0.0) - check.value).hypot(0.25 * across.hypot(up))
    }
}

fn index([x, y]: [usize; 2]) -> usize {
    y * (STEPS + 1) + x
}

pub(super) struct Surface {
    /// NaN where there were no data, or no cell has passed.
    pub(super) grid: Grid,
    has_data: Vec<bool>,
    /// The cells that have not passed yet, all of one size.
    open: Vec<Cell>,
    /// The corners that have been evaluated, in the order of their nodes.
    corners: Vec<(usize, Sample)>,
    least_slope: Option<f64>,
}

impl Surface {
    pub(super) fn new(slice: &Slice) -> Self {
        let grid = slice.empty_grid(STEPS + 1);
        let has_data: Vec<_> = grid.points().map(|point| slice.has_data(point)).collect();
        let grid = Grid { values: vec![f64::NAN; has_data.len()], ..grid };
        let mut surface = Self { grid, has_data, open: Vec::new(), corners: Vec::new(), least_slope: None };
        let origins = || (0..STEPS).step_by(LARGEST_CELL);
        let cells =
            origins().flat_map(|y| origins().map(move |x| Cell { origin: [x, y], size: LARGEST_CELL }));
        surface.open_cells(cells.collect());
        surface
    }

    fn open_cells(&mut self, mut cells: Vec<Cell>) {
        cells
            .retain(|cell| cell.size >= SMALLEST_CELL && cell.nodes().any(|node| self.has_data[index(node)]));
        self.open = cells;
    }

    pub(super) fn is_done(&self) -> bool {
        self.open.is_empty()
    }

    /// The share of the region with data that can be drawn.
    pub(super) fn coverage(&self) -> f64 {
        let drawn = self.grid.values.iter().filter(|value| value.is_finite()).count();
        let wanted = self.has_data.iter().filter(|&&has_data| has_data).count();
        if wanted == 0 { 1.0 } else { drawn as f64 / wanted as f64 }
    }

    fn corner(&self, node: [usize; 2]) -> Option<Sample> {
        let found = self.corners.binary_search_by_key(&index(node), |(known, _)| *known);
        found.ok().map(|place| self.corners[place].1)
    }

    fn missing_corners(&self) -> Vec<[usize; 2]> {
        let corners = self.open.iter().flat_map(|cell| cell.corners());
        let mut missing: Vec<_> = corners.filter(|&node| self.corner(node).is_none()).collect();
        missing.sort_unstable();
        missing.dedup();
        missing
    }

    /// The states whose values [`Self::refine`] needs: new corners, then one check for each open cell.
    pub(super) fn wanted_states(&self, slice: &Slice) -> States {
        let corners = self.missing_corners().into_iter().map(|node| node.map(|step| step as f64));
        let check =
            |cell: &Cell| [0, 1].map(|axis| cell.origin[axis] as f64 + CHECKED[axis] * cell.size as f64);
        slice.states(corners.chain(self.open.iter().map(check)).map(|place| self.grid.point(place)))
    }

    /// Draws the open cells that pass, and splits the others.
    pub(super) fn refine(&mut self, slice: &Slice, mut values: Evaluation) {
        values.fields.rows_mut().for_each(field_to_gradient);
        let steps = self.grid.extent.map(|[low, high]| (high - low) / STEPS as f64);
        let sample = |(&value, gradient): (&f64, &[f64])| Sample {
            value,
            gradient: [0, 1].map(|axis| steps[axis] * gradient[slice.axes[axis]]),
        };
        let mut samples = values.energies.iter().zip(values.fields.rows()).map(sample);
        self.corners.extend(self.missing_corners().into_iter().map(index).zip(&mut samples));
        self.corners.sort_unstable_by_key(|(node, _)| *node);
        let checks: Vec<_> = samples.collect();
        let slope = |sample: &Sample| sample.gradient[0].hypot(sample.gradient[1]);
        let least =
            *self.least_slope.get_or_insert_with(|| FLATTEST * quantile(checks.iter().map(slope), 0.5));

        let mut failed = Vec::new();
        for (cell, check) in std::mem::take(&mut self.open).into_iter().zip(checks) {
            let corners = cell.corners().map(|node| self.corner(node).expect("every corner was evaluated"));
            let flattest = corners.iter().map(slope).fold(slope(&check), f64::min);
            if cell.error(corners, check) <= ALLOWED_SHIFT * flattest.max(least) {
                for node in cell.nodes().filter(|&node| self.has_data[index(node)]) {
                    let place = [0, 1].map(|axis| (node[axis] - cell.origin[axis]) as f64 / cell.size as f64);
                    self.grid.values[index(node)] = cell.interpolate(corners, place);
                }
            } else {
                failed.extend(cell.quarters());
            }
        }
        self.open_cells(failed);
    }
}
