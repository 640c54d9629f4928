//! The part of a box that data fill, such as a ring or a band.

use crate::statistics::quantile;
use crate::{Region, Rng, States, Stream, wrap_angle};
use rand::RngExt;
use serde::{Deserialize, Serialize};
use std::f64::consts::PI;

const LANDMARKS: usize = 1000;
/// The further states that the radii must reach, so that they hold for new ones too.
const WITNESSES: usize = 3000;
/// Where the data are dense, a radius need only reach past this many landmarks.
const NEIGHBOURS: usize = 6;
/// Each distance is taken this many times.
const SLACK: f64 = 1.25;
/// Data that come near this share of their box count as filling it.
const FILLS_BOX: f64 = 0.9;
/// The least radius.
pub(crate) const MARGIN: f64 = 0.05;

/// Everything within its radius of a landmark. Distances are in half-widths of the box.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Cover {
    pub(crate) landmarks: States,
    radii: Vec<f64>,
}

/// The squared distance from `state` to each of `others`.
fn squares<'a>(region: &Region, state: &'a [f64], others: &'a States) -> impl Iterator<Item = f64> + use<'a> {
    let half_turn = |index| if region.periodic.contains(&index) { PI } else { f64::INFINITY };
    let axes: Vec<_> = region
        .half_widths()
        .into_iter()
        .enumerate()
        .map(|(index, half)| (half.recip(), half_turn(index)))
        .collect();
    others.rows().map(move |other| {
        let gaps = state.iter().zip(other).map(|(a, b)| a - b).zip(&axes);
        gaps.map(|(gap, (unit, half_turn))| {
            (unit * if gap.abs() > *half_turn { wrap_angle(gap, 0.0) } else { gap }).powi(2)
        })
        .sum()
    })
}

impl Cover {
    /// `None` if `states` fill their bounding box `region`.
    pub(crate) fn around(states: &States, region: &Region) -> Option<Self> {
        // At random, since evenly spaced rows can fall in step with a period.
        let mut rng = Stream::Measurement.rng(0);
        let rows = rand::seq::index::sample(&mut rng, states.len(), states.len().min(LANDMARKS + WITNESSES))
            .into_vec();
        let (landmarks, witnesses) = rows.split_at(LANDMARKS.min(2 * rows.len() / 3));
        let landmarks =
            Some(states.select(landmarks.iter().copied())).filter(|landmarks| !landmarks.is_empty())?;
        let nearest = |state| {
            let found = squares(region, state, &landmarks).enumerate().min_by(|a, b| a.1.total_cmp(&b.1));
            found.map_or((0, 0.0), |(landmark, square)| (landmark, square.sqrt()))
        };
        let gaps: Vec<_> = witnesses.iter().map(|&row| nearest(states.row(row))).collect();
        let [usual, widest] = [0.95, 1.0].map(|share| quantile(gaps.iter().map(|(_, gap)| *gap), share));
        let probes = region.uniform(200, 1.0, &mut rng);
        if quantile(probes.rows().map(|probe| nearest(probe).1), FILLS_BOX) <= SLACK * usual {
            return None;
        }
        let rank = (NEIGHBOURS as f64 + 0.5) / landmarks.len() as f64;
        let reach = |landmark| quantile(squares(region, landmark, &landmarks), rank).sqrt().min(widest);
        let mut radii: Vec<_> = landmarks.rows().map(reach).collect();
        gaps.into_iter().for_each(|(landmark, gap)| radii[landmark] = radii[landmark].max(gap));
        // Three digits keep the model's file short.
        radii.iter_mut().for_each(|radius| *radius = (1e3 * MARGIN.max(SLACK * *radius)).ceil() / 1e3);
        Some(Self { landmarks, radii })
    }

    pub(crate) fn is_valid(&self, dim: usize) -> bool {
        (self.landmarks.dim(), self.landmarks.len()) == (dim, self.radii.len())
    }

    pub(crate) fn contains(&self, region: &Region, state: &[f64]) -> bool {
        squares(region, state, &self.landmarks)
            .zip(&self.radii)
            .any(|(square, radius)| square <= radius * radius)
    }

    pub(crate) fn remoteness(&self, region: &Region, state: &[f64]) -> f64 {
        let gaps = squares(region, state, &self.landmarks).zip(&self.radii);
        gaps.map(|(square, radius)| square.sqrt() - radius).fold(f64::INFINITY, f64::min)
    }

    /// Random states near the landmarks.
    pub(crate) fn sample(&self, region: &Region, count: usize, rng: &mut Rng) -> States {
        let (mut states, half_widths) = (States::zeros(region.dim(), count), region.half_widths());
        for state in states.rows_mut() {
            let landmark = rng.random_range(0..self.radii.len());
            for ((value, centre), half) in
                state.iter_mut().zip(self.landmarks.row(landmark)).zip(&half_widths)
            {
                *value = centre + self.radii[landmark] * half * rng.random_range(-0.4..0.4);
            }
        }
        states
    }
}
