use crate::{MAX_ORDER, OrderError, series};
use shnn_dynamics::{Evaluation, Hamiltonian, Scheme, States, pace};
use shnn_model::{Cpu, DeviceError, Frozen, Kernels, Model, Network, Placement, Precision};
use std::sync::Arc;

/// The operations that one thread does between two pauses: some tens of milliseconds.
const WORK_BETWEEN_PAUSES: f64 = if cfg!(target_arch = "wasm32") { 1e8 } else { 1e9 };

/// The series that takes a model's modified Hamiltonian to the true one.
#[derive(Debug, Clone)]
pub struct Correction<B: Kernels = Cpu> {
    network: Arc<Frozen<B>>,
    scheme: Option<Scheme>,
    h: f64,
}

impl Correction {
    /// On the CPU and in f64, whatever the model's own precision: high orders need the digits.
    pub fn new(model: &Model) -> Self {
        Self::placed(model, &Placement::new(Precision::F64))
    }

    /// The Hamiltonian with the terms through `h^(order − 1)`. Order 1 is the network itself.
    pub fn at_order(&self, order: usize) -> Result<Corrected, OrderError> {
        self.check(order)?;
        Ok(Corrected { correction: self.clone(), order })
    }

    /// The network as it was trained.
    pub fn raw(&self) -> Corrected {
        Corrected { correction: self.clone(), order: 1 }
    }

    /// The terms in `h⁰ … h^(order − 1)` of H and its field. Their partial sums are the orders.
    pub fn terms(&self, states: &States, order: usize) -> Vec<Evaluation> {
        pace::finish(self.terms_paced(states, order))
    }

    /// [`Self::terms`], with [pauses](pace).
    pub async fn terms_paced(&self, states: &States, order: usize) -> Vec<Evaluation> {
        let (placement, all) = (&self.network.network.placement, self.tiles(states.len(), order));
        let per_tile = self.cost(order) * all.first().map_or(1, |rows| rows.len()) as f64;
        let mut tiles = Vec::new();
        for round in all.chunks(placement.threads() * ((WORK_BETWEEN_PAUSES / per_tile) as usize).max(1)) {
            if !tiles.is_empty() {
                pace::pause().await;
            }
            tiles.extend(placement.map(round, |rows| {
                pace::finish(self.tile_terms(states.slice(rows.clone()), order))
                    .expect("main memory can be read")
            }));
        }
        joined(tiles, states.dim(), order)
    }

    /// About how many operations one state costs at `order`.
    pub fn cost(&self, order: usize) -> f64 {
        let architecture = &self.network.network.architecture;
        let copies = self.scheme.map_or(1, |scheme| series::rows_per_state(scheme, order));
        // Two products for each weight, and for each unit a tanh or a product of series.
        let units: usize = architecture.widths.iter().sum();
        (copies * (4 * architecture.parameter_count() + (20 + 4 * order) * units)) as f64
    }
}

impl<B: Kernels> Correction<B> {
    /// On a chosen device.
    pub fn placed(model: &Model, placement: &Placement<B>) -> Self {
        Self {
            network: Arc::new(Network::new(&model.weights, placement).into()),
            scheme: model.scheme.and_then(Scheme::one_step),
            h: model.h,
        }
    }

    /// Like [`Correction::terms`], a tile after another, for a device that is read asynchronously.
    pub async fn terms_in_turn(&self, states: &States, order: usize) -> Result<Vec<Evaluation>, DeviceError> {
        let mut tiles = Vec::new();
        for rows in self.tiles(states.len(), order) {
            tiles.push(self.tile_terms(states.slice(rows), order).await?);
        }
        Ok(joined(tiles, states.dim(), order))
    }

    /// The scheme of the model, or `None` if its network is H itself.
    pub fn scheme(&self) -> Option<Scheme> {
        self.scheme
    }

    /// The highest order that the model has.
    pub fn highest_order(&self) -> usize {
        if self.scheme.is_some_and(Scheme::is_symplectic) { MAX_ORDER } else { 1 }
    }

    /// Whether the model has this order.
    pub fn check(&self, order: usize) -> Result<(), OrderError> {
        match self.scheme {
            _ if !(1..=MAX_ORDER).contains(&order) => Err(OrderError::OutOfRange(order.to_string())),
            Some(Scheme::ForwardEuler) if order > 1 => Err(OrderError::NotSymplectic),
            None if order > 1 => Err(OrderError::AlreadyExact),
            _ => Ok(()),
        }
    }

    /// Ranges of states whose series fit in the cache, or in one buffer of a GPU.
    fn tiles(&self, len: usize, order: usize) -> Vec<std::ops::Range<usize>> {
        let Network { architecture, placement, .. } = &self.network.network;
        let rows = placement.tile_rows(architecture.widest());
        let per_state = self.scheme.map_or(1, |scheme| series::rows_per_state(scheme, order));
        // On the CPU, one layer is bound by the cache, and more need tall tiles for their products.
        let is_tall = B::THREADED && architecture.widths.len() > 1;
        let size = if is_tall { rows * order / per_state } else { rows / per_state };
        // One tile of a very large network must not hold up a pause for long.
        let longest = 4.0 * WORK_BETWEEN_PAUSES / (4 * architecture.parameter_count() * per_state) as f64;
        let size = if B::THREADED { size.min(longest as usize) } else { size }.max(2);
        (0..len).step_by(size).map(|start| start..len.min(start + size)).collect()
    }

    async fn tile_terms(&self, states: States, order: usize) -> Result<Vec<Evaluation>, DeviceError> {
        series::terms(&self.network, self.scheme.unwrap_or_default(), self.h, states, order).await
    }
}

fn joined(tiles: Vec<Vec<Evaluation>>, dim: usize, order: usize) -> Vec<Evaluation> {
    let mut terms = vec![Evaluation::zeros(dim, 0); order];
    for tile in tiles {
        terms.iter_mut().zip(&tile).for_each(|(term, part)| term.append(part));
    }
    terms
}

/// A model read at one order.
#[derive(Debug, Clone)]
pub struct Corrected {
    correction: Correction,
    order: usize,
}

impl Hamiltonian for Corrected {
    fn dim(&self) -> usize {
        self.correction.network.network.architecture.dim
    }

    fn evaluate(&self, states: &States) -> Evaluation {
        // In parts, so that the separate terms never outweigh their sum.
        const PART: usize = 1 << 15;
        let mut sums = Evaluation::zeros(self.dim(), 0);
        for start in (0..states.len()).step_by(PART) {
            let part = states.slice(start..states.len().min(start + PART));
            sums.append(&Evaluation::sum(self.correction.terms(&part, self.order)));
        }
        sums
    }
}
