use crate::States;

/// States along one orbit.
#[derive(Debug, Clone, PartialEq)]
pub struct Orbit {
    /// The time of each state, from that of the start.
    pub times: Vec<f64>,
    /// The states. Angles run on unwrapped.
    pub states: States,
    /// Whether the orbit was cut short where it left the region.
    pub left_region: bool,
}

impl Orbit {
    pub(crate) fn starting_at(time: f64, start: &[f64]) -> Self {
        Self { times: vec![time], states: States::single(start), left_region: false }
    }

    pub(crate) fn push(&mut self, time: f64, state: &[f64]) {
        self.times.push(time);
        self.states.push(state);
    }

    /// The last time reached.
    pub fn end_time(&self) -> f64 {
        self.times[self.times.len() - 1]
    }

    /// The last state reached.
    pub fn end(&self) -> &[f64] {
        self.states.row(self.times.len() - 1)
    }
}
