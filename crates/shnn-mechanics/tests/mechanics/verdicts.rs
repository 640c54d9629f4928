//! Recordings that a mechanical model cannot follow, and what is said of each.

use crate::common::*;
use shnn_dynamics::System;
use shnn_mechanics::{Finding, Options};
use std::f64::consts::TAU;

#[test]
fn an_unmeasured_drive_is_named_with_its_period() {
    for damping in [0.0, 0.05] {
        let driven = Newton(move |time: f64, q: &[f64], v: &[f64]| {
            vec![-q[0] - damping * v[0] + 0.3 * (1.3 * time).cos()]
        });
        let findings = fit(&[with_noise(record(&driven, &[0.0, 1.0], 0.05, 3000), 1e-3, 0)], &[]).findings;
        let [Finding::UnmeasuredDrive { period }] = findings[..] else { panic!("{findings:?}") };
        // Without friction the free motion never dies away, and either period could be the drive's.
        let is_own = damping == 0.0 && period > 6.0;
        assert_near(period, if is_own { TAU } else { TAU / 1.3 }, 0.01);
    }
}

#[test]
fn a_limit_cycle_gains_energy_from_inside_and_from_outside() {
    for (strength, start) in [(0.3, 0.1), (1.0, 4.0), (0.1, 4.0)] {
        let van_der_pol =
            Newton(move |_, q: &[f64], v: &[f64]| vec![-q[0] + strength * (1.0 - q[0] * q[0]) * v[0]]);
        let fit = fit(&[with_noise(record(&van_der_pol, &[0.0, start], 0.05, 2500), 0.005, 0)], &[]);
        assert_eq!(fit.findings, [Finding::GainsEnergy], "strength {strength}");
    }
}

#[test]
fn a_loss_of_energy_is_named_where_friction_is_ruled_out() {
    let tracks = [sampled(0.05, 1000, |time| (-0.03 * time).exp() * (3.0 * time).cos())];
    let fit = fit_with(&tracks, &Options { friction: false, ..Options::default() });
    assert!(fit.model.forces().is_empty());
    assert_eq!(fit.findings, [Finding::LosesEnergy]);
}

#[test]
fn a_bouncing_ball_has_impacts() {
    let height = |mut time: f64| {
        let mut speed = 5.0;
        while time > speed / 4.9 {
            (time, speed) = (time - speed / 4.9, 0.95 * speed);
        }
        speed * time - 4.9 * time * time
    };
    let findings = fit(&[with_noise(sampled(0.01, 1000, height), 1e-3, 0)], &[]).findings;
    assert!(matches!(findings[..], [Finding::Impacts { .. }]), "{findings:?}");
}

#[test]
fn trials_of_two_springs_differ_and_those_of_one_pendulum_do_not() {
    let springs = [3.0, 3.6].map(|rate| with_noise(sampled(0.02, 600, |time| (rate * time).cos()), 1e-3, 0));
    assert_eq!(fit(&springs, &[]).findings, [Finding::TrialsDiffer]);
    let swings =
        [0.3, 2.5].map(|start| with_noise(record(&System::Pendulum, &[0.0, start], 0.05, 800), 1e-3, 0));
    assert_eq!(fit(&swings, &[0]).findings, []);
}

#[test]
fn a_double_pendulum_is_chaotic_only_when_it_swings_high() {
    let findings = |start: f64| {
        fit(&[record(&System::DoublePendulum, &[0.0, 0.0, start, start], 0.02, 4000)], &[0, 1]).findings
    };
    assert!(matches!(findings(2.2)[..], [Finding::Chaotic { .. }]));
    assert_eq!(findings(0.4), []);
}
