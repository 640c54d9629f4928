//! Reads the chosen columns of a table into trajectories.

use super::order::{Unordered, trials};
use super::pick::Pick;
use crate::table::{Numbers, Request, Table, without_run};
use crate::trajectory::Headings;
use crate::{DataError, Quantity, Roles, Tally, Trajectory};
use shnn_dynamics::formula::Scratch;
use shnn_dynamics::statistics::extremes;
use shnn_dynamics::{States, coordinate_names};
use std::sync::Arc;

/// Which column has which role.
fn description(headings: &Headings, rate: Option<f64>) -> String {
    let names = coordinate_names(2 * headings.dof).split_off(2 * headings.dof - headings.values.len());
    let roles =
        names.iter().zip(&headings.values).map(|(name, quantity)| format!(", {name} is `{quantity}`"));
    let time = match rate {
        Some(rate) => format!("the rate is {rate}"),
        None => format!("the time is `{}`", headings.time),
    };
    time + &roles.collect::<String>()
}

impl Roles {
    /// What each of [`Self::all`] means.
    fn picks(&self, table: &Table) -> Result<Vec<Pick>, DataError> {
        let mut picks: Vec<Pick> = Vec::new();
        for (role, choice) in self.all() {
            let pick = Pick::new(table, choice).map_err(|fault| fault.in_choice(role))?;
            if pick.column().is_some() && picks.iter().any(|earlier| earlier.column() == pick.column()) {
                return Err(DataError::ChosenTwice(choice.into()).in_choice(role));
            }
            picks.push(pick);
        }
        Ok(picks)
    }

    fn headings(&self, table: &Table, picks: &[Pick]) -> Headings {
        let mut quantities = self.all().zip(picks).map(|((_, choice), pick)| {
            Quantity::chosen(choice, pick.column().map_or("", |column| &table.names[column]))
        });
        let time = self.t.as_ref().and_then(|_| quantities.next()).unwrap_or_else(|| Quantity::new("t"));
        Headings { time, values: quantities.take(self.p.len() + self.q.len()).collect(), dof: self.q.len() }
    }

    /// Works out the formulas, and keeps the rows whose times are wanted. The rest go to `other_times`.
    fn evaluate(
        &self,
        picks: &[Pick],
        numbers: &Numbers,
        other_times: &mut Vec<f64>,
    ) -> Result<Unordered, DataError> {
        let (roles, width): (Vec<_>, _) = (self.all().collect(), self.p.len() + self.q.len());
        let mut rows = Unordered { times: Vec::new(), labels: Vec::new(), values: States::zeros(width, 0) };
        let (mut row, mut scratch) = (vec![0.0; picks.len()], Scratch::default());
        let columns = picks.iter().map(|pick| pick.columns.len()).sum::<usize>();
        for (index, &line) in numbers.lines.iter().enumerate() {
            let mut cells = &numbers.values[index * columns..];
            for ((value, pick), &(role, choice)) in row.iter_mut().zip(picks).zip(&roles) {
                *value = pick
                    .formula
                    .as_ref()
                    .map_or_else(|| cells[0], |formula| formula.value(|at| cells[at], &mut scratch));
                cells = &cells[pick.columns.len()..];
                if !value.is_finite() {
                    return Err(DataError::NotFinite { line, formula: choice.into() }.in_choice(role));
                }
            }
            let (time, rest) = match self.rate {
                Some(rate) => (numbers.places[index] as f64 / rate, &row[..]),
                None => (row[0], &row[1..]),
            };
            if self.between.is_none_or(|between| between.contains(time)) {
                rows.times.push(time);
                rows.values.push(&rest[..width]);
                rows.labels.extend(rest.get(width));
            } else {
                other_times.push(time);
            }
        }
        Ok(rows)
    }

    /// The one or more trials of a table, for roles that are [`Self::completed`].
    pub(crate) fn read(&self, table: &Table, tally: &mut Tally) -> Result<Vec<Trajectory>, DataError> {
        self.check(table)?;
        let picks = self.picks(table)?;
        let columns: Vec<_> = picks.iter().flat_map(|pick| pick.columns.clone()).collect();
        let is_only_a_label = |label: &usize| columns.iter().filter(|column| *column == label).count() == 1;
        let has_labels =
            self.trial.as_ref().and(picks.last()).and_then(Pick::column).filter(is_only_a_label).is_some();
        let names_its_run = self.all().any(|(_, choice)| without_run(choice) != choice);
        let runs = if names_its_run { vec![columns] } else { table.runs.each(&columns) };
        let request =
            Request { runs, times: self.t.as_ref().map_or(0, |_| picks[0].columns.len()), has_labels };
        let headings = Arc::new(self.headings(table, &picks));
        tally.note(description(&headings, self.rate));

        let (mut trajectories, mut other_times) = (Vec::new(), Vec::new());
        if request.runs.len() > 1 {
            tally.note(format!("{} runs stand side by side, and each is a trial", request.runs.len()));
        }
        for numbers in table.read(&request)? {
            if numbers.has_stamps {
                tally.note("the stamps are read as seconds from the earliest".into());
            }
            tally.count_rows(numbers.lines.len(), numbers.skipped);
            let rows = self.evaluate(&picks, &numbers, &mut other_times)?;
            let trials = trials(&rows, tally)?.into_iter();
            trajectories.extend(trials.map(|(times, values)| Trajectory {
                times,
                values,
                headings: headings.clone(),
            }));
        }
        tally.leave_out("outside the chosen times", other_times.len());
        if trajectories.is_empty() {
            let (first, last) = extremes(other_times);
            return Err(DataError::NoneBetween { first, last });
        }
        Ok(trajectories)
    }
}
