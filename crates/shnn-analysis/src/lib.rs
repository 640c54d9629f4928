//! What to do with a trained model: correct it, follow its orbits and measure its errors.

mod correction;
mod measures;
mod order;
mod series;

pub use correction::{Corrected, Correction};
pub use measures::{EnergyError, RolloutError, centred, energy_drift};
pub use order::{MAX_ORDER, Order, OrderChoice, OrderError};
