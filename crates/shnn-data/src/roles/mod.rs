//! Which columns of a recording are the time, the positions, the momenta and the trial.

mod order;
mod pick;
mod rows;

use crate::columns::state_columns;
use crate::table::{Table, name_key, without_run};
use crate::{Conventions, DataError, Setting};
use pick::{Pick, choices};
use serde::{Deserialize, Serialize};
use shnn_dynamics::formula::Expression;
use shnn_dynamics::{Layout, MAX_DOF};

/// The user's choice of columns. Each is a name in the header, a number from 1, or a formula over
/// names. A role that is left open goes to the column with its standard name.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Roles {
    /// The time.
    pub t: Option<String>,
    /// A position for each degree of freedom.
    pub q: Vec<String>,
    /// Their momenta. Without them, velocities are estimated.
    pub p: Vec<String>,
    /// What tells one run from another.
    pub trial: Option<String>,
    /// Rows in a unit of time, in place of a column of times. Each trial then starts at 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rate: Option<f64>,
    /// The only times to use.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub between: Option<Between>,
    /// What an earlier reading settled. With it, no angle or unit is judged from the motion.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conventions: Option<Conventions>,
}

/// The first and the last time to use. Either may be open. It is written `2:10`, `2:` or `:10`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Between(pub Option<f64>, pub Option<f64>);

impl Between {
    fn contains(self, time: f64) -> bool {
        self.0.is_none_or(|first| first <= time) && self.1.is_none_or(|last| time <= last)
    }

    fn is_valid(self) -> bool {
        self.0.unwrap_or(f64::MIN) < self.1.unwrap_or(f64::MAX)
    }
}

impl std::str::FromStr for Between {
    type Err = DataError;

    fn from_str(text: &str) -> Result<Self, DataError> {
        let end = |end: &str| match end.trim() {
            "" => Some(None),
            number => number.parse().ok().filter(|time: &f64| time.is_finite()).map(Some),
        };
        let between = text.split_once(':').and_then(|(first, last)| Some(Self(end(first)?, end(last)?)));
        between.filter(|between| between.is_valid()).ok_or_else(|| DataError::BadBetween(text.into()))
    }
}

impl std::fmt::Display for Between {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let [first, last] = [self.0, self.1].map(|end| end.map_or(String::new(), |time| time.to_string()));
        write!(out, "{first}:{last}")
    }
}

impl Roles {
    /// Each choice with its role: the time, the momenta, the positions and the trial.
    fn all(&self) -> impl Iterator<Item = (Setting, &str)> {
        let roles = [
            (Setting::Time, self.t.as_slice()),
            (Setting::Momentum, &self.p),
            (Setting::Position, &self.q),
            (Setting::Trial, self.trial.as_slice()),
        ];
        roles.into_iter().flat_map(|(role, choices)| choices.iter().map(move |choice| (role, choice.trim())))
    }

    /// Whether these roles ask for a recording.
    pub(crate) fn chooses_columns(&self) -> bool {
        self.all().next().is_some() || self.rate.is_some()
    }

    /// The keys of the names that these choices mention.
    pub(crate) fn keys(&self) -> Vec<String> {
        let formulas = self.all().filter_map(|(_, choice)| Expression::parse(choice).ok());
        let variables =
            formulas.flat_map(|formula| formula.variables().to_vec()).map(|variable| variable.name);
        let keys =
            self.all().map(|(_, choice)| choice.to_owned()).chain(variables).map(|name| name_key(&name));
        keys.filter(|key| !key.chars().all(|c| c.is_ascii_digit())).collect()
    }

    /// These roles, with the open ones given to columns that have the standard names.
    pub(crate) fn completed(&self, table: &Table) -> Result<Self, DataError> {
        let present = |names: &[String]| -> Result<Vec<String>, DataError> {
            names
                .iter()
                .filter_map(|name| table.find(name).map(|found| found.map(|_| name.clone())).transpose())
                .collect()
        };
        let mut roles = self.clone();
        // The trials of one table need a column, and those of the next may not.
        roles.trial.take_if(|trial| self.conventions.is_some() && Pick::new(table, trial).is_err());
        if roles.t.is_none() && roles.rate.is_none() {
            // A capital T beside a column of time is something else.
            let has_small_t =
                table.names.iter().any(|name| without_run(name).starts_with('t') && name_key(name) == "t");
            roles.t = present(&if has_small_t { ["t", "time"] } else { ["time", "t"] }.map(String::from))?
                .into_iter()
                .next();
        }
        if roles.trial.is_none() {
            roles.trial = present(&["trial".into()])?.pop();
        }
        // Where an earlier table had no momenta, this one's may be in another scale than its velocities.
        if roles.q.is_empty() || (roles.p.is_empty() && roles.conventions.is_none()) {
            let names = state_columns(table)?.unwrap_or_default();
            let (momenta, positions) = names.split_at(Layout::of(names.len()).dof);
            if roles.q.is_empty() && !present(positions)?.is_empty() {
                roles.q = positions.into();
            }
            let is_free = |name: &String| roles.q.iter().all(|chosen| name_key(chosen) != *name);
            if roles.p.is_empty() && momenta.len() == roles.q.len() && momenta.iter().all(is_free) {
                roles.p = present(momenta)?;
            }
        }
        Ok(roles)
    }

    /// The same roles, with each plain column given by its number.
    pub(crate) fn numbered(mut self, table: &Table) -> Self {
        for choice in self.t.iter_mut().chain(&mut self.p).chain(&mut self.q).chain(&mut self.trial) {
            // A name with its run's label means that run alone, which a number would not.
            let column = Pick::new(table, choice).ok().and_then(|pick| pick.column());
            if let Some(column) =
                column.filter(|column| without_run(choice) == choice || !table.runs.is_in_first(*column))
            {
                *choice = (column + 1).to_string();
            }
        }
        self
    }

    fn check(&self, table: &Table) -> Result<(), DataError> {
        let (momenta, positions) = (self.p.len(), self.q.len());
        if let Some(between) = self.between.filter(|between| !between.is_valid()) {
            return Err(DataError::BadBetween(between.to_string()));
        }
        match (&self.t, self.rate) {
            (None, None) => Err(DataError::NoTime { choices: choices(table) }),
            (Some(_), Some(_)) => Err(DataError::RateAndTime),
            (_, Some(rate)) if !(rate.is_normal() && rate > 0.0) => Err(DataError::BadRate(rate)),
            _ if positions == 0 => Err(DataError::NoPosition { choices: choices(table) }),
            _ if positions > MAX_DOF => Err(DataError::TooManyCoordinates),
            _ if momenta > 0 && momenta != positions => Err(DataError::UnevenRoles { momenta, positions }),
            _ => Ok(()),
        }
    }
}
