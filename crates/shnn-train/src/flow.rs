//! The loss through the exact flow, linearised afresh as a solver's weights move.

use crate::data::typical;
use crate::{FlowPairs, Log, Problem};
use shnn_data::TimedPairs;
use shnn_dynamics::{Region, statistics::quantile};
use shnn_loss::{Accuracy, Linearised, Scaling};
use shnn_model::Weights;

/// The entries of the nodes' matrices that are held at once, which bounds the memory.
const MOST_ENTRIES: usize = 20_000_000;
/// These tell two fits apart, and each costs as much to follow as a training pair.
const HELD_OUT_PAIRS: usize = 2_000;
/// The nodes for each half-width that a long pair moves. A solve for frozen units turns any error of
/// the quadrature into ripples of H, and on the pendulum it stalls with two thirds of these. Small steps do not.
const DIRECT_NODES: f64 = 10.0;
const ITERATIVE_NODES: f64 = 1.0;
const FEWEST_NODES: usize = 2;
const MOST_NODES: usize = 32;
const ITERATIVE_PAIRS: usize = 10_000;
const LOOSEST_TOLERANCE: f64 = 1e-4;
/// Below this, a network's own rounding decides the steps.
const TIGHTEST_TOLERANCE: f64 = 1e-10;

pub(crate) struct FlowLoss<'a> {
    pairs: &'a FlowPairs,
    region: &'a Region,
    scaling: &'a Scaling,
    log: &'a Log,
    /// The typical move of a pair, in half-widths, over its size in scaled units.
    move_per_unit: f64,
    accuracy: Accuracy,
    /// The tolerance, as a share of the last typical gap.
    margin: f64,
    /// The training pairs of one linearisation, and the first of the next.
    window: usize,
    next: usize,
}

impl<'a> FlowLoss<'a> {
    /// For a solver that takes many small steps. Each linearisation has the next training pairs.
    pub(crate) fn iterative(problem: &'a Problem, scaling: &'a Scaling, log: &'a Log) -> Option<Self> {
        Self::new(problem, scaling, log, ITERATIVE_NODES, 0.1, ITERATIVE_PAIRS)
    }

    /// For Gauss–Newton steps, each of which may gain three digits, on the same `pairs` pairs.
    pub(crate) fn direct(
        problem: &'a Problem,
        scaling: &'a Scaling,
        log: &'a Log,
        pairs: usize,
    ) -> Option<Self> {
        Self::new(problem, scaling, log, DIRECT_NODES, 1e-3, pairs)
    }

    fn new(
        problem: &'a Problem,
        scaling: &'a Scaling,
        log: &'a Log,
        nodes: f64,
        margin: f64,
        window: usize,
    ) -> Option<Self> {
        let (pairs, region) = (problem.flow.as_ref()?, &problem.region);
        let half_widths = region.half_widths();
        let square_move = |(start, end): (&[f64], &[f64])| {
            start
                .iter()
                .zip(end)
                .zip(&half_widths)
                .map(|((start, end), half)| ((end - start) / half).powi(2))
                .sum()
        };
        let moves: Vec<f64> =
            pairs.held_out.starts.rows().zip(pairs.held_out.ends.rows()).map(square_move).collect();
        let move_per_unit = (typical(&moves) / typical(&scaling.squares(&problem.held_out.gradients))).sqrt();
        let longest = quantile(moves.iter().copied(), 0.98).sqrt();
        let nodes = (FEWEST_NODES + (nodes * longest).round() as usize).min(MOST_NODES);
        let window = window.min(MOST_ENTRIES / (nodes * region.dim().pow(2))).min(pairs.train.len());
        let accuracy = Accuracy { tolerance: margin.min(LOOSEST_TOLERANCE), nodes };
        Some(Self { pairs, region, scaling, log, move_per_unit, accuracy, margin, window, next: 0 })
    }

    /// The next linearisation takes the same training pairs as the last.
    pub(crate) fn rewind(&mut self) {
        self.next = 0;
    }

    /// The training and the held-out loss near `weights`, which are in the user's units.
    pub(crate) async fn linearised(&mut self, weights: &Weights) -> [Linearised; 2] {
        let FlowPairs { train, held_out, .. } = self.pairs;
        let window = |pairs: &TimedPairs, first: usize, count: usize| {
            pairs.select(
                &(first..first + count.min(pairs.len())).map(|row| row % pairs.len()).collect::<Vec<_>>(),
            )
        };
        let held_out = window(held_out, 0, HELD_OUT_PAIRS.min(self.window.div_ceil(3)));
        let held_out = Linearised::new(&held_out, weights, self.region, self.accuracy).await;
        let gap = self.move_per_unit * typical(&self.scaling.squares(&held_out.residuals)).sqrt();
        self.accuracy.tolerance = (self.margin * gap).clamp(TIGHTEST_TOLERANCE, LOOSEST_TOLERANCE);
        let train =
            Linearised::new(&window(train, self.next, self.window), weights, self.region, self.accuracy)
                .await;
        self.next = (self.next + self.window) % self.pairs.train.len();
        self.log.lose_pairs(train.lost + held_out.lost, train.residuals.len() + held_out.residuals.len());
        [train, held_out]
    }
}
