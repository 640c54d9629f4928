//! The arrays of an `.npz` archive, side by side.

use super::Tabbed;
use crate::DataError;
use crate::table::npy::Array;
use shnn_dynamics::coordinate_names;

/// `q` of two columns gives `q1` and `q2`. `starts` and `ends` are the states of pairs, momenta first.
fn headings(name: &str, array: &Array) -> Result<Vec<String>, DataError> {
    let (fields, width) = (array.names()?, array.columns);
    let (stem, suffix) = name.split_at(name.strip_suffix("_next").unwrap_or(name).len());
    Ok(match name {
        _ if !fields[0].is_empty() => fields,
        "starts" if width.is_multiple_of(2) => coordinate_names(width),
        "ends" if width.is_multiple_of(2) => {
            coordinate_names(width).into_iter().map(|name| name + "_next").collect()
        }
        _ if width == 1 => vec![name.into()],
        _ => (1..=width).map(|number| format!("{stem}{number}{suffix}")).collect(),
    })
}

/// Takes the longest arrays, and repeats single numbers, such as `h`, in every row.
pub(super) fn table(mut files: Vec<(String, Vec<u8>)>) -> Result<Vec<u8>, DataError> {
    if let [(name, bytes)] = &mut files[..]
        && name != "q"
    {
        Array::open(bytes.as_slice().into())?;
        return Ok(std::mem::take(bytes));
    }
    let (mut arrays, mut fault) = (Vec::new(), DataError::Empty);
    for (name, bytes) in &files {
        match Array::open(bytes.into()) {
            Ok(array) => arrays.push((name, array)),
            Err(refusal) => fault = refusal,
        }
    }
    // The rows of a lying `q` could as well be trials as coordinates.
    arrays.iter_mut().filter(|(name, _)| !["p", "q"].contains(&name.as_str())).for_each(|(_, array)| {
        array.turn_if_lying();
    });
    let rows = arrays.iter().map(|(_, array)| array.rows).max().ok_or(fault)?;
    arrays.retain(|(_, array)| array.rows == rows || (array.rows, array.columns) == (1, 1));

    let (mut table, mut columns, mut digits) = (Tabbed::default(), Vec::new(), zmij::Buffer::new());
    for (name, array) in &arrays {
        for (column, heading) in headings(name, array)?.iter().enumerate() {
            table.put(0, columns.len(), heading)?;
            columns.push((array, column));
        }
    }
    for row in 0..rows {
        for (place, (array, column)) in columns.iter().enumerate() {
            let value = array.value(row.min(array.rows - 1), *column);
            table.put(row + 1, place, value.map_or("", |value| digits.format(value)))?;
        }
    }
    Ok(table.text.into())
}
