use crate::{Hamiltonian, Learned, Region, States};
use shnn_dynamics::statistics::extremes;
use shnn_dynamics::{Layout, coordinate_names};
use shnn_plot::{Axis, Figure, Grid, Mark, Point, Shape, Style};
use std::{cell::OnceCell, sync::Arc};

const REMOTENESS_SIZE: usize = 48;
/// The distance from the data, in half-widths, over which a figure fades.
const FADE: f64 = 0.08;

/// How far the data's range of energies is widened at each end, as a share of it.
const ENERGY_MARGIN: f64 = 0.25;
/// Data that fill less of a plane than this are worth a closer look.
pub(super) const SMALL_SHARE: f64 = 0.1;

/// What tells one slice of a region from another: its axes, the coordinates that are held, and its extent.
pub type PlaneKey = ([usize; 2], Vec<f64>, [[f64; 2]; 2]);

/// A plane through phase space: two coordinates vary, and the others are held.
#[derive(Clone)]
pub struct Slice {
    /// What is shown of each coordinate.
    pub region: Region,
    /// The coordinates across and up.
    pub axes: [usize; 2],
    /// The state at the plane's origin.
    held: Vec<f64>,
    /// What is shown across and up.
    extent: [[f64; 2]; 2],
    /// The true H, and the energies that the data have. Near its states is not near enough where H
    /// is steep: a ball round a planet's state takes in the sun.
    energies: Option<(Arc<dyn Hamiltonian>, [f64; 2])>,
    /// How far the plane is from the data's states, unless they fill it.
    remoteness: OnceCell<Option<Grid>>,
}

impl Slice {
    /// The first position across and its momentum up, through the middle of the data.
    pub fn new(region: Region) -> Self {
        let (axes, through) = ([Layout::of(region.dim()).position(0), 0], Self::middle(&region));
        Self::through(region, axes, &through)
    }

    /// The plane of the coordinates `axes` that `state` lies in.
    pub fn through(region: Region, axes: [usize; 2], state: &[f64]) -> Self {
        let mut held = state.to_vec();
        (held[axes[0]], held[axes[1]]) = (0.0, 0.0);
        let extent = axes.map(|axis| [region.lower[axis], region.upper[axis]]);
        Self { region, axes, held, extent, energies: None, remoteness: OnceCell::new() }
    }

    /// [`Self::through`], in the region of `learned`.
    pub fn of(learned: &Learned, axes: [usize; 2], state: &[f64]) -> Self {
        let slice = Self::through(learned.region(), axes, state);
        let energies = learned.truth().filter(|_| !slice.region.is_box()).map(|truth| {
            let (low, high) = extremes(truth.evaluate(&learned.measuring_points()).energies);
            (truth.clone(), [low - ENERGY_MARGIN * (high - low), high + ENERGY_MARGIN * (high - low)])
        });
        Self { energies, ..slice }
    }

    /// The part of the plane round its data, if they fill only a little of it.
    pub(super) fn close_up(&self) -> Option<Self> {
        let (grid, share) = (self.empty_grid(REMOTENESS_SIZE), self.data_share());
        let extent = [0, 1].map(|axis| {
            let (low, high) =
                extremes(grid.points().filter(|&point| self.has_data(point)).map(|point| point[axis]));
            let ([least, most], room) = (self.extent[axis], 2.0 / REMOTENESS_SIZE as f64);
            [least.max(low - room * (most - least)), most.min(high + room * (most - least))]
        });
        (share > 0.0 && share < SMALL_SHARE).then(|| Self {
            extent,
            remoteness: OnceCell::new(),
            ..self.clone()
        })
    }

    /// The centre of `region`, or one of its states if the data leave the centre empty.
    pub(super) fn middle(region: &Region) -> Vec<f64> {
        let centre = region.centre();
        if region.contains(&centre) { centre } else { region.measuring_points(1).row(0).to_vec() }
    }

    /// Equal for the same plane of one region.
    pub fn key(&self) -> PlaneKey {
        (self.axes, self.held.clone(), self.extent)
    }

    /// The state at a point of the plane.
    pub fn state(&self, point: Point) -> Vec<f64> {
        let mut state = self.held.clone();
        (state[self.axes[0]], state[self.axes[1]]) = (point[0], point[1]);
        state
    }

    pub(super) fn states(&self, points: impl Iterator<Item = Point>) -> States {
        States::new(self.region.dim(), points.flat_map(|point| self.state(point)).collect())
    }

    /// Where a state appears in the plane, with its angles wrapped.
    pub fn point(&self, state: &[f64]) -> Point {
        self.axes.map(|axis| self.region.wrap(axis, state[axis]))
    }

    /// A grid of `size` by `size` over the plane, with no values yet.
    pub(super) fn empty_grid(&self, size: usize) -> Grid {
        Grid { extent: self.extent, size, values: Vec::new() }
    }

    fn remoteness(&self) -> Option<&Grid> {
        let measure = || {
            let grid = self.empty_grid(REMOTENESS_SIZE);
            Grid {
                values: grid.points().map(|point| self.region.remoteness(&self.state(point))).collect(),
                ..grid
            }
        };
        self.remoteness.get_or_init(|| (!self.region.is_box()).then(measure)).as_ref()
    }

    /// How far into the veil a point is: not positive where there were data, and 1 well outside.
    fn veil(&self, point: Point) -> f64 {
        let distance = self.remoteness().map_or(0.0, |remoteness| remoteness.value_at(point) / FADE);
        let Some((truth, [low, high])) = self.energies.as_ref().filter(|_| distance < 1.0) else {
            return distance;
        };
        let energy = truth.evaluate(&States::single(&self.state(point))).energies[0];
        distance.max((low - energy).max(energy - high) / (ENERGY_MARGIN * (high - low))).min(1.0)
    }

    /// Whether there were data at a point of the plane.
    pub(super) fn has_data(&self, point: Point) -> bool {
        self.veil(point) <= 0.0
    }

    /// The share of the plane that had data.
    pub(super) fn data_share(&self) -> f64 {
        let grid = self.empty_grid(REMOTENESS_SIZE);
        grid.points().filter(|&point| self.has_data(point)).count() as f64 / grid.points().count() as f64
    }

    /// The centres of `count` by `count` cells, where there were data.
    pub(super) fn arrow_states(&self, count: usize) -> States {
        let corners = self.empty_grid(count + 1);
        let centres = (0..count * count)
            .map(|cell| corners.point([(cell % count) as f64 + 0.5, (cell / count) as f64 + 0.5]));
        self.states(centres.filter(|&point| self.has_data(point)))
    }

    /// The part in the plane of `fields`, each at its state.
    pub(super) fn arrows(&self, states: &States, fields: &States) -> Vec<[Point; 2]> {
        states
            .rows()
            .zip(fields.rows())
            .map(|(state, field)| [self.point(state), self.axes.map(|axis| field[axis])])
            .collect()
    }

    /// An orbit's shadow on the plane. Where an angle wraps, one path leaves and another enters.
    pub fn paths(&self, states: &States) -> Vec<Vec<Point>> {
        let mut paths: Vec<Vec<Point>> = Vec::new();
        let mut last: Option<(Point, Point)> = None;
        for state in states.rows() {
            let (point, unwrapped) = (self.point(state), self.axes.map(|axis| state[axis]));
            let shift = [0, 1].map(|axis| point[axis] - unwrapped[axis]);
            let shifted = |point: Point, shift: Point| [0, 1].map(|axis| point[axis] + shift[axis]);
            match (last, paths.last_mut()) {
                (Some((before, old_shift)), Some(path)) => {
                    path.push(shifted(unwrapped, old_shift));
                    if (0..2).any(|axis| (shift[axis] - old_shift[axis]).abs() > 1.0) {
                        paths.push(vec![shifted(before, shift), point]);
                    }
                }
                _ => paths.push(vec![point]),
            }
            last = Some((unwrapped, shift));
        }
        paths
    }

    /// A figure over the plane. With `is_cut`, its title says where the other coordinates are held.
    pub fn figure(&self, title: &str, is_cut: bool, mut marks: Vec<Mark>) -> Figure {
        // A projection shows states from outside the plane, so the plane's own data say nothing of it.
        if (is_cut || self.region.dim() == 2) && !self.region.is_box() {
            let grid = self.empty_grid(3 * REMOTENESS_SIZE);
            let veil = Grid { values: grid.points().map(|point| self.veil(point)).collect(), ..grid };
            marks.insert(0, Mark::new("no data", Style::Guide, Shape::Veil(veil)));
        }
        let names = coordinate_names(self.region.dim());
        let [x, y] = [0, 1].map(|side| {
            let axis = self.axes[side];
            let kind =
                if Layout::of(names.len()).momenta().contains(&axis) { "momentum" } else { "position" };
            Axis::linear(format!("{kind} {}", names[axis]), self.extent[side])
        });
        let held: Vec<_> = (0..names.len()).filter(|index| is_cut && !self.axes.contains(index)).collect();
        let moved = held.iter().filter(|&&index| self.held[index] != 0.0);
        let mut places: Vec<_> =
            moved.map(|&index| format!("{} = {:.2}", names[index], self.held[index])).collect();
        if places.len() < held.len() {
            places.push("other coordinates 0".into());
        }
        let title = if places.is_empty() { title.into() } else { format!("{title} ({})", places.join(", ")) };
        Figure { title, x, y, marks }
    }
}
