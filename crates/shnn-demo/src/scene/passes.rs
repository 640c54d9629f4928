//! A scene in passes: a first figure soon, then the whole one, then its numbers.
//!
//! Every pass shows the models' own values, at the order that its legend names.

use super::panels::{self, ROWS};
use super::{Entry, Note, Pending, Scene, SceneRequest, SceneUpdate, legend, notes, start};
use crate::Panel;
use crate::mechanism::Mechanism;
use crate::models::{ModelSet, is_wide, order_stride};
use crate::sweep::{Sweep, SweepCache};
use shnn::dynamics::{Layout, pace};
use shnn::figures::{Choices, Comparison, Role, Sampler, Series, Slice, View, aligned};
use shnn::{Error, Gpu, Order};
use shnn_train::FieldNetwork;
use std::{cell::RefCell, rc::Rc, sync::Arc, time::Duration};

/// How long a slow part of a figure is worked on before it is shown as far as it has come. The
/// first is about when a reader begins to wait, and the second keeps redrawing cheap beside the work.
const FIRST_PATIENCE: Duration = Duration::from_millis(120);
const LATER_PATIENCE: Duration = Duration::from_millis(400);
/// The order of a first figure. It costs a twentieth of the highest, which must be evaluated to
/// choose an order, and at most steps it looks the same.
const FIRST_ORDER: Order = Order::Number(4);
/// The points along a side of a figure at which the pointer reads H: of a cheap and a costly model.
const READOUT_SIZE: usize = 41;
const COSTLY_READOUT_SIZE: usize = 13;

pub(super) struct Passes {
    pub(super) models: Rc<ModelSet>,
    pub(super) request: SceneRequest,
    pub(super) sweeps: Rc<SweepCache>,
    pub(super) gpu: Option<Gpu>,
    pub(super) latest: Rc<RefCell<SceneUpdate>>,
}

/// Where a scene's orbits start, and the plane through that state.
struct Place {
    start: Vec<f64>,
    slice: Rc<Slice>,
    refusal: Option<Note>,
}

/// What one pass has drawn.
struct Drawing<'a> {
    comparison: Comparison<'a>,
    order: Order,
    panels: Vec<Panel>,
    notes: Vec<Note>,
    progress: f64,
}

impl Passes {
    pub(super) async fn run(self) -> Result<(), Error> {
        self.request.view.check(self.models.facts())?;
        let needs_pairs = self.request.pairs || self.request.view == View::Unstructured;
        if let Some(origin) = self.models.origin.as_ref().filter(|_| needs_pairs) {
            origin.make_pairs(self.models.main().model().h).await?;
        }
        let (place, order) = (self.place().await?, self.order());
        let must_choose =
            order != Order::Raw && self.models.is_final && !self.models.distinct_orders().is_empty();
        let mut drawn = None;
        if must_choose && !self.models.has_chosen_orders() {
            if let Some(first) = self.first_order(order)? {
                let drawing = self.draw(&place, first, FIRST_PATIENCE).await?;
                let pending = if first == order {
                    vec![Pending::Numbers]
                } else {
                    vec![Pending::Order, Pending::Numbers]
                };
                self.publish(&place, &drawing, pending).await;
                drawn = Some(drawing);
            }
            self.models.choose_orders().await;
        }
        let mut drawing = match drawn {
            Some(drawing) if drawing.order == order => drawing,
            Some(_) => self.draw(&place, order, LATER_PATIENCE).await?,
            None => self.draw(&place, order, FIRST_PATIENCE).await?,
        };
        // Models in training are replaced before a later pass could bring their errors.
        if !self.models.is_final && !drawing.comparison.front().is_costly() {
            self.measure(&drawing).await;
        }
        while drawing.progress < 1.0 {
            self.publish(&place, &drawing, vec![Pending::Numbers]).await;
            // Cheap numbers need not wait for long orbits.
            if !drawing.comparison.front().is_costly() {
                self.measure(&drawing).await;
            }
            drawing = self.draw(&place, order, LATER_PATIENCE).await?;
        }
        self.publish(&place, &drawing, vec![Pending::Numbers]).await;
        self.measure(&drawing).await;
        self.add_readouts(&place, &mut drawing).await;
        self.publish(&place, &drawing, Vec::new()).await;
        Ok(())
    }

    async fn place(&self) -> Result<Place, Error> {
        let (learned, wanted) = (self.models.main(), self.request.start.as_ref());
        let refusal = wanted.and_then(|start| learned.check_start(start).err());
        let start = match wanted.filter(|_| refusal.is_none()) {
            Some(start) => start.clone(),
            None => start::usual_start(&self.models).await?,
        };
        let layout = Layout::of(learned.dim());
        let plane = self.request.plane.min(layout.dof - 1);
        let slice = self.models.slice([layout.position(plane), plane], &start);
        Ok(Place { start, slice, refusal: refusal.as_ref().map(notes::bad_start) })
    }

    /// The order of the finished scene.
    fn order(&self) -> Order {
        match self.request.order {
            // One term is all that a half-trained network can use, and all that a section's long
            // orbits are worth.
            Order::Auto if !self.models.is_final || self.request.view == View::Poincare => {
                Order::Number(2 * order_stride(self.models.main()))
            }
            order => order,
        }
    }

    /// The order of a figure that is drawn before the terms of the correction have been judged.
    fn first_order(&self, order: Order) -> Result<Option<Order>, Error> {
        let shows_errors =
            matches!(self.request.view, View::ErrorMap | View::Energy | View::Coordinate | View::Misfit);
        Ok(if self.comparison(Order::Raw)?.front().is_costly() {
            Some(Order::Raw)
        } else if order == Order::Auto {
            (!shows_errors).then_some(FIRST_ORDER)
        } else {
            Some(order)
        })
    }

    fn comparison(&self, order: Order) -> Result<Comparison<'_>, Error> {
        let (models, view) = (&self.models, self.request.view);
        let mut comparison = models.comparison(order, view != View::Poincare, self.gpu.as_ref())?;
        if let Some(pairs) = models.pairs().filter(|_| view == View::Unstructured) {
            let fit = || {
                let network = FieldNetwork::fit(&pairs.starts, &pairs.ends, pairs.h, &models.main().region());
                Ok(Sampler::new(Series::unstructured(), Arc::new(network), None))
            };
            let behind_models = usize::from(comparison.member(Role::Truth).is_some());
            comparison.members.insert(behind_models, models.samples.sampler(&Series::unstructured(), fit)?);
        }
        Ok(comparison)
    }

    async fn draw(&self, place: &Place, order: Order, patience: Duration) -> Result<Drawing<'_>, Error> {
        let (learned, view, comparison) = (self.models.main(), self.request.view, self.comparison(order)?);
        let pairs = self.models.pairs().filter(|_| self.request.pairs);
        let (slice, duration) = (&*place.slice, start::duration(learned));
        let choices =
            Choices { slice, start: &place.start, duration, rows: ROWS, pairs, patience: Some(patience) };
        let mut parts = comparison.compose(view, &choices).await?;
        if self.request.with_mechanism && !view.has_orbits() {
            let motion = comparison.compose(View::Mechanism, &choices).await?;
            (parts.trajectories, parts.progress) = (motion.trajectories, parts.progress.min(motion.progress));
        }
        let mut notes = notes::of_figures(&parts);
        if view == View::Convergence {
            let sweep = Sweep::of(&self.models, &self.sweeps)?;
            sweep.extend().await;
            (parts.figures, parts.progress) = (vec![sweep.figure()], parts.progress.min(sweep.progress()));
            notes.extend(notes::of_sweep(&sweep, &self.models));
        }
        let mechanism = Mechanism::new(start::system(learned), &slice.region);
        let moving = || panels::mechanism(mechanism, slice, &place.start, &parts.trajectories);
        let main = if view == View::Mechanism {
            moving()
        } else {
            panels::of_view(view, slice, &place.start, &parts)
        };
        let panels = [main].into_iter().chain(self.request.with_mechanism.then(moving)).collect();
        Ok(Drawing { comparison, order, panels, notes, progress: parts.progress })
    }

    fn legend(&self, drawing: &Drawing) -> Vec<Entry> {
        match self.request.view {
            View::Convergence => Sweep::legend().iter().map(Entry::plain).collect(),
            View::Loss if !self.request.with_mechanism => legend::of_runs(&drawing.comparison),
            _ => legend::of_members(&drawing.comparison, &self.models),
        }
    }

    async fn measure(&self, drawing: &Drawing<'_>) {
        let Some(truth) = drawing.comparison.member(Role::Truth) else { return };
        for (member, entry) in drawing.comparison.members.iter().zip(self.legend(drawing)) {
            if entry.is_pending {
                self.models.measure(member, truth).await;
            }
        }
    }

    /// Gives the pointer H of each member, at points where it is evaluated.
    async fn add_readouts(&self, place: &Place, drawing: &mut Drawing<'_>) {
        if !matches!(self.request.view, View::PhasePortrait | View::LevelSets) {
            return;
        }
        let members = &drawing.comparison.members;
        let size = if drawing.comparison.front().is_costly() { COSTLY_READOUT_SIZE } else { READOUT_SIZE };
        let first = members[0].energies(&place.slice, size).await;
        for member in members {
            let energies = aligned(&*member.energies(&place.slice, size).await, &first);
            drawing.panels[0].values.push((format!("H, {}", member.series.label()), energies));
        }
    }

    async fn publish(&self, place: &Place, drawing: &Drawing<'_>, mut pending: Vec<Pending>) {
        let (legend, mut panels) = (self.legend(drawing), drawing.panels.clone());
        panels.iter_mut().for_each(|panel| panel.remarks = legend::remarks(&legend));
        let is_uncorrected = drawing.order == Order::Raw && pending.contains(&Pending::Order);
        let of_order = notes::of_order(&drawing.comparison, &self.models, self.request.order);
        let notes = [place.refusal.clone(), is_uncorrected.then(notes::uncorrected)].into_iter().flatten();
        let (learned, order) = drawing.comparison.main();
        let scene = Scene {
            panels,
            legend,
            order: order.max(order_stride(learned)),
            orders: self.models.distinct_orders(),
            start: place.start.clone(),
            duration: start::duration(learned),
            notes: notes.chain(of_order).chain(drawing.notes.iter().cloned()).collect(),
            on_gpu: self.gpu.is_some() && is_wide(learned),
        };
        let fraction = (drawing.progress < 1.0).then_some(drawing.progress);
        pending.extend(fraction.map(|_| Pending::Figure));
        let is_last = pending.is_empty();
        self.latest.replace(SceneUpdate { scene: Some(scene), pending, fraction });
        if !is_last {
            pace::pause().await;
        }
    }
}
