//! Simulated recordings.

use rand_distr::{Distribution, StandardNormal};
use shnn_dynamics::statistics::mean;
use shnn_dynamics::{Hamiltonian, Integrator, States, Stream, VectorField, pace};
use shnn_mechanics::{Accuracy, Forecaster, Options, RecordingFit, Role, Track, fit_recording};

/// Newton's equations: from the time, the positions and the velocities to the accelerations.
pub struct Newton<F>(pub F);

impl<F: Fn(f64, &[f64], &[f64]) -> Vec<f64> + Send + Sync> VectorField for Newton<F> {
    fn field(&self, times: &[f64], states: &States) -> States {
        let field = |(state, &time): (&[f64], &f64)| {
            let (v, q) = state.split_at(state.len() / 2);
            [(self.0)(time, q, v), v.to_vec()].concat()
        };
        States::new(states.dim(), states.rows().zip(times).flat_map(field).collect())
    }
}

/// The first or the second half of each state.
pub fn half(states: &States, which: usize) -> States {
    let dof = states.dim() / 2;
    States::new(dof, states.rows().flat_map(|state| &state[which * dof..][..dof]).copied().collect())
}

/// The times and the states of `rows` rows, `step` apart.
pub fn orbit(field: &impl VectorField, start: &[f64], step: f64, rows: usize) -> (Vec<f64>, States) {
    let times: Vec<_> = (1..rows).map(|row| row as f64 * step).collect();
    let orbit = Integrator::new(field, 1e-12).orbits(&States::single(start), &times).unwrap().remove(0);
    (orbit.times, orbit.states)
}

/// The positions alone.
pub fn record(field: &impl VectorField, start: &[f64], step: f64, rows: usize) -> Track {
    let (times, states) = orbit(field, start, step, rows);
    Track::new(times, half(&states, 1))
}

pub fn with_noise(mut track: Track, size: f64, seed: u64) -> Track {
    let noise = Distribution::<f64>::sample_iter(StandardNormal, Stream::Noise.rng(seed));
    track.positions.values_mut().iter_mut().zip(noise).for_each(|(q, noise)| *q += size * noise);
    track
}

/// One position as a function of time.
pub fn sampled(step: f64, rows: usize, position: impl Fn(f64) -> f64) -> Track {
    let times: Vec<_> = (0..rows).map(|row| row as f64 * step).collect();
    Track::new(times.clone(), States::new(1, times.into_iter().map(position).collect()))
}

pub fn fit_with(tracks: &[Track], options: &Options) -> RecordingFit {
    pace::finish(fit_recording(tracks, options, &mut |_, _| {})).unwrap()
}

pub fn fit(tracks: &[Track], angles: &[usize]) -> RecordingFit {
    fit_with(tracks, &Options { angles: angles.to_vec(), ..Options::default() })
}

pub fn held_out(fit: &RecordingFit, tracks: &[Track]) -> Accuracy {
    pace::finish(Forecaster::new(&fit.model, fit.timing).test(tracks, &fit.stretches_of(Role::HeldOut)))
        .unwrap()
}

/// The root mean square of `learned − truth` about its mean, as a share of that of `truth`.
pub fn relative_error(learned: &[f64], truth: &[f64]) -> f64 {
    let spread = |values: Vec<f64>| States::new(1, values).spreads()[0];
    spread(learned.iter().zip(truth).map(|(learned, truth)| learned - truth).collect())
        / spread(truth.to_vec())
}

/// The error of the fitted H at `states` of `truth`, once its scale is matched.
pub fn energy_error(fit: &RecordingFit, truth: &dyn Hamiltonian, states: &States) -> f64 {
    let evaluation = truth.evaluate(states);
    let (velocities, positions) = (half(&evaluation.fields, 1), half(states, 1));
    let own = velocities.rows().zip(positions.rows()).flat_map(|(v, q)| fit.model.state(v, q)).collect();
    let learned = fit.model.evaluate(&States::new(states.dim(), own)).energies;
    let centred = |values: &[f64]| -> Vec<f64> {
        let middle = mean(values.iter().copied());
        values.iter().map(|value| value - middle).collect()
    };
    let (learned, truth) = (centred(&learned), centred(&evaluation.energies));
    let scale = mean(learned.iter().zip(&truth).map(|(a, b)| a * b)) / mean(learned.iter().map(|a| a * a));
    relative_error(&learned.iter().map(|energy| scale * energy).collect::<Vec<_>>(), &truth)
}

/// The angular frequency of small oscillations of one coordinate about `rest`.
pub fn frequency(fit: &RecordingFit, rest: f64) -> f64 {
    let potential = |offset: f64| fit.model.potential_at(&[rest + offset]);
    ((potential(1e-3) + potential(-1e-3) - 2.0 * potential(0.0)) / 1e-6 / fit.model.mass_at(&[rest])[0])
        .sqrt()
}

#[track_caller]
pub fn assert_near(found: f64, expected: f64, share: f64) {
    assert!(
        (found - expected).abs() <= share * expected.abs(),
        "{found} is not within {share} of {expected}"
    );
}
