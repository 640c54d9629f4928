//! How fast the motion is, read from the rows before anything is fitted.
//!
//! For a sinusoid, differences over a lag τ grow by `2 − 2 cos ωτ` with every two orders. For noise they
//! grow by more than 3. So as the lag lengthens, that ratio falls out of the noise, and then rises through 1
//! at a sixth of the period. Differences also remove a steady rotation.

use crate::Track;
use std::f64::consts::TAU;

/// How many differences are taken at each lag.
const SAMPLES: usize = 1500;
/// Each lag is this much longer than the last.
const GROWTH: f64 = 1.3;
/// Noise does not give a ratio below this.
const NOISE: f64 = 2.6;

/// Two periods of a motion.
#[derive(Debug, Clone, Copy)]
pub(super) struct Periods {
    /// That of the accelerations.
    pub(super) fast: f64,
    /// That of the velocities.
    pub(super) usual: f64,
}

/// One position, interpolated linearly.
fn position(track: &Track, time: f64, index: usize) -> f64 {
    let after = track.times.partition_point(|&other| other < time).clamp(1, track.times.len() - 1);
    let [start, end] = [after - 1, after].map(|row| (track.times[row], track.positions.row(row)[index]));
    if end.0 > start.0 { start.1 + (end.1 - start.1) * (time - start.0) / (end.0 - start.0) } else { end.1 }
}

/// The variance of the differences of orders 1 to 4 of one position.
fn variances(tracks: &[Track], index: usize, lag: f64) -> Option<[f64; 4]> {
    let rows: usize = tracks.iter().map(|track| track.times.len()).sum();
    let (mut sums, mut squares, mut count) = ([0.0; 4], [0.0; 4], 0.0);
    for track in tracks {
        let last = track.times[track.times.len() - 1];
        for &time in
            track.times.iter().step_by(rows.div_ceil(SAMPLES)).take_while(|&time| time + 4.0 * lag <= last)
        {
            let mut values = [0.0, 1.0, 2.0, 3.0, 4.0].map(|lags| position(track, time + lags * lag, index));
            for order in 0..4 {
                (0..4 - order).for_each(|place| values[place] = values[place + 1] - values[place]);
                let middle = values[(3 - order) / 2];
                (sums[order], squares[order]) = (sums[order] + middle, squares[order] + middle * middle);
            }
            count += 1.0;
        }
    }
    // The first difference of a rotation is no part of its oscillation.
    let variance =
        |order: usize| squares[order] / count - if order == 0 { (sums[0] / count).powi(2) } else { 0.0 };
    (count >= 3.0).then(|| [0, 1, 2, 3].map(variance))
}

/// The period at which the `ratios`, each with its lag, rise through 1 after their first dip.
fn period(ratios: &[(f64, f64)]) -> Option<f64> {
    // Rows too far apart or too noisy for a dip below 1 are read where they first come nearest. Later dips
    // are echoes, a period on.
    let is_dip = |index: &usize| {
        let (ratio, later) = (ratios[*index].1, ratios[index + 1..].iter().map(|(_, ratio)| *ratio));
        ratio < 1.0
            || ratio < NOISE && later.take_while(|later| *later < 1.3 * ratio).all(|later| later >= ratio)
    };
    let lowest = (0..ratios.len()).min_by(|&a, &b| ratios[a].1.total_cmp(&ratios[b].1))?;
    let dip = (0..ratios.len()).find(is_dip).unwrap_or(lowest);
    let (lag, ratio) = *ratios[dip..].iter().find(|(_, ratio)| *ratio >= 1.0).or(ratios.last())?;
    Some(TAU * lag / libm::acos(1.0 - 0.5 * ratio.min(4.0)))
}

impl Periods {
    /// No period is longer than twice the longest trial.
    pub(super) async fn of(tracks: &[Track], row_step: f64) -> Self {
        let longest = 2.0 * tracks.iter().map(Track::duration).fold(0.0, f64::max);
        let of_coordinate = |index: usize| {
            let (mut ratios, mut rows) = ([Vec::new(), Vec::new()], 1.0_f64);
            while let Some(variances) = variances(tracks, index, rows * row_step) {
                for (order, ratios) in ratios.iter_mut().enumerate() {
                    let ratio = (variances[order + 2] / variances[order]).sqrt();
                    ratios.extend(ratio.is_finite().then_some((rows * row_step, ratio)));
                }
                let is_past = |ratios: &Vec<(f64, f64)>| {
                    ratios.iter().skip_while(|(_, ratio)| *ratio >= 1.0).any(|(_, ratio)| *ratio >= 1.0)
                };
                if ratios.iter().all(is_past) {
                    break;
                }
                rows = (GROWTH * rows).ceil();
            }
            let clarity = ratios[1].iter().map(|(_, ratio)| *ratio).fold(f64::INFINITY, f64::min);
            (clarity, ratios.map(|ratios| period(&ratios).unwrap_or(longest).min(longest)))
        };
        let mut found = crate::work::map(0..tracks[0].dof(), of_coordinate).await;
        // A coordinate that is mostly noise has no say.
        let clearest = found.iter().map(|(clarity, _)| *clarity).fold(f64::INFINITY, f64::min);
        found.retain(|(clarity, _)| *clarity <= clearest.max(1.0));
        let fast = found.iter().map(|(_, [_, fast])| *fast).fold(longest, f64::min);
        let usual = found.iter().map(|(_, [usual, _])| *usual).fold(fast, f64::max);
        Self { fast, usual: usual.min(3.0 * fast) }
    }
}
