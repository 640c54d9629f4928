//! The hand-written derivatives against Burn's autodiff, finite differences and unfused steps.

use crate::common::{assert_close, seeded};
use burn_autodiff::Autodiff;
use proptest::prelude::*;
use shnn::model::{Architecture, Cpu, Kernels, Network, Placement, Plain, Precision, Weights};
use shnn::{Scheme, Settings, Source, System};
use shnn_loss::{Batch, Penalty, Regression, Scaling};
use shnn_train::On;

type Flex = <Cpu as Kernels>::Backend;

fn case(widths: Vec<usize>, angles: Vec<usize>, pairs: usize) -> (Weights, Regression) {
    let architecture = Architecture { dim: 4, angles, widths };
    let values =
        (0..architecture.parameter_count()).map(|index| 0.5 * ((index * index) as f64).sin()).collect();
    let pairs = Source::System(System::DoublePendulum).pairs(&Settings::default(), pairs).unwrap();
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
        let gradients = batch.squares(&network).sum().backward();
        let expected: Vec<f64> = network.tensors.iter().flat_map(|tensor| tensor.grad(&gradients).unwrap().into_data().into_vec::<f64>().unwrap()).collect();
        let (_, found) = pollster::block_on(On::cpu().with_tiles_of(tile_rows).gradient(&weights, &regression)).unwrap();
        let means: Vec<_> = expected.iter().map(|sum| sum / (4 * pairs) as f64).collect();
        assert_close(&found, &means, 1e-10);
    }
}

#[test]
fn the_robust_gradient_is_that_of_its_cost() {
    let (weights, regression) = case(vec![5, 3], vec![1], 20);
    let measure = |weights: &Weights| {
        let (batch, network) = upload::<Cpu>(weights, &regression, 8);
        let measured = batch.gradient(&network, Penalty::PseudoHuber(2.0));
        pollster::block_on(network.placement.download(measured.costs.into_iter().chain(measured.gradient)))
            .unwrap()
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
        pollster::block_on(
            network.placement.download(batch.tiles().iter().map(|tile| tile.residuals(&tile.pass(&network)))),
        )
        .unwrap()
    };
    let column = |index| -> Vec<f64> {
        let (above, below) =
            (residuals(&shifted(&weights, index, 1e-6)), residuals(&shifted(&weights, index, -1e-6)));
        above.iter().zip(below).map(|(above, below)| (above - below) / 2e-6).collect()
    };
    let columns: Vec<_> = (0..weights.values.len()).map(column).collect();
    for engine in [On::cpu(), On::<Plain<Flex>>::device("plain", Default::default())] {
        let gram = pollster::block_on(engine.with_tiles_of(4).gram(&weights, &regression)).unwrap();
        for (row, line) in gram.chunks(columns.len()).enumerate() {
            let expected: Vec<f64> = columns[row..]
                .iter()
                .map(|other| other.iter().zip(&columns[row]).map(|(a, b)| a * b).sum())
                .collect();
            assert_close(&line[row..], &expected, 1e-7);
        }
    }
}
