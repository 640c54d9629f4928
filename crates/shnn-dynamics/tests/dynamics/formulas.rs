use crate::common::{assert_close, seeded};
use proptest::prelude::*;
use shnn_dynamics::{Formula, Hamiltonian, Region, States, System, field_to_gradient};

fn energy(text: &str, state: &[f64]) -> f64 {
    text.parse::<Formula>().unwrap().evaluate(&States::single(state)).energies[0]
}

#[test]
fn formulas_of_the_built_in_systems_equal_them() {
    for (system, text) in [
        (System::Pendulum, "H = p²/2 + 1 − Cos(q)"),
        (System::Kepler, "(p_1**2 + p_2**2)/2 - 1/hypot(q_1, q_2)"),
        (
            System::DoublePendulum,
            "(p1^2 + 2*p2^2 - 2*p1*p2*cos(q1-q2)) / (2*(1 + sin(q1-q2)^2)) - 2*cos(q1) - cos(q2)",
        ),
    ] {
        let states = system.region().measuring_points(20);
        let (found, wanted) = (text.parse::<Formula>().unwrap().evaluate(&states), system.evaluate(&states));
        assert_close(&found.energies, &wanted.energies, 1e-13);
        assert_close(found.fields.values(), wanted.fields.values(), 1e-13);
    }
}

#[test]
fn operators_bind_as_in_mathematics() {
    for (text, value) in [
        ("-p^2", -4.0),
        ("p^q^2", 512.0),
        ("p^-1", 0.5),
        ("12/p/q", 2.0),
        ("1-p-q", -4.0),
        ("1e1*p--q", 23.0),
        ("(-p)^3", -8.0),
    ] {
        assert_close(&[energy(text, &[2.0, 3.0])], &[value], 1e-12);
    }
}

#[test]
fn a_fault_is_placed_and_limits_hold() {
    let deep = format!("{}p{}", "(".repeat(200), ")".repeat(200));
    for (text, position, problem) in [
        ("p² + 2q", 6, "operator is missing"),
        ("p*(q + 1", 8, "`)` is missing"),
        ("p + q)", 5, "closes no bracket"),
        ("0,5*p", 1, "decimals with a point"),
        ("p + sine(q)", 4, "no such function"),
        ("p + cos q", 8, "`(` is missing"),
        ("p + q2", 0, "needs a number"),
        ("p1 + q33", 5, "limit of 32"),
        ("1.2.3 + p", 0, "no finite number"),
        ("3", 0, "constant"),
        ("", 0, "must come here"),
        (&deep, 101, "limit of 100"),
        (&"p+".repeat(6000), 10_000, "limit of 10000"),
    ] {
        let error = text.parse::<Formula>().unwrap_err();
        assert!(error.position == position && error.problem.contains(problem), "{error}");
    }
}

#[test]
fn a_region_is_given_for_all_coordinates_for_each_or_by_name() {
    let sides =
        |text| Region::cube(2, 2.0).with_sides(text).map(|region| [region.lower, region.upper].concat());
    assert_eq!(sides("-1:3"), Ok(vec![-1.0, -1.0, 3.0, 3.0]));
    assert_eq!(sides("-1:1, 0:2*2"), Ok(vec![-1.0, 0.0, 1.0, 4.0]));
    assert_eq!(sides("q=0:pi"), Ok(vec![-2.0, 0.0, 2.0, std::f64::consts::PI]));
    assert!(
        ["1", "1:1", "0:1,0:1,0:1", "x=0:1", "0:q", "0:1/0"].into_iter().all(|text| sides(text).is_err())
    );
}

/// Formulas that are smooth and finite near the origin.
fn smooth() -> impl Strategy<Value = String> {
    const OF_ONE: [&str; 17] = [
        "sin(_)",
        "cos(_)",
        "tan(sin(_))",
        "asin(sin(_)/2)",
        "arccos(sin(_)/2)",
        "atan(_)",
        "sinh(sin(_))",
        "cosh(sin(_))",
        "tanh(_)",
        "exp(sin(_))",
        "ln(2+sin(_))",
        "log10(2+sin(_))",
        "sqrt(2+sin(_))",
        "abs(sin(_)-2)",
        "radians(_)",
        "sin(degrees(_)/50)",
        "-sin(_)^3",
    ];
    const OF_TWO: [&str; 7] = [
        "(_+#)",
        "(_-#)",
        "(_)*(#)",
        "(_)/(2+sin(#))",
        "(2+sin(_))^sin(#)",
        "atan2(_,2+sin(#))",
        "hypot(_,2+sin(#))",
    ];
    prop::sample::select(&["p", "q", "0.7"][..]).prop_map(String::from).prop_recursive(4, 16, 2, |inner| {
        let shape = prop::sample::select([&OF_ONE[..], &OF_TWO, &OF_TWO].concat());
        (shape, inner.clone(), inner).prop_map(|(shape, x, y)| shape.replace('_', &x).replace('#', &y))
    })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn derivatives_match_differences(text in smooth(), state in prop::array::uniform2(-1.0..1.0)) {
        let text = format!("p + {text}");
        let mut gradient = text.parse::<Formula>().unwrap().evaluate(&States::single(&state)).fields;
        field_to_gradient(gradient.values_mut());
        for index in 0..2 {
            let moved = |by: f64| energy(&text, &std::array::from_fn::<_, 2, _>(|at| state[at] + if at == index { by } else { 0.0 }));
            prop_assert!((gradient.values()[index] - (moved(1e-6) - moved(-1e-6)) / 2e-6).abs() < 1e-7);
        }
    }

    #[test]
    fn any_text_gives_a_formula_or_an_error_within_it(text in "([pq0-9e.+*/^(),²−π'= -]|sin|atan2|é){0,14}") {
        match text.parse::<Formula>() {
            Ok(formula) => prop_assert_eq!(formula.evaluate(&States::zeros(formula.dim(), 1)).energies.len(), 1),
            Err(error) => prop_assert!(error.position <= text.chars().count()),
        }
    }
}
