//! NumPy's `.npy`: a matrix with a row to a snapshot, or a list of records with named fields.
//!
//! The crates for it parse all of Python's literals, which would add 5% to the page's download.

use super::{MAX_COLUMNS, Numbers};
use crate::DataError;
use serde_json::Value;

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";
/// NumPy's own limit on a header.
const LONGEST_HEADER: usize = 10_000;

/// The bytes of a number, whether they are big-endian, and how to read them once they are
/// little-endian and widened to eight.
type Format = (usize, bool, fn([u8; 8]) -> f64);

pub(super) struct Array<'a> {
    bytes: &'a [u8],
    pub(super) rows: usize,
    row_stride: usize,
    /// The offset of each column's first number.
    columns: Vec<(usize, Format)>,
}

fn refused(problem: &str) -> DataError {
    DataError::Array(problem.into())
}

fn format(description: &Value) -> Result<Format, DataError> {
    let (size, read): (_, fn([u8; 8]) -> f64) = match description.as_str().and_then(|text| text.get(1..)) {
        Some("f8") => (8, f64::from_le_bytes),
        Some("f4") => (4, |bytes| f32::from_bits(u64::from_le_bytes(bytes) as u32).into()),
        Some("i8") => (8, |bytes| i64::from_le_bytes(bytes) as f64),
        Some("i4") => (4, |bytes| (i64::from_le_bytes(bytes) as i32).into()),
        _ => return Err(refused("holds something other than 32-bit or 64-bit numbers")),
    };
    Ok((size, description.as_str().is_some_and(|text| text.starts_with('>')), read))
}

/// The header, and the bytes after it. It is a Python literal that differs from JSON only in spelling.
fn split_header(bytes: &[u8]) -> Option<(Value, &[u8])> {
    let (length, rest) = bytes.get(8..)?.split_at_checked(if bytes[6] == 1 { 2 } else { 4 })?;
    let length = length.iter().rev().fold(0, |sum, &byte| sum << 8 | usize::from(byte));
    let (header, rest) = rest.split_at_checked(length).filter(|_| length <= LONGEST_HEADER)?;
    let spellings = [(",)", ")"), (", }", "}"), ("(", "["), (")", "]"), ("True", "true"), ("False", "false")];
    let respell = |(index, part): (usize, &str)| {
        let is_quoted = index % 2 == 1;
        spellings
            .iter()
            .filter(|_| !is_quoted)
            .fold(part.to_owned(), |part, (python, json)| part.replace(python, json))
    };
    let parts: Vec<_> = String::from_utf8_lossy(header).split('\'').enumerate().map(respell).collect();
    Some((serde_json::from_slice(parts.join("\"").as_bytes()).ok()?, rest))
}

impl<'a> Array<'a> {
    /// The names of the columns, and the array.
    pub(super) fn open(bytes: &'a [u8]) -> Result<(Vec<String>, Self), DataError> {
        let (header, bytes) = split_header(bytes).ok_or_else(|| refused("has a damaged header"))?;
        let (kind, shape) = (&header["descr"], [0, 1, 2].map(|axis| header["shape"][axis].as_u64()));
        let (rows, fields): (_, Vec<_>) = match (kind.as_array(), shape) {
            (Some(fields), [Some(rows), None, _]) if fields.iter().all(|field| field[2].is_null()) => (
                rows,
                fields.iter().map(|field| (field[0].as_str().unwrap_or_default(), &field[1])).collect(),
            ),
            (None, [_, Some(width), None]) if width > MAX_COLUMNS as u64 => return Err(DataError::TooWide),
            (None, [Some(rows), Some(width), None]) => (rows, vec![("", kind); width as usize]),
            _ => return Err(refused("has a shape that is not rows and columns")),
        };
        let formats = fields.iter().map(|(_, kind)| format(kind)).collect::<Result<Vec<_>, _>>()?;
        let row_size: usize = formats.iter().map(|(size, ..)| size).sum();
        if row_size == 0 || rows > (bytes.len() / row_size) as u64 {
            return Err(refused("is empty or truncated"));
        }
        let (rows, by_columns) = (rows as usize, header["fortran_order"] == true && shape[1].is_some());
        let place = |offset: &mut usize, format: &Format| {
            let start = *offset;
            *offset += format.0 * if by_columns { rows } else { 1 };
            Some((start, *format))
        };
        let row_stride = if by_columns { formats[0].0 } else { row_size };
        let array = Self { bytes, rows, row_stride, columns: formats.iter().scan(0, place).collect() };
        Ok((fields.into_iter().map(|(name, _)| name.into()).collect(), array))
    }

    pub(super) fn value(&self, row: usize, column: usize) -> f64 {
        let ((offset, (size, is_big_endian, read)), mut bytes) = (self.columns[column], [0; 8]);
        bytes[..size].copy_from_slice(&self.bytes[offset + row * self.row_stride..][..size]);
        if is_big_endian {
            bytes[..size].reverse();
        }
        read(bytes)
    }

    pub(super) fn numbers(&self, columns: &[usize]) -> Result<Numbers, DataError> {
        let (mut numbers, mut values) = (Numbers::default(), Vec::new());
        for row in 0..self.rows {
            values.clear();
            values.extend(columns.iter().map(|&column| self.value(row, column)));
            if let Some(index) = values.iter().position(|value| value.is_infinite()) {
                let column = (columns[index] + 1).to_string();
                return Err(DataError::NotANumber { line: row + 1, column, text: "inf".into() });
            }
            numbers.push(row + 1, 0, &values);
        }
        Ok(numbers)
    }
}
