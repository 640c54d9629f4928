//! How far apart the pairs of a recording should be.
//!
//! Noise of σ in the snapshots is σ/h in the target, so wide pairs help, until the correction can
//! no longer undo their bias. Losses at different h cannot be compared. So each spacing gets a
//! quick fit, and the corrected models race on one task: to predict the widest held-out pairs.

use crate::dataset::Dataset;
use crate::{Error, Order, Pairs, RunSpec, Source};
use shnn_data::{Blocks, PairEnd, Part, Recording};
use shnn_dynamics::{Integrator, statistics::mean};

/// A tenth of the pairs validate, so about two hundred race.
const MADE_PAIRS: usize = 2_000;
/// Predictions this good show data so clean that wider pairs could only cut further inside the orbits.
const CLEAN: f64 = 1e-4;
/// A truncation error above this share of H's spread would be the largest error of a noisy fit.
const MOST_TRUNCATION: f64 = 0.006;
const MOST_STEPS: usize = 50;

/// The task on which spacings are compared.
struct Race<'a> {
    source: &'a Source,
    quick: RunSpec,
    blocks: Blocks,
    pairs: Pairs,
    spreads: Vec<f64>,
}

impl Race<'_> {
    /// The mean distance, in units of the spreads, from the ends to what a fit at `h` predicts.
    async fn error_at(&self, h: f64, is_own_step: bool) -> Result<f64, Error> {
        let data = Dataset::new(self.source, &self.quick, h, Some(self.blocks), true).await?;
        let learned =
            self.quick.fit_plainly(data.problem(self.quick.regression_scheme(), false), h, None).await?;
        if learned.order_choice_paced().await.truncation_share() > MOST_TRUNCATION && !is_own_step {
            return Ok(f64::INFINITY);
        }
        let corrected = learned.hamiltonian(Order::Auto)?;
        let integrator = Integrator::new(&corrected, 1e-6).scaled_to(&data.region).at_most(MOST_STEPS);
        let predicted = integrator.flow_paced(&self.pairs.starts, self.pairs.h).await?;
        let distance = |(found, wanted): (&[f64], &[f64])| {
            let gaps = found.iter().zip(wanted).zip(&self.spreads);
            gaps.map(|((a, b), spread)| ((a - b) / spread).powi(2)).sum::<f64>().sqrt()
        };
        Ok(mean(predicted.rows().zip(self.pairs.ends.rows()).map(distance)))
    }
}

/// The spacing whose model predicts best, and the blocks that every spacing was split by.
pub(crate) async fn choose(
    source: &Source,
    recording: &Recording,
    spec: &RunSpec,
) -> Result<(f64, Blocks), Error> {
    let spacings = recording.spacings();
    let (widest, step) = (spacings[0], recording.step());
    let (blocks, mut best) = (recording.blocks(widest), (step, f64::INFINITY));
    if spacings.len() > 1 {
        let spaced = recording.paired(widest, MADE_PAIRS, &blocks, PairEnd::Interpolated);
        let rows: Vec<_> =
            (0..spaced.parts.len()).filter(|&row| spaced.parts[row] == Part::Validation).collect();
        let Pairs { starts, ends, .. } = spaced.pairs.select(&rows);
        let pairs = Pairs { h: widest, starts, ends };
        let race = Race { source, quick: spec.quick(source)?, blocks, pairs, spreads: recording.spreads() };
        for h in spacings.into_iter().rev() {
            // A fault of the data themselves is reported by the real run.
            match race.error_at(h, h <= step).await {
                Ok(error) if error < CLEAN => return Ok((h, blocks)),
                Ok(error) if error < best.1 => best = (h, error),
                _ => {}
            }
        }
    }
    Ok((best.0, blocks))
}
