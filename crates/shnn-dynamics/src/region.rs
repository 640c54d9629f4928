use crate::cover::{Cover, MARGIN};
use crate::statistics::extremes;
use crate::{Layout, Rng, States, Stream};
use rand::RngExt;
use serde::{Deserialize, Serialize};
use std::f64::consts::{FRAC_1_SQRT_2, PI, TAU};

/// An angle whose values leave no wider gap than this goes all the way round.
const WIDEST_GAP: f64 = 0.3;

/// The part of phase space where there were data, and so where a model can be trusted.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Region {
    /// The least value of each coordinate.
    pub lower: Vec<f64>,
    /// The greatest value of each coordinate.
    pub upper: Vec<f64>,
    /// The coordinates, as indices into the state, that count modulo 2π.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub periodic: Vec<usize>,
    /// For data that fill only part of the box, such as a ring.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    cover: Option<Cover>,
}

/// The angle equal to `angle` modulo 2π that is nearest to `centre`.
pub fn wrap_angle(angle: f64, centre: f64) -> f64 {
    angle - TAU * ((angle - centre) / TAU).round()
}

impl Region {
    /// The box between two corners.
    pub fn between(lower: Vec<f64>, upper: Vec<f64>) -> Self {
        Self { lower, upper, periodic: Vec::new(), cover: None }
    }

    /// `[−half_width, half_width]` in each of `dim` coordinates.
    pub fn cube(dim: usize, half_width: f64) -> Self {
        Self::between(vec![-half_width; dim], vec![half_width; dim])
    }

    /// The same region with these indices into q taken modulo 2π.
    pub fn with_angles(self, angles: &[usize]) -> Self {
        Self { periodic: angles.iter().map(|angle| self.layout().position(*angle)).collect(), ..self }
    }

    /// The region that `states` occupy: their bounding box, or only the part of it near them.
    pub fn around(states: &States, angles: &[usize]) -> Self {
        let mut region = Self::cube(states.dim(), 0.0).with_angles(angles);
        for index in 0..states.dim() {
            let values = states.column(index);
            (region.lower[index], region.upper[index]) =
                if region.periodic.contains(&index) { occupied_arc(values) } else { extremes(values) };
        }
        let Some(cover) = Cover::around(states, &region) else { return region };
        // The orbit through the outermost snapshots goes a little further between them.
        for (index, half_width) in region.half_widths().into_iter().enumerate() {
            let room = if region.periodic.contains(&index) { PI - half_width } else { f64::INFINITY };
            region.lower[index] -= room.min(MARGIN * half_width);
            region.upper[index] += room.min(MARGIN * half_width);
        }
        Self { cover: Some(cover), ..region }
    }

    /// The numbers in one state.
    pub fn dim(&self) -> usize {
        self.lower.len()
    }

    /// Where the momenta and the positions stand.
    pub fn layout(&self) -> Layout {
        Layout::of(self.dim())
    }

    /// Whether the parts agree in dimension and each side has a finite, positive length.
    pub fn is_valid(&self) -> bool {
        self.upper.len() == self.dim()
            && self.half_widths().iter().all(|half| half.is_finite() && *half > 0.0)
            && self.periodic.iter().all(|&index| index < self.dim())
            && self.cover.as_ref().is_none_or(|cover| cover.is_valid(self.dim()))
    }

    /// Whether the region is its whole bounding box.
    pub fn is_box(&self) -> bool {
        self.cover.is_none()
    }

    /// The middle of the bounding box.
    pub fn centre(&self) -> Vec<f64> {
        self.lower.iter().zip(&self.upper).map(|(low, high)| 0.5 * (low + high)).collect()
    }

    /// Half of each side of the bounding box: the natural unit of each coordinate.
    pub fn half_widths(&self) -> Vec<f64> {
        self.lower.iter().zip(&self.upper).map(|(low, high)| 0.5 * (high - low)).collect()
    }

    /// Coordinate `index`, brought into the box by whole turns if it is an angle.
    pub fn wrap(&self, index: usize, value: f64) -> f64 {
        let centre = 0.5 * (self.lower[index] + self.upper[index]);
        if self.periodic.contains(&index) { wrap_angle(value, centre) } else { value }
    }

    /// Whether `state` lies in the region.
    pub fn contains(&self, state: &[f64]) -> bool {
        let in_box = state.iter().enumerate().all(|(index, &value)| {
            // An orbit that only grazes a side must not end by rounding.
            let slack = 1e-6 * (self.upper[index] - self.lower[index]);
            (self.lower[index] - slack..=self.upper[index] + slack).contains(&self.wrap(index, value))
        });
        in_box && self.cover.as_ref().is_none_or(|cover| cover.contains(self, state))
    }

    /// How far a state of the box lies outside the data, in half-widths. Not positive inside them.
    pub fn remoteness(&self, state: &[f64]) -> f64 {
        self.cover.as_ref().map_or(0.0, |cover| cover.remoteness(self, state))
    }

    /// Uniform states of the bounding box with its sides scaled by `shrink`.
    pub(crate) fn uniform(&self, count: usize, shrink: f64, rng: &mut Rng) -> States {
        let (centre, half_widths) = (self.centre(), self.half_widths());
        let mut states = States::zeros(self.dim(), count);
        for state in states.rows_mut() {
            for (index, value) in state.iter_mut().enumerate() {
                *value = centre[index] + shrink * half_widths[index] * rng.random_range(-1.0..1.0);
            }
        }
        states
    }

    /// Random states of the region: uniform in a box, and otherwise scattered about the data.
    pub fn sample(&self, count: usize, rng: &mut Rng) -> States {
        match &self.cover {
            Some(cover) => cover.sample(self, count, rng),
            None => self.uniform(count, 1.0, rng),
        }
    }

    /// Up to `count` fixed states at which to measure errors: uniform in the box with its sides
    /// divided by √2, as in the paper, or states of the data where those fill no box.
    pub fn measuring_points(&self, count: usize) -> States {
        match &self.cover {
            Some(cover) => cover.landmarks.thinned(count),
            None => self.uniform(count, FRAC_1_SQRT_2, &mut Stream::Measurement.rng(0)),
        }
    }
}

/// The shortest arc that holds all of `angles`.
fn occupied_arc(angles: impl Iterator<Item = f64>) -> (f64, f64) {
    let mut sorted: Vec<_> = angles.map(|angle| wrap_angle(angle, 0.0)).collect();
    sorted.sort_unstable_by(f64::total_cmp);
    let whole = (sorted[0], sorted[sorted.len() - 1]);
    let across_pi = sorted.windows(2).map(|pair| (pair[1], pair[0] + TAU));
    let (low, high) =
        across_pi.fold(whole, |best, arc| if arc.1 - arc.0 < best.1 - best.0 { arc } else { best });
    if high - low > TAU - WIDEST_GAP { (-PI, PI) } else { (low, high) }
}
