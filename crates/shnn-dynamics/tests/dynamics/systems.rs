use crate::common::assert_close;
use shnn_dynamics::{Hamiltonian, States, Stream, System};

#[test]
fn every_system_has_the_field_of_its_energy() {
    for &system in System::all() {
        let (states, dim) = (system.sample(5, &mut Stream::States.rng(3)), system.dim());
        let mut gradients = system.evaluate(&states).fields;
        gradients.rows_mut().for_each(shnn_dynamics::field_to_gradient);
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
