//! What is learned from simulated recordings.

use crate::common::*;
use rand::RngExt;
use shnn_dynamics::{Analytic, Hamiltonian, Region, States, Stream, System, pace};
use shnn_mechanics::{Damping, FitError, Forecaster, Options, Potential, Rates, Role, Track, fit_recording};
use std::f64::consts::PI;
use std::task::{Context, Waker};

/// Fits the positions of orbits of `truth`, and checks H on those orbits.
#[track_caller]
fn assert_found(
    truth: &(impl Hamiltonian + Sized),
    starts: &States,
    angles: &[usize],
    step: f64,
    rows: usize,
) -> shnn_mechanics::RecordingFit {
    let orbits: Vec<_> = starts.rows().map(|start| orbit(truth, start, step, rows)).collect();
    let tracks: Vec<_> =
        orbits.iter().map(|(times, states)| Track::new(times.clone(), half(states, 1))).collect();
    let (fit, mut states) = (fit(&tracks, angles), States::zeros(starts.dim(), 0));
    orbits.iter().for_each(|(_, orbit)| states.push(orbit.thinned(100).values()));
    let error = energy_error(&fit, truth, &states);
    assert!(error < 1e-4, "{error:e} with {:?}", fit.form);
    assert!(fit.model.forces().is_empty(), "{:?}", fit.model.forces());
    assert!(fit.stretches.iter().all(|stretch| matches!(stretch.role, Role::Fitted | Role::HeldOut)));
    fit
}

/// Masses between two walls, joined by springs of energy `d²/2 + hardening·d⁴/4`.
fn chain(masses: Vec<f64>, hardening: f64) -> impl Hamiltonian {
    Analytic::new(2 * masses.len(), move |y: &[f64], gradient: &mut [f64]| {
        let (p, q) = y.split_at(masses.len());
        let walled = [&[0.0], q, &[0.0]].concat();
        let gaps: Vec<_> = walled.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let tension = |gap: f64| gap + hardening * gap.powi(3);
        let mut energy = gaps.iter().map(|gap| gap * gap / 2.0 + hardening * gap.powi(4) / 4.0).sum();
        for (index, mass) in masses.iter().enumerate() {
            gradient[index] = p[index] / mass;
            gradient[p.len() + index] = tension(gaps[index]) - tension(gaps[index + 1]);
            energy += 0.5 * p[index] * p[index] / mass;
        }
        energy
    })
}

fn starts(dim: usize, half_width: f64, count: usize) -> States {
    Region::cube(dim, half_width).sample(count, &mut Stream::States.rng(0))
}

#[test]
fn unequal_masses_on_springs() {
    let fit = assert_found(&chain(vec![2.0, 5.0], 0.0), &starts(4, 1.0, 3), &[], 0.1, 600);
    let mass = fit.model.mass_at(&[0.0; 2]);
    assert_near(mass[0], 1.0, 1e-12);
    assert_near(mass[3], 2.5, 1e-5);
}

#[test]
fn a_chain_of_sixteen_masses() {
    let masses = (0..16).map(|index| 1.0 + 0.3 * f64::from(index % 3)).collect();
    assert_found(&chain(masses, 1.0), &starts(32, 0.5, 3), &[], 0.1, 1000);
}

#[test]
fn a_cart_with_a_pendulum_whose_angle_is_not_named() {
    let cart = Analytic::new(4, |y: &[f64], gradient: &mut [f64]| {
        let (sin, cos) = y[3].sin_cos();
        let [cart, bob] = [y[0] - cos * y[1], 3.0 * y[1] - cos * y[0]].map(|part| part / (3.0 - cos * cos));
        gradient.copy_from_slice(&[cart, bob, 0.0, sin * (cart * bob + 9.8)]);
        0.5 * (y[0] * cart + y[1] * bob) - 9.8 * cos
    });
    let fit = assert_found(&cart, &starts(4, 2.0, 4), &[], 0.01, 1200);
    assert_eq!(fit.form.waves, [1]);
}

#[test]
fn kepler_and_the_double_pendulum() {
    assert_found(&System::Kepler, &System::Kepler.sample(6, &mut Stream::States.rng(0)), &[], 0.02, 800);
    assert_found(&System::DoublePendulum, &starts(4, 2.0, 3), &[0, 1], 0.02, 2000);
}

#[test]
fn units_fit_a_potential_that_no_polynomial_does() {
    let morse = Analytic::new(2, |y: &[f64], gradient: &mut [f64]| {
        let decay = (-y[1]).exp();
        gradient.copy_from_slice(&[y[0], 2.0 * (1.0 - decay) * decay]);
        0.5 * y[0] * y[0] + (1.0 - decay).powi(2)
    });
    let fit = assert_found(&morse, &States::new(2, vec![1.3, 0.0, 0.4, 0.0, 1.0, 0.0]), &[], 0.05, 1000);
    assert!(matches!(fit.form.potential, Potential::Units(_)));
}

#[test]
fn measured_momenta_give_the_true_masses_even_of_uncoupled_bodies() {
    let (masses, start) = ([2.0, 7.0], [1.0, 0.5, 0.0, 1.0]);
    let (times, states) =
        orbit(&Newton(|_, q: &[f64], _: &[f64]| vec![-q[0], -3.0 * q[1]]), &start, 0.05, 1000);
    let momenta = half(&states, 0).rows().flat_map(|v| [masses[0] * v[0], masses[1] * v[1]]).collect();
    let track =
        Track { rates: Rates::Momenta(States::new(2, momenta)), ..Track::new(times, half(&states, 1)) };
    let mass = fit(&[track], &[]).model.mass_at(&[0.0; 2]);
    assert_near(mass[0], masses[0], 1e-5);
    assert_near(mass[3], masses[1], 1e-5);
}

#[test]
fn measured_velocities_sharpen_a_fit_to_sparse_rows_and_fix_a_state_from_one_row() {
    let bead = Newton(|_, q: &[f64], v: &[f64]| vec![-q[0] * (1.0 + v[0] * v[0]) / (1.0 + q[0] * q[0])]);
    let track = |start: f64| {
        let (times, states) = orbit(&bead, &[0.0, start], 0.7, 200);
        Track { rates: Rates::Velocities(half(&states, 0)), ..Track::new(times, half(&states, 1)) }
    };
    let tracks = [0.4, 0.9].map(track);
    let fit = fit(&tracks, &[]);
    assert_near(fit.model.mass_at(&[0.8])[0] / fit.model.mass_at(&[0.0])[0], 1.64, 1e-4);
    let state = Forecaster::new(&fit.model, fit.timing).state_at(&tracks[1].slice(1..2), 0).unwrap();
    let Rates::Velocities(velocities) = &tracks[1].rates else { unreachable!() };
    assert_near(state[0], fit.model.mass_at(&state[1..])[0] * velocities.row(1)[0], 1e-6);
}

#[test]
fn each_law_of_friction_is_measured() {
    let pendulum = Newton(|_, q: &[f64], v: &[f64]| {
        let dry = 0.1 * v[0] / (v[0] * v[0] + 0.003).sqrt();
        vec![-30.0 * q[0].sin() - 0.04 * v[0] - 0.01 * v[0] * v[0].abs() - dry]
    });
    let fit = fit(&[with_noise(record(&pendulum, &[0.0, 2.0], 0.01, 4000), 1e-4, 0)], &[0]);
    let friction = fit.model.forces().friction[0];
    assert_near(friction.viscous, 0.04, 0.05);
    assert_near(friction.quadratic, 0.01, 0.05);
    assert_near(friction.dry, 0.1, 0.05);
}

#[test]
fn the_decay_rate_does_not_depend_on_the_length_of_the_recording() {
    for rows in [300, 1200] {
        let fit = fit(&[sampled(0.05, rows, |time| (-0.1 * time).exp() * (3.0 * time).cos())], &[]);
        assert_eq!(fit.form.damping, Damping::Viscous);
        assert_near(fit.model.forces().friction[0].viscous, 0.2, 1e-4);
    }
}

#[test]
fn noise_is_seldom_taken_for_friction_or_for_anything_else() {
    let clean = record(&System::Pendulum, &[0.0, 1.5], 0.1, 1500);
    let fits: Vec<_> = (0..20).map(|seed| fit(&[with_noise(clean.clone(), 0.02, seed)], &[0])).collect();
    assert!(fits.iter().filter(|fit| fit.form.damping != Damping::None).count() <= 1);
    for fit in &fits {
        assert_eq!(fit.findings, []);
        assert!(fit.stretches.iter().all(|stretch| matches!(stretch.role, Role::Fitted | Role::HeldOut)));
        assert_near(fit.noise[0], 0.02, 0.15);
    }
}

#[test]
fn a_measured_drive_with_nine_rows_to_a_period() {
    let drive = |time: f64| (0.83 * time).sin() + 0.7 * (1.21 * time + 1.0).sin() + 0.5 * (0.37 * time).cos();
    let duffing = Newton(|time, q: &[f64], v: &[f64]| {
        vec![-q[0] - 0.3 * q[0].powi(3) - 0.2 * v[0] + 0.25 * drive(time)]
    });
    let mut track = record(&duffing, &[0.0; 2], 0.6, 1500);
    track.drive = Some(States::new(1, track.times.iter().map(|&time| drive(time)).collect()));
    let fit = fit(std::slice::from_ref(&track), &[]);
    assert_near(fit.model.forces().drive[0].weight, 0.25, 1e-3);
    assert!(held_out(&fit, &[track]).relative < 1e-3);
}

#[test]
fn four_rows_to_a_period_are_enough() {
    let tracks: Vec<_> = [0.5, 1.4].iter().map(|size| sampled(1.5, 100, |time| size * time.cos())).collect();
    assert_near(frequency(&fit(&tracks, &[]), 0.0), 1.0, 1e-5);
}

#[test]
fn gaps_uneven_stamps_and_a_coarse_encoder_leave_one_stretch() {
    let mut rng = Stream::Noise.rng(0);
    let jittered = (0..20_000).map(|row| 0.002 * (f64::from(row) + rng.random_range(0.0..0.9)));
    // Stamps are rounded, so some repeat, and a tenth of a period is lost now and then.
    let times: Vec<_> =
        jittered.filter(|time| time % 3.1 > 0.12).map(|time| (time * 500.0).round() / 500.0).collect();
    let angle = |time: &f64| (0.1 * (-0.02 * time).exp() * (5.0 * time).cos() / 0.005).round() * 0.005 + PI;
    let fit = fit(&[Track::new(times.clone(), States::new(1, times.iter().map(angle).collect()))], &[0]);
    assert_eq!(
        fit.stretches.iter().map(|stretch| stretch.role).collect::<Vec<_>>(),
        [Role::Fitted, Role::HeldOut, Role::Fitted]
    );
    assert_near(frequency(&fit, PI), 5.0, 2e-3);
}

#[test]
fn the_hand_and_the_rest_are_left_out() {
    let (lifted, released, stopped) = (2.0, 5.0, 5.0 + 20.0 * PI / 4.0);
    // Dry friction takes the same amplitude from each half swing, until it holds the bob.
    let position = |time: f64| {
        let phase = 4.0 * (time.min(stopped) - released);
        let (swings, lift) = ((phase / PI).floor(), ((time - lifted) / 2.0).clamp(0.0, 1.0));
        let swing = (1.0 - 0.05 * swings - 0.025) * phase.cos() + 0.025 * (PI * swings).cos();
        if time < released { lift * lift * (3.0 - 2.0 * lift) } else { swing }
    };
    let fit = fit(&[with_noise(sampled(0.02, 1400, position), 1e-3, 0)], &[]);
    let roles: Vec<_> = fit.stretches.iter().map(|stretch| stretch.role).collect();
    assert_eq!(roles, [Role::Rest, Role::Hand, Role::Fitted, Role::HeldOut, Role::Fitted, Role::Rest]);
    assert!((released..released + 0.8).contains(&fit.stretches[1].end), "{:?}", fit.stretches);
    assert!((stopped - 0.5..=stopped).contains(&fit.stretches[5].start), "{:?}", fit.stretches);
    assert_near(frequency(&fit, 0.0), 4.0, 3e-3);
    assert_near(fit.model.forces().friction[0].dry, 16.0 * 0.025, 0.1);
}

#[test]
fn held_out_rows_change_nothing() {
    let mut tracks =
        [with_noise(sampled(0.05, 2000, |time| (-0.01 * time).exp() * (2.0 * time).cos()), 0.003, 0)];
    let before = fit(&tracks, &[]);
    let stretch = before.stretches_of(Role::HeldOut)[0];
    // A slow bulge, which is no jolt, and leaves the range of the positions as it was.
    for row in tracks[0].rows_between(stretch.start + 1.0, stretch.end - 1.0) {
        let share = (tracks[0].times[row] - stretch.start - 1.0) / (stretch.end - stretch.start - 2.0);
        tracks[0].positions.values_mut()[row] *= 1.0 - 0.05 * (PI * share).sin().powi(2);
    }
    let after = fit(&tracks, &[]);
    assert_near(after.model.forces().friction[0].viscous, before.model.forces().friction[0].viscous, 1e-5);
    let accuracy =
        pace::finish(Forecaster::new(&after.model, after.timing).test(&tracks, &[stretch])).unwrap();
    assert!(accuracy.error > 2.0 * 0.003, "the bulge must stand out of the noise: {accuracy:?}");
}

#[test]
fn the_state_after_a_noisy_lead_is_better_than_its_last_row() {
    let (times, states) = orbit(&System::Pendulum, &[0.0, 2.0], 0.05, 3000);
    let track = with_noise(Track::new(times, half(&states, 1)), 0.02, 0);
    let fit = fit(std::slice::from_ref(&track), &[0]);
    let forecaster = Forecaster::new(&fit.model, fit.timing);
    let miss = |row: usize| (forecaster.state_at(&track, row).unwrap()[1] - states.row(row)[1]).powi(2);
    assert!(shnn_dynamics::statistics::mean((500..3000).step_by(100).map(miss)).sqrt() < 0.005);
    assert_eq!(forecaster.state_at(&track, 0), None);
}

#[test]
fn units_change_no_physics() {
    let seconds =
        with_noise(sampled(0.02, 2000, |time| 0.2 * (-0.03 * time).exp() * (4.0 * time).cos()), 1e-3, 0);
    let millimetres = seconds.positions.values().iter().map(|q| 1e3 * q + 500.0).collect();
    let other =
        Track::new(seconds.times.iter().map(|time| 1e3 * time + 1e7).collect(), States::new(1, millimetres));
    let [seconds, other] = [seconds, other].map(|track| fit(&[track], &[]));
    assert_eq!(seconds.form, other.form);
    assert_near(
        1e3 * other.model.forces().friction[0].viscous,
        seconds.model.forces().friction[0].viscous,
        2e-3,
    );
}

#[test]
fn a_fit_pauses_often_and_reports_models_on_the_way() {
    let (tracks, options) =
        ([record(&System::HenonHeiles, &[0.2, 0.1, 0.0, 0.2], 0.1, 1000)], Options::default());
    let (mut reported, mut pauses) = (Vec::new(), 0);
    let mut on_best = |model: &shnn_mechanics::Mechanics, _| reported.push(model.weight_count());
    let mut work: std::pin::Pin<Box<dyn Future<Output = _> + Send>> =
        Box::pin(fit_recording(&tracks, &options, &mut on_best));
    while work.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending() {
        pauses += 1;
    }
    drop(work);
    assert!(pauses > 20 && reported.len() > 1, "{pauses} pauses, {reported:?}");
}

#[test]
fn recordings_that_cannot_be_fitted_are_refused() {
    let refusal = |tracks: &[Track]| {
        pace::finish(fit_recording(tracks, &Options::default(), &mut |_, _| {})).unwrap_err()
    };
    assert!(matches!(refusal(&[]), FitError::TooShort { .. }));
    assert!(matches!(refusal(&[sampled(0.1, 5, f64::cos)]), FitError::TooShort { .. }));
    assert!(matches!(refusal(&[sampled(0.0, 50, f64::cos)]), FitError::TooShort { .. }));
    assert_eq!(refusal(&[sampled(0.1, 50, |_| 2.0)]), FitError::Still { coordinate: 0 });
    assert_eq!(refusal(&[sampled(-0.1, 50, f64::cos)]), FitError::Malformed);
    assert_eq!(refusal(&[sampled(0.1, 50, |time| (2.0 - time).sqrt())]), FitError::Malformed);
}

#[test]
fn any_rows_give_a_valid_model_or_a_refusal() {
    for seed in 0..60 {
        let mut rng = Stream::States.rng(seed);
        let shapes: [fn(f64) -> f64; 6] =
            [f64::sin, |t| t, |t| t * t, f64::floor, |t| (-t).exp(), |t| (t * t).sin()];
        let (shape, noise) =
            (shapes[seed as usize % 6], [0.0, 0.01, 3.0][rng.random_range(0..3u32) as usize]);
        let mut track = with_noise(
            sampled(rng.random_range(0.01..2.0), rng.random_range(8..120u32) as usize, shape),
            noise,
            seed,
        );
        let gap = rng.random_range(0..track.times.len() as u32) as usize;
        track.times[gap..].iter_mut().for_each(|time| *time += [0.0, 5.0, 1e6][seed as usize / 6 % 3]);
        let tracks = [track];
        let Ok(fit) = pace::finish(fit_recording(&tracks, &Options::default(), &mut |_, _| {})) else {
            continue;
        };
        let saved = serde_json::to_string(&fit.model).unwrap();
        assert!(
            serde_json::from_str::<shnn_mechanics::Mechanics>(&saved).is_ok() && fit.timing.is_valid(),
            "seed {seed}"
        );
        pace::finish(Forecaster::new(&fit.model, fit.timing).test(&tracks, &fit.stretches));
    }
}
