//! One model, read at any order fast enough to follow a slider.

use crate::chebyshev::{Chebyshev, Extent};
use shnn::analysis::{Corrected, EnergyError};
use shnn::dynamics::Evaluation;
use shnn::figures::{Series, Slice};
use shnn::{Error, Hamiltonian, Learned, Order, Scheme, States};
use std::sync::Arc;

/// A network with more weights than this is too slow to evaluate even without its correction.
const LARGE: usize = 20_000;
/// Points times weights for one measurement of ε_H. Up to `LARGE`, that is all of the points.
const MEASURING_WORK: usize = 2_000 * LARGE;

/// A Hamiltonian, as a legend knows it.
#[derive(Clone)]
pub(crate) struct Reading {
    pub(crate) series: Series,
    pub(crate) hamiltonian: Arc<dyn Hamiltonian>,
    /// Whether fine grids and long orbits of it take only milliseconds.
    pub(crate) is_cheap: bool,
    pub(crate) eps_h: Option<f64>,
}

pub(crate) struct Method {
    pub(crate) learned: Learned,
    /// Whether training is still under way, so that the model is soon replaced.
    is_provisional: bool,
    /// The terms of H at the Chebyshev nodes, up to the highest order that was asked for.
    terms: Vec<Vec<f64>>,
    readings: Vec<(usize, Reading)>,
}

impl Method {
    pub(crate) fn new(learned: Learned, is_provisional: bool) -> Self {
        Self { learned, is_provisional, terms: Vec::new(), readings: Vec::new() }
    }

    /// The number of the order that is asked for, or the highest that the model has.
    pub(crate) fn order(&self, order: Order) -> Result<usize, Error> {
        let highest = self.learned.correction().highest_order();
        Ok(match order {
            // Choosing needs the whole series. One term is all that a half-trained network can use.
            Order::Auto if self.is_provisional => 2 * self.learned.model().scheme.map_or(1, Scheme::order),
            Order::Number(order) => order,
            _ => self.learned.order(order)?,
        }
        .min(highest))
    }

    pub(crate) fn read(&mut self, order: Order) -> Result<Reading, Error> {
        let order = self.order(order)?;
        if let Some((_, reading)) = self.readings.iter().find(|(known, _)| *known == order) {
            return Ok(reading.clone());
        }
        let slice = Slice::new(self.learned.region());
        // Outside its data a correction is wild, and a polynomial would carry that everywhere.
        let is_cheap = self.learned.dim() == 2 && slice.region.is_box();
        let hamiltonian: Arc<dyn Hamiltonian> = if is_cheap {
            Arc::new(self.interpolated(slice, order))
        } else {
            Arc::new(self.learned.hamiltonian(Order::Number(order))?)
        };
        let count = if is_cheap { usize::MAX } else { (MEASURING_WORK / self.weights()).max(100) };
        let points = self.learned.measuring_points().thinned(count);
        let eps_h = self.learned.truth().map(|truth| {
            EnergyError::between(&hamiltonian.evaluate(&points).energies, &truth.evaluate(&points).energies)
                .mean
        });
        let series = Series::learned(self.learned.model().scheme, order);
        let reading = Reading { series, hamiltonian, is_cheap, eps_h };
        self.readings.push((order, reading.clone()));
        Ok(reading)
    }

    fn weights(&self) -> usize {
        self.learned.model().weights.values.len()
    }

    fn interpolated(&mut self, slice: Slice, order: usize) -> Interpolated {
        let extent: Extent = slice.axes.map(|axis| [slice.region.lower[axis], slice.region.upper[axis]]);
        if self.terms.len() < order {
            let nodes = States::new(2, Chebyshev::nodes(extent).flat_map(|node| slice.state(node)).collect());
            let terms = self.learned.correction().terms(&nodes, order);
            self.terms = terms.into_iter().map(|term| term.energies).collect();
        }
        let network = (self.weights() <= LARGE).then(|| self.learned.correction().raw());
        let terms = &self.terms[usize::from(network.is_some())..order];
        let sum = |node: usize| terms.iter().map(|term| term[node]).sum();
        let sums: Vec<f64> = (0..self.terms[0].len()).map(sum).collect();
        Interpolated { network, rest: Chebyshev::through(extent, &sums), slice }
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
