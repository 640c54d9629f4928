//! What the acceleration that a model leaves over depends on: the time, as a drive does, or the velocity.

use super::data::Data;
use super::disturbances::unexplained;
use super::findings::{Finding, NOTABLE};
use crate::small::{add_scaled, dot, square};
use crate::{Mechanics, work};
use std::f64::consts::{PI, TAU};

/// A cause is named if it leaves less than this share of the remainder's square.
const EXPLAINS: f64 = 0.3;
/// So many bumps are looked at: about a hundred periods.
const MOST_BUMPS: usize = 1500;
/// Drives up to so many times as fast as the motion are looked for.
const FASTEST: f64 = 3.0;

/// Orthonormal columns, and the part of a series that they do not explain.
#[derive(Clone)]
struct Regression {
    columns: Vec<Vec<f64>>,
    rest: Vec<f64>,
}

impl Regression {
    fn with(mut self, columns: impl IntoIterator<Item = Vec<f64>>) -> Self {
        for mut column in columns {
            let before = square(&column);
            for known in &self.columns {
                let along = dot(known, &column);
                add_scaled(&mut column, -along, known);
            }
            let length = square(&column).sqrt();
            if length * length > 1e-12 * before {
                column.iter_mut().for_each(|value| *value /= length);
                let along = dot(&column, &self.rest);
                add_scaled(&mut self.rest, -along, &column);
                self.columns.push(column);
            }
        }
        self
    }

    /// What is left with a sinusoid that turns by `turn` from one value to the next.
    fn left_by_wave(&self, turn: f64) -> f64 {
        let ((sin, cos), mut wave) = (libm::sincos(turn), [1.0, 0.0]);
        let next = |_| {
            wave = [wave[0] * cos - wave[1] * sin, wave[0] * sin + wave[1] * cos];
            (wave[0], wave[1])
        };
        let (cosines, sines) = self.rest.iter().map(next).unzip();
        square(&self.clone().with([cosines, sines]).rest)
    }

    /// The turn of the sinusoid that leaves least, up to `most`, and what it leaves.
    async fn best_wave(&self, most: f64) -> (f64, f64) {
        // Half the width of a peak.
        let mut spacing = PI / self.rest.len() as f64;
        let mut turns: Vec<_> = (2..=(most / spacing) as usize).map(|index| index as f64 * spacing).collect();
        let mut best = (0.0, f64::INFINITY);
        for _ in 0..4 {
            let part = |turns: &[f64]| -> Vec<_> {
                turns.iter().map(|&turn| (turn, self.left_by_wave(turn))).collect()
            };
            let found = work::map(turns.chunks(64), part).await.concat();
            best = found.into_iter().fold(best, |best, next| if next.1 < best.1 { next } else { best });
            spacing /= 4.0;
            turns = (-3..=3).map(|index| best.0 + f64::from(index) * spacing).collect();
        }
        best
    }
}

/// Looks at the longest span, in the coordinate that `model` without its friction misses most.
pub(super) async fn explain(data: &Data, model: &Mechanics, has_friction: bool) -> Option<Finding> {
    let mut free = model.clone();
    free.forces.friction.clear();
    let spans = unexplained(data, &free, 0.2).await;
    let (span, found) = data.spans.iter().zip(&spans).max_by_key(|(_, found)| found.times.len())?;
    let (piece, nodes) = (&data.pieces[span.piece], &found.nodes[..found.nodes.len().min(MOST_BUMPS)]);
    if nodes.len() < 40 {
        return None;
    }
    let series = |index: usize| -> Vec<_> {
        (0..nodes.len()).map(|row| found.errors.row(row)[index] * found.scales.row(row)[index]).collect()
    };
    let index = (0..data.dof()).max_by(|&a, &b| square(&series(a)).total_cmp(&square(&series(b))))?;
    let position = |node: usize, index: usize| {
        (piece.nodes.positions.row(node)[index] - model.basis.centre[index]) / model.basis.scale[index]
    };
    let column = |law: &dyn Fn(f64, f64) -> f64| -> Vec<_> {
        nodes.iter().map(|&node| law(position(node, index), piece.velocities.row(node)[index])).collect()
    };

    // Whatever the positions explain is a fault of the potential, which the fit bent to make up for the rest.
    let linear = (0..data.dof()).map(|index| nodes.iter().map(|&node| position(node, index)).collect());
    let powers = [0, 2, 3].map(|power| column(&|q, _| q.powi(power)));
    let conservative = Regression { columns: Vec::new(), rest: series(index) }.with(linear).with(powers);
    let velocities = column(&|_, v| v);
    let viscous = conservative.clone().with([velocities.clone()]);
    let laws: [fn(f64, f64) -> f64; 4] =
        [|_, v| v * v.abs(), |_, v| v.signum(), |q, v| q * v, |q, v| q * q * v];
    let damped = viscous.clone().with(laws.map(|law| column(&law)));
    let [whole, left] = [&conservative, &damped].map(|regression| square(&regression.rest));
    let is_notable = |sum: f64| sum > NOTABLE * NOTABLE * nodes.len() as f64;

    let interval = found.times[1] - found.times[0];
    if is_notable(left) {
        let (turn, left_by_wave) =
            viscous.best_wave((FASTEST * TAU * interval / data.periods.fast).min(0.9 * PI)).await;
        if left_by_wave < EXPLAINS * left {
            return Some(Finding::UnmeasuredDrive { period: TAU * interval / turn });
        }
    }
    let powers: Vec<_> =
        (0..nodes.len()).map(|row| (conservative.rest[row] - damped.rest[row]) * velocities[row]).collect();
    let fed = powers.iter().map(|power| power.max(0.0)).sum::<f64>()
        / powers.iter().map(|power| power.abs()).sum::<f64>();
    // Friction adds up over the periods, so a tenth as much of it is notable.
    if left > EXPLAINS * whole || !is_notable(100.0 * whole) {
        None
    } else if fed > 0.2 {
        Some(Finding::GainsEnergy)
    } else {
        (!has_friction).then_some(Finding::LosesEnergy)
    }
}
