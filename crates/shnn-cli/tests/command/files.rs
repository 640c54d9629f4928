//! Nothing of the user's is lost.

use crate::shell::Shell;

const ENDLESS: &str =
    "train pendulum --solver adamw --device cpu --width 16 --samples 200 --epochs 100000000";

#[test]
fn a_failed_run_leaves_the_old_file_and_no_other() {
    let shell = Shell::with_model();
    let before = shell.read("m.safetensors");
    assert!(shell.run(&format!("{ENDLESS} --learning-rate 1e6 -o m.safetensors"), 1).1.contains("diverged"));
    assert_eq!((shell.read("m.safetensors"), shell.path("").read_dir().unwrap().count()), (before, 1));
}

#[test]
fn an_unwritable_output_is_noticed_before_training() {
    let shell = Shell::new();
    for output in ["missing/m.safetensors", "."] {
        assert!(shell.run(&format!("{ENDLESS} -o {output}"), 2).1.contains("cannot be written"));
    }
}

#[test]
fn the_default_output_overwrites_nothing_and_a_seed_repeats_exactly() {
    let shell = Shell::new();
    shell.write("spring.safetensors", "precious");
    for line in ["train spring", "train spring", "train spring --seed 1"] {
        shell.ok(line);
    }
    assert_eq!(shell.text("spring.safetensors"), "precious");
    assert_eq!(shell.read("spring-2.safetensors"), shell.read("spring-3.safetensors"));
    assert_ne!(shell.read("spring-2.safetensors"), shell.read("spring-4.safetensors"));
}

#[cfg(target_os = "linux")]
#[test]
fn ctrl_c_saves_the_best_weights_and_resume_goes_on_from_them() {
    use std::process::{Command, Stdio};
    let shell = Shell::new();
    let child = shell
        .command(&format!("{ENDLESS} -o m.safetensors --json"))
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let catches_interrupts = || {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        u64::from_str_radix(status.lines().find_map(|line| line.strip_prefix("SigCgt:")).unwrap().trim(), 16)
            .unwrap()
            & 2
            != 0
    };
    assert!((0..6000).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(10));
        catches_interrupts()
    }));
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(
        output.status.code() == Some(130)
            && String::from_utf8_lossy(&output.stderr).contains("--resume m.safetensors")
    );

    let stopped: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let loss = |epochs: usize| {
        shell.json(&format!("train --resume m.safetensors --epochs {epochs}"))["test_loss"].as_f64().unwrap()
    };
    assert!((loss(0) / stopped["test_loss"].as_f64().unwrap() - 1.0).abs() < 1e-2);
    assert!(loss(2000) < loss(0));
}
