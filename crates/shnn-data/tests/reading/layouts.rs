use crate::common::*;
use shnn_data::{Between, DataError, Preview, Recording, Roles, Setting, read_pairs, read_points};
use shnn_dynamics::System;

#[test]
fn recordings_as_programs_write_them_give_the_clean_pairs() {
    let rows = orbits(&System::Pendulum, &[[0.0, 1.5]], &ticks(0.05, 120));
    let pairs = |bytes: &[u8], roles| read(&[bytes], &roles, &[]).unwrap().spaced(0.1, usize::MAX).pairs;
    let clean = pairs(plain(&rows).as_bytes(), Roles::default());
    let joined =
        |header: &str, by: &str| text(header, &rows, |_, [_, t, p, q]| format!("{t:e}{by}{q:e}{by}{p:e}"));
    let reversed: Vec<_> = rows.iter().rev().copied().collect();
    let (by_rows, by_columns) = (
        || rows.iter().flatten().copied(),
        (0..4).flat_map(|column| rows.iter().map(move |row| row[column])),
    );
    for (bytes, roles) in [
        (joined("mass A\nt\tθ\tω", "\t").into_bytes(), roles("", "θ", "ω")),
        (
            joined("\"Time (s)\";\"Angle (rad)\";\"Gyroscope z (rad/s)\"", ";").replace('.', ",").into(),
            roles("", "angle", "Gyroscope z (rad/s)"),
        ),
        (
            joined("\u{feff}# run 4\n\n# time theta omega", " ").replace('\n', "\r\n").into(),
            roles("", "theta", "omega"),
        ),
        (joined("T,Q,P\ns,rad,rad/s", ",").into(), Roles::default()),
        (joined("", " ").into(), roles("1", "2", "3")),
        (joined("A title, with a comma", ",").into(), roles("1", "2", "3")),
        (
            text("T,time,q,p", &rows, |_, [_, t, p, q]| format!("{},{t},{q},{p}", 20.0 + 0.1 * t)).into(),
            Roles::default(),
        ),
        (joined("# H(p, q) = p^2/2 - cos q, sampled in t\n# columns: t q p", " ").into(), Roles::default()),
        (
            text("t,q (deg),p (deg/s)", &rows, |_, [_, t, p, q]| {
                format!("{t},{},{}", q.to_degrees(), p.to_degrees())
            })
            .into(),
            Roles::default(),
        ),
        (joined("t,x,x", ",").into(), roles("", "'2'", "3")),
        (joined("t,q", ",").into(), roles("", "", "3")),
        (joined("t,,p", ",").into(), roles("", "2", "")),
        (
            text("ms,x,y,v", &rows, |_, [_, t, p, q]| format!("{},{},{},{}", 1e3 * t, q.sin(), -q.cos(), -p))
                .into(),
            roles("ms/1000", "atan2(x, -y)", "-v"),
        ),
        (plain(&reversed).into(), Roles::default()),
        (npy("'<f8'", false, "(120, 4)", by_rows()), roles("2", "4", "3")),
        (npy("'>f8'", true, "(120, 4)", by_columns), roles("2", "4", "3")),
        (
            npy("[('n', '<f8'), ('t', '<f8'), ('p', '<f8'), ('q', '<f8')]", false, "(120,)", by_rows()),
            Roles::default(),
        ),
    ] {
        let found = pairs(&bytes, roles);
        assert_close(found.starts.values(), clean.starts.values(), 1e-12);
        assert_close(found.ends.values(), clean.ends.values(), 1e-12);
    }
}

#[test]
fn columns_are_never_guessed() {
    let rows = pendulum(&ticks(0.05, 30));
    for (header, expected) in [
        ("", "never matched by position"),
        ("a,t,v,x", "no column is chosen for a position"),
        ("p,q", "never matched by position"),
    ] {
        let table = text(header, &rows, |index, [_, t, p, q]| format!("{},{t},{p},{q}", index + 1));
        let message = read(&[table.as_bytes()], &Roles::default(), &[]).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn what_cannot_be_lined_up_or_converted_is_refused() {
    let rows = pendulum(&ticks(0.05, 30));
    let table = |header| text(header, &rows, |_, [_, t, p, q]| format!("{t} {p} {q} 1"));
    let gap = text(
        "t p q E",
        &rows,
        |row, [_, t, p, q]| if row == 9 { format!("{t} {q} 1") } else { format!("{t} {p} {q} 1") },
    );
    for (files, expected) in [
        (vec![gap], "line 11 has 3 cells"),
        (vec![table("t (s) p q E"), table("t (ms) p q E")], "their units"),
        (vec![table("t p q (mrad) E")], "neither radians nor degrees"),
    ] {
        let files: Vec<_> = files.iter().map(String::as_bytes).collect();
        let message = read(&files, &Roles::default(), &["q".into()]).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

fn swing() -> Vec<Row> {
    orbits(&System::Pendulum, &[[0.0, 1.2]], &ticks(0.05, 120))
}

/// The table gives these rows, in as many trials, and nothing else.
#[track_caller]
fn assert_reads_as(bytes: impl AsRef<[u8]>, roles: &Roles, rows: &[Row]) -> Recording {
    let shown: String = String::from_utf8_lossy(bytes.as_ref()).chars().take(200).collect();
    let recording = read(&[bytes.as_ref()], roles, &[]).unwrap_or_else(|error| panic!("{shown}: {error}"));
    assert_eq!(recording.states().len(), rows.len(), "{shown}");
    assert_close(
        recording.states().values(),
        &rows.iter().flat_map(|row| [row[2], row[3]]).collect::<Vec<_>>(),
        1e-12,
    );
    assert_eq!(recording.trajectories().len(), rows.chunk_by(|a, b| a[0] == b[0]).count(), "{shown}");
    assert_close(&[recording.step()], &[0.05], 1e-9);
    recording
}

#[test]
fn a_unit_of_degrees_is_seen_in_each_encoding() {
    let rows = swing();
    for header in ["t\tp\tq (°)", "t (s)\tp (kg·m²/s)\tq [°]", "t\tp\tq/°"] {
        let table = text(header, &rows, |_, [_, t, p, q]| format!("{t}\t{p}\t{}", q.to_degrees()));
        let utf16 =
            |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{table}").encode_utf16().flat_map(bytes).collect();
        let windows_1252 = table.chars().map(|c| c as u8).collect();
        for bytes in
            [utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), windows_1252, table.clone().into_bytes()]
        {
            assert_reads_as(bytes, &Roles::default(), &rows);
        }
    }
}

#[test]
fn dates_and_clock_times_count_seconds_across_midnight() {
    let rows = swing();
    let clock = |t: f64, before: &str, after: &str| match 57.0 + t {
        seconds if seconds < 59.999 => format!("{before}59:{seconds:06.3}"),
        seconds => format!("{after}00:{:06.3}", (seconds - 60.0).abs()),
    };
    for (before, after, zone) in [
        ("2023-12-31T23:", "2024-01-01T00:", ""),
        ("2024-02-29 23:", "2024-03-01 00:", "Z"),
        ("2024-02-29T23:", "2024-03-01T00:", "+05:30"),
        ("23:", "00:", ""),
        ("9:", "10:", ""),
        ("01/02/2024 11:", "01/02/2024 12:", ""),
    ] {
        let table = |rows: &[Row]| {
            text("time,p,q", rows, |_, [_, t, p, q]| format!("{}{zone},{p},{q}", clock(t, before, after)))
        };
        assert_reads_as(table(&rows), &Roles::default(), &rows);
        let recording = assert_reads_as(table(&shuffled(&rows)), &Roles::default(), &rows);
        assert_eq!(recording.trajectories()[0].times()[0], 0.0);
    }
    let table = text("time,p,q", &rows, |_, [_, t, p, q]| {
        format!("{},{p},{q}", clock(t, "01/02/2024 23:", "02/02/2024 00:"))
    });
    assert!(matches!(
        read(&[table.as_bytes()], &Roles::default(), &[]),
        Err(DataError::OtherStamp { line: 62, .. })
    ));
}

fn shuffled(rows: &[Row]) -> Vec<Row> {
    let mut keyed: Vec<_> = rows.iter().enumerate().map(|(index, row)| (scatter(index + 1), *row)).collect();
    keyed.sort_by(|a, b| a.0.total_cmp(&b.0));
    keyed.into_iter().map(|(_, row)| row).collect()
}

#[test]
fn shuffled_rows_are_sorted_and_time_that_starts_again_is_not() {
    let untold = |rows: &[Row]| text("t,p,q", rows, |_, [_, t, p, q]| format!("{t},{p},{q}"));
    let (rows, mut swapped) = (swing(), swing());
    swapped.swap(30, 31);
    assert_reads_as(untold(&shuffled(&rows)), &Roles::default(), &rows);
    assert_reads_as(untold(&swapped), &Roles::default(), &rows);

    // Nearly the same motion twice, on stamps that sorting would interleave.
    let mut twins = orbits(&System::Pendulum, &[[0.0, 1.2], [0.0, 1.201]], &ticks(0.05, 120));
    twins[120..].iter_mut().for_each(|row| row[1] += 0.001);
    assert_reads_as(untold(&twins), &Roles::default(), &twins);

    let both = shuffled(&pendulum(&ticks(0.05, 120)));
    assert_eq!(read(&[untold(&both).as_bytes()], &Roles::default(), &[]).unwrap_err(), DataError::Shuffled);
    assert_true_pairs(&standard(&plain(&both)), 0.05, 225, 1e-8);
}

#[test]
fn preambles_and_footers_of_any_shape_are_passed_over() {
    let rows = swing();
    let long = (0..700)
        .map(|line| format!("Setting {line} of the logger, at time {line}: off\n"))
        .collect::<String>();
    let preambles = [
        "Run 4\n19.2\n",
        "Radii : 6.5, 6.5, 6.4 km\n1.5, 2.5, 3.5\n****\n",
        "mass,length,g\n0.2,0.5,9.81\n\n",
        "h\n0.05\n",
        &long,
    ];
    let footers = [
        "",
        "Mean,0.1,0.2\nMax,1,2\n",
        "$$EOE\n****\nThe time t is 1, 2, 3\n",
        "Fit\n0.3,0.4,0.5\n",
        "120\n",
        &long,
    ];
    for by in [",", " ", "\t"] {
        for (header, roles) in [("t,p,q\n-----\n$$SOE", Roles::default()), ("Data", roles("1", "3", "2"))] {
            let table = text(&header.replace(',', by), &rows, |_, [_, t, p, q]| format!("{t}{by}{p}{by}{q}"));
            for (preamble, footer) in preambles.iter().cycle().zip(footers) {
                assert_reads_as(format!("{preamble}{table}{footer}").replace(",", by), &roles, &rows);
            }
        }
    }
}

#[test]
fn text_between_rows_is_an_error_unless_the_header_comes_again() {
    let rows = pendulum(&ticks(0.05, 60));
    let parted = |between: &str| {
        text("t,p,q", &rows, |row, [_, t, p, q]| {
            format!("{}{t},{p},{q}", if row == 60 { between } else { "" })
        })
    };
    assert_reads_as(parted("\nRun 2\nt,p,q\n"), &Roles::default(), &rows);
    for (between, expected) in [("sensor lost\n", "line 62"), ("t,q,p\n", "line 62 begins a second table")] {
        let message = read(&[parted(between).as_bytes()], &Roles::default(), &[]).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_header_with_too_few_names_is_attached_only_where_the_rows_show() {
    let rows = swing();
    let numbered = |header: &str, by: &str, quote: &str| {
        text(header, &rows, |row, [_, t, p, q]| {
            [format!("{quote}{}{quote}", row + 1), t.to_string(), p.to_string(), q.to_string()].join(by)
        })
    };
    assert_reads_as(numbered("\"t\" \"p\" \"q\"", " ", "\""), &Roles::default(), &rows);
    assert_reads_as(numbered("t,p,q", ",", ""), &Roles::default(), &rows);
    for header in ["% v x", "v x", "% p q", "# t p"] {
        let table = numbered(header, " ", "");
        assert!(
            Preview::new(table.as_bytes(), &roles("", "x", "v")).unwrap().names.iter().all(String::is_empty),
            "{header}"
        );
        assert_reads_as(table, &roles("2", "4", "3"), &rows);
    }
}

#[test]
fn a_label_on_its_first_row_holds_for_a_trial_and_missing_cells_have_many_names() {
    let rows = swings(&System::Pendulum, 0.05, 40);
    let on_one_clock = text("trial,t,p,q", &rows, |row, [trial, t, p, q]| {
        format!(
            "{},{},{p},{q}",
            if t == 0.0 { format!("swing {trial}") } else { String::new() },
            0.05 * row as f64
        )
    });
    assert_reads_as(on_one_clock, &Roles::default(), &rows);

    let (mut rows, gaps) = (swing(), ["NA", "#N/A", "n/a", "null", "nan", ""]);
    let table = text("p,t,q", &rows, |row, [_, t, p, q]| match gaps.get(row.wrapping_sub(50)) {
        Some(gap) => format!("{gap},{t},{q}"),
        None => format!("{p},{t},{q}"),
    });
    rows.drain(50..56);
    assert_eq!(
        assert_reads_as(table, &Roles::default(), &rows).tally().lines()[0],
        "114 of 120 rows used; 6 with an empty or NaN cell"
    );
}

#[test]
fn runs_side_by_side_are_trials() {
    let mut rows = orbits(&System::Pendulum, &[[0.0, 1.2], [0.0, 0.7]], &ticks(0.05, 80));
    rows.drain(50..80);
    let (first, second) = rows.split_at(50);
    let cells = |row: Option<&Row>| row.map_or(";;".into(), |[_, t, p, q]| format!("{t};{p};{q}"));
    let table = |header: &str| {
        text(header, second, |row, _| format!("{};{}", cells(first.get(row)), cells(second.get(row))))
    };
    let capstone = "Time (s) Run #1;Spin (rad/s) Run #1;Angle, Ch 1+2 (rad) Run #1;Time (s) Run #2;Spin (rad/s) Run #2;Angle, Ch 1+2 (rad) Run #2";
    for (header, roles) in [
        ("t;p;q;t;p;q", Roles::default()),
        ("t;p;q;t.1;p.1;q.1", Roles::default()),
        ("Run 1: Time (s);Run 1: v;Run 1: x;Latest: Time (s);Latest: v;Latest: x", roles("", "x", "v")),
        (capstone, roles("1", "3", "2")),
        (capstone, roles("", "Angle, Ch 1+2", "spin")),
    ] {
        assert_eq!(assert_reads_as(table(header), &roles, &rows).tally().lines()[0], "130 of 130 rows used");
    }
    assert_reads_as(table(capstone), &roles("4", "6", "5"), second);
    assert_reads_as(table(capstone), &roles("", "Angle, Ch 1+2 (rad) Run #1", "2"), first);
    let two_bodies = read(&[table("t;p;q;t;p;q").as_bytes()], &roles("1", "3;6", "2;5"), &[]).unwrap();
    assert_eq!((two_bodies.dim(), two_bodies.trajectories().len()), (4, 1));
}

#[test]
fn a_rate_stands_for_the_times_and_a_span_chooses_among_them() {
    let (mut rows, at_20) = (pendulum(&ticks(0.05, 100)), Roles { rate: Some(20.0), ..Roles::default() });
    let table =
        text(
            "trial,p,q",
            &rows,
            |row, [trial, _, p, q]| if row == 30 { format!("{trial},,") } else { format!("{trial},{p},{q}") },
        );
    rows.remove(30);
    assert_true_pairs(&assert_reads_as(&table, &at_20, &rows), 0.05, 185, 1e-8);

    rows.retain(|row| (0.99..3.01).contains(&row[1]));
    let spanned = |span: &str| Roles { between: Some(span.parse().unwrap()), ..at_20.clone() };
    assert!(
        assert_reads_as(&table, &spanned("1:3"), &rows).tally().lines()[0]
            .ends_with("118 outside the chosen times")
    );
    for (roles, setting) in [
        (spanned("7:"), Setting::Between),
        (Roles { rate: Some(0.0), ..Roles::default() }, Setting::Rate),
        (Roles { t: Some("1".into()), ..at_20.clone() }, Setting::Rate),
        (Roles::default(), Setting::Time),
        (Roles { q: vec!["x".into()], ..at_20.clone() }, Setting::Position),
        (Roles { p: vec!["ln(p".into()], ..at_20.clone() }, Setting::Momentum),
    ] {
        let error = read(&[table.as_bytes()], &roles, &[]).unwrap_err();
        assert!(error.setting() == Some(setting) && !error.to_string().contains("--"), "{error}");
    }
    assert!(["3:1", "1", "a:b", "1:inf"].iter().all(|span| span.parse::<Between>().is_err()));

    let column = text("q", &swing(), |_, [.., q]| format!("{q:.6}").replace('.', ","));
    let recording = read(&[column.as_bytes()], &at_20, &[]).unwrap();
    assert_close(
        recording.trajectories()[0].positions().values(),
        &swing().iter().map(|row| row[3]).collect::<Vec<_>>(),
        1e-6,
    );
}

#[test]
fn a_matrix_is_points_or_pairs_only_where_it_can_be_nothing_else() {
    let matrix = |width: usize, value: &dyn Fn(usize, usize) -> f64| {
        npy(
            "'<f8'",
            false,
            &format!("(20, {width})"),
            (0..20 * width).map(|at| value(at / width, at % width)),
        )
    };
    let random = |row: usize, column: usize| scatter(5 * row + column);
    assert_eq!(read_points(&matrix(2, &random), 2).unwrap().data.row(1), [scatter(5), scatter(6)]);
    assert!(matches!(read_points(&matrix(3, &random), 2), Err(DataError::MatrixWidth { found: 3, .. })));

    let stepped = matrix(5, &|row, column| if column == 0 { 0.3 } else { random(row, column - 1) });
    assert_eq!(read_pairs(&stepped, None).unwrap(), read_pairs(&matrix(4, &random), Some(0.3)).unwrap());
    assert_eq!(read_pairs(&stepped, None).unwrap().data.ends.row(0), [scatter(2), scatter(3)]);
    let timed = matrix(4, &|row, column| if column == 1 { row as f64 } else { random(row, column) });
    for (bytes, h) in [(timed, Some(0.3)), (matrix(4, &random), None), (matrix(5, &random), None)] {
        assert!(matches!(read_pairs(&bytes, h), Err(DataError::NoHeader { .. })));
    }

    let rows = orbits(&System::Pendulum, &[[0.0, 1.2]], &ticks(0.05, 200));
    let lying =
        npy("'<f8'", false, "(3, 200)", (1..4).flat_map(|column| rows.iter().map(move |row| row[column])));
    assert_reads_as(lying, &roles("1", "3", "2"), &rows);
}
