use proptest::test_runner::{Config, RngSeed};
use shnn::{Scheme, Settings, Source, System, Trained};

pub const SYMPLECTIC: [Scheme; 2] = [Scheme::SymplecticEuler, Scheme::Midpoint];

pub fn reference(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/../../tests/reference/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

pub fn trained(system: System, h: f64, scheme: Scheme) -> Trained {
    shnn::train(
        &Source::System(system),
        &Settings { h: Some(h), scheme: Some(scheme), ..Settings::default() },
    )
    .unwrap()
}

#[track_caller]
pub fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!(
            (found - expected).abs() <= tolerance,
            "at {index}: {found} is not within {tolerance:e} of {expected}"
        );
    }
}

/// The least-squares slope of log y against log x.
pub fn slope(xs: &[f64], ys: &[f64]) -> f64 {
    let centred = |values: &[f64]| {
        shnn::analysis::centred(&values.iter().map(|v| v.ln()).collect::<Vec<_>>()).collect::<Vec<_>>()
    };
    let (xs, ys) = (centred(xs), centred(ys));
    xs.iter().zip(&ys).map(|(x, y)| x * y).sum::<f64>() / xs.iter().map(|x| x * x).sum::<f64>()
}

pub fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
