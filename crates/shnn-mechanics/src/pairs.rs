//! From pairs of states to a model, through its exact flow.
//!
//! An orbit runs forward from the first state of a pair and backward from the second, for half the step each,
//! and the residual is the gap where they meet. The midpoint rule, which is linear in the weights, gives the start.

use crate::descent::{Descent, Group, Residuals};
use crate::flow::{Flow, Sensitivity};
use crate::form::Setting;
use crate::ladder::{Candidate, Ladder, Scope};
use crate::linear::{Average, Design, Freedom};
use crate::model::equations::Equations;
use crate::normal::FOLDS;
use crate::small::square;
use crate::{Damping, FitError, Form, Mechanics, Options, Rung, work};
use shnn_dynamics::statistics::mean;
use shnn_dynamics::{Layout, MAX_DOF, States, wrap_angle};

/// Gaps below this share of the states' spread are not told apart.
const FLOOR: f64 = 1e-10;
/// The fewest pairs that are fitted.
const LEAST_PAIRS: usize = 2 * FOLDS;
/// Forms are compared on at most so many pairs.
const COMPARED: usize = 600;
/// The chosen form is fitted to at most so many, unless it is exact already.
const FINAL: usize = 20_000;
const MOST_WEIGHTS: usize = 1000;
/// Each half of a pair takes between so many steps. The fewest also serve Simpson's rule for the derivatives.
const STEPS: (usize, usize) = (8, 512);

/// What was learned from pairs.
#[derive(Debug, Clone, PartialEq)]
pub struct PairsFit {
    /// The model.
    pub model: Mechanics,
    /// Its terms.
    pub form: Form,
    /// The forms that were tried, in order.
    pub ladder: Vec<Rung>,
}

struct Pairs<'a> {
    starts: &'a States,
    ends: &'a States,
    steps: &'a [f64],
    angles: &'a [usize],
    sizes: Vec<f64>,
    /// The pairs that are used.
    used: Vec<usize>,
}

impl Pairs<'_> {
    fn layout(&self) -> Layout {
        Layout::of(self.starts.dim())
    }

    /// Where the orbit from `state` is after `duration`, to within about `tolerance` of the sizes: the steps
    /// are halved until two results agree, and their errors of order 4 are then cancelled.
    fn follow(&self, flow: &mut Flow, state: &[f64], duration: f64, tolerance: f64) -> Vec<f64> {
        let mut end_after = |steps: usize| {
            flow.start(0.0, state, None);
            (0..steps).for_each(|_| flow.step(duration / steps as f64));
            flow.state().to_vec()
        };
        let (mut steps, mut coarse) = (STEPS.0 / 2, end_after(STEPS.0 / 4));
        loop {
            let fine = end_after(steps);
            let errors: Vec<_> =
                fine.iter().zip(&coarse).map(|(fine, coarse)| (fine - coarse) / 15.0).collect();
            let is_close =
                errors.iter().zip(&self.sizes).all(|(error, size)| error.abs() <= tolerance * size);
            if is_close
                || steps >= STEPS.1
                || (steps >= 4 * STEPS.0 && fine.iter().any(|value| !value.is_finite()))
            {
                return fine.iter().zip(errors).map(|(fine, error)| fine + error).collect();
            }
            (steps, coarse) = (2 * steps, fine);
        }
    }

    /// Adds `factor` times the derivatives of the orbit's end by the weights to `rows`.
    fn add_derivatives(&self, flow: &mut Flow, state: &[f64], duration: f64, factor: f64, rows: &mut [f64]) {
        let (model, pattern, dt) =
            (flow.equations.model, flow.equations.pattern(), duration / STEPS.0 as f64);
        let mut sensitivity = Sensitivity::new(model, &pattern);
        flow.start(0.0, state, Some(&self.sizes));
        for node in 0..=STEPS.0 {
            if node > 0 {
                flow.step(dt);
            }
            sensitivity.read(flow);
            sensitivity
                .integrate(dt / 3.0 * if node % STEPS.0 == 0 { 1.0 } else { (2 + 2 * (node % 2)) as f64 });
        }
        for (index, row) in rows.chunks_exact_mut(model.weight_count() + 1).enumerate() {
            let by_start: Vec<_> =
                flow.state_by_start(index).map(|slope| factor * slope / self.sizes[index]).collect();
            sensitivity.add_by_weights(&by_start, row);
        }
    }

    /// The midpoint rule for each pair.
    fn averages(&self, model: &Mechanics) -> Vec<Average> {
        let (dof, mut equations) = (self.layout().dof, Equations::new(model));
        let average = |(index, &pair): (usize, &usize)| {
            let both = || self.starts.row(pair).iter().zip(self.ends.row(pair));
            let middle: Vec<_> = both().map(|(start, end)| 0.5 * (start + end)).collect();
            let rates: Vec<_> = both().map(|(start, end)| (end - start) / self.steps[pair]).collect();
            let mut values = Vec::new();
            equations.basis.move_to(&middle[dof..]);
            equations.derivatives(&rates[dof..], &[], &mut values);
            let momenta =
                rates[..dof].iter().map(|rate| -rate).chain(middle[..dof].iter().copied()).collect();
            Average { fold: index % FOLDS, width: 0, values, momenta }
        };
        self.used.iter().enumerate().map(average).collect()
    }

    /// The logarithm of each pair's gap, by the model that was fitted to the other folds.
    async fn scores(&self, folds: &[Mechanics], usual: f64) -> Vec<f64> {
        let score = |&index: &usize| {
            let loss = self.group(&folds[index % FOLDS], index, usual, false).loss;
            // An orbit that fails counts as one that is as wrong as the states are spread.
            if loss < 1.0 { 0.5 * libm::log(loss.max(FLOOR * FLOOR)) } else { 0.0 }
        };
        let indices: Vec<_> = (0..self.used.len()).collect();
        work::map(indices.chunks(self.part(&folds[0])), |part| part.iter().map(score).collect::<Vec<_>>())
            .await
            .concat()
    }

    async fn refine(
        &self,
        setting: &Setting,
        form: &Form,
        start: &Mechanics,
        prior: Vec<f64>,
    ) -> Option<Candidate> {
        let enough = (0.02, FLOOR * FLOOR);
        let descent = Descent {
            residuals: self,
            positions: &setting.positions,
            fixed: 0,
            prior,
            most_steps: 25,
            enough,
        };
        let minimum = descent.from(start).await.filter(|minimum| setting.admits(&minimum.model))?;
        let scores = self.scores(&minimum.folds, minimum.loss).await;
        Some(Candidate { form: form.clone(), model: minimum.model, misfit: minimum.loss.sqrt(), scores })
    }

    /// Fits `form`, from the midpoint rule's fit or from the weights of `known`, whichever meets better.
    async fn candidate(
        &self,
        setting: &Setting,
        form: &Form,
        known: Option<&Mechanics>,
    ) -> Option<Candidate> {
        let dim = self.starts.dim();
        let mut blank = setting.model(form, (self.used.len() * dim / 3).max(dim * dim).min(MOST_WEIGHTS))?;
        let design = Design { pattern: &Equations::new(&blank).pattern(), averages: self.averages(&blank) };
        let midpoint = design.fit(&blank, Freedom { fixed_masses: false }).await?;
        let mut starts = vec![midpoint.model];
        if let Some(known) = known {
            blank.copy_weights(known);
            starts.push(blank);
        }
        let few = Pairs { used: work::thinned(&self.used, 60), sizes: self.sizes.clone(), ..*self };
        let mut best = (f64::INFINITY, None);
        for start in starts.into_iter().filter(|start| start.has_mass_at(&setting.positions)) {
            let score = mean(few.scores(&vec![start.clone(); FOLDS], 1e-6).await);
            if score < best.0 {
                best = (score, Some(start));
            }
        }
        let prior = midpoint.prior.iter().map(|precision| precision / dim as f64).collect();
        self.refine(setting, form, &best.1?, prior).await
    }
}

impl Residuals for Pairs<'_> {
    fn len(&self) -> usize {
        self.used.len()
    }

    fn part(&self, model: &Mechanics) -> usize {
        (8000 / (model.weight_count() * model.dof())).clamp(2, 50)
    }

    fn group(&self, model: &Mechanics, index: usize, usual: f64, with_rows: bool) -> Group {
        let (pair, layout, mut flow) = (self.used[index], self.layout(), Flow::new(model, None));
        let halves =
            [(self.starts.row(pair), 0.5 * self.steps[pair]), (self.ends.row(pair), -0.5 * self.steps[pair])];
        // Near the end, a step of the descent makes the gaps a hundred times smaller.
        let tolerance = (0.01 * usual.sqrt()).clamp(FLOOR, 1e-3);
        let [forward, backward] =
            halves.map(|(state, duration)| self.follow(&mut flow, state, duration, tolerance));
        let gap = |index: usize| {
            let is_angle = layout.index_in_q(index).is_some_and(|index| self.angles.contains(&index));
            let gap = forward[index] - backward[index];
            (if is_angle { wrap_angle(gap, 0.0) } else { gap }) / self.sizes[index]
        };
        let share = 1.0 / (layout.dim() as f64).sqrt();
        let (gaps, width): (Vec<_>, _) =
            ((0..layout.dim()).map(|index| share * gap(index)).collect(), model.weight_count() + 1);
        let mut rows = Vec::new();
        if with_rows {
            rows.resize(gaps.len() * width, 0.0);
            for ((state, duration), factor) in halves.into_iter().zip([share, -share]) {
                self.add_derivatives(&mut flow, state, duration, factor, &mut rows);
            }
            rows.chunks_exact_mut(width).zip(&gaps).for_each(|(row, gap)| row[width - 1] = *gap);
        }
        Group { fold: index % FOLDS, loss: square(&gaps), rows }
    }
}

/// Fits a frictionless mechanical model to pairs of states `(p, q)`, each of which is one of `steps` apart.
/// An angle runs on unwrapped from a start to its end. `on_best` is given each model that is the best so far.
pub async fn fit_pairs(
    starts: &States,
    ends: &States,
    steps: &[f64],
    options: &Options,
    on_best: &mut (dyn FnMut(&Mechanics) + Send + Sync),
) -> Result<PairsFit, FitError> {
    let (layout, angles) = (Layout::of(starts.dim()), &options.angles);
    let is_well_formed = (starts.dim(), starts.len(), starts.len()) == (ends.dim(), ends.len(), steps.len())
        && layout.dim() == starts.dim()
        && layout.dof <= MAX_DOF
        && angles.iter().all(|&angle| angle < layout.dof)
        && starts.values().iter().chain(ends.values()).all(|value| value.is_finite())
        && steps.iter().all(|step| step.is_finite() && *step > 0.0);
    if !is_well_formed {
        return Err(FitError::Malformed);
    } else if steps.len() < LEAST_PAIRS {
        return Err(FitError::TooShort { least: LEAST_PAIRS });
    }
    let all: Vec<_> = (0..steps.len()).collect();
    let mut states = starts.thinned(2000);
    states.push(ends.thinned(2000).values());
    let mut sizes = states.spreads();
    if let Some(still) = sizes.iter().position(|size| *size == 0.0) {
        return Err(FitError::Still { coordinate: still % layout.dof });
    }
    angles.iter().map(|&angle| layout.position(angle)).for_each(|index| sizes[index] = sizes[index].min(2.0));
    let positions = States::new(
        layout.dof,
        states.rows().flat_map(|state| &state[layout.positions()]).copied().collect(),
    );
    let mut setting = Setting::new(positions, vec![1.0; layout.dof], 0, options);
    let mut pairs = Pairs { starts, ends, steps, angles, sizes, used: work::thinned(&all, COMPARED) };

    let (dof, damping) = (layout.dof, Damping::None);
    let scope = Scope {
        dof,
        scale: setting.scale().to_vec(),
        angles: angles.clone(),
        angles_wrap: true,
        has_momenta: true,
        damping,
        floor: FLOOR,
    };
    let mut ladder = Ladder::new(scope);
    while let Some(form) = ladder.next_form() {
        let known = ladder.closest().map(|closest| &closest.model);
        let Some(candidate) = pairs.candidate(&setting, &form, known).await else { continue };
        if known.is_none() {
            setting.link_as(&candidate.model);
        }
        if ladder.record(candidate.clone()) {
            on_best(&candidate.model);
        }
    }
    let mut best = ladder.chosen().ok_or(FitError::NoFit)?.clone();
    if best.error() > 2.0 * FLOOR && all.len() > COMPARED {
        let count = best.model.weight_count();
        pairs.used = work::thinned(&all, (20 * FINAL / (count * dof)).clamp(2 * COMPARED, FINAL));
        best = pairs.refine(&setting, &best.form, &best.model, vec![0.0; count]).await.unwrap_or(best);
    }
    Ok(PairsFit { model: best.model, form: best.form, ladder: ladder.rungs() })
}
