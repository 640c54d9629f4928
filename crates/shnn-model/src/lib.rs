//! The Hamiltonian network on Burn: its weights, its derivatives and its file.

mod architecture;
mod cpu;
mod derivatives;
mod expansion;
mod file;
mod kernels;
mod model;
mod network;

pub use architecture::{Architecture, Features, MAX_LAYERS, MAX_PARAMETERS, MAX_WIDTH, Precision, Weights};
pub use cpu::Cpu;
pub use derivatives::Pass;
pub use expansion::{Expansion, Frozen};
pub use file::{FORMAT, FileError, MAX_MODEL_BYTES};
pub use kernels::{Device, Factors, Kernels, Matrix, Plain, Product};
pub use model::{Details, Losses, Model, Snapshots, TrainingInfo};
pub use network::{DeviceError, Network, Placement};
