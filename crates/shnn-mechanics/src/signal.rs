//! A measured drive between its samples.

use shnn_dynamics::States;

/// Samples in one interpolating polynomial. At nine samples to a period, eight err by 5e-5.
const POINTS: usize = 8;

/// Inputs that were sampled at increasing times. Before the first and after the last, they hold still.
#[derive(Debug, Clone, Copy)]
pub struct Signal<'a> {
    times: &'a [f64],
    values: &'a States,
}

impl<'a> Signal<'a> {
    /// One row of `values` for each of `times`, which must not decrease.
    ///
    /// # Panics
    /// If there are no times, or not one for each row.
    pub fn new(times: &'a [f64], values: &'a States) -> Self {
        assert!(!times.is_empty() && times.len() == values.len(), "a signal needs one time for each row");
        Self { times, values }
    }

    /// The inputs at `time`.
    pub fn at(self, time: f64) -> Vec<f64> {
        Cursor::new(Some(self)).at(time).to_vec()
    }
}

/// Reads a signal at times that lie close together, keeping the last polynomial.
#[derive(Clone)]
pub(crate) struct Cursor<'a> {
    signal: Option<Signal<'a>>,
    /// Where the polynomial holds.
    interval: [f64; 2],
    knots: Vec<f64>,
    /// Newton's divided differences, for each input.
    differences: Vec<[f64; POINTS]>,
    inputs: Vec<f64>,
}

impl<'a> Cursor<'a> {
    pub(crate) fn new(signal: Option<Signal<'a>>) -> Self {
        let count = signal.map_or(0, |signal| signal.values.dim());
        let (differences, inputs) = (vec![[0.0; POINTS]; count], vec![0.0; count]);
        Self { signal, interval: [f64::NAN; 2], knots: Vec::new(), differences, inputs }
    }

    #[inline]
    pub(crate) fn at(&mut self, time: f64) -> &[f64] {
        let Some(signal) = self.signal else { return &[] };
        let time = time.max(signal.times[0]).min(signal.times[signal.times.len() - 1]);
        if !(self.interval[0]..=self.interval[1]).contains(&time) {
            self.place(signal, time);
        }
        for (input, differences) in self.inputs.iter_mut().zip(&self.differences) {
            let terms = self.knots.iter().zip(differences).rev();
            *input = terms.fold(0.0, |sum, (knot, difference)| sum * (time - knot) + difference);
        }
        &self.inputs
    }

    fn place(&mut self, Signal { times, values }: Signal, time: f64) {
        let after = times.partition_point(|&other| other <= time).min(times.len() - 1);
        let before = after.saturating_sub(1);
        self.interval = [times[before], times[after]];
        // Samples much closer together than these two would magnify their noise between them.
        let least_gap = (times[after] - times[before]) / 3.0;
        let (mut first, mut last) = (before, after);
        let is_apart = |row: usize| times[row + 1] - times[row] > least_gap;
        while last - first + 1 < POINTS {
            let can_go_back = first > 0 && is_apart(first - 1);
            let can_go_on = last + 1 < times.len() && is_apart(last);
            match (can_go_back, can_go_on) {
                (true, true) if before - first > last - after => last += 1,
                (true, _) => first -= 1,
                (false, true) => last += 1,
                (false, false) => break,
            }
        }
        let rows = if least_gap > 0.0 { first..last + 1 } else { after..after + 1 };
        self.knots.clear();
        self.knots.extend_from_slice(&times[rows.clone()]);
        for (input, differences) in self.differences.iter_mut().enumerate() {
            differences.iter_mut().zip(rows.clone()).for_each(|(value, row)| *value = values.row(row)[input]);
            for order in 1..rows.len() {
                for index in (order..rows.len()).rev() {
                    let span = self.knots[index] - self.knots[index - order];
                    differences[index] = (differences[index] - differences[index - 1]) / span;
                }
            }
        }
    }
}
