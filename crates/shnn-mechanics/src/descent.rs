//! Levenberg–Marquardt on the weights, for residuals that come in groups: a window of a recording, or a pair.
//!
//! A group that is far worse than the others is trusted less, so one that no model can fit does not pull.

use crate::Mechanics;
use crate::normal::{Constraints, Folded, LEAST_DAMPING, Normal};
use crate::work;
use shnn_dynamics::States;
use shnn_dynamics::statistics::{mean, quantile};

/// A group whose residuals are this many times the median counts half.
const OUTLIER: f64 = 3.0;

/// One group at some weights.
pub(crate) struct Group {
    pub(crate) fold: usize,
    /// The mean square of its residuals. Infinite if its orbit failed.
    pub(crate) loss: f64,
    /// For each residual, its derivatives by the weights and then itself. Their squares add up to the loss.
    pub(crate) rows: Vec<f64>,
}

/// Residuals of a model.
pub(crate) trait Residuals: Sync {
    fn len(&self) -> usize;

    /// How many groups take a few milliseconds.
    fn part(&self, model: &Mechanics) -> usize;

    /// One group, with or without its rows. `usual` is about the median loss, or infinite at first.
    fn group(&self, model: &Mechanics, index: usize, usual: f64, with_rows: bool) -> Group;
}

/// How far a descent goes.
pub(crate) struct Descent<'a> {
    pub(crate) residuals: &'a dyn Residuals,
    /// Where the mass matrix must stay positive definite.
    pub(crate) positions: &'a States,
    /// So many weights at the start do not move.
    pub(crate) fixed: usize,
    /// The precision of each weight about its start, for groups with a loss of 1.
    pub(crate) prior: Vec<f64>,
    pub(crate) most_steps: usize,
    /// It ends when a step gains less than this share of the loss, or the loss is below this.
    pub(crate) enough: (f64, f64),
}

/// Where a descent ended.
pub(crate) struct Minimum {
    pub(crate) model: Mechanics,
    /// For each fold, the model after one more step on the others.
    pub(crate) folds: Vec<Mechanics>,
    /// The median loss of a group.
    pub(crate) loss: f64,
}

/// The Cauchy loss. A failed group counts as one that is a thousand times the usual size.
fn robust(losses: &[f64], usual: f64) -> f64 {
    mean(losses.iter().map(|loss| libm::log1p((loss / usual).min(1e6) / (OUTLIER * OUTLIER))))
}

impl Descent<'_> {
    /// The loss of each group, and their normal equations if `with_rows`.
    async fn pass(&self, model: &Mechanics, usual: f64, with_rows: bool) -> (Vec<f64>, Folded) {
        let count = model.weight_count();
        let indices: Vec<_> = (0..self.residuals.len()).collect();
        let part = |indices: &[usize]| {
            let (mut losses, mut rows) = (Vec::new(), <[Vec<f64>; crate::normal::FOLDS]>::default());
            for &index in indices {
                let group = self.residuals.group(model, index, usual, with_rows);
                let trust = 1.0 / (1.0 + group.loss / (OUTLIER * OUTLIER * usual));
                if group.rows.iter().all(|value| value.is_finite()) && trust > 0.0 {
                    rows[group.fold].extend(group.rows.iter().map(|value| value * trust.sqrt()));
                }
                losses.push(if group.loss.is_nan() { f64::INFINITY } else { group.loss });
            }
            (losses, rows.map(|rows| (!rows.is_empty()).then(|| Normal::of_rows(count, &rows))))
        };
        let (mut losses, mut normal) = (Vec::new(), Folded::zeros(if with_rows { count } else { 0 }));
        let take = |(more, parts): (Vec<f64>, [Option<Normal>; crate::normal::FOLDS])| {
            losses.extend(more);
            parts
                .iter()
                .enumerate()
                .for_each(|(fold, part)| part.iter().for_each(|part| normal.add(fold, part)));
        };
        work::for_each(indices.chunks(self.residuals.part(model)), part, take).await;
        (losses, normal)
    }

    /// `None` if most groups fail at the start.
    pub(crate) async fn from(&self, start: &Mechanics) -> Option<Minimum> {
        let median = |losses: &[f64]| quantile(losses.iter().copied(), 0.5).max(self.enough.1);
        let mut usual = median(&self.pass(start, f64::INFINITY, false).await.0);
        if !usual.is_finite() {
            return None;
        }
        let (mut model, mut damping) = (start.clone(), 1e-6);
        let constraints = |usual: f64| Constraints {
            fixed: self.fixed,
            non_negative: start.forces.friction_weights(),
            ridge: self.prior.iter().map(|precision| precision * usual).collect(),
            centre: start.weights(),
        };
        let (mut losses, mut normal) = self.pass(&model, usual, true).await;
        for _ in 0..self.most_steps {
            usual = median(&losses);
            if usual <= self.enough.1 {
                break;
            }
            let stepped = normal.total.step(&model.weights(), &constraints(usual), damping);
            let next = stepped
                .map(|weights| model.with_weights(&weights))
                .filter(|next| next.has_mass_at(self.positions));
            let Some(next) = next else {
                damping = (30.0 * damping).max(1e-4);
                continue;
            };
            let (next_losses, next_normal) = self.pass(&next, usual, true).await;
            let gain = 1.0 - robust(&next_losses, usual) / robust(&losses, usual);
            if gain > 0.0 {
                (model, losses, normal, damping) =
                    (next, next_losses, next_normal, (damping / 30.0).max(LEAST_DAMPING));
            } else {
                damping = (100.0 * damping).max(1e-5);
            }
            if gain.abs() < self.enough.0 {
                break;
            }
        }
        let loss = median(&losses);
        let folds = normal.steps(&model.weights(), &constraints(loss), damping.min(1e-6)).await?;
        Some(Minimum {
            folds: folds.iter().map(|weights| model.with_weights(weights)).collect(),
            model,
            loss,
        })
    }
}
