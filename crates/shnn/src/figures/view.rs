//! The figures of one model, from start to finish.

use super::{
    Series, Slice, Spread, against_time, error_map, level_sets, loss, phase_portrait, trajectories,
    unexplained,
};
use crate::{Error, Hamiltonian, Learned, Order, States, output_times};
use shnn_dynamics::{Orbit, coordinate_names};
use shnn_plot::Sheet;
use std::sync::Arc;

const GRID_SIZE: usize = 60;
const ARROWS: usize = 18;
/// Finer than any line is drawn.
const TOLERANCE: f64 = 1e-6;
/// An orbit lasts this many training steps, unless the user says otherwise.
const STEPS: f64 = 50.0;

/// A figure of one model.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
    strum::VariantNames,
)]
#[strum(serialize_all = "kebab-case")]
pub enum View {
    /// The learned field, with orbits.
    #[default]
    PhasePortrait,
    /// The learned level sets over the true ones.
    LevelSets,
    /// True, raw and corrected orbits.
    Trajectories,
    /// The learned less the true H.
    ErrorMap,
    /// The losses against the epoch.
    Loss,
    /// H along the orbits.
    Energy,
    /// What the model does not explain of measured data.
    Misfit,
}

/// The choices that a view leaves open.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ViewOptions {
    /// The order of correction.
    pub order: Order,
    /// The names of the coordinates across and up.
    pub axes: Option<Vec<String>>,
    /// A state in the plane that is shown.
    pub through: Option<Vec<f64>>,
    /// Where orbits start.
    pub start: Option<Vec<f64>>,
    /// How long they last.
    pub duration: Option<f64>,
}

/// Draws up one figure of `learned`.
pub fn view(learned: &Learned, view: View, options: &ViewOptions) -> Result<Sheet, Error> {
    let (slice, scheme) = (slice(learned, options)?, learned.model().scheme);
    let hamiltonians = hamiltonians(learned, options.order)?;
    let (chosen, corrected) = &hamiltonians[hamiltonians.len() - 1];
    Ok(Sheet::from(match view {
        View::Misfit => {
            return Ok(Sheet {
                figures: unexplained(&slice, chosen, &learned.misfit(options.order)?),
                columns: 2,
            });
        }
        View::PhasePortrait => {
            let states = slice.arrow_states(ARROWS);
            let arrows = slice.arrows(&states, &corrected.evaluate(&states).fields);
            phase_portrait(&slice, "learned field", arrows, &orbits(learned, &hamiltonians, options)?)
        }
        View::Trajectories => trajectories(&slice, &orbits(learned, &hamiltonians, options)?),
        View::LevelSets => {
            let grid =
                |(series, hamiltonian): &Named| (series.clone(), slice.energies(&**hamiltonian, GRID_SIZE));
            level_sets(&slice, &hamiltonians.iter().map(grid).collect::<Vec<_>>())
        }
        View::ErrorMap => {
            let truth = learned.truth().ok_or(Error::NoTruth)?;
            error_map(
                &slice,
                chosen,
                &slice.energies(&**corrected, GRID_SIZE),
                &slice.energies(&**truth, GRID_SIZE),
            )
        }
        View::Loss => {
            let training = learned.model().details.training.as_ref().ok_or(Error::NoHistory)?;
            loss(&[(Series::learned(scheme, 1), &training.history)])
        }
        View::Energy => {
            let (name, judge) = learned.truth().map_or(("corrected", corrected), |truth| ("true", truth));
            let change = |(series, orbit): (Series, Orbit)| {
                let energies = judge.evaluate(&orbit.states).energies;
                (
                    series,
                    orbit
                        .times
                        .iter()
                        .zip(&energies)
                        .map(|(&x, energy)| Spread { x, y: energy - energies[0], band: None })
                        .collect(),
                )
            };
            let curves: Vec<_> = orbits(learned, &hamiltonians, options)?.into_iter().map(change).collect();
            against_time("Energy along each orbit", &format!("change of the {name} H"), false, &curves)
        }
    }))
}

type Named = (Series, Arc<dyn Hamiltonian>);

/// The true Hamiltonian if it is known, the raw one, and the corrected one if that differs.
fn hamiltonians(learned: &Learned, order: Order) -> Result<Vec<Named>, Error> {
    let mut all: Vec<Named> =
        learned.truth().map(|truth| (Series::truth(), truth.clone())).into_iter().collect();
    for order in [Order::Raw, order] {
        all.push((
            Series::learned(learned.model().scheme, learned.order(order)?),
            Arc::new(learned.hamiltonian(order)?),
        ));
    }
    all.dedup_by(|later, earlier| later.0 == earlier.0);
    Ok(all)
}

fn slice(learned: &Learned, options: &ViewOptions) -> Result<Slice, Error> {
    let (mut slice, names) = (Slice::new(learned.region()), coordinate_names(learned.dim()));
    if let Some(axes) = &options.axes {
        let found: Vec<_> =
            axes.iter().map(|axis| names.iter().position(|name| name.eq_ignore_ascii_case(axis))).collect();
        slice.axes = match found[..] {
            [Some(x), Some(y)] if x != y => [x, y],
            _ => {
                return Err(Error::setting(
                    "the pair of axes",
                    axes.join(","),
                    format!("two of {}", names.join(", ")),
                ));
            }
        };
    }
    if let Some(through) = &options.through {
        learned.check_start(through)?;
        slice.through.clone_from(through);
    }
    Ok(slice)
}

fn orbits(
    learned: &Learned,
    hamiltonians: &[Named],
    options: &ViewOptions,
) -> Result<Vec<(Series, Orbit)>, Error> {
    let duration = options.duration.unwrap_or(STEPS * learned.usual_step());
    if duration <= 0.0 {
        return Err(Error::setting("the duration", duration, "positive"));
    }
    let times =
        output_times(duration, (0.1 * learned.usual_step()).clamp(duration / 20_000.0, duration / 200.0))?;
    let start = match &options.start {
        Some(start) => learned.check_start(start).map(|()| start.clone())?,
        None => learned.typical_start(duration)?,
    };
    let follow = |(series, hamiltonian): &Named| {
        let mut orbits =
            learned.integrator(&**hamiltonian, TOLERANCE).orbits(&States::single(&start), &times)?;
        Ok((series.clone(), orbits.swap_remove(0)))
    };
    hamiltonians.iter().map(follow).collect()
}
