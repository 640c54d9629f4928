//! Which columns of a recording are the time, the positions, the momenta and the trial.

use crate::DataError;
use crate::columns::state_columns;
use crate::table::{Table, name_key, unit};
use serde::{Deserialize, Serialize};
use shnn_dynamics::formula::{Expression, FormulaError, Scratch, Variable};
use shnn_dynamics::{MAX_DIM, States, coordinate_names};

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
}

/// One coordinate of a recording.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Channel {
    /// As the user chose it.
    pub(crate) choice: String,
    /// The header's name for it, with any unit. Empty for a formula.
    pub(crate) name: String,
}

impl Channel {
    /// The header's name for it if there is one.
    pub(crate) fn label(&self) -> &str {
        if self.name.is_empty() { &self.choice } else { &self.name }
    }

    /// Whether its unit, or that unit's numerator, is degrees. `None` unless it is that or radians.
    pub(crate) fn is_in_degrees(&self) -> Option<bool> {
        let name = self.name.to_lowercase();
        let has = |units: &[&str]| name.split(|c: char| !c.is_alphabetic()).any(|word| units.contains(&word));
        let is_degrees = name.contains('°') || has(&["deg", "degree", "degrees"]);
        (is_degrees || has(&["rad", "radian", "radians"])).then_some(is_degrees)
    }

    /// Whether both state a unit, and shnn cannot convert the one to the other.
    fn clashes_with(&self, other: &Self) -> bool {
        let are_angular = self.is_in_degrees().is_some() && other.is_in_degrees().is_some();
        !are_angular && unit(&self.name).zip(unit(&other.name)).is_some_and(|(ours, theirs)| ours != theirs)
    }
}

/// The complete rows of one file, in its order.
pub(crate) struct Rows {
    pub(crate) time: Channel,
    pub(crate) times: Vec<f64>,
    /// Empty if there is no column of trials.
    pub(crate) trials: Vec<f64>,
    /// The momenta, if there are any, and then the positions.
    pub(crate) values: States,
    pub(crate) channels: Vec<Channel>,
    pub(crate) degrees: usize,
    pub(crate) skipped: usize,
}

impl Rows {
    /// Refuses rows that cannot train one model with these.
    pub(crate) fn check_alike(&self, other: &Self) -> Result<(), DataError> {
        let mut channels = self.channels.iter().zip(&other.channels).chain([(&self.time, &other.time)]);
        if (self.degrees, self.values.dim()) != (other.degrees, other.values.dim()) {
            Err(DataError::Mismatch("their coordinates"))
        } else if channels.any(|(ours, theirs)| ours.clashes_with(theirs)) {
            Err(DataError::Mismatch("their units"))
        } else {
            Ok(())
        }
    }

    /// Which column has which role.
    pub(crate) fn description(&self) -> String {
        let names = coordinate_names(2 * self.degrees).split_off(2 * self.degrees - self.channels.len());
        let roles = names
            .iter()
            .zip(&self.channels)
            .map(|(name, channel)| format!(", {name} is `{}`", channel.label()));
        format!("the time is `{}`{}", self.time.label(), roles.collect::<String>())
    }
}

/// A column, or a formula over several.
struct Pick {
    columns: Vec<usize>,
    formula: Option<Expression>,
}

fn is_plain_name(choice: &str) -> bool {
    !choice.contains(['+', '-', '−', '*', '/', '^', '(', '"', '\'', '`', '²'])
}

/// What the user can choose from, for a message.
fn choices(table: &Table) -> String {
    let numbers = format!("a number from 1 to {}", table.names.len());
    if table.has_header() {
        format!("one of {}, or {numbers}", table.listing())
    } else {
        format!("{numbers}, since no header lines up with the columns")
    }
}

impl Pick {
    fn new(table: &Table, choice: &str) -> Result<Self, DataError> {
        let unknown = || DataError::UnknownColumn { name: choice.into(), choices: choices(table) };
        let plain =
            |column: Option<usize>| Ok(Self { columns: vec![column.ok_or_else(unknown)?], formula: None });
        let by_number = |text: &str| {
            Some(text.parse::<usize>().ok()?.checked_sub(1).filter(|index| *index < table.names.len()))
        };
        if let Some(column) = by_number(choice) {
            return plain(column);
        }
        let is_name = |name: &String| name.eq_ignore_ascii_case(choice);
        if let Some(name) = table.names.iter().find(|name| is_name(name)).filter(|_| !is_plain_name(choice)) {
            return plain(table.find(name)?);
        }
        if is_plain_name(choice) {
            return plain(table.find(choice)?);
        }
        let formula = Expression::parse(choice)?;
        let column = |Variable { name, position }: &Variable| {
            let problem = || format!("there is no such column. The header has {}", table.listing());
            Ok(by_number(name)
                .map_or_else(|| table.find(name), Ok)?
                .ok_or_else(|| FormulaError::new(choice, *position, problem()))?)
        };
        let columns = formula.variables().iter().map(column).collect::<Result<_, DataError>>()?;
        Ok(Self { columns, formula: Some(formula) })
    }

    fn column(&self) -> Option<usize> {
        self.formula.is_none().then(|| self.columns[0])
    }
}

impl Roles {
    fn all(&self) -> impl Iterator<Item = &String> {
        self.t.iter().chain(&self.p).chain(&self.q).chain(&self.trial)
    }

    /// The keys of the names that these choices mention.
    pub(crate) fn keys(&self) -> Vec<String> {
        let formulas = self.all().filter_map(|choice| Expression::parse(choice).ok());
        let variables =
            formulas.flat_map(|formula| formula.variables().to_vec()).map(|variable| variable.name);
        let keys = self.all().cloned().chain(variables).map(|name| name_key(&name));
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
        if roles.t.is_none() {
            // A capital T beside a column of time is something else.
            let has_small_t = table.names.iter().any(|name| name.starts_with('t') && name_key(name) == "t");
            roles.t = present(&if has_small_t { ["t", "time"] } else { ["time", "t"] }.map(String::from))?
                .into_iter()
                .next();
        }
        if roles.trial.is_none() {
            roles.trial = present(&["trial".into()])?.pop();
        }
        if roles.q.is_empty() || roles.p.is_empty() {
            let names = state_columns(table)?.unwrap_or_default();
            let (momenta, positions) = names.split_at(names.len() / 2);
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
            if let Some(column) = Pick::new(table, choice).ok().and_then(|pick| pick.column()) {
                *choice = (column + 1).to_string();
            }
        }
        self
    }

    fn check(&self, table: &Table) -> Result<(), DataError> {
        let (momenta, positions) = (self.p.len(), self.q.len());
        match (&self.t, positions) {
            (None, _) => Err(DataError::NoRole { role: "the time", flag: "--t", choices: choices(table) }),
            (_, 0) => Err(DataError::NoRole { role: "a position", flag: "--q", choices: choices(table) }),
            _ if positions > MAX_DIM / 2 => Err(DataError::TooManyCoordinates),
            _ if momenta > 0 && momenta != positions => Err(DataError::UnevenRoles { momenta, positions }),
            _ => Ok(()),
        }
    }

    /// Reads the columns of roles that are [`Self::completed`].
    pub(crate) fn read(&self, table: &Table) -> Result<Rows, DataError> {
        self.check(table)?;
        let choices: Vec<_> = self.all().map(|choice| choice.trim()).collect();
        let picks = choices.iter().map(|choice| Pick::new(table, choice)).collect::<Result<Vec<_>, _>>()?;
        let is_repeated = |index: &usize| {
            picks[*index]
                .column()
                .is_some_and(|column| picks[..*index].iter().any(|pick| pick.column() == Some(column)))
        };
        if let Some(index) = (0..picks.len()).find(is_repeated) {
            return Err(DataError::ChosenTwice(choices[index].into()));
        }
        let columns: Vec<_> = picks.iter().flat_map(|pick| pick.columns.clone()).collect();
        let width = self.p.len() + self.q.len();
        let is_only_a_label = |label: &usize| columns.iter().filter(|column| *column == label).count() == 1;
        let numbers =
            table.numbers(&columns, picks.get(1 + width).and_then(Pick::column).filter(is_only_a_label))?;

        let channel = |index: usize| Channel {
            choice: choices[index].into(),
            name: picks[index].column().map_or(String::new(), |column| table.names[column].clone()),
        };
        let mut rows = Rows {
            time: channel(0),
            times: Vec::new(),
            trials: Vec::new(),
            values: States::zeros(width, 0),
            channels: (1..=width).map(channel).collect(),
            degrees: self.q.len(),
            skipped: numbers.skipped,
        };
        let (mut row, mut scratch) = (vec![0.0; picks.len()], Scratch::default());
        for (index, &line) in numbers.lines.iter().enumerate() {
            let mut cells = &numbers.values[index * columns.len()..];
            for ((value, pick), choice) in row.iter_mut().zip(&picks).zip(&choices) {
                *value = pick
                    .formula
                    .as_ref()
                    .map_or_else(|| cells[0], |formula| formula.value(|at| cells[at], &mut scratch));
                cells = &cells[pick.columns.len()..];
                if !value.is_finite() {
                    return Err(DataError::NotFinite { line, formula: (*choice).into() });
                }
            }
            rows.times.push(row[0]);
            rows.values.push(&row[1..=width]);
            rows.trials.extend(row.get(1 + width));
        }
        Ok(rows)
    }
}
