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
    #[error("{0}")]
    Conflict(String),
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

impl Error {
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
