//! Velocities from positions alone, by the smoothing derivative of Savitzky and Golay (1964).

use super::local_fit::{LocalFit, inner_rows};
use super::stretch::Stretch;
use crate::Tally;
use shnn_dynamics::States;
use shnn_dynamics::statistics::mean;

const DEGREE: usize = 6;
/// The rows either side that are tried as the window.
const REACHES: [usize; 14] = [4, 5, 7, 10, 14, 20, 28, 40, 56, 80, 113, 160, 226, 320];
pub(super) const LEAST_ROWS: usize = 2 * REACHES[0] + 2;
const JUDGED_ROWS: usize = 400;
/// All rows times the reach stay below this, which bounds the time.
const MOST_WORK: usize = 100_000_000;

/// The window that best predicts rows that are left out of it.
fn best_reach(stretch: &Stretch, most: usize) -> usize {
    let (len, spreads, mut fit) = (stretch.times.len(), stretch.states.spreads(), LocalFit::new(DEGREE));
    let mut best = REACHES[0];
    for reach in REACHES.into_iter().skip(1).take_while(|reach| *reach <= most.min(len / 8)) {
        let rows = inner_rows(len, reach, JUDGED_ROWS);
        let [old, new] = [best, reach].map(|reach| {
            mean(rows.clone().map(|row| fit.surprise(&stretch.times, &stretch.states, &spreads, row, reach)))
        });
        // A derivative gains more from a wider window than a value does, so a tie goes to it.
        if new > 1.03 * old {
            break;
        }
        best = reach;
    }
    best
}

/// Turns stretches of positions into stretches of velocities and smoothed positions.
pub(super) fn estimate(stretches: &mut [Stretch], tally: &mut Tally) {
    let most = MOST_WORK / stretches.iter().map(|stretch| stretch.states.values().len()).sum::<usize>();
    for stretch in stretches {
        // Uneven rows need new weights each time.
        let reach = best_reach(stretch, if stretch.is_regular { most } else { most / DEGREE });
        let (len, degrees, mut fit) = (stretch.times.len(), stretch.states.dim(), LocalFit::new(DEGREE));
        let mut values = Vec::with_capacity(2 * degrees * len);
        for row in reach..len - reach {
            let fit = fit.place(&stretch.times, row - reach..=row + reach, stretch.times[row]);
            values.extend((0..degrees).map(|column| fit.slope(&stretch.states, column)));
            values.extend((0..degrees).map(|column| fit.value(&stretch.states, column)));
        }
        stretch.states = States::new(2 * degrees, values);
        stretch.times = stretch.times[reach..len - reach].into();
        tally.leave_out("too near an end to have a velocity", 2 * reach);
    }
    tally.note(
        "no momentum was given, so a smoothed velocity stands for it. That holds for constant mass".into(),
    );
}
