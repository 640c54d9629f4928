//! The hand-written derivatives against Burn's autodiff, finite differences and unfused steps.

use burn_autodiff::Autodiff;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use shnn_data::{Pairs, TimedPairs};
use shnn_dynamics::pace::finish;
use shnn_dynamics::{Scheme, Stream, System, gradient_to_field};
use shnn_loss::{Accuracy, Batch, Linearised, Penalty, Regression, Scaling};
use shnn_model::{Architecture, Cpu, Kernels, Network, Placement, Plain, Precision, Weights};

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!(
            (found - expected).abs() <= tolerance,
            "at {index}: {found} is not within {tolerance:e} of {expected}"
        );
    }
}

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn simulated(count: usize, h: f64) -> Pairs {
    let system = System::DoublePendulum;
    Pairs::simulate(&system, &system.region(), system.sample(count, &mut Stream::States.rng(0)), h).unwrap()
}

type Flex = <Cpu as Kernels>::Backend;

fn case(widths: Vec<usize>, angles: Vec<usize>, pairs: usize) -> (Weights, Regression) {
    let architecture = Architecture { dim: 4, angles, widths };
    let values =
        (0..architecture.parameter_count()).map(|index| 0.5 * ((index * index) as f64).sin()).collect();
    let pairs = simulated(pairs, 0.1);
    (
        Weights { architecture, precision: Precision::F64, values },
        Regression::from_pairs(&pairs, Scheme::Midpoint),
    )
}

fn upload<B: Kernels>(
    weights: &Weights,
    regression: &Regression,
    most_rows: usize,
) -> (Batch<B>, Network<B>) {
    let (placement, shape) =
        (Placement { most_rows, ..Placement::new(Precision::F64) }, &weights.architecture);
    (Batch::new(regression, shape, &Scaling::identity(shape), &placement), Network::new(weights, &placement))
}

fn gradient(weights: &Weights, regression: &Regression, tile_rows: usize) -> Vec<f64> {
    let (batch, network) = upload::<Cpu>(weights, regression, tile_rows);
    finish(network.placement.download(finish(batch.gradient(&network, Penalty::Square)).gradient)).unwrap()
}

fn gram<B: Kernels>(weights: &Weights, regression: &Regression) -> Vec<f64> {
    let (batch, network) = upload::<B>(weights, regression, 4);
    finish(network.placement.download([finish(batch.gram(&network, Penalty::Square))])).unwrap()
}

/// The derivative of `residuals` by each weight, by central differences.
fn jacobian(weights: &Weights, residuals: impl Fn(&Weights) -> Vec<f64>) -> Vec<Vec<f64>> {
    let column = |index| {
        let [above, below] = [1e-5, -1e-5].map(|shift| residuals(&shifted(weights, index, shift)));
        above.iter().zip(below).map(|(above, below)| (above - below) / 2e-5).collect()
    };
    (0..weights.values.len()).map(column).collect()
}

#[track_caller]
fn assert_is_gram_of(gram: &[f64], columns: &[Vec<f64>], tolerance: f64) {
    for (row, line) in gram.chunks(columns.len()).enumerate() {
        let dot = |other: &Vec<f64>| other.iter().zip(&columns[row]).map(|(a, b)| a * b).sum();
        assert_close(&line[row..], &columns[row..].iter().map(dot).collect::<Vec<f64>>(), tolerance);
    }
}

fn shifted(weights: &Weights, index: usize, shift: f64) -> Weights {
    let mut moved = weights.clone();
    moved.values[index] += shift;
    moved
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, ..seeded() })]

    #[test]
    fn the_gradient_is_that_of_autodiff_for_any_shape_and_tiling(
        widths in prop::collection::vec(1..40usize, 1..5),
        angles in prop::sample::subsequence(vec![0, 1], 0..=2),
        pairs in 1..90usize,
        tile_rows in 1..100usize,
    ) {
        let (weights, regression) = case(widths, angles, pairs);
        let (batch, mut network) = upload::<Plain<Autodiff<Flex>>>(&weights, &regression, usize::MAX);
        network.tensors = network.tensors.into_iter().map(|tensor| tensor.require_grad()).collect();
        let gradients = finish(batch.squares(&network)).sum().backward();
        let expected: Vec<f64> = network.tensors.iter().flat_map(|tensor| tensor.grad(&gradients).unwrap().into_data().into_vec::<f64>().unwrap()).collect();
        let found = gradient(&weights, &regression, tile_rows);
        let means: Vec<_> = expected.iter().map(|sum| sum / (4 * pairs) as f64).collect();
        assert_close(&found, &means, 1e-10);
    }
}

#[test]
fn the_robust_gradient_is_that_of_its_cost() {
    let (weights, regression) = case(vec![5, 3], vec![1], 20);
    let measure = |weights: &Weights| {
        let (batch, network) = upload::<Cpu>(weights, &regression, 8);
        let measured = finish(batch.gradient(&network, Penalty::PseudoHuber(2.0)));
        finish(network.placement.download(measured.costs.into_iter().chain(measured.gradient))).unwrap()
    };
    let difference = |index| {
        (measure(&shifted(&weights, index, 1e-6))[0] - measure(&shifted(&weights, index, -1e-6))[0])
            / (2e-6 * 80.0)
    };
    assert_close(
        &measure(&weights)[1..],
        &(0..weights.values.len()).map(difference).collect::<Vec<_>>(),
        1e-8,
    );
}

#[test]
fn the_gram_matrix_is_that_of_a_finite_difference_jacobian_fused_or_not() {
    let (weights, regression) = case(vec![4, 3], vec![0], 11);
    let residuals = |weights: &Weights| {
        let (batch, network) = upload::<Cpu>(weights, &regression, 100);
        finish(
            network.placement.download(batch.tiles().iter().map(|tile| tile.residuals(&tile.pass(&network)))),
        )
        .unwrap()
    };
    for gram in [gram::<Cpu>(&weights, &regression), gram::<Plain<Flex>>(&weights, &regression)] {
        assert_is_gram_of(&gram, &jacobian(&weights, residuals), 1e-7);
    }
}

fn through_flow(pairs: &TimedPairs, weights: &Weights, nodes: usize) -> Linearised {
    let region = System::DoublePendulum.region().with_angles(&[0]);
    finish(Linearised::new(pairs, weights, &region, Accuracy { tolerance: 1e-13, nodes }))
}

#[test]
fn the_jacobian_through_the_exact_flow_is_that_of_finite_differences() {
    let (weights, _) = case(vec![4, 3], vec![0], 1);
    let mut pairs = TimedPairs { h: vec![0.3, 0.9, 0.6, 1.2, 0.45], ..simulated(5, 0.3).into() };
    // The nodes take both halves for one smooth orbit, so the ends are first moved onto the network's own flow.
    for _ in 0..30 {
        let mut gaps = through_flow(&pairs, &weights, 1).residuals;
        for ((end, gap), h) in pairs.ends.rows_mut().zip(gaps.rows_mut()).zip(&pairs.h) {
            gradient_to_field(gap);
            end.iter_mut().zip(gap).for_each(|(end, gap)| *end += h * *gap);
        }
    }
    pairs.ends.values_mut().iter_mut().for_each(|value| *value += 1e-6);
    let columns = jacobian(&weights, |weights| through_flow(&pairs, weights, 1).residuals.values().into());
    for nodes in [7, 8] {
        let Linearised { regression, residuals, lost } = through_flow(&pairs, &weights, nodes);
        assert_eq!(lost, 0);
        assert_is_gram_of(&gram::<Cpu>(&weights, &regression), &columns, 1e-6);
        let slope = |column: &Vec<f64>| {
            2.0 * column.iter().zip(residuals.values()).map(|(a, b)| a * b).sum::<f64>() / 20.0
        };
        assert_close(
            &gradient(&weights, &regression, 2),
            &columns.iter().map(slope).collect::<Vec<_>>(),
            1e-11,
        );
    }
}

#[test]
fn a_pair_whose_orbit_runs_away_is_counted_and_moves_no_weight() {
    let (mut weights, _) = case(vec![4, 3], vec![0], 1);
    weights.ends_mut()[2].iter_mut().for_each(|weight| *weight *= 1e9);
    let Linearised { regression, residuals, lost } = through_flow(&simulated(6, 0.3).into(), &weights, 3);
    assert!(lost == 6 && residuals.values().iter().all(|residual| residual.is_finite()));
    assert!(gradient(&weights, &regression, 4).iter().all(|slope| *slope == 0.0));
}
