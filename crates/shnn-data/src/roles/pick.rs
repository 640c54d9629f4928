//! What one of the user's choices means in a table.

use crate::DataError;
use crate::table::{Table, without_run};
use shnn_dynamics::formula::{Expression, FormulaError, Variable};

/// A column, or a formula over several.
pub(super) struct Pick {
    pub(super) columns: Vec<usize>,
    pub(super) formula: Option<Expression>,
}

fn is_plain_name(choice: &str) -> bool {
    !choice.contains(['+', '-', '−', '*', '/', '^', '(', '"', '\'', '`', '²'])
}

/// What the user can choose from, for a message.
pub(super) fn choices(table: &Table) -> String {
    let numbers = format!("a number from 1 to {}", table.names.len());
    if table.has_header() {
        format!("one of {}, or {numbers}", table.listing())
    } else {
        format!("{numbers}, since no header lines up with the columns")
    }
}

impl Pick {
    pub(super) fn new(table: &Table, choice: &str) -> Result<Self, DataError> {
        let unknown = || DataError::UnknownColumn { name: choice.into(), choices: choices(table) };
        let plain =
            |column: Option<usize>| Ok(Self { columns: vec![column.ok_or_else(unknown)?], formula: None });
        let by_number = |text: &str| {
            Some(text.parse::<usize>().ok()?.checked_sub(1).filter(|index| *index < table.names.len()))
        };
        if let Some(column) = by_number(choice) {
            return plain(column);
        }
        // A heading may look like a formula. It is one only if it is no heading, even without its run or unit.
        let unitless =
            |name: &str| name.split(['(', '[']).next().unwrap_or(name).trim().eq_ignore_ascii_case(choice);
        let is_name = |name: &&String| name.eq_ignore_ascii_case(choice);
        let is_part =
            |name: &&String| without_run(name).eq_ignore_ascii_case(choice) || unitless(without_run(name));
        let heading = table.names.iter().find(is_name).or_else(|| table.names.iter().find(is_part));
        if let Some(name) = heading.filter(|_| !is_plain_name(choice)) {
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

    pub(super) fn column(&self) -> Option<usize> {
        self.formula.is_none().then(|| self.columns[0])
    }
}
