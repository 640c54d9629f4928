use crate::shell::{Shell, outside, table};
use serde_json::{Value, from_slice, from_value};

const FACTS: &str = "--scheme midpoint --h 0.1 --activation tanh --inputs";

fn with_checkpoints() -> Shell {
    let shell = Shell::new();
    for entry in
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../shnn-import/tests/checkpoints")).unwrap()
    {
        let path = entry.unwrap().path();
        std::fs::copy(&path, shell.path(path.file_name().unwrap().to_str().unwrap())).unwrap();
    }
    shell
}

fn rows(value: &Value) -> Vec<Vec<f64>> {
    from_value(value.clone()).unwrap()
}

/// H and the field of `m.safetensors`, uncorrected.
fn assert_values(shell: &Shell, header: &str, points: &[Vec<f64>], energies: &Value, fields: &[Vec<f64>]) {
    let lines =
        points.iter().map(|point| point.iter().map(f64::to_string).collect::<Vec<_>>().join(",") + "\n");
    shell.write("at.csv", format!("{header}\n{}", lines.collect::<String>()));
    let found = table(&shell.ok("energy m.safetensors --at at.csv --order raw")).1;
    assert_eq!(found.len(), points.len());
    for (index, row) in found.iter().enumerate() {
        let wanted = [&[energies[index].as_f64().unwrap()], &fields[index][..]].concat();
        let found = &row[points[0].len()..];
        assert!(found.iter().zip(&wanted).all(|(a, b)| (a - b).abs() < 1e-5), "{found:?} {wanted:?}");
    }
}

#[test]
fn an_imported_model_gives_the_values_of_pytorch() {
    let shell = with_checkpoints();
    let expected: Value = from_slice(&shell.read("expected.json")).unwrap();
    for (line, header, [p, q]) in [
        (format!("plain.safetensors {FACTS} qp"), "q1,q2,p1,p2", [2, 0]),
        (format!("wrapped.pt {FACTS} pq --region -3:3"), "p1,p2,q1,q2", [0, 2]),
        ("reference.tar".into(), "p1,p2,q1,q2", [0, 2]),
    ] {
        shell.ok(&format!("import {line} -o m.safetensors"));
        let fields: Vec<_> =
            rows(&expected["gradients"]).iter().map(|g| vec![-g[q], -g[q + 1], g[p], g[p + 1]]).collect();
        assert_values(&shell, header, &rows(&expected["inputs"]), &expected["H"], &fields);
    }
    assert!(!shell.path("was-run").exists());
    assert!(
        shell
            .ok("import reference.tar -o m.safetensors")
            .contains("double-pendulum, h = 0.25, symplectic-euler")
    );
}

#[test]
fn what_cannot_be_imported_is_refused_by_name() {
    let shell = with_checkpoints();
    for (line, expected) in [
        ("plain.pt".into(), "(--scheme, --h, --activation, --inputs)"),
        ("plain.safetensors --h 0.1 --activation tanh".into(), "(--scheme, --inputs)"),
        (format!("plain.pt {} pq", FACTS.replace("0.1", "-1")), "h is -1"),
        ("reference.tar --h 0.5".into(), "records h as 0.25, but 0.5 was given. Leave that out (--h)"),
        (format!("whole-scaled.pt {FACTS} pq"), "save its state dict"),
        (format!("expected.json {FACTS} pq"), "no readable PyTorch checkpoint"),
    ] {
        let (_, message) = shell.run(&format!("import {line} -o m.safetensors"), 2);
        assert!(message.contains(expected) && !shell.path("m.safetensors").exists(), "{line}: {message}");
    }
    assert!(shell.run("eval plain.pt", 2).1.contains("shnn import"));
}

#[test]
fn a_checkpoint_of_the_reference_implementation_matches_it_and_can_be_corrected() {
    let Some(checkpoint) = outside("pendulum-h0.4-midpoint.tar") else { return };
    let expected: Value = from_slice(&outside("pendulum-h0.4-midpoint.expected.json").unwrap()).unwrap();
    let shell = Shell::new();
    shell.write("theirs.tar", checkpoint);
    shell.ok("import theirs.tar -o m.safetensors");
    assert_values(&shell, "p,q", &rows(&expected["points"]), &expected["H"], &rows(&expected["field"]));
    // The paper's equation 15, with the second derivative along the field as a difference.
    let energies = |order| table(&shell.ok(&format!("energy m.safetensors --at at.csv --order {order}"))).1;
    for (raw, corrected) in energies(2).iter().zip(energies(4)) {
        let moved = |by: f64| format!("{},{}\n", raw[0] + by * raw[3], raw[1] + by * raw[4]);
        shell.write("at.csv", format!("p,q\n{}{}", moved(1e-3), moved(-1e-3)));
        let curvature = (energies(2).iter().map(|row| row[2]).sum::<f64>() - 2.0 * raw[2]) / 1e-6;
        assert!((corrected[2] - raw[2] + 0.4 * 0.4 / 24.0 * curvature).abs() < 1e-6);
    }
}
