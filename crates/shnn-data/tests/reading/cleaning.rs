use crate::common::*;
use proptest::prelude::*;
use shnn_data::{Pairs, Roles};
use shnn_dynamics::{System, wrap_angle};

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
            "398 of 402 rows used; 1 with an empty or NaN cell; 1 repeated; 1 far off the curve of their neighbours; 1 in stretches too short to use"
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
fn a_long_rotation_in_coarse_steps_is_not_smoothed_over_whole_turns() {
    let rows = orbits(&System::Pendulum, &[[2.02, 0.0]], &ticks(0.01, 12_000));
    let table = text("t,q", &rows, |_, [_, t, _, q]| format!("{t},{}", (100.0 * q).round() / 100.0));
    let states = read(&[table.as_bytes()], &Roles::default(), &["q".into()]).unwrap().states();
    let truth = rows[(rows.len() - states.len()) / 2..].iter().take(states.len());
    assert_close(states.values(), &truth.flat_map(|row| [row[2], row[3]]).collect::<Vec<_>>(), 0.03);
}

#[test]
fn a_few_repeated_stamps_among_uneven_ones_cost_only_their_rows() {
    let uneven: Vec<_> = (1..400)
        .map(|tick| 0.05 * (tick as f64 + 0.3 * scatter(tick)) + 1e-4 * (tick * tick) as f64)
        .collect();
    let mut rows = orbits(&System::Pendulum, &[[0.0, 1.5]], &uneven);
    (rows[100][1], rows[200][1]) = (rows[99][1], rows[199][1]);
    assert_eq!(
        standard(&plain(&rows)).tally().lines()[0],
        "398 of 400 rows used; 2 with the stamp of the row before"
    );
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
