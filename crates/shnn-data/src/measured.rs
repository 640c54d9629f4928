//! The user's own tables, whether they hold pairs or trajectories.

use crate::columns::{SAME_STEP, pairs_in};
use crate::roles::Rows;
use crate::table::{Table, name_key};
use crate::{DataError, Pairs, Recording, Roles, Tally};
use serde::Serialize;

const PREVIEW_ROWS: usize = 4;
const INCOMPLETE: &str = "with an empty or NaN cell";

/// What the tables held.
#[derive(Debug, Clone)]
pub enum Measured {
    /// Pairs, ready made.
    Pairs(Pairs, Tally),
    /// Trajectories.
    Recording(Recording),
}

/// The top of a table, for a user who is to choose its columns.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Preview {
    /// The name of each column. Empty where the header gives none.
    pub names: Vec<String>,
    /// The first rows.
    pub rows: Vec<Vec<String>>,
    /// Whether it is a table of pairs, whose columns need no choice.
    pub is_pairs: bool,
    /// The user's choices, with the columns that have standard names. Plain columns are numbers.
    pub roles: Roles,
}

fn holds_pairs(table: &Table, roles: &Roles) -> bool {
    let has = |test: fn(&str) -> bool| table.names.iter().any(|name| test(&name_key(name)));
    *roles == Roles::default()
        && (has(|key| key.ends_with("next"))
            || (has(|key| key == "h") && !has(|key| key == "t" || key == "time")))
}

impl Preview {
    /// Reads only the top of a table.
    pub fn new(bytes: &[u8], roles: &Roles) -> Result<Self, DataError> {
        let table = Table::open(bytes, &roles.keys())?;
        let (is_pairs, roles) = (
            holds_pairs(&table, roles),
            roles.completed(&table).unwrap_or_else(|_| roles.clone()).numbered(&table),
        );
        Ok(Self { rows: table.first_rows(PREVIEW_ROWS), names: table.names, is_pairs, roles })
    }
}

/// Reads tables one at a time, so that only one file need be in memory.
#[derive(Default)]
pub struct Reader {
    pairs: Option<Pairs>,
    files: Vec<Rows>,
    tally: Tally,
}

impl Reader {
    /// Reads one more table. `h` is the step of a table of pairs that has no column for it.
    pub fn add(&mut self, bytes: &[u8], roles: &Roles, h: Option<f64>) -> Result<(), DataError> {
        let table = Table::open(bytes, &roles.keys())?;
        let (rows, skipped) = if holds_pairs(&table, roles) {
            let loaded = pairs_in(&table, h)?;
            (self.add_pairs(loaded.data)?, loaded.skipped)
        } else {
            let rows = roles.completed(&table)?.read(&table)?;
            self.files.iter().try_for_each(|earlier| earlier.check_alike(&rows))?;
            self.tally.note(rows.description());
            let counts = (rows.times.len(), rows.skipped);
            self.files.push(rows);
            counts
        };
        if self.pairs.is_some() && !self.files.is_empty() {
            return Err(DataError::Mismatch("kind: one holds pairs, and one a trajectory"));
        }
        self.tally.rows += rows + skipped;
        self.tally.leave_out(INCOMPLETE, skipped);
        Ok(())
    }

    fn add_pairs(&mut self, more: Pairs) -> Result<usize, DataError> {
        let count = more.len();
        match &mut self.pairs {
            None => self.pairs = Some(more),
            Some(pairs) if pairs.starts.dim() != more.starts.dim() => {
                return Err(DataError::Mismatch("their coordinates"));
            }
            Some(pairs) if (pairs.h - more.h).abs() > SAME_STEP * pairs.h => {
                return Err(DataError::Mismatch("h"));
            }
            Some(pairs) => {
                pairs.starts.push(more.starts.values());
                pairs.ends.push(more.ends.values());
            }
        }
        Ok(count)
    }

    /// Joins the tables. `angles` names positions of a recording, as columns or as `q`, `q1`, ….
    pub fn finish(self, angles: &[String]) -> Result<Measured, DataError> {
        match self.pairs {
            Some(pairs) => Ok(Measured::Pairs(pairs, self.tally)),
            None if self.files.is_empty() => Err(DataError::Empty),
            None => Recording::new(self.files, angles, self.tally).map(Measured::Recording),
        }
    }
}
