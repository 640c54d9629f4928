//! Workbooks and NumPy's archives. `packed/make.py` wrote them.

use crate::common::*;
use shnn_data::{DataError, Roles};

fn file(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/packed/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[cfg(not(feature = "unpack"))]
#[test]
fn without_their_decoders_they_are_refused_as_packed() {
    for name in ["two-sheets.xlsx", "plain.xls", "plain.ods", "named.npz"] {
        assert_eq!(read(&[&file(name)], &Roles::default(), &[]).unwrap_err(), DataError::Packed);
    }
}

#[cfg(feature = "unpack")]
mod unpacked {
    use super::*;
    use proptest::prelude::*;
    use shnn_data::{MAX_TABLE_BYTES, read_pairs, unpack};
    use std::io::{Cursor, Write};

    fn states(rows: std::ops::Range<i32>) -> Vec<f64> {
        let phases = rows.map(|row| 0.15 * f64::from(row));
        phases.flat_map(|phase| [-phase.sin(), 20f64.to_radians() * phase.cos()]).collect()
    }

    #[test]
    fn each_kind_gives_the_rows_that_were_saved() {
        for (name, roles, trials) in [
            ("two-sheets.xlsx", Roles::default(), 2),
            ("plain.xls", Roles::default(), 1),
            ("plain.ods", Roles::default(), 1),
            ("named.npz", Roles::default(), 1),
            ("matrix.npz", roles("1", "3", "2"), 1),
        ] {
            for bytes in [file(name), unpack(&file(name)).unwrap()] {
                let recording =
                    read(&[&bytes], &roles, &[]).unwrap_or_else(|error| panic!("{name}: {error}"));
                assert_close(recording.states().values(), &states(0..40).repeat(trials), 1e-12);
                assert_close(&[recording.step()], &[0.05], 1e-7);
            }
        }
        let pairs = read_pairs(&file("pairs.npz"), None).unwrap().data;
        assert_eq!(pairs.h, 0.05);
        assert_close(
            &[pairs.starts.values(), pairs.ends.values()].concat(),
            &[states(0..39), states(1..40)].concat(),
            1e-12,
        );
    }

    #[test]
    fn the_limit_holds_for_what_is_unpacked() {
        let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
        archive.start_file("a.npy", zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(&[0; 1000]).unwrap();
        let mut bytes = archive.finish().unwrap().into_inner();
        // The entry's size, as the archive's directory states it.
        let entry = bytes.windows(4).position(|mark| mark == b"PK\x01\x02").unwrap();
        bytes[entry + 24..entry + 28].copy_from_slice(&(MAX_TABLE_BYTES as u32 + 1).to_le_bytes());
        assert_eq!(unpack(&bytes), Err(DataError::TooLarge));
    }

    #[test]
    fn legacy_encodings_keep_their_names() {
        let rows = text("", &pendulum(&ticks(0.05, 30)), |_, [_, t, p, q]| format!("{t};{p};{q}"));
        let windows_1251 =
            b"\xc2\xf0\xe5\xec\xff;\xd1\xea\xee\xf0\xee\xf1\xf2\xfc;\xcf\xee\xeb\xee\xe6\xe5\xed\xe8\xe5";
        let bytes = [windows_1251, rows.as_bytes()].concat();
        assert_true_pairs(
            &read(&[&bytes], &roles("время", "положение", "скорость"), &[]).unwrap(),
            0.05,
            50,
            1e-8,
        );
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_damaged_file_is_read_or_refused(kind in 0..4usize, at in 0.0..1.0f64, byte: u8) {
            let mut bytes = file(["two-sheets.xlsx", "plain.xls", "plain.ods", "named.npz"][kind]);
            let at = (at * bytes.len() as f64) as usize;
            bytes[at] = byte;
            prop_assert!(read(&[&bytes], &Roles::default(), &[]).map_or(true, |recording| recording.states().len() <= 80));
        }
    }
}
