use crate::common::{assert_close, reference, seeded};
use proptest::prelude::*;
use shnn::model::{Architecture, FileError, Precision, Weights};
use shnn::{Hamiltonian, Learned, Model, Order, Scheme, States};

/// The reference file with a part of its JSON header replaced.
fn edited(from: &str, to: &str) -> Vec<u8> {
    let bytes = reference("net-midpoint.safetensors");
    let (header, data) = bytes[8..].split_at(u64::from_le_bytes(bytes[..8].try_into().unwrap()) as usize);
    let header = String::from_utf8(header.to_vec()).unwrap();
    assert!(header.contains(from));
    let header = header.replacen(from, to, 1);
    [&(header.len() as u64).to_le_bytes(), header.as_bytes(), data].concat()
}

/// This file was written by the first release. It must open, whole, in every later one.
#[test]
fn the_fixture_of_format_1_opens_whole() {
    let learned = Learned::from_bytes(include_bytes!("../fixtures/format-1.safetensors")).unwrap();
    let Model { weights, scheme, h, details } = learned.model();
    assert_eq!((*scheme, *h, &weights.architecture.angles), (Some(Scheme::SymplecticEuler), 0.3, &vec![0]));
    assert_eq!(
        (details.system.as_deref(), &details.region.as_ref().unwrap().periodic),
        (Some("pendulum"), &vec![1])
    );
    let training = details.training.as_ref().unwrap();
    assert_eq!((training.solver.as_str(), training.epochs, training.history.len()), ("lm", 6, 7));
    assert_eq!(training.settings["seed"], 5);
    let field = learned.hamiltonian(Order::Number(4)).unwrap().evaluate(&States::single(&[0.5, 1.0])).fields;
    assert_close(field.values(), &[-1f64.sin(), 0.5], 5e-3);
}

#[test]
fn unknown_keys_are_ignored() {
    let with_more = Model::from_bytes(&edited(r#"\"h\""#, r#"\"author\": {\"a\": [1]}, \"h\""#));
    assert_eq!(with_more, Model::from_bytes(&reference("net-midpoint.safetensors")));
}

#[test]
fn each_fault_has_its_own_message() {
    let whole = reference("net-midpoint.safetensors");
    let not_finite = [&whole[..whole.len() - 8], &f64::NAN.to_le_bytes()].concat();
    for (bytes, expected) in [
        (whole[..whole.len() - 1].to_vec(), "truncated"),
        (whole[..40].to_vec(), "truncated"),
        (b"p,q\n1,2\n3,4\n".to_vec(), "not a model file"),
        (not_finite, "`output.weight` holds numbers that are not finite"),
        (edited(r#""shnn""#, r#""other""#), "no `shnn` metadata"),
        (edited(r#"\"format\": 1"#, r#"\"format\": 2"#), "Upgrade shnn"),
        (edited("midpoint", "leapfrog"), "no scheme `leapfrog`"),
        (edited("0.3", "-0.3"), "`h` must be a positive"),
        (edited("layers.1.bias", "layers.1.gain"), "`layers.1.gain` is no part"),
        (edited("[6,6]", "[4,9]"), "has the shape"),
        (edited(r#"\"h\""#, r#"\"angles\": [0], \"h\""#), "even number"),
        (edited(r#"\"h\""#, r#"\"angles\": [0, 0], \"h\""#), "distinct indices"),
        (edited(r#"\"h\""#, r#"\"region\": {\"lower\": [0], \"upper\": [1]}, \"h\""#), "not a region"),
    ] {
        let message = Model::from_bytes(&bytes).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
    assert_eq!(Model::from_bytes(&vec![0; shnn::model::MAX_MODEL_BYTES + 1]), Err(FileError::TooLarge));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_model_reads_back_exactly(
        widths in prop::collection::vec(1..9usize, 1..13),
        angles in prop::sample::subsequence(vec![2, 0, 1], 0..=3),
        precision in prop::sample::select(vec![Precision::F32, Precision::F64]),
        scheme in prop::sample::select(vec![None, Some(Scheme::ForwardEuler), Some(Scheme::Midpoint)]),
        h in 1e-6..10.0,
    ) {
        let architecture = Architecture { dim: 6, angles, widths };
        let values = (0..architecture.parameter_count()).map(|index| f64::from((index as f32).sin())).collect();
        let model = Model { weights: Weights { architecture, precision, values }, scheme, h, details: Default::default() };
        prop_assert_eq!(Model::from_bytes(&model.to_bytes()), Ok(model));
    }

    #[test]
    fn a_damaged_file_is_refused_or_can_be_evaluated(place in 0..1064usize, byte: u8) {
        let mut bytes = reference("net-midpoint.safetensors");
        bytes[place] = byte;
        if let Ok(learned) = Learned::from_bytes(&bytes) {
            let values = learned.hamiltonian(Order::Auto).unwrap().evaluate(&States::zeros(learned.dim(), 3));
            prop_assert_eq!(values.energies.len(), 3);
        }
    }
}
