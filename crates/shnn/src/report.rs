use crate::{Ending, Prediction, Scheme, Warning};
use serde::{Deserialize, Serialize};
use shnn_data::Tally;

/// The summary of a training run: what `shnn train --json` prints.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify), tsify(missing_as_null))]
pub struct Report {
    /// How far orbits stray within four periods, on average, as a share of their amplitude.
    pub prediction_error: f64,
    /// The same in full.
    #[cfg_attr(
        feature = "typescript",
        tsify(
            type = r#"{ mean: number; worst_tenth: number; by_coordinate: number[]; span: number; orbits: number;
            basis: "truth" | "forecasts" | "pairs" | "halves"; field: { mean: number; worst_tenth: number } | null }"#
        )
    )]
    pub prediction: Prediction,
    /// The same in one sentence.
    pub verdict: String,
    /// The mean squared error of the field on the training pairs.
    pub train_loss: f64,
    /// The same on the held-out pairs.
    pub test_loss: f64,
    /// The automatic order of correction.
    pub order: usize,
    /// The mean error of H at that order, where the true H is known.
    pub eps_h: Option<f64>,
    /// The estimated error from cutting the correction's series, which is only one part of the whole.
    pub truncation_error: Option<f64>,
    /// The kind of model.
    pub form: String,
    /// The scheme in the loss of the final weights.
    #[cfg_attr(
        feature = "typescript",
        tsify(type = r#""forward-euler" | "symplectic-euler" | "midpoint" | "exact""#)
    )]
    pub scheme: Scheme,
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
    /// Of those that were last followed through the exact flow, how many blew up or left the region.
    pub lost_pairs: usize,
    /// The units of each layer.
    pub widths: Vec<usize>,
    /// The time between the snapshots of a pair. Of uneven pairs, the median.
    pub h: f64,
    /// What became of the rows of the user's tables.
    #[cfg_attr(
        feature = "typescript",
        tsify(type = "{ rows: number; left_out: [string, number][]; notes: string[] } | null")
    )]
    pub data: Option<Tally>,
    /// The same in words, and the choices that the run made by itself.
    pub notes: Vec<String>,
    /// What the user should know before trusting the model.
    pub warnings: Vec<String>,
    /// The same, for a program to read.
    #[cfg_attr(
        feature = "typescript",
        tsify(type = "{ kind: string; is_poor?: boolean; why?: { cause: string } }[]")
    )]
    pub findings: Vec<Warning>,
}
