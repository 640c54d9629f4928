//! Points and pairs from tables with the standard column names.

use crate::table::{Numbers, Table, name_key};
use crate::{DataError, Pairs};
use shnn_dynamics::{MAX_DIM, States, coordinate_names, statistics::quantile};

/// Steps that differ by less than this share are one step, rounded in different ways.
pub(crate) const SAME_STEP: f64 = 1e-3;

/// What was read from a table.
#[derive(Debug, Clone, PartialEq)]
pub struct Loaded<T> {
    /// The complete rows.
    pub data: T,
    /// How many rows were left out for an empty or NaN cell.
    pub skipped: usize,
}

/// The columns of a table of pairs, after `h`.
pub(crate) fn pair_columns(names: &[String]) -> Vec<String> {
    names.iter().cloned().chain(names.iter().map(|name| format!("{name}_next"))).collect()
}

/// Reads states of dimension `dim` from the columns `p,q` or `p1,…,q1,…`.
pub fn read_points(bytes: &[u8], dim: usize) -> Result<Loaded<States>, DataError> {
    let table = &Table::open(bytes, &[])?;
    let names = state_columns(table)?.unwrap_or_else(|| coordinate_names(dim));
    if names.len() != dim {
        return Err(DataError::WrongDimension { found: names.len() / 2, expected: dim / 2 });
    }
    let numbers = table.numbers(&find_all(table, &names)?, None)?;
    Ok(Loaded { data: States::new(dim, numbers.values), skipped: numbers.skipped })
}

/// Reads pairs from the columns `h,p,q,p_next,q_next`. The step may be given instead of its column.
pub fn read_pairs(bytes: &[u8], given_h: Option<f64>) -> Result<Loaded<Pairs>, DataError> {
    pairs_in(&Table::open(bytes, &[])?, given_h)
}

pub(crate) fn pairs_in(table: &Table, given_h: Option<f64>) -> Result<Loaded<Pairs>, DataError> {
    let names = state_columns(table)?.unwrap_or_else(|| coordinate_names(2));
    let dim = names.len();
    let mut columns = find_all(table, &pair_columns(&names))?;
    let step_column = table.find("h")?;
    columns.extend(step_column);
    let numbers = table.numbers(&columns, None)?;
    let h = match step_column {
        Some(_) => common_step(&numbers, columns.len())?,
        None => given_h.ok_or(DataError::NoStep)?,
    };
    if let Some(given) = given_h.filter(|given| (given - h).abs() > SAME_STEP * h) {
        return Err(DataError::StepConflict { table: h, given });
    }
    let mut pairs = Pairs { h, starts: States::zeros(dim, 0), ends: States::zeros(dim, 0) };
    for row in numbers.values.chunks_exact(columns.len()) {
        pairs.starts.push(&row[..dim]);
        pairs.ends.push(&row[dim..2 * dim]);
    }
    Ok(Loaded { data: pairs, skipped: numbers.skipped })
}

/// The names of a state's coordinates, judging by the numbered ones in the header.
pub(crate) fn state_columns(table: &Table) -> Result<Option<Vec<String>>, DataError> {
    let number = |name: &String| name_key(name).strip_prefix(['p', 'q'])?.parse::<usize>().ok();
    Ok(match table.names.iter().filter_map(number).max() {
        _ if table.find("p")?.or(table.find("q")?).is_some() => Some(coordinate_names(2)),
        Some(degrees) if degrees > MAX_DIM / 2 => return Err(DataError::TooManyCoordinates),
        Some(0) | None => None,
        Some(1) => Some(vec!["p1".into(), "q1".into()]),
        Some(degrees) => Some(coordinate_names(2 * degrees)),
    })
}

fn find_all(table: &Table, names: &[String]) -> Result<Vec<usize>, DataError> {
    let expected = names.join(",");
    if !table.has_header() {
        return Err(DataError::NoHeader { expected });
    }
    let missing = |name: &String| DataError::MissingColumn {
        name: name.clone(),
        found: table.listing(),
        expected: expected.clone(),
    };
    names.iter().map(|name| table.find(name)?.ok_or_else(|| missing(name))).collect()
}

/// The one value of the last column.
fn common_step(numbers: &Numbers, width: usize) -> Result<f64, DataError> {
    let steps = || numbers.values.chunks_exact(width).map(|row| row[width - 1]);
    let usual = quantile(steps(), 0.5);
    match steps().zip(&numbers.lines).find(|(h, _)| *h <= 0.0 || (h - usual).abs() > SAME_STEP * usual.abs())
    {
        Some((h, &line)) if h <= 0.0 => Err(DataError::BadStep { line, h }),
        Some((h, &line)) => Err(DataError::MixedSteps { line, h, usual }),
        None => Ok(usual),
    }
}
