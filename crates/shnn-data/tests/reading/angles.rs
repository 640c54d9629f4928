use crate::common::*;
use shnn_data::{DataError, Observations, ObservedPairs, Pairs, Reader, Roles, TimedPairs};
use shnn_dynamics::{Integrator, States, System, wrap_angle};
use std::f64::consts::PI;

fn pendulum_pairs(h: f64, reach: [f64; 2]) -> Pairs {
    let starts = States::new(2, (1..=600).map(|index| reach[index % 2] * scatter(index)).collect());
    Pairs { h, ends: Integrator::new(&System::Pendulum, 1e-12).flow(&starts, h).unwrap(), starts }
}

fn with_angles(pairs: &Pairs, written: fn(f64) -> f64) -> Pairs {
    let mut pairs = pairs.clone();
    pairs.starts.rows_mut().chain(pairs.ends.rows_mut()).for_each(|state| state[1] = written(state[1]));
    pairs
}

fn table_of(header: &str, Pairs { h, starts, ends }: &Pairs) -> String {
    let rows =
        starts.rows().zip(ends.rows()).map(|(a, b)| format!("\n{h},{},{},{},{}", a[0], a[1], b[0], b[1]));
    header.to_owned() + &rows.collect::<String>()
}

fn read_any(table: &str, roles: &Roles, angles: &[String]) -> Result<Observations, DataError> {
    let mut reader = Reader::default();
    reader.add(table.as_bytes(), roles, None)?;
    reader.finish(angles)
}

#[track_caller]
fn assert_on_the_flow(TimedPairs { h, starts, ends }: &TimedPairs) {
    assert_close(
        ends.values(),
        Integrator::new(&System::Pendulum, 1e-12).flow(starts, h[0]).unwrap().values(),
        1e-8,
    );
}

#[test]
fn pairs_are_converted_and_unwrapped_from_memory_and_from_tables() {
    let named = ["q".to_owned()];
    for (h, reach, written, names, angles) in [
        (0.3, [PI, 3.0], (|q| wrap_angle(q, 0.0)) as fn(f64) -> f64, &[][..], &[0][..]),
        (0.3, [PI, 3.0], |q| wrap_angle(q, PI).to_degrees(), &[], &[0]),
        (0.3, [2.0, 1.5], f64::to_degrees, &named, &[0]),
        (0.004, [2.0, 1.5], f64::to_degrees, &named, &[0]),
        (0.3, [60.0, 3.0], |q| q, &named, &[0]),
        (1.5, [60.0, 4.0], |q| q, &named, &[0]),
        (0.3, [PI, 1.0], |q| q, &[], &[]),
    ] {
        let pairs = with_angles(&pendulum_pairs(h, reach), written);
        let table = read_any(&table_of("h,p,q,p_next,q_next", &pairs), &Roles::default(), names).unwrap();
        let observed = ObservedPairs::new(pairs, names).unwrap();
        assert!(matches!(table, Observations::Pairs(same) if same == observed));
        assert_eq!(observed.angles, angles);
        assert_on_the_flow(&observed.pairs);
    }
    let small = with_angles(&pendulum_pairs(0.1, [0.03, 0.03]), f64::to_degrees);
    let table = table_of("h,p,q (deg),p_next,q_next", &small);
    let Ok(Observations::Pairs(observed)) = read_any(&table, &Roles::default(), &[]) else {
        panic!("no pairs")
    };
    assert_on_the_flow(&observed.pairs);
}

#[test]
fn a_rotation_in_degrees_that_is_finely_sampled_is_converted() {
    let rows = orbits(&System::Pendulum, &[[2.3, 0.0], [-2.7, 0.5]], &ticks(0.004, 2000));
    let table =
        text("trial,t,p,q", &rows, |_, [trial, t, p, q]| format!("{trial},{t},{p},{}", q.to_degrees()));
    for names in [&[][..], &["q".to_owned()]] {
        assert_true_pairs(&read(&[table.as_bytes()], &Roles::default(), names).unwrap(), 0.2, 3000, 1e-8);
    }
}

#[test]
fn resolved_roles_read_another_table_in_the_same_way() {
    let table = |header: &str, start: [f64; 2]| {
        let rows = orbits(&System::Pendulum, &[start], &ticks(0.05, 200));
        text(header, &rows, |_, [_, t, p, q]| format!("{t},{p},{}", q.to_degrees()))
    };
    let chosen = Roles { between: Some("1:".parse().unwrap()), ..roles("", "theta", "w") };
    let first = read_any(&table("t (s),w,theta", [0.0, 2.0]), &chosen, &["theta".into()]).unwrap();
    let stored: Roles = serde_json::from_str(&serde_json::to_string(first.roles()).unwrap()).unwrap();

    // By itself, so small a swing would pass for radians.
    let second = read(&[table("t (s),w,theta", [0.0, 0.04]).as_bytes()], &stored, &[]).unwrap();
    assert_eq!((second.angles(), second.states().len()), (&[0][..], 200));
    assert_true_pairs(&second, 0.05, 190, 1e-8);
    assert!(matches!(
        read_any(&table("t (ms),w,theta", [0.0, 1.0]), &stored, &[]),
        Err(DataError::OtherUnit { .. })
    ));
}
