//! From the evidence to the causes of a poor prediction.

use crate::energy::{Decay, Wandering, typical_energy};
use crate::residuals::Agreement;
use crate::scales::{dot, length};
use crate::{Cause, Misfit, PERIODS, Prediction, Sample, Scales};
use shnn_dynamics::statistics::{extremes, mean, quantile};
use shnn_dynamics::{Hamiltonian, Scheme, States, coordinate_names};
use std::f64::consts::{PI, TAU};

/// With fewer pairs than this for each coordinate, no test of the residuals means anything.
const LEAST_PAIRS: usize = 25;
/// Held-out residuals this many times those of training, in mean square, show a fit between the data.
const OVERFIT: f64 = 8.0;
/// Noise in the snapshots leaves a faint pattern of its own, with less agreement than this.
const PATTERN: f64 = 0.25;
/// A step's share of the shortest period from which the step may be at fault, and from which the
/// fastest orbits are aliased.
const LONG_STEP: f64 = 0.1;
const ALIASED_STEP: f64 = 0.45;
/// An effect is a cause only if it alone would give this share of the error.
const EXPLAINS: f64 = 0.1;
/// A misfit below this moves no orbit by a tenth of a percent.
const EXACT_FIT: f64 = 3e-5;
/// At a short step, a truncation error of this share of H's spread comes from ripples in the network.
const DIVERGING: f64 = 1e-3;
/// A loss of energy moves a strongly nonlinear orbit by up to this many times its own share.
const SHEAR: f64 = 10.0;
/// A smoothed velocity is 2% low from about five rows to a period, when a row turns the phase by this.
const COARSE_TURN: f64 = 0.85;
/// A residual below this share of the motion is no sign of a wrong kind of model.
const SLIGHT: f64 = 0.01;
/// A loss of less than this share of the energy within the span moves no orbit by a percent.
const LEAST_DECAY: f64 = 2e-3;
/// This loss puts a pendulum that swings to the horizontal about 4% out of phase within the span.
const TELLING_DECAY: f64 = 0.015;

/// What is known of a fit, besides its errors.
#[derive(Debug, Clone, Copy)]
pub struct Circumstances {
    /// The scheme in its loss.
    pub scheme: Scheme,
    /// The usual time between the snapshots of a pair.
    pub h: f64,
    /// The error in H from cutting the correction's series, as a share of H's spread.
    pub truncation: f64,
    /// How many pairs it had.
    pub pairs: usize,
    /// Its held-out residual, as a share of the motion.
    pub misfit: f64,
    /// Its held-out loss over its training loss.
    pub loss_ratio: f64,
    /// Whether a limit on time or epochs ended it while it was improving.
    pub was_cut_short: bool,
    /// For simulated pairs, whether noise was added. `None` for measured ones.
    pub has_added_noise: Option<bool>,
    /// The time between rows, if the momenta were estimated from positions.
    pub differenced_step: Option<f64>,
}

/// Fits any smooth function to values at some states, and gives its values at others.
pub type GeneralFit<'a> = &'a dyn Fn(&States, &States, &States) -> States;

/// Faults that spoil a model even if it predicts its own data well.
pub fn standing_faults(sample: &Sample, scales: &Scales, circumstances: &Circumstances) -> Vec<Cause> {
    let ([points, velocities], layout) = (sample.chords(), sample.pairs.starts.layout());
    let is_backward = |index: &usize| {
        let (momenta, speeds) = (points.column(*index), velocities.column(layout.position(*index)));
        let (middle, sizes) = (
            mean(momenta.clone()),
            [points.spreads()[*index], velocities.spreads()[layout.position(*index)]],
        );
        mean(momenta.zip(speeds).map(|(p, speed)| (p - middle) * speed)) < -0.5 * sizes[0] * sizes[1]
    };
    let share = circumstances.h / scales.shortest_period;
    match layout.momenta().find(is_backward).filter(|_| circumstances.has_added_noise.is_none()) {
        _ if turn_per_row(scales, circumstances) > COARSE_TURN => {
            vec![Cause::CoarseRows]
        }
        // A motion that is sampled just past half a period seems to run backward at nearly that rate.
        Some(_) if share > 2.0 * LONG_STEP => vec![Cause::Aliasing { h: circumstances.h }],
        Some(index) => vec![Cause::NegativeMass { position: name(scales, layout.position(index)) }],
        None if share > 0.5 => vec![Cause::Aliasing { h: circumstances.h }],
        None => Vec::new(),
    }
}

/// The phase by which the fastest motion turns between the rows that velocities were estimated from, or 0.
fn turn_per_row(scales: &Scales, circumstances: &Circumstances) -> f64 {
    circumstances.differenced_step.map_or(0.0, |step| TAU * step / scales.shortest_period)
}

fn name(scales: &Scales, coordinate: usize) -> String {
    coordinate_names(scales.region.dim()).swap_remove(coordinate)
}

/// Friction that single steps barely show. A period that depends on the amplitude turns the energy
/// that it takes into a far larger error of phase.
pub async fn slight_friction(model: &dyn Hamiltonian, sample: &Sample, scales: &Scales) -> Option<Cause> {
    let Decay { rate } = Decay::new(sample, &Misfit::new(model, sample, scales).await)?;
    (rate * PERIODS * scales.period > TELLING_DECAY).then_some(Cause::Friction { rate })
}

/// The causes of a poor `prediction` that the evidence supports, the weightiest first. There is at least one.
pub async fn diagnose(
    model: &dyn Hamiltonian,
    sample: &Sample,
    scales: &Scales,
    prediction: &Prediction,
    circumstances: &Circumstances,
    general_fit: GeneralFit<'_>,
) -> Vec<Cause> {
    let Circumstances { scheme, h, pairs, truncation, has_added_noise, .. } = *circumstances;
    let (share, limit) = (h / scales.shortest_period, limit_of_fit(scales, prediction, circumstances));
    let is_recorded = sample.moments.windows(2).any(|pair| pair[0].0 == pair[1].0);
    if let Some(angle) = angle_fault(sample, scales).filter(|_| has_added_noise.is_none()) {
        return vec![angle];
    }
    vec![match has_added_noise {
        _ if share > ALIASED_STEP && (scheme == Scheme::Exact || share > 0.5) => Cause::Aliasing { h },
        _ if scheme == Scheme::ForwardEuler => Cause::PlainHnn,
        _ if pairs < LEAST_PAIRS * scales.region.dim() => Cause::FewData { pairs },
        Some(false) => {
            let added_up = prediction.field.map_or(f64::INFINITY, |field| PERIODS * TAU * field.mean);
            let is_sensitive = prediction.has_poor_orbits()
                && prediction.mean > added_up
                && !matches!(limit, Cause::LongStep { .. });
            return [limit].into_iter().chain(is_sensitive.then_some(Cause::Sensitive)).collect();
        }
        // A diverging series leaves residuals as rough as noise, so they say nothing more.
        _ if matches!(limit, Cause::LongStep { is_exact: false, .. }) && share > 1.5 * LONG_STEP => limit,
        _ if is_recorded && truncation > DIVERGING && circumstances.misfit < SLIGHT => Cause::ThinOrbits,
        _ => return from_residuals(model, sample, scales, prediction, circumstances, general_fit).await,
    }]
}

/// Whether an error of this `share` of the motion would add up to much of the error that was found.
fn explains(share: f64, prediction: &Prediction) -> bool {
    PERIODS * TAU * share > EXPLAINS * prediction.mean
}

/// What limits a fit to motion that is Hamiltonian and free of noise.
fn limit_of_fit(scales: &Scales, prediction: &Prediction, circumstances: &Circumstances) -> Cause {
    let Circumstances { scheme, h, pairs, truncation, misfit, .. } = *circumstances;
    let (share, is_exact) = (h / scales.shortest_period, scheme == Scheme::Exact);
    // The series is measured well inside the region, and may diverge only near its edge. A network
    // that fits its pairs then leaves nothing else to blame.
    let is_series = explains(truncation, prediction) || (misfit < EXACT_FIT && share > 0.5 * LONG_STEP);
    match () {
        () if !is_exact && is_series && share > 0.2 * LONG_STEP => Cause::LongStep { h, is_exact },
        () if circumstances.loss_ratio > OVERFIT => Cause::FewData { pairs },
        () if circumstances.was_cut_short => Cause::LittleTraining,
        () if share > 2.0 * LONG_STEP => Cause::LongStep { h, is_exact },
        () => Cause::SmallNetwork,
    }
}

/// The causes that what the model leaves of measured or noisy pairs points to.
async fn from_residuals(
    model: &dyn Hamiltonian,
    sample: &Sample,
    scales: &Scales,
    prediction: &Prediction,
    circumstances: &Circumstances,
    general_fit: GeneralFit<'_>,
) -> Vec<Cause> {
    let (share, limit) =
        (circumstances.h / scales.shortest_period, limit_of_fit(scales, prediction, circumstances));
    let (noise, is_overfit) =
        (Cause::Noise { is_short_step: share < 0.5 * LONG_STEP }, circumstances.loss_ratio > OVERFIT);
    let misfit = Misfit::new(model, sample, scales).await;
    let Agreement { within_trials, between_trials } = Agreement::new(sample, &misfit, scales).await;
    let agreement = within_trials.into_iter().chain(between_trials).fold(0.0, f64::max);
    if circumstances.has_added_noise.is_some() {
        return vec![if agreement > PATTERN { limit } else { noise }];
    }
    let decay = Decay::new(sample, &misfit).filter(|decay| {
        decay.rate.abs() * prediction.span > LEAST_DECAY.max(EXPLAINS * prediction.mean / SHEAR)
    });
    let wandering = Wandering::new(&misfit, scales).filter(|wandering| {
        wandering.is_present && explains(wandering.size / typical_energy(sample).abs(), prediction)
    });
    let (explained, friction_share) = (
        explained_share(&misfit, scales, general_fit),
        decay.map_or(0.0, |decay| friction_share(decay, sample, &misfit, scales)),
    );
    let is_slight =
        quantile(misfit.residuals.rows().map(|residual| length(residual, &scales.region.half_widths())), 0.5)
            < SLIGHT * scales.speed;
    let is_limited_by_step = matches!(limit, Cause::LongStep { .. }) && share > LONG_STEP;
    vec![match (decay, wandering) {
        (_, Some(wandering))
            if wandering.gains > PATTERN
                && explained < 0.5
                && within_trials.is_none_or(|within| within < 0.8) =>
        {
            Cause::Drive
        }
        (Some(Decay { rate }), _)
            if rate > 0.0 && (friction_share > 0.1 || agreement < PATTERN || wandering.is_some()) =>
        {
            let is_noisy = friction_share < PATTERN && agreement < PATTERN;
            return [Cause::Friction { rate }].into_iter().chain(is_noisy.then_some(noise)).collect();
        }
        (Some(_), Some(_)) => Cause::Drive,
        _ if agreement < PATTERN && explained < PATTERN && !is_overfit => noise,
        _ if is_limited_by_step => limit,
        _ if turn_per_row(scales, circumstances) > 0.5 * COARSE_TURN && is_slight => Cause::CoarseRows,
        _ if within_trials
            .zip(between_trials)
            .is_some_and(|(within, between)| within > 0.5 && between < 0.5 * within) =>
        {
            Cause::TrialsDiffer
        }
        _ if explained > 0.5 => Cause::NotCanonical,
        _ if limit != Cause::SmallNetwork => limit,
        _ if circumstances.differenced_step.is_some() && scales.region.dim() > 2 => Cause::NotCanonical,
        _ if within_trials.is_none() => Cause::SmallNetwork,
        _ => Cause::Unknown,
    }]
}

/// The share of the residuals' mean square that a small fit with no Hamiltonian explains. What a far
/// larger Hamiltonian network left, and this one finds, is no Hamiltonian's.
fn explained_share(misfit: &Misfit, scales: &Scales, general_fit: GeneralFit) -> f64 {
    let (Misfit { points, residuals, .. }, units) = (misfit, scales.region.half_widths());
    let finite = || (0..points.len()).filter(|&row| length(residuals.row(row), &units).is_finite());
    // In runs, since pairs that overlap share their noise.
    let rows = |is_fitted: bool| finite().filter(move |row| (row / 16 % 3 > 0) == is_fitted);
    let fitted =
        general_fit(&points.select(rows(true)), &residuals.select(rows(true)), &points.select(rows(false)));
    let sum = |a: &States, b: &States| a.rows().zip(b.rows()).map(|(a, b)| dot(a, b, &units)).sum::<f64>();
    let wanted = residuals.select(rows(false));
    ((2.0 * sum(&fitted, &wanted) - sum(&fitted, &fitted)) / sum(&wanted, &wanted)).max(0.0)
}

/// The share of the residuals' mean square that `decay` accounts for. A Hamiltonian takes up half
/// of a drag on the momenta, and leaves a pull inward of a half of the rate.
fn friction_share(decay: Decay, sample: &Sample, misfit: &Misfit, scales: &Scales) -> f64 {
    let ([_, velocities], units) = (sample.chords(), scales.region.half_widths());
    let square = |vectors: &States| {
        mean(vectors.rows().map(|vector| dot(vector, vector, &units)).filter(|square| square.is_finite()))
    };
    (0.5 * decay.rate * scales.period / TAU).powi(2) * square(&velocities) / square(&misfit.residuals)
}

/// A position that is an angle and was not taken for one, or is one in another unit.
fn angle_fault(sample: &Sample, scales: &Scales) -> Option<Cause> {
    let pairs = &sample.pairs;
    pairs.starts.layout().positions().find_map(|index| {
        let moves: Vec<_> = pairs
            .starts
            .column(index)
            .zip(pairs.ends.column(index))
            .map(|(start, end)| end - start)
            .collect();
        let [usual, fast, largest] =
            [0.5, 0.75, 1.0].map(|share| quantile(moves.iter().map(|change| change.abs()), share));
        let (low, high) = extremes(pairs.starts.column(index));
        if scales.region.periodic.contains(&index) {
            return (usual > 0.5 * PI && high - low > 2.0 * TAU)
                .then(|| Cause::AngleUnit { position: name(scales, index) });
        }
        let jumps = largest > 0.8 * (high - low)
            && fast < 0.2 * largest
            && !moves.iter().any(|change| (0.3..0.7).contains(&(change.abs() / largest)));
        let rows: Vec<_> = (0..pairs.len()).collect();
        let runs_on = |rows: &[usize]| {
            let (low, high) = extremes(rows.iter().map(|&row| pairs.starts.row(row)[index]));
            let is_one_way = rows.windows(2).all(|pair| moves[pair[0]] * moves[pair[1]] > 0.0);
            is_one_way
                && rows.len() > LEAST_PAIRS
                && sample.moments[rows[rows.len() - 1]].1 - sample.moments[rows[0]].1 > scales.period
                && high - low > 2.0 * TAU
        };
        let mut trials = rows.chunk_by(|&a, &b| sample.moments[a].0 == sample.moments[b].0);
        (jumps || trials.any(runs_on)).then(|| Cause::Angle { position: name(scales, index) })
    })
}
