//! How a model's energy changes along measured motion.

use crate::residuals::significant_mean;
use crate::{Misfit, Sample, Scales};
use shnn_dynamics::statistics::mean;

/// The energy wanders if it changes this many times more over periods than over [`BRIEFLY`], in mean square.
const WANDERING: f64 = 3.0;
/// Within this share of a period, even noise that has been smoothed becomes independent.
const BRIEFLY: f64 = 0.15;

/// The mean of p·q̇, which for an oscillator is its energy.
pub(crate) fn typical_energy(sample: &Sample) -> f64 {
    let ([points, velocities], layout) = (sample.chords(), sample.pairs.starts.layout());
    let rest: Vec<_> = layout.momenta().map(|index| mean(points.column(index))).collect();
    let action_rate = |(point, velocity): (&[f64], &[f64])| -> f64 {
        layout.momenta().map(|index| (point[index] - rest[index]) * velocity[layout.position(index)]).sum()
    };
    mean(points.rows().zip(velocities.rows()).map(action_rate))
}

/// The steady loss of energy that the pairs show.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Decay {
    /// The share of the energy that is lost in a unit of time. Negative for a gain.
    pub(crate) rate: f64,
}

impl Decay {
    /// Viscous friction at the rate γ takes `γ·p·dq` from H. Summed over pairs, that gives γ however
    /// far the motion has died down. Noise can hide a slight loss from single pairs, and then the
    /// trend of H through each trial still shows it.
    pub(crate) fn new(sample: &Sample, misfit: &Misfit) -> Option<Self> {
        let pairs = misfit.energies.iter().flat_map(|trial| trial.as_chunks().0);
        let powers: Vec<_> = pairs.map(|[start, end]| (end[1] - start[1]) / (end[0] - start[0])).collect();
        let power = significant_mean(&powers).or_else(|| trend(&misfit.energies))?;
        Some(Self { rate: -power / typical_energy(sample) })
    }
}

/// The one slope of lines through each trial, if it is significant.
fn trend(trials: &[Vec<[f64; 2]>]) -> Option<f64> {
    let centred: Vec<_> = (trials.iter())
        .flat_map(|points| {
            let middle = [0, 1].map(|axis| mean(points.iter().map(|point| point[axis])));
            points.iter().map(move |[t, energy]| [t - middle[0], energy - middle[1]])
        })
        .collect();
    // The two snapshots of a pair are not independent, so they count as one.
    let products: Vec<_> =
        centred.chunks(2).map(|pair| mean(pair.iter().map(|[t, energy]| t * energy))).collect();
    Some(significant_mean(&products)? / mean(centred.iter().map(|[t, _]| t * t)))
}

/// How the energy changes over one to four periods.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Wandering {
    /// Whether it changes far more than noise makes it from one snapshot to the next.
    pub(crate) is_present: bool,
    /// The share of the changes, by their size, that are gains.
    pub(crate) gains: f64,
    /// Their root mean square.
    pub(crate) size: f64,
}

impl Wandering {
    /// `None` if no trial lasts for a period.
    pub(crate) fn new(misfit: &Misfit, scales: &Scales) -> Option<Self> {
        let (mut short, mut long) = (Vec::new(), Vec::new());
        for pairs in misfit.energies.iter().map(|trial| trial.as_chunks::<2>().0) {
            for (index, [[time, energy], end]) in pairs.iter().enumerate() {
                let lag = scales.period * (1.0 + 3.0 * (index as f64 * 0.618).fract());
                let later = pairs.partition_point(|pair| pair[0][0] < time + lag);
                long.extend(pairs.get(later).map(|pair| pair[0][1] - energy));
                let soon =
                    pairs.partition_point(|pair| pair[1][0] < time + BRIEFLY * scales.period).max(index);
                // Of a thinned sample, the next pair may be much later than that.
                let soon = pairs
                    .get(soon)
                    .map(|pair| pair[1])
                    .filter(|[then, _]| then - time < 2.0 * BRIEFLY * scales.period);
                short.push(soon.unwrap_or(*end)[1] - energy);
            }
        }
        let square = |changes: &[f64]| mean(changes.iter().map(|change| change * change));
        let gains = mean(long.iter().map(|change| change.max(0.0).powi(2))) / square(&long);
        (long.len() >= 20).then(|| Self {
            is_present: square(&long) > WANDERING * square(&short),
            gains,
            size: square(&long).sqrt(),
        })
    }
}
