//! The model's equations and its file.

use crate::common::assert_near;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use shnn_dynamics::{Hamiltonian, States, Stream, System, VectorField};
use shnn_mechanics::{Forced, Forces, Friction, Gain, Mechanics, Signal};

fn double_pendulum() -> Value {
    json!({
        "basis": {"centre": [0, 0], "scale": [1, 1], "functions": [
            {"real": []},
            {"real": [{"wave": [0, 1]}, {"wave": [1, -1]}]},
            {"real": [{"wave": [0, 1]}]},
            {"real": [{"wave": [1, 1]}]},
        ]},
        "mass": [
            {"row": 0, "column": 0, "function": 0, "weight": 2},
            {"row": 1, "column": 1, "function": 0, "weight": 1},
            {"row": 1, "column": 0, "function": 1, "weight": 1},
        ],
        "potential": [{"function": 2, "weight": -2}, {"function": 3, "weight": -1}],
        "forces": {"friction": [{"on": 0, "viscous": 0.1, "quadratic": 0, "dry": 0, "smoothing": 0}]},
    })
}

#[test]
fn the_textbook_terms_give_the_double_pendulum() {
    let model: Mechanics = serde_json::from_value(double_pendulum()).unwrap();
    let states = System::DoublePendulum.sample(100, &mut Stream::States.rng(0));
    let (own, truth) = (model.evaluate(&states), System::DoublePendulum.evaluate(&states));
    let values = |evaluation: shnn_dynamics::Evaluation| {
        [&evaluation.energies[..], evaluation.fields.values()].concat()
    };
    values(own).iter().zip(values(truth)).for_each(|(own, truth)| assert!((own - truth).abs() < 1e-12));
}

#[test]
fn the_field_is_the_gradient_of_the_energy_for_every_kind_of_function() {
    let mut parts = double_pendulum();
    parts["basis"]["centre"] = json!([0.3, -0.2]);
    parts["basis"]["scale"] = json!([2, 0.7]);
    let more = [
        json!({"imaginary": [{"power": [0, 3]}, {"wave": [1, -2]}]}),
        json!({"real": [{"power": [0, 1]}, {"power": [1, 2]}]}),
        json!({"radial": -1}),
        json!({"unit": {"direction": [0.4, -1.1], "offset": 0.2}}),
    ];
    for (function, index) in more.into_iter().zip(4..) {
        parts["basis"]["functions"].as_array_mut().unwrap().push(function);
        parts["potential"].as_array_mut().unwrap().push(json!({"function": index, "weight": 0.5}));
        let term = json!({"row": 1, "column": index % 2, "function": index, "weight": 0.03});
        parts["mass"].as_array_mut().unwrap().push(term);
    }
    let (model, state): (Mechanics, _) = (serde_json::from_value(parts).unwrap(), [0.7, -1.2, 0.9, 0.4]);
    let mut gradient = model.evaluate(&States::single(&state)).fields.values().to_vec();
    shnn_dynamics::field_to_gradient(&mut gradient);
    for (index, slope) in gradient.into_iter().enumerate() {
        let energy = |step: f64| {
            let mut moved = state;
            moved[index] += step;
            model.evaluate(&States::single(&moved)).energies[0]
        };
        assert_near(slope, (energy(1e-5) - energy(-1e-5)) / 2e-5, 1e-7);
    }
}

#[test]
fn a_model_survives_its_file_and_a_damaged_one_is_refused() {
    let model: Mechanics = serde_json::from_value(double_pendulum()).unwrap();
    assert_eq!(serde_json::from_str::<Mechanics>(&serde_json::to_string(&model).unwrap()).unwrap(), model);
    for (place, value, told) in [
        ("/basis/centre", json!([]), "degrees of freedom"),
        ("/basis/scale/1", json!(0), "scale"),
        ("/basis/functions/2/real/0/wave", json!([2, 1]), "out of range"),
        ("/basis/functions/2/real/0/wave", json!([0, 100]), "out of range"),
        ("/basis/functions/2", json!({"unit": {"direction": [1], "offset": 0}}), "out of range"),
        ("/mass/2/function", json!(4), "refers to nothing"),
        ("/mass/2/row", json!(2), "refers to nothing"),
        ("/mass/1/column", json!(0), "no mass"),
        ("/forces/friction/0/viscous", json!(-0.1), "friction"),
        ("/forces/friction/0/dry", json!(0.1), "friction"),
        ("/forces/friction/0/on", json!(2), "friction"),
    ] {
        let mut parts = double_pendulum();
        *parts.pointer_mut(place).unwrap() = value;
        let error = serde_json::from_value::<Mechanics>(parts).unwrap_err().to_string();
        assert!(error.contains(told), "{place}: {error}");
    }
}

#[test]
fn a_drive_is_interpolated_to_order_eight() {
    let error = |step: f64| {
        let times: Vec<_> = (0..40).map(|row| (f64::from(row) + 0.2 * f64::from(row % 3)) * step).collect();
        let values = States::new(1, times.iter().map(|time| time.exp()).collect());
        let time = 20.9 * step;
        (Signal::new(&times, &values).at(time)[0] / time.exp() - 1.0).abs()
    };
    assert_near((error(0.2) / error(0.1)).log2(), 8.0, 0.03);
}

#[test]
fn a_drive_holds_still_beyond_its_samples_and_may_repeat_a_time() {
    let (times, values) = ([0.0, 1.0, 1.0, 2.0, 2.0], States::new(1, vec![3.0, 4.0, 4.0, 5.0, 5.0]));
    let signal = Signal::new(&times, &values);
    assert_eq!([-9.0, 0.5, 1.0, 1.5, 9.0].map(|time| signal.at(time)[0]), [3.0, 3.5, 4.0, 4.5, 5.0]);
}

#[test]
fn forces_add_to_any_hamiltonian() {
    let friction = Friction { on: 0, with: None, viscous: 0.1, quadratic: 0.2, dry: 0.3, smoothing: 1.5 };
    let forces = Forces { friction: vec![friction], drive: vec![Gain { on: 0, input: 0, weight: 2.0 }] };
    let (times, values) = ([0.0, 1.0], States::new(1, vec![0.0, 10.0]));
    let field = Forced::new(&System::Spring, &forces, Some(Signal::new(&times, &values)));
    let rates = field.field(&[0.25], &States::single(&[-2.0, 1.0]));
    assert_near(rates.values()[0], -1.0 + 5.0 + 0.2 + 0.8 + 0.3 * 2.0 / 2.5, 1e-14);
    assert_eq!(rates.values()[1], -2.0);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn valid_friction_never_feeds_energy_in(sizes in [0.0..1.0, 0.0..1.0, 0.01..1.0], factor in -2.0..2.0, other in -2.0..2.0) {
        let [quadratic, dry, smoothing]: [f64; 3] = sizes;
        let with = |viscous| {
            let friction = Friction { on: 0, with: Some((1, factor)), viscous, quadratic, dry, smoothing };
            Forces { friction: vec![friction], drive: Vec::new() }
        };
        let most_negative = (0..=300).rev().map(|step| with(-0.01 * f64::from(step))).find(|forces| forces.is_valid(2));
        let forces = most_negative.unwrap();
        for step in -400..=400 {
            let (velocities, mut force) = ([0.02 * f64::from(step), other], [0.0; 2]);
            forces.add_to(&mut force, &velocities, &[]);
            prop_assert!(force[0] * velocities[0] + force[1] * velocities[1] <= 1e-12);
        }
    }
}
