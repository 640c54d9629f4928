//! The paper's Figure 3, ε_H against h, with higher orders added. One model is trained at a time.

use crate::models::ModelSet;
use shnn::dynamics::pace::{SLICE, pause};
use shnn::figures::{Curve, Memo, Series, Spread, against_h};
use shnn::plot::{Figure, Mark, Shape};
use shnn::{Error, Event, Job, Order, Region, Scheme, Settings, Solver, Source};
use std::{cell::RefCell, rc::Rc};

/// The paper's steps, and one at which its series has given out.
const STEPS: [f64; 6] = [0.8, 0.4, 0.2, 0.1, 0.05, 1.6];
/// The step at which the curves lie furthest apart.
const NAMED_AT: f64 = 0.4;
/// Each scheme, with the orders that are drawn. The last takes longest.
const CURVES: [(Scheme, &[usize]); 4] = [
    (Scheme::ForwardEuler, &[1]),
    (Scheme::SymplecticEuler, &[1, 2, 4]),
    (Scheme::Midpoint, &[2, 4, 6]),
    (Scheme::Exact, &[1]),
];

/// Sweeps under their system or formula, its region, and their settings.
pub(crate) type SweepCache = Memo<(Option<String>, Option<String>, Option<Region>, Settings), Sweep>;

pub(crate) struct Sweep {
    source: Source,
    settings: Settings,
    /// For each model so far, ε_H at the orders that are drawn, or nothing if it could not be fitted.
    errors: RefCell<Vec<Vec<Spread>>>,
}

/// The step, the scheme and the orders of each model, in the order of their training.
fn cells() -> impl Iterator<Item = (f64, Scheme, &'static [usize])> {
    let (series, exact) = CURVES.split_at(CURVES.len() - 1);
    let at_each_step = |curves: &'static [(Scheme, &'static [usize])]| {
        STEPS.into_iter().flat_map(move |h| curves.iter().map(move |&(scheme, orders)| (h, scheme, orders)))
    };
    at_each_step(series).chain(at_each_step(exact))
}

impl Sweep {
    /// For the system of `models`, and with their settings as far as a direct solve can have them.
    /// Then a model on show is a point of its curve.
    pub(crate) fn of(models: &ModelSet, cache: &SweepCache) -> Result<Rc<Self>, Error> {
        let model = models.main().model();
        let (source, details) = (Source::recorded_in(model).ok_or(Error::NoTruth)?, &model.details);
        let given = models.origin.as_ref().map(|origin| origin.settings.clone());
        let given = given.or_else(|| crate::about::settings_of(model)).unwrap_or_default();
        let Settings { noise, seed, raw_angles, .. } = given;
        let mut settings = Settings {
            solver: Some(Solver::Direct),
            noise,
            seed,
            raw_angles,
            angles: given.angles,
            ..Settings::default()
        };
        if Self::holds(models) {
            (settings.layers, settings.width, settings.samples) = (given.layers, given.width, given.samples);
        }
        let key = (details.system.clone(), details.formula.clone(), details.region.clone(), settings.clone());
        Ok(cache.get_or(key, || Self { source, settings, errors: RefCell::default() }))
    }

    /// Whether `models` were fitted as those of a sweep are.
    pub(crate) fn holds(models: &ModelSet) -> bool {
        let training = models.main().model().details.training.as_ref();
        training.is_some_and(|training| training.solver.parse() == Ok(Solver::Direct))
    }

    /// The share of the models that have been trained.
    pub(crate) fn progress(&self) -> f64 {
        self.errors.borrow().len() as f64 / cells().count() as f64
    }

    /// The steps at which some model could not be fitted, as when orbits run away within them.
    pub(crate) fn failed_steps(&self) -> Vec<f64> {
        let errors = self.errors.borrow();
        let failed =
            |h: &f64| cells().zip(errors.iter()).any(|(cell, errors)| cell.0 == *h && errors.is_empty());
        STEPS.into_iter().filter(failed).collect()
    }

    /// Trains and measures the next model.
    pub(crate) async fn extend(&self) {
        let Some((h, scheme, orders)) = cells().nth(self.errors.borrow().len()) else { return };
        let errors = self.measure(h, scheme, orders).await.unwrap_or_default();
        self.errors.borrow_mut().push(errors);
    }

    async fn measure(&self, h: f64, scheme: Scheme, orders: &[usize]) -> Result<Vec<Spread>, Error> {
        let mut job =
            Job::new(&self.source, &Settings { h: Some(h), scheme: Some(scheme), ..self.settings.clone() })?;
        job.skip_test();
        while job.work_for(SLICE.as_secs_f64()).await? != Event::Done {
            pause().await;
        }
        let (learned, mut errors) = (job.best().await?, Vec::new());
        for &order in orders {
            let error = learned.energy_error_paced(Order::Number(order)).await?.ok_or(Error::NoTruth)?;
            errors.push(Spread { x: h, y: error.mean, band: Some([error.quartiles[0], error.quartiles[2]]) });
        }
        Ok(errors)
    }

    /// One series for each colour of the figure.
    pub(crate) fn legend() -> Vec<Series> {
        let series = |(scheme, orders): (Scheme, &'static [usize])| {
            let corrected =
                Series { detail: "corrected".into(), ..Series::learned(scheme, orders[orders.len() - 1]) };
            [Series::learned(scheme, 1)].into_iter().chain((orders.len() > 1).then_some(corrected))
        };
        CURVES.into_iter().flat_map(series).collect()
    }

    pub(crate) fn figure(&self) -> Figure {
        let (errors, mut curves, mut notes) = (self.errors.borrow(), Vec::<Curve>::new(), Vec::new());
        for (scheme, orders) in CURVES {
            for (index, &order) in orders.iter().enumerate() {
                let own = cells().zip(errors.iter()).filter(|(cell, _)| cell.1 == scheme);
                let mut values: Vec<Spread> =
                    own.filter_map(|(_, errors)| errors.get(index).copied()).collect();
                values.sort_unstable_by(|a, b| a.x.total_cmp(&b.x));
                let series = Series::learned(scheme, order);
                // Orders of one scheme share its colour, so each is named below its curve.
                let note = |at: &Spread| {
                    Mark::new(
                        format!("order {order}"),
                        series.role.style(),
                        Shape::Note([1.05 * at.x, 0.6 * at.y]),
                    )
                };
                notes.extend(values.iter().find(|at| index > 0 && at.x == NAMED_AT).map(note));
                curves.push((series, values));
            }
        }
        let mut figure =
            against_h("Error of H against the step: mean and quartiles", "mean error of H", &[], &curves);
        figure.x.range = [0.043, 1.9];
        figure.marks.extend(notes);
        figure
    }
}
