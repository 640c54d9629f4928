//! What a recording has that a mechanical model cannot, or that limits any forecast.

use super::data::{Data, HORIZON};
use super::disturbances::{Unexplained, unexplained};
use super::search::{Choice, freedom};
use super::weak::{Weak, Widths};
use super::{Role, remainder};
use crate::flow::Flow;
use crate::{Forecaster, Options, work};
use serde::{Deserialize, Serialize};
use shnn_dynamics::statistics::quantile;

/// An error of acceleration below this share is too small to ask why.
pub(super) const NOTABLE: f64 = 0.02;
/// A trial is another system if a model of its own leaves so many times less.
const OWN_MODEL: f64 = 5.0;
/// So many jolts are impacts. One or two may be a knock on the table.
const IMPACTS: usize = 3;
/// An error that grows by this factor over the second of two horizons grows exponentially. In regular motion
/// it about doubles.
const CHAOTIC: f64 = 12.0;

/// Something that a user should know of a recording.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Finding {
    /// The trials follow different laws.
    TrialsDiffer,
    /// A force of this period acts, and is in no column.
    UnmeasuredDrive {
        /// Its period. Without friction, the system's own period would explain the motion as well.
        period: f64,
    },
    /// The motion feeds itself, as on its way to a limit cycle.
    GainsEnergy,
    /// The motion loses energy, and friction was ruled out.
    LosesEnergy,
    /// The velocity jumps again and again.
    Impacts {
        /// How many jumps were left out. A steep wall in the potential may have taken up others.
        count: usize,
    },
    /// The motion is chaotic.
    Chaotic {
        /// The time in which a small error doubles.
        doubling_time: f64,
    },
}

/// Whether the trial that the common model fits worst is fitted much better by itself.
async fn trials_differ(data: &Data, choice: &Choice) -> bool {
    let track_of = |span: usize| data.pieces[data.spans[span].piece].track;
    if track_of(0) == track_of(data.spans.len() - 1) {
        return false;
    }
    let usual = |errors: &Unexplained| quantile(errors.sizes(), 0.5);
    let common = unexplained(data, &choice.closest.model, 0.5).await;
    let judged = common.iter().map(usual).enumerate().filter(|(span, _)| common[*span].times.len() >= 20);
    let Some((worst, error)) =
        judged.max_by(|a, b| a.1.total_cmp(&b.1)).filter(|(_, error)| *error > NOTABLE)
    else {
        return false;
    };
    let (form, alone) = (&choice.best.form, Weak::new(data, Widths::Wide).of_track(track_of(worst)));
    let Some(blank) = choice.setting.model(form, usize::MAX) else { return false };
    let Some(own) = alone.fit(&blank, freedom(data, form), 1000).await else { return false };
    OWN_MODEL * usual(&unexplained(data, &own.model, 0.5).await[worst]) < error
}

/// Why the model of `choice` misses the data, if that can be told.
pub(super) async fn cause(data: &Data, options: &Options, choice: &Choice) -> Option<Finding> {
    if trials_differ(data, choice).await {
        return Some(Finding::TrialsDiffer);
    }
    remainder::explain(data, &choice.best.model, options.friction).await
}

pub(super) fn impacts(data: &Data) -> Option<Finding> {
    let count = data.left_out.iter().filter(|stretch| stretch.role == Role::Jolt).count();
    (count >= IMPACTS).then_some(Finding::Impacts { count })
}

/// Follows neighbouring orbits from moments all over the data. A third of them must part exponentially.
pub(super) async fn chaos(data: &Data, choice: &Choice) -> Option<Finding> {
    let (model, horizon) = (&choice.best.model, 1.5 * HORIZON * data.periods.usual);
    let step = data.periods.fast / 24.0;
    let growth = |&(piece, node): &(usize, usize)| {
        let (piece, dof) = (&data.pieces[piece], data.dof());
        let (mut flow, q) = (Flow::new(model, piece.samples().signal()), piece.nodes.positions.row(node));
        let (state, sizes) = (
            flow.equations.state(piece.velocities.row(node), q),
            Forecaster::new(model, choice.timing).sizes(q),
        );
        flow.start(piece.nodes.times[node], &state, Some(&sizes));
        let [early, late] = [(); 2].map(|()| {
            let mut most = 0.0_f64;
            flow.advance(flow.time + horizon, step, |flow, _| {
                for index in dof..2 * dof {
                    most = flow
                        .state_by_start(index)
                        .zip(&sizes)
                        .fold(most, |most, (slope, size)| most.max(slope.abs() * size / sizes[index]));
                }
            });
            most
        });
        // Neighbours that parted within the first horizon have no room to grow in the second.
        (late / early).max(early / 1e3)
    };
    // One coordinate without a drive cannot be chaotic, and many would cost more than the fit.
    if data.dof() + model.forces.inputs() == 1 || data.dof() > crate::form::FEW {
        return None;
    }
    let growth = quantile(work::map(&data.nodes(9), growth).await, 0.7);
    (growth > CHAOTIC).then(|| Finding::Chaotic { doubling_time: horizon / libm::log2(growth) })
}
