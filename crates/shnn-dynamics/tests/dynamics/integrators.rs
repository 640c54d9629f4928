use crate::common::assert_close;
use shnn_dynamics::statistics::fit_line;
use shnn_dynamics::{
    Analytic, Integrator, Leg, MotionError, Region, Scheme, States, System, VectorField, pace, step_orbit,
};

#[test]
fn dense_output_follows_the_spring() {
    let times: Vec<_> = (1..770).map(|row| 0.013 * f64::from(row)).collect();
    let orbit =
        &Integrator::new(&System::Spring, 1e-9).orbits(&States::single(&[0.0, 1.0]), &times).unwrap()[0];
    assert_eq!(orbit.times[1..], times);
    let exact: Vec<_> = orbit.times.iter().flat_map(|t| [-t.sin(), t.cos()]).collect();
    assert_close(orbit.states.values(), &exact, 1e-8);
}

#[test]
fn each_scheme_converges_at_its_order() {
    let (start, steps) = ([0.3, -0.5, 0.4, 1.0], [100, 200, 400]);
    let exact = Integrator::new(&System::DoublePendulum, 1e-12).flow(&States::single(&start), 1.0).unwrap();
    for scheme in [Scheme::ForwardEuler, Scheme::SymplecticEuler, Scheme::Midpoint] {
        let errors = steps.map(|count| {
            let orbit =
                step_orbit(&System::DoublePendulum, scheme, 1.0 / count as f64, &start, count, None).unwrap();
            orbit.end().iter().zip(exact.values()).map(|(a, b)| (a - b).abs()).sum()
        });
        assert_close(
            &[-fit_line(
                steps.iter().zip(errors).map(|(count, error)| ((*count as f64).ln(), f64::ln(error))),
            )
            .0],
            &[scheme.order() as f64],
            0.05,
        );
    }
}

#[test]
fn an_implicit_step_that_does_not_converge_is_an_error() {
    let result = step_orbit(&System::Spring, Scheme::Midpoint, 3.0, &[0.0, 1.0], 5, None);
    assert!(matches!(result, Err(MotionError::NoConvergence { .. })));
}

#[test]
fn a_fall_into_a_singularity_is_an_error_at_its_time() {
    let result = Integrator::new(&System::Kepler, 1e-9).flow(&States::single(&[0.0, 0.0, 1.0, 0.0]), 5.0);
    let Err(MotionError::Singular { time }) = result else { panic!("{result:?}") };
    assert_close(&[time], &[std::f64::consts::PI / 8f64.sqrt()], 1e-5);
}

#[test]
fn an_orbit_ends_where_it_leaves_the_region() {
    let free = Analytic::new(2, |y: &[f64], gradient: &mut [f64]| {
        gradient.copy_from_slice(&[y[0], 0.0]);
        0.5 * y[0] * y[0]
    });
    let region = Region::cube(2, 1.0);
    let orbit = &Integrator::new(&free, 1e-9)
        .within(&region)
        .orbits(&States::single(&[0.8, 0.0]), &[1.0, 2.0])
        .unwrap()[0];
    assert!(orbit.left_region);
    assert_close(&orbit.times, &[0.0, 1.0, 1.25], 1e-5);
}

/// `q̈ = −q + 3 cos 2t`, which `q = −cos 2t` solves.
struct Driven;

impl VectorField for Driven {
    fn field(&self, times: &[f64], states: &States) -> States {
        let rates = times.iter().zip(states.rows()).flat_map(|(t, y)| [3.0 * (2.0 * t).cos() - y[1], y[0]]);
        States::new(2, rates.collect())
    }
}

#[test]
fn a_field_that_depends_on_time_is_followed_forward_and_backward_from_any_time() {
    let exact = |t: f64| [2.0 * (2.0 * t).sin(), -(2.0 * t).cos()];
    let cases = [(0.0, vec![1.0, 7.0]), (3.0, vec![2.5, -4.0]), (-1.0, vec![])]
        .map(|(from, times)| (exact(from), from, times));
    let legs = cases.each_ref().map(|(start, from, times)| Leg { start, from: *from, times });
    for (leg, solution) in legs.iter().zip(pace::finish(Integrator::new(&Driven, 1e-10).solve(&legs))) {
        assert_eq!(&solution.orbit.times[1..], leg.times);
        let wanted: Vec<_> = solution.orbit.times.iter().flat_map(|&t| exact(t)).collect();
        assert_close(solution.orbit.states.values(), &wanted, 1e-8);
    }
}

#[test]
fn an_orbit_that_fails_does_not_hold_up_the_others() {
    let starts = States::new(4, vec![0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 1.0, 0.0, 0.0, 1.0, 1.0, 0.0]);
    let found = pace::finish(Integrator::new(&System::Kepler, 1e-10).solve_from(&starts, &[5.0]));
    assert!(matches!(found[0].fault, Some(MotionError::Singular { .. })) && found[1].fault.is_none());
    assert_close(&found[1].orbit.end()[2..], &[5f64.cos(), 5f64.sin()], 1e-7);
    let hurried =
        Integrator::new(&System::Spring, 1e-10).at_most(20).flow(&States::single(&[0.0, 1.0]), 50.0);
    assert!(matches!(hurried, Err(MotionError::TooManySteps { steps: 20, .. })));
}

#[test]
fn an_orbit_far_from_the_origin_asks_for_no_more_digits_than_it_has() {
    let offset = Analytic::new(2, |y: &[f64], gradient: &mut [f64]| {
        gradient.copy_from_slice(&[y[0] - 1e12, y[1] - 1e12]);
        0.0
    });
    let end =
        Integrator::new(&offset, 1e-9).at_most(200).flow(&States::single(&[1e12, 1e12 + 1.0]), 6.0).unwrap();
    assert_close(&[end.values()[1] - 1e12], &[6f64.cos()], 0.02);
}
