//! Turns settings into solvers and sizes: the automatic choices, and the paper's recipe.

use crate::{Conflict, Error, Scheme, Setting, Settings, Solver, Warning};
use shnn_model::{Architecture, Precision, Weights};
use shnn_train::{AdamSettings, Algorithm, Plan, RESUME_WARM_UP};

/// `auto` gives `lm` no more weights than this: its cost grows as their cube.
const AUTO_LM_WEIGHTS: usize = 6_000;
/// `lm` holds some 20 bytes for each pair of weights, which is 2 GB here.
const MAX_LM_WEIGHTS: usize = 10_000;
pub(crate) const ADAMW_EPOCHS: usize = 5_000;
/// With measuring, a default run then ends within a minute.
const DEFAULT_TIME_LIMIT: f64 = 50.0;

/// The units of a second try in the plane.
const WIDER: usize = 500;
/// A first try by `direct` that leaves a larger scaled loss cannot become exact, and gives way to `lm`.
const PROMISING: f64 = 1e-6;

/// What is known about a run before its data are made.
pub(crate) struct Planner<'a> {
    pub(crate) settings: &'a Settings,
    pub(crate) dim: usize,
    pub(crate) h: f64,
    /// The angles that are fed as sine and cosine.
    pub(crate) angles: Vec<usize>,
    /// Whether these are noiseless pairs of a built-in system, which need no search for a length scale.
    pub(crate) is_built_in: bool,
    /// Whether the pairs are simulated without noise, so that a wider network always fits better.
    pub(crate) is_noiseless: bool,
    pub(crate) start: Option<Weights>,
}

impl From<Algorithm> for Solver {
    fn from(algorithm: Algorithm) -> Self {
        match algorithm {
            Algorithm::Direct { .. } => Self::Direct,
            Algorithm::Lm { .. } => Self::Lm,
            Algorithm::AdamW(_) => Self::AdamW,
        }
    }
}

/// Layers, width and pairs.
type Size = (usize, usize, usize);

impl Planner<'_> {
    fn paper_size(&self) -> Size {
        match (self.dim, self.h) {
            (2, 0.15..) => (2, 200, 2_000),
            (2, 0.075..) => (3, 200, 4_000),
            (2, _) => (4, 200, 10_000),
            (_, 0.15..) => (3, 400, 100_000),
            _ => (4, 600, 100_000),
        }
    }

    fn default_size(&self, solver: Solver) -> Size {
        match (solver, self.dim) {
            _ if self.settings.recipe.is_some() => self.paper_size(),
            (Solver::AdamW, 2) => (2, 200, 2_000),
            (Solver::AdamW, dim) => (3, 200.max(4 * dim), 20_000),
            (Solver::Lm, 2) => (2, 20, 2_000),
            (Solver::Lm, 4 | 6) => (3, 32, 40_000),
            // With many coordinates, the weights go furthest in one wide layer.
            // Fewer units than coordinates could not even bend H in every direction.
            (Solver::Lm, dim) => (1, (2_400 / (dim + 2)).max(dim + dim / 4), 20_000),
            (_, 2) => (1, 200, 2_000),
            _ => (1, 500, 5_000),
        }
    }

    fn architecture(&self, solver: Solver) -> Architecture {
        if let Some(start) = &self.start {
            return start.architecture.clone();
        }
        let (layers, width, _) = self.default_size(solver);
        let widths = vec![self.settings.width.unwrap_or(width); self.settings.layers.unwrap_or(layers)];
        Architecture { dim: self.dim, angles: self.angles.clone(), widths }
    }

    /// The solvers to try, in order.
    pub(crate) fn solvers(&self) -> Vec<Solver> {
        let settings = self.settings;
        let layers = self.start.as_ref().map(|start| start.architecture.widths.len()).or(settings.layers);
        let lm_fits = self.architecture(Solver::Lm).parameter_count() <= AUTO_LM_WEIGHTS;
        let iterative = if lm_fits { Solver::Lm } else { Solver::AdamW };
        match settings.solver.unwrap_or_default() {
            Solver::Auto if settings.recipe.is_some() || settings.learning_rate.is_some() => {
                vec![Solver::AdamW]
            }
            Solver::Auto if settings.epochs.is_some() || layers > Some(1) => vec![iterative],
            Solver::Auto if self.dim == 2 || !lm_fits => vec![Solver::Direct],
            // Random units cannot fill more dimensions than four.
            Solver::Auto if self.dim == 4 => vec![Solver::Direct, Solver::Lm],
            Solver::Auto => vec![Solver::Lm],
            chosen => vec![chosen],
        }
    }

    /// The number of pairs to simulate.
    pub(crate) fn samples(&self) -> usize {
        let wanted = |solver| match solver {
            Solver::Direct if self.may_widen() => 6 * WIDER,
            Solver::Direct => self.default_size(solver).2.max(6 * self.architecture(solver).widest()),
            _ => self.default_size(solver).2,
        };
        self.settings.samples.unwrap_or_else(|| self.solvers().into_iter().map(wanted).max().unwrap_or(0))
    }

    /// The most pairs to take from a table. More would cost time and memory, and change little.
    pub(crate) fn most_measured(&self) -> usize {
        self.settings.samples.unwrap_or(if self.solvers() == [Solver::Direct] { 50_000 } else { 500_000 })
    }

    pub(crate) fn time_limit(&self) -> Option<f64> {
        let is_open_ended = self.settings.epochs.is_none() && self.solvers().contains(&Solver::Lm);
        self.settings.time_limit.or(is_open_ended.then_some(DEFAULT_TIME_LIMIT))
    }

    /// Settings that the chosen solver has no use for.
    pub(crate) fn unused_settings(&self) -> Vec<Warning> {
        let (settings, solver) = (self.settings, self.solvers()[0]);
        let unused = [
            (Setting::LearningRate, settings.learning_rate.is_some() && solver != Solver::AdamW),
            (Setting::Epochs, settings.epochs.is_some() && solver == Solver::Direct),
        ];
        let unused = unused.into_iter().filter(|(_, is_unused)| *is_unused);
        unused.map(|(setting, _)| Warning::UnusedSetting { setting, solver }).collect()
    }

    pub(crate) fn plans(&self) -> Result<Vec<Plan>, Error> {
        let solvers = self.solvers();
        let mut plans = solvers
            .iter()
            .map(|&solver| self.plan(solver, solvers.last() == Some(&solver)))
            .collect::<Result<Vec<_>, _>>()?;
        if self.may_widen() {
            plans.push(plans[0].clone());
            plans[1].architecture.widths = vec![WIDER];
        }
        Ok(plans)
    }

    /// Whether a fit in the plane that is not exact is tried again with more units.
    fn may_widen(&self) -> bool {
        let Settings { width, layers, scheme, .. } = self.settings;
        let is_open = width.is_none() && layers.is_none() && self.start.is_none();
        let can_be_exact = self.is_noiseless && scheme.is_none_or(Scheme::is_symplectic);
        is_open && can_be_exact && !self.is_built_in && self.dim == 2 && self.solvers() == [Solver::Direct]
    }

    fn plan(&self, solver: Solver, is_last: bool) -> Result<Plan, Error> {
        let (settings, architecture) = (self.settings, self.architecture(solver));
        if let Some(limit) = architecture.broken_limit() {
            return Err(Conflict::NetworkTooLarge(limit).into());
        }
        if settings.recipe.is_some() && solver != Solver::AdamW {
            return Err(Conflict::RecipeSolver(solver).into());
        }
        let algorithm = match solver {
            Solver::Lm if architecture.parameter_count() > MAX_LM_WEIGHTS => {
                return Err(Conflict::TooLargeForLm {
                    weights: architecture.parameter_count(),
                    most: MAX_LM_WEIGHTS,
                }
                .into());
            }
            // The plain HNN fits no pair exactly, and is by definition the least-squares answer.
            Solver::Lm => Algorithm::Lm {
                epochs: settings.epochs,
                robust: settings.scheme.is_none_or(Scheme::is_symplectic),
            },
            Solver::AdamW => Algorithm::AdamW(AdamSettings {
                epochs: settings.epochs.unwrap_or(ADAMW_EPOCHS),
                rate: settings.learning_rate.unwrap_or(1e-3),
                warm_up: if self.start.is_some() { RESUME_WARM_UP } else { 0 },
                amsgrad: settings.recipe.is_some(),
                precision: self.start.as_ref().map_or(Precision::F32, |start| start.precision),
            }),
            Solver::Direct | Solver::Auto => Algorithm::Direct {
                search_below: match is_last {
                    true if self.is_built_in && self.dim == 2 => 0.0,
                    true => f64::INFINITY,
                    false => PROMISING,
                },
                // A first try must be quick, and its accuracy does not depend on more points.
                points: (!is_last).then(|| 5 * architecture.widest()),
            },
        };
        let (seed, scaled) = (settings.seed.unwrap_or(0), settings.recipe.is_none());
        Ok(Plan { architecture, algorithm, seed, start: self.start.clone(), guess: None, scaled })
    }
}
