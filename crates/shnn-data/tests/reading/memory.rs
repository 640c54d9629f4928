//! Recordings from trajectories in memory, and the stages of their cleaning.

use crate::common::*;
use shnn_data::{Cleaning, DataError, ObservedPairs, Pairs, Recording, Trajectory};
use shnn_dynamics::{States, System, wrap_angle};

fn column(rows: &[Row], column: usize) -> States {
    States::new(1, rows.iter().map(|row| row[column]).collect())
}

fn trajectory(rows: &[Row]) -> Trajectory {
    let positions = Trajectory::new(column(rows, 1).values().into(), column(rows, 3)).unwrap();
    positions.with_momenta(&column(rows, 2)).unwrap()
}

#[test]
fn trajectories_give_what_their_table_gives() {
    let rows = pendulum(&ticks(0.05, 200));
    let recording =
        Recording::new(rows.chunks(200).map(trajectory).collect(), &[], Cleaning::default()).unwrap();
    assert_eq!(
        recording.spaced(0.1, usize::MAX).pairs,
        standard(&plain(&rows)).spaced(0.1, usize::MAX).pairs
    );
    assert!(!recording.has_estimated_momenta());
    assert_eq!(
        recording.stretches().iter().map(|stretch| (stretch.trial, stretch.is_regular)).collect::<Vec<_>>(),
        [(0, true), (1, true)]
    );
}

#[test]
fn the_measured_positions_are_kept_whole_in_radians() {
    let rows = orbits(&System::Pendulum, &[[2.5, 0.0]], &ticks(0.05, 200));
    let wrapped = States::new(1, rows.iter().map(|row| wrap_angle(row[3], 0.0).to_degrees()).collect());
    let measured = Trajectory::new(column(&rows, 1).values().into(), wrapped).unwrap();
    let measured = measured.with_names("t (s)", &["theta [deg]"], &[]).unwrap();
    let recording = Recording::new(vec![measured], &["theta".into()], Cleaning::NONE).unwrap();
    let kept = &recording.trajectories()[0];
    assert_close(kept.positions().values(), column(&rows, 3).values(), 1e-12);
    assert_eq!(kept.position_quantities()[0].to_string(), "theta (rad)");
    assert!(recording.has_estimated_momenta() && kept.momenta().is_none() && recording.states().len() < 200);
}

#[test]
fn each_stage_can_be_skipped() {
    let mut rows = orbits(&System::Pendulum, &[[0.0, 1.5]], &ticks(0.05, 300));
    rows.splice(0..0, [rows[0]; 80]);
    rows.iter_mut()
        .enumerate()
        .for_each(|(index, row)| row[1] = 0.05 * index as f64 + 0.002 * scatter(index));
    rows[200][3] = 2.9;
    let cleaned = |cleaning| Recording::new(vec![trajectory(&rows)], &[], cleaning).unwrap();
    let lines = |cleaning| cleaned(cleaning).tally().lines().join(". ");
    let all = Cleaning::default();
    for (cleaning, trace) in [
        (Cleaning { clock: false, ..all }, "regular clock"),
        (Cleaning { glitches: false, ..all }, "off the curve"),
        (Cleaning { rests: false, ..all }, "held at rest"),
    ] {
        assert!(lines(all).contains(trace) && !lines(cleaning).contains(trace), "{}", lines(cleaning));
    }
    assert_eq!(
        cleaned(Cleaning::NONE).states().values(),
        rows.iter().flat_map(|row| [row[2], row[3]]).collect::<Vec<_>>()
    );
}

#[test]
fn stamps_that_come_in_bursts_are_spread_out_unless_the_sampling_does() {
    let rows = orbits(&System::Pendulum, &[[0.0, 1.5]], &ticks(0.01, 3000));
    let delivery = |t: f64| (t / 0.173).floor() * 0.173;
    for pace in [0.0, 0.1] {
        let stamp = |t: f64| 1.7e9 + delivery(t) + pace * (t - delivery(t));
        let stamped: Vec<_> = rows.iter().map(|&[trial, t, p, q]| [trial, stamp(t), p, q]).collect();
        assert_true_pairs(&standard(&plain(&stamped)), 0.1, 2700, 1e-4);
    }
    let in_bursts: Vec<_> = rows.iter().filter(|row| row[1] - delivery(row[1]) < 0.06).copied().collect();
    let recording = standard(&plain(&in_bursts));
    assert_eq!(recording.trajectories()[0].times(), column(&in_bursts, 1).values());
}

#[test]
fn what_is_no_trajectory_or_pair_is_refused() {
    let (times, one) = (|| vec![0.0, 1.0], |values: [f64; 2]| States::new(1, values.into()));
    let sound = || Trajectory::new(times(), one([1.0, 2.0])).unwrap();
    let in_unit = |heading| sound().with_names("t", &[heading], &[]).unwrap();
    let pairs = |h, ends| Pairs { h, starts: States::zeros(2, 2), ends };
    for (error, expected) in [
        (Trajectory::new(vec![1.0, 0.0], one([1.0, 2.0])).err(), "goes back at index 1"),
        (Trajectory::new(times(), one([1.0, f64::NAN])).err(), "positions are not finite at index 1"),
        (Trajectory::new(vec![0.0], one([1.0, 2.0])).err(), "2 rows of positions for 1 times"),
        (Trajectory::new(times(), States::zeros(33, 2)).err(), "limit of 32"),
        (sound().with_momenta(&States::zeros(2, 2)).err(), "2 momenta"),
        (sound().with_names("t", &["x", "y"], &[]).err(), "a name for each"),
        (Recording::new(vec![in_unit("x (m)"), in_unit("x (cm)")], &[], Cleaning::NONE).err(), "their units"),
        (ObservedPairs::new(pairs(0.1, States::zeros(2, 1)), &[]).err(), "one shape"),
        (ObservedPairs::new(pairs(0.0, States::zeros(2, 2)), &[]).err(), "must be positive"),
    ] {
        assert!(error.as_ref().is_some_and(|error| error.to_string().contains(expected)), "{error:?}");
    }
    assert_eq!(Recording::new(Vec::new(), &[], Cleaning::NONE).unwrap_err(), DataError::NoRows);
}
