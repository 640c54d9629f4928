use crate::{Hamiltonian, Region, States};
use shnn_dynamics::{Orbit, coordinate_names};
use shnn_plot::{Axis, Figure, Grid, Mark, Point, Role, Shape};

const REMOTENESS_SIZE: usize = 48;
/// The distance from the data, in half-widths, over which a figure fades.
const FADE: f64 = 0.08;

/// A plane through phase space: two coordinates vary, and the others are held.
#[derive(Debug, Clone, PartialEq)]
pub struct Slice {
    /// What is shown of each coordinate.
    pub region: Region,
    /// The coordinates across and up.
    pub axes: [usize; 2],
    /// A state in the plane.
    pub through: Vec<f64>,
}

impl Slice {
    /// The first position across and its momentum up, through the middle of the data.
    pub fn new(region: Region) -> Self {
        let centre = region.centre();
        let through = if region.dim() == 2 || region.contains(&centre) {
            centre
        } else {
            region.measuring_points(1).row(0).to_vec()
        };
        Self { axes: [region.dim() / 2, 0], through, region }
    }

    /// The state at a point of the plane.
    pub fn state(&self, point: Point) -> Vec<f64> {
        let mut state = self.through.clone();
        (state[self.axes[0]], state[self.axes[1]]) = (point[0], point[1]);
        state
    }

    /// Where a state appears in the plane, with its angles wrapped.
    pub fn point(&self, state: &[f64]) -> Point {
        self.axes.map(|axis| self.region.wrap(axis, state[axis]))
    }

    /// A grid of `size` by `size` over the plane with no values yet, and the state at each point.
    pub fn empty_grid(&self, size: usize) -> (Grid, States) {
        let extent = self.axes.map(|axis| [self.region.lower[axis], self.region.upper[axis]]);
        let grid = Grid { extent, size, values: Vec::new() };
        let states = grid.points().flat_map(|point| self.state(point)).collect();
        (grid, States::new(self.region.dim(), states))
    }

    fn grid(&self, size: usize, values: impl FnOnce(&States) -> Vec<f64>) -> Grid {
        let (grid, states) = self.empty_grid(size);
        Grid { values: values(&states), ..grid }
    }

    /// H on a grid.
    pub fn energies(&self, hamiltonian: &dyn Hamiltonian, size: usize) -> Grid {
        self.grid(size, |states| hamiltonian.evaluate(states).energies)
    }

    /// `grid` with nothing left where there were no data.
    pub fn masked(&self, grid: &Grid) -> Grid {
        let Some(remoteness) = self.remoteness() else { return grid.clone() };
        let keep =
            |(point, value): (Point, &f64)| if remoteness.value_at(point) <= 0.0 { *value } else { f64::NAN };
        Grid { values: grid.points().zip(&grid.values).map(keep).collect(), ..*grid }
    }

    /// How far the plane is from the data, unless they fill it.
    fn remoteness(&self) -> Option<Grid> {
        let measure = |states: &States| states.rows().map(|state| self.region.remoteness(state)).collect();
        (!self.region.is_box()).then(|| self.grid(REMOTENESS_SIZE, measure))
    }

    /// The centres of `count` by `count` cells, where there were data.
    pub fn arrow_states(&self, count: usize) -> States {
        let (corners, _) = self.empty_grid(count + 1);
        let centres = (0..count * count)
            .map(|cell| corners.point([(cell % count) as f64 + 0.5, (cell / count) as f64 + 0.5]));
        let states = centres.map(|point| self.state(point)).filter(|state| self.region.contains(state));
        States::new(self.region.dim(), states.flatten().collect())
    }

    /// The part in the plane of `fields`, each at its state.
    pub fn arrows(&self, states: &States, fields: &States) -> Vec<[Point; 2]> {
        states
            .rows()
            .zip(fields.rows())
            .map(|(state, field)| [self.point(state), self.axes.map(|axis| field[axis])])
            .collect()
    }

    /// An orbit's shadow on the plane. Where an angle wraps, one path leaves and another enters.
    pub fn paths(&self, orbit: &Orbit) -> Vec<Vec<Point>> {
        let mut paths: Vec<Vec<Point>> = Vec::new();
        let mut last: Option<(Point, Point)> = None;
        for state in orbit.states.rows() {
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
        if let Some(mut veil) = (is_cut || self.region.dim() == 2).then(|| self.remoteness()).flatten() {
            veil.values.iter_mut().for_each(|distance| *distance /= FADE);
            marks.insert(0, Mark::new("", Role::Guide, Shape::Veil(veil.refined(3))));
        }
        let names = coordinate_names(self.region.dim());
        let [x, y] = self.axes.map(|axis| {
            let kind = if axis < names.len() / 2 { "momentum" } else { "position" };
            Axis::linear(
                format!("{kind} {}", names[axis]),
                [self.region.lower[axis], self.region.upper[axis]],
            )
        });
        let held: Vec<_> = (0..names.len()).filter(|index| is_cut && !self.axes.contains(index)).collect();
        let moved = held.iter().filter(|&&index| self.through[index] != 0.0);
        let mut places: Vec<_> =
            moved.map(|&index| format!("{} = {:.2}", names[index], self.through[index])).collect();
        if places.len() < held.len() {
            places.push("other coordinates 0".into());
        }
        let title = if places.is_empty() { title.into() } else { format!("{title} ({})", places.join(", ")) };
        Figure { title, x, y, marks }
    }
}
