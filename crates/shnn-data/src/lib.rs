//! Pairs of snapshots: sampled from a system, or read from a table.

mod columns;
mod dialect;
mod error;
mod pairs;
mod table;
mod write;

pub use columns::{Loaded, read_pairs, read_points};
pub use error::DataError;
pub use pairs::Pairs;
pub use table::MAX_TABLE_BYTES;
pub use write::{write_pairs, write_table};
