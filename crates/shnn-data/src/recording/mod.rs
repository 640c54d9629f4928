//! From the rows of measured trajectories to clean stretches of motion, and from those to pairs.

mod angles;
mod clock;
mod faults;
mod local_fit;
mod pairing;
mod stretch;
mod velocity;

pub use pairing::Spaced;

use crate::columns::SAME_STEP;
use crate::roles::Rows;
use crate::{DataError, Tally};
use shnn_dynamics::{States, statistics::quantile};
use std::f64::consts::PI;
use stretch::Stretch;

/// Stretches with a longer step than the rest set the least spacing if they hold this share of the rows.
const WEIGHTY: f64 = 0.25;

/// Measured trajectories, with their clocks, angles and momenta in order.
#[derive(Debug, Clone)]
pub struct Recording {
    stretches: Vec<Stretch>,
    angles: Vec<usize>,
    step: f64,
    tally: Tally,
}

fn rounded(value: f64) -> f64 {
    format!("{value:.9e}").parse().unwrap_or(value)
}

impl Recording {
    pub(crate) fn new(
        files: Vec<Rows>,
        named_angles: &[String],
        mut tally: Tally,
    ) -> Result<Self, DataError> {
        let (channels, degrees) = (files[0].channels.clone(), files[0].degrees);
        let has_momenta = channels.len() > degrees;
        let least_rows = if has_momenta { 2 } else { velocity::LEAST_ROWS };
        let mut angles = angles::named(named_angles, &channels[channels.len() - degrees..])?;

        let (mut cut, mut trials) = (Vec::new(), 0);
        for rows in files {
            let stretches = stretch::cut(&rows, least_rows, &mut trials, &mut tally);
            angles.extend(angles::evident(&stretches, &rows.channels, degrees));
            cut.push((stretches, rows.channels));
        }
        let angles: Vec<_> = (0..degrees).filter(|angle| angles.contains(angle)).collect();
        let mut stretches = Vec::new();
        for (mut parts, channels) in cut {
            angles::normalise(&mut parts, &channels, degrees, &angles, &mut tally)?;
            stretches.append(&mut parts);
        }

        stretches.retain_mut(|stretch| clock::set(stretch, &mut tally));
        let mut jumps = 0;
        for stretch in std::mem::take(&mut stretches) {
            // After a jump the energy is another, as in a new trial.
            let parts = faults::sound_parts(stretch, degrees, &mut tally);
            let count = parts.len();
            stretches.extend(
                (jumps..).zip(parts).map(|(jumps, part)| Stretch { trial: part.trial + jumps, ..part }),
            );
            jumps += count.saturating_sub(1);
        }
        stretches.retain(|stretch| stretch::is_long_enough(stretch.times.len(), least_rows, &mut tally));
        if stretches.is_empty() {
            return Err(DataError::NoStretch { least: least_rows, count: tally.lines().swap_remove(0) });
        }
        if !has_momenta {
            velocity::estimate(&mut stretches, &mut tally);
        }
        Ok(Self { step: common_step(&stretches), stretches, angles, tally })
    }

    /// The numbers in one state.
    pub fn dim(&self) -> usize {
        self.stretches[0].states.dim()
    }

    /// The indices into q that are angles: those that were named, and those seen to wrap.
    pub fn angles(&self) -> &[usize] {
        &self.angles
    }

    fn rows(&self) -> usize {
        self.stretches.iter().map(|stretch| stretch.times.len()).sum()
    }

    /// Every state.
    pub fn states(&self) -> States {
        States::new(
            self.dim(),
            self.stretches.iter().flat_map(|stretch| stretch.states.values()).copied().collect(),
        )
    }

    /// The natural unit of each coordinate: its standard deviation, within one turn for an angle.
    pub fn spreads(&self) -> Vec<f64> {
        let mut spreads = self.states().spreads();
        for index in self.angles.iter().map(|angle| self.dim() / 2 + angle) {
            spreads[index] = spreads[index].min(PI / 3f64.sqrt());
        }
        spreads
    }
}

/// The step of the rows: the longest that a weighty part of them has, so that the rest are finer.
fn common_step(stretches: &[Stretch]) -> f64 {
    let step = quantile(
        stretches.iter().flat_map(|stretch| stretch.times.iter().map(|_| stretch.step)),
        1.0 - WEIGHTY,
    );
    // Of those that have this step, the longest knows it best.
    let same = stretches.iter().filter(|stretch| (stretch.step - step).abs() <= SAME_STEP * step);
    rounded(same.max_by_key(|stretch| stretch.times.len()).map_or(step, |stretch| stretch.step))
}
