//! Fits through the exact flow.

use crate::common::relative_error;
use shnn_dynamics::{Analytic, Hamiltonian, Integrator, Region, States, Stream, System, pace};
use shnn_mechanics::{FitError, Mass, Options, PairsFit, Potential, fit_pairs};

fn fit(
    truth: &dyn Hamiltonian,
    starts: &States,
    angles: &[usize],
    step_of: impl Fn(usize) -> f64,
) -> PairsFit {
    let steps: Vec<_> = (0..starts.len()).map(step_of).collect();
    let end = |(start, &step)| {
        Integrator::new(truth, 1e-12).flow(&States::single(start), step).unwrap().values().to_vec()
    };
    let ends = States::new(starts.dim(), starts.rows().zip(&steps).flat_map(end).collect());
    let options = Options { angles: angles.to_vec(), ..Options::default() };
    pace::finish(fit_pairs(starts, &ends, &steps, &options, &mut |_| {})).unwrap()
}

fn error(fit: &PairsFit, truth: &dyn Hamiltonian, region: &Region) -> f64 {
    let points = region.measuring_points(500);
    relative_error(&fit.model.evaluate(&points).energies, &truth.evaluate(&points).energies)
}

#[test]
fn every_built_in_system_is_found_from_long_steps() {
    for &system in System::all() {
        let starts = system.sample(150, &mut Stream::States.rng(0));
        let step = if system == System::Kepler { 0.3 } else { 0.8 };
        let fit = fit(&system, &starts, system.angles(), |_| step);
        let error = error(&fit, &system, &system.region());
        assert!(error < 1e-8, "{system}: {error:e} with {:?}", fit.form);
        assert!(fit.model.forces().is_empty());
    }
}

#[test]
fn each_pair_may_have_its_own_step_and_momenta_fix_the_mass() {
    let truth = Analytic::new(2, |y: &[f64], gradient: &mut [f64]| {
        let mass = 3.0 + y[1] * y[1];
        gradient.copy_from_slice(&[y[0] / mass, 2.0 * y[1] - y[0] * y[0] * y[1] / (mass * mass)]);
        0.5 * y[0] * y[0] / mass + y[1] * y[1]
    });
    let region = Region::cube(2, 2.0);
    let fit =
        fit(&truth, &region.sample(200, &mut Stream::States.rng(0)), &[], |pair| 0.1 + 0.006 * pair as f64);
    assert_eq!((fit.form.potential, fit.form.mass), (Potential::Order(2), Mass::Order(2)));
    assert!(error(&fit, &truth, &region) < 1e-8);
}

#[test]
fn pairs_that_cannot_be_fitted_are_refused() {
    let starts = System::Spring.sample(20, &mut Stream::States.rng(0));
    let refusal = |starts: &States, steps: &[f64]| {
        pace::finish(fit_pairs(starts, starts, steps, &Options::default(), &mut |_| {})).unwrap_err()
    };
    assert_eq!(refusal(&starts, &[0.1; 19]), FitError::Malformed);
    assert_eq!(refusal(&starts, &[0.0; 20]), FitError::Malformed);
    assert!(matches!(refusal(&starts.slice(0..3), &[0.1; 3]), FitError::TooShort { .. }));
    assert_eq!(refusal(&States::zeros(2, 20), &[0.1; 20]), FitError::Still { coordinate: 0 });
}
