use shnn_data::TimedPairs;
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
    pub held_out: Regression,
    /// Where the points lie.
    pub region: Region,
    /// With these, the loss goes through the exact flow, and the regressions only set the units.
    pub flow: Option<FlowPairs>,
}

/// The pairs of a fit through the exact flow.
#[derive(Debug, Clone)]
pub struct FlowPairs {
    /// The pairs to fit.
    pub train: TimedPairs,
    /// The held-out pairs.
    pub held_out: TimedPairs,
    /// Whether they are known to have no noise, so that a few of them do as well as all.
    pub are_exact: bool,
}

/// One way to fit a [`Problem`].
#[derive(Debug, Clone)]
pub struct Plan {
    /// The network's shape.
    pub architecture: Architecture,
    /// The solver.
    pub algorithm: Algorithm,
    /// The seed of the starting weights.
    pub seed: u64,
    /// Weights to go on from, in place of random ones.
    pub start: Option<Weights>,
    /// For `direct` through the flow: a network of any shape whose orbits are near the true ones.
    pub guess: Option<Weights>,
    /// Whether to train in units of the data's own size. The paper does not.
    pub scaled: bool,
}

/// A solver and its settings.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Algorithm {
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
        let (train, held_out) = (self.train.first(points), self.held_out.first(points));
        Self { train, held_out, region: self.region.clone(), flow: self.flow.clone() }
    }
}

impl Plan {
    /// The plan for the rest of a run that has done `done` epochs and reached `weights`.
    pub fn continued(&self, done: usize, weights: Option<Weights>) -> Self {
        let mut plan = self.with_epochs(|epochs| epochs.saturating_sub(done));
        if let (Algorithm::AdamW(settings), Some(_)) = (&mut plan.algorithm, &weights) {
            settings.warm_up = RESUME_WARM_UP;
        }
        Self { start: weights.or(plan.start), ..plan }
    }

    /// The plan with its number of epochs changed, if it has one.
    pub fn with_epochs(&self, change: impl Fn(usize) -> usize) -> Self {
        let mut plan = self.clone();
        if let Algorithm::AdamW(AdamSettings { epochs, .. }) | Algorithm::Lm { epochs: Some(epochs), .. } =
            &mut plan.algorithm
        {
            *epochs = change(*epochs);
        }
        plan
    }

    /// Whether the solver can run on a GPU, where shnn uses no f64.
    pub fn suits_gpu(&self) -> bool {
        matches!(
            self.algorithm,
            Algorithm::Lm { .. } | Algorithm::AdamW(AdamSettings { precision: Precision::F32, .. })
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
    pub(crate) async fn starting_weights(&self, scaling: &Scaling) -> Weights {
        match &self.start {
            Some(weights) => scaling.unfold(weights.clone()),
            None => crate::init::orthogonal(&self.architecture, self.seed).await,
        }
    }
}
