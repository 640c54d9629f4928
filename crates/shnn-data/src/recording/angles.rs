//! Brings angles to radians that run on.

use super::local_fit::inner_rows;
use super::stretch::Stretch;
use crate::roles::Channel;
use crate::table::{name_key, unit};
use crate::{DataError, Tally};
use shnn_dynamics::formula::coordinate_index;
use shnn_dynamics::statistics::{extremes, fit_line, mean, quantile};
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

/// Whether a stretch moves by more than `turn` one way and then back, as no pendulum can.
fn swings_back(stretch: &Stretch, column: usize, turn: f64) -> bool {
    let largest_move = |sign: f64| {
        // Running medians, so that a glitch is no swing.
        let median =
            |row: usize| quantile((row - 2..=row + 2).map(|row| stretch.states.row(row)[column]), 0.5);
        let values = inner_rows(stretch.times.len(), 2, 20_000).map(|row| sign * median(row));
        values
            .fold((f64::INFINITY, 0.0), |(low, most), value| (low.min(value), f64::max(most, value - low)))
            .1
    };
    largest_move(1.0).min(largest_move(-1.0)) > ONE_TURN * turn
}

/// The positions that are angles by their own showing: they wrap or rotate.
pub(super) fn evident(stretches: &[Stretch], channels: &[Channel], degrees: usize) -> Vec<usize> {
    let is_evident = |index: &usize| {
        let column = channels.len() - degrees + index;
        let turn = channels[column].is_in_degrees().map(|is_degrees| if is_degrees { 360.0 } else { TAU });
        let rotates = |turn| {
            span(stretches, column) > ONE_TURN * turn
                && !stretches.iter().any(|stretch| swings_back(stretch, column, turn))
        };
        turn.map_or_else(|| pulses_each_turn(stretches, column), rotates)
            || [TAU, 360.0].iter().any(|turn| wraps(stretches, column, *turn))
    };
    (0..degrees).filter(is_evident).collect()
}

/// Whether an angle does what it cannot in radians: leap by half a turn from row to row or, with
/// one degree of freedom, swing back by more than a turn.
fn moves_in_degrees(stretches: &[Stretch], column: usize, degrees: usize) -> bool {
    span(stretches, column) > ONE_TURN * TAU
        && (wraps(stretches, column, 360.0)
            || quantile(changes(stretches, column), 0.75) > PI
            || (degrees == 1 && stretches.iter().any(|stretch| swings_back(stretch, column, TAU))))
}

/// The rows up to the furthest point, if that is more than two turns away and the way there is straight.
fn run(stretch: &Stretch, column: usize) -> Option<usize> {
    let values = stretch.states.column(column).map(|value| (value - stretch.states.row(0)[column]).abs());
    let (row, furthest) = values.enumerate().max_by(|a, b| a.1.total_cmp(&b.1))?;
    (furthest > 2.0 * TAU && !swings_back(stretch, column, TAU)).then_some(row)
}

/// Whether a column runs on at a speed that rises and falls once in each 2π, as a rotating pendulum's does.
fn pulses_each_turn(stretches: &[Stretch], column: usize) -> bool {
    stretches.iter().any(|stretch| {
        let (Some(rows), at) = (run(stretch, column), |row: usize| stretch.states.row(row)[column]) else {
            return false;
        };
        let lag = (0.3 * rows as f64 / (at(rows) - at(0)).abs()).ceil() as usize;
        let speed = |row: usize| {
            (at(row), (at(row + lag) - at(row - lag)) / (stretch.times[row + lag] - stretch.times[row - lag]))
        };
        let speeds: Vec<_> = inner_rows(rows, lag, 2000).map(speed).collect();
        let (slope, intercept) = fit_line(speeds.iter().copied());
        let ripple = || speeds.iter().map(|(angle, speed)| (angle, speed - intercept - slope * angle));
        let harmonic =
            |wave: fn(f64) -> f64| 2.0 * mean(ripple().map(|(angle, ripple)| ripple * wave(*angle))).powi(2);
        harmonic(f64::sin) + harmonic(f64::cos) > 0.5 * mean(ripple().map(|(_, ripple)| ripple * ripple))
    })
}

fn unwrap(stretch: &mut Stretch, column: usize) {
    let mut last = stretch.states.row(0)[column];
    for row in stretch.states.rows_mut() {
        last = wrap_angle(row[column], last);
        row[column] = last;
    }
}

/// Converts what one file has in degrees, and unwraps its `angles`.
pub(super) fn normalise(
    stretches: &mut [Stretch],
    channels: &[Channel],
    degrees: usize,
    angles: &[usize],
    tally: &mut Tally,
) -> Result<(), DataError> {
    for (column, channel) in channels.iter().enumerate() {
        let position = column.checked_sub(channels.len() - degrees);
        let (is_angle, label) =
            (position.is_some_and(|position| angles.contains(&position)), channel.label());
        let is_in_degrees = match channel.is_in_degrees() {
            None if is_angle && unit(&channel.name).is_some() => {
                return Err(DataError::AngleUnit(label.into()));
            }
            // Any constant factor leaves a momentum canonical, so only its header can ask for one.
            stated => stated.unwrap_or_else(|| is_angle && moves_in_degrees(stretches, column, degrees)),
        };
        if is_in_degrees {
            let rows = stretches.iter_mut().flat_map(|stretch| stretch.states.rows_mut());
            rows.for_each(|row| row[column] = row[column].to_radians());
            tally.note(format!("`{label}` is in degrees, and the model has it in radians"));
        }
        if is_angle {
            tally.note(format!("`{label}` is an angle, so orbits may rotate"));
            if span(stretches, column) <= ONE_TURN * TAU {
                stretches.iter_mut().for_each(|stretch| unwrap(stretch, column));
            }
        } else if position.is_some() && stretches.iter().any(|stretch| run(stretch, column).is_some()) {
            tally.note(format!(
                "`{label}` runs on and never comes back. If it is an angle, say so with --angles"
            ));
        }
    }
    Ok(())
}
