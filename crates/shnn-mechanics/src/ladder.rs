//! The search among forms, from simple to rich.
//!
//! It starts with the simplest forms, and then tries the neighbours of the best so far. The choice is the
//! simplest form that does not predict clearly worse than the best.

use crate::form::FEW;
use crate::{Damping, Form, Mass, Mechanics, Potential};
use serde::{Deserialize, Serialize};
use shnn_dynamics::statistics::mean;

/// A form predicts clearly worse if its errors are larger by this share, and by so many standard errors.
const CLEARLY: (f64, f64) = (0.03, 2.0);
/// Errors that are larger by this share are clearly so, however much the gap varies along the recording.
const ALWAYS_CLEAR: f64 = 0.3;
/// Where all forecasts are poor, as in chaos, they also scatter. It will then do in place of the standard errors
/// that the other form leaves less than this share of the misfit.
const CLOSER: f64 = 0.9;
/// A form that leaves less than this share of the misfit is followed up, even if it predicts no better.
/// That leads on where the errors of all simple forms are as large as the motion.
const PROMISING: f64 = 0.7;
/// Forecasts with errors above this share of the motion are poor. Units are then tried even if no step leads
/// to them.
const POOR: f64 = 0.03;
/// Within a smaller range than this either way, a few powers do all that waves can.
const WIDE: f64 = 0.4;
/// The search ends after so many forms, whatever is left to try.
const MOST_FORMS: usize = 60;

/// A form that was tried.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Rung {
    /// Its terms.
    pub form: Form,
    /// How many there are.
    pub weights: usize,
    /// The geometric mean of its errors on data that it was not fitted to, as a share of the motion.
    pub error: f64,
}

/// A fitted form.
#[derive(Clone)]
pub(crate) struct Candidate {
    pub(crate) form: Form,
    pub(crate) model: Mechanics,
    /// The size of the residuals that the fit left.
    pub(crate) misfit: f64,
    /// The logarithm of each prediction's error. All candidates make the same predictions.
    pub(crate) scores: Vec<f64>,
}

impl Candidate {
    pub(crate) fn error(&self) -> f64 {
        libm::exp(mean(self.scores.iter().copied()))
    }

    /// By what share its errors are larger than those of `other`, and the standard error of that.
    fn gap_to(&self, other: &Self) -> (f64, f64) {
        let gaps = || self.scores.iter().zip(&other.scores).map(|(own, other)| own - other);
        let (gap, count) = (mean(gaps()), self.scores.len() as f64);
        (gap, (mean(gaps().map(|each| (each - gap).powi(2))) / (count - 1.0).max(1.0)).sqrt())
    }

    pub(crate) fn forecasts_clearly_worse_than(&self, other: &Self) -> bool {
        let (gap, error) = self.gap_to(other);
        gap > (CLEARLY.1 * error).clamp(CLEARLY.0, ALWAYS_CLEAR)
    }

    /// Both must have been fitted in the same way.
    fn is_clearly_worse_than(&self, other: &Self) -> bool {
        let is_closer = other.error() > POOR && other.misfit < CLOSER * self.misfit;
        self.forecasts_clearly_worse_than(other) || is_closer && self.gap_to(other).0 > CLEARLY.0
    }
}

/// What the search may choose among.
#[derive(Clone)]
pub(crate) struct Scope {
    pub(crate) dof: usize,
    pub(crate) angles: Vec<usize>,
    /// Half the range of each position.
    pub(crate) scale: Vec<f64>,
    /// Whether the angles are known only modulo 2π, so that they must enter as waves.
    pub(crate) angles_wrap: bool,
    /// Whether momenta were measured, which fix each mass.
    pub(crate) has_momenta: bool,
    pub(crate) damping: Damping,
    /// Errors are not told apart below this, and nothing richer is tried.
    pub(crate) floor: f64,
}

/// The state of a search.
pub(crate) struct Ladder {
    scope: Scope,
    /// The forms to begin with.
    first: Vec<Form>,
    tried: Vec<Form>,
    candidates: Vec<Candidate>,
}

impl Ladder {
    pub(crate) fn new(scope: Scope) -> Self {
        Self { first: scope.first_forms(), scope, tried: Vec::new(), candidates: Vec::new() }
    }

    /// Begins with a form that is already fitted.
    pub(crate) fn resume(&mut self, candidate: Candidate) {
        self.tried.push(candidate.form.clone());
        self.candidates.push(candidate);
    }

    /// The form to fit next. If it can be fitted, [`Self::record`] it.
    pub(crate) fn next_form(&mut self) -> Option<Form> {
        let mut wanted = Vec::new();
        let is_exact = self.chosen().is_some_and(|chosen| chosen.error() < 2.0 * self.scope.floor);
        if !is_exact {
            wanted.extend_from_slice(&self.first);
            for leader in [self.chosen(), self.closest()].into_iter().flatten() {
                wanted.extend(self.scope.richer(&leader.form));
            }
            if self.chosen().is_some_and(|chosen| chosen.error() > POOR) {
                wanted.extend(self.scope.last_resort());
            }
        }
        wanted.extend(self.chosen().map(|chosen| self.scope.simpler(&chosen.form)).unwrap_or_default());
        let form = wanted.into_iter().find(|form| !self.tried.contains(form))?;
        self.tried.push(form.clone());
        (self.tried.len() <= MOST_FORMS).then_some(form)
    }

    /// Returns whether the candidate is now the choice.
    pub(crate) fn record(&mut self, candidate: Candidate) -> bool {
        self.candidates.push(candidate);
        self.chosen().map(|chosen| &chosen.form) == self.candidates.last().map(|last| &last.form)
    }

    pub(crate) fn chosen(&self) -> Option<&Candidate> {
        let by_error = |a: &&Candidate, b: &&Candidate| a.error().total_cmp(&b.error());
        let best = self.candidates.iter().min_by(by_error)?;
        (self.candidates.iter().filter(|candidate| !candidate.is_clearly_worse_than(best)))
            .min_by(|a, b| self.scope.complexity(a).cmp(&self.scope.complexity(b)).then(by_error(a, b)))
    }

    /// The candidate that fits the data best, if it does so much better than the choice.
    pub(crate) fn closest(&self) -> Option<&Candidate> {
        let better = |best: &'_ Candidate, next: &Candidate| next.misfit < PROMISING * best.misfit;
        let chosen = self.chosen()?;
        Some(self.candidates.iter().fold(chosen, |best, next| if better(best, next) { next } else { best }))
    }

    pub(crate) fn rungs(&self) -> Vec<Rung> {
        let rung = |candidate: &Candidate| Rung {
            form: candidate.form.clone(),
            weights: candidate.model.weight_count(),
            error: candidate.error(),
        };
        self.candidates.iter().map(rung).collect()
    }
}

impl Scope {
    /// The weights that were fitted. A coordinate that enters otherwise than it was named counts as two. So do
    /// all the shapes of one friction, which are bounded and much alike.
    fn complexity(&self, Candidate { form, model, .. }: &Candidate) -> usize {
        let renamed = (0..self.dof).filter(|index| form.waves.contains(index) != self.angles.contains(index));
        let friction: usize = model.forces.friction.iter().map(|term| term.weight_count().min(2)).sum();
        model.weight_count() - model.forces.friction_weights() + friction + 2 * renamed.count()
            - if form.mass == Mass::Equal { self.dof - 1 } else { 0 }
    }

    fn masses(&self, waves: &[usize]) -> Vec<Mass> {
        let is_coupled = self.dof > 1;
        let masses = [
            (Mass::Equal, is_coupled && !self.has_momenta),
            (Mass::Diagonal, true),
            (Mass::Linkage, is_coupled && !waves.is_empty()),
            (Mass::Constant, is_coupled && waves.is_empty()),
            (Mass::Order(2), !is_coupled || waves.len() < 2),
            (Mass::Order(3), is_coupled && !waves.is_empty()),
            (Mass::Order(4), true),
            (Mass::Order(6), true),
            (Mass::Order(8), waves.is_empty()),
        ];
        masses.into_iter().filter_map(|(mass, is_offered)| is_offered.then_some(mass)).collect()
    }

    fn potentials(&self, form: &Form) -> Vec<Potential> {
        if matches!(form.potential, Potential::Central(_)) {
            return vec![Potential::Central(1), Potential::Central(4)];
        }
        // One angle alone has no terms of odd order.
        let orders =
            [2, 3, 4, 6, 8].into_iter().filter(|order| order % 2 == 0 || self.dof > form.waves.len().min(1));
        let is_plain = form.waves.is_empty() && self.dof <= FEW;
        let counts: &[usize] = if self.dof == 1 { &[16, 48] } else { &[100, 300] };
        let units = counts.iter().filter(|_| is_plain).map(|&count| Potential::Units(count));
        let harmonics = [12, 20].into_iter().filter(|_| form.waves.len() == self.dof).map(Potential::Order);
        orders.map(Potential::Order).chain(units).chain(harmonics).collect()
    }

    /// The ways to let coordinates enter as waves: as they were named, and then otherwise. A column may be an
    /// angle without saying so, and an angle may wind up a spring.
    fn wave_choices(&self) -> Vec<Vec<usize>> {
        let all: Vec<_> = (0..self.dof).filter(|&index| self.scale[index] > WIDE).collect();
        let mut choices = vec![self.angles.clone(), Vec::new()];
        if self.angles.is_empty() && self.dof <= FEW {
            choices.push(all.clone());
            choices.extend(all.iter().map(|&index| vec![index]));
        }
        choices.retain(|waves| !self.angles_wrap || self.angles.iter().all(|angle| waves.contains(angle)));
        choices
    }

    fn first_forms(&self) -> Vec<Form> {
        // Among many coordinates, the other terms of friction are many, and wait for the right H.
        let damping =
            if self.dof > FEW && self.damping == Damping::Full { Damping::Viscous } else { self.damping };
        let form =
            |potential, mass, waves: &[usize]| Form { potential, mass, damping, waves: waves.to_vec() };
        let linear = Potential::Order(2);
        let mut forms = vec![form(linear, Mass::Diagonal, &self.angles)];
        for waves in self.wave_choices() {
            let is_linkage = self.masses(&waves).contains(&Mass::Linkage);
            forms.push(form(linear, if is_linkage { Mass::Linkage } else { Mass::Diagonal }, &waves));
        }
        if self.angles.is_empty() {
            if (2..=3).contains(&self.dof) {
                forms.push(form(Potential::Central(1), self.masses(&[])[0], &[]));
            }
            forms.push(form(Potential::Order(4), Mass::Diagonal, &[]));
        }
        forms
    }

    fn last_resort(&self) -> Option<Form> {
        let plain = Form {
            potential: Potential::Order(2),
            mass: Mass::Diagonal,
            damping: self.damping,
            waves: Vec::new(),
        };
        let potential =
            self.potentials(&plain).into_iter().find(|potential| matches!(potential, Potential::Units(_)))?;
        self.angles.is_empty().then_some(Form { potential, ..plain })
    }

    /// The forms that lie these `steps` from `form`, in the order of potentials and in that of masses.
    fn neighbours(&self, form: &Form, steps: &[[isize; 2]]) -> Vec<Form> {
        fn moved<T: Copy + PartialEq>(choices: &[T], from: T, by: isize) -> Option<T> {
            choices.get(choices.iter().position(|choice| *choice == from)?.checked_add_signed(by)?).copied()
        }
        let (potentials, masses) = (self.potentials(form), self.masses(&form.waves));
        let neighbour = |&[potential, mass]: &[isize; 2]| {
            let (potential, mass) =
                (moved(&potentials, form.potential, potential)?, moved(&masses, form.mass, mass)?);
            Some(Form { potential, mass, ..form.clone() })
        };
        steps.iter().filter_map(neighbour).collect()
    }

    /// Some forms are two steps away, since a symmetry may leave the next terms with nothing to fit.
    fn richer(&self, form: &Form) -> Vec<Form> {
        let mut forms = self.neighbours(form, &[[1, 0], [0, 1], [2, 0], [1, 1], [0, 2]]);
        forms.push(Form { damping: self.damping, ..form.clone() });
        forms
    }

    fn simpler(&self, form: &Form) -> Vec<Form> {
        let dampings: &[_] = match form.damping {
            Damping::None => &[],
            Damping::Viscous => &[Damping::None],
            Damping::Full => &[Damping::None, Damping::Viscous],
        };
        let mut forms = self.neighbours(form, &[[0, -1], [-1, 0], [0, -2]]);
        forms.extend(dampings.iter().map(|&damping| Form { damping, ..form.clone() }));
        forms
    }
}
