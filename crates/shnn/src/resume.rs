//! The source and the settings of a run that goes on from a model.

use crate::plans::ADAMW_EPOCHS;
use crate::source::angle_names;
use crate::{
    Conflict, Device, Error, Formula, Hamiltonian, Model, Scheme, Setting, Settings, Solver, Source,
};

/// The settings that `model` records, or none.
pub(crate) fn recorded_settings(model: &Model) -> Settings {
    let training = model.details.training.as_ref();
    training.and_then(|training| serde_json::from_value(training.settings.clone()).ok()).unwrap_or_default()
}

/// Whether `formula` moves as the one that `model` learned does, however it is spelled.
fn is_same_formula(formula: &Formula, model: &Model) -> bool {
    let Some(Source::Formula(earlier, region)) = Source::recorded_in(model) else { return true };
    let points = region.measuring_points(50);
    let is_close = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-10 * (a.abs() + b.abs());
    formula.dim() == earlier.dim()
        && formula
            .evaluate(&points)
            .fields
            .values()
            .iter()
            .zip(earlier.evaluate(&points).fields.values())
            .all(is_close)
}

impl Source {
    /// [`Self::formula`] for a run that resumes `model`. Where `sides` are silent, the region is the model's.
    pub fn resumed_formula(
        text: &str,
        sides: Option<&str>,
        angles: &[String],
        model: &Model,
    ) -> Result<Self, Error> {
        let formula: Formula = text.parse()?;
        match model.details.region.clone().filter(|region| region.dim() == formula.dim() && region.is_box()) {
            Some(region) => Self::formula_in(formula, region, sides),
            None => Self::formula(text, sides, angles),
        }
    }
}

impl Settings {
    /// These settings, with what they leave open taken from `model`. Budgets belong to one run, and
    /// the network's shape comes from its weights.
    pub(crate) fn resuming(&self, source: &Source, model: &Model) -> Result<Self, Error> {
        if model.scheme.is_none() && (model.details.baked_order.is_some() || model.h == 0.0) {
            return Err(Conflict::ResumeBaked.into());
        }
        let (earlier, shape) = (recorded_settings(model), &model.weights.architecture);
        let scheme = model.scheme.unwrap_or(Scheme::Exact);
        let same_solver = self.solver.is_none_or(|solver| Some(solver) == earlier.solver);
        let settings = Self {
            h: self.h.or(Some(model.h)),
            // A run through the exact flow may have been stopped while it was making its start.
            scheme: self
                .scheme
                .or(earlier.scheme.filter(|earlier| *earlier == Scheme::Exact))
                .or(Some(scheme)),
            solver: self.solver.or(earlier.solver),
            recipe: self.recipe.or(earlier.recipe.filter(|_| same_solver)),
            learning_rate: self.learning_rate.or(earlier.learning_rate.filter(|_| same_solver)),
            samples: self.samples.or(earlier.samples.filter(|_| source.truth().is_some())),
            noise: self.noise.or(earlier.noise),
            seed: self.seed.or(earlier.seed),
            raw_angles: shape.angles.is_empty(),
            angles: if self.angles.is_empty() { angle_names(&shape.angles) } else { self.angles.clone() },
            ..self.clone()
        };
        let other_system = match (source, &model.details.system) {
            (Source::System(given), Some(name)) => given.to_string() != *name,
            (Source::Formula(given, _), _) => !is_same_formula(given, model),
            _ => false,
        };
        if other_system || source.dim() != shape.dim {
            return Err(Conflict::ResumeDiffers(Setting::System).into());
        }
        // H itself does not depend on the step, and any fit can start one through the exact flow.
        let is_exact = settings.scheme == Some(Scheme::Exact);
        let differences = [
            (Setting::H, !is_exact && (source.h(&settings)? / model.h - 1.0).abs() > 1e-6),
            (Setting::Scheme, !is_exact && settings.scheme != Some(scheme)),
            (Setting::Layers, self.layers.is_some_and(|layers| layers != shape.widths.len())),
            (Setting::Width, self.width.is_some_and(|width| width != shape.widest())),
            (Setting::Angles, self.raw_angles && !shape.angles.is_empty()),
        ];
        match differences.into_iter().find(|(_, differs)| *differs) {
            Some((setting, _)) => Err(Conflict::ResumeDiffers(setting).into()),
            None => Ok(settings),
        }
    }

    /// The settings for the rest of a run whose device was lost when it had reached `model`.
    pub(crate) fn after_losing_device(&self, model: &Model) -> Result<Self, Error> {
        let done = model.details.training.as_ref().ok_or(Error::NoHistory)?.epochs;
        let planned =
            self.epochs.or((recorded_settings(model).solver == Some(Solver::AdamW)).then_some(ADAMW_EPOCHS));
        Ok(Self {
            epochs: planned.map(|epochs| epochs.saturating_sub(done)),
            device: Some(Device::Cpu),
            ..self.clone()
        })
    }
}
