//! What a model of the user's data does not explain, other than noise.

use crate::{Error, Hamiltonian, Learned, Order, Pairs, States};
use shnn_dynamics::statistics::mean;
use shnn_dynamics::{gradient_to_field, wrap_angle};
use shnn_loss::Regression;

/// An effect must be this many standard errors from none to be reported.
const SIGNIFICANT: f64 = 5.0;
/// The least change of energy that is reported, as a share of it in a radian of the motion.
const LEAST_DRIFT: f64 = 2e-4;
/// The least pattern in the residuals that is reported, as a share of the field.
const LEAST_PATTERN: f64 = 0.015;
/// Noise in the snapshots themselves leaves a faint pattern too, of less than this share of its square.
const LEAST_AGREEMENT: f64 = 0.3;
/// Friction that takes a share of the energy in a radian leaves a pattern of less than this times that.
const FRICTION_PATTERN: f64 = 2.0;

/// A file may hold any number of pairs, and each is compared with all.
const MOST_COMPARED: usize = 500;

/// A model beside the measured pairs that it keeps.
#[derive(Debug, Clone, PartialEq)]
pub struct Misfit {
    /// For each trial, the corrected H of its snapshots: `[t, H]`.
    pub energies: Vec<Vec<[f64; 2]>>,
    /// The scheme's point of each pair.
    pub points: States,
    /// The measured motion there, less the learned field.
    pub residuals: States,
    /// The steady change of H in a unit of time, if there is one.
    pub drift: Option<f64>,
    /// The share of the field that is off in the same way for neighbouring pairs, if that is more
    /// than the drift accounts for.
    pub pattern: Option<f64>,
    /// The size of the motion's energy.
    energy: f64,
}

/// The mean of `values` if it is [`SIGNIFICANT`].
fn significant_mean(values: &[f64]) -> Option<f64> {
    let middle = mean(values.iter().copied());
    let variance = mean(values.iter().map(|value| (value - middle).powi(2)));
    (middle.abs() > SIGNIFICANT * (variance / (values.len() as f64 - 1.0)).sqrt()).then_some(middle)
}

/// The one slope of lines through each trial, if it is significant.
fn common_slope(trials: &[Vec<[f64; 2]>]) -> Option<f64> {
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

impl Learned {
    /// What the model does not explain of the user's data.
    pub fn misfit(&self, order: Order) -> Result<Misfit, Error> {
        let (model, region) = (self.model(), self.region());
        let (kept, scheme) = model.details.snapshots.as_ref().zip(model.scheme).ok_or(Error::NoSnapshots)?;
        let corrected = self.hamiltonian(order)?;
        let [at_starts, at_ends] =
            [&kept.starts, &kept.ends].map(|states| corrected.evaluate(states).energies);
        let rows: Vec<_> = (0..kept.moments.len()).collect();
        let both = |&row: &usize| {
            [[kept.moments[row].1, at_starts[row]], [kept.moments[row].1 + model.h, at_ends[row]]]
        };
        let trials = rows.chunk_by(|&a, &b| kept.moments[a].0 == kept.moments[b].0);
        let energies: Vec<Vec<_>> = trials.map(|rows| rows.iter().flat_map(both).collect()).collect();

        let pairs = Pairs { h: model.h, starts: kept.starts.clone(), ends: kept.ends.clone() };
        let Regression { points, gradients: mut residuals } = Regression::from_pairs(&pairs, scheme);
        let (fields, units) = (self.correction().raw().evaluate(&points).fields, region.half_widths());
        residuals.rows_mut().for_each(gradient_to_field);
        residuals
            .values_mut()
            .iter_mut()
            .zip(fields.values())
            .for_each(|(measured, learned)| *measured -= learned);
        let dot = |a: &[f64], b: &[f64]| {
            a.iter().zip(b).zip(&units).map(|((a, b), unit)| a * b / (unit * unit)).sum::<f64>()
        };
        let square_speed = mean(fields.rows().map(|field| dot(field, field)));
        // For an oscillator, p·q̇ averages to its energy, and the motion turns at `rate`.
        let (centre, half) = (region.centre(), self.dim() / 2);
        let action_rate = |(point, field): (&[f64], &[f64])| {
            (0..half).map(|index| ((point[index] - centre[index]) * field[half + index]).abs()).sum::<f64>()
        };
        let (energy, rate) = (mean(points.rows().zip(fields.rows()).map(action_rate)), square_speed.sqrt());
        let drift = common_slope(&energies).filter(|slope| slope.abs() > LEAST_DRIFT * energy * rate);

        // Noise is independent between pairs that lie close in phase space and far apart in time.
        let agreement = |row: usize| {
            let (trial, time) = kept.moments[row];
            let is_apart = |other: &usize| {
                kept.moments[*other].0 != trial
                    || (kept.moments[*other].1 - time).abs() > 3.0 * model.h.max(rate.recip())
            };
            let distance = |other: usize| {
                let square = |index: usize| {
                    let gap = points.row(row)[index] - points.row(other)[index];
                    (if region.periodic.contains(&index) { wrap_angle(gap, 0.0) } else { gap } / units[index])
                        .powi(2)
                };
                ((0..self.dim()).map(square).sum::<f64>(), other)
            };
            let (_, nearest) =
                (0..points.len()).filter(is_apart).map(distance).min_by(|a, b| a.0.total_cmp(&b.0))?;
            Some(dot(residuals.row(row), residuals.row(nearest)) / square_speed)
        };
        let least =
            LEAST_PATTERN.max(FRICTION_PATTERN * drift.map_or(0.0, |drift| drift.abs() / (energy * rate)));
        let square_residual = mean(residuals.rows().map(|residual| dot(residual, residual))) / square_speed;
        let agreements: Vec<_> = (0..points.len().min(MOST_COMPARED)).filter_map(agreement).collect();
        let pattern = significant_mean(&agreements)
            .map(f64::sqrt)
            .filter(|share| *share > least && share * share > LEAST_AGREEMENT * square_residual);
        Ok(Misfit { energies, points, residuals, drift, pattern, energy })
    }
}

impl Misfit {
    /// What the user should know.
    pub fn warnings(&self) -> Vec<String> {
        let drift = self.drift.map(|drift| {
            let (change, cause) = if drift < 0.0 { ("loses", "friction") } else { ("gains", "a drive") };
            format!(
                "the motion steadily {change} energy, {:.2}% of it in each unit of time, as {cause} would cause. \
                 No Hamiltonian does that, so the model is the motion without it. The view misfit shows it",
                100.0 * drift.abs() / self.energy
            )
        });
        let pattern = self.pattern.map(|share| {
            format!(
                "{:.0}% of the motion is a residual that no Hamiltonian explains, and it is not noise. Velocities that \
                 are not canonical momenta cause that, as does too large a step. The view misfit shows where",
                100.0 * share
            )
        });
        drift.into_iter().chain(pattern).collect()
    }
}
