use crate::common::{assert_close, seeded};
use proptest::prelude::*;
use shnn::analysis::EnergyError;
use shnn::data::{DataError, Measured, Pairs, Reader, Recording, Roles};
use shnn::dynamics::{Integrator, wrap_angle};
use shnn::{Formula, Hamiltonian, Order, Settings, Source, States, System, Trained};

/// `[trial, t, p, q]`.
type Row = [f64; 4];

fn orbits(hamiltonian: &dyn Hamiltonian, starts: &[[f64; 2]], times: &[f64]) -> Vec<Row> {
    let orbits = Integrator::new(hamiltonian, 1e-12).orbits(&States::new(2, starts.concat()), times).unwrap();
    let rows = |(trial, orbit): (usize, shnn::dynamics::Orbit)| -> Vec<Row> {
        orbit.times.iter().zip(orbit.states.rows()).map(|(t, y)| [trial as f64, *t, y[0], y[1]]).collect()
    };
    orbits.into_iter().enumerate().flat_map(rows).collect()
}

fn ticks(step: f64, count: usize) -> Vec<f64> {
    (1..count).map(|tick| tick as f64 * step).collect()
}

/// A swing and a rotation.
fn pendulum(times: &[f64]) -> Vec<Row> {
    orbits(&System::Pendulum, &[[0.0, 1.5], [2.6, 0.0]], times)
}

fn swings(hamiltonian: &dyn Hamiltonian, step: f64, count: usize) -> Vec<Row> {
    orbits(
        hamiltonian,
        &(0..12).map(|index| [0.0, 0.6 + 0.12 * f64::from(index)]).collect::<Vec<_>>(),
        &ticks(step, count),
    )
}

/// Repeatable numbers that are spread evenly over `[-1, 1]`.
fn scatter(index: usize) -> f64 {
    2.0 * ((index as f64 * 12.9898).sin() * 43758.5453).rem_euclid(1.0) - 1.0
}

fn text(header: &str, rows: &[Row], line: impl Fn(usize, Row) -> String) -> String {
    rows.iter().enumerate().fold(format!("{header}\n"), |text, (index, row)| text + &line(index, *row) + "\n")
}

fn plain(rows: &[Row]) -> String {
    text("trial,t,p,q", rows, |_, [trial, t, p, q]| format!("{trial},{t},{p},{q}"))
}

fn roles(t: &str, q: &str, p: &str) -> Roles {
    let list = |choice: &str| {
        choice.split(';').filter(|part| !part.is_empty()).map(String::from).collect::<Vec<_>>()
    };
    Roles { t: list(t).pop(), q: list(q), p: list(p), trial: None }
}

fn read(files: &[&[u8]], roles: &Roles, angles: &[String]) -> Result<Recording, DataError> {
    let mut reader = Reader::default();
    files.iter().try_for_each(|file| reader.add(file, roles, None))?;
    let Measured::Recording(recording) = reader.finish(angles)? else { return Err(DataError::Empty) };
    Ok(recording)
}

fn standard(text: &str) -> Recording {
    read(&[text.as_bytes()], &Roles::default(), &[]).unwrap()
}

fn learn(text: &str) -> Trained {
    shnn::train(&Source::Recording(standard(text)), &Settings::default()).unwrap()
}

fn error_of(trained: &Trained) -> f64 {
    let points = trained.learned.measuring_points();
    let learned = trained.learned.hamiltonian(Order::Auto).unwrap().evaluate(&points).energies;
    EnergyError::between(&learned, &System::Pendulum.evaluate(&points).energies).mean
}

/// Every pair lies on the pendulum's flow, and there are at least `least` of them.
#[track_caller]
fn assert_true_pairs(recording: &Recording, h: f64, least: usize, tolerance: f64) {
    let Pairs { h, starts, ends } = recording.spaced(recording.spacing_near(h).unwrap(), usize::MAX).pairs;
    assert!(starts.len() >= least, "only {} pairs", starts.len());
    assert_close(
        ends.values(),
        Integrator::new(&System::Pendulum, 1e-12).flow(&starts, h).unwrap().values(),
        tolerance,
    );
}

fn npy(description: &str, is_fortran: bool, shape: &str, numbers: impl Iterator<Item = f64>) -> Vec<u8> {
    let order = if is_fortran { "True" } else { "False" };
    let header = format!("{{'descr': {description}, 'fortran_order': {order}, 'shape': {shape}, }}\n");
    let numbers =
        numbers.flat_map(|x| if description.contains('>') { x.to_be_bytes() } else { x.to_le_bytes() });
    [
        b"\x93NUMPY\x01\x00".to_vec(),
        (header.len() as u16).to_le_bytes().into(),
        header.into(),
        numbers.collect(),
    ]
    .concat()
}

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
        ("a,t,v,x", "Choose one with --q"),
        ("t,p,q", "4 cells where the header has 3"),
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

#[test]
fn holds_freezes_and_jumps_on_one_clock_are_cut_out() {
    let mut rows = swings(&System::Pendulum, 0.05, 150);
    rows.splice(0..0, [rows[0]; 60]);
    let frozen = rows[1500];
    rows[1500..1525].fill(frozen);
    (rows[700][3], rows[900][3]) = (-9999.0, 3.0);
    let table = text("t,p,q", &rows, |row, [_, _, p, q]| format!("{},{p},{q}", 0.05 * row as f64));
    assert_true_pairs(&standard(&table), 0.4, 1400, 1e-8);
}

#[test]
fn trials_and_files_never_share_a_pair() {
    let rows = pendulum(&ticks(0.05, 200));
    let interleaved: Vec<_> = (0..200).flat_map(|row| [rows[row], rows[200 + row]]).collect();
    let labelled =
        text("trial,t,p,q", &interleaved, |_, [trial, t, p, q]| format!("run {trial},{t},{p},{q}"));
    let restarting = text("t,p,q", &rows, |_, [_, t, p, q]| format!("{t},{p},{q}"));
    assert_true_pairs(&standard(&labelled), 0.2, 370, 1e-8);
    assert_true_pairs(&standard(&restarting), 0.2, 370, 1e-8);
    let files = [&rows[..200], &rows[200..]].map(plain);
    assert_true_pairs(
        &read(&[files[0].as_bytes(), files[1].as_bytes()], &Roles::default(), &[]).unwrap(),
        0.2,
        370,
        1e-8,
    );
}

#[test]
fn rounded_and_jittering_stamps_and_dropped_frames_give_true_pairs() {
    let mut rows = pendulum(&ticks(1.0 / 30.0, 600));
    let stamped = |rows: &[Row], stamp: &dyn Fn(usize, f64) -> f64| {
        standard(&text("trial,t,p,q", rows, |index, [trial, t, p, q]| {
            format!("{trial},{:.2},{p},{q}", stamp(index, t))
        }))
    };
    assert_true_pairs(&stamped(&rows, &|index, t| t + 0.008 * scatter(index)), 0.1, 1100, 1e-4);
    let mut index = 0;
    rows.retain(|row| {
        index += 1;
        scatter(index) < 0.9 && !(8.0..9.0).contains(&row[1])
    });
    assert_true_pairs(&stamped(&rows, &|_, t| t + 1.7e9), 0.1, 950, 1e-4);
}

#[test]
fn uneven_sampling_and_other_rates_are_brought_to_one_step() {
    let uneven: Vec<_> = (1..400).map(|tick| 0.05 * (tick as f64 + 0.3 * scatter(tick))).collect();
    assert_true_pairs(&standard(&plain(&pendulum(&uneven))), 0.2, 700, 1e-6);

    let (mut rows, mut sparse) = (pendulum(&ticks(0.05, 300)), pendulum(&ticks(1.3, 9)));
    rows.extend(pendulum(&ticks(0.03, 300)));
    rows.append(&mut sparse);
    let recording = standard(&text("t,p,q", &rows, |_, [_, t, p, q]| format!("{t},{p},{q}")));
    assert_true_pairs(&recording, 0.1, 1150, 1e-7);
    assert!(recording.spaced(0.1, usize::MAX).tally.lines()[0].contains("18 with a longer step"));
}

#[test]
fn angles_may_wrap_run_on_or_be_in_degrees() {
    let (rows, named) = (pendulum(&ticks(0.05, 300)), ["q".to_owned()]);
    for (header, angle, names) in [
        ("q", (|q| wrap_angle(q, 0.0)) as fn(f64) -> f64, &[][..]),
        ("q", |q| wrap_angle(q, std::f64::consts::PI).to_degrees(), &[]),
        ("q", |q| q, &[]),
        ("q", |q| q, &named),
        ("q", f64::to_degrees, &named),
        ("q (deg)", f64::to_degrees, &named),
    ] {
        let table = text(&format!("trial,t,p,{header}"), &rows, |_, [trial, t, p, q]| {
            format!("{trial},{t},{p},{}", angle(q))
        });
        let recording = read(&[table.as_bytes()], &Roles::default(), names).unwrap();
        assert_eq!(recording.angles(), [0]);
        assert_true_pairs(&recording, 0.2, 570, 1e-8);
    }
}

#[test]
fn every_row_that_is_left_out_is_counted() {
    let mut rows = pendulum(&ticks(0.05, 200));
    (rows[50][3], rows[90][2]) = (-9.0, f64::NAN);
    rows.insert(20, rows[20]);
    rows.push([7.0, 0.0, 1.0, 1.0]);
    let recording = standard(&plain(&rows));
    assert_true_pairs(&recording, 0.05, 380, 1e-8);
    assert_eq!(
        recording.spaced(0.05, usize::MAX).tally.lines()[..1],
        [
            "398 of 402 rows used; 1 with an empty or NaN cell; 1 repeated; 1 in stretches too short to use; 1 far off the curve of their neighbours"
        ]
    );
}

#[test]
fn held_out_pairs_share_no_row_with_the_training_pairs() {
    let (train, test) = standard(&plain(&pendulum(&ticks(0.05, 800)))).spaced(0.3, usize::MAX).split(0);
    let states = |pairs: &Pairs| [pairs.starts.values(), pairs.ends.values()].concat();
    assert!((0.17..0.21).contains(&(test.len() as f64 / (train.len() + test.len()) as f64)));
    assert!(states(&test).chunks(2).all(|held_out| states(&train).chunks(2).all(|state| state != held_out)));
}

#[test]
fn velocities_are_estimated_from_positions_with_and_without_noise() {
    let rows = orbits(&System::Pendulum, &[[0.0, 2.0]], &ticks(0.02, 1500));
    for (noise, tolerance) in [(0.0, 1e-7), (0.01, 0.04)] {
        let table = text("t,q", &rows, |index, [_, t, _, q]| format!("{t},{}", q + noise * scatter(index)));
        let states = standard(&table).states();
        let truth: Vec<_> = rows[(rows.len() - states.len()) / 2..][..states.len()]
            .iter()
            .flat_map(|row| [row[2], row[3]])
            .collect();
        assert_close(states.values(), &truth, tolerance);
    }
}

#[test]
fn a_coarse_encoder_read_often_still_gives_velocities() {
    let rows = orbits(&System::Pendulum, &[[0.0, 2.0]], &ticks(0.001, 20_000));
    let states =
        standard(&text("t,q", &rows, |_, [_, t, _, q]| format!("{t},{}", (60.0 * q).round() / 60.0)))
            .states();
    let truth = rows[(rows.len() - states.len()) / 2..].iter().take(states.len());
    assert_close(states.values(), &truth.flat_map(|row| [row[2], row[3]]).collect::<Vec<_>>(), 0.1);
}

#[test]
fn noise_gets_wider_pairs_and_a_better_model_than_the_rows_own_step() {
    let rows = swings(&System::Pendulum, 0.02, 400);
    let noisy = |index: usize, value: f64| value + 0.02 * scatter(index);
    let table = text("trial,t,p,q", &rows, |row, [trial, t, p, q]| {
        format!("{trial},{t},{},{}", noisy(2 * row, p), noisy(2 * row + 1, q))
    });
    let narrow =
        shnn::train(&Source::Recording(standard(&table)), &Settings { h: Some(0.02), ..Settings::default() })
            .unwrap();
    let chosen = learn(&table);
    assert!(chosen.report.h > 0.1 && chosen.report.warnings.is_empty(), "{:?}", chosen.report);
    assert!(error_of(&chosen) < 2e-3 && error_of(&chosen) < 0.5 * error_of(&narrow));
}

#[test]
fn clean_swings_give_their_hamiltonian_on_a_ring_in_any_units() {
    let rows = swings(&System::Pendulum, 0.1, 90);
    let trained = learn(&plain(&rows));
    let region = trained.learned.region();
    assert!(error_of(&trained) < 1e-6 && trained.report.warnings.is_empty(), "{:?}", trained.report);
    assert!(!region.contains(&[0.0, 0.0]) && !region.contains(&[1.5, 1.8]));
    assert!(
        !trained.learned.rollout(&rows[rows.len() - 1][2..], 30.0, None, Order::Auto).unwrap().left_region
    );

    let scaled = learn(&text("trial,t,p,q", &rows, |_, [trial, t, p, q]| {
        format!("{trial},{},{},{}", 1e-3 * t, 1e-6 * p, 5e3 + 1e3 * q)
    }));
    let end = |trained: &Trained, start: [f64; 2], duration| {
        trained.learned.rollout(&start, duration, None, Order::Auto).unwrap().end().to_vec()
    };
    let found = end(&scaled, [0.0, 6.2e3], 5e-3);
    assert_close(&[1e6 * found[0], 1e-3 * (found[1] - 5e3)], &end(&trained, [0.0, 1.2], 5.0), 1e-4);
}

#[test]
fn friction_and_velocities_that_are_no_momenta_are_reported() {
    let damped =
        |t: f64, size: f64| [-size * (-0.02 * t).exp() * t.sin(), size * (-0.02 * t).exp() * t.cos()];
    let rows: Vec<_> =
        ticks(0.1, 700).into_iter().map(|t| [0.0, t, damped(t, 2.0)[0], damped(t, 2.0)[1]]).collect();
    let warnings = learn(&plain(&rows)).report.warnings;
    let percent: f64 =
        warnings[0].split("loses energy, ").nth(1).unwrap().split('%').next().unwrap().parse().unwrap();
    assert!(warnings.len() == 1 && (percent / 4.0 - 1.0).abs() < 0.1, "{warnings:?}");

    let rows = swings(&"p^2/(2*(1 + q^2)) + q^2/2".parse::<Formula>().unwrap(), 0.1, 130);
    assert!(learn(&plain(&rows)).report.warnings.is_empty());
    let velocities =
        text("trial,t,p,q", &rows, |_, [trial, t, p, q]| format!("{trial},{t},{},{q}", p / (1.0 + q * q)));
    assert!(
        learn(&velocities).report.warnings.iter().any(|warning| warning.contains("not canonical momenta"))
    );
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_rows_give_finite_pairs_and_a_true_count_or_an_error(
        rows in prop::collection::vec((0..2u8, prop_oneof![8 => Just(1.0), 1 => -3.0..20.0, 1 => Just(0.0)], -4.0..4.0f64), 0..80),
        has_momenta: bool,
    ) {
        let mut time = 0.0;
        let mut table = format!("trial,t,q,{}\n", if has_momenta { "p" } else { "other" });
        for (trial, step, value) in &rows {
            time += step;
            table += &format!("{},{time},{value},{}\n", trial * u8::from(has_momenta), value.round());
        }
        if let Ok(recording) = read(&[table.as_bytes()], &Roles::default(), &[]) {
            for spaced in recording.spacings().into_iter().map(|h| recording.spaced(h, usize::MAX)) {
                prop_assert!(spaced.pairs.h > 0.0 && spaced.pairs.ends.values().iter().all(|value| value.is_finite()));
                prop_assert!(spaced.tally.rows == rows.len() && spaced.tally.used() <= 2 * spaced.pairs.len());
            }
        }
    }

    #[test]
    fn a_damaged_array_is_read_or_refused(at in 6..200usize, byte: u8, kept in 0..400usize) {
        let mut bytes = npy("'<f8'", false, "(12, 3)", (0..36).map(f64::from));
        bytes[at] = byte;
        bytes.truncate(kept.max(at));
        prop_assert!(read(&[&bytes], &roles("1", "2", "3"), &[]).map_or(true, |recording| recording.states().len() <= 12));
    }
}
