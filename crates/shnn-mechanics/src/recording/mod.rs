//! From a recording to a model.

mod data;
mod disturbances;
mod findings;
mod periods;
mod remainder;
mod rest;
mod scoring;
mod search;
mod shooting;
mod smooth;
mod split;
mod weak;

pub use findings::Finding;

use crate::{FitError, Form, Mechanics, Options, Rung, Timing, Track};
use data::Data;
use search::Search;
use serde::{Deserialize, Serialize};

/// What some time of a recording was used for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// The model was fitted to it.
    Fitted,
    /// It was kept for a test: it fitted no weight and chose no form. Like all rows, it counts towards the
    /// first estimates of the period, the noise and the range, and is searched for pushes.
    HeldOut,
    /// It was left out, because something else moved the system at the start or at the end of a trial.
    Hand,
    /// It was left out, because nothing moved.
    Rest,
    /// It was left out, because something pushed the system, or the clock jumped, in the midst of a trial.
    Jolt,
}

/// Some time of one trial.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Stretch {
    /// The index of the trial.
    pub track: usize,
    /// When it begins.
    pub start: f64,
    /// When it ends.
    pub end: f64,
    /// What it was used for.
    pub role: Role,
}

/// What was learned from a recording.
#[derive(Debug, Clone, PartialEq)]
pub struct RecordingFit {
    /// The model. Without measured momenta, its `M₁₁` averages 1 over the data.
    pub model: Mechanics,
    /// Its terms.
    pub form: Form,
    /// The times that suit forecasts with it.
    pub timing: Timing,
    /// What each time was used for, in order.
    pub stretches: Vec<Stretch>,
    /// The forms that were tried, in order.
    pub ladder: Vec<Rung>,
    /// How far the rows scatter about a smooth curve, in each position.
    pub noise: Vec<f64>,
    /// What the recording has that the model cannot.
    pub findings: Vec<Finding>,
}

impl RecordingFit {
    /// The stretches with this role.
    pub fn stretches_of(&self, role: Role) -> Vec<Stretch> {
        self.stretches.iter().filter(|stretch| stretch.role == role).copied().collect()
    }
}

/// Fits a mechanical model to the trials of one system. `on_best` is given each model that is the best so far.
pub async fn fit_recording(
    tracks: &[Track],
    options: &Options,
    on_best: &mut (dyn FnMut(&Mechanics, Timing) + Send + Sync),
) -> Result<RecordingFit, FitError> {
    let mut data = Data::new(tracks, options).await?;
    let mut choice = Search::new(&data, options, on_best).climb().await?;
    let mut cause = findings::cause(&data, options, &choice).await;
    for is_first in [true, false] {
        let mut pushes = disturbances::find(&data, &choice.closest.model).await;
        // A model that a hand has bent, or that lacks a steady force, sees jolts where there are none.
        let has_hand = is_first && pushes.iter().any(|(_, role)| *role == Role::Hand);
        if has_hand || matches!(cause, Some(Finding::UnmeasuredDrive { .. } | Finding::TrialsDiffer)) {
            pushes.retain(|(_, role)| *role == Role::Hand);
        }
        if !pushes.is_empty() {
            data.leave_out(&pushes);
            choice = Search::new(&data, options, on_best).climb().await?;
            if cause.is_none() {
                cause = findings::cause(&data, options, &choice).await;
            }
        }
        if !has_hand {
            break;
        }
    }
    let choice = Search::new(&data, options, on_best).polish(choice).await;
    let findings = [findings::impacts(&data).or(cause), findings::chaos(&data, &choice).await];
    let findings = findings.into_iter().flatten().collect();

    let mut stretches = data.left_out.clone();
    stretches.extend(data.split.fitted.iter().map(|fitted| data.stretch(fitted.span, Role::Fitted)));
    stretches.extend(data.split.held_out.iter().map(|&span| data.stretch(span, Role::HeldOut)));
    stretches.sort_unstable_by(|a, b| a.track.cmp(&b.track).then(a.start.total_cmp(&b.start)));
    let (model, form) = (choice.best.model, choice.best.form);
    Ok(RecordingFit {
        model,
        form,
        timing: choice.timing,
        stretches,
        ladder: choice.rungs,
        findings,
        noise: data.noise,
    })
}
