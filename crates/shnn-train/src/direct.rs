//! Frozen random layers, and least squares for the output weights.
//!
//! The idea is from Rahma, Datar and Dietrich, *Training Hamiltonian neural networks without
//! backpropagation*. The cost is `2 · pairs · dim · width²` operations for each solve.

use crate::flow::FlowLoss;
use crate::output_layer::{EXACT_FIT, OutputLayer, Solved};
use crate::{Log, Plan, Problem, TrainError, init};
use shnn_dynamics::States;
use shnn_dynamics::statistics::{mean, quantile};
use shnn_loss::{Linearised, Scaling};
use shnn_model::{Cpu, Expansion, Frozen, Losses, Network, Placement, Precision, Weights};

/// Each length scale that is tried is this many times steeper or gentler than the last.
const SCALE_STEP: f64 = 1.6;
const MOST_SCALES: usize = 7;
/// A scale, or a step through the flow, must lower the held-out loss to this share to be followed by another.
const WORTHWHILE: f64 = 0.9;
/// A layer that takes seconds to solve is first solved for this many of its units, so that a time
/// limit or an interruption finds weights to keep.
const FIRST_UNITS: usize = 256;
const SLOW_WIDTH: usize = 1000;
/// Gauss–Newton steps through the flow need some five, and more only from a poor start.
const MOST_FLOW_STEPS: usize = 24;
/// Below this scaled loss, the linearisation is good enough to compare length scales by.
const NEAR: f64 = 1e-4;
/// A scaled loss at which another step would gain nothing that an orbit could show.
const EXACT_THROUGH_FLOW: f64 = 1e-12;
/// Their pairs for each unit, beyond which exact data gain nothing.
const FLOW_PAIRS_PER_UNIT: usize = 3;
/// A pair whose squared residual is this many times the median is played down. Normal noise never
/// comes near that.
const WILD: f64 = 30.0;

/// A walk to steeper units while that helps or, if the first such step does not, to gentler ones.
struct ScaleSearch {
    /// No other scale is tried unless the best scaled loss is below this.
    below: f64,
    next: Option<i32>,
    tried: usize,
    best: Option<(i32, Solved)>,
}

impl ScaleSearch {
    fn new(below: f64) -> Self {
        Self { below, next: Some(0), tried: 0, best: None }
    }

    /// Takes the fit at the scale `next`, and returns whether it is the best so far.
    fn take(&mut self, scale: i32, solved: &Solved) -> bool {
        self.tried += 1;
        let before = self.best.as_ref().map_or(f64::INFINITY, |(_, best)| best.score);
        self.next = match scale {
            _ if before.min(solved.score) >= self.below
                || solved.score < EXACT_FIT
                || self.tried == MOST_SCALES =>
            {
                None
            }
            _ if solved.score < WORTHWHILE * before => Some(if scale < 0 { scale - 1 } else { scale + 1 }),
            1 => Some(-1),
            _ => None,
        };
        if solved.score < before {
            self.best = Some((scale, solved.clone()));
        }
        solved.score < before
    }
}

pub(crate) struct Direct<'a> {
    problem: &'a Problem,
    plan: &'a Plan,
    log: &'a Log,
    scaling: Scaling,
    start: Weights,
    /// Inputs on which to centre the units.
    centres: Vec<f64>,
    search_below: f64,
}

impl<'a> Direct<'a> {
    pub(crate) async fn fit(
        problem: &'a Problem,
        plan: &'a Plan,
        search_below: f64,
        log: &'a Log,
    ) -> Result<(), TrainError> {
        let scaling = plan.scaling(problem);
        // Through the flow, the network is needed along whole orbits, and not only at their chords' middles.
        let points = problem.flow.as_ref().map_or(&problem.train.points, |pairs| &pairs.train.starts);
        let direct = Self {
            centres: scaling.inputs(&plan.architecture, &points.slice(0..points.len().min(10_000))).values,
            start: Weights { precision: Precision::F64, ..plan.starting_weights(&scaling).await },
            search_below: if plan.start.is_none() { search_below } else { 0.0 },
            problem,
            plan,
            log,
            scaling,
        };
        let is_exact = problem.flow.as_ref().is_some_and(|pairs| pairs.are_exact);
        let pairs = if is_exact { FLOW_PAIRS_PER_UNIT * direct.width() } else { usize::MAX };
        match FlowLoss::direct(problem, &direct.scaling, log, pairs)
            .zip(plan.guess.as_ref().or(plan.start.as_ref()))
        {
            Some((flow, guess)) => direct.fit_through_flow(flow, guess.clone()).await,
            None => direct.fit_regression().await,
        }
    }

    fn width(&self) -> usize {
        self.plan.architecture.widths[self.plan.architecture.widths.len() - 1]
    }

    async fn solve(&self, layer: &OutputLayer, scale: i32, units: usize) -> Result<Solved, TrainError> {
        let mut weights = self.start.clone();
        if self.plan.start.is_none() {
            init::centre_on_data(&mut weights, &self.centres, SCALE_STEP.powi(scale), self.plan.seed);
        }
        layer.solve(weights, units).await
    }

    async fn fit_regression(&self) -> Result<(), TrainError> {
        let Problem { train, held_out, .. } = self.problem;
        let layer = OutputLayer::new([train, held_out], &self.plan.architecture, &self.scaling);
        let mut unreported =
            vec![Losses { epoch: 0, train: train.mean_square(), test: held_out.mean_square() }];
        let mut epoch = 0;
        let mut report = async |solved: &Solved, is_best: bool| {
            epoch += 1;
            let losses = Losses { epoch, ..solved.losses };
            if is_best {
                self.log.keep(self.in_users_units(solved).await?, losses);
            }
            unreported.push(losses);
            self.log.epochs(&std::mem::take(&mut unreported), None).await;
            Ok::<_, TrainError>(())
        };
        if self.width() > SLOW_WIDTH {
            report(&self.solve(&layer, 0, FIRST_UNITS).await?, true).await?;
        }
        let mut search = ScaleSearch::new(self.search_below);
        while let Some(scale) = search.next {
            let solved = self.solve(&layer, scale, self.width()).await?;
            report(&solved, search.take(scale, &solved)).await?;
        }
        Ok(())
    }

    /// Gauss–Newton steps. The loss is linearised in H and not in its weights, so each step is free
    /// to draw other units.
    async fn fit_through_flow(&self, mut flow: FlowLoss<'_>, mut weights: Weights) -> Result<(), TrainError> {
        let (mut scale, mut best, mut has_searched) = (0, f64::INFINITY, self.search_below == 0.0);
        for epoch in 0..=MOST_FLOW_STEPS {
            flow.rewind();
            let parts = flow.linearised(&weights).await;
            let [train, test] =
                parts.each_ref().map(|part| mean(part.residuals.values().iter().map(|r| r * r)));
            let (squares, losses) =
                (self.scaling.squares(&parts[1].residuals), Losses { epoch, train, test });
            let cap = WILD * quantile(squares.iter().copied(), 0.5);
            let score =
                mean(squares.iter().map(|square| square.min(cap))) / self.plan.architecture.dim as f64;
            // Noise can hide the bias of the guess, so the first step always replaces it.
            if score < best || epoch == 1 {
                self.log.keep(weights.clone(), losses);
            }
            self.log.epochs(&[losses], None).await;
            let has_stalled = epoch > 1 && score > WORTHWHILE.powi(4) * best;
            best = if epoch == 1 { score } else { best.min(score) };
            if (epoch > 0 && score < EXACT_THROUGH_FLOW) || (has_stalled && has_searched) {
                break;
            }

            let [train, held_out] = parts.map(|part| self.without_wild_pairs(part));
            let layer = OutputLayer::new([&train, &held_out], &self.plan.architecture, &self.scaling);
            let solved = if !has_searched && (has_stalled || score < NEAR) {
                has_searched = true;
                let mut search = ScaleSearch::new(self.search_below);
                while let Some(scale) = search.next {
                    search.take(scale, &self.solve(&layer, scale, self.width()).await?);
                }
                let solved;
                (scale, solved) = search.best.ok_or(TrainError::Overflow)?;
                solved
            } else {
                self.solve(&layer, scale, self.width()).await?
            };
            weights = self.in_users_units(&solved).await?;
        }
        Ok(())
    }

    fn without_wild_pairs(&self, part: Linearised) -> shnn_loss::Regression {
        let squares = self.scaling.squares(&part.residuals);
        let knee = WILD * quantile(squares.iter().copied(), 0.5) + f64::MIN_POSITIVE;
        part.weighted(&squares.iter().map(|square| (1.0 + square / knee).sqrt().recip()).collect::<Vec<_>>())
    }

    async fn in_users_units(&self, solved: &Solved) -> Result<Weights, TrainError> {
        let mut weights = self.scaling.fold(solved.weights.clone());
        // The large output weights leave H with an offset of hundreds, which a constant unit removes.
        if init::has_constant_unit(&weights) {
            let network = Frozen::<Cpu>::from(Network::new(&weights, &Placement::new(Precision::F64)));
            let origin = States::single(&self.problem.region.centre());
            weights.ends_mut()[2][0] -= Expansion::new(&network).push(origin).await?.energies[0];
        }
        Ok(weights)
    }
}
