//! Nothing of the user's is lost.

use crate::shell::Shell;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

#[cfg(unix)]
fn signal(child: &Child, name: &str) {
    Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status().unwrap();
}

fn names(shell: &Shell) -> Vec<String> {
    let mut names: Vec<_> = shell
        .path("")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

const ENDLESS: &str = "train pendulum --solver adamw --device cpu --width 16 --samples 200 --learning-rate 1e-6 --epochs 100000000";

#[test]
fn a_failed_run_leaves_the_old_file_and_no_other() {
    let shell = Shell::with_model();
    let before = shell.read("m.safetensors");
    assert!(
        shell.run(&format!("{} -o m.safetensors", ENDLESS.replace("1e-6", "1e6")), 1).1.contains("diverged")
    );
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

#[cfg(unix)]
#[test]
fn ctrl_c_saves_the_best_weights_and_resume_goes_on_from_them() {
    let shell = Shell::new();
    let mut child = shell
        .command(&format!("{ENDLESS} -o m.safetensors --json"))
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut messages = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(messages.any(|line| line.starts_with("progress:") && line.contains("epoch")));
    signal(&child, "INT");
    assert!(messages.any(|line| line.contains("--resume m.safetensors")));
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(130));
    let stopped: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let loss = |epochs: usize| {
        shell.json(&format!("train --resume m.safetensors --epochs {epochs}"))["test_loss"].as_f64().unwrap()
    };
    assert!((loss(0) / stopped["test_loss"].as_f64().unwrap() - 1.0).abs() < 1e-2);
    assert!(loss(2000) < loss(0));
}

#[test]
fn runs_at_the_same_time_get_names_of_their_own() {
    let shell = Shell::new();
    let start =
        |seed| shell.command(&format!("train spring --seed {seed}")).stdout(Stdio::null()).spawn().unwrap();
    assert!([1, 2, 3].map(start).iter_mut().all(|child| child.wait().unwrap().success()));
    assert_eq!(names(&shell), ["spring-2.safetensors", "spring-3.safetensors", "spring.safetensors"]);
}

#[test]
fn a_seed_gives_the_same_file_on_any_number_of_threads() {
    let shell = Shell::new();
    for flags in [
        "--h 0.3",
        "--h 0.9 --scheme exact",
        "--solver lm --epochs 2",
        "--solver adamw --width 40 --epochs 5",
    ] {
        let model = |threads: &str| {
            let line = format!("train pendulum --device cpu {flags} -o m.safetensors");
            assert!(
                shell.command(&line).env("RAYON_NUM_THREADS", threads).output().unwrap().status.success()
            );
            shell.read("m.safetensors")
        };
        assert!(model("1") == model("3"), "{flags}");
    }
}

#[cfg(unix)]
#[test]
fn standard_output_as_the_output_is_added_to_and_holds_nothing_else() {
    let shell = Shell::new();
    shell.write("log", "earlier\n");
    let log = std::fs::File::options().append(true).open(shell.path("log")).unwrap();
    assert!(shell.command("data spring --samples 3 -o /dev/stdout").stdout(log).status().unwrap().success());
    assert!(shell.text("log").starts_with("earlier\nh,p,q,"));
    let output = shell.command("train spring -o /dev/stdout").output().unwrap();
    assert!(
        shnn::Model::from_bytes(&output.stdout).is_ok()
            && String::from_utf8_lossy(&output.stderr).contains("verdict")
    );
}

#[test]
fn messages_that_nobody_reads_do_not_end_the_work() {
    let (shell, (reader, writer)) = (Shell::new(), std::io::pipe().unwrap());
    drop(reader);
    assert!(
        shell
            .command("reproduce -o out --system spring --shard 1/10")
            .stderr(writer)
            .status()
            .unwrap()
            .success()
    );
}

#[cfg(unix)]
#[test]
fn a_signal_while_a_file_is_written_leaves_none() {
    let shell = Shell::new();
    let mut child = shell.command("data spring --h 0.001 --samples 3000000 -o pairs.csv").spawn().unwrap();
    let is_writing = || {
        shell
            .path("")
            .read_dir()
            .unwrap()
            .flatten()
            .any(|entry| entry.metadata().is_ok_and(|file| file.len() > 0))
    };
    while !is_writing() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    signal(&child, "TERM");
    assert_eq!((child.wait().unwrap().code(), names(&shell)), (Some(130), vec![]));
}

#[test]
fn a_killed_run_leaves_a_checkpoint_beside_the_old_file() {
    let shell = Shell::new();
    shell.write("m.safetensors", "precious");
    let mut child =
        shell.command(&format!("{ENDLESS} -o m.safetensors")).stderr(Stdio::piped()).spawn().unwrap();
    let mut messages = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(messages.any(|line| line.contains("kept in m.checkpoint.safetensors")));
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(shell.text("m.safetensors"), "precious");
    shell.ok("train --resume m.checkpoint.safetensors --epochs 1 -o again.safetensors");
}
