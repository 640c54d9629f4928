use super::slice::{PlaneKey, SMALL_SHARE};
use super::surface::Surface;
use super::trace::{Timeline, Trace};
use super::{Memo, Series, Slice, section};
use crate::{Error, Gpu, Hamiltonian, Learned, Order, Region, States};
use shnn_dynamics::{Evaluation, VectorField, pace};
use shnn_plot::{Grid, Point};
use std::cell::{Cell, OnceCell, RefCell};
use std::{rc::Rc, sync::Arc};
use web_time::Instant;

/// A network with more weights than this takes milliseconds for each state of its correction.
const COSTLY_WEIGHTS: usize = 20_000;
/// The states between two pauses, until their cost is known.
const FIRST_BATCH: usize = 8;
/// A GPU's launches cost more than its arithmetic on fewer states than this.
const GPU_BATCH: usize = 512;
/// The arrows along a side of a figure.
const ARROWS: usize = 15;

/// The field of a Hamiltonian, where a [`VectorField`] is to be owned.
struct Conservative(Arc<dyn Hamiltonian>);

impl VectorField for Conservative {
    fn field(&self, times: &[f64], states: &States) -> States {
        self.0.field(times, states)
    }
}

/// One series of a figure, with the samples that have been taken of it.
pub struct Sampler {
    /// What it is.
    pub series: Series,
    pub(super) field: Arc<dyn VectorField>,
    hamiltonian: Option<Arc<dyn Hamiltonian>>,
    /// Whether `field` is that of `hamiltonian`.
    pub(super) is_conservative: bool,
    is_costly: bool,
    gpu: OnceCell<(Gpu, Arc<Learned>, usize)>,
    batch: Cell<usize>,
    grids: Memo<(PlaneKey, usize), Grid>,
    arrows: Memo<PlaneKey, Vec<[Point; 2]>>,
    surfaces: Memo<PlaneKey, RefCell<Surface>>,
    traces: Memo<(States, Timeline), Trace>,
    section_starts: Memo<Vec<f64>, States>,
}

impl Sampler {
    /// Of any motion. `hamiltonian` is its energy, which it need not conserve.
    pub fn new(
        series: Series,
        field: Arc<dyn VectorField>,
        hamiltonian: Option<Arc<dyn Hamiltonian>>,
    ) -> Self {
        Self {
            series,
            field,
            hamiltonian,
            is_conservative: false,
            is_costly: false,
            gpu: OnceCell::new(),
            batch: Cell::new(FIRST_BATCH),
            grids: Memo::default(),
            arrows: Memo::default(),
            surfaces: Memo::default(),
            traces: Memo::default(),
            section_starts: Memo::default(),
        }
    }

    /// Of the motion that `hamiltonian` generates.
    pub fn conservative(series: Series, hamiltonian: Arc<dyn Hamiltonian>) -> Self {
        let field = Arc::new(Conservative(hamiltonian.clone()));
        Self { is_conservative: true, ..Self::new(series, field, Some(hamiltonian)) }
    }

    /// Of a model at an order.
    pub fn of(learned: &Learned, order: usize) -> Result<Self, Error> {
        let hamiltonian = Arc::new(learned.hamiltonian(Order::Number(order))?);
        let is_costly = learned.model().weights.values.len() > COSTLY_WEIGHTS;
        Ok(Self { is_costly, ..Self::conservative(Series::of(learned.model(), order), hamiltonian) })
    }

    /// Evaluates batches on `gpu`. `learned` and `order` must be what this sampler is of.
    pub fn use_gpu(&self, gpu: &Gpu, learned: &Arc<Learned>, order: usize) {
        self.gpu.get_or_init(|| (gpu.clone(), learned.clone(), order));
    }

    /// Whether it has an energy.
    pub fn has_energy(&self) -> bool {
        self.hamiltonian.is_some()
    }

    /// Whether a few thousand states take it seconds.
    pub fn is_costly(&self) -> bool {
        self.is_costly
    }

    /// H and its field at `states`, with pauses. Without an energy, both are NaN.
    pub async fn evaluate(&self, states: &States) -> Evaluation {
        let Some(hamiltonian) = &self.hamiltonian else {
            let fields = States::new(states.dim(), vec![f64::NAN; states.values().len()]);
            return Evaluation { energies: vec![f64::NAN; states.len()], fields };
        };
        let mut all = Evaluation::zeros(states.dim(), 0);
        while all.energies.len() < states.len() {
            let size = if self.gpu.get().is_some() { GPU_BATCH } else { self.batch.get() };
            let part = states.slice(all.energies.len()..states.len().min(all.energies.len() + size));
            let clock = Instant::now();
            all.append(&match self.gpu.get() {
                Some((gpu, learned, order)) => {
                    Evaluation::sum(learned.terms_with(Some(gpu), &part, *order).await)
                }
                None => hamiltonian.evaluate(&part),
            });
            if part.len() == size && clock.elapsed() < pace::SLICE / 2 {
                self.batch.set(2 * size);
            }
            pace::pause().await;
        }
        all
    }

    /// H at `size` by `size` points of `slice`: its own values, and NaN where there were no data.
    pub async fn energies(&self, slice: &Slice, size: usize) -> Rc<Grid> {
        let key = (slice.key(), size);
        if let Some(grid) = self.grids.get(&key) {
            return grid;
        }
        let grid = slice.empty_grid(size);
        let states = slice.states(grid.points().filter(|&point| slice.has_data(point)));
        let mut energies = self.evaluate(&states).await.energies.into_iter();
        let value = |point| slice.has_data(point).then(|| energies.next()).flatten().unwrap_or(f64::NAN);
        self.grids.insert(key, Grid { values: grid.points().map(value).collect(), ..grid })
    }

    /// The part of the field that lies in `slice`, where there were data.
    pub async fn arrows(&self, slice: &Slice) -> Rc<Vec<[Point; 2]>> {
        if let Some(arrows) = self.arrows.get(&slice.key()) {
            return arrows;
        }
        // Where the data fill little of the plane, few arrows would fall on them.
        let states = slice.arrow_states(if slice.data_share() < SMALL_SHARE { 2 * ARROWS } else { ARROWS });
        let fields = if self.is_conservative {
            self.evaluate(&states).await.fields
        } else {
            self.field.field(&vec![0.0; states.len()], &states)
        };
        self.arrows.insert(slice.key(), slice.arrows(&states, &fields))
    }

    /// H over `slice`, as far as it has been refined.
    pub(super) fn surface(&self, slice: &Slice) -> Rc<RefCell<Surface>> {
        self.surfaces.get_or(slice.key(), || Surface::new(slice).into())
    }

    /// Takes the surface one level further.
    pub(super) async fn refine(&self, slice: &Slice) {
        let surface = self.surface(slice);
        let states = surface.borrow().wanted_states(slice);
        let values = self.evaluate(&states).await;
        surface.borrow_mut().refine(slice, values);
    }

    /// The orbits from `starts`, as far as they have been followed.
    pub(super) fn trace(&self, starts: &States, timeline: Timeline) -> Rc<Trace> {
        self.traces.get_or((starts.clone(), timeline), || Trace::new(&self.series, starts, timeline))
    }

    /// Where the orbits of a Poincaré section through `start` begin.
    pub(super) async fn section_starts(&self, region: &Region, start: &[f64]) -> Rc<States> {
        match self.section_starts.get(&start.to_vec()) {
            Some(starts) => starts,
            None => self.section_starts.insert(start.into(), section::starts(self, region, start).await),
        }
    }
}
