use crate::shell::{Shell, table};
use shnn::analysis::EnergyError;

#[test]
fn train_and_eval_report_the_same_model() {
    let shell = Shell::new();
    let (trained, measured) =
        (shell.json("train pendulum --h 0.4 -o m.safetensors"), shell.json("eval m.safetensors"));
    assert!(trained["eps_h"].as_f64().unwrap() <= 5.3e-7 && trained["seconds"].as_f64().unwrap() > 0.0);
    assert_eq!(
        (&trained["solver"], &trained["device"], &trained["epochs"]),
        (&"direct".into(), &"cpu".into(), &1.into())
    );
    for key in ["train_loss", "test_loss", "order", "eps_h"] {
        assert!(
            (trained[key].as_f64().unwrap() / measured[key].as_f64().unwrap() - 1.0).abs() < 1e-3,
            "{key}"
        );
    }
    assert_eq!(measured["rollouts"]["orbits"], 50);
    assert!(measured["rollouts"]["error"].as_f64().unwrap() < 1e-8);
    assert!(shell.ok("eval m.safetensors --order raw").contains("the modified Hamiltonian"));
}

#[test]
fn a_table_of_pairs_trains_a_model_with_the_true_field() {
    let shell = Shell::new();
    shell.ok("data pendulum --h 0.3 --samples 1500 -o pairs.csv");
    assert!(shell.text("pairs.csv").starts_with("h,p,q,p_next,q_next\n0.3,"));
    assert!(shell.json("train pairs.csv --angles q")["eps_h"].is_null());
    shell.write("points.csv", "q,p\n1,-0.5\n,3\n0,50\n");
    let (out, messages) = shell.run("energy pairs.safetensors --at points.csv", 0);
    let (header, rows) = table(&out);
    assert_eq!((header, &rows[0][..2]), ("p,q,H,dp,dq", &[-0.5, 1.0][..]));
    assert!((rows[0][3] + 1f64.sin()).abs() < 1e-6 && (rows[0][4] + 0.5).abs() < 1e-6);
    assert!(
        messages.contains("skipped 1 row") && messages.contains("1 of 2 points lie outside"),
        "{messages}"
    );
}

#[test]
fn rollouts_have_the_rows_that_were_asked_for() {
    let shell = Shell::with_model();
    let times = |flags: &str| {
        let out = shell.ok(&format!("rollout m.safetensors --from -1,0.5 --duration 1 {flags}"));
        let (header, rows) = table(&out);
        assert_eq!((header, &rows[0][..3]), ("t,p,q,H", &[0.0, -1.0, 0.5][..]));
        assert!(rows.iter().all(|row| (row[3] - (1.5 - 0.5f64.cos())).abs() < 1e-6));
        rows.iter().map(|row| row[0]).collect::<Vec<_>>()
    };
    assert_eq!((times("--dt 0.75"), times("--discrete")), (vec![0.0, 0.75, 1.0], vec![0.0, 0.4, 0.8]));
}

#[test]
fn a_rollout_that_leaves_the_data_stops_and_says_so() {
    let shell = Shell::with_model();
    for flags in ["--dt 0.1", "--discrete"] {
        let (out, messages) =
            shell.run(&format!("rollout m.safetensors --from 3,3 --duration 10 {flags}"), 0);
        assert!(
            messages.contains("left the region")
                && table(&out).1.iter().all(|row| row[0] < 1.0 && row[1] < 3.1417)
        );
    }
}

#[test]
fn a_baked_model_is_the_true_hamiltonian_without_our_code() {
    let shell = Shell::with_model();
    shell.ok("correct m.safetensors -o baked.safetensors");
    let bytes = shell.read("baked.safetensors");
    assert!(String::from_utf8_lossy(&bytes).contains(r#"\"scheme\":\"exact\""#));
    let file = safetensors::SafeTensors::deserialize(&bytes).unwrap();
    let tensor = |name| {
        file.tensor(name)
            .unwrap()
            .data()
            .as_chunks()
            .0
            .iter()
            .map(|x| f64::from_le_bytes(*x))
            .collect::<Vec<_>>()
    };
    let (weights, biases, output) =
        (tensor("layers.0.weight"), tensor("layers.0.bias"), tensor("output.weight"));
    let points =
        (0..400).map(|index| (-2.2 + 0.23 * f64::from(index % 20), -2.2 + 0.23 * f64::from(index / 20)));
    let (learned, truth): (Vec<f64>, Vec<f64>) = points
        .map(|(p, q)| {
            let units = weights
                .chunks(3)
                .zip(&biases)
                .map(|(w, b)| (w[0] * p + w[1] * q.sin() + w[2] * q.cos() + b).tanh());
            (units.zip(&output).map(|(a, w)| a * w).sum::<f64>(), p * p / 2.0 + 1.0 - q.cos())
        })
        .unzip();
    assert!(EnergyError::between(&learned, &truth).mean <= 2e-6);
}

#[test]
fn every_view_is_drawn_in_one_and_two_degrees_of_freedom() {
    let shell = Shell::with_model();
    shell.ok("train henon-heiles --width 120 --solver direct -o h.safetensors");
    for view in ["phase-portrait", "level-sets", "trajectories", "error-map", "loss", "energy"] {
        for model in ["m.safetensors", "h.safetensors --axes q1,q2 --order 4"] {
            shell.ok(&format!("plot {model} --view {view} -o figure.svg"));
            let svg = shell.text("figure.svg");
            assert!(
                svg.contains("@font-face")
                    && svg.matches("<text").count() > 6
                    && svg.matches("<polyline").count() > 8,
                "{view}"
            );
        }
    }
}

#[test]
fn a_png_has_its_text_without_any_installed_font() {
    let shell = Shell::with_model();
    shell.ok("plot m.safetensors -o figure.png");
    let image = resvg::tiny_skia::Pixmap::decode_png(&shell.read("figure.png")).unwrap();
    // Only the label of the horizontal axis is this low.
    let bottom = &image.pixels()[(image.width() * (image.height() - 45)) as usize..];
    assert!(bottom.iter().filter(|pixel| pixel.red() < 100).count() > 200);
}

#[test]
fn devices_lists_the_cpu_and_never_gives_auto_a_software_adapter() {
    let list = Shell::new().json("devices");
    let devices = list["devices"].as_array().unwrap();
    assert_eq!(devices[0]["device"], "cpu");
    assert!(devices.iter().any(|entry| entry["device"] == list["auto"]
        && entry["available"] == true
        && entry["software"] == false));
}
