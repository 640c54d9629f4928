use super::{Entry, Scene, Staging, View, charts, plane, start};
use crate::cast::Cast;
use crate::mechanism::Mechanism;
use crate::method::{Method, Reading, Standing, is_wide};
use crate::panel::ROWS;
use crate::sweep::Sweep;
use crate::trace::{Course, Trace};
use crate::{Panel, Setup, section};
use shnn::dynamics::Orbit;
use shnn::figures::{Series, Slice, loss, unexplained};
use shnn::plot::{Role, Shape};
use shnn::{Error, Gpu, Learned, Order, Pairs, States};
use shnn_train::FieldNetwork;
use std::{cell::OnceCell, sync::Arc, time::Duration};
use web_time::Instant;

/// A section's orbits last this many times as long as those that are animated.
const SECTION_LENGTH: usize = 20;

/// A section's orbits are long, and the higher orders cost more there than they would show.
fn drawn_order(method: &Method, staging: &Staging) -> Order {
    match (staging.view, staging.order) {
        (View::Poincare, Order::Auto) => Order::Number(method.first_correction()),
        (_, order) => order,
    }
}

/// The models on show, and what has been worked out from them.
pub(crate) struct Stage {
    /// Never empty. The last is the one that is saved and reported.
    methods: Vec<Method>,
    /// How they came about, unless they are from a file.
    origin: Option<(Setup, Pairs)>,
    usual_start: OnceCell<Vec<f64>>,
    has_been_shown: bool,
    cast: Cast,
    sweep: Option<Sweep>,
}

impl Stage {
    pub(crate) fn new(methods: Vec<Method>, origin: Option<(Setup, Pairs)>, earlier: Option<Self>) -> Self {
        Self {
            methods,
            origin,
            usual_start: OnceCell::new(),
            has_been_shown: false,
            cast: Cast::default(),
            sweep: earlier.and_then(|earlier| earlier.sweep),
        }
    }

    pub(crate) fn add(&mut self, learned: Learned) -> Result<(), Error> {
        let (model, main) = (learned.model(), &self.main().learned);
        let is_new = self.models().all(|known| known.model().scheme != model.scheme);
        if !is_new || learned.region() != main.region() || model.details.system != main.model().details.system
        {
            let rule = "models that are compared must have the same system and region, and different schemes";
            return Err(Error::Conflict(format!("{rule}. Open them one at a time")));
        }
        self.methods.insert(0, Method::new(learned, Standing::Compared));
        Ok(())
    }

    /// From the front of a figure to its back.
    pub(crate) fn models(&self) -> impl Iterator<Item = &Learned> {
        self.methods.iter().rev().map(|method| &*method.learned)
    }

    pub(crate) fn main(&self) -> &Method {
        &self.methods[self.methods.len() - 1]
    }

    pub(crate) fn main_mut(&mut self) -> &mut Method {
        self.methods.last_mut().expect("a stage has a model")
    }

    pub(crate) async fn scene(
        &mut self,
        staging: &Staging,
        seconds: f64,
        gpu: Option<&Gpu>,
    ) -> Result<Scene, Error> {
        let deadline = Instant::now() + Duration::from_secs_f64(seconds);
        // A wide network's correction takes seconds, so the reader first sees it as it is.
        let is_preview = !std::mem::replace(&mut self.has_been_shown, true)
            && self.origin.is_none()
            && is_wide(&self.main().learned);
        let staging =
            &Staging { order: if is_preview { Order::Raw } else { staging.order }, ..staging.clone() };
        let members = self.members(staging, gpu).await?;
        self.cast.set(members);
        let (mut scene, learned) = (self.outline(staging), &self.main().learned);
        scene.on_gpu = gpu.is_some() && is_wide(learned);
        let (region, degrees) = (learned.region(), learned.dim() / 2);
        let mechanism = Mechanism::new(start::system(learned), &region);
        let plane = staging.plane.min(degrees - 1);
        let slice = Slice { region, axes: [degrees + plane, plane], through: scene.start.clone() };
        // In two dimensions every start lies in the same plane, whose samples can then be kept.
        let cut = if degrees == 1 { Slice::new(slice.region.clone()) } else { slice.clone() };

        let moves = !matches!(
            staging.view,
            View::LevelSets | View::ErrorMap | View::Loss | View::Convergence | View::Poincare | View::Misfit
        );
        let orbits = if moves || staging.with_mechanism {
            self.orbits(staging, &mut scene, deadline)
        } else {
            Vec::new()
        };
        let pairs = self.origin.as_ref().map(|(_, pairs)| pairs).filter(|_| staging.pairs);
        let truth = self.main().learned.truth().cloned();
        let front = self.cast.members[self.cast.members.len() - 1].clone();
        let judge = truth.clone().unwrap_or(front.hamiltonian.clone());
        let main = match staging.view {
            View::Mechanism => plane::mechanism(mechanism, &slice, &orbits),
            View::PhasePortrait | View::Trajectories | View::Unstructured => {
                let roles = || self.cast.members.iter().map(|member| member.series.role);
                let shown = [Role::Unstructured, Role::Truth, front.series.role]
                    .into_iter()
                    .find_map(|wanted| roles().position(|role| role == wanted));
                let arrows = self.cast.arrows(shown.unwrap_or(0), &cut).await;
                let grids =
                    if staging.view == View::PhasePortrait { self.cast.grids(&cut).await } else { &[] };
                plane::portrait(&slice, arrows, grids, pairs, &orbits)
            }
            View::LevelSets => plane::levels(&slice, self.cast.grids(&cut).await, pairs),
            View::ErrorMap if truth.is_none() => return Err(Error::NoTruth),
            View::ErrorMap => plane::errors(&slice, self.cast.grids(&cut).await),
            View::Misfit => {
                let misfit = self.main().learned.misfit(Order::Number(scene.order))?;
                let mut figures = unexplained(&slice, &front.series, &misfit);
                figures[0].title =
                    "The energy of the measured snapshots, and their motion less the learned one".into();
                Panel::still(figures)
            }
            View::Energy => charts::energy(&*judge, truth.is_some(), &orbits, scene.duration),
            View::Coordinate => charts::coordinate(&slice, &orbits, scene.duration),
            View::Loss => self.loss(staging.order)?,
            View::Convergence => self.convergence(&mut scene, deadline).await?,
            View::Poincare if degrees == 1 => {
                return Err(Error::Conflict(
                    "a Poincaré section needs two or more degrees of freedom. Choose the double pendulum"
                        .into(),
                ));
            }
            View::Poincare => {
                let starts = section::starts(&*judge, &slice.region, &scene.start);
                let course =
                    Course { dt: scene.duration / ROWS as f64, rows: SECTION_LENGTH * ROWS, tolerance: 1e-8 };
                let traces = self.cast.traces(starts, course, Some(&slice.region), deadline);
                scene.unfinished |= !traces.iter().all(Trace::is_done);
                Panel::still(vec![section::figure(&slice.region, traces)])
            }
        };
        scene.legend = self.legend(&main, staging);
        scene.unfinished |= is_preview;
        scene.notes.extend(
            is_preview.then(|| "this is the modified Hamiltonian, while its correction is worked out".into()),
        );
        scene.panels.push(main);
        scene.panels.extend(staging.with_mechanism.then(|| plane::mechanism(mechanism, &slice, &orbits)));
        Ok(scene)
    }

    /// The truth, and each model at the chosen order. One model alone is shown raw as well.
    async fn members(&mut self, staging: &Staging, gpu: Option<&Gpu>) -> Result<Vec<Reading>, Error> {
        let truth = self.main().learned.truth().cloned();
        let mut members: Vec<_> =
            truth.map(|truth| Reading::plain(Series::truth(), truth)).into_iter().collect();
        if staging.view == View::Unstructured {
            let no_pairs = || {
                Error::Conflict(
                    "this view needs the training pairs, which a model file does not hold. Train here".into(),
                )
            };
            let (_, Pairs { h, starts, ends }) = self.origin.as_ref().ok_or_else(no_pairs)?;
            let network = FieldNetwork::fit(starts, ends, *h, &self.main().learned.region());
            members.push(Reading::plain(
                Series { label: "network for the field, no H".into(), role: Role::Unstructured },
                Arc::new(network),
            ));
        }
        if self.methods.len() == 1 && staging.view != View::Poincare {
            members.push(self.main_mut().read(Order::Raw, gpu).await?);
        }
        for method in &mut self.methods {
            members.push(method.read(drawn_order(method, staging), gpu).await?);
        }
        members.dedup_by(|later, earlier| later.series == earlier.series);
        Ok(members)
    }

    /// A scene with its start and its notes, and nothing to draw yet.
    fn outline(&self, staging: &Staging) -> Scene {
        let (learned, mut notes) = (&self.main().learned, Vec::new());
        let refusal = staging.start.as_ref().and_then(|start| learned.check_start(start).err());
        let start = staging
            .start
            .clone()
            .filter(|_| refusal.is_none())
            .unwrap_or_else(|| self.usual_start.get_or_init(|| start::usual_start(learned)).clone());
        notes.extend(refusal.map(|error| error.to_string()));
        notes.extend(self.main().order_note(staging.order).filter(|_| self.methods.len() == 1));
        Scene {
            panels: Vec::new(),
            legend: Vec::new(),
            order: self.main().order(drawn_order(self.main(), staging)),
            highest_order: learned.correction().highest_order(),
            start,
            duration: start::duration(learned),
            notes,
            on_gpu: false,
            unfinished: false,
        }
    }

    fn orbits(&mut self, staging: &Staging, scene: &mut Scene, deadline: Instant) -> Vec<(Series, Orbit)> {
        // Charts of errors would show the integrator's own.
        let tolerance = if matches!(staging.view, View::Energy | View::Coordinate) { 1e-10 } else { 1e-6 };
        let course = Course { dt: scene.duration / ROWS as f64, rows: ROWS, tolerance };
        let region = self.main().learned.model().details.region.clone();
        let traces = self.cast.traces(States::single(&scene.start), course, region.as_ref(), deadline);
        scene.unfinished |= !traces.iter().all(Trace::is_done);
        let orbits: Vec<_> =
            traces.iter().map(|trace| (trace.reading.series.clone(), trace.orbits[0].clone())).collect();
        let ended = orbits.iter().filter(|(_, orbit)| orbit.left_region);
        let ends: Vec<_> =
            ended.map(|(series, orbit)| format!("{} at t = {:.1}", series.label, orbit.end_time())).collect();
        scene.notes.extend(
            (!ends.is_empty()).then(|| format!("orbits stop where they leave the data: {}", ends.join("; "))),
        );
        orbits
    }

    fn loss(&self, order: Order) -> Result<Panel, Error> {
        let mut histories = Vec::new();
        for method in &self.methods {
            let model = method.learned.model();
            let training = model.details.training.as_ref().ok_or(Error::NoHistory)?;
            // A loss knows no order, but keeps the colour that its method has in the other views.
            let Series { role, label } = Series::learned(model.scheme, method.order(order));
            let label = label.split(',').next().unwrap_or_default().into();
            histories.push((Series { label, role }, training.history.as_slice()));
        }
        Ok(Panel::still(vec![loss(&histories)]))
    }

    async fn convergence(&mut self, scene: &mut Scene, deadline: Instant) -> Result<Panel, Error> {
        let learned = &self.main().learned;
        if learned.dim() > 2 {
            let reason = "this view trains fifteen models, which is quick only for one degree of freedom";
            return Err(Error::Conflict(format!("{reason}. For other systems, run `shnn reproduce`")));
        }
        let settings = self.origin.as_ref().map(|(setup, _)| setup.settings.clone()).unwrap_or_default();
        let sweep = Sweep::new(learned.model(), &settings)?;
        let sweep = self.sweep.take().filter(|earlier| earlier.is_same(&sweep)).unwrap_or(sweep);
        let sweep = self.sweep.insert(sweep);
        while !sweep.is_done() {
            sweep.extend().await?;
            if Instant::now() > deadline {
                break;
            }
        }
        scene.unfinished |= !sweep.is_done();
        Ok(Panel::still(vec![sweep.figure()]))
    }

    /// The members with their errors, or the figure's own curves where it shows no members.
    fn legend(&self, main: &Panel, staging: &Staging) -> Vec<Entry> {
        let entry = |label: &String, role, eps_h| Entry { label: label.clone(), role, eps_h };
        if staging.view != View::Convergence && (staging.view != View::Loss || staging.with_mechanism) {
            return self
                .cast
                .members
                .iter()
                .map(|member| entry(&member.series.label, member.series.role, member.eps_h))
                .collect();
        }
        let lines = main.figures[0].marks.iter().filter(|mark| matches!(mark.shape, Shape::Lines(..)));
        let without_order = |label: &str| label.split(" to order").next().unwrap_or_default().to_owned();
        let mut entries: Vec<_> =
            lines.map(|mark| entry(&without_order(&mark.label), mark.role, None)).collect();
        entries.dedup();
        entries.truncate(if staging.view == View::Loss { self.methods.len() } else { usize::MAX });
        entries
    }
}
