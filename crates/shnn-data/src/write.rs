use crate::Pairs;
use crate::columns::pair_columns;
use shnn_dynamics::coordinate_names;
use std::io::{self, Write};

/// Writes CSV whose numbers read back exactly.
pub fn write_table<Row: IntoIterator<Item = f64>>(
    out: impl Write,
    header: &[String],
    rows: impl IntoIterator<Item = Row>,
) -> io::Result<()> {
    let mut out = io::BufWriter::with_capacity(1 << 16, out);
    writeln!(out, "{}", header.join(","))?;
    let mut digits = zmij::Buffer::new();
    for row in rows {
        for (index, value) in row.into_iter().enumerate() {
            out.write_all(if index == 0 { b"" } else { b"," })?;
            out.write_all(digits.format(value).as_bytes())?;
        }
        out.write_all(b"\n")?;
    }
    out.flush()
}

/// Writes the table that [`crate::read_pairs`] reads.
pub fn write_pairs(out: impl Write, pairs: &Pairs) -> io::Result<()> {
    let header = [vec!["h".into()], pair_columns(&coordinate_names(pairs.starts.dim()))].concat();
    let rows = pairs.starts.rows().zip(pairs.ends.rows());
    write_table(
        out,
        &header,
        rows.map(|(start, end)| [&pairs.h].into_iter().chain(start).chain(end).copied()),
    )
}
