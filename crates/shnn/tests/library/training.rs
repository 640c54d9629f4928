use crate::common::{assert_close, trained};
use pollster::block_on;
use shnn::dynamics::Analytic;
use shnn::{
    Ending, Error, Event, Hamiltonian, Job, Order, Pairs, Phase, Recipe, Region, Scheme, Settings, Solver,
    Source, States, System,
};
use std::sync::Arc;

const PENDULUM: Source = Source::System(System::Pendulum);

fn adamw(epochs: usize) -> Settings {
    Settings {
        solver: Some(Solver::AdamW),
        width: Some(24),
        samples: Some(300),
        epochs: Some(epochs),
        ..Settings::default()
    }
}

#[test]
fn pausing_to_look_at_the_weights_changes_nothing() {
    let mut job = Job::new(&PENDULUM, &adamw(30)).unwrap();
    for _ in 0..10 {
        block_on(job.next()).unwrap();
    }
    let paused = block_on(job.result()).unwrap().report;
    assert_eq!((paused.ending, paused.epochs), (Ending::Stopped, 9));
    assert_eq!(
        job.run().unwrap().learned.model(),
        shnn::train(&PENDULUM, &adamw(30)).unwrap().learned.model()
    );
}

#[test]
fn the_best_weights_are_kept_and_not_the_last() {
    let settings = Settings { learning_rate: Some(0.5), ..adamw(40) };
    let learned = shnn::train(&PENDULUM, &settings).unwrap().learned;
    let training = learned.model().details.training.clone().unwrap();
    assert!(training.history.iter().all(|losses| losses.test >= training.best.test));
    assert!(training.best.epoch < 40, "this run is meant to overshoot");
    let again =
        Job::resume(&PENDULUM, &Settings { epochs: Some(0), ..Settings::default() }, learned.model().clone())
            .unwrap()
            .run()
            .unwrap();
    assert_close(&[again.report.test_loss / training.best.test], &[1.0], 1e-4);
}

#[test]
fn a_resumed_run_goes_on_falling() {
    let first = shnn::train(&PENDULUM, &adamw(200)).unwrap();
    let more = Settings { epochs: Some(400), ..Settings::default() };
    let second = Job::resume(&PENDULUM, &more, first.learned.model().clone()).unwrap().run().unwrap();
    assert!(second.report.test_loss < 0.7 * first.report.test_loss);
    assert_eq!(second.learned.model().details.training.as_ref().unwrap().epochs, 600);
    let other_h = Job::resume(&PENDULUM, &Settings { h: Some(0.1), ..more }, first.learned.model().clone());
    assert!(other_h.is_err_and(|error| error.to_string().contains("another h")));
}

#[test]
fn divergence_is_an_error() {
    let result = shnn::train(&PENDULUM, &Settings { learning_rate: Some(1e4), ..adamw(100) });
    assert!(result.is_err_and(|error| error.to_string().contains("diverged") && !error.is_bad_input()));
}

#[test]
fn the_time_limit_ends_a_run() {
    let report =
        shnn::train(&PENDULUM, &Settings { time_limit: Some(0.05), ..adamw(100_000_000) }).unwrap().report;
    assert_eq!(report.ending, Ending::TimeLimit);
}

#[test]
fn lm_ends_by_itself_far_below_the_papers_error() {
    let report = shnn::train(
        &PENDULUM,
        &Settings { solver: Some(Solver::Lm), time_limit: Some(1e6), ..Settings::default() },
    )
    .unwrap()
    .report;
    assert!(report.ending == Ending::Finished && report.eps_h.unwrap() < 1e-4, "{report:?}");
}

#[test]
fn lm_passes_the_paper_on_the_double_pendulum_in_a_few_epochs() {
    let settings = Settings { epochs: Some(8), samples: Some(10_000), ..Settings::default() };
    let report = shnn::train(&Source::System(System::DoublePendulum), &settings).unwrap().report;
    assert!(report.solver == "lm" && report.eps_h.unwrap() < 0.014, "{report:?}");
}

#[test]
fn auto_keeps_the_direct_fit_where_that_is_exact() {
    let report = trained(System::HenonHeiles, 0.3, Scheme::Midpoint).report;
    assert!(report.solver == "direct" && report.eps_h.unwrap() < 1e-6, "{report:?}");
}

#[test]
fn the_papers_recipe_has_its_sizes_and_raw_angles() {
    for (h, layers, samples) in [(0.4, 2, 2_000), (0.1, 3, 4_000), (0.05, 4, 10_000)] {
        let settings =
            Settings { recipe: Some(Recipe::Paper), h: Some(h), epochs: Some(0), ..Settings::default() };
        let mut job = Job::new(&PENDULUM, &settings).unwrap();
        block_on(job.next()).unwrap();
        let model = block_on(job.best()).unwrap().model().clone();
        let shape = &model.weights.architecture;
        assert_eq!((&shape.widths, shape.angles.len()), (&vec![200; layers], 0));
        assert_eq!(model.details.training.as_ref().unwrap().settings["samples"], samples);
        let (_, hidden) = model.weights.tensors().nth(2).unwrap();
        let with_first_row = |row: &[f64]| row.iter().zip(hidden).map(|(a, b)| a * b).sum();
        assert_close(
            &hidden.chunks(200).take(3).map(with_first_row).collect::<Vec<f64>>(),
            &[1.0, 0.0, 0.0],
            1e-6,
        );
    }
}

#[test]
fn a_hamiltonian_of_ones_own_is_learned() {
    let double_well = Analytic::new(2, |y: &[f64], gradient: &mut [f64]| {
        gradient.copy_from_slice(&[y[0], y[1].powi(3) - y[1]]);
        y[0] * y[0] / 2.0 + y[1].powi(4) / 4.0 - y[1] * y[1] / 2.0
    });
    let report =
        shnn::train(&Source::Hamiltonian(Arc::new(double_well), Region::cube(2, 2.0)), &Settings::default())
            .unwrap()
            .report;
    assert!(report.eps_h.unwrap() < 1e-6, "{report:?}");
}

fn pendulum_pairs(change: impl Fn(&mut [f64])) -> Pairs {
    let mut pairs = PENDULUM.pairs(&Settings::default(), 2_000).unwrap();
    pairs.starts.rows_mut().chain(pairs.ends.rows_mut()).for_each(change);
    pairs
}

#[test]
fn units_far_from_one_do_not_matter() {
    let pairs = pendulum_pairs(|y| (y[0], y[1]) = (1e4 * y[0], 5.0 + 1e-3 * y[1]));
    let learned = shnn::train(&Source::from(pairs), &Settings::default()).unwrap().learned;
    let field = learned.hamiltonian(Order::Auto).unwrap().evaluate(&States::single(&[0.5e4, 5.001])).fields;
    assert_close(&[field.values()[0] / 1e4, field.values()[1] / 1e-3], &[-1f64.sin(), 0.5], 1e-5);
}

#[test]
fn angles_recorded_within_one_turn_give_a_model_that_rotates() {
    let pairs = pendulum_pairs(|y| y[1] = y[1].rem_euclid(std::f64::consts::TAU));
    let learned =
        shnn::train(&Source::from(pairs), &Settings { angles: vec!["Q".into()], ..Settings::default() })
            .unwrap()
            .learned;
    let exact = shnn::dynamics::Integrator::new(&System::Pendulum, 1e-12)
        .flow(&States::single(&[2.5, 0.0]), 10.0)
        .unwrap();
    assert_close(learned.rollout(&[2.5, 0.0], 10.0, None, Order::Auto).unwrap().end(), exact.values(), 1e-4);
}

#[test]
fn noise_is_averaged_out_and_not_fitted() {
    for (sigma, limit) in [(0.01, 3e-3), (0.05, 1.5e-2)] {
        let report =
            shnn::train(&PENDULUM, &Settings { noise: Some(sigma), ..Settings::default() }).unwrap().report;
        assert!(report.eps_h.unwrap() < limit, "{report:?}");
    }
}

#[test]
fn data_that_cannot_be_learned_from_are_refused() {
    let refusal = |pairs| shnn::train(&Source::from(pairs), &Settings::default()).err();
    assert_eq!(refusal(pendulum_pairs(|y| y[0] = 1.0)), Some(Error::FlatCoordinate("p".into())));
    assert_eq!(refusal(PENDULUM.pairs(&Settings::default(), 3).unwrap()), Some(Error::TooFewPairs(3)));
}

#[test]
fn formulas_are_learned_as_well_as_built_in_systems() {
    for (text, sides, h, angles) in [
        ("(1 + q^2)*(1 + p^2)/2", Some("-1:1"), Some(0.2), vec![]),
        ("p^2/(2*(1 + q^2)) + q^2/2", Some("-2:2"), Some(0.2), vec![]),
        ("p^2/2 - cos(q) + 0.3*p*sin(q)", None, None, vec!["q".to_owned()]),
        // Fast enough that the usual step would span many periods.
        ("p^2/0.02 + 50*q^2", None, None, vec![]),
    ] {
        let source = Source::formula(text, sides, &angles).unwrap();
        let report = shnn::train(&source, &Settings { h, angles, ..Settings::default() }).unwrap().report;
        assert!(report.eps_h.unwrap() < 1e-5 && report.warnings.is_empty(), "{text}: {report:?}");
    }
}

/// Against leapfrog at a step of 2.5e-4, this model's orbits from rest at q = 1.05 to 2 are 1 to 4% off.
#[test]
fn a_steep_wall_gives_a_close_energy_and_orbits_that_are_warned_of() {
    let source = Source::formula("p^2/2 + 4*(q^-12 - q^-6)", Some("q=0.95:2.5"), &[]).unwrap();
    let report = shnn::train(&source, &Settings::default()).unwrap().report;
    assert!(report.eps_h.unwrap() < 1e-5, "{report:?}");
    assert!((0.01..0.2).contains(&report.prediction_error), "{report:?}");
    assert!(report.warnings[0].contains("network is too small"), "{report:?}");
}

#[test]
fn a_job_is_cheap_to_make_and_passes_through_its_phases_in_slices() {
    let swings = crate::motions::Motion::free("p^2/2 - cos(q)").swings(&[0.8, 1.2, 1.6], 0.05, 400);
    let mut job = Job::new(&crate::motions::recording(&swings, true), &Settings::default()).unwrap();
    assert!(job.h().is_none() && block_on(job.best()).is_err());
    let mut phases = vec![job.phase()];
    while block_on(job.work_for(0.0)).unwrap() != Event::Done {
        phases.push(job.phase());
    }
    assert!(phases.iter().filter(|phase| **phase == Phase::Spacing).count() > 3);
    phases.dedup();
    assert_eq!(phases, [Phase::Spacing, Phase::Data, Phase::Fit, Phase::Test]);
}

#[test]
fn a_time_limit_cuts_into_a_wide_solve_and_keeps_what_there_is() {
    let settings =
        Settings { width: Some(2048), time_limit: Some(0.001), samples: Some(3000), ..Settings::default() };
    let report = shnn::train(&PENDULUM, &settings).unwrap().report;
    assert!(
        report.ending == Ending::TimeLimit && report.epochs == 1 && report.eps_h.unwrap() < 1e-6,
        "{report:?}"
    );
}
