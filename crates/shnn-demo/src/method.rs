//! One model, read at any order fast enough to follow a slider.

use crate::chebyshev::{Chebyshev, Extent, FEWER_NODES, NODES};
use shnn::analysis::{Corrected, EnergyError, OrderChoice};
use shnn::dynamics::Evaluation;
use shnn::figures::{Series, Slice};
use shnn::model::Precision;
use shnn::{Error, Gpu, Hamiltonian, Learned, Order, Scheme, States};
use std::{cell::OnceCell, rc::Rc, sync::Arc};

/// A network with more weights than this is too slow to evaluate even without its correction.
const LARGE: usize = 20_000;
/// With more than this, it is worth starting a GPU for.
const WIDE: usize = 100_000;
/// Points times weights for one measurement of ε_H. Up to `LARGE`, that is all of the points.
const MEASURING_WORK: usize = 2_000 * LARGE;

/// The states at which the order of a compared model is chosen.
const JUDGED_POINTS: usize = 64;

/// A Hamiltonian, as a legend knows it.
#[derive(Clone)]
pub(crate) struct Reading {
    pub(crate) series: Series,
    pub(crate) hamiltonian: Arc<dyn Hamiltonian>,
    /// Whether fine grids and long orbits of it take only milliseconds.
    pub(crate) is_cheap: bool,
    pub(crate) eps_h: Option<f64>,
    /// A GPU for many states at once, with the model and its order.
    on_gpu: Option<(Gpu, Rc<Learned>, usize)>,
}

impl Reading {
    /// Of a Hamiltonian that is no model.
    pub(crate) fn plain(series: Series, hamiltonian: Arc<dyn Hamiltonian>) -> Self {
        Self { series, hamiltonian, is_cheap: true, eps_h: None, on_gpu: None }
    }

    pub(crate) async fn evaluate(&self, states: &States) -> Evaluation {
        match &self.on_gpu {
            Some((gpu, learned, order)) => {
                Evaluation::sum(learned.terms_with(Some(gpu), states, *order).await)
            }
            None => self.hamiltonian.evaluate(states),
        }
    }
}

pub(crate) fn is_wide(learned: &Learned) -> bool {
    let weights = &learned.model().weights;
    weights.precision == Precision::F32 && weights.values.len() > WIDE
}

/// How much work the automatic order of a model is worth.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Standing {
    /// It is reported and saved, so its order is the command's.
    Main,
    /// It is only drawn beside the main one.
    Compared,
    /// Training is under way, so it is soon replaced.
    Provisional,
}

pub(crate) struct Method {
    pub(crate) learned: Rc<Learned>,
    standing: Standing,
    automatic_order: OnceCell<usize>,
    /// The terms of H at the Chebyshev nodes, up to the highest order that was asked for.
    terms: Vec<Vec<f64>>,
    readings: Vec<(usize, Reading)>,
}

impl Method {
    pub(crate) fn new(learned: Learned, standing: Standing) -> Self {
        Self {
            learned: learned.into(),
            standing,
            automatic_order: OnceCell::new(),
            terms: Vec::new(),
            readings: Vec::new(),
        }
    }

    /// The order of the network as it was trained.
    fn raw_order(&self) -> usize {
        self.learned.model().scheme.map_or(1, Scheme::order)
    }

    /// The order that has one term of the correction.
    pub(crate) fn first_correction(&self) -> usize {
        2 * self.raw_order()
    }

    fn choose_order(&self) -> usize {
        match self.standing {
            Standing::Main => self.learned.order_choice().order,
            Standing::Compared => {
                let points = self.learned.region().measuring_points(JUDGED_POINTS);
                OrderChoice::new(self.learned.correction(), &points).order
            }
            // One term is all that a half-trained network can use.
            Standing::Provisional => self.first_correction(),
        }
    }

    /// The number of the order that is asked for, or the highest that the model has.
    pub(crate) fn order(&self, order: Order) -> usize {
        let number = match order {
            Order::Auto => *self.automatic_order.get_or_init(|| self.choose_order()),
            Order::Raw => self.raw_order(),
            Order::Number(order) => order,
        };
        number.min(self.learned.correction().highest_order())
    }

    /// What a reader should know about their choice of order.
    pub(crate) fn order_note(&self, order: Order) -> Option<String> {
        let Order::Number(number) = order else { return None };
        let refusal = self.learned.correction().check(number).err().map(|error| error.to_string());
        refusal.or_else(|| (self.standing == Standing::Main).then(|| self.learned.order_warning(order))?)
    }

    /// `gpu` is used if the model is wide.
    pub(crate) async fn read(&mut self, order: Order, gpu: Option<&Gpu>) -> Result<Reading, Error> {
        let order = self.order(order);
        if let Some((_, reading)) = self.readings.iter().find(|(known, _)| *known == order) {
            return Ok(reading.clone());
        }
        let (slice, gpu) = (Slice::new(self.learned.region()), gpu.filter(|_| is_wide(&self.learned)));
        // Outside its data a correction is wild, and a polynomial would carry that everywhere.
        let is_cheap = self.learned.dim() == 2 && slice.region.is_box();
        let hamiltonian: Arc<dyn Hamiltonian> =
            if is_cheap && (order > self.raw_order() || self.weights() > LARGE) {
                Arc::new(self.interpolated(slice, order, gpu).await)
            } else {
                Arc::new(self.learned.hamiltonian(Order::Number(order))?)
            };
        let count = if is_cheap { usize::MAX } else { (MEASURING_WORK / self.weights()).max(100) };
        let points = self.learned.measuring_points().thinned(count);
        let series = Series::learned(self.learned.model().scheme, order);
        let on_gpu = gpu.filter(|_| !is_cheap).map(|gpu| (gpu.clone(), self.learned.clone(), order));
        let mut reading = Reading { series, hamiltonian, is_cheap, eps_h: None, on_gpu };
        if let Some(truth) = self.learned.truth() {
            let energies = reading.evaluate(&points).await.energies;
            reading.eps_h = Some(EnergyError::between(&energies, &truth.evaluate(&points).energies).mean);
        }
        self.readings.push((order, reading.clone()));
        Ok(reading)
    }

    fn weights(&self) -> usize {
        self.learned.model().weights.values.len()
    }

    async fn interpolated(&mut self, slice: Slice, order: usize, gpu: Option<&Gpu>) -> Interpolated {
        let extent: Extent = slice.axes.map(|axis| [slice.region.lower[axis], slice.region.upper[axis]]);
        let is_exact = self.standing == Standing::Main && self.weights() <= LARGE;
        let counts = if is_exact { NODES } else { FEWER_NODES };
        if self.terms.len() < order {
            let nodes =
                States::new(2, Chebyshev::nodes(extent, counts).flat_map(|node| slice.state(node)).collect());
            let terms = self.learned.terms_with(gpu, &nodes, order).await;
            self.terms = terms.into_iter().map(|term| term.energies).collect();
        }
        let network = (self.weights() <= LARGE).then(|| self.learned.correction().raw());
        let terms = &self.terms[usize::from(network.is_some())..order];
        let sum = |node: usize| terms.iter().map(|term| term[node]).sum();
        let sums: Vec<f64> = (0..self.terms[0].len()).map(sum).collect();
        Interpolated { network, rest: Chebyshev::through(extent, counts, &sums), slice }
    }
}

/// A corrected Hamiltonian of one degree of freedom, with its costly terms interpolated.
struct Interpolated {
    /// The first term, unless it is in `rest` too.
    network: Option<Corrected>,
    rest: Chebyshev,
    slice: Slice,
}

impl Hamiltonian for Interpolated {
    fn dim(&self) -> usize {
        2
    }

    fn evaluate(&self, states: &States) -> Evaluation {
        let zeros = || Evaluation::zeros(2, states.len());
        let mut sum = self.network.as_ref().map_or_else(zeros, |network| network.evaluate(states));
        for ((state, energy), field) in states.rows().zip(&mut sum.energies).zip(sum.fields.rows_mut()) {
            let (value, [by_q, by_p]) = self.rest.at(self.slice.point(state));
            *energy += value;
            field[0] -= by_q;
            field[1] += by_p;
        }
        sum
    }
}
