//! The rest before a motion begins, and after friction has stopped it.

use crate::Track;
use shnn_dynamics::statistics::extremes;
use std::ops::Range;

/// Rows are at rest within so many times their noise, or within this share of their range. The first
/// covers an encoder that flickers between two steps.
const STILL: (f64, f64) = (6.0, 1e-3);
/// A rest lasts at least this share of a period. A turning point is that still for far less.
const LEAST_REST: f64 = 0.4;

/// The rows of `track` between its rests.
pub(super) fn moving_rows(track: &Track, noise: &[f64], period: f64) -> Range<usize> {
    let (len, dof) = (track.times.len(), track.dof());
    let band = |index: usize| {
        let (low, high) = extremes(track.positions.column(index));
        // In much noise, a wider band would hide motion that a fit can still use.
        (STILL.0 * noise[index]).clamp(STILL.1 * (high - low), 0.1 * (high - low))
    };
    let bands: Vec<_> = (0..dof).map(band).collect();
    let resting = |rows: &mut dyn Iterator<Item = usize>, from: usize| {
        let mut ranges: Vec<_> = track.positions.row(from).iter().map(|&q| (q, q)).collect();
        let stays = |&row: &usize| {
            let moved = ranges.iter_mut().zip(track.positions.row(row)).zip(&bands);
            moved.into_iter().all(|(((low, high), &q), band)| {
                (*low, *high) = (low.min(q), high.max(q));
                *high - *low <= *band
            })
        };
        let last = rows.take_while(stays).last().unwrap_or(from);
        if (track.times[last] - track.times[from]).abs() >= LEAST_REST * period { last } else { from }
    };
    let start = resting(&mut (0..len), 0);
    start..resting(&mut (start..len).rev(), len - 1) + 1
}
