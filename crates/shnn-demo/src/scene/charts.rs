//! Panels against time.

use crate::Panel;
use crate::panel::{Motion, Track};
use shnn::Hamiltonian;
use shnn::dynamics::{Orbit, coordinate_names};
use shnn::figures::{Series, Slice, Spread, against_time};
use shnn::plot::{Figure, Role};

type Curve = (Series, Vec<Spread>);

fn curve((series, orbit): &(Series, Orbit), values: impl Iterator<Item = f64>) -> Curve {
    (series.clone(), orbit.times.iter().zip(values).map(|(&x, y)| Spread { x, y, band: None }).collect())
}

/// `figures` over the whole `duration`, with a dot moving along each of the first one's `curves`.
fn with_dots(mut figures: Vec<Figure>, curves: &[Curve], duration: f64) -> Panel {
    figures.iter_mut().for_each(|figure| figure.x.range = [0.0, duration]);
    let track =
        |(series, values): &Curve| Track::new(series, values.iter().map(|value| vec![[value.x, value.y]]));
    Panel { motion: Motion::Dots(curves.iter().map(track).collect()), ..Panel::still(figures) }
}

pub(super) fn energy(
    judge: &dyn Hamiltonian,
    is_true: bool,
    orbits: &[(Series, Orbit)],
    duration: f64,
) -> Panel {
    let change = |named: &(Series, Orbit)| {
        let energies = judge.evaluate(&named.1.states).energies;
        curve(named, energies.iter().map(|energy| energy - energies[0]))
    };
    let curves: Vec<_> = orbits.iter().map(change).collect();
    let quantity = if is_true { "change of the true H" } else { "change of the learned H" };
    with_dots(vec![against_time("Energy along each orbit", quantity, false, &curves)], &curves, duration)
}

/// The position of the plane, over each orbit's distance from the true one where that is known.
pub(super) fn coordinate(slice: &Slice, orbits: &[(Series, Orbit)], duration: f64) -> Panel {
    let name = format!("position {}", coordinate_names(slice.region.dim())[slice.axes[0]]);
    let positions: Vec<_> =
        orbits.iter().map(|named| curve(named, named.1.states.column(slice.axes[0]))).collect();
    let mut figures = vec![against_time("Position against time", &name, false, &positions)];
    if let [(Series { role: Role::Truth, .. }, truth), learned @ ..] = orbits {
        // An orbit that was cut short ends between two rows.
        let rows = |orbit: &Orbit| orbit.times.len() - usize::from(orbit.left_region);
        let distance =
            |(a, b): (&[f64], &[f64])| a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt();
        let error = |named: &(Series, Orbit)| {
            curve(
                named,
                named
                    .1
                    .states
                    .rows()
                    .zip(truth.states.rows())
                    .take(rows(&named.1).min(rows(truth)))
                    .map(distance),
            )
        };
        let errors: Vec<_> = learned.iter().map(error).collect();
        figures[0].title = "Position, and the distance from the true orbit, against time".into();
        figures.push(against_time("", "distance", true, &errors));
    }
    with_dots(figures, &positions, duration)
}
