//! One step of the Runge–Kutta method of Dormand and Prince (1980): order 5 for six evaluations,
//! with an estimate of its error and Shampine's dense output of order 4.

use crate::States;

const STAGES: usize = 7;
/// Row `i` combines stages `0..=i` into the point of stage `i + 1`. The last row is the step.
const TABLEAU: [&[f64]; STAGES - 1] = [
    &[1.0 / 5.0],
    &[3.0 / 40.0, 9.0 / 40.0],
    &[44.0 / 45.0, -56.0 / 15.0, 32.0 / 9.0],
    &[19372.0 / 6561.0, -25360.0 / 2187.0, 64448.0 / 6561.0, -212.0 / 729.0],
    &[9017.0 / 3168.0, -355.0 / 33.0, 46732.0 / 5247.0, 49.0 / 176.0, -5103.0 / 18656.0],
    &[35.0 / 384.0, 0.0, 500.0 / 1113.0, 125.0 / 192.0, -2187.0 / 6784.0, 11.0 / 84.0],
];
/// The step of order 5 less the embedded one of order 4.
const ERROR: [f64; STAGES] =
    [71.0 / 57600.0, 0.0, -71.0 / 16695.0, 71.0 / 1920.0, -17253.0 / 339200.0, 22.0 / 525.0, -1.0 / 40.0];
/// The quartic term that lifts cubic Hermite interpolation to order 4.
const QUARTIC: [f64; STAGES] = [
    -12715105075.0 / 11282082432.0,
    0.0,
    87487479700.0 / 32700410799.0,
    -10690763975.0 / 1880347072.0,
    701980252875.0 / 199316789632.0,
    -1453857185.0 / 822651844.0,
    69997945.0 / 29380423.0,
];
/// How far through the step the point of each row of [`TABLEAU`] lies.
const NODES: [f64; STAGES - 1] = [0.2, 0.3, 0.8, 8.0 / 9.0, 1.0, 1.0];

/// The time at which a step begins, and its signed length.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub(crate) time: f64,
    pub(crate) dt: f64,
}

/// One attempted step from each of a batch of states.
pub(crate) struct Step {
    starts: States,
    ends: States,
    spans: Vec<Span>,
    stages: Vec<States>,
}

impl Step {
    /// `fields` are those at `starts`.
    pub(crate) fn new(
        field: impl Fn(&[f64], &States) -> States,
        starts: States,
        fields: States,
        spans: Vec<Span>,
    ) -> Self {
        let mut stages = vec![fields];
        let mut ends = starts.clone();
        for (weights, node) in TABLEAU.into_iter().zip(NODES) {
            ends.values_mut().fill(0.0);
            for (weight, stage) in weights.iter().zip(&stages) {
                ends.values_mut().iter_mut().zip(stage.values()).for_each(|(sum, k)| *sum += weight * k);
            }
            for ((end, start), span) in ends.rows_mut().zip(starts.rows()).zip(&spans) {
                end.iter_mut().zip(start).for_each(|(end, start)| *end = start + span.dt * *end);
            }
            let times: Vec<_> = spans.iter().map(|span| span.time + node * span.dt).collect();
            stages.push(field(&times, &ends));
        }
        Self { starts, ends, spans, stages }
    }

    /// The state and its field from which the next step goes on.
    pub(crate) fn outcome(&self, row: usize, is_accepted: bool) -> (&[f64], &[f64]) {
        let (states, stage) = if is_accepted { (&self.ends, STAGES - 1) } else { (&self.starts, 0) };
        (states.row(row), self.stages[stage].row(row))
    }

    fn combine(&self, weights: &[f64], row: usize, index: usize) -> f64 {
        weights.iter().zip(&self.stages).map(|(weight, stage)| weight * stage.row(row)[index]).sum()
    }

    /// The root mean square of the estimated errors over what is `allowed` of each coordinate.
    pub(crate) fn error(&self, row: usize, allowed: &[f64]) -> f64 {
        let ratio = |(index, (allowed, value)): (usize, (&f64, &f64))| {
            // No step can be asked to beat the rounding of the state itself.
            self.combine(&ERROR, row, index) / allowed.max(4.0 * f64::EPSILON * value.abs())
        };
        let ratios = allowed.iter().zip(self.starts.row(row)).enumerate().map(ratio);
        self.spans[row].dt.abs()
            * (ratios.map(|ratio| ratio * ratio).sum::<f64>() / allowed.len() as f64).sqrt()
    }

    pub(crate) fn state_at(&self, row: usize, time: f64) -> Vec<f64> {
        let Span { time: from, dt } = self.spans[row];
        let done = (time - from) / dt;
        let left = 1.0 - done;
        (self.starts.row(row).iter().zip(self.ends.row(row)).enumerate())
            .map(|(index, (start, end))| {
                let change = end - start;
                let early = dt * self.stages[0].row(row)[index] - change;
                let late = change - dt * self.stages[STAGES - 1].row(row)[index];
                let quartic = dt * self.combine(&QUARTIC, row, index);
                start + done * (change + left * (left * early + done * (late + left * quartic)))
            })
            .collect()
    }
}
