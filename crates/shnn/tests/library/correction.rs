use crate::common::{SYMPLECTIC, assert_close, slope, trained};
use shnn::analysis::{EnergyError, OrderError};
use shnn::dynamics::Integrator;
use shnn::{Error, Hamiltonian, Order, Scheme, Settings, Source, States, System};

#[test]
fn the_spring_learns_its_closed_form_modified_hamiltonians() {
    // At longer steps, symplectic Euler's points no longer cover where errors are measured.
    let h: f64 = 0.3;
    for scheme in SYMPLECTIC {
        let learned = trained(System::Spring, h, scheme).learned;
        let points = learned.measuring_points();
        let closed_form = |y: &[f64]| match (scheme, 0.5 * (y[0] * y[0] + y[1] * y[1])) {
            (Scheme::Midpoint, energy) => 2.0 / h * (0.5 * h).tan() * energy,
            (_, energy) => (h.tan() * energy + (1.0 / h.cos() - 1.0) * y[0] * y[1]) / h,
        };
        let found = learned.hamiltonian(Order::Raw).unwrap().evaluate(&points).energies;
        assert_close(&found, &points.rows().map(closed_form).collect::<Vec<_>>(), 1e-7);
    }
}

#[test]
fn errors_fall_at_the_order_of_the_correction() {
    let steps = [0.15, 0.2, 0.3];
    for scheme in SYMPLECTIC {
        let errors =
            steps.map(|h| trained(System::Pendulum, h, scheme).learned.energy_errors(6).unwrap().unwrap());
        for order in (scheme.order()..=6).step_by(scheme.order()) {
            let fitted = slope(&steps, &errors.each_ref().map(|errors| errors[order - 1].mean));
            println!("{scheme}, order {order}: slope {fitted:.2}");
            assert_close(&[fitted], &[order as f64], 0.25);
        }
    }
}

#[test]
fn only_forward_euler_has_a_floor_of_loss() {
    let steps = [0.05, 0.1, 0.2, 0.4];
    let losses = |scheme| steps.map(|h| trained(System::Pendulum, h, scheme).report.test_loss);
    let stalled = losses(Scheme::ForwardEuler);
    assert_close(&[slope(&steps, &stalled)], &[2.0], 0.25);
    for scheme in SYMPLECTIC {
        assert!(losses(scheme).iter().zip(stalled).all(|(loss, stalled)| *loss < 1e-8 * stalled));
    }
}

#[test]
fn the_default_pendulum_is_ten_thousand_times_better_than_the_papers_on_any_seed() {
    for seed in [0, 1, 2, 3, 77, 12345, u64::MAX] {
        let report = shnn::train(
            &Source::System(System::Pendulum),
            &Settings { seed: Some(seed), ..Settings::default() },
        )
        .unwrap()
        .report;
        assert!(report.eps_h.unwrap() <= 5.3e-7, "seed {seed}: {report:?}");
    }
}

#[test]
fn rollouts_stay_with_the_true_flow_swinging_and_rotating() {
    let learned = trained(System::Pendulum, 0.4, Scheme::Midpoint).learned;
    for start in [[0.0, 2.5], [1.0, 0.0], [2.5, 0.0], [-2.2, 0.5], [3.0, 0.0]] {
        let exact = Integrator::new(&System::Pendulum, 1e-12).flow(&States::single(&start), 100.0).unwrap();
        for orbit in
            [learned.rollout(&start, 100.0, Some(50.0), Order::Auto), learned.discrete_rollout(&start, 100.0)]
        {
            assert_close(orbit.unwrap().end(), exact.values(), 1e-3);
        }
    }
}

#[test]
fn the_automatic_order_is_no_worse_than_any_lower_one_and_near_the_best() {
    for system in [System::Spring, System::Pendulum] {
        for (scheme, h) in SYMPLECTIC.into_iter().flat_map(|scheme| [0.4, 0.8, 1.0].map(|h| (scheme, h))) {
            let learned = trained(system, h, scheme).learned;
            let errors: Vec<_> =
                learned.energy_errors(12).unwrap().unwrap().iter().map(|error| error.mean).collect();
            let order = learned.order(Order::Auto).unwrap();
            let least = |errors: &[f64]| errors.iter().copied().fold(f64::INFINITY, f64::min);
            let context = format!("{system}, {scheme}, h = {h}: order {order} of {errors:?}");
            assert!(
                errors[order - 1] <= least(&errors[..order]) && errors[order - 1] <= 3.0 * least(&errors),
                "{context}"
            );
        }
    }
}

#[test]
fn an_order_whose_terms_grow_is_given_with_a_warning() {
    let learned = trained(System::Pendulum, 0.8, Scheme::SymplecticEuler).learned;
    assert_eq!(learned.order(Order::Number(12)), Ok(12));
    assert!(
        learned.order_warning(Order::Number(12)).is_some()
            && learned.order_warning(Order::Number(3)).is_none()
    );
    let (estimate, error) = (
        learned.order_choice().truncation_error().unwrap(),
        learned.energy_error(Order::Auto).unwrap().unwrap(),
    );
    assert!((0.1..10.0).contains(&(estimate / error.mean)));
}

#[test]
fn forward_euler_is_never_corrected() {
    let learned = trained(System::Spring, 0.4, Scheme::ForwardEuler).learned;
    assert_eq!(learned.order(Order::Auto), Ok(1));
    assert_eq!(learned.order(Order::Number(2)), Err(Error::Order(OrderError::NotSymplectic)));
    assert!(matches!(learned.bake(Order::Auto, None), Err(Error::Order(OrderError::NotSymplectic))));
}

#[test]
fn the_energy_error_ignores_a_constant() {
    let error = EnergyError::between(&[11.0, 9.0, 13.0, 7.0], &[0.0; 4]);
    assert_eq!((error.mean, error.quartiles), (2.0, [1.0, 3.0, 3.0]));
}
