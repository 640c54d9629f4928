//! Pairs of snapshots: sampled from a system, read from a table, or made from a recording.

mod columns;
mod error;
mod measured;
mod pairs;
mod recording;
mod roles;
mod table;
mod tally;
mod write;

pub use columns::{Loaded, read_pairs, read_points};
pub use error::DataError;
pub use measured::{Measured, Preview, Reader};
pub use pairs::{Pairs, Steps, TimedPairs};
pub use recording::{Recording, Spaced};
pub use roles::Roles;
pub use table::MAX_TABLE_BYTES;
pub use tally::Tally;
pub use write::{write_pairs, write_table};
