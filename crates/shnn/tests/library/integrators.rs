use crate::common::{assert_close, slope};
use shnn::dynamics::{Analytic, Integrator, MotionError, Stream, step_orbit};
use shnn::{Hamiltonian, Region, Scheme, States, System, output_times};

#[test]
fn dense_output_follows_the_spring() {
    let times = output_times(10.0, 0.013).unwrap();
    let orbit =
        &Integrator::new(&System::Spring, 1e-9).orbits(&States::single(&[0.0, 1.0]), &times).unwrap()[0];
    assert_eq!(orbit.times[1..], times);
    let exact: Vec<_> = orbit.times.iter().flat_map(|t| [-t.sin(), t.cos()]).collect();
    assert_close(orbit.states.values(), &exact, 1e-8);
}

#[test]
fn the_last_row_is_at_the_duration() {
    assert_eq!(output_times(1.0, 0.4).unwrap(), [0.4, 0.8, 1.0]);
    assert_eq!(output_times(0.3, 0.1).unwrap(), [0.1, 0.2, 0.3]);
    assert_eq!(output_times(2.1, 0.3).unwrap().len(), 7);
    assert_eq!(output_times(0.0, 0.1).unwrap(), [0.0; 0]);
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
            &[slope(&steps.map(|count| 1.0 / count as f64), &errors)],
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

#[test]
fn every_system_has_the_field_of_its_energy() {
    for &system in System::all() {
        let (states, dim) = (system.sample(5, &mut Stream::States.rng(3)), system.dim());
        let mut gradients = system.evaluate(&states).fields;
        gradients.rows_mut().for_each(shnn::dynamics::field_to_gradient);
        for index in 0..dim {
            let [above, below] = [1e-6, -1e-6].map(|shift| {
                let mut moved = states.clone();
                moved.rows_mut().for_each(|state| state[index] += shift);
                system.evaluate(&moved).energies
            });
            let differences: Vec<_> =
                above.iter().zip(below).map(|(above, below)| (above - below) / 2e-6).collect();
            assert_close(&gradients.column(index).collect::<Vec<_>>(), &differences, 1e-7);
        }
    }
}

#[test]
fn the_further_systems_have_their_stated_energies() {
    let energy = |system: System, state: &[f64]| system.evaluate(&States::single(state)).energies;
    assert_close(&energy(System::HenonHeiles, &[1.0, 0.0, 2.0, 3.0]), &[7.0 + 12.0 - 9.0], 1e-14);
    assert_close(&energy(System::Fput, &[[0.5; 6], [2.0; 6]].concat()), &[0.75 + 2.0 * (2.0 + 4.0)], 1e-14);
}

#[test]
fn kepler_samples_have_the_stated_orbits_and_leave_out_the_sun() {
    let (states, region) = (System::Kepler.sample(500, &mut Stream::States.rng(0)), System::Kepler.region());
    for (y, energy) in states.rows().zip(System::Kepler.evaluate(&states).energies) {
        let momentum = y[2] * y[1] - y[3] * y[0];
        assert!((0.8..=1.2).contains(&(-0.5 / energy)) && 1.0 + 2.0 * energy * momentum * momentum <= 0.25);
    }
    assert!(states.rows().filter(|state| region.contains(state)).count() >= 495);
    assert!(!region.contains(&[0.0; 4]));
}
