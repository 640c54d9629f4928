use crate::shell::Shell;

#[test]
fn bad_input_gets_one_message_that_names_the_cause() {
    let shell = Shell::with_model();
    shell.ok("train spring --scheme forward-euler -o hnn.safetensors");
    shell.write("cut.safetensors", &shell.read("m.safetensors")[..2000]);
    shell.write("bad.csv", "h,p,q,p_next,q_next\n0.1,1,x,3,4\n");
    shell.write("four.csv", "p1,p2,q1,q2\n1,2,3,4\n");
    std::fs::File::create(shell.path("huge.safetensors")).unwrap().set_len(1 << 30).unwrap();
    for (line, expected) in [
        ("train pendulum --h -0.1", "h is -0.1"),
        ("train pendulum --h nan", "h is NaN"),
        ("train pendulum --scheme leapfrog", "possible values"),
        ("train pendulum --width 0", "width is 0"),
        ("train pendulum --samples 99999999999", "samples is"),
        ("train pendulum --samples 5", "only 5 pairs"),
        ("train pendulum --layers 30 --width 4000", "smaller network"),
        ("train pendulum --solver lm --width 500", "lm takes at most"),
        ("train pendulum --recipe paper --solver lm", "recipe uses adamw"),
        ("train pendulum --angles p", "one of q"),
        ("train spring --angles q", "not periodic"),
        ("train henon-heiles --h 50 --samples 50", "smaller h"),
        ("train pendulun", "neither a file nor a built-in system"),
        ("train bad.csv", "line 2"),
        ("train bad.csv -o bad.csv", "both the input and the output"),
        ("eval cut.safetensors", "truncated"),
        ("eval bad.csv", "not a model file"),
        ("eval huge.safetensors", "larger than the limit"),
        ("eval none.safetensors", "cannot be read"),
        ("eval m.safetensors --order 13", "from 1 to 12"),
        ("eval hnn.safetensors --order 2", "cannot be corrected"),
        ("correct hnn.safetensors -o out.safetensors", "cannot be corrected"),
        ("energy m.safetensors --at four.csv", "2 degrees of freedom"),
        ("rollout m.safetensors --from 1 --duration 1", "needs 2"),
        ("rollout m.safetensors --from 9,0 --duration 1", "outside the region"),
        ("rollout m.safetensors --from 0,1 --duration -1", "duration is -1"),
        ("rollout m.safetensors --from 0,1 --duration 1e30", "number of rows"),
        ("rollout m.safetensors --from 0,1 --duration 1e12 --dt 1e11", "of this model's periods"),
        ("plot m.safetensors -o figure.pdf", ".svg, .png"),
        ("plot m.safetensors --axes q,q -o figure.svg", "two of p, q"),
        ("reproduce -o out --shard 0/2", "from 1 to N"),
    ] {
        let (out, message) = shell.run(line, 2);
        assert!(
            out.is_empty() && message.matches("error:").count() == 1 && message.contains(expected),
            "{line}: {message}"
        );
    }
}

#[test]
fn a_missing_device_is_named() {
    let shell = Shell::new();
    for (device, expected) in
        [("vulkan", ["Vulkan", "no GPU back end"]), ("cuda", ["CUDA", "no GPU back end"])]
    {
        let mut command = shell.command(&format!("train pendulum --solver adamw --device {device}"));
        let output = command
            .env("VK_ICD_FILENAMES", "none")
            .env("VK_DRIVER_FILES", "none")
            .env("CUDA_PATH", "none")
            .output()
            .unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(1) && expected.iter().any(|name| message.contains(name)),
            "{message}"
        );
    }
}

#[test]
fn a_step_too_long_to_fit_is_called_poor() {
    let (_, message) = Shell::new().run("train double-pendulum --h 0.8 --epochs 3 --samples 5000", 0);
    assert!(message.contains("fit is poor") && message.contains("smaller h"), "{message}");
}
