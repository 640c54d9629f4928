//! Checkpoints that `checkpoints/make.py` wrote, against the values that PyTorch gave.

use shnn_dynamics::Scheme;
use shnn_import::{Fact, Facts, ImportError, Inputs, import};
use shnn_model::Model;
use std::path::{Path, PathBuf};

fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/checkpoints").join(name)
}

fn stated() -> Facts {
    Facts {
        scheme: Some(Scheme::Midpoint),
        h: Some(0.1),
        activation: Some("tanh".into()),
        inputs: Some(Inputs::Pq),
    }
}

fn open(path: &Path, facts: Facts) -> Result<Model, ImportError> {
    import(path, &std::fs::read(path).unwrap(), facts)
}

/// The network's output, written out as the model file's documentation has it.
fn energy(model: &Model, mut values: Vec<f64>) -> f64 {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let mut weights = &model.weights.values[..];
    for &width in &model.weights.architecture.widths {
        let (matrix, rest) = weights.split_at(width * values.len());
        values = matrix
            .chunks(values.len())
            .zip(rest)
            .map(|(row, bias)| (dot(row, &values) + bias).tanh())
            .collect();
        weights = &rest[width..];
    }
    dot(weights, &values)
}

#[track_caller]
fn assert_is_the_network(name: &str, facts: Facts) -> Model {
    let model = open(&path(name), facts).unwrap_or_else(|error| panic!("{name}: {error}"));
    let expected: serde_json::Value =
        serde_json::from_slice(&std::fs::read(path("expected.json")).unwrap()).unwrap();
    for index in 0..2 {
        let found = energy(&model, serde_json::from_value(expected["inputs"][index].clone()).unwrap());
        assert!((found - expected["H"][index].as_f64().unwrap()).abs() < 1e-5, "{name}: {found}");
    }
    model
}

#[test]
fn each_kind_of_file_gives_the_values_of_pytorch() {
    for name in
        ["plain.pt", "plain.safetensors", "wrapped.pt", "halves.pt", "halves-legacy.pt", "lightning.ckpt"]
    {
        assert_is_the_network(name, stated());
    }
}

#[test]
fn a_whole_module_of_known_classes_gives_its_own_order_and_activation() {
    for name in ["whole-protocol-1.pt", "whole-nested.pt"] {
        assert_is_the_network(name, Facts { activation: None, ..stated() });
    }
}

#[test]
fn the_reference_implementation_records_its_facts_as_python_or_numpy_numbers() {
    for name in ["reference.tar", "numpy-scalar.tar", "numpy-single.tar", "numpy-array.tar"] {
        let model = assert_is_the_network(name, Facts::default());
        assert_eq!((model.h, model.scheme), (0.25, Some(Scheme::SymplecticEuler)), "{name}");
        assert_eq!(
            open(&path(name), Facts { h: Some(0.5), ..Facts::default() }).unwrap_err().facts(),
            [Fact::H]
        );
    }
    let unstated = open(&path("plain.pt"), Facts { h: None, inputs: None, ..stated() }).unwrap_err();
    assert_eq!(unstated.facts(), [Fact::H, Fact::Inputs]);
}

#[test]
fn what_would_be_another_function_is_refused_by_name() {
    for (name, expected) in [
        ("normed.pt", "no part of a linear layer"),
        ("scaled.pt", "has `mean`"),
        ("whole-relu.pt", "`ReLU`"),
        ("whole-silu.pt", "`SiLU`"),
        ("whole-scaled.pt", "the class `Scaled`"),
        ("whole-scaled-listed.pt", "the class `Scaled`"),
        ("whole-squashed.pt", "one tanh between each two"),
        ("whole-hooked.pt", "a hook on a `Linear`"),
        ("expected.json", "no readable PyTorch checkpoint"),
    ] {
        let message = open(&path(name), stated()).unwrap_err().to_string();
        assert!(message.contains(expected), "{name}: {message}");
    }
    assert_eq!(
        open(&path("relu.tar"), Facts::default()).unwrap_err(),
        ImportError::Activation("relu".into())
    );
    let gelu = Facts { activation: Some("gelu".into()), ..stated() };
    assert_eq!(open(&path("plain.pt"), gelu).unwrap_err(), ImportError::Activation("gelu".into()));
}

#[test]
fn a_damaged_checkpoint_gives_finite_weights_or_an_error() {
    // The legacy format has no checksums, so damage reaches the pickle.
    let (sound, file) =
        (std::fs::read(path("halves-legacy.pt")).unwrap(), tempfile::NamedTempFile::new().unwrap());
    for at in (0..sound.len()).step_by(3) {
        let mut bytes = sound.clone();
        bytes[at] = (at * 37) as u8;
        bytes.truncate(if at % 10 == 0 { at } else { usize::MAX });
        std::fs::write(&file, bytes).unwrap();
        let values = open(file.path(), stated()).map_or(Vec::new(), |model| model.weights.values);
        assert!(values.iter().all(|value| value.is_finite()), "at {at}");
    }
}
