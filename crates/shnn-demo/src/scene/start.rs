//! Where orbits start and how long they last, until the reader chooses.

use shnn::{Learned, System};
use std::f64::consts::PI;

/// The built-in system that a model learned, if any.
pub(super) fn system(learned: &Learned) -> Option<System> {
    learned.truth().and(learned.model().details.system.as_ref()?.parse().ok())
}

/// A start whose orbit is far from linear, yet stays where there were data.
pub(super) fn usual_start(learned: &Learned) -> Vec<f64> {
    let region = learned.region();
    let start = match system(learned) {
        Some(System::Spring) => vec![0.0, 1.4],
        Some(System::Pendulum) => vec![0.0, 2.0],
        Some(System::DoublePendulum) => vec![0.0, 0.0, 0.8, 1.2],
        Some(System::HenonHeiles) => vec![0.42, 0.15, 0.0, 0.1],
        Some(System::Kepler) => vec![0.0, 1.36, 0.7, 0.0],
        Some(System::Fput) => {
            [0.0; 6].into_iter().chain((1..=6).map(|mass| 0.4 * (PI * f64::from(mass) / 7.0).sin())).collect()
        }
        None if learned.truth().is_some() => {
            learned.typical_start(duration(learned)).unwrap_or_else(|_| region.centre())
        }
        None => {
            let (mut start, first) = (region.centre(), region.dim() / 2);
            start[first] += 0.5 * region.half_widths()[first];
            start
        }
    };
    if region.contains(&start) { start } else { region.measuring_points(1).row(0).to_vec() }
}

/// Several periods.
pub(super) fn duration(learned: &Learned) -> f64 {
    match system(learned) {
        Some(System::DoublePendulum | System::Kepler) => 40.0,
        Some(_) => 60.0,
        None => 150.0 * learned.usual_step(),
    }
}
