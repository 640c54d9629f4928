use crate::shell::{Shell, outside};

/// Swings of a spring of angular frequency 2, at 25 rows a second: the trial, p and q.
fn swings() -> String {
    let row = |index: i32| {
        let (size, phase) = (1.0 + 0.2 * f64::from(index / 200), 0.08 * f64::from(index % 200));
        format!("{},{},{}\n", index / 200, -2.0 * size * phase.sin(), size * phase.cos())
    };
    (0..800).map(row).collect()
}

/// Where `m.safetensors` takes the spring in a quarter of a period.
fn quarter_period(shell: &Shell) -> Vec<f64> {
    let rollout = shell.ok("rollout m.safetensors --from 0,1.3 --duration 0.785398163");
    crate::shell::table(&rollout).1.pop().unwrap()[1..3].into()
}

#[test]
fn a_table_without_times_trains_from_standard_input_at_its_rate() {
    let shell = Shell::new();
    shell.write("a.csv", swings());
    let mut command = shell.command("train - --trial 1 --p 2 --q 3 --rate 25 --between :6 -o m.safetensors");
    let output = command.stdin(std::fs::File::open(shell.path("a.csv")).unwrap()).output().unwrap();
    let messages = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && messages.contains("196 outside the chosen times"), "{messages}");
    let end = quarter_period(&shell);
    assert!((end[0] + 2.6).abs() < 1e-4 && end[1].abs() < 1e-4, "{end:?}");
}

#[test]
fn a_workbook_trains() {
    let shell = Shell::new();
    shell.write("a.xlsx", include_bytes!("../../../shnn-data/tests/packed/two-sheets.xlsx"));
    let (_, messages) = shell.run("train a.xlsx --h 0.05 -o m.safetensors", 0);
    assert!(messages.contains("of 80 rows used") && messages.contains("is in degrees"), "{messages}");
}

#[test]
fn a_message_ends_in_the_flag_that_it_concerns() {
    let shell = Shell::new();
    shell.write("a.csv", swings());
    for (flags, expected) in [
        ("--q 3", "give the rate (--t or --rate)"),
        ("--q 3 --rate -1", "(--rate)"),
        ("--q 3 --rate 25 --between 40:", "run from 0 to 31.96 (--between)"),
        ("--q 3 --rate 25 --between 2:1", "the earlier first"),
        ("--q 3 --p 4 --rate 25", "(--p)"),
        ("--q 3 --rate 25 --angles x", "(--angles)"),
    ] {
        let (_, message) = shell.run(&format!("train a.csv {flags}"), 2);
        assert!(message.contains(expected), "{flags}: {message}");
    }
}

#[test]
fn the_files_of_laboratories_need_only_their_columns() {
    for (name, flags, rows) in [
        ("coarse_encoder.txt", "--q angle", 26874),
        ("coupled_pendulums.txt", "--t 1 --q 2 --q 3", 4237),
        ("mercury.txt", "--t JDTDB --q X --q Y --p VX --p VY", 89),
        ("rotor_runs.csv", "--q 2", 3175),
        ("serial_log.txt", "--t Timestamp --q angle", 7625),
        ("wheel_braked.csv", "--t 1 --q 4", 241),
    ] {
        let Some(bytes) = outside(&format!("lab/{name}")) else { return };
        let shell = Shell::new();
        shell.write(name, bytes);
        let (_, messages) = shell.run(&format!("train {name} {flags} --solver direct"), 0);
        assert!(messages.contains(&format!(" of {rows} rows used")), "{name}: {messages}");
    }
}
