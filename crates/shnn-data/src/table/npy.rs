//! NumPy's `.npy` as a table: a matrix, a list of numbers, or a list of records with named fields.

use super::numbers::{Labels, Numbers, Request};
use super::{MAX_COLUMNS, label};
use crate::DataError;
use npyz::{DType, Deserialize, NpyHeader, TypeChar, TypeRead};
use shnn_dynamics::MAX_DIM;
use std::borrow::Cow;

pub(crate) const MAGIC: &[u8] = b"\x93NUMPY";
/// NumPy's own limit on a header.
const LONGEST_HEADER: usize = 10_000;

type Decoder = Box<dyn Fn(&[u8]) -> Option<f64>>;

/// A field of the records, or all of a plain array.
struct Field {
    name: String,
    offset: usize,
    /// `None` for anything but real numbers.
    decode: Option<Decoder>,
}

pub(crate) struct Array<'a> {
    bytes: Cow<'a, [u8]>,
    pub(crate) rows: usize,
    pub(crate) columns: usize,
    /// The bytes from a row to the next, and from a column of a plain array to the next.
    strides: [usize; 2],
    fields: Vec<Field>,
}

fn refused(problem: &'static str) -> DataError {
    DataError::Array(problem)
}

fn decoder(dtype: &DType) -> Option<Decoder> {
    fn of<T: Deserialize + 'static>(dtype: &DType, widen: fn(T) -> f64) -> Option<Decoder> {
        let reader = T::reader(dtype).ok()?;
        Some(Box::new(move |bytes| reader.read_one(bytes).ok().map(widen)))
    }
    let DType::Plain(kind) = dtype else { return None };
    match (kind.type_char(), kind.size_field()) {
        (TypeChar::Float, 8) => of::<f64>(dtype, |value| value),
        (TypeChar::Float, 4) => of::<f32>(dtype, f64::from),
        (TypeChar::Int, 8) => of::<i64>(dtype, |value| value as f64),
        (TypeChar::Int, 4) => of::<i32>(dtype, f64::from),
        (TypeChar::Int, 2) => of::<i16>(dtype, f64::from),
        (TypeChar::Int, 1) => of::<i8>(dtype, f64::from),
        (TypeChar::Uint, 8) => of::<u64>(dtype, |value| value as f64),
        (TypeChar::Uint, 4) => of::<u32>(dtype, f64::from),
        (TypeChar::Uint, 2) => of::<u16>(dtype, f64::from),
        (TypeChar::Uint, 1) => of::<u8>(dtype, f64::from),
        _ => None,
    }
}

/// The header, and where the numbers begin.
fn header(bytes: &[u8]) -> Option<(NpyHeader, usize)> {
    // npyz allocates as much as a header claims, which from version 2 on may be 4 GB.
    let claimed = u32::from_le_bytes(*bytes.get(8..)?.first_chunk()?);
    if bytes[6] > 1 && claimed as usize > LONGEST_HEADER {
        return None;
    }
    let top = &bytes[..bytes.len().min(LONGEST_HEADER)];
    let mut rest = top;
    Some((NpyHeader::from_reader(&mut rest).ok()?, top.len() - rest.len()))
}

impl<'a> Array<'a> {
    /// A single number has one row and one column.
    pub(crate) fn open(bytes: Cow<'a, [u8]>) -> Result<Self, DataError> {
        let (header, start) = header(&bytes).ok_or(refused("has a damaged header"))?;
        let dtype = header.dtype();
        let size = dtype
            .num_bytes()
            .filter(|_| !dtype.uses_pickled_array())
            .ok_or(refused("holds Python objects"))?;
        let count = header.shape().iter().try_fold(size as u64, |count, len| count.checked_mul(*len));
        if count.is_none_or(|count| count == 0 || count > (bytes.len() - start) as u64) {
            return Err(refused("is empty or truncated"));
        }
        let length = |axis: usize| header.shape().get(axis).map_or(1, |len| *len as usize);
        let strides =
            [0, 1].map(|axis| size * header.strides().get(axis).map_or(0, |stride| *stride as usize));
        let (columns, fields) = match (&dtype, header.shape().len()) {
            (DType::Record(fields), 0 | 1) => {
                let place = |offset: &mut usize, field: &npyz::Field| {
                    let placed =
                        Field { name: field.name.clone(), offset: *offset, decode: decoder(&field.dtype) };
                    *offset += field.dtype.num_bytes()?;
                    Some(placed)
                };
                (fields.len(), fields.iter().scan(start, place).collect())
            }
            (DType::Plain(_), 0..=2) => {
                let decode = decoder(&dtype)
                    .ok_or(refused("holds something other than whole, 32-bit or 64-bit numbers"))?;
                (length(1), vec![Field { name: String::new(), offset: start, decode: Some(decode) }])
            }
            _ => return Err(refused("has a shape that is not rows and columns")),
        };
        Ok(Self { bytes, rows: length(0), columns, strides, fields })
    }

    /// Transposes a matrix that is wider than any table of pairs, and has as few rows as a table has
    /// columns. `numpy.save("a.npy", [t, q, p])` writes one. Returns whether it did.
    pub(crate) fn turn_if_lying(&mut self) -> bool {
        let is_lying = self.fields.len() == 1 && self.columns > 2 * MAX_DIM + 1 && self.rows <= MAX_DIM + 2;
        if is_lying {
            (self.rows, self.columns) = (self.columns, self.rows);
            self.strides.reverse();
        }
        is_lying
    }

    fn field(&self, column: usize) -> &Field {
        &self.fields[column.min(self.fields.len() - 1)]
    }

    /// The name of each column. Those of a plain array are empty.
    pub(crate) fn names(&self) -> Result<Vec<String>, DataError> {
        if self.columns > MAX_COLUMNS {
            return Err(DataError::TooWide);
        }
        Ok((0..self.columns).map(|column| self.field(column).name.clone()).collect())
    }

    /// `None` in a field that holds no numbers.
    pub(crate) fn value(&self, row: usize, column: usize) -> Option<f64> {
        let Field { offset, decode, .. } = self.field(column);
        decode.as_ref()?(&self.bytes[offset + row * self.strides[0] + column * self.strides[1]..])
    }

    pub(super) fn read(&self, names: &[String], request: &Request) -> Result<Vec<Numbers>, DataError> {
        let read_run = |columns: &Vec<usize>| {
            let (mut numbers, mut values, mut labels) =
                (Numbers::default(), vec![0.0; columns.len()], Labels::new());
            for row in 0..self.rows {
                for (value, &column) in values.iter_mut().zip(columns) {
                    *value = self
                        .value(row, column)
                        .ok_or(refused("holds no numbers in a field that is chosen"))?;
                    if value.is_infinite() {
                        return Err(DataError::NotANumber {
                            line: row + 1,
                            column: label(names, column),
                            text: "inf".into(),
                        });
                    }
                }
                if let Some(label) = values.last_mut().filter(|_| request.has_labels) {
                    *label = labels.number((!label.is_nan()).then_some(label.to_bits()));
                }
                numbers.push(request, row + 1, &values);
            }
            Ok(numbers)
        };
        request.runs.iter().map(read_run).collect()
    }
}
