//! What a reader should know about a figure.

use crate::{models::ModelSet, sweep::Sweep};
use serde::Serialize;
use shnn::figures::{Comparison, Composition, Series, Stop, Trajectory};
use shnn::plot::Shape;
use shnn::{Error, Order};

/// What a note is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
pub enum NoteKind {
    /// The order takes terms that have begun to grow.
    Diverged,
    /// No model on show has a correction.
    NoSuchOrder,
    /// The start was refused, and the usual one is used.
    BadStart,
    /// An orbit ends where it leaves the data.
    LeftData,
    /// Part of the figure is grey.
    NoData,
    /// Something is left out, because it could not be followed or verified.
    TooRough,
    /// A large model is shown without its correction for now.
    Uncorrected,
    /// The figure is of other models than those on show.
    OtherModels,
}

/// A remark on a figure.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify), tsify(missing_as_null))]
pub struct Note {
    /// What it is about.
    pub kind: NoteKind,
    /// The attribute that it concerns.
    pub setting: Option<&'static str>,
    /// The remark, without a capital or a full stop.
    pub text: String,
}

fn note(kind: NoteKind, text: impl ToString) -> Note {
    let setting = match kind {
        NoteKind::Diverged | NoteKind::NoSuchOrder => Some("order"),
        NoteKind::BadStart => Some("start"),
        _ => None,
    };
    Note { kind, setting, text: text.to_string() }
}

/// One note that lists `items` after `opening`, if there are any.
fn listing(kind: NoteKind, opening: &str, items: impl Iterator<Item = String>) -> Option<Note> {
    let items: Vec<_> = items.collect();
    (!items.is_empty()).then(|| note(kind, format!("{opening}: {}", items.join("; "))))
}

pub(super) fn bad_start(error: &Error) -> Note {
    note(NoteKind::BadStart, error)
}

pub(super) fn uncorrected() -> Note {
    note(NoteKind::Uncorrected, "this is the modified Hamiltonian, while its correction is worked out")
}

/// Each series whose terms have begun to grow, with the order that its model would choose.
pub(super) fn diverged<'a>(
    comparison: &'a Comparison,
    models: &ModelSet,
) -> impl Iterator<Item = (Series, usize)> + use<'a> {
    let judged = if models.has_chosen_orders() { &comparison.models[..] } else { &[] };
    judged.iter().filter_map(|&(learned, order)| {
        let choice = learned.order_choice();
        choice.has_growing_terms(order).then(|| (Series::of(learned.model(), order), choice.order))
    })
}

pub(super) fn of_order(comparison: &Comparison, models: &ModelSet, asked: Order) -> Vec<Note> {
    let refusal = match asked {
        Order::Number(order) if models.distinct_orders().is_empty() => {
            models.main().correction().check(order).err()
        }
        _ => None,
    };
    let warning = |(series, better): (Series, usize)| {
        let cause = format!("the series of {} has diverged: its terms have begun to grow", series.name);
        note(NoteKind::Diverged, format!("{cause}. Order {better} is likely better"))
    };
    let refusal = refusal.map(|error| note(NoteKind::NoSuchOrder, error));
    refusal.into_iter().chain(diverged(comparison, models).map(warning)).collect()
}

pub(super) fn of_figures(parts: &Composition) -> Vec<Note> {
    let ends = |stop: Stop| {
        let end = |each: &Trajectory| format!("{} at t = {:.1}", each.series.label(), each.orbit.end_time());
        parts.trajectories.iter().filter(move |each| each.stop == Some(stop)).map(end)
    };
    let mut marks = parts.figures.iter().flat_map(|figure| &figure.marks);
    let has_veil = marks.any(|mark| matches!(mark.shape, Shape::Veil(_)));
    let gaps = "level sets are left out where they are too rough to draw to a pixel";
    let notes = [
        listing(NoteKind::LeftData, "orbits stop where they leave the data", ends(Stop::LeftData)),
        listing(
            NoteKind::TooRough,
            "orbits stop where their field is too rough to follow",
            ends(Stop::TooRough),
        ),
        listing(NoteKind::TooRough, gaps, parts.too_rough.iter().map(Series::label)),
        has_veil.then(|| {
            note(NoteKind::NoData, "grey marks where this plane had no data, so the model says nothing there")
        }),
    ];
    notes.into_iter().flatten().collect()
}

pub(super) fn of_sweep(sweep: &Sweep, models: &ModelSet) -> Vec<Note> {
    let failed = sweep.failed_steps().into_iter().map(|h| format!("h = {h}"));
    let others = "the networks of this figure are fitted by the direct solver, so their errors are not those of the model on show";
    let notes = [
        listing(NoteKind::TooRough, "points are left out where no model could be fitted", failed),
        (!Sweep::holds(models)).then(|| note(NoteKind::OtherModels, others)),
    ];
    notes.into_iter().flatten().collect()
}
