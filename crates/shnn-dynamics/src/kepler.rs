//! States of the Kepler problem, whose data are orbits and not a box: a box would hold the sun.

use crate::Rng;
use libm::sincos;
use rand::RngExt;
use std::f64::consts::TAU;

/// A state at a random time on a random orbit of semi-major axis 0.8 to 1.2 and eccentricity up
/// to 0.5. All orbits turn anticlockwise.
pub(crate) fn random_state(rng: &mut Rng) -> [f64; 4] {
    let axis: f64 = rng.random_range(0.8..1.2);
    let eccentricity: f64 = rng.random_range(0.0..0.5);
    let mean_anomaly = rng.random_range(0.0..TAU);
    let (sin_turn, cos_turn) = sincos(rng.random_range(0.0..TAU));

    // Newton's method on Kepler's equation; six steps reach rounding at this eccentricity.
    let mut anomaly = mean_anomaly;
    for _ in 0..6 {
        let (sin, cos) = sincos(anomaly);
        anomaly -= (anomaly - eccentricity * sin - mean_anomaly) / (1.0 - eccentricity * cos);
    }
    let (sin, cos) = sincos(anomaly);
    let flattening = (1.0 - eccentricity * eccentricity).sqrt();
    let speed = 1.0 / (axis.sqrt() * (1.0 - eccentricity * cos));
    let turned = |x: f64, y: f64| (cos_turn * x - sin_turn * y, sin_turn * x + cos_turn * y);
    let (p1, p2) = turned(-speed * sin, speed * flattening * cos);
    let (q1, q2) = turned(axis * (cos - eccentricity), axis * flattening * sin);
    [p1, p2, q1, q2]
}
