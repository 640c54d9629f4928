//! One module for each of the shorter commands.

pub mod correct;
pub mod data;
pub mod devices;
pub mod energy;
pub mod eval;
pub mod import;
pub mod plot;
pub mod rollout;
pub mod train;

use crate::failure::{Failure, Outcome, warn, with_flag};
use shnn::{Learned, Order, Warning};
use std::path::PathBuf;

/// A model file and the order to read it at.
#[derive(clap::Args)]
pub struct ModelArgs {
    /// The model file
    #[arg(value_name = "MODEL")]
    path: PathBuf,
    /// The order of correction: a number, raw (the modified Hamiltonian, as trained) or auto
    #[arg(long, value_name = "N", default_value_t, allow_negative_numbers = true)]
    order: Order,
}

impl ModelArgs {
    fn open(&self) -> Outcome<Learned> {
        let learned = Learned::new(crate::files::read_model(&self.path)?);
        learned.order(self.order)?;
        learned.order_warning(self.order).into_iter().for_each(warn);
        Ok(learned)
    }
}

fn warn_of(warning: &Warning) {
    warn(with_flag(warning, warning.concerns()));
}

/// Says what an order is, since an uncorrected network is not the system's H.
fn describe_order(learned: &Learned, order: usize) -> String {
    match learned.model().scheme {
        None if learned.model().details.baked_order.is_some() => "the corrected network".into(),
        None => "the network itself, which needs no correction".into(),
        Some(scheme) if order <= scheme.order() => {
            format!("order {order}: the modified Hamiltonian, uncorrected")
        }
        Some(_) => format!("corrected to order {order}"),
    }
}

/// Numbers that overflowed are a failure, never a result.
fn require_finite<'a>(values: impl IntoIterator<Item = &'a f64>) -> Outcome {
    if values.into_iter().all(|value| value.is_finite()) {
        return Ok(());
    }
    Err(Failure::Other("the model's values overflow here. Lower the order, or train the model again".into()))
}

/// One number of a list such as `-1, 0.5`.
fn coordinate(text: &str) -> Result<f64, &'static str> {
    text.trim().parse().map_err(|_| "a state is numbers with commas between them, such as -1,0.5")
}
