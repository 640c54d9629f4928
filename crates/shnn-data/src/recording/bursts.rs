//! Rows that were taken on a regular clock, but stamped when a buffer delivered them.

use super::stretch::LONGEST_PAUSE;
use crate::{Tally, Trajectory};
use shnn_dynamics::statistics::{fit_line, mean, quantile};
use std::ops::Range;

/// Fewer bursts than this do not give a rate.
const LEAST_BURSTS: usize = 4;
/// A gap this many times the mean lies between two bursts, and a median gap this many times shorter
/// than the mean shows that there are bursts.
const BUNCHED: f64 = 1.9;
/// Were the stamps true, the motion over a gap would be at least `BUNCHED`² times that within a burst.
const UNBROKEN: f64 = 2.0;

/// Whether `rows` come in bursts, while the motion goes on from one to the next as it does within them.
fn are_delayed(trajectory: &Trajectory, rows: Range<usize>) -> bool {
    let Trajectory { times, values, .. } = trajectory;
    let (later, gap) = (rows.start + 1..rows.end, |row: usize| times[row] - times[row - 1]);
    let step = mean(later.clone().map(gap));
    if quantile(later.clone().map(gap), 0.49) * BUNCHED >= step {
        return false;
    }
    let (between, within): (Vec<_>, Vec<_>) = later.partition(|&row| gap(row) > BUNCHED * step);
    let spreads = values.spreads();
    let moved = |rows: &[usize]| {
        let change =
            |row: usize, column: usize| (values.row(row)[column] - values.row(row - 1)[column]).abs();
        let moving = spreads.iter().enumerate().filter(|(_, spread)| **spread > 0.0);
        mean(moving.map(|(column, spread)| mean(rows.iter().map(|&row| change(row, column))) / spread))
    };
    // Rows that leap by their whole spread are several trials that share their stamps.
    between.len() >= LEAST_BURSTS && moved(&between) < UNBROKEN * moved(&within) && moved(&within) < 0.5
}

/// Gives such rows the regular clock that fits their stamps best.
pub(super) fn spread_out(trajectory: &mut Trajectory, tally: &mut Tally) {
    let between_bursts =
        quantile(trajectory.gaps(), 0.99).max(quantile(trajectory.gaps().filter(|gap| *gap > 0.0), 0.5));
    let parts = trajectory.times.chunk_by(|a, b| b - a <= LONGEST_PAUSE * between_bursts);
    let mut start = 0;
    for len in parts.map(<[f64]>::len).collect::<Vec<_>>() {
        let rows = start..start + len;
        start += len;
        if len > LEAST_BURSTS && are_delayed(trajectory, rows.clone()) {
            let (origin, times) = (trajectory.times[rows.start], &mut trajectory.times[rows]);
            let (step, first) =
                fit_line(times.iter().enumerate().map(|(row, time)| (row as f64, time - origin)));
            let clock = |row: usize| origin + first + step * row as f64;
            // A stamp is late by about one burst at most. More means that rows were lost.
            if mean(times.iter().enumerate().map(|(row, time)| (time - clock(row)).abs())) < between_bursts {
                times.iter_mut().enumerate().for_each(|(row, time)| *time = clock(row));
                tally.note("the rows were stamped in bursts, and were put on a regular clock".into());
            }
        }
    }
}
