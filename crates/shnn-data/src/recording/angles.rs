//! Brings angles to radians that run on.

use super::stretch::Stretch;
use crate::roles::Channel;
use crate::table::name_key;
use crate::{DataError, Tally};
use shnn_dynamics::formula::coordinate_index;
use shnn_dynamics::statistics::{extremes, quantile};
use shnn_dynamics::wrap_angle;
use std::f64::consts::{PI, TAU};

/// Noise can take a wrapped angle's range this far past one turn.
const ONE_TURN: f64 = 1.05;

/// The indices of the `positions` that `names` mean.
pub(super) fn named(names: &[String], positions: &[Channel]) -> Result<Vec<usize>, DataError> {
    let find = |name: &String| {
        let is_named = |channel: &Channel| {
            [&channel.choice, &channel.name].iter().any(|known| name_key(known) == name_key(name))
        };
        let by_column = positions.iter().position(is_named).filter(|_| !name_key(name).is_empty());
        let standard =
            coordinate_index(name, 2 * positions.len()).and_then(|index| index.checked_sub(positions.len()));
        by_column.or(standard).ok_or_else(|| {
            let listed =
                (1..).zip(positions).map(|(number, channel)| format!("q{number} = {}", channel.choice));
            DataError::UnknownAngle { name: name.clone(), positions: listed.collect::<Vec<_>>().join(", ") }
        })
    };
    names.iter().map(find).collect()
}

fn span(stretches: &[Stretch], column: usize) -> f64 {
    let (low, high) = extremes(stretches.iter().flat_map(|stretch| stretch.states.column(column)));
    high - low
}

/// The sizes of the changes between rows that have no dropped frame between them.
fn changes(stretches: &[Stretch], column: usize) -> impl Iterator<Item = f64> {
    stretches.iter().flat_map(move |Stretch { times, states, step, .. }| {
        let rows = (1..times.len()).filter(move |&row| times[row] - times[row - 1] < 1.6 * step);
        rows.map(move |row| (states.row(row)[column] - states.row(row - 1)[column]).abs())
    })
}

/// Whether a column stays within one `turn`, and every change is either small or nearly a turn.
fn wraps(stretches: &[Stretch], column: usize, turn: f64) -> bool {
    (0.8 * turn..ONE_TURN * turn).contains(&span(stretches, column))
        && changes(stretches, column).any(|change| change > 0.65 * turn)
        && !changes(stretches, column).any(|change| (0.35 * turn..=0.65 * turn).contains(&change))
}

/// The positions that are seen to wrap, in radians or in degrees.
pub(super) fn wrapping(stretches: &[Stretch], degrees: usize) -> impl Iterator<Item = usize> {
    let first = stretches.first().map_or(0, |stretch| stretch.states.dim() - degrees);
    (0..degrees).filter(move |index| [TAU, 360.0].iter().any(|turn| wraps(stretches, first + index, *turn)))
}

/// Whether the header's unit is degrees, or radians, or `None` if it gives neither.
fn says_degrees(channel: &Channel) -> Option<bool> {
    let name = channel.name.to_lowercase();
    let has = |units: &[&str]| name.split(|c: char| !c.is_alphabetic()).any(|word| units.contains(&word));
    let is_degrees = name.contains('°') || has(&["deg", "degree", "degrees"]);
    (is_degrees || has(&["rad", "radian", "radians"])).then_some(is_degrees)
}

/// Whether an angle does what it cannot in radians: leap by half a turn from row to row or, with
/// one degree of freedom, swing back by more than a turn.
fn moves_in_degrees(stretches: &[Stretch], column: usize, degrees: usize) -> bool {
    let swings_back = |stretch: &Stretch| {
        let largest_move = |sign: f64| {
            let values = stretch.states.column(column).map(|value| sign * value);
            values
                .fold((f64::INFINITY, 0.0), |(low, most), value| {
                    (low.min(value), f64::max(most, value - low))
                })
                .1
        };
        largest_move(1.0).min(largest_move(-1.0)) > ONE_TURN * TAU
    };
    span(stretches, column) > ONE_TURN * TAU
        && (wraps(stretches, column, 360.0)
            || quantile(changes(stretches, column), 0.75) > PI
            || (degrees == 1 && stretches.iter().any(swings_back)))
}

/// Converts and unwraps the `angles` of one file.
pub(super) fn normalise(
    stretches: &mut [Stretch],
    channels: &[Channel],
    degrees: usize,
    angles: &[usize],
    tally: &mut Tally,
) {
    for &angle in angles {
        let column = channels.len() - degrees + angle;
        let in_degrees =
            says_degrees(&channels[column]).unwrap_or_else(|| moves_in_degrees(stretches, column, degrees));
        // Any constant factor leaves a momentum canonical, so only its header can ask for one.
        let rate_in_degrees = angle != column && says_degrees(&channels[angle]) == Some(true);
        for (column, _) in
            [(column, in_degrees), (angle, rate_in_degrees)].into_iter().filter(|(_, is_due)| *is_due)
        {
            let rows = stretches.iter_mut().flat_map(|stretch| stretch.states.rows_mut());
            rows.for_each(|row| row[column] = row[column].to_radians());
            tally.note(format!(
                "`{}` is in degrees, and the model has it in radians",
                channels[column].choice
            ));
        }
        if wraps(stretches, column, TAU) {
            tally.note(format!("`{}` wraps round, so it is an angle", channels[column].choice));
        }
        if span(stretches, column) <= ONE_TURN * TAU {
            for stretch in &mut *stretches {
                let mut last = stretch.states.row(0)[column];
                for row in stretch.states.rows_mut() {
                    last = wrap_angle(row[column], last);
                    row[column] = last;
                }
            }
        }
    }
}
