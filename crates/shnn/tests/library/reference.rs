use crate::common::{SYMPLECTIC, assert_close, reference};
use serde_json::{Value, from_slice, from_value};
use shnn::dynamics::Integrator;
use shnn::model::Precision;
use shnn::{Hamiltonian, Learned, Order, States, System};

fn numbers(value: &Value) -> Vec<f64> {
    value
        .as_array()
        .map_or_else(|| vec![value.as_f64().unwrap()], |items| items.iter().flat_map(numbers).collect())
}

#[test]
fn systems_and_their_flows_match_mpmath() {
    let flows: Value = from_slice(&reference("flows.json")).unwrap();
    for system in [System::Spring, System::Pendulum, System::DoublePendulum] {
        for case in flows[system.to_string()].as_array().unwrap() {
            let start = States::single(&numbers(&case["y0"]));
            let values = system.evaluate(&start);
            assert_close(&values.energies, &numbers(&case["H"]), 1e-11);
            assert_close(values.fields.values(), &numbers(&case["field"]), 1e-11);
            let pairs =
                shnn::Pairs::simulate(&system, &system.region(), start.clone(), case["h"].as_f64().unwrap())
                    .unwrap();
            assert_close(pairs.ends.values(), &numbers(&case["y1"]), 1e-11);
            assert_close(
                Integrator::new(&system, 1e-13).flow(&start, pairs.h).unwrap().values(),
                &numbers(&case["y1"]),
                1e-11,
            );
        }
    }
}

#[test]
fn losses_gradients_and_adamw_match_pytorch_in_both_precisions() {
    for precision in [Precision::F64, Precision::F32] {
        let checks = pollster::block_on(shnn::parity::against_pytorch(None, precision)).unwrap();
        assert_eq!(checks.len(), 14);
        assert!(checks.iter().all(|check| check.passes()), "{precision:?}: {checks:#?}");
    }
}

#[test]
fn corrections_match_at_orders_1_to_10() {
    let expected: Value = from_slice(&reference("corrections.json")).unwrap();
    let points: States = from_value(expected["points"].clone()).unwrap();
    for scheme in SYMPLECTIC {
        let learned = Learned::from_bytes(&reference(&format!("net-{scheme}.safetensors"))).unwrap();
        for order in 1..=10 {
            let found = learned.hamiltonian(Order::Number(order)).unwrap().evaluate(&points);
            let expected = &expected[scheme.to_string()][order.to_string()];
            assert_close(&found.energies, &numbers(&expected["H"]), 1e-10);
            assert_close(found.fields.values(), &numbers(&expected["field"]), 1e-10);
        }
    }
}
