//! Levenberg–Marquardt on all weights.

use crate::secants::Secants;
use crate::solver::{Data, Solver, typical};
use crate::{Plan, Problem, TrainError, knob};
use async_trait::async_trait;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::{cholesky::llt::factor, triangular_solve};
use faer::{Col, Mat, Par};
use shnn_loss::{Batch, Penalty};
use shnn_model::{DeviceError, Kernels, Losses, Network, Placement, Precision, Weights, download};

/// Weights, with the cost and its gradient there.
struct Point {
    values: Col<f64>,
    cost: f64,
    gradient: Col<f64>,
    squares: Vec<f64>,
}

pub(crate) struct Lm<B: Kernels> {
    data: Data<B>,
    /// The training pairs again, in tiles small enough for their Jacobian.
    narrow_tiles: Batch<B>,
    placement: Placement<B>,
    weights: Weights,
    epochs: Option<usize>,
    robust: bool,
    damping: f64,
    next_tile: usize,
    /// The best held-out score after each epoch.
    scores: Vec<f64>,
    knee: f64,
    best: Option<(Weights, Losses)>,
    secants: Secants,
    clock: std::time::Instant,
}

impl<B: Kernels> Lm<B> {
    pub(crate) fn new(
        problem: &Problem,
        plan: &Plan,
        epochs: Option<usize>,
        robust: bool,
        device: B::Device,
    ) -> Self {
        let (scaling, placement) = (plan.scaling(problem), Placement { device, precision: Precision::F32 });
        let rows = B::tile_rows(&placement.device, plan.architecture.parameter_count())
            .max(knob("JROWS", 256.0) as usize);
        Self {
            narrow_tiles: Batch::with_tile_rows(
                &problem.train,
                &plan.architecture,
                &scaling,
                &placement,
                rows,
            ),
            weights: Weights { precision: Precision::F32, ..plan.starting_weights(&scaling) },
            data: Data::new(problem, &plan.architecture, scaling, &placement),
            placement,
            epochs,
            robust,
            damping: 1e-2,
            next_tile: 0,
            scores: Vec::new(),
            knee: 1.0,
            best: None,
            secants: Secants::default(),
            clock: std::time::Instant::now(),
        }
    }

    fn network(&self, values: &Col<f64>) -> Network<B> {
        let weights = Weights { values: values.iter().copied().collect(), ..self.weights.clone() };
        Network::new(&weights, &self.placement)
    }

    async fn visit(
        &self,
        batch: &Batch<B>,
        penalty: Penalty,
        values: Col<f64>,
    ) -> Result<Point, DeviceError> {
        let measured = batch.gradient(&self.network(&values), penalty);
        let mut tensors = measured.gradient;
        tensors.extend([measured.squares.clone(), measured.costs.unwrap_or(measured.squares)]);
        let numbers = Network::flatten(&tensors).await?;
        let (gradient, sums) = numbers.split_at(values.nrows());
        let (squares, costs) = sums.split_at(self.weights.architecture.dim);
        let cost = costs.iter().sum::<f64>() / (batch.rows() * squares.len()) as f64;
        Ok(Point { values, cost, gradient: gradient.iter().copied().collect(), squares: squares.to_vec() })
    }

    async fn iterate(&mut self) -> Result<f64, TrainError> {
        let t0 = std::time::Instant::now();
        let penalty = if !self.robust {
            Penalty::Square
        } else if knob("CAUCHY", 0.0) > 0.0 {
            Penalty::Cauchy(self.knee)
        } else {
            Penalty::PseudoHuber(self.knee)
        };
        let (count, dim) = (self.weights.values.len(), self.weights.architecture.dim);
        let tiles = ((knob("GROWS", 4.0) * count as f64) as usize)
            .div_ceil(dim * self.narrow_tiles.tiles()[0].rows());
        let sample = self.narrow_tiles.window(self.next_tile, tiles);
        self.next_tile += tiles;
        let values: Col<f64> = self.weights.values.iter().copied().collect();
        let gram = download(sample.gram(&self.network(&values), penalty)).await?;
        let t1 = t0.elapsed();
        let unit = 2.0 / (sample.rows() * dim) as f64;
        let mean = unit * gram.iter().step_by(count + 1).sum::<f64>() / count as f64;
        let lower = loop {
            let mut matrix = Mat::from_fn(count, count, |row, column| {
                if row >= column { unit * gram[column * count + row] } else { 0.0 }
            });
            matrix.diagonal_mut().column_vector_mut().iter_mut().for_each(|d| *d += self.damping * mean);
            let par = faer::get_global_parallelism();
            let mut scratch =
                MemBuffer::new(factor::cholesky_in_place_scratch::<f64>(count, par, Default::default()));
            if factor::cholesky_in_place(
                matrix.as_mut(),
                Default::default(),
                par,
                MemStack::new(&mut scratch),
                Default::default(),
            )
            .is_ok()
            {
                break matrix;
            }
            self.damping *= 4.0;
            if self.damping > 1e12 {
                return Err(TrainError::Overflow);
            }
        };
        let t2 = t0.elapsed();
        let solve = |vector: &mut Col<f64>| {
            triangular_solve::solve_lower_triangular_in_place(lower.as_ref(), vector.as_mat_mut(), Par::Seq);
            triangular_solve::solve_upper_triangular_in_place(
                lower.transpose(),
                vector.as_mat_mut(),
                Par::Seq,
            );
        };
        let all = self.data.train.tiles().len();
        let n =
            ((knob("BATCH", 1e9) as usize) / self.data.train.tiles()[0].rows()).next_multiple_of(2).min(all);
        let batch = if knob("SAME", 0.0) > 0.0 {
            sample.clone()
        } else {
            self.data.train.window(self.scores.len() * n, n)
        };
        let mut point = self.visit(&batch, penalty, values).await?;
        let mut secants = std::mem::take(&mut self.secants);
        secants.trim(knob("KEEP", 0.0) as usize);
        let (mut first_gain, mut cuts) = (None, 0);
        let mut left = knob("INNER", 20.0) as usize;
        let start_cost = point.cost;
        'outer: while left > 0 {
            let mut step = secants.descent(&point.gradient, solve);
            loop {
                let slope = point.gradient.transpose() * &step;
                let next = self.visit(&batch, penalty, &point.values + &step).await?;
                left = left.saturating_sub(1);
                let gain = (next.cost - point.cost) / (0.5 * slope);
                first_gain.get_or_insert(gain);
                if gain > 1e-3 {
                    secants.push(step, &next.gradient - &point.gradient);
                    point = next;
                    break;
                }
                cuts += 1;
                if left == 0 {
                    break 'outer;
                }
                step *= f64::max(1.0 / (2.0 - gain), 0.1);
            }
        }
        self.secants = secants;
        let gain = first_gain.unwrap_or(0.0);
        self.damping *= if gain > knob("GOOD", 0.25) { 0.5 } else { knob("UP", 2.0) };
        self.damping = self.damping.max(knob("MINDAMP", 1e-9));
        if knob("TRACE", 0.0) > 0.0 && self.scores.len() % knob("TRACE", 0.0) as usize == 0 {
            eprintln!(
                "{:.1}s it {} cost {:.2e}->{:.2e} gain {gain:.2} cuts {cuts} damp {:.1e} score {:.2e} gram {:.0?} chol {:.0?} inner {:.0?}",
                self.clock.elapsed().as_secs_f64(),
                self.scores.len(),
                start_cost,
                point.cost,
                self.damping,
                self.scores.last().unwrap(),
                t1,
                t2 - t1,
                t0.elapsed() - t2
            );
        }
        self.weights.values = point.values.iter().copied().collect();
        Ok(self.data.loss(&batch, &point.squares))
    }
}

#[async_trait(?Send)]
impl<B: Kernels> Solver for Lm<B> {
    async fn step(&mut self) -> Result<Vec<Losses>, TrainError> {
        let epoch = self.scores.len();
        if epoch > 0 {
            self.iterate().await?;
        }
        let network = Network::new(&self.weights, &self.placement);
        let losses = self.data.losses(&network, epoch).await?;
        if !(losses.train + losses.test).is_finite() {
            return Err(TrainError::Overflow);
        }
        let squares = self.data.test.pair_squares(&network).await?;
        self.knee = knob("KNEE", 4.0) * typical(&squares);
        let score =
            if self.robust { typical(&squares) } else { squares.iter().sum::<f64>() / squares.len() as f64 };
        let before = self.scores.last().copied().unwrap_or(f64::INFINITY);
        if score < before {
            self.best = Some((self.weights.clone(), losses));
        }
        self.scores.push(score.min(before));
        Ok(vec![losses])
    }

    fn is_done(&self) -> bool {
        let done = self.scores.len();
        let patience = (done / 4).max(8);
        self.epochs.is_some_and(|epochs| done > epochs)
            || (done > patience && self.scores[done - 1] > 0.95 * self.scores[done - 1 - patience])
    }

    fn fraction(&self) -> Option<f64> {
        self.epochs.map(|epochs| self.scores.len() as f64 / (epochs + 1) as f64)
    }

    async fn best(&self) -> Result<Option<(Weights, Losses)>, DeviceError> {
        Ok(self.best.clone().map(|(weights, losses)| (self.data.scaling.fold(weights), losses)))
    }
}
