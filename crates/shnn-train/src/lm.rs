//! Levenberg–Marquardt on any [`Objective`].
//!
//! `JᵀJ` costs about as much for one pair as the gradient does for a thousand. So each epoch
//! factorises it once, takes the damped step, and then goes on with secant corrections to the same
//! factorisation. Memory is `weights²`, whatever the number of pairs.

use crate::cholesky::Cholesky;
use crate::secants::Secants;
use crate::{Objective, TrainError};
use faer::{Col, MatRef};
use shnn_dynamics::pace;
use shnn_model::DeviceError;

/// The gradients taken for each factorisation.
const STEPS_PER_EPOCH: usize = 60;
/// The damping is relative to the mean diagonal of `JᵀJ`.
const FIRST_DAMPING: f64 = 1e-2;
const LEAST_DAMPING: f64 = 1e-9;
/// A first step that raises the cost by more than this many times its promised fall was too bold.
/// The secant steps repair less than that, and gain from low damping.
const WORST_GAIN: f64 = -3.0;

/// Weights, with the cost and its gradient there.
struct Point {
    weights: Col<f64>,
    cost: f64,
    gradient: Col<f64>,
}

impl Point {
    async fn new(objective: &dyn Objective, weights: Col<f64>) -> Result<Self, DeviceError> {
        let (cost, gradient) = objective.gradient(&weights.iter().copied().collect::<Vec<_>>()).await?;
        Ok(Self { weights, cost, gradient: gradient.into_iter().collect() })
    }
}

/// The solver's memory from one epoch to the next.
#[derive(Debug, Clone)]
pub struct LevenbergMarquardt {
    damping: f64,
}

impl Default for LevenbergMarquardt {
    fn default() -> Self {
        Self { damping: FIRST_DAMPING }
    }
}

impl LevenbergMarquardt {
    /// One epoch, which never raises the cost. The objective may change between two.
    pub async fn descend(
        &mut self,
        objective: &dyn Objective,
        weights: &[f64],
    ) -> Result<Vec<f64>, TrainError> {
        let factor = self.factorise(objective, weights).await?;
        let mut point = Point::new(objective, weights.iter().copied().collect()).await?;
        let (mut secants, mut shortened) = (Secants::default(), None);
        for index in 0..STEPS_PER_EPOCH {
            pace::pause().await;
            let step =
                shortened.take().unwrap_or_else(|| secants.descent(&point.gradient, |x| factor.solve(x)));
            let next = Point::new(objective, &point.weights + &step).await?;
            // The fall of the cost, over the fall that the quadratic model promised.
            let gain = (next.cost - point.cost) / (0.5 * (point.gradient.transpose() * &step));
            if index == 0 {
                self.damping =
                    (self.damping * if gain > WORST_GAIN { 0.5 } else { 2.0 }).clamp(LEAST_DAMPING, 1e6);
            }
            if next.cost < point.cost {
                secants.push(step, &next.gradient - &point.gradient);
                point = next;
            } else {
                // To the lowest point of the parabola through what is known.
                shortened = Some(step * f64::max(1.0 / (2.0 - gain), 0.1).min(0.5));
            }
        }
        Ok(point.weights.iter().copied().collect())
    }

    async fn factorise(
        &mut self,
        objective: &dyn Objective,
        weights: &[f64],
    ) -> Result<Cholesky, TrainError> {
        let (matrix, count) = (objective.gauss_newton(weights).await?, weights.len());
        let diagonal = matrix.iter().step_by(count + 1).sum::<f64>() / count as f64 + f64::MIN_POSITIVE;
        // Rounding in f32 leaves small negative eigenvalues, which the damping must outweigh.
        while self.damping < 1e12 {
            match Cholesky::new(
                MatRef::from_column_major_slice(&matrix, count, count),
                self.damping * diagonal,
            )
            .await
            {
                Some(factor) => return Ok(factor),
                None => self.damping *= 4.0,
            }
        }
        Err(TrainError::Overflow)
    }
}
