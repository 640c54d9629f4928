//! Fits through the exact flow.

use crate::common::{assert_close, trained};
use crate::motions::{Motion, recording};
use shnn::analysis::EnergyError;
use shnn::data::ObservedPairs;
use shnn::dynamics::{Integrator, Stream};
use shnn::{
    Conflict, Error, Hamiltonian, Job, Learned, Order, Scheme, Settings, Solver, Source, States, System,
    TimedPairs,
};

const PENDULUM: Source = Source::System(System::Pendulum);

fn exact(h: f64) -> Settings {
    Settings { h: Some(h), scheme: Some(Scheme::Exact), ..Settings::default() }
}

fn pendulum_error(learned: &Learned) -> f64 {
    let points = learned.measuring_points();
    let found = learned.hamiltonian(Order::Auto).unwrap().evaluate(&points).energies;
    EnergyError::between(&found, &System::Pendulum.evaluate(&points).energies).mean
}

#[test]
fn long_steps_give_the_pendulum_itself_on_any_seed() {
    for (h, seed) in [(0.8, 0), (0.8, 7), (1.6, 0), (1.6, 3), (1.6, 41)] {
        let trained = shnn::train(&PENDULUM, &Settings { seed: Some(seed), ..exact(h) }).unwrap();
        assert!(
            trained.report.eps_h.unwrap() < 1e-6 && trained.report.warnings.is_empty(),
            "{:?}",
            trained.report
        );
        assert_eq!((trained.learned.model().scheme, trained.report.order), (None, 1));
    }
}

#[test]
fn a_steep_hamiltonian_is_no_longer_limited_by_the_series() {
    let source = Source::formula("sqrt(1+p^2+q^2*p^2)+q^4/4", None, &[]).unwrap();
    assert!(shnn::train(&source, &exact(0.2)).unwrap().report.eps_h.unwrap() < 3e-6);
}

#[test]
fn pairs_with_steps_of_their_own_take_the_exact_flow_by_themselves() {
    let starts = System::Pendulum.sample(2000, &mut Stream::States.rng(0));
    let h: Vec<_> = (0..starts.len()).map(|row| 0.1 + 1.1 * (row as f64 * 0.618_034).fract()).collect();
    let end = |(start, h): (&[f64], &f64)| {
        Integrator::new(&System::Pendulum, 1e-12).flow(&States::single(start), *h).unwrap().values().to_vec()
    };
    let ends = States::new(2, starts.rows().zip(&h).flat_map(end).collect());
    let source = Source::Observed(ObservedPairs::new(TimedPairs { h, starts, ends }, &["q".into()]).unwrap());
    let trained = shnn::train(&source, &Settings::default()).unwrap();
    assert!(
        trained.report.scheme == Scheme::Exact && pendulum_error(&trained.learned) < 1e-6,
        "{:?}",
        trained.report
    );
    assert!(
        Learned::from_bytes(&trained.learned.model().to_bytes())
            .unwrap()
            .misfit(Order::Auto)
            .unwrap()
            .residuals
            .values()
            .iter()
            .all(|r| r.abs() < 1e-2)
    );
    let named = shnn::train(&source, &Settings { scheme: Some(Scheme::Midpoint), ..Settings::default() });
    assert_eq!(named.err(), Some(Error::Settings(Conflict::UnevenSteps(Scheme::Midpoint))));
}

#[test]
fn uneven_stamps_are_fitted_without_interpolation() {
    let times: Vec<_> =
        (1..120).map(|row| 0.5 * (f64::from(row) + 0.45 * (f64::from(row * row) * 0.7).sin())).collect();
    let starts = States::new(2, (0..10).flat_map(|index| [0.0, 0.6 + 0.15 * f64::from(index)]).collect());
    let trained = shnn::train(
        &recording(&Motion::free("p^2/2 - cos(q)").orbits(&starts, &times), true),
        &Settings::default(),
    )
    .unwrap();
    assert!(
        trained.report.scheme == Scheme::Exact && pendulum_error(&trained.learned) < 1e-6,
        "{:?}",
        trained.report
    );
    assert!(trained.report.notes.iter().all(|note| !note.contains("interpolated")));
}

#[test]
fn a_run_with_no_scheme_named_goes_on_exactly_only_where_the_step_needs_it() {
    let default = |h| shnn::train(&PENDULUM, &Settings { h: Some(h), ..Settings::default() }).unwrap().report;
    let (short, long) = (default(0.4), default(1.2));
    assert_eq!((short.scheme, short.notes.len(), long.scheme), (Scheme::Midpoint, 0, Scheme::Exact));
    assert!(
        long.eps_h.unwrap() < 1e-6 && long.notes[0].contains("exact flow") && long.warnings.is_empty(),
        "{long:?}"
    );
}

#[test]
fn the_iterative_solvers_beat_the_series_through_the_flow() {
    let series = trained(System::Pendulum, 1.2, Scheme::Midpoint).learned;
    let lm = Settings { solver: Some(Solver::Lm), epochs: Some(12), samples: Some(600), ..exact(1.2) };
    assert!(shnn::train(&PENDULUM, &lm).unwrap().report.eps_h.unwrap() < 0.2 * pendulum_error(&series));
    let adamw = Settings {
        solver: Some(Solver::AdamW),
        width: Some(16),
        epochs: Some(800),
        learning_rate: Some(0.01),
        samples: Some(200),
        ..exact(1.2)
    };
    assert!(
        shnn::train(&PENDULUM, &adamw).unwrap().report.eps_h.unwrap()
            < 0.5 * series.energy_error(Order::Raw).unwrap().unwrap().mean
    );
}

#[test]
fn an_exact_model_is_resumed_and_a_midpoint_one_can_start_an_exact_fit() {
    let midpoint = trained(System::Pendulum, 0.9, Scheme::Midpoint).learned.model().clone();
    let first = Job::resume(&PENDULUM, &exact(0.9), midpoint).unwrap().run().unwrap();
    let second =
        Job::resume(&PENDULUM, &Settings::default(), first.learned.model().clone()).unwrap().run().unwrap();
    assert!(
        second.report.scheme == Scheme::Exact
            && [&first, &second].iter().all(|trained| trained.report.eps_h.unwrap() < 1e-6)
    );
}

#[test]
fn pairs_that_no_orbit_joins_do_not_poison_the_fit() {
    let mut pairs = PENDULUM.pairs(&exact(0.8), 2000).unwrap();
    pairs.ends.rows_mut().step_by(100).for_each(|end| end[0] = 0.5 - end[0]);
    let learned =
        shnn::train(&pairs.into(), &Settings { angles: vec!["q".into()], ..exact(0.8) }).unwrap().learned;
    assert_close(&[pendulum_error(&learned)], &[0.0], 1e-4);
}
