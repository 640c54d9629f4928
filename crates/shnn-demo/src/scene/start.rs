//! Where orbits start and how long they last, until the reader chooses.

use crate::models::ModelSet;
use shnn::dynamics::Layout;
use shnn::{Error, Learned, Order, System};
use std::f64::consts::PI;

/// The built-in system that a model learned, if any.
pub(super) fn system(learned: &Learned) -> Option<System> {
    learned.truth().and(learned.model().details.system.as_ref()?.parse().ok())
}

/// A start whose orbit is far from linear, yet stays where there were data.
pub(super) async fn usual_start(models: &ModelSet) -> Result<Vec<f64>, Error> {
    if let Some(start) = models.usual_start.get() {
        return Ok(start.clone());
    }
    let (learned, region) = (models.main(), models.main().region());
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
            models.comparison(Order::Raw, false, None)?.typical_start().await
        }
        None => {
            let (mut start, first) = (region.centre(), Layout::of(region.dim()).position(0));
            start[first] += 0.5 * region.half_widths()[first];
            start
        }
    };
    let start = if region.contains(&start) { start } else { region.measuring_points(1).row(0).to_vec() };
    Ok(models.usual_start.get_or_init(|| start).clone())
}

/// Several periods.
pub(super) fn duration(learned: &Learned) -> f64 {
    match system(learned) {
        Some(System::DoublePendulum | System::Kepler) => 40.0,
        Some(_) => 60.0,
        None => 150.0 * learned.usual_step(),
    }
}
