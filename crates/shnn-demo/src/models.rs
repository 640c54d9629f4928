//! The models on show, and what has been worked out from them.

use shnn::analysis::EnergyError;
use shnn::dynamics::pace::{SLICE, pause};
use shnn::figures::{Comparison, Memo, ModelFacts, PlaneKey, SampleCache, Sampler, Series, Slice};
use shnn::model::Precision;
use shnn::{Device, Error, Gpu, Job, Learned, Order, Pairs, Phase, Scheme, Settings, Source};
use std::cell::{Cell, OnceCell, RefCell};
use std::{rc::Rc, sync::Arc};

/// With more weights than this, a network is worth starting a GPU for.
const WIDE: usize = 100_000;

pub(crate) fn is_wide(learned: &Learned) -> bool {
    let weights = &learned.model().weights;
    weights.precision == Precision::F32 && weights.values.len() > WIDE
}

/// The step between the orders of a model, which is also the order of its network as it stands.
pub(crate) fn order_stride(learned: &Learned) -> usize {
    learned.model().scheme.map_or(1, Scheme::order)
}

/// How models that were trained here came about.
pub(crate) struct Origin {
    source: Rc<Source>,
    pub(crate) settings: Settings,
    /// Some of the training pairs, once they are made.
    pub(crate) pairs: OnceCell<Pairs>,
}

impl Origin {
    pub(crate) fn new(source: Rc<Source>, settings: Settings, pairs: Option<Pairs>) -> Self {
        Self { source, settings, pairs: pairs.map_or_else(OnceCell::new, OnceCell::from) }
    }

    /// Makes the pairs again, if the models were restored without them. `h` is theirs.
    pub(crate) async fn make_pairs(&self, h: f64) -> Result<(), Error> {
        if self.pairs.get().is_none() {
            let h = self.settings.h.or(Some(h).filter(|_| matches!(*self.source, Source::Recording(_))));
            let mut job =
                Job::new(&self.source, &Settings { h, device: Some(Device::Cpu), ..self.settings.clone() })?;
            while job.phase() == Phase::Data {
                job.work_for(SLICE.as_secs_f64()).await?;
                pause().await;
            }
            self.pairs.get_or_init(|| job.sample_of_pairs());
        }
        Ok(())
    }
}

pub(crate) struct ModelSet {
    /// Never empty. The last is the main one, which is saved and reported.
    pub(crate) models: Vec<Arc<Learned>>,
    pub(crate) origin: Option<Origin>,
    /// Whether their training has ended.
    pub(crate) is_final: bool,
    pub(crate) samples: SampleCache,
    pub(crate) usual_start: OnceCell<Vec<f64>>,
    /// The main model with the verdict of its test, which is how it is saved.
    pub(crate) tested: OnceCell<Learned>,
    has_chosen_orders: Cell<bool>,
    slices: Memo<PlaneKey, Slice>,
    energy_errors: RefCell<Vec<(Series, f64)>>,
}

impl ModelSet {
    pub(crate) fn new(models: Vec<Arc<Learned>>, origin: Option<Origin>, is_final: bool) -> Self {
        Self {
            models,
            origin,
            is_final,
            samples: SampleCache::default(),
            usual_start: OnceCell::new(),
            tested: OnceCell::new(),
            has_chosen_orders: Cell::new(false),
            slices: Memo::default(),
            energy_errors: RefCell::default(),
        }
    }

    /// The main model's file, and then those of the models that it is compared with.
    pub(crate) fn read(files: &[Vec<u8>]) -> Result<Vec<Arc<Learned>>, Error> {
        let mut models: Vec<Arc<Learned>> = Vec::new();
        for file in files {
            let learned = Learned::from_bytes(file)?;
            let (model, region) = (learned.model(), learned.region());
            let suits = |known: &Arc<Learned>| {
                let (details, others) = (&known.model().details, &model.details);
                known.region() == region
                    && (&details.system, &details.formula) == (&others.system, &others.formula)
                    && Series::of(known.model(), 1) != Series::of(model, 1)
            };
            if !models.iter().all(suits) {
                let rule =
                    "models that are compared must have the same system and region, and different schemes";
                return Err(Error::Conflict(format!("{rule}. Open them one at a time")));
            }
            models.insert(0, learned.into());
        }
        if models.is_empty() { Err(Error::NotStarted) } else { Ok(models) }
    }

    pub(crate) fn main(&self) -> &Learned {
        &self.models[self.models.len() - 1]
    }

    /// Some of the training pairs, if they are at hand.
    pub(crate) fn pairs(&self) -> Option<&Pairs> {
        self.origin.as_ref()?.pairs.get()
    }

    pub(crate) fn facts(&self) -> ModelFacts {
        ModelFacts { has_pairs: self.origin.is_some(), ..ModelFacts::of(self.main()) }
    }

    /// The orders at which some model differs from the order before. None if no model has a correction.
    pub(crate) fn distinct_orders(&self) -> Vec<usize> {
        let corrected = || self.models.iter().filter(|learned| learned.correction().highest_order() > 1);
        let exists = |order: &usize| corrected().any(|learned| order.is_multiple_of(order_stride(learned)));
        (1..=shnn::analysis::MAX_ORDER).filter(exists).collect()
    }

    pub(crate) fn has_chosen_orders(&self) -> bool {
        self.has_chosen_orders.get()
    }

    /// Judges the terms of each model's correction, as the command does.
    pub(crate) async fn choose_orders(&self) {
        for learned in &self.models {
            learned.order_choice_paced().await;
        }
        self.has_chosen_orders.set(true);
    }

    /// The truth, and each model at `order` or at the nearest that it has. One model alone is shown
    /// uncorrected too, if `with_raw`. The automatic order must have been chosen.
    pub(crate) fn comparison(
        &self,
        order: Order,
        with_raw: bool,
        gpu: Option<&Gpu>,
    ) -> Result<Comparison<'_>, Error> {
        let mut models = Vec::new();
        for learned in &self.models {
            let number = if let Order::Number(number) = order { number } else { learned.order(order)? };
            let number =
                number.next_multiple_of(order_stride(learned)).min(learned.correction().highest_order());
            let orders = (with_raw && self.models.len() == 1).then_some(1).into_iter().chain([number]);
            for order in orders {
                if let Some(gpu) = gpu.filter(|_| is_wide(learned)) {
                    let series = Series::of(learned.model(), order);
                    self.samples
                        .sampler(&series, || Sampler::of(learned, order))?
                        .use_gpu(gpu, learned, order);
                }
                models.push((&**learned, order));
            }
        }
        Comparison::new(models, &self.samples)
    }

    /// The plane of `axes` that `state` lies in.
    pub(crate) fn slice(&self, axes: [usize; 2], state: &[f64]) -> Rc<Slice> {
        let slice = Slice::of(self.main(), axes, state);
        self.slices.get_or(slice.key(), || slice)
    }

    /// ε_H of a series, if it has been measured.
    pub(crate) fn energy_error(&self, series: &Series) -> Option<f64> {
        self.energy_errors.borrow().iter().find(|(known, _)| known == series).map(|(_, error)| *error)
    }

    /// Measures ε_H of `model` at the states where the command does.
    pub(crate) async fn measure(&self, model: &Sampler, truth: &Sampler) {
        let points = self.main().measuring_points();
        let (learned, truth) = (model.evaluate(&points).await, truth.evaluate(&points).await);
        let error = EnergyError::between(&learned.energies, &truth.energies).mean;
        self.energy_errors.borrow_mut().push((model.series.clone(), error));
    }
}
