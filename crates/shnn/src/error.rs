use crate::{Scheme, Setting, Solver};
use shnn_analysis::OrderError;
use shnn_data::DataError;
use shnn_dynamics::{MotionError, formula::FormulaError};
use shnn_model::{DeviceError, FileError};
use shnn_train::TrainError;

/// Anything that can go wrong. Each message names the cause and a remedy.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum Error {
    #[error("{name} is {value}, but must be {allowed}")]
    Setting { name: &'static str, value: String, allowed: String },
    #[error("{} is {value}, but must be {allowed}", setting.words())]
    OutOfRange { setting: Setting, value: String, allowed: String },
    #[error("{0}")]
    Conflict(String),
    #[error(transparent)]
    Settings(#[from] Conflict),
    #[error("there are only {0} pairs. Give at least {least}", least = crate::dataset::LEAST_PAIRS)]
    TooFewPairs(usize),
    #[error("`{0}` has the same value, or huge ones, in every pair. Check that column")]
    FlatCoordinate(String),
    #[error(
        "some orbits of this system run away, or turn too fast to follow, within h = {0}. Use a smaller h or region"
    )]
    Runaway(f64),
    #[error("the formula is not finite at {0}. Choose a region that keeps clear of such points")]
    NotFinite(String),
    #[error("this needs measured pairs, which only a model trained on a table keeps. Choose another view")]
    NoSnapshots,
    #[error("the state has {found} numbers, and the model needs {}: {}", .names.len(), .names.join(","))]
    StateLength { found: usize, names: Vec<String> },
    #[error("the start lies outside the region where the model had data ({0}). Start inside it")]
    OutsideRegion(String),
    #[error("this needs the true H, which is unknown for this model. Choose another view")]
    NoTruth,
    #[error("this model does not record its loss history. Choose another view")]
    NoHistory,
    #[error("{0}")]
    NoDevice(String),
    #[error("training was stopped before it had any weights")]
    NotStarted,
    #[error(transparent)]
    Data(#[from] DataError),
    #[error(transparent)]
    Formula(#[from] FormulaError),
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Order(#[from] OrderError),
    #[error(transparent)]
    Motion(#[from] MotionError),
    #[error(transparent)]
    Train(#[from] TrainError),
    #[error(transparent)]
    Device(#[from] DeviceError),
}

/// Settings that do not go together, or do not suit the data or the model.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum Conflict {
    #[error("{0}. Choose a smaller network")]
    NetworkTooLarge(String),
    #[error(
        "lm takes at most {most} weights, and this network has {weights}. Choose a smaller network, or adamw"
    )]
    TooLargeForLm { weights: usize, most: usize },
    #[error("the paper's recipe uses adamw, not {0}. Choose one of the two")]
    RecipeSolver(Solver),
    #[error("H is not periodic in {0}, so that is no angle. Leave it out of the angles")]
    NotPeriodic(String),
    #[error(
        "the pairs differ in h, and {0} needs one step for all. Use the exact scheme, or split the table by h"
    )]
    UnevenSteps(Scheme),
    #[error("a corrected model cannot be resumed. Resume the model that it came from")]
    ResumeBaked,
    #[error("the model to resume has another {}. Leave that as it was, or train afresh", .0.words().trim_start_matches("the "))]
    ResumeDiffers(Setting),
    #[error("this model has no scheme to step with: its network is H itself. Integrate it instead")]
    NoScheme,
    #[error(
        "the test data have {found} degrees of freedom, and the model has {expected}. Use data that match"
    )]
    TestDimension { found: usize, expected: usize },
    #[error("the test data hold no two snapshots to compare. Give a longer table")]
    EmptyTest,
}

impl Error {
    /// The setting that a user should look at, for a shell to point to in its own way.
    pub fn concerns(&self) -> Option<Setting> {
        Some(match self {
            Self::OutOfRange { setting, .. } | Self::Settings(Conflict::ResumeDiffers(setting)) => *setting,
            Self::Settings(Conflict::NetworkTooLarge(_) | Conflict::TooLargeForLm { .. }) => Setting::Width,
            Self::Settings(Conflict::RecipeSolver(_)) => Setting::Solver,
            Self::Settings(Conflict::NotPeriodic(_)) => Setting::Angles,
            Self::Settings(Conflict::UnevenSteps(_)) => Setting::Scheme,
            Self::Data(error) => error.setting()?.into(),
            Self::Runaway(_) => Setting::H,
            Self::NotFinite(_) => Setting::Region,
            Self::Formula(_) => Setting::Hamiltonian,
            Self::Order(_) => Setting::Order,
            Self::Train(TrainError::Diverged { .. }) => Setting::LearningRate,
            Self::NoDevice(_) => Setting::Device,
            _ => return None,
        })
    }

    /// Whether the fault is in what the user gave, and not in what happened to it.
    pub fn is_bad_input(&self) -> bool {
        !matches!(
            self,
            Self::NotStarted | Self::NoDevice(_) | Self::Motion(_) | Self::Train(_) | Self::Device(_)
        )
    }

    /// Whether a GPU was lost or ran out of memory. The best weights so far are still there.
    pub fn is_device_failure(&self) -> bool {
        matches!(self, Self::Device(_) | Self::Train(TrainError::Device(_)))
    }

    pub(crate) fn setting(name: &'static str, value: impl ToString, allowed: impl Into<String>) -> Self {
        Self::Setting { name, value: value.to_string(), allowed: allowed.into() }
    }
}
