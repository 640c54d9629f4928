//! How far apart the pairs of a recording should be.
//!
//! Noise of σ in the snapshots is σ/h in the target, so wide pairs help, until the correction can
//! no longer undo their bias. Losses at different h cannot be compared. So each spacing gets a
//! quick fit, and the corrected models race on one task: to predict the widest held-out pairs.

use crate::{Error, Job, Order, Pairs, Settings, Solver, Source};
use shnn_data::Recording;
use shnn_dynamics::{Integrator, statistics::mean};

const FITTED_PAIRS: usize = 2_500;
/// About this many pairs are held out of those that are made for the race.
const RACED_PAIRS: usize = 200;
/// Units for each coordinate.
const UNITS: usize = 100;
const MOST_UNITS: usize = 400;
/// Predictions this good show data so clean that wider pairs could only cut further inside the orbits.
const CLEAN: f64 = 1e-4;
const MOST_STEPS: usize = 50;

/// The mean distance, in units of `spreads`, from the ends of `race` to what a fit at `h` predicts.
fn error_at(
    source: &Source,
    given: &Settings,
    [h, recording_step]: [f64; 2],
    race: &Pairs,
    spreads: &[f64],
) -> Result<f64, Error> {
    let settings = Settings {
        h: Some(h),
        solver: Some(Solver::Direct),
        width: Some((UNITS * source.dim()).min(MOST_UNITS)),
        samples: Some(FITTED_PAIRS),
        raw_angles: given.raw_angles,
        scheme: given.scheme,
        noise: given.noise,
        seed: given.seed,
        ..Settings::default()
    };
    let learned = Job::new(source, &settings)?.run_unmeasured()?;
    if h > recording_step && crate::report::doubtful_truncation(&learned, false).is_some() {
        return Ok(f64::INFINITY);
    }
    let (corrected, region) = (learned.hamiltonian(Order::Auto)?, learned.region());
    let integrator = Integrator::new(&corrected, 1e-6).scaled_to(&region).at_most(MOST_STEPS);
    let predicted = integrator.flow(&race.starts, race.h)?;
    let distance = |(found, wanted): (&[f64], &[f64])| {
        found
            .iter()
            .zip(wanted)
            .zip(spreads)
            .map(|((a, b), spread)| ((a - b) / spread).powi(2))
            .sum::<f64>()
            .sqrt()
    };
    Ok(mean(predicted.rows().zip(race.ends.rows()).map(distance)))
}

/// The spacing whose model predicts best.
pub(crate) fn choose(source: &Source, recording: &Recording, settings: &Settings) -> f64 {
    let spacings = recording.spacings();
    let step = spacings[spacings.len() - 1];
    let mut best = (step, f64::INFINITY);
    if spacings.len() > 1 {
        let ((_, race), spreads) =
            (recording.spaced(spacings[0], 5 * RACED_PAIRS).split(0), recording.spreads());
        for h in spacings.into_iter().rev() {
            // A fault of the data themselves is reported by the real run.
            match error_at(source, settings, [h, step], &race, &spreads) {
                Ok(error) if error < CLEAN => return h,
                Ok(error) if error < best.1 => best = (h, error),
                _ => {}
            }
        }
    }
    best.0
}
