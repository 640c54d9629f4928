use crate::models::{ModelSet, is_wide};
use serde::Serialize;
use shnn::data::Roles;
use shnn::dynamics::{Layout, coordinate_names};
use shnn::figures::View;
use shnn::{Model, Settings, Solver, Source};

/// What a model says of itself. Its text comes from a file, and may be anything.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify), tsify(missing_as_null))]
pub struct About {
    /// The name of the system that the data came from.
    pub system: Option<String>,
    /// The formula that the data came from.
    pub hamiltonian: Option<String>,
    /// The box round its data, as `LO:HI` for each coordinate.
    pub region: String,
    /// The positions that it takes as angles.
    pub angles: Vec<String>,
    /// Whether it keeps measured pairs, to show what it does not explain of them.
    pub has_snapshots: bool,
    /// Whether it is an f32 network so wide that a GPU would draw it sooner.
    pub is_wide: bool,
    /// Whether the true H is known.
    pub has_truth: bool,
    /// The names of a state's numbers.
    pub coordinates: Vec<String>,
    /// The scheme in the loss. `None` if the network is H itself.
    pub scheme: Option<String>,
    /// The time between snapshots.
    pub h: f64,
    /// The units of each layer.
    pub widths: Vec<usize>,
    /// How it was trained, if it records that.
    pub training: Option<TrainingInfo>,
    /// The settings that make it again, if it records its training.
    pub settings: Option<Settings>,
    /// How its table was read, if it records that.
    #[cfg_attr(feature = "typescript", tsify(type = "Roles | null"))]
    pub columns: Option<Roles>,
    /// The views that suit it.
    pub views: Vec<View>,
}

/// How a model was trained.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct TrainingInfo {
    /// The solver that made the weights.
    pub solver: String,
    /// Where it ran.
    pub device: String,
    /// The epochs that it ran.
    pub epochs: f64,
    /// The held-out loss of the weights.
    pub test_loss: f64,
    /// The settings of the run, as JSON.
    pub settings: String,
}

/// The recorded settings, as they must be given to make `model` from nothing. Those of a resumed
/// run leave out the network's shape and the earlier epochs.
pub(crate) fn settings_of(model: &Model) -> Option<Settings> {
    let (training, shape) = (model.details.training.as_ref()?, &model.weights.architecture);
    let recorded: Settings = serde_json::from_value(training.settings.clone()).ok()?;
    let source = Source::recorded_in(model);
    let has_epochs = recorded.epochs.is_some() && recorded.solver != Some(Solver::Direct);
    let has_angles = !recorded.angles.is_empty()
        || matches!(source, Some(Source::System(system)) if !system.angles().is_empty());
    let settings = Settings {
        layers: Some(shape.widths.len()),
        width: Some(shape.widest()),
        epochs: has_epochs.then_some(training.epochs),
        raw_angles: recorded.raw_angles && (has_angles || source.is_none()),
        // A table's count of pairs is a result, and to ask for it would thin them differently.
        samples: recorded.samples.filter(|_| source.is_some()),
        ..recorded
    };
    settings.check().is_ok().then_some(settings)
}

impl About {
    /// Describes the main model.
    pub(crate) fn new(models: &ModelSet) -> Self {
        let learned = models.main();
        let (model, region, names) = (learned.model(), learned.region(), coordinate_names(learned.dim()));
        let sides: Vec<_> =
            region.lower.iter().zip(&region.upper).map(|(low, high)| format!("{low:?}:{high:?}")).collect();
        Self {
            system: model.details.system.clone(),
            hamiltonian: model.details.formula.clone(),
            region: sides.join(","),
            angles: model
                .weights
                .architecture
                .angles
                .iter()
                .map(|angle| names[Layout::of(names.len()).position(*angle)].clone())
                .collect(),
            has_snapshots: model.details.snapshots.is_some(),
            is_wide: is_wide(learned),
            has_truth: learned.truth().is_some(),
            coordinates: names,
            scheme: model.scheme.map(|scheme| scheme.to_string()),
            h: model.h,
            widths: model.weights.architecture.widths.clone(),
            training: model.details.training.as_ref().map(|training| TrainingInfo {
                solver: training.solver.clone(),
                device: training.device.clone(),
                epochs: training.epochs as f64,
                test_loss: training.best.test,
                settings: training.settings.to_string(),
            }),
            settings: settings_of(model),
            columns: model.details.columns.is_some().then(|| learned.roles()),
            views: models.facts().views(),
        }
    }
}
