//! From the rows of measured trajectories to clean stretches of motion, and from those to pairs.

mod blocks;
mod bursts;
mod cleaning;
mod clock;
mod faults;
mod local_fit;
mod pairing;
mod stretch;
mod velocity;

pub use blocks::{Blocks, Part, Track};
pub use cleaning::Cleaning;
pub(crate) use local_fit::inner_rows;
pub use pairing::{PairEnd, Spaced};
pub use stretch::Stretch;

use crate::angles::{self, Known, Rows};
use crate::columns::SAME_STEP;
use crate::{DataError, Roles, Tally, Trajectory};
use shnn_dynamics::{Layout, States, statistics::quantile};
use std::f64::consts::PI;

/// Stretches with a longer step than the rest set the least spacing if they hold this share of the rows.
const WEIGHTY: f64 = 0.25;

/// Measured trajectories, with their clocks, angles and momenta in order.
#[derive(Debug, Clone)]
pub struct Recording {
    trajectories: Vec<Trajectory>,
    stretches: Vec<Stretch>,
    roles: Roles,
    angles: Vec<usize>,
    step: f64,
    tally: Tally,
}

/// The standard deviation of an angle that takes all values alike.
fn spread_of_a_turn() -> f64 {
    PI / 3f64.sqrt()
}

fn rounded(value: f64) -> f64 {
    format!("{value:.9e}").parse().unwrap_or(value)
}

impl Recording {
    /// Cleans one trajectory for each trial. `angles` names positions, by their names or as `q`, `q1`, ….
    pub fn new(
        trajectories: Vec<Trajectory>,
        angles: &[String],
        cleaning: Cleaning,
    ) -> Result<Self, DataError> {
        let first = trajectories.first().ok_or(DataError::NoRows)?;
        trajectories.iter().try_for_each(|other| first.headings.check_alike(&other.headings))?;
        let tally =
            Tally { rows: trajectories.iter().map(|trial| trial.times.len()).sum(), ..Tally::default() };
        Self::clean(trajectories, angles, cleaning, Roles::default(), tally)
    }

    /// From one or more trajectories that are alike, which were read with `roles`.
    pub(crate) fn clean(
        mut trajectories: Vec<Trajectory>,
        named: &[String],
        cleaning: Cleaning,
        roles: Roles,
        mut tally: Tally,
    ) -> Result<Self, DataError> {
        let (dof, has_momenta) = (trajectories[0].dof(), !trajectories[0].momentum_quantities().is_empty());
        let least_rows = if has_momenta { 2 } else { velocity::LEAST_ROWS };
        if cleaning.bursts {
            trajectories.iter_mut().for_each(|trajectory| bursts::spread_out(trajectory, &mut tally));
        }
        let known = Known { named, settled: roles.conventions.as_ref(), may_notice: cleaning.angles };
        let mut parts: Vec<_> = trajectories.iter_mut().map(Rows::Trajectory).collect();
        let conventions = angles::normalise(&mut parts, known, &mut tally)?;

        let (mut stretches, mut trial) = (Vec::new(), 0);
        for (index, trajectory) in trajectories.iter().enumerate() {
            for mut stretch in stretch::cut(trajectory, index, least_rows, cleaning.repeats, &mut tally) {
                if !clock::set(&mut stretch, cleaning.clock, &mut tally) {
                    continue;
                }
                for (jumps, part) in
                    faults::sound_parts(stretch, dof, cleaning, &mut tally).into_iter().enumerate()
                {
                    // After a jump the energy is another, as in a new trial.
                    trial += usize::from(jumps > 0);
                    stretches.push(Stretch { trial, ..part });
                }
            }
            trial += 1;
        }
        stretches.retain(|stretch| stretch::is_long_enough(stretch.times.len(), least_rows, &mut tally));
        if stretches.is_empty() {
            return Err(DataError::NoStretch { least: least_rows, count: tally.lines().swap_remove(0) });
        }
        if !has_momenta {
            velocity::estimate(&mut stretches, &conventions.angles, &mut tally);
        }
        let (step, angles) = (common_step(&stretches), conventions.angles.clone());
        let roles = Roles { between: None, conventions: Some(conventions), ..roles };
        Ok(Self { trajectories, stretches, roles, angles, step, tally })
    }

    /// The trials as they were measured, in radians and with angles unwrapped. No row is left out or
    /// smoothed, and only stamps that came in bursts are changed.
    pub fn trajectories(&self) -> &[Trajectory] {
        &self.trajectories
    }

    /// The stretches of free motion, in the order of their trials and times.
    pub fn stretches(&self) -> &[Stretch] {
        &self.stretches
    }

    /// Whether the stretches hold smoothed positions and their velocities, because no momenta were measured.
    pub fn has_estimated_momenta(&self) -> bool {
        self.trajectories[0].momentum_quantities().is_empty()
    }

    /// The time between rows: the longest that a quarter of them have.
    pub fn step(&self) -> f64 {
        self.step
    }

    /// What cleaning did to the rows.
    pub fn tally(&self) -> &Tally {
        &self.tally
    }

    /// How to read another table in the same way.
    pub fn roles(&self) -> &Roles {
        &self.roles
    }

    /// The numbers in one state.
    pub fn dim(&self) -> usize {
        self.stretches[0].states.dim()
    }

    /// The indices into q that are angles: those that were named, and those seen to wrap.
    pub fn angles(&self) -> &[usize] {
        &self.angles
    }

    fn rows(&self) -> usize {
        self.stretches.iter().map(|stretch| stretch.times.len()).sum()
    }

    /// Every state.
    pub fn states(&self) -> States {
        States::new(
            self.dim(),
            self.stretches.iter().flat_map(|stretch| stretch.states.values()).copied().collect(),
        )
    }

    /// The natural unit of each coordinate: its standard deviation, within one turn for an angle.
    pub fn spreads(&self) -> Vec<f64> {
        let mut spreads = self.states().spreads();
        for index in self.angles.iter().map(|angle| Layout::of(self.dim()).position(*angle)) {
            spreads[index] = spreads[index].min(spread_of_a_turn());
        }
        spreads
    }
}

/// The step of the rows: the longest that a weighty part of them has, so that the rest are finer.
fn common_step(stretches: &[Stretch]) -> f64 {
    let step = quantile(
        stretches.iter().flat_map(|stretch| stretch.times.iter().map(|_| stretch.step)),
        1.0 - WEIGHTY,
    );
    // Of those that have this step, the longest knows it best.
    let same = stretches.iter().filter(|stretch| (stretch.step - step).abs() <= SAME_STEP * step);
    rounded(same.max_by_key(|stretch| stretch.times.len()).map_or(step, |stretch| stretch.step))
}
