//! Formulas and recordings, from the flags to the model.

use crate::shell::{Shell, outside, table};
use std::f64::consts::PI;

/// The time in which the model, released at rest from `q`, swings back to it.
fn period(shell: &Shell, q: f64, duration: f64) -> f64 {
    let rows =
        table(&shell.ok(&format!("rollout m.safetensors --from 0,{q} --duration {duration} --dt 0.002"))).1;
    let sign = rows[1][1].signum();
    let back = rows
        .windows(2)
        .skip(1)
        .find(|pair| sign * pair[0][1] < 0.0 && sign * pair[1][1] >= 0.0)
        .expect("a whole period");
    back[0][0] + (back[1][0] - back[0][0]) * back[0][1] / (back[0][1] - back[1][1])
}

#[test]
fn a_formula_works_wherever_a_system_does() {
    let shell = Shell::new();
    let well = "--hamiltonian p^2/2+q^4/4-q^2/2 --region -2:2 --h 0.2";
    let error = shell.json(&format!("train {well} -o m.safetensors"))["eps_h"].as_f64().unwrap();
    assert!(error < 1e-5);
    assert_eq!(shell.json("eval m.safetensors")["eps_h"].as_f64(), Some(error));
    shell.ok("plot m.safetensors --view error-map -o errors.svg");
    shell.ok("correct m.safetensors -o baked.safetensors");
    assert!(shell.json("eval baked.safetensors")["eps_h"].as_f64().unwrap() < 1e-5);
    assert!(
        shell.json("train --resume m.safetensors -o again.safetensors")["eps_h"].as_f64().unwrap() < 1e-5
    );
    assert_eq!(shell.ok(&format!("data {well} --samples 7")).lines().count(), 8);
}

#[test]
fn rollouts_from_a_table_of_starts_are_a_recording_that_trains() {
    let shell = Shell::with_model();
    shell.write(
        "starts.csv",
        (1..=9).fold("p,q\n".to_owned(), |text, step| text + &format!("0,{}\n", 0.3 * f64::from(step))),
    );
    let orbits = shell.ok("rollout m.safetensors --starts starts.csv --duration 14");
    let (header, rows) = table(&orbits);
    let alone = table(&shell.ok("rollout m.safetensors --from 0,0.6 --duration 14")).1;
    assert_eq!((header, rows.len()), ("t,p,q,H,trial", 9 * alone.len()));
    assert!((rows[2 * alone.len() - 1][2] - alone[alone.len() - 1][2]).abs() < 1e-7);
    shell.write("orbits.csv", orbits);
    let report = shell.json("train orbits.csv -o again.safetensors");
    assert!(
        report["test_loss"].as_f64().unwrap() < 1e-10 && report["data"]["rows"] == rows.len(),
        "{report}"
    );
}

#[test]
fn bad_formulas_and_columns_are_pointed_at() {
    let shell = Shell::new();
    shell.write("a.csv", "t,x,v\n0,1,2\n0.1,1,2\n0.2,0,1\n");
    for (line, expected) in [
        ("--hamiltonian p^2/2+k*q", "character 7 of the formula, this name is unknown"),
        ("--hamiltonian p^2+*q", "\n  p^2+*q\n      ^"),
        ("--hamiltonian p^2+ln(q)", "not finite at p ="),
        ("--hamiltonian p^2+q^2 --angles q", "not periodic in q"),
        ("--hamiltonian p^2+q^2 --region 2:-2", "LO below HI"),
        ("--hamiltonian p^2+q^40 --h 0.5", "smaller h or region"),
        ("pendulum --hamiltonian p+q", "cannot be used with"),
        ("pendulum --q x", "without columns"),
        ("a.csv", "Choose one of `t`, `x`, `v`, or a number from 1 to 3 (--q)"),
        ("a.csv --q y", "no column `y`"),
        ("a.csv --q x --p 2", "chosen twice"),
        ("a.csv --q ln(x) --p v", "line 4"),
        ("a.csv --q x --p v --angles v", "none of the positions"),
        ("a.csv --q x --p v --h 0.01", "rows are 0.1 apart"),
        ("a.csv --q x --p v", "Give at least 10"),
    ] {
        let (_, message) = shell.run(&format!("train {line}"), 2);
        assert!(message.contains(expected), "{line}: {message}");
    }
}

#[test]
fn the_example_video_gives_the_periods_of_its_pendulum_and_shows_its_friction() {
    let shell = Shell::new();
    shell.write("swing.csv", include_bytes!("../../../../examples/swing.csv"));
    let (_, messages) = shell.run("train swing.csv --q atan2(x,-y) -o m.safetensors", 0);
    assert!(
        ["rows used", "constant mass", "friction"].iter().all(|part| messages.contains(part)),
        "{messages}"
    );
    for amplitude in [0.8f64, 1.2, 1.6, 2.0] {
        // By the arithmetic-geometric mean.
        let (mean, _) =
            (0..8).fold((1.0, (0.5 * amplitude).cos()), |(a, b), _| (0.5 * (a + b), f64::sqrt(a * b)));
        let exact = 2.0 * PI * (0.5f64 / 9.81).sqrt() / mean;
        assert!((period(&shell, amplitude, 2.5) / exact - 1.0).abs() < 5e-3, "at {amplitude}");
    }
    assert!(shell.run("rollout m.safetensors --from 0,0 --duration 1", 2).1.contains("outside the region"));
    shell.ok("plot m.safetensors --view misfit -o misfit.svg");
    assert!(shell.text("misfit.svg").contains("Energy of the measured snapshots"));
}

#[test]
fn a_measured_pendulum_gives_its_periods() {
    let Some(recording) = outside("multiarm_single_100hz.csv") else { return };
    let shell = Shell::new();
    shell.write("lab.csv", recording);
    for (columns, tolerance) in [("--t t --q theta --p omega", 2e-3), ("--t t --q theta", 5e-3)] {
        shell.ok(&format!("train lab.csv {columns} -o m.safetensors"));
        for (amplitude, measured) in
            [(1.558, 0.9240), (1.096, 0.8485), (0.808, 0.8184), (0.598, 0.8029), (0.420, 0.7936)]
        {
            let found = period(&shell, PI + amplitude, 1.2);
            assert!((found / measured - 1.0).abs() < tolerance, "{columns}: {found} at {amplitude}");
        }
    }
}

#[test]
fn a_formula_is_resumed_in_its_own_region_however_it_is_spelled() {
    let shell = Shell::new();
    shell.ok("train --hamiltonian p^2/2+q^4/4 --region p=-1:1,q=-0.5:3 --h 0.05 -o m.safetensors");
    shell.ok("train --hamiltonian 0.25*q**4+(p*p)/2 --resume m.safetensors -o again.safetensors");
    let region = |name| shnn::Model::from_bytes(&shell.read(name)).unwrap().details.region;
    assert_eq!(region("again.safetensors"), region("m.safetensors"));
    assert!(
        shell.run("train --hamiltonian p^2/2+q^4/5 --resume m.safetensors", 2).1.contains("another system")
    );
}

#[test]
fn held_out_tables_are_read_as_the_training_table_was() {
    let shell = Shell::new();
    let swings = |stiffness: f64, amplitudes: &[f64]| {
        let row = |amplitude: f64, t: f64| {
            let (sin, cos) = (stiffness.sqrt() * t).sin_cos();
            format!("{t},{},{}\n", amplitude * cos, -amplitude * stiffness.sqrt() * sin)
        };
        let rows = amplitudes
            .iter()
            .flat_map(|&amplitude| (0..300).map(move |tick| row(amplitude, 0.05 * f64::from(tick))));
        format!("clock,x,v\n{}", rows.collect::<String>())
    };
    shell.write("a.csv", swings(4.0, &[0.6, 0.8, 1.0, 1.2, 1.4]));
    shell.write("same.csv", swings(4.0, &[0.9]));
    shell.write("stiffer.csv", swings(4.2, &[0.9]));
    let error = |line: &str| shell.json(line)["prediction_error"].as_f64().unwrap();
    assert!(error("train a.csv --t clock --q x --p v --test stiffer.csv -o m.safetensors") > 0.2);
    assert!(
        error("eval m.safetensors --data same.csv") < 1e-3
            && error("eval m.safetensors --data stiffer.csv") > 0.2
    );
}

#[test]
fn an_orbit_of_data_far_from_the_origin_ends() {
    let shell = Shell::new();
    let rows = table(&shell.ok("data spring --h 0.3")).1;
    let line = |row: &Vec<f64>| format!("0.3,{},{},{},{}\n", row[1], 1e12 + row[2], row[3], 1e12 + row[4]);
    shell.write("far.csv", format!("h,p,q,p_next,q_next\n{}", rows.iter().map(line).collect::<String>()));
    shell.ok("train far.csv -o m.safetensors");
    // Doubles near 1e12 are 1e-4 apart, so no step meets the tolerance.
    let message = shell.run("rollout m.safetensors --from 0,1000000000001 --duration 3", 1).1;
    assert!(message.contains("given up"), "{message}");
}
