//! A model against another Hamiltonian, such as the true one.

use crate::prediction::{largest, worst_tenth};
use crate::scales::length;
use crate::{Basis, FieldError, PERIODS, Prediction, Scales};
use shnn_dynamics::statistics::{mean, quantile};
use shnn_dynamics::{Hamiltonian, Leg, Orbit, Solution, States, VectorField, pace};
use std::f64::consts::TAU;

/// The reference is cheap, and its orbits must be far better than the deviations that are measured.
const REFERENCE_TOLERANCE: f64 = 1e-8;
/// Good to two digits for an error above [`SMALL`].
const MODEL_TOLERANCE: f64 = 1e-5;
const ROWS_PER_PERIOD: usize = 16;
/// Up to this error, the model's defect is much the same along its own orbit as along the reference's.
const SMALL: f64 = 0.05;
/// Defects are magnified until the largest is this share of the motion, far above the integrator's own error.
const MAGNIFIED: f64 = 1e-3;
/// The orbits that are followed first. A close call gets all that were allowed.
const FIRST_ORBITS: usize = 10;
/// Following the model step by step costs this many times as much as its defects do.
const STEPWISE_COST: usize = 5;
/// The states that a model is given between two pauses.
const PART: usize = 64;

/// The reference field, plus what the model adds to it along each of the reference's orbits.
/// The orbits' rows are `dt` apart, and one orbit's follow another's in time.
struct WithDefects<'a> {
    reference: &'a dyn Hamiltonian,
    defects: States,
    dt: f64,
}

impl VectorField for WithDefects<'_> {
    fn field(&self, times: &[f64], states: &States) -> States {
        let mut fields = self.reference.evaluate(states).fields;
        for (field, time) in fields.rows_mut().zip(times) {
            let row = ((time / self.dt) as usize).min(self.defects.len() - 2);
            let (share, ends) =
                (time / self.dt - row as f64, self.defects.row(row).iter().zip(self.defects.row(row + 1)));
            field
                .iter_mut()
                .zip(ends)
                .for_each(|(rate, (before, after))| *rate += before + share * (after - before));
        }
        fields
    }
}

struct Comparison<'a> {
    model: &'a dyn Hamiltonian,
    reference: &'a dyn Hamiltonian,
    scales: &'a Scales,
    dt: f64,
}

impl Comparison<'_> {
    /// The error of each coordinate of an orbit that was `found` with its deviation `magnified`.
    fn errors(&self, found: &Solution, wanted: &Orbit, magnified: f64) -> Vec<f64> {
        // An orbit that leaves at once would otherwise always pass.
        let stretch =
            if found.fault.is_some() { f64::NAN } else { (self.scales.period / wanted.end_time()).max(1.0) };
        let error = |(index, amplitude): (usize, f64)| {
            let gaps =
                found.orbit.states.column(index).zip(wanted.states.column(index)).map(|(a, b)| (a - b).abs());
            stretch * gaps.fold(0.0, f64::max) / (magnified * amplitude)
        };
        self.scales.amplitudes(&wanted.states).into_iter().enumerate().map(error).collect()
    }

    /// Integrates the model by one step of defect correction from the reference's `orbits`. That takes
    /// a fifth of the evaluations, in large batches, and is right as long as the errors are small.
    async fn by_defects(&self, orbits: &[Orbit]) -> Vec<Vec<f64>> {
        let mut defects = States::zeros(self.scales.region.dim(), 0);
        let all: Vec<_> = orbits.iter().flat_map(|orbit| orbit.states.values()).copied().collect();
        for part in all.chunks(PART * defects.dim()) {
            let states = States::new(defects.dim(), part.into());
            let [found, wanted] = [self.model, self.reference].map(|field| field.evaluate(&states).fields);
            defects.push(&found.values().iter().zip(wanted.values()).map(|(a, b)| a - b).collect::<Vec<_>>());
            pace::pause().await;
        }
        let units = self.scales.region.half_widths();
        let size = defects.rows().map(|defect| length(defect, &units)).fold(f64::MIN_POSITIVE, f64::max)
            / self.scales.speed;
        let magnified = (MAGNIFIED / size).clamp(1.0, 1e12);
        defects.values_mut().iter_mut().for_each(|defect| *defect *= magnified);

        let mut first = 0;
        let later = |orbit: &Orbit| {
            first += orbit.times.len();
            (first - orbit.times.len()..first).map(|row| row as f64 * self.dt).collect()
        };
        let times: Vec<Vec<_>> = orbits.iter().map(later).collect();
        let legs: Vec<_> = orbits
            .iter()
            .zip(&times)
            .map(|(orbit, times)| Leg { start: orbit.states.row(0), from: times[0], times: &times[1..] })
            .collect();
        let field = WithDefects { reference: self.reference, defects, dt: self.dt };
        let solutions = self
            .scales
            .integrator(&field, REFERENCE_TOLERANCE, PERIODS * self.scales.period)
            .solve(&legs)
            .await;
        solutions.iter().zip(orbits).map(|(found, wanted)| self.errors(found, wanted, magnified)).collect()
    }

    /// The errors along the reference's `orbits`. The largest are then followed step by step.
    async fn along(&self, orbits: &[Orbit]) -> Vec<Vec<f64>> {
        if orbits.is_empty() {
            return Vec::new();
        }
        let mut errors = self.by_defects(orbits).await;
        let mut large: Vec<_> =
            (0..orbits.len()).filter(|&index| !errors[index].iter().all(|error| *error < SMALL)).collect();
        large.sort_by(|&a, &b| largest(&errors[b]).total_cmp(&largest(&errors[a])));
        large.truncate(orbits.len().div_ceil(STEPWISE_COST));
        let leg = |&index: &usize| Leg {
            start: orbits[index].states.row(0),
            from: 0.0,
            times: &orbits[index].times[1..],
        };
        let integrator = self.scales.integrator(self.model, MODEL_TOLERANCE, PERIODS * self.scales.period);
        for (&index, found) in
            large.iter().zip(integrator.solve(&large.iter().map(leg).collect::<Vec<_>>()).await)
        {
            errors[index] = self.errors(&found, &orbits[index], 1.0);
        }
        errors
    }
}

/// Follows `model` and `reference` from up to `most` of `starts`, for as long as the reference's
/// orbit stays in the region. Orbits that stay for a period or more come first.
pub async fn against(
    model: &dyn Hamiltonian,
    reference: &dyn Hamiltonian,
    starts: &States,
    scales: &Scales,
    most: usize,
) -> Prediction {
    let dt = scales.shortest_period / ROWS_PER_PERIOD as f64;
    let times: Vec<_> =
        (1..=(PERIODS * scales.period / dt).round() as usize).map(|row| row as f64 * dt).collect();
    let scout =
        scales.integrator(reference, REFERENCE_TOLERANCE, PERIODS * scales.period).within(&scales.region);
    let whole_rows = |Solution { mut orbit, .. }| {
        let rows = orbit.times.len() - usize::from(orbit.left_region && orbit.times.len() > 1);
        orbit.times.truncate(rows);
        (rows > 1).then(|| Orbit { states: orbit.states.slice(0..rows), ..orbit })
    };
    let lasts = |orbit: &Orbit| orbit.end_time().min(scales.period);

    let comparison = Comparison { model, reference, scales, dt };
    let (mut orbits, mut errors, mut scouted) = (Vec::new(), Vec::new(), 0);
    for count in [FIRST_ORBITS.min(most), most] {
        while orbits.iter().filter(|orbit| lasts(orbit) == scales.period).count() < count
            && scouted < starts.len()
        {
            let part = starts.slice(scouted..starts.len().min(scouted + count + count / 4));
            scouted += part.len();
            orbits.extend(scout.solve_from(&part, &times).await.into_iter().filter_map(whole_rows));
        }
        orbits[errors.len()..].sort_by(|a, b| lasts(b).total_cmp(&lasts(a)));
        errors.extend(comparison.along(&orbits[errors.len()..orbits.len().min(count)]).await);
        if !Prediction::new(&errors, scales, Basis::Truth).is_close_call() {
            break;
        }
    }
    Prediction::new(&errors, scales, Basis::Truth)
}

/// From the `learned` and the `true` field at the same states.
pub fn field_error(learned: &States, truth: &States, scales: &Scales) -> FieldError {
    // Where a component passes through zero, it is judged against its usual size.
    let usual = |(index, half_width): (usize, f64)| {
        quantile(truth.column(index).map(f64::abs), 0.75).max(0.1 * half_width * TAU / scales.period)
    };
    let floors: Vec<_> = scales.region.half_widths().into_iter().enumerate().map(usual).collect();
    let error = |(learned, truth): (&[f64], &[f64])| {
        let share = |index: usize| {
            ((learned[index] - truth[index]).abs() / truth[index].abs().max(floors[index])).min(10.0)
        };
        largest(&(0..floors.len()).map(share).collect::<Vec<_>>())
    };
    let errors: Vec<_> = learned.rows().zip(truth.rows()).map(error).collect();
    FieldError { mean: mean(errors.iter().copied()), worst_tenth: worst_tenth(errors) }
}
