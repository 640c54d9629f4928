//! Velocities from positions alone, by the smoothing derivative of Savitzky and Golay (1964).

use super::local_fit::{LocalFit, inner_rows};
use super::stretch::Stretch;
use crate::Tally;
use shnn_dynamics::States;
use shnn_dynamics::statistics::mean;

const DEGREE: usize = 6;
/// The fewest rows either side in a window.
const LEAST_REACH: usize = 4;
pub(super) const LEAST_ROWS: usize = 2 * LEAST_REACH + 2;
const JUDGED_ROWS: usize = 400;
/// All rows times the reach stay below this, which bounds the time.
const MOST_WORK: usize = 400_000_000;
/// With more than this share of rows equal to the last, the positions are a staircase.
const STAIRCASE: f64 = 0.02;
/// How far a window reaches, as a mean square move over the variance. The errors of a coarse
/// encoder or a slow sensor last for many rows, and a narrower window would predict them well and
/// differentiate them badly. One wider than a quarter of a period each way would distort the motion.
const MOVES: [f64; 2] = [0.15, 1.7];

/// The window that best predicts rows that are left out of it.
fn best_reach(stretch: &Stretch, angles: &[usize], most: usize) -> usize {
    let (states, mut spreads, mut fit) = (&stretch.states, stretch.states.spreads(), LocalFit::new(DEGREE));
    angles.iter().for_each(|&angle| spreads[angle] = spreads[angle].min(super::spread_of_a_turn()));
    let moves = |lag: usize, column: usize| {
        inner_rows(states.len(), lag, 5 * JUDGED_ROWS)
            .map(move |row| states.row(row + lag)[column] - states.row(row)[column])
    };
    let reaches_within = |limit: f64| {
        let is_short = |lag: usize, column: usize| {
            mean(moves(lag, column).map(|change| (change / spreads[column]).powi(2))) < limit
        };
        let wider = std::iter::successors(Some(LEAST_REACH + 1), |reach| Some(reach + reach / 3));
        let fits = |reach: &usize| {
            *reach <= most.min(states.len() / 8) && (0..states.dim()).all(|column| is_short(*reach, column))
        };
        wider.take_while(fits).collect::<Vec<_>>()
    };
    let is_staircase = (0..states.dim())
        .any(|column| mean(moves(1, column).map(|change| f64::from(change == 0.0))) > STAIRCASE);
    let least = reaches_within(MOVES[0]).pop().filter(|_| is_staircase).unwrap_or(LEAST_REACH);
    let mut best = least;
    for reach in reaches_within(MOVES[1]).into_iter().filter(|reach| *reach > least) {
        let rows = inner_rows(states.len(), reach, JUDGED_ROWS);
        let [old, new] = [best, reach].map(|reach| {
            mean(rows.clone().map(|row| fit.surprise(&stretch.times, states, &spreads, row, reach)))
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
pub(super) fn estimate(stretches: &mut [Stretch], angles: &[usize], tally: &mut Tally) {
    let most = MOST_WORK / stretches.iter().map(|stretch| stretch.states.values().len()).sum::<usize>();
    for stretch in stretches {
        // Uneven rows need new weights each time.
        let reach = best_reach(stretch, angles, if stretch.is_regular { most } else { most / DEGREE });
        let (len, dof, mut fit) = (stretch.times.len(), stretch.states.dim(), LocalFit::new(DEGREE));
        let mut values = Vec::with_capacity(2 * dof * len);
        for row in reach..len - reach {
            let fit = fit.place(&stretch.times, row - reach..=row + reach, stretch.times[row]);
            values.extend((0..dof).map(|column| fit.slope(&stretch.states, column)));
            values.extend((0..dof).map(|column| fit.value(&stretch.states, column)));
        }
        stretch.states = States::new(2 * dof, values);
        stretch.times = stretch.times[reach..len - reach].into();
        tally.leave_out("too near an end to have a velocity", 2 * reach);
    }
    tally.note(
        "no momentum was given, so a smoothed velocity stands for it. That holds for constant mass".into(),
    );
}
