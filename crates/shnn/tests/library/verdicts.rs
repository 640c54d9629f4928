//! Each kind of fault is put right, or gets its true cause.

use crate::common::assert_close;
use crate::motions::{Motion, recording, ticks};
use shnn::dynamics::{Orbit, Stream, pace};
use shnn::{
    Basis, Cause, Job, Learned, Order, Pairs, Region, Scheme, Settings, Solver, Source, States, System,
    Trained,
};

const SPRING: &str = "(p^2 + 4*q^2)/2";
const PENDULUM: &str = "p^2/2 - 2*cos(q)";
const AMPLITUDES: [f64; 6] = [0.5, 0.7, 0.9, 1.1, 1.3, 1.5];

fn train(source: &Source) -> Trained {
    shnn::train(source, &Settings::default()).unwrap()
}

fn causes(trained: &Trained) -> Vec<Cause> {
    trained.learned.verdict().unwrap().causes
}

#[track_caller]
fn assert_cause(trained: &Trained, is_it: fn(&Cause) -> bool) {
    assert!(causes(trained).first().is_some_and(is_it), "{:?}", trained.learned.verdict());
}

fn box_pairs(formula: &str, count: usize, h: f64) -> Pairs {
    Motion::free(formula).pairs(Region::cube(2, 1.5).sample(count, &mut Stream::States.rng(4)), h)
}

#[test]
fn the_error_that_is_reported_is_that_of_a_known_wrong_frequency() {
    // Uncorrected, the midpoint rule's spring turns at (2/h)·tan(h/2).
    for h in [0.002, 0.05, 0.3] {
        let learned =
            shnn::train(&Source::System(System::Spring), &Settings { h: Some(h), ..Settings::default() })
                .unwrap()
                .learned;
        let prediction = pace::finish(learned.judge(Order::Raw, None)).unwrap().unwrap().prediction;
        let lag = prediction.span * (2.0 / h * (0.5 * h).tan() - 1.0);
        assert_close(
            &[prediction.span / (8.0 * std::f64::consts::PI), prediction.worst_tenth / lag],
            &[1.0, 1.0],
            0.12,
        );
    }
}

#[test]
fn rows_nearly_half_a_period_apart_are_not_aliased_by_our_own_choice() {
    let trained = train(&recording(&Motion::free(SPRING).swings(&AMPLITUDES, 1.37, 250), true));
    assert!(trained.report.h == 1.37 && trained.report.warnings.is_empty(), "{:?}", trained.report);
    let orbit = trained.learned.rollout(&[0.0, 1.1], 0.6, None, Order::Auto).unwrap();
    assert_close(orbit.end(), &[-2.2 * 1.2f64.sin(), 1.1 * 1.2f64.cos()], 1e-3);
}

#[test]
fn a_step_past_half_a_period_is_called_aliased() {
    for (h, scheme) in [(4.0, None), (5.5, Some(Scheme::Exact)), (7.0, None)] {
        let settings = Settings { h: Some(h), scheme, ..Settings::default() };
        assert_cause(&shnn::train(&Source::System(System::Spring), &settings).unwrap(), |cause| {
            matches!(cause, Cause::Aliasing { .. })
        });
    }
    assert_cause(&train(&box_pairs(SPRING, 600, 2.0).into()), |cause| {
        matches!(cause, Cause::Aliasing { .. })
    });
}

#[test]
fn a_named_scheme_is_kept_and_told_that_its_step_is_too_long() {
    let settings = Settings { h: Some(1.3), scheme: Some(Scheme::Midpoint), ..Settings::default() };
    let trained = shnn::train(&Source::System(System::Pendulum), &settings).unwrap();
    assert_eq!(
        (trained.report.scheme, &causes(&trained)[0]),
        (Scheme::Midpoint, &Cause::LongStep { h: 1.3, is_exact: false })
    );
}

#[test]
fn a_series_that_diverges_only_near_the_edge_is_still_the_steps_fault() {
    let settings = Settings { h: Some(0.85), scheme: Some(Scheme::Midpoint), ..Settings::default() };
    assert_cause(&shnn::train(&Source::System(System::Pendulum), &settings).unwrap(), |cause| {
        matches!(cause, Cause::LongStep { .. })
    });
}

#[test]
fn positions_too_far_apart_for_a_velocity_are_said_to_be() {
    assert_cause(&train(&recording(&Motion::free(SPRING).swings(&AMPLITUDES, 0.8, 120), false)), |cause| {
        *cause == Cause::CoarseRows
    });
}

#[test]
fn swapped_columns_are_a_negative_mass_though_they_predict_well() {
    let mut pairs = box_pairs(PENDULUM, 800, 0.1);
    pairs.starts.rows_mut().chain(pairs.ends.rows_mut()).for_each(|state| state.swap(0, 1));
    let trained = train(&pairs.into());
    assert_eq!(
        (causes(&trained), trained.report.prediction.is_poor()),
        (vec![Cause::NegativeMass { position: "q".into() }], false)
    );
}

#[test]
fn a_drive_is_told_from_friction() {
    let driven = Motion { drive: 0.25, ..Motion::free(SPRING) };
    assert_cause(&train(&recording(&driven.swings(&[0.8], 0.04, 3000), true)), |cause| {
        *cause == Cause::Drive
    });
}

#[test]
fn a_rate_of_decay_does_not_depend_on_how_long_the_recording_is() {
    for rows in [400, 1200, 4000] {
        let trained = train(&recording(
            &Motion { friction: 0.12, ..Motion::free(SPRING) }.swings(&[1.0], 0.04, rows),
            false,
        ));
        let [Cause::Friction { rate }] = causes(&trained)[..] else {
            panic!("{rows}: {:?}", causes(&trained))
        };
        assert_close(&[rate / 0.12], &[1.0], 0.06);
    }
}

#[test]
fn trials_of_different_systems_are_said_to_differ() {
    let orbits = ["(p^2 + 4*q^2)/2", "(p^2 + 5.5*q^2)/2"]
        .map(|formula| Motion::free(formula).swings(&[1.2], 0.03, 700))
        .concat();
    assert_cause(&train(&recording(&orbits, false)), |cause| *cause == Cause::TrialsDiffer);
}

#[test]
fn velocities_that_are_no_momenta_are_named() {
    let mut orbits = Motion::free("p^2/(2*(1 + q^2)) + q^2/2").swings(
        &(0..12).map(|index| 0.6 + 0.12 * f64::from(index)).collect::<Vec<_>>(),
        0.1,
        130,
    );
    assert_eq!(causes(&train(&recording(&orbits, true))), []);
    orbits
        .iter_mut()
        .flat_map(|orbit| orbit.states.rows_mut())
        .for_each(|state| state[0] /= 1.0 + state[1] * state[1]);
    assert_cause(&train(&recording(&orbits, true)), |cause| *cause == Cause::NotCanonical);
}

#[test]
fn an_angle_in_an_unknown_unit_does_not_hide_behind_its_own_size() {
    let mut orbits =
        Motion::free(PENDULUM).orbits(&States::new(2, vec![3.2, 0.0, 3.6, 0.0]), &ticks(0.02, 1500));
    orbits
        .iter_mut()
        .flat_map(|orbit: &mut Orbit| orbit.states.rows_mut())
        .for_each(|state| state[1] *= 163.0);
    let trained = train(&recording(&orbits, true));
    assert_cause(&trained, |cause| matches!(cause, Cause::Angle { .. }));
    assert!(trained.report.prediction.by_coordinate[0] > 0.2);
}

#[test]
fn too_few_pairs_are_too_few() {
    assert_cause(&train(&box_pairs(PENDULUM, 12, 0.15).into()), |cause| {
        matches!(cause, Cause::FewData { pairs: 12 })
    });
}

#[test]
fn noise_is_warned_of_only_where_it_spoils_the_model() {
    let noisy = |sigma: f64| {
        let mut pairs = box_pairs(PENDULUM, 3000, 0.1);
        pairs.add_noise(sigma, 1);
        train(&pairs.into())
    };
    let slight = noisy(5e-4);
    assert_eq!((causes(&slight), slight.report.prediction.basis), (vec![], Basis::Halves));
    assert_eq!(causes(&noisy(0.03)), [Cause::Noise { is_short_step: true }]);
}

#[test]
fn detail_that_the_network_misses_is_found_in_the_true_field() {
    for (formula, sides) in [
        ("p^2/2 + q^2/2 + 0.008*cos(55*q)", None),
        ("p^2/2 + 2*abs(q - 0.3)", None),
        ("p^2/2 + q^-10 - q^-5", Some("p=-1:1,q=0.6:3")),
    ] {
        let report = shnn::train(
            &Source::formula(formula, sides, &[]).unwrap(),
            &Settings { width: Some(200), ..Settings::default() },
        )
        .unwrap()
        .report;
        assert!(report.prediction.is_poor() && !report.warnings.is_empty(), "{formula}: {report:?}");
    }
}

#[test]
fn a_small_network_is_told_from_a_short_training() {
    let pendulum = |settings| {
        shnn::train(&Source::System(System::Pendulum), &Settings { h: Some(0.1), ..settings }).unwrap()
    };
    assert_cause(&pendulum(Settings { width: Some(8), ..Settings::default() }), |cause| {
        *cause == Cause::SmallNetwork
    });
    let hurried =
        Settings { solver: Some(Solver::AdamW), width: Some(32), epochs: Some(60), ..Settings::default() };
    assert_cause(&pendulum(hurried), |cause| *cause == Cause::LittleTraining);
}

#[test]
fn the_default_network_is_wider_than_a_state() {
    let springs: Vec<_> = (1..=30).map(|index| format!("p{index}^2 + q{index}^2")).collect();
    let spec =
        shnn::RunSpec::new(&Source::formula(&springs.join(" + "), None, &[]).unwrap(), &Settings::default())
            .unwrap();
    assert!(spec.widths[0] > spec.dim && spec.solvers == [Solver::Lm]);
}

#[test]
fn the_users_own_test_data_decide_and_the_model_keeps_the_verdict() {
    let tested_on = |formula: &str| {
        let mut job = Job::new(&box_pairs(PENDULUM, 1000, 0.1).into(), &Settings::default()).unwrap();
        job.test_on(recording(&Motion::free(formula).swings(&[0.8], 0.05, 500), true)).unwrap();
        job.run().unwrap()
    };
    let (same, other) = (tested_on(PENDULUM), tested_on("p^2/2 - 2.1*cos(q)"));
    assert!(same.report.prediction_error < 1e-4 && other.report.prediction_error > 0.2);
    assert_eq!(
        Learned::from_bytes(&other.learned.model().to_bytes()).unwrap().verdict().unwrap().prediction,
        other.report.prediction
    );
}
