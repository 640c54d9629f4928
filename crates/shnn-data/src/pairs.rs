use crate::columns::SAME_STEP;
use rand::{RngExt, seq::SliceRandom};
use rand_distr::StandardNormal;
use shnn_dynamics::statistics::quantile;
use shnn_dynamics::{Hamiltonian, Integrator, MotionError, Region, States, Stream, evenly_spaced, pace};

/// The error of one integration step, relative to the region. Pairs come out good to about 1e-12.
const TOLERANCE: f64 = 1e-12;
/// A pair that needs more steps of integration spans far too much motion to learn from.
const MOST_STEPS: usize = 5_000;

/// The time between snapshots: one for all pairs, or one for each.
pub trait Steps: Sized {
    /// That of one pair.
    fn at(&self, row: usize) -> f64;

    /// Those of the chosen pairs.
    fn select(&self, rows: &[usize]) -> Self;
}

impl Steps for f64 {
    fn at(&self, _row: usize) -> f64 {
        *self
    }

    fn select(&self, _rows: &[usize]) -> Self {
        *self
    }
}

impl Steps for Vec<f64> {
    fn at(&self, row: usize) -> f64 {
        self[row]
    }

    fn select(&self, rows: &[usize]) -> Self {
        rows.iter().map(|&row| self[row]).collect()
    }
}

/// Snapshots of a motion, a time `h` apart.
#[derive(Debug, Clone, PartialEq)]
pub struct Pairs<H = f64> {
    /// The time between the two snapshots.
    pub h: H,
    /// The earlier snapshots.
    pub starts: States,
    /// The later snapshots.
    pub ends: States,
}

/// Pairs that each have their own `h`.
pub type TimedPairs = Pairs<Vec<f64>>;

impl From<Pairs> for TimedPairs {
    fn from(Pairs { h, starts, ends }: Pairs) -> Self {
        Self { h: vec![h; starts.len()], starts, ends }
    }
}

impl Pairs {
    /// Follows the flow of `hamiltonian` from each of `starts`, which lie in `region`.
    pub fn simulate(
        hamiltonian: &dyn Hamiltonian,
        region: &Region,
        starts: States,
        h: f64,
    ) -> Result<Self, MotionError> {
        pace::finish(Self::simulate_paced(hamiltonian, region, starts, h))
    }

    /// [`Self::simulate`], with [pauses](pace).
    pub async fn simulate_paced(
        hamiltonian: &dyn Hamiltonian,
        region: &Region,
        starts: States,
        h: f64,
    ) -> Result<Self, MotionError> {
        let integrator = Integrator::new(hamiltonian, TOLERANCE).scaled_to(region).at_most(MOST_STEPS);
        Ok(Self { h, ends: integrator.flow_paced(&starts, h).await?, starts })
    }
}

impl<H: Steps> Pairs<H> {
    /// The median time between snapshots.
    pub fn usual_step(&self) -> f64 {
        quantile((0..self.len()).map(|row| self.h.at(row)), 0.5)
    }

    /// Whether all pairs have one step, though it may have been rounded in different ways.
    pub fn has_one_step(&self) -> bool {
        let usual = self.usual_step();
        (0..self.len()).all(|row| (self.h.at(row) - usual).abs() <= SAME_STEP * usual)
    }

    /// The number of pairs.
    pub fn len(&self) -> usize {
        self.starts.len()
    }

    /// Whether there are no pairs.
    pub fn is_empty(&self) -> bool {
        self.starts.is_empty()
    }

    /// Adds normal noise of standard deviation `sigma` to both snapshots.
    pub fn add_noise(&mut self, sigma: f64, seed: u64) {
        if sigma == 0.0 {
            return;
        }
        let mut rng = Stream::Noise.rng(seed);
        for value in self.starts.values_mut().iter_mut().chain(self.ends.values_mut()) {
            *value += sigma * rng.sample::<f64, _>(StandardNormal);
        }
    }

    /// A copy of the chosen pairs, in the order given.
    pub fn select(&self, rows: &[usize]) -> Self {
        let [starts, ends] = [&self.starts, &self.ends].map(|states| states.select(rows.iter().copied()));
        Self { h: self.h.select(rows), starts, ends }
    }

    /// At most `count` pairs, evenly spaced through these.
    pub fn thinned(&self, count: usize) -> Self {
        self.select(&evenly_spaced(self.len(), count).collect::<Vec<_>>())
    }

    /// Shuffles the pairs, and returns 80% to train on and 20% to hold out.
    pub fn split(&self, seed: u64) -> (Self, Self) {
        let order = shuffled_rows(self.len(), seed);
        let (held_out, train) = order.split_at(self.len().div_ceil(5));
        (self.select(train), self.select(held_out))
    }
}

/// The rows `0..len` in the random order by which `seed` splits them.
pub fn shuffled_rows(len: usize, seed: u64) -> Vec<usize> {
    let mut order: Vec<_> = (0..len).collect();
    order.shuffle(&mut Stream::Split.rng(seed));
    order
}
