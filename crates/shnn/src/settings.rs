//! The one description of a run. Flags, attributes, links and a model's metadata all come from it.

use crate::{Device, Error, Scheme, Setting};
use serde::{Deserialize, Serialize};
use shnn_model::{MAX_LAYERS, MAX_WIDTH};
use std::ops::RangeInclusive;

const MAX_SAMPLES: usize = 5_000_000;
const MAX_EPOCHS: usize = 100_000_000;

/// A way to fit the network.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantNames,
)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Solver {
    /// Chosen from the dimension and the data.
    #[default]
    Auto,
    /// One least-squares solve over frozen random layers.
    Direct,
    /// Levenberg–Marquardt on a small deep network.
    Lm,
    /// The paper's optimiser, for wide networks.
    AdamW,
}

/// A published way to train.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Recipe {
    /// The sizes, optimiser and inputs behind the paper's figures.
    Paper,
}

/// A parser of an enum's names, which also lists them in the help.
#[cfg(feature = "clap")]
pub fn one_of<T>() -> impl clap::builder::TypedValueParser<Value = T>
where
    T: strum::VariantNames + std::str::FromStr<Err = strum::ParseError> + Clone + Send + Sync + 'static,
{
    use clap::builder::{PossibleValuesParser, TypedValueParser};
    PossibleValuesParser::new(T::VARIANTS).try_map(|name| name.parse::<T>())
}

/// How to train. Whatever is left out is chosen to suit the data.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(default)]
pub struct Settings {
    /// The time between snapshots (default: chosen to suit the system or the data)
    #[cfg_attr(feature = "clap", arg(long))]
    pub h: Option<f64>,
    /// The scheme in the loss (default: midpoint, going on with exact where the step is too long for it)
    #[cfg_attr(feature = "clap", arg(long, value_parser = one_of::<Scheme>()))]
    #[cfg_attr(
        feature = "typescript",
        tsify(type = r#""forward-euler" | "symplectic-euler" | "midpoint" | "exact""#)
    )]
    pub scheme: Option<Scheme>,
    /// How to fit the network (default: auto)
    #[cfg_attr(feature = "clap", arg(long, value_parser = one_of::<Solver>()))]
    pub solver: Option<Solver>,
    /// Train as the paper does. Other settings override its own
    #[cfg_attr(feature = "clap", arg(long, value_parser = one_of::<Recipe>()))]
    pub recipe: Option<Recipe>,
    /// Where to train (default: auto, a real GPU if the job is large enough to gain)
    #[cfg_attr(feature = "clap", arg(long, value_parser = one_of::<Device>()))]
    pub device: Option<Device>,
    /// The number of tanh layers
    #[cfg_attr(feature = "clap", arg(long, value_name = "L"))]
    pub layers: Option<usize>,
    /// The units in each layer
    #[cfg_attr(feature = "clap", arg(long, value_name = "M"))]
    pub width: Option<usize>,
    /// The number of pairs, of which 20% are held out
    #[cfg_attr(feature = "clap", arg(long, value_name = "K"))]
    pub samples: Option<usize>,
    /// The number of updates (default: 5000 for adamw; lm stops by itself)
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub epochs: Option<usize>,
    /// AdamW's rate (default: 0.001)
    #[cfg_attr(feature = "clap", arg(long, value_name = "R"))]
    pub learning_rate: Option<f64>,
    /// The standard deviation of noise to add to both snapshots
    #[cfg_attr(feature = "clap", arg(long, value_name = "SIGMA"))]
    pub noise: Option<f64>,
    /// The seed of the data, the split and the starting weights (default: 0)
    #[cfg_attr(feature = "clap", arg(long, value_name = "S"))]
    pub seed: Option<u64>,
    /// The most seconds that the solver may take (default: 50 for lm, unless epochs are given)
    #[cfg_attr(feature = "clap", arg(long, value_name = "SECONDS"))]
    pub time_limit: Option<f64>,
    /// The positions that are angles, such as q or q1,q2, or their columns
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME,…", value_delimiter = ','))]
    pub angles: Vec<String>,
    /// Feed angles as they are, not as sine and cosine. Orbits then cannot rotate
    #[cfg_attr(feature = "clap", arg(long))]
    pub raw_angles: bool,
}

impl Settings {
    /// Refuses values outside their limits.
    pub fn check(&self) -> Result<(), Error> {
        fn within<T: PartialOrd + std::fmt::Debug>(
            setting: Setting,
            value: Option<T>,
            range: RangeInclusive<T>,
        ) -> Result<(), Error> {
            match value.filter(|value| !range.contains(value)) {
                Some(value) => Err(setting
                    .refuses(format!("{value:?}"), format!("from {:?} to {:?}", range.start(), range.end()))),
                None => Ok(()),
            }
        }
        within(Setting::H, self.h, 1e-30..=1e30)?;
        within(Setting::Layers, self.layers, 1..=MAX_LAYERS)?;
        within(Setting::Width, self.width, 1..=MAX_WIDTH)?;
        within(Setting::Samples, self.samples, 1..=MAX_SAMPLES)?;
        within(Setting::Epochs, self.epochs, 0..=MAX_EPOCHS)?;
        within(Setting::LearningRate, self.learning_rate, 1e-30..=1e30)?;
        within(Setting::Noise, self.noise, 0.0..=1e30)?;
        within(Setting::TimeLimit, self.time_limit, 0.001..=1e9)
    }
}
