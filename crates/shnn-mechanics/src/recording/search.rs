//! The choice of a form, and of how to fit it, by cross-validated forecasts.

use super::data::{Data, HORIZON};
use super::scoring::{FLOOR, Scoring};
use super::shooting::Shooting;
use super::weak::{Weak, Widths};
use crate::form::Setting;
use crate::ladder::{Candidate, Ladder, Scope};
use crate::linear::{Fit, Freedom};
use crate::{Damping, FitError, Form, Mass, Mechanics, Options, Potential, Rung, Timing};
use std::f64::consts::TAU;

/// The most weights in a model. A solve then takes a few tens of milliseconds.
const MOST_WEIGHTS: usize = 1500;
/// What forms are compared on.
const COMPARED: Size = Size { bumps: 1400, shooting: 6e6 };
/// What the chosen form is fitted to. A longer recording than this takes is sampled evenly.
const FINAL: Size = Size { bumps: 100_000, shooting: 4e7 };
/// A form whose misfit is so many times that of the choice is not worth its forecasts.
const HOPELESS: f64 = 5.0;
/// Where shooting leaves less than this share of the error, the weak form could not tell the forms apart.
const MUCH_BETTER: f64 = 0.5;
/// The leads that are tried, in periods.
const LEADS: std::ops::RangeInclusive<f64> = 0.1..=2.0;
/// Rows are clean if their noise is below this share of half their range.
const CLEAN: f64 = 0.003;
/// The lengths of the windows of shooting that are tried, in periods.
const WINDOWS: [f64; 2] = [1.5, 6.0];

#[derive(Clone, Copy)]
struct Size {
    bumps: usize,
    /// The multiplications in one pass.
    shooting: f64,
}

/// How a form is fitted and used.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Method {
    widths: Widths,
    /// The length of a window of shooting, in periods, if the fit is refined.
    window: Option<f64>,
    /// The lead of a forecast, in periods.
    lead: f64,
}

/// Where a search stands.
pub(super) struct Choice {
    pub(super) best: Candidate,
    /// The model that follows the data most closely, though it may not forecast best.
    pub(super) closest: Candidate,
    pub(super) method: Method,
    pub(super) timing: Timing,
    pub(super) rungs: Vec<Rung>,
    pub(super) setting: Setting,
}

pub(super) struct Search<'a> {
    data: &'a Data,
    scoring: Scoring<'a>,
    scope: Scope,
    setting: Setting,
    on_best: &'a mut (dyn FnMut(&Mechanics, Timing) + Send + Sync),
}

pub(super) fn freedom(data: &Data, form: &Form) -> Freedom {
    let is_one_mass = form.mass == Mass::Equal || (form.mass == Mass::Diagonal && data.dof() == 1);
    Freedom { fixed_masses: is_one_mass && !data.has_momenta() }
}

impl<'a> Search<'a> {
    pub(super) fn new(
        data: &'a Data,
        options: &Options,
        on_best: &'a mut (dyn FnMut(&Mechanics, Timing) + Send + Sync),
    ) -> Self {
        let setting = data.setting(options);
        let scope = Scope {
            scale: setting.scale().to_vec(),
            dof: data.dof(),
            angles: options.angles.clone(),
            angles_wrap: false,
            has_momenta: data.has_momenta(),
            damping: if options.friction { Damping::Full } else { Damping::None },
            floor: FLOOR,
        };
        Self { data, scoring: Scoring::new(data), scope, setting, on_best }
    }

    async fn fit(&self, form: &Form, method: Method, size: Size) -> Option<Fit> {
        let (weak, freedom) = (Weak::new(self.data, method.widths), freedom(self.data, form));
        // A weight takes a few rows to fix. The simplest forms are tried on any data.
        let most = (self.data.fitted_samples() * self.data.dof() / 6).max(12 * self.data.dof().pow(2));
        let start = self.setting.model(form, most.min(MOST_WEIGHTS))?;
        let mut fit =
            weak.fit(&start, freedom, size.bumps).await.filter(|fit| self.setting.admits(&fit.model))?;
        if let Some(window) = method.window {
            let timing = self.scoring.timing(method.lead, fit.misfit);
            let mut shooting = Shooting::new(self.data, &fit.model, timing, window, size.shooting).await?;
            fit = shooting
                .refine(&fit, freedom, &self.setting.positions, &|misfit| {
                    self.scoring.timing(method.lead, misfit)
                })
                .await?;
        }
        self.setting.admits(&fit.model).then_some(fit)
    }

    async fn scored(&self, form: &Form, fit: &Fit, lead: f64) -> Candidate {
        let scores = self.scoring.scores(&fit.folds, self.scoring.timing(lead, fit.misfit)).await;
        Candidate { form: form.clone(), model: fit.model.clone(), misfit: fit.misfit, scores }
    }

    async fn candidate(&self, form: &Form, method: Method) -> Option<Candidate> {
        Some(self.scored(form, &self.fit(form, method, COMPARED).await?, method.lead).await)
    }

    /// The model as a user gets it, and its times.
    fn finished(&self, candidate: &Candidate, method: Method) -> (Mechanics, Timing) {
        let mut model = candidate.model.clone();
        let (mass, rate) = (model.mass_at(self.setting.positions.row(0)), TAU / self.data.periods.usual);
        // Friction below the errors that count is the fit's rounding.
        let least = |on: usize| FLOOR * mass[on * (self.data.dof() + 1)] * rate;
        model.forces.friction.retain(|term| term.size_at(self.setting.speeds[term.on]) > least(term.on));
        if !self.data.has_momenta() {
            model.normalise(&self.setting.positions);
        }
        let timing = self.scoring.timing(method.lead, 0.3 * candidate.misfit);
        (model, Timing { horizon: HORIZON * timing.period, ..timing })
    }

    fn report(&mut self, candidate: &Candidate, method: Method) {
        let (model, timing) = self.finished(candidate, method);
        (self.on_best)(&model, timing);
    }

    async fn run(&mut self, mut ladder: Ladder, method: Method) -> Option<Choice> {
        while let Some(form) = ladder.next_form() {
            let bar = ladder.chosen().map_or(f64::INFINITY, |chosen| HOPELESS * chosen.misfit.max(FLOOR));
            let Some(fit) = self.fit(&form, method, COMPARED).await.filter(|fit| fit.misfit < bar) else {
                continue;
            };
            let candidate = self.scored(&form, &fit, method.lead).await;
            if ladder.chosen().is_none() {
                self.setting.link_as(&candidate.model);
            }
            if ladder.record(candidate.clone()) {
                self.report(&candidate, method);
            }
        }
        let (best, closest) = (ladder.chosen()?.clone(), ladder.closest()?.clone());
        let timing = self.finished(&best, method).1;
        Some(Choice { best, closest, method, timing, rungs: ladder.rungs(), setting: self.setting.clone() })
    }

    /// Chooses a form by the weak form's fits.
    pub(super) async fn climb(mut self) -> Result<Choice, FitError> {
        let is_clean =
            self.data.noise.iter().zip(self.setting.scale()).all(|(noise, scale)| *noise < CLEAN * scale);
        let method = Method {
            widths: if is_clean && self.data.is_dense() { Widths::Narrow } else { Widths::Wide },
            window: None,
            lead: 0.5,
        };
        self.run(Ladder::new(self.scope.clone()), method).await.ok_or(FitError::NoFit)
    }

    /// Takes `method` if the chosen form forecasts clearly better by it. Returns by what factor its error changed.
    async fn try_method(&mut self, choice: &mut Choice, method: Method) -> f64 {
        let Some(candidate) = self.candidate(&choice.best.form, method).await else { return f64::INFINITY };
        let factor = candidate.error() / choice.best.error();
        if choice.best.forecasts_clearly_worse_than(&candidate) {
            self.report(&candidate, method);
            (choice.best, choice.method) = (candidate, method);
        }
        factor
    }

    /// Doubles or halves the lead while that improves the forecasts of `fit`.
    async fn choose_lead(&self, choice: &mut Choice, fit: &Fit) {
        choice.best = self.scored(&choice.best.form, fit, choice.method.lead).await;
        let first = choice.method.lead;
        for factor in [2.0, 0.5] {
            while LEADS.contains(&(factor * choice.method.lead)) && !choice.is_exact() {
                let other = self.scored(&choice.best.form, fit, factor * choice.method.lead).await;
                // A longer lead is the safer one on a recording with more noise.
                if !choice.best.forecasts_clearly_worse_than(&other)
                    && (factor < 1.0 || other.error() >= choice.best.error())
                {
                    break;
                }
                (choice.best, choice.method.lead) = (other, factor * choice.method.lead);
            }
            if choice.method.lead != first {
                return;
            }
        }
    }

    /// Chooses how to fit, and fits to all of the data.
    pub(super) async fn polish(mut self, mut choice: Choice) -> Choice {
        self.setting = choice.setting.clone();
        if choice.method.widths == Widths::Narrow && !choice.is_exact() {
            let method = Method { widths: Widths::Wide, ..choice.method };
            self.try_method(&mut choice, method).await;
        }
        // Between sparse rows, a rich form may only be following the errors of interpolation. Shooting has none.
        let is_rich = !matches!(choice.best.form.potential, Potential::Order(..=4) | Potential::Central(_));
        if is_rich && !self.data.is_dense() && !choice.is_exact() {
            let method = Method { window: Some(WINDOWS[0]), ..choice.method };
            let shot = self.run(Ladder::new(self.scope.clone()), method).await;
            choice = shot.filter(|shot| shot.best.error() < choice.best.error()).unwrap_or(choice);
        }
        let weak_error = choice.best.error();
        for window in WINDOWS {
            let method = Method { window: Some(window), ..choice.method };
            if choice.is_exact() || self.try_method(&mut choice, method).await > 1.0 {
                break;
            }
        }
        if choice.best.error() < MUCH_BETTER * weak_error {
            let mut ladder = Ladder::new(self.scope.clone());
            ladder.resume(choice.best.clone());
            choice = self.run(ladder, choice.method).await.unwrap_or(choice);
        }
        let size = if choice.is_exact() { COMPARED } else { FINAL };
        if let Some(fit) = self.fit(&choice.best.form, choice.method, size).await {
            self.choose_lead(&mut choice, &fit).await;
        }
        (choice.best.model, choice.timing) = self.finished(&choice.best, choice.method);
        if choice.best.model.forces.friction.is_empty() {
            choice.best.form.damping = Damping::None;
        }
        choice
    }
}

impl Choice {
    fn is_exact(&self) -> bool {
        self.best.error() < 2.0 * FLOOR
    }
}
