use crate::plans::Planner;
use crate::{Conflict, Device, Error, Recipe, Scheme, Settings, Solver, Source, Warning};
use serde::Serialize;
use shnn_model::Weights;
use shnn_train::Plan;

/// A run with its automatic choices made. Making one fits nothing and simulates nothing.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify), tsify(missing_as_null))]
pub struct RunSpec {
    /// The numbers in one state.
    pub dim: usize,
    /// The time between snapshots, or `None` while a recording's is still to be chosen.
    pub h: Option<f64>,
    /// The scheme in the loss.
    #[cfg_attr(
        feature = "typescript",
        tsify(type = r#""forward-euler" | "symplectic-euler" | "midpoint" | "exact""#)
    )]
    pub scheme: Scheme,
    /// Whether training goes on through the exact flow if the step proves too long for that scheme.
    pub may_go_on_exactly: bool,
    /// The solvers, in the order in which they are tried.
    pub solvers: Vec<Solver>,
    /// The units of each layer of the first try.
    pub widths: Vec<usize>,
    /// The most pairs.
    pub samples: usize,
    /// The most seconds for the solvers.
    pub time_limit: Option<f64>,
    /// Whether it is only solves in the plane, which are over before anyone could watch them.
    pub is_instant: bool,
    /// Whether the settings ask for a GPU that the solver can use, or leave the choice and the run
    /// is large enough to gain from one.
    pub wants_gpu: bool,
    /// The settings that it was made from.
    pub settings: Settings,
    /// The indices into q that are fed as sine and cosine.
    #[serde(skip)]
    pub(crate) angles: Vec<usize>,
    #[serde(skip)]
    pub(crate) plans: Vec<Plan>,
    #[serde(skip)]
    pub(crate) is_noiseless: bool,
    #[serde(skip)]
    pub(crate) warnings: Vec<Warning>,
}

impl RunSpec {
    /// Resolves `settings` for `source`, and refuses those that cannot work.
    pub fn new(source: &Source, settings: &Settings) -> Result<Self, Error> {
        Self::starting_from(&*source.observed(settings)?, settings, None)
    }

    pub(crate) fn starting_from(
        source: &Source,
        settings: &Settings,
        start: Option<Weights>,
    ) -> Result<Self, Error> {
        settings.check()?;
        let named_angles = source.angles(settings)?;
        let angles = match &start {
            Some(start) => start.architecture.angles.clone(),
            None if settings.raw_angles || settings.recipe.is_some() => Vec::new(),
            None => named_angles,
        };
        let papers = settings.recipe.map(|Recipe::Paper| Scheme::Midpoint);
        let scheme = match settings.scheme.or(papers) {
            None if source.is_uneven() => Scheme::Exact,
            // A recording can be interpolated to one step, and pairs cannot.
            Some(scheme)
                if scheme != Scheme::Exact
                    && source.is_uneven()
                    && !matches!(source, Source::Recording(_)) =>
            {
                return Err(Conflict::UnevenSteps(scheme).into());
            }
            named => named.unwrap_or_default(),
        };
        let (h, is_simulated) = (source.h(settings)?, source.truth().is_some());
        let is_noiseless = is_simulated && settings.noise.is_none_or(|sigma| sigma == 0.0);
        let is_built_in = is_noiseless && matches!(source, Source::System(_));
        let planner = Planner { settings, dim: source.dim(), h, angles, is_built_in, is_noiseless, start };
        let (plans, solvers, time_limit) = (planner.plans()?, planner.solvers(), planner.time_limit());
        let samples = if is_simulated {
            planner.samples()
        } else {
            planner.most_measured().min(source.available_pairs())
        };

        let (device, suits_gpu) = (settings.device.unwrap_or_default(), plans.iter().any(Plan::suits_gpu));
        let wants_gpu = match device {
            Device::Auto => plans
                .iter()
                .any(|plan| crate::device::training_gains(plan, samples - samples / 5, time_limit)),
            Device::Cpu => false,
            _ => suits_gpu,
        };
        let mut warnings = planner.unused_settings();
        warnings.extend(
            (!suits_gpu && !matches!(device, Device::Auto | Device::Cpu)).then_some(Warning::StayedOnCpu),
        );
        // A number of epochs is a budget that a second fit would overrun.
        let is_open_ended =
            !solvers.contains(&Solver::AdamW) && (settings.epochs.is_none() || solvers == [Solver::Direct]);
        Ok(Self {
            dim: source.dim(),
            h: (settings.h.is_some() || !matches!(source, Source::Recording(_))).then_some(h),
            may_go_on_exactly: settings.scheme.is_none() && scheme != Scheme::Exact && is_open_ended,
            is_instant: solvers == [Solver::Direct] && source.dim() == 2,
            widths: plans[0].architecture.widths.clone(),
            settings: settings.clone(),
            angles: planner.angles,
            scheme,
            solvers,
            samples,
            time_limit,
            wants_gpu,
            plans,
            is_noiseless,
            warnings,
        })
    }

    /// The positions that are taken as angles, by their standard names.
    pub fn angle_names(&self) -> Vec<String> {
        crate::source::angle_names(&self.angles)
    }

    pub(crate) fn seed(&self) -> u64 {
        self.settings.seed.unwrap_or(0)
    }
}
