//! Where to cut the series. It is asymptotic: its terms shrink, and then they grow.

use crate::{Correction, centred};
use serde::{Deserialize, Serialize};
use shnn_dynamics::{Scheme, States, pace};
use std::{fmt, str::FromStr};

/// The highest order of correction.
pub const MAX_ORDER: usize = 12;
/// A term this small against H itself is far below the error of any fit.
const NEGLIGIBLE: f64 = 1e-10;
/// A term whose fall slows by this factor is mostly the network's own error.
const SHARP_TURN: f64 = 3.0;

/// The order that a user asks for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Order {
    /// Up to the smallest term.
    #[default]
    Auto,
    /// The network as it was trained: the modified Hamiltonian.
    Raw,
    /// The terms through `h^(N − 1)`.
    Number(usize),
}

/// Why a model cannot be read at an order.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum OrderError {
    #[error("`{0}` is no order. Use auto, raw or a number from 1 to {MAX_ORDER}")]
    OutOfRange(String),
    #[error(
        "a forward-euler model cannot be corrected: that scheme has no modified Hamiltonian. \
         Use the order raw, or train with midpoint or symplectic-euler"
    )]
    NotSymplectic,
    #[error("this model needs no correction: its network is H itself. Use the order auto or raw")]
    AlreadyExact,
}

impl FromStr for Order {
    type Err = OrderError;

    fn from_str(text: &str) -> Result<Self, OrderError> {
        match (text, text.parse()) {
            ("auto", _) => Ok(Self::Auto),
            ("raw", _) => Ok(Self::Raw),
            (_, Ok(order @ 1..=MAX_ORDER)) => Ok(Self::Number(order)),
            _ => Err(OrderError::OutOfRange(text.into())),
        }
    }
}

impl fmt::Display for Order {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Auto => out.write_str("auto"),
            Self::Raw => out.write_str("raw"),
            Self::Number(order) => order.fmt(out),
        }
    }
}

impl TryFrom<String> for Order {
    type Error = OrderError;

    fn try_from(text: String) -> Result<Self, OrderError> {
        text.parse()
    }
}

impl From<Order> for String {
    fn from(order: Order) -> Self {
        order.to_string()
    }
}

/// The automatic order, judged without the true H.
#[derive(Debug, Clone, PartialEq)]
pub struct OrderChoice {
    /// The order.
    pub order: usize,
    /// The mean size of each term, by its power of h. Term 0 is the network itself.
    pub sizes: Vec<f64>,
    /// The power of the smallest term.
    smallest: Option<usize>,
}

impl OrderChoice {
    /// Judges the terms at `points`, which should be spread over where the model was trained.
    pub fn new(correction: &Correction, points: &States) -> Self {
        pace::finish(Self::new_paced(correction, points))
    }

    /// [`Self::new`], with [pauses](pace).
    pub async fn new_paced(correction: &Correction, points: &States) -> Self {
        let terms = correction.terms_paced(points, correction.highest_order()).await;
        let mean_size =
            |energies: &[f64]| centred(energies).map(f64::abs).sum::<f64>() / energies.len() as f64;
        Self::from_sizes(terms.iter().map(|term| mean_size(&term.energies)).collect(), correction.scheme())
    }

    fn from_sizes(sizes: Vec<f64>, scheme: Option<Scheme>) -> Self {
        let stride = scheme.map_or(1, Scheme::order);
        let powers = || (stride..sizes.len()).step_by(stride);
        let floor = NEGLIGIBLE * sizes[0];
        let smallest =
            powers().filter(|&power| sizes[power] > floor).min_by(|&a, &b| sizes[a].total_cmp(&sizes[b]));
        // Where the series turns, its smallest term is as likely to harm as to help. It is taken
        // only if it is the last, and still follows the fall of those before it.
        let is_a_gain = |power: usize| {
            let ratio = |power: usize| sizes[power] / sizes[power - stride];
            let slows = power > stride && ratio(power) > SHARP_TURN * ratio(power - stride);
            powers().all(|later| later <= power || sizes[later] <= floor) && ratio(power) < 1.0 && !slows
        };
        let order = smallest.map_or(stride, |power| if is_a_gain(power) { power + stride } else { power });
        Self { order, sizes, smallest }
    }

    /// The error in H from cutting the series, estimated by its smallest term.
    pub fn truncation_error(&self) -> Option<f64> {
        self.smallest.map(|power| self.sizes[power])
    }

    /// [`Self::truncation_error`] as a share of the spread of H, or 0 if there is no series.
    pub fn truncation_share(&self) -> f64 {
        self.truncation_error().map_or(0.0, |error| error / self.sizes[0])
    }

    /// Whether `order` takes terms beyond the smallest that are larger than it.
    pub fn has_growing_terms(&self, order: usize) -> bool {
        self.smallest.is_some_and(|power| {
            self.sizes.iter().take(order).skip(power + 1).any(|size| *size > self.sizes[power])
        })
    }
}
