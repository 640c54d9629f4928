use crate::{Ending, Error, Learned, Order, Scheme};
use serde::{Deserialize, Serialize};
use shnn_data::Tally;
use shnn_train::Outcome;

/// A held-out loss above this share of a zero network's is a poor fit.
const POOR_FIT: f64 = 0.02;
/// Above this share, the network's errors add to those of the correction.
const INEXACT_FIT: f64 = 1e-6;
/// The share of H's spread above which a truncation error is poor: for an inexact fit, and for an
/// exact one, whose estimate can be trusted.
const DOUBTFUL_CORRECTION: [f64; 2] = [0.006, 0.05];

/// The summary of a training run: what `shnn train --json` prints.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify), tsify(missing_as_null))]
pub struct Report {
    /// The mean squared error of the field on the training pairs.
    pub train_loss: f64,
    /// The same on the held-out pairs.
    pub test_loss: f64,
    /// The automatic order of correction.
    pub order: usize,
    /// The mean error of H at that order, where the true H is known.
    pub eps_h: Option<f64>,
    /// The estimated error from cutting the correction's series.
    pub truncation_error: Option<f64>,
    /// The solver that made the weights.
    pub solver: String,
    /// Where it ran.
    pub device: String,
    /// The epochs that it ran.
    pub epochs: usize,
    /// The solvers' time alone.
    pub seconds: f64,
    /// Why it ended.
    #[cfg_attr(feature = "typescript", tsify(type = r#""finished" | "time-limit" | "stopped""#))]
    pub ending: Ending,
    /// The number of pairs, those held out included.
    pub samples: usize,
    /// The units of each layer.
    pub widths: Vec<usize>,
    /// The time between the snapshots of a pair.
    pub h: f64,
    /// What became of the rows of the user's tables.
    #[cfg_attr(
        feature = "typescript",
        tsify(type = "{ rows: number; left_out: [string, number][]; notes: string[] } | null")
    )]
    pub data: Option<Tally>,
    /// The same in words.
    pub notes: Vec<String>,
    /// What the user should know before trusting the model.
    pub warnings: Vec<String>,
}

impl Report {
    pub(crate) fn new(
        learned: &Learned,
        eps_h: Option<f64>,
        outcome: &Outcome,
        samples: usize,
        mean_square: f64,
    ) -> Result<Self, Error> {
        let is_whole = outcome.ending != Ending::Stopped;
        let poor_fit = poor_fit(learned, outcome.losses.test / mean_square).filter(|_| is_whole);
        // The plain HNN leaves a pattern in any data.
        let can_fit = is_whole && learned.model().scheme.is_some_and(Scheme::is_symplectic);
        let misfits = learned
            .misfit(Order::Auto)
            .ok()
            .filter(|_| can_fit)
            .map_or(Vec::new(), |misfit| misfit.warnings());
        Ok(Self {
            train_loss: outcome.losses.train,
            test_loss: outcome.losses.test,
            order: learned.order(Order::Auto)?,
            eps_h,
            truncation_error: learned.order_choice().truncation_error(),
            solver: outcome.method.name().into(),
            device: outcome.device.into(),
            epochs: outcome.epochs,
            seconds: outcome.seconds,
            ending: outcome.ending,
            samples,
            widths: outcome.weights.architecture.widths.clone(),
            h: learned.model().h,
            data: None,
            notes: Vec::new(),
            warnings: poor_fit.into_iter().chain(misfits).collect(),
        })
    }
}

/// The truncation error, if it is too large to trust the correction.
pub(crate) fn doubtful_truncation(learned: &Learned, is_exact_fit: bool) -> Option<f64> {
    let choice = learned.order_choice();
    choice
        .truncation_error()
        .filter(|error| *error > DOUBTFUL_CORRECTION[usize::from(is_exact_fit)] * choice.sizes[0])
}

fn poor_fit(learned: &Learned, unexplained: f64) -> Option<String> {
    let model = learned.model();
    if unexplained > POOR_FIT {
        let remedy = match model.scheme {
            Some(scheme) if !scheme.is_symplectic() => {
                "No Hamiltonian fits forward Euler: use midpoint, or a smaller h"
            }
            _ => "A smaller h is needed, unless the data are noisy or training was too short",
        };
        Some(format!(
            "the fit is poor: the held-out motion is off by {:.0}%. {remedy}",
            100.0 * unexplained.sqrt()
        ))
    } else {
        doubtful_truncation(learned, unexplained <= INEXACT_FIT).map(|truncation| {
            format!("the fit is poor: at h = {} the correction leaves an error in H of {truncation:.1e} or more. A smaller h is needed", model.h)
        })
    }
}
