//! Points and pairs from tables with the standard column names.

use crate::table::{Numbers, Table, name_key};
use crate::trajectory::Headings;
use crate::{DataError, Pairs, Quantity, TimedPairs};
use shnn_dynamics::{
    Layout, MAX_DOF, States, coordinate_names,
    statistics::{extremes, quantile},
};

/// Steps that differ by less than this share are one step, rounded in different ways.
pub(crate) const SAME_STEP: f64 = 1e-3;

/// How many rows show whether a matrix holds pairs.
const MATRIX_ROWS: usize = 50;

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

/// Reads states of dimension `dim` from the columns `p,q` or `p1,…,q1,…`, or from a NumPy matrix of
/// just those.
pub fn read_points(bytes: &[u8], dim: usize) -> Result<Loaded<States>, DataError> {
    let table = &mut Table::open(bytes, &[])?;
    if table.is_matrix() {
        if table.names.len() != dim {
            return Err(DataError::MatrixWidth {
                found: table.names.len(),
                expected: coordinate_names(dim).join(","),
            });
        }
        table.names = coordinate_names(dim);
    }
    let names = state_columns(table)?.unwrap_or_else(|| coordinate_names(dim));
    if names.len() != dim {
        return Err(DataError::WrongDimension {
            found: Layout::of(names.len()).dof,
            expected: Layout::of(dim).dof,
        });
    }
    let numbers = table.numbers(&find_all(table, &names)?)?;
    Ok(Loaded { data: States::new(dim, numbers.values), skipped: numbers.skipped + table.doubtful_lines() })
}

/// Reads pairs from the columns `h,p,q,p_next,q_next`, as they stand: [`crate::Reader`] also puts their
/// angles in order. The step may be given instead of its column.
pub fn read_pairs(bytes: &[u8], given_h: Option<f64>) -> Result<Loaded<Pairs>, DataError> {
    let mut table = Table::open(bytes, &[])?;
    name_matrix_of_pairs(&mut table, given_h);
    let (Loaded { data, skipped }, _) = pairs_in(&table, given_h, false)?;
    let skipped = skipped + table.doubtful_lines();
    Ok(Loaded { data: Pairs { h: data.usual_step(), starts: data.starts, ends: data.ends }, skipped })
}

/// Names the columns of a NumPy matrix that can only be pairs: it has their width, it begins with one
/// step unless that is given, and no column rises from row to row as times do.
pub(crate) fn name_matrix_of_pairs(table: &mut Table, given_h: Option<f64>) {
    let width = table.names.len();
    let has_steps = width % 4 == 1;
    if !table.is_matrix() || width < 4 || !(has_steps || (width.is_multiple_of(4) && given_h.is_some())) {
        return;
    }
    let rows = table.first_rows(MATRIX_ROWS);
    let column = |column: usize| rows.iter().map(move |row| row[column].parse().unwrap_or(f64::NAN));
    let rises = |index| {
        10 * column(index).zip(column(index).skip(1)).filter(|(a, b)| a < b).count()
            >= 9 * (rows.len() - 1).max(3)
    };
    let (least, most) = extremes(column(0));
    if !(0..width).any(rises) && (!has_steps || (least > 0.0 && most - least <= SAME_STEP * least)) {
        let states = pair_columns(&coordinate_names(width / 4 * 2));
        table.names = has_steps.then(|| "h".into()).into_iter().chain(states).collect();
        table.notes.push(format!("the columns of the matrix are taken as {}", table.listing()));
    }
}

pub(crate) fn pairs_in(
    table: &Table,
    given_h: Option<f64>,
    may_differ_in_h: bool,
) -> Result<(Loaded<TimedPairs>, Headings), DataError> {
    let names = state_columns(table)?.unwrap_or_else(|| coordinate_names(2));
    let dim = names.len();
    let mut columns = find_all(table, &pair_columns(&names))?;
    let step_column = table.find("h")?;
    columns.extend(step_column);
    let numbers = table.numbers(&columns)?;
    let h = match step_column {
        Some(_) => steps(&numbers, columns.len(), may_differ_in_h)?,
        None => vec![given_h.ok_or(DataError::NoStep)?; numbers.lines.len()],
    };
    if let Some(given) = given_h
        && let Some(&table) = h.iter().find(|h| (given - **h).abs() > SAME_STEP * h.abs())
    {
        return Err(DataError::StepConflict { table, given });
    }
    let mut pairs = Pairs { h, starts: States::zeros(dim, 0), ends: States::zeros(dim, 0) };
    for row in numbers.values.chunks_exact(columns.len()) {
        pairs.starts.push(&row[..dim]);
        pairs.ends.push(&row[dim..2 * dim]);
    }
    let quantity = |index: usize| Quantity::new(&table.names[columns[index]]);
    // The unit may stand with either snapshot.
    let coordinate = |index: usize| match [index, dim + index].map(quantity) {
        [start, end] if start.unit.is_some() && end.unit.is_some() && start.unit != end.unit => {
            Err(DataError::OtherUnit { column: end.to_string(), expected: start.unit.unwrap_or_default() })
        }
        [start, end] => Ok(Quantity { unit: start.unit.clone().or(end.unit), ..start }),
    };
    let time = step_column.map_or_else(|| Quantity::new("h"), |_| quantity(2 * dim));
    let headings = Headings {
        time,
        values: (0..dim).map(coordinate).collect::<Result<_, _>>()?,
        dof: Layout::of(dim).dof,
    };
    Ok((Loaded { data: pairs, skipped: numbers.skipped }, headings))
}

/// The names of a state's coordinates, judging by the numbered ones in the header.
pub(crate) fn state_columns(table: &Table) -> Result<Option<Vec<String>>, DataError> {
    let number = |name: &String| name_key(name).strip_prefix(['p', 'q'])?.parse::<usize>().ok();
    Ok(match table.names.iter().filter_map(number).max() {
        _ if table.find("p")?.or(table.find("q")?).is_some() => Some(coordinate_names(2)),
        Some(dof) if dof > MAX_DOF => return Err(DataError::TooManyCoordinates),
        Some(0) | None => None,
        Some(1) => Some(vec!["p1".into(), "q1".into()]),
        Some(dof) => Some(coordinate_names(2 * dof)),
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

/// The last column.
fn steps(numbers: &Numbers, width: usize, may_differ: bool) -> Result<Vec<f64>, DataError> {
    let steps: Vec<_> = numbers.values.chunks_exact(width).map(|row| row[width - 1]).collect();
    let usual = quantile(steps.iter().copied(), 0.5);
    let is_odd = |h: f64| !may_differ && (h - usual).abs() > SAME_STEP * usual.abs();
    match steps.iter().zip(&numbers.lines).find(|(h, _)| **h <= 0.0 || is_odd(**h)) {
        Some((&h, &line)) if h <= 0.0 => Err(DataError::BadStep { line, h }),
        Some((&h, &line)) => Err(DataError::MixedSteps { line, h, usual }),
        None => Ok(steps),
    }
}
