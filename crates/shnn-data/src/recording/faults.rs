//! Rows that are no part of the free motion: a tracker's glitches, jumps between runs, and a
//! bob that is held before its release.

use super::local_fit::{LocalFit, inner_rows};
use super::stretch::{REACH, Stretch};
use crate::{Cleaning, Tally};
use shnn_dynamics::statistics::{mean, quantile};

/// A row is off its curve if it is this many times further from it than is usual, and by more
/// than this share of the motion's size.
const OFF_CURVE: (f64, f64) = (20.0, 0.03);
/// Rows are at rest within this share of the motion's size, or this many times their usual scatter.
const AT_REST: (f64, f64) = (0.03, 6.0);
const JUDGED_ROWS: usize = 2000;

/// The size of each column's motion, whatever a few wild values say.
fn sizes(stretch: &Stretch) -> Vec<f64> {
    let sample = || inner_rows(stretch.times.len(), 0, JUDGED_ROWS).map(|row| stretch.states.row(row));
    let size = |(column, spread): (usize, f64)| {
        let [low, high] = [0.1, 0.9].map(|share| quantile(sample().map(|row| row[column]), share));
        // A sinusoid's standard deviation.
        if high > low { 0.37 * (high - low) } else { spread }
    };
    stretch.states.spreads().into_iter().enumerate().map(size).collect()
}

/// How many of `rows`, from the first, wait at rest. From a true turning point, going four times
/// as far takes only twice as long.
fn waiting(stretch: &Stretch, rows: &[usize], sizes: &[f64], dof: usize, near: f64) -> usize {
    let Some(&first) = rows.first() else { return 0 };
    let distance = |row: usize| {
        let gap = |column: usize| {
            (stretch.states.row(row)[column] - stretch.states.row(first)[column]).abs() / sizes[column]
        };
        (sizes.len() - dof..sizes.len()).map(gap).fold(0.0, f64::max)
    };
    match [near, 4.0 * near].map(|limit| rows.iter().position(|&row| distance(row) > limit)) {
        [Some(leaves), Some(is_away)] if leaves > 3 * (is_away - leaves) + 3 => leaves,
        _ => 0,
    }
}

/// The parts of `stretch` that are smooth, free motion.
pub(super) fn sound_parts(
    stretch: Stretch,
    dof: usize,
    cleaning: Cleaning,
    tally: &mut Tally,
) -> Vec<Stretch> {
    if !cleaning.glitches && !cleaning.rests {
        return vec![stretch];
    }
    let (sizes, mut fit, len) = (sizes(&stretch), LocalFit::new(3), stretch.times.len());
    let mut surprises = |part: &Stretch| -> Vec<f64> {
        let rows = inner_rows(part.times.len(), REACH, usize::MAX);
        rows.map(|row| fit.surprise(&part.times, &part.states, &sizes, row, REACH)).collect()
    };
    let first = surprises(&stretch);
    // A capped mean. The median of a staircase would be zero.
    let cap = quantile(first.iter().copied(), 0.9)
        .max(0.1 * quantile(first.iter().copied(), 0.99).min(OFF_CURVE.1));
    let usual = mean(first.iter().map(|size| size.min(cap)));
    let limit = if cleaning.glitches { (OFF_CURVE.0 * usual).max(OFF_CURVE.1) } else { f64::INFINITY };

    // A glitch puts its neighbours off their curves too, by less. Without it they are on them again.
    let is_glitch = |index: usize| {
        let around = &first[index.saturating_sub(REACH)..first.len().min(index + REACH + 1)];
        first[index] > limit && around.iter().all(|other| *other <= first[index])
    };
    let kept: Vec<_> = (0..len)
        .filter(|row| !row.checked_sub(REACH).is_some_and(|index| index < first.len() && is_glitch(index)))
        .collect();
    let stretch = if kept.len() < len { stretch.select(&kept) } else { stretch };
    let second = if kept.len() < len { surprises(&stretch) } else { first };
    // What is still off is a jump, which no pair may span.
    let is_at_jump = |row: &usize| second.get(row.wrapping_sub(REACH)).is_some_and(|size| *size > limit);
    let rows: Vec<_> = (0..kept.len()).collect();
    let parts: Vec<_> = rows.split(is_at_jump).filter(|part| !part.is_empty()).collect();
    tally.leave_out(
        "far off the curve of their neighbours",
        len - parts.iter().map(|part| part.len()).sum::<usize>(),
    );

    let near = AT_REST.0.max(AT_REST.1 * usual);
    let moving = |part: &[usize]| {
        if !cleaning.rests {
            return stretch.select(part);
        }
        let start = waiting(&stretch, part, &sizes, dof, near);
        let backward: Vec<_> = part[start..].iter().rev().copied().collect();
        let end = part.len() - waiting(&stretch, &backward, &sizes, dof, near);
        tally.leave_out("held at rest", part.len() - (end - start));
        stretch.select(&part[start..end])
    };
    parts.into_iter().map(moving).collect()
}
