use shnn_dynamics::Region;
use shnn_loss::{Regression, Scaling};
use shnn_model::{Architecture, Precision, Weights};

/// The warm-up of an AdamW run that goes on from weights alone. It has lost its moments, so its
/// first steps are full-sized in every weight.
pub const RESUME_WARM_UP: usize = 100;

/// What is to be fitted. Neither part may be empty.
#[derive(Debug, Clone)]
pub struct Problem {
    /// The points to fit.
    pub train: Regression,
    /// The held-out points, which choose the weights that are kept.
    pub test: Regression,
    /// Where the points lie.
    pub region: Region,
}

/// One way to fit a [`Problem`].
#[derive(Debug, Clone)]
pub struct Plan {
    /// The network's shape.
    pub architecture: Architecture,
    /// The solver.
    pub method: Method,
    /// The seed of the starting weights.
    pub seed: u64,
    /// Weights to go on from, in place of random ones.
    pub start: Option<Weights>,
    /// Whether to train in units of the data's own size. The paper does not.
    pub scaled: bool,
}

/// A solver and its settings.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Method {
    /// Least squares for the output weights over frozen random layers.
    Direct {
        /// Other length scales are tried if the first leaves a scaled loss below this.
        search_below: f64,
        /// The most training points to use.
        points: Option<usize>,
    },
    /// Levenberg–Marquardt on all weights.
    Lm {
        /// The most iterations. Without a limit, it ends when the held-out loss stops falling.
        epochs: Option<usize>,
        /// Whether to play down pairs that fit far worse than the rest.
        robust: bool,
    },
    /// Full-batch AdamW.
    AdamW(AdamSettings),
}

/// AdamW's settings. Betas, epsilon and decay are PyTorch's defaults.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct AdamSettings {
    /// The number of updates.
    pub epochs: usize,
    /// The learning rate.
    pub rate: f64,
    /// The epochs over which the rate rises from zero.
    pub warm_up: usize,
    /// Whether to divide by the largest second moment so far.
    pub amsgrad: bool,
    /// The number format.
    pub precision: Precision,
}

impl Problem {
    /// The problem with no more than `points` points in each part.
    pub(crate) fn shortened(&self, points: usize) -> Self {
        let [train, test] = [&self.train, &self.test].map(|part| part.slice(0..part.len().min(points)));
        Self { train, test, region: self.region.clone() }
    }
}

impl Method {
    /// The name that users know it by.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Direct { .. } => "direct",
            Self::Lm { .. } => "lm",
            Self::AdamW(_) => "adamw",
        }
    }
}

impl Plan {
    /// The plan for the rest of a run that has done `done` epochs and reached `weights`.
    pub(crate) fn continued(&self, done: usize, weights: Option<Weights>) -> Self {
        let method = match self.method {
            Method::AdamW(settings) => Method::AdamW(AdamSettings {
                epochs: settings.epochs.saturating_sub(done),
                warm_up: if weights.is_some() { RESUME_WARM_UP } else { settings.warm_up },
                ..settings
            }),
            Method::Lm { epochs, robust } => {
                Method::Lm { epochs: epochs.map(|epochs| epochs.saturating_sub(done)), robust }
            }
            direct @ Method::Direct { .. } => direct,
        };
        Self { method, start: weights.or(self.start.clone()), ..self.clone() }
    }

    /// Whether the solver can run on a GPU, where shnn uses no f64.
    pub fn suits_gpu(&self) -> bool {
        matches!(
            self.method,
            Method::Lm { .. } | Method::AdamW(AdamSettings { precision: Precision::F32, .. })
        )
    }

    pub(crate) fn scaling(&self, problem: &Problem) -> Scaling {
        if self.scaled {
            Scaling::fitted(&self.architecture, &problem.region, &problem.train)
        } else {
            Scaling::identity(&self.architecture)
        }
    }

    /// The weights to begin with, in scaled units.
    pub(crate) fn starting_weights(&self, scaling: &Scaling) -> Weights {
        match &self.start {
            Some(weights) => scaling.unfold(weights.clone()),
            None => crate::init::orthogonal(&self.architecture, self.seed),
        }
    }
}
