use crate::models::ModelSet;
use serde::Serialize;
use shnn::figures::{Comparison, Role, Sampler, Series};
use shnn::plot::scientific;
use std::rc::Rc;

/// One line of a legend.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify), tsify(missing_as_null))]
pub struct Entry {
    /// What it shows, which decides its colour and dashes.
    pub role: Role,
    /// Such as `midpoint`.
    pub name: String,
    /// Such as `corrected to order 4`. May be empty.
    pub detail: String,
    /// Both in one line.
    pub label: String,
    /// Its ε_H, as `shnn eval` gives it.
    pub eps_h: Option<f64>,
    /// Whether its ε_H is still being measured.
    pub is_pending: bool,
    /// Whether its order takes terms that have begun to grow.
    pub has_diverged: bool,
}

impl Entry {
    pub(super) fn plain(series: &Series) -> Self {
        let Series { role, name, detail } = series.clone();
        Self {
            role,
            name,
            detail,
            label: series.label(),
            eps_h: None,
            is_pending: false,
            has_diverged: false,
        }
    }
}

/// An entry for each member, with its error.
pub(super) fn of_members(comparison: &Comparison, models: &ModelSet) -> Vec<Entry> {
    let diverged: Vec<_> = super::notes::diverged(comparison, models).map(|(series, _)| series).collect();
    let entry = |member: &Rc<Sampler>| {
        let (series, eps_h) = (&member.series, models.energy_error(&member.series));
        let has_error = models.main().truth().is_some() && series.role != Role::Truth && member.has_energy();
        let (is_pending, has_diverged) = (has_error && eps_h.is_none(), diverged.contains(series));
        Entry { eps_h, is_pending, has_diverged, ..Entry::plain(series) }
    };
    comparison.members.iter().map(entry).collect()
}

/// An entry for each model, whatever its orders.
pub(super) fn of_runs(comparison: &Comparison) -> Vec<Entry> {
    comparison.runs().iter().map(|(series, _)| Entry::plain(series)).collect()
}

/// What the legend of an exported figure says after each label.
pub(super) fn remarks(legend: &[Entry]) -> Vec<(String, String)> {
    let remark = |entry: &Entry| Some((entry.label.clone(), format!("ε_H = {}", scientific(entry.eps_h?))));
    legend.iter().filter_map(remark).collect()
}
