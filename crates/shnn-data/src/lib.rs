//! Pairs of snapshots: sampled from a system, read from a table, or made from a recording.

mod angles;
mod columns;
mod error;
mod observed_pairs;
mod pairs;
mod quantity;
mod reader;
mod recording;
mod roles;
mod table;
mod tally;
mod trajectory;
#[cfg(feature = "unpack")]
mod unpack;
mod write;

pub use angles::Conventions;
pub use columns::{Loaded, read_pairs, read_points};
pub use error::{DataError, Setting};
pub use observed_pairs::ObservedPairs;
pub use pairs::{Pairs, Steps, TimedPairs, shuffled_rows};
pub use quantity::Quantity;
pub use reader::{Observations, Preview, Reader};
pub use recording::{Blocks, Cleaning, PairEnd, Part, Recording, Spaced, Stretch, Track};
pub use roles::{Between, Roles};
pub use table::MAX_TABLE_BYTES;
pub use tally::Tally;
pub use trajectory::Trajectory;
#[cfg(feature = "unpack")]
pub use unpack::unpack;
pub use write::{write_pairs, write_table};
