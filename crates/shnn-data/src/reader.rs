//! The user's own tables, whether they hold pairs or trajectories.

use crate::angles::Known;
use crate::columns::{name_matrix_of_pairs, pairs_in};
use crate::table::{Table, is_time, name_key};
use crate::trajectory::Headings;
use crate::{Cleaning, DataError, ObservedPairs, Recording, Roles, Tally, TimedPairs, Trajectory};
use serde::Serialize;

const PREVIEW_ROWS: usize = 4;

/// What the tables held.
#[derive(Debug, Clone)]
pub enum Observations {
    /// Pairs, ready made.
    Pairs(ObservedPairs),
    /// Trajectories.
    Recording(Recording),
}

impl Observations {
    /// How to read another table in the same way.
    pub fn roles(&self) -> &Roles {
        match self {
            Self::Pairs(observed) => &observed.roles,
            Self::Recording(recording) => recording.roles(),
        }
    }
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

fn open<'a>(bytes: &'a [u8], roles: &Roles, h: Option<f64>) -> Result<Table<'a>, DataError> {
    let mut table = Table::open(bytes, &roles.keys())?;
    if !roles.chooses_columns() {
        name_matrix_of_pairs(&mut table, h);
    }
    if roles.rate.is_none() && !holds_pairs(&table, roles) {
        table.find_runs();
    }
    Ok(table)
}

fn holds_pairs(table: &Table, roles: &Roles) -> bool {
    let has = |test: fn(&str) -> bool| table.names.iter().any(|name| test(&name_key(name)));
    if has(|key| key.ends_with("next")) {
        // A model of a recording may be judged on pairs.
        !roles.chooses_columns() || roles.conventions.is_some()
    } else {
        !roles.chooses_columns() && has(|key| key == "h") && !has(is_time)
    }
}

impl Preview {
    /// Finds the header and the first rows of a table.
    pub fn new(bytes: &[u8], roles: &Roles) -> Result<Self, DataError> {
        let table = open(bytes, roles, None)?;
        let is_pairs = holds_pairs(&table, roles);
        let roles = roles.completed(&table).unwrap_or_else(|_| roles.clone()).numbered(&table);
        Ok(Self { rows: table.first_rows(PREVIEW_ROWS), names: table.names, is_pairs, roles })
    }
}

/// Reads tables one at a time, so that only one file need be in memory.
#[derive(Default)]
pub struct Reader {
    pairs: Vec<(TimedPairs, Headings)>,
    trajectories: Vec<Trajectory>,
    /// Those of the first table, with the open ones filled.
    roles: Option<Roles>,
    tally: Tally,
}

impl Reader {
    /// Reads one more table. `h` is the step of a table of pairs that has no column for it.
    pub fn add(&mut self, bytes: &[u8], roles: &Roles, h: Option<f64>) -> Result<(), DataError> {
        let table = open(bytes, roles, h)?;
        if holds_pairs(&table, roles) {
            if roles.between.is_some() {
                return Err(DataError::PairsHaveNoTime);
            }
            let (loaded, headings) = pairs_in(&table, h, true)?;
            self.tally.count_rows(loaded.data.len(), loaded.skipped);

            self.pairs.iter().try_for_each(|(_, earlier)| earlier.check_alike(&headings))?;
            self.pairs.push((loaded.data, headings));
            self.roles.get_or_insert_with(|| roles.clone());
        } else {
            let completed = roles.completed(&table)?;
            let more = completed.read(&table, &mut self.tally)?;
            let headings = &more[0].headings;
            self.trajectories.iter().try_for_each(|earlier| earlier.headings.check_alike(headings))?;
            self.trajectories.extend(more);
            self.roles.get_or_insert(completed);
        }
        table.notes.into_iter().for_each(|note| self.tally.note(note));
        if self.pairs.is_empty() || self.trajectories.is_empty() {
            Ok(())
        } else {
            Err(DataError::Mismatch("kind: one holds pairs, and one a trajectory"))
        }
    }

    /// Joins the tables. `angles` names positions, as columns or as `q`, `q1`, ….
    pub fn finish(self, angles: &[String]) -> Result<Observations, DataError> {
        self.finish_with(angles, Cleaning::default())
    }

    /// [`Self::finish`], with only some stages of cleaning.
    pub fn finish_with(self, angles: &[String], cleaning: Cleaning) -> Result<Observations, DataError> {
        let roles = self.roles.ok_or(DataError::Empty)?;
        if self.pairs.is_empty() {
            Recording::clean(self.trajectories, angles, cleaning, roles, self.tally)
                .map(Observations::Recording)
        } else {
            let known =
                Known { named: angles, settled: roles.conventions.as_ref(), may_notice: cleaning.angles };
            ObservedPairs::join(self.pairs, known, self.tally).map(Observations::Pairs)
        }
    }
}
