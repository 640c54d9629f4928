use crate::Weights;
use serde::{Deserialize, Serialize};
use shnn_dynamics::{Region, Scheme, States};

/// A network, and what is needed to read a Hamiltonian from it.
#[derive(Debug, Clone, PartialEq)]
pub struct Model {
    /// The network.
    pub weights: Weights,
    /// The scheme that it was trained with, or `None` if the network is H itself.
    pub scheme: Option<Scheme>,
    /// The time between the snapshots that it learned from.
    pub h: f64,
    /// What a file may leave out.
    pub details: Details,
}

/// The optional part of a model's metadata.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Details {
    /// The name of the system that the data came from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub system: Option<String>,
    /// The formula of the Hamiltonian that the data came from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub formula: Option<String>,
    /// Some of the pairs, if they were the user's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub snapshots: Option<Snapshots>,
    /// Where there were data.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub region: Option<Region>,
    /// The order that was baked into the network.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baked_order: Option<usize>,
    /// How the network was trained.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub training: Option<TrainingInfo>,
    /// How well it predicted when training ended, and why not better.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<serde_json::Value>,
    /// How its tables were read, so that more of their kind can be.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub columns: Option<serde_json::Value>,
}

/// Enough measured pairs to show what a model does not explain.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Snapshots {
    /// The trial of each pair and the time of its start, in order. A pair that stands alone is a
    /// trial of its own, at time 0.
    pub moments: Vec<(usize, f64)>,
    /// The earlier snapshots.
    pub starts: States,
    /// The later snapshots.
    pub ends: States,
    /// The time between them, where that is not the model's h for all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<f64>,
}

/// How a network was trained.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TrainingInfo {
    /// The settings of the run, with its automatic choices filled in.
    pub settings: serde_json::Value,
    /// The solver that made the weights.
    pub solver: String,
    /// Where it ran.
    pub device: String,
    /// How many epochs it ran, resumed runs included.
    pub epochs: usize,
    /// The losses of the weights that were kept.
    pub best: Losses,
    /// The losses along the way. A long run keeps only some epochs.
    pub history: Vec<Losses>,
}

/// The mean squared error of the field, after some epochs.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Losses {
    /// The number of updates so far.
    pub epoch: usize,
    /// On the training pairs.
    pub train: f64,
    /// On the held-out pairs.
    pub test: f64,
}
