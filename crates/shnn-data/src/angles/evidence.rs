//! What the motion of one position shows: whether it is an angle, and in which unit.

use super::Rows;
use crate::recording::inner_rows;
use shnn_dynamics::statistics::{extremes, fit_line, mean, quantile};
use std::f64::consts::{PI, TAU};

/// Noise can take a wrapped angle's range this far past one turn.
pub(super) const ONE_TURN: f64 = 1.05;
/// Rows further apart than this many usual steps have a dropped frame between them.
const NEXT_FRAME: f64 = 1.6;
const JUDGED_ROWS: usize = 2000;
/// Five rows make a running median, and fewer show nothing of a path's shape.
const LEAST_PATH: usize = 5;

/// The position through one trial.
struct Path {
    times: Vec<f64>,
    values: Vec<f64>,
}

pub(super) struct Evidence {
    /// From the least value to the greatest.
    pub(super) span: f64,
    /// The size of each change from one snapshot to the next.
    changes: Vec<f64>,
    paths: Vec<Path>,
    /// The middle of each pair, and how its momentum changes.
    kicks: Vec<(f64, f64)>,
}

impl Evidence {
    pub(super) fn of(parts: &[&mut Rows], column: usize) -> Self {
        let mut evidence = Self { span: 0.0, changes: Vec::new(), paths: Vec::new(), kicks: Vec::new() };
        let mut bounds = Vec::new();
        for part in parts {
            match part {
                Rows::Trajectory(trajectory) => {
                    let values: Vec<_> = trajectory.values.column(column).collect();
                    let step = quantile(trajectory.gaps().filter(|gap| *gap > 0.0), 0.5);
                    let steps =
                        values.windows(2).zip(trajectory.gaps()).filter(|(_, gap)| *gap < NEXT_FRAME * step);
                    evidence.changes.extend(steps.map(|(pair, _)| (pair[1] - pair[0]).abs()));
                    bounds.push(extremes(values.iter().copied()));
                    if values.len() >= LEAST_PATH {
                        evidence.paths.push(Path { times: trajectory.times.clone(), values });
                    }
                }
                Rows::Pairs(pairs, headings) => {
                    let (rows, momentum) =
                        (pairs.starts.rows().zip(pairs.ends.rows()), column - headings.dof);
                    evidence
                        .changes
                        .extend(rows.clone().map(|(start, end)| (end[column] - start[column]).abs()));
                    let judged = rows.step_by(pairs.len().div_ceil(JUDGED_ROWS).max(1));
                    evidence.kicks.extend(judged.map(|(start, end)| {
                        (start[column].midpoint(end[column]), end[momentum] - start[momentum])
                    }));
                    bounds.push(extremes(pairs.starts.column(column).chain(pairs.ends.column(column))));
                }
            }
        }
        let (low, high) = extremes(bounds.into_iter().flat_map(<[f64; 2]>::from));
        Self { span: high - low, ..evidence }
    }

    /// Whether it stays within one `turn`, and every change is either small or nearly a turn.
    fn wraps(&self, turn: f64) -> bool {
        (0.8 * turn..ONE_TURN * turn).contains(&self.span)
            && self.changes.iter().any(|change| *change > 0.65 * turn)
            && !self.changes.iter().any(|change| (0.35 * turn..=0.65 * turn).contains(change))
    }

    fn swings_back(&self, turn: f64) -> bool {
        self.paths.iter().any(|path| path.swings_back(turn))
    }

    fn pulses_each(&self, turn: f64) -> bool {
        self.paths.iter().any(|path| path.pulses_each(turn))
    }

    /// Whether it wraps or rotates. `is_in_degrees` is what its heading says.
    pub(super) fn shows_an_angle(&self, is_in_degrees: Option<bool>) -> bool {
        let rotates = match is_in_degrees.map(|is_in_degrees| if is_in_degrees { 360.0 } else { TAU }) {
            // Pairs cannot tell a rotation from a wide swing on a torsion spring.
            Some(turn) => !self.paths.is_empty() && self.span > ONE_TURN * turn && !self.swings_back(turn),
            None => self.pulses_each(TAU) || self.pulses_each(360.0),
        };
        rotates || self.wraps(TAU) || self.wraps(360.0)
    }

    /// Whether an angle does what it cannot in radians: leap by half a turn from row to row, feel a
    /// force that repeats every 360 or, with one degree of freedom, swing back by more than a turn.
    pub(super) fn shows_degrees(&self, dof: usize) -> bool {
        let kicks_repeat = |turn| explained_by_one_wave(&self.kicks, turn) > 0.5;
        self.span > ONE_TURN * TAU
            && !self.pulses_each(TAU)
            && !kicks_repeat(TAU)
            && (self.wraps(360.0)
                || quantile(self.changes.iter().copied(), 0.75) > PI
                || (dof == 1 && self.swings_back(TAU))
                || self.pulses_each(360.0)
                || kicks_repeat(360.0))
    }

    /// Whether it goes on in one direction for more than two turns.
    pub(super) fn runs_on(&self) -> bool {
        self.paths.iter().any(|path| path.run(TAU).is_some())
    }
}

impl Path {
    /// Whether it moves by more than `turn` one way and then back, as no pendulum can.
    fn swings_back(&self, turn: f64) -> bool {
        let largest_move = |sign: f64| {
            // Running medians, so that a glitch is no swing.
            let median = |row: usize| quantile(self.values[row - 2..=row + 2].iter().copied(), 0.5);
            let values = inner_rows(self.values.len(), 2, 10 * JUDGED_ROWS).map(|row| sign * median(row));
            values
                .fold((f64::INFINITY, 0.0), |(low, most), value| {
                    (low.min(value), f64::max(most, value - low))
                })
                .1
        };
        largest_move(1.0).min(largest_move(-1.0)) > ONE_TURN * turn
    }

    /// The rows up to the furthest point, if that is more than two turns away and the way there is straight.
    fn run(&self, turn: f64) -> Option<usize> {
        let distances = self.values.iter().map(|value| (value - self.values[0]).abs());
        let (row, furthest) = distances.enumerate().max_by(|a, b| a.1.total_cmp(&b.1))?;
        (furthest > 2.0 * turn && !self.swings_back(turn)).then_some(row)
    }

    /// Whether it runs on at a speed that rises and falls once in each `turn`, as a rotating pendulum's does.
    fn pulses_each(&self, turn: f64) -> bool {
        let (Some(rows), Self { times, values }) = (self.run(turn), self) else { return false };
        // A tenth of a turn is long against noise, and short against the pulse.
        let lag = (0.05 * turn * rows as f64 / (values[rows] - values[0]).abs()).ceil() as usize;
        let speed =
            |row: usize| (values[row + lag] - values[row - lag]) / (times[row + lag] - times[row - lag]);
        let speeds: Vec<_> =
            inner_rows(rows, lag, JUDGED_ROWS).map(|row| (values[row], speed(row))).collect();
        let (slope, intercept) = fit_line(speeds.iter().copied());
        let ripple: Vec<_> =
            speeds.iter().map(|&(angle, speed)| (angle, speed - intercept - slope * angle)).collect();
        // What rounding leaves of a steady speed is no pulse.
        let is_steady = ripple.iter().all(|(_, ripple)| ripple.abs() <= 1e-9 * intercept.abs());
        !is_steady && explained_by_one_wave(&ripple, turn) > 0.5
    }
}

/// The share of the variance of y that a sinusoid in x of this `period` explains. NaN without points.
fn explained_by_one_wave(points: &[(f64, f64)], period: f64) -> f64 {
    let centred = |of: &dyn Fn(f64, f64) -> f64| {
        let values: Vec<_> = points.iter().map(|&(x, y)| of(TAU * x / period, y)).collect();
        let middle = mean(values.iter().copied());
        values.into_iter().map(|value| value - middle).collect::<Vec<_>>()
    };
    let (sine, cosine, y) = (centred(&|x, _| x.sin()), centred(&|x, _| x.cos()), centred(&|_, y| y));
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let shared = dot(&sine, &cosine) / dot(&sine, &sine);
    let rest: Vec<_> = cosine.iter().zip(&sine).map(|(cosine, sine)| cosine - shared * sine).collect();
    [sine, rest].iter().map(|wave| dot(wave, &y).powi(2) / dot(wave, wave)).sum::<f64>() / dot(&y, &y)
}
