use super::trace::{Timeline, Trace};
use super::{Role, Sampler, Series};
use crate::{Error, Learned, States};
use shnn_dynamics::{Integrator, Solution, statistics::quantile};
use std::{cell::RefCell, rc::Rc};
use web_time::Instant;

/// A typical start is sought among so many orbits at a time, in at most so many rounds.
const TRIALS: usize = 24;
const TRIAL_ROUNDS: usize = 10;
/// Those orbits last this many of the model's steps, which is a few periods.
const TRIAL_STEPS: f64 = 50.0;
/// They need only show whether they stay, and one that takes more integration steps than this is no good start.
const TRIAL_TOLERANCE: f64 = 1e-5;
const TRIAL_WORK: usize = 1000;

/// The samplers of one set of models, at every order that has been asked for.
#[derive(Default)]
pub struct SampleCache(RefCell<Vec<Rc<Sampler>>>);

impl SampleCache {
    /// The sampler of `series`, from `make` the first time.
    pub fn sampler(
        &self,
        series: &Series,
        make: impl FnOnce() -> Result<Sampler, Error>,
    ) -> Result<Rc<Sampler>, Error> {
        let mut samplers = self.0.borrow_mut();
        if let Some(known) = samplers.iter().find(|known| known.series == *series) {
            return Ok(known.clone());
        }
        let sampler = Rc::new(make()?);
        samplers.push(sampler.clone());
        Ok(sampler)
    }
}

/// The truth, where it is known, and some models of it.
pub struct Comparison<'a> {
    /// Each model at an order. The last is the main one, whose region all figures have.
    pub models: Vec<(&'a Learned, usize)>,
    /// The series, from the back of a figure to its front.
    pub members: Vec<Rc<Sampler>>,
}

impl<'a> Comparison<'a> {
    /// Of one or more `models`, each at an order.
    pub fn new(mut models: Vec<(&'a Learned, usize)>, cache: &SampleCache) -> Result<Self, Error> {
        models.dedup_by_key(|(learned, order)| Series::of(learned.model(), *order));
        let mut members = Vec::new();
        if let Some(truth) = models[models.len() - 1].0.truth() {
            let sampler = || Ok(Sampler::conservative(Series::truth(), truth.clone()));
            members.push(cache.sampler(&Series::truth(), sampler)?);
        }
        for &(learned, order) in &models {
            members.push(cache.sampler(&Series::of(learned.model(), order), || Sampler::of(learned, order))?);
        }
        Ok(Self { models, members })
    }

    /// The main model and its order.
    pub fn main(&self) -> (&'a Learned, usize) {
        self.models[self.models.len() - 1]
    }

    /// The sampler of the main model.
    pub fn front(&self) -> &Sampler {
        &self.members[self.members.len() - 1]
    }

    /// The member that has `role`.
    pub fn member(&self, role: Role) -> Option<&Sampler> {
        self.members.iter().find(|member| member.series.role == role).map(|member| &**member)
    }

    /// Each model once, in the colour of its last order.
    pub fn runs(&self) -> Vec<(Series, &'a Learned)> {
        let orders = self.models.chunk_by(|a, b| std::ptr::eq(a.0, b.0));
        let last = orders.map(|orders| orders[orders.len() - 1]);
        last.map(|(learned, order)| (Series::of(learned.model(), order).at_any_order(), learned)).collect()
    }

    /// Of some orbits that stay in the region without rotating, the start of one with a high energy.
    /// They are the first member's, which is the truth or else the cheapest.
    pub async fn typical_start(&self) -> Vec<f64> {
        let ((learned, _), member) = (self.main(), &self.members[0]);
        let (region, end) = (learned.region(), [TRIAL_STEPS * learned.usual_step()]);
        let integrator = Integrator::new(&*member.field, TRIAL_TOLERANCE).within(&region).at_most(TRIAL_WORK);
        let swings = |Solution { orbit, fault }: &Solution| {
            let is_unwound = |&angle: &usize| region.wrap(angle, orbit.end()[angle]) == orbit.end()[angle];
            fault.is_none() && !orbit.left_region && region.periodic.iter().all(is_unwound)
        };
        let (candidates, mut starts) =
            (region.measuring_points(TRIALS * TRIAL_ROUNDS), States::zeros(region.dim(), 0));
        for part in candidates.values().chunks(TRIALS * region.dim()) {
            let trials = integrator.solve_from(&States::new(region.dim(), part.into()), &end).await;
            trials
                .iter()
                .filter(|trial| swings(trial))
                .for_each(|trial| starts.push(trial.orbit.states.row(0)));
            if starts.len() >= TRIALS / 2 {
                break;
            }
        }
        let energies = member.evaluate(&starts).await.energies;
        let high = quantile(energies.iter().copied(), 2.0 / 3.0);
        energies
            .iter()
            .position(|energy| *energy == high)
            .map_or(candidates.row(0), |row| starts.row(row))
            .into()
    }

    /// The best H there is: the true one, or else the main model's.
    pub(super) fn reference(&self) -> &Sampler {
        self.member(Role::Truth).unwrap_or(self.front())
    }

    /// Each member's orbits from `starts`, taken further until they are whole or `deadline` has passed.
    pub(super) async fn traces(
        &self,
        starts: &States,
        timeline: Timeline,
        deadline: Option<Instant>,
    ) -> Vec<Rc<Trace>> {
        let (region, is_bounded) = (self.main().0.region(), self.main().0.model().details.region.is_some());
        let traces: Vec<_> = self.members.iter().map(|member| member.trace(starts, timeline)).collect();
        while traces.iter().any(|trace| trace.progress() < 1.0) {
            for (member, trace) in
                self.members.iter().zip(&traces).filter(|(_, trace)| trace.progress() < 1.0)
            {
                trace.extend(member, &region, is_bounded).await;
            }
            if has_passed(deadline) {
                break;
            }
        }
        traces
    }
}

pub(super) fn has_passed(deadline: Option<Instant>) -> bool {
    deadline.is_some_and(|deadline| Instant::now() > deadline)
}
