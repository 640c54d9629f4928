//! From a comparison and a view to figures.

use super::comparison::has_passed;
use super::trace::{Timeline, Trace, Trajectory};
use super::{Comparison, ModelFacts, Role, Series, Slice, View, charts, plane, section, unexplained};
use crate::rollouts::ROLLOUT_TOLERANCE;
use crate::{Error, Learned, Order, Pairs, States};
use shnn_plot::{Figure, Grid};
use std::{rc::Rc, time::Duration};
use web_time::Instant;

/// The error of one step of an orbit that is only drawn: a thousand of them stay within a pixel.
const DRAWING_TOLERANCE: f64 = 1e-6;
/// A smooth orbit takes fewer than 5 steps for each tenth of the model's step, even at the
/// tolerance of a rollout. One of a series that has diverged takes hundreds.
const STEPS_PER_MODEL_STEP: f64 = 200.0;
const LEAST_STEPS_PER_ROW: usize = 12;
/// A section's orbits last this many times as long as the others, and their errors add up for as long.
const SECTION_LENGTH: usize = 20;
const SECTION_TOLERANCE: f64 = 1e-7;
/// The cells along a side of an error map: at first or of a costly model, and in the end.
const MAP_SIZES: [usize; 2] = [33, 65];
/// Where few cells have data, they are made smaller, down to three pixels.
const LARGEST_MAP: usize = 193;
/// Level sets count as whole if they miss less than this share of the data.
const NEGLIGIBLE_GAP: f64 = 0.02;

/// What a view leaves open.
pub struct Choices<'a> {
    /// The plane that is shown.
    pub slice: &'a Slice,
    /// Where orbits start.
    pub start: &'a [f64],
    /// How long they last.
    pub duration: f64,
    /// Their rows after the start.
    pub rows: usize,
    /// Pairs to draw.
    pub pairs: Option<&'a Pairs>,
    /// After about this long, each slow part is drawn as far as it has come. Composing again with
    /// the same samplers takes it further.
    pub patience: Option<Duration>,
}

/// The figures of one view.
#[derive(Debug, Clone, PartialEq)]
pub struct Composition {
    /// One or two.
    pub figures: Vec<Figure>,
    /// The orbits in them that start at the chosen state.
    pub trajectories: Vec<Trajectory>,
    /// The share of the slowest part that is done. At 1 the figures are whole.
    pub progress: f64,
    /// The series whose level sets are left out in places, because they could not be verified there.
    pub too_rough: Vec<Series>,
}

impl Default for Composition {
    fn default() -> Self {
        Self { figures: Vec::new(), trajectories: Vec::new(), progress: 1.0, too_rough: Vec::new() }
    }
}

impl Composition {
    fn limit_progress(&mut self, traces: &[Rc<Trace>]) {
        self.progress = traces.iter().map(|trace| trace.progress()).fold(self.progress, f64::min);
    }
}

impl Choices<'_> {
    fn deadline(&self) -> Option<Instant> {
        self.patience.map(|patience| Instant::now() + patience)
    }
}

impl Comparison<'_> {
    /// Composes `view`. For the mechanism, which only the page draws, that is just the orbits.
    pub async fn compose(&self, view: View, choices: &Choices<'_>) -> Result<Composition, Error> {
        // Orbits need the whole plane.
        let close_up =
            matches!(view, View::ErrorMap | View::LevelSets).then(|| choices.slice.close_up()).flatten();
        let choices = &Choices { slice: close_up.as_ref().unwrap_or(choices.slice), ..*choices };
        let (slice, mut parts) = (choices.slice, Composition::default());
        let (learned, order) = self.main();
        view.check(ModelFacts {
            has_pairs: self.member(Role::Unstructured).is_some(),
            ..ModelFacts::of(learned)
        })?;
        if view.has_orbits() {
            // Charts of errors would otherwise show the integrator's own.
            let is_chart = matches!(view, View::Energy | View::Coordinate);
            let tolerance = if is_chart { ROLLOUT_TOLERANCE } else { DRAWING_TOLERANCE };
            let timeline = self.timeline(choices, tolerance);
            let traces = self.traces(&States::single(choices.start), timeline, choices.deadline()).await;
            parts.trajectories = traces.iter().map(|trace| trace.trajectories()[0].clone()).collect();
            parts.limit_progress(&traces);
        }
        parts.figures = match view {
            View::Mechanism | View::Convergence => Vec::new(),
            View::PhasePortrait | View::Unstructured => {
                let surfaces = if view == View::PhasePortrait {
                    self.surfaces(choices, &mut parts).await
                } else {
                    Vec::new()
                };
                let shown = self.member(Role::Unstructured).unwrap_or(self.front());
                let arrows = shown.arrows(slice).await.to_vec();
                vec![plane::phase_portrait(
                    slice,
                    ("learned field", arrows),
                    &surfaces,
                    choices.pairs,
                    &parts.trajectories,
                )]
            }
            View::Trajectories => vec![plane::trajectories(slice, choices.pairs, &parts.trajectories)],
            View::LevelSets => {
                vec![plane::level_sets(slice, &self.surfaces(choices, &mut parts).await, choices.pairs)]
            }
            View::ErrorMap => vec![self.error_map(choices, &mut parts).await],
            View::Loss => vec![self.loss()?],
            View::Energy => {
                vec![charts::energy(self.reference(), &parts.trajectories, choices.duration).await]
            }
            View::Coordinate => charts::coordinate(slice, &parts.trajectories, choices.duration),
            View::Poincare => {
                let starts = self.reference().section_starts(&slice.region, choices.start).await;
                let timeline = self.timeline(choices, SECTION_TOLERANCE);
                let timeline = Timeline { rows: SECTION_LENGTH * timeline.rows, ..timeline };
                let traces = self.traces(&starts, timeline, choices.deadline()).await;
                parts.limit_progress(&traces);
                vec![section::figure(&slice.region, &traces)]
            }
            View::Misfit => unexplained::unexplained(
                slice,
                &self.front().series,
                &learned.misfit_paced(Order::Number(order)).await?,
            ),
        };
        Ok(parts)
    }

    fn timeline(&self, choices: &Choices, tolerance: f64) -> Timeline {
        let dt = choices.duration / choices.rows as f64;
        let steps = (STEPS_PER_MODEL_STEP * dt / self.main().0.usual_step()) as usize;
        Timeline { dt, rows: choices.rows, tolerance, steps_per_row: steps.max(LEAST_STEPS_PER_ROW) }
    }

    /// H of each member that has one, where it has been verified.
    async fn surfaces(&self, choices: &Choices<'_>, parts: &mut Composition) -> Vec<(Series, Grid)> {
        let (slice, deadline) = (choices.slice, choices.deadline());
        let members = || self.members.iter().filter(|member| member.has_energy());
        let unfinished = || members().filter(|member| !member.surface(slice).borrow().is_done());
        while unfinished().next().is_some() {
            for member in unfinished() {
                member.refine(slice).await;
            }
            if has_passed(deadline) {
                break;
            }
        }
        let mut surfaces = Vec::new();
        for member in members() {
            let surface = member.surface(slice);
            let surface = surface.borrow();
            if !surface.is_done() {
                parts.progress = parts.progress.min(surface.coverage()).min(1.0 - NEGLIGIBLE_GAP);
            } else if surface.coverage() < 1.0 - NEGLIGIBLE_GAP {
                parts.too_rough.push(member.series.clone());
            }
            surfaces.push((member.series.clone(), surface.grid.clone()));
        }
        surfaces
    }

    /// Each cell has the model's own error at its centre.
    async fn error_map(&self, choices: &Choices<'_>, parts: &mut Composition) -> Figure {
        let (slice, deadline, model) = (choices.slice, choices.deadline(), self.front());
        let [first, mut size] =
            MAP_SIZES.map(|size| ((size as f64 / slice.data_share().sqrt()) as usize).min(LARGEST_MAP));
        if model.is_costly() {
            size = first;
        } else if deadline.is_some() {
            model.energies(slice, first).await;
            if has_passed(deadline) {
                parts.progress = (first as f64 / size as f64).powi(2);
                size = first;
            }
        }
        let (learned, truth) =
            (model.energies(slice, size).await, self.reference().energies(slice, size).await);
        plane::error_map(slice, &model.series, &learned, &truth)
    }

    fn loss(&self) -> Result<Figure, Error> {
        let history = |(series, learned): (Series, &Learned)| {
            Ok((series, learned.model().details.training.clone().ok_or(Error::NoHistory)?))
        };
        Ok(charts::loss(&self.runs().into_iter().map(history).collect::<Result<Vec<_>, Error>>()?))
    }
}
