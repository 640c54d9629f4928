//! Times at which something else pushed: the hand that starts a motion or catches it, and jolts between.

use super::Role;
use super::data::Data;
use super::split::Span;
use super::weak::Bump;
use crate::model::equations::Equations;
use crate::polynomial::rows_near;
use crate::small::add_scaled;
use crate::{Mechanics, work};
use shnn_dynamics::States;
use shnn_dynamics::statistics::{mean, quantile};

/// A push is this share of the usual acceleration, and this many times what the model usually leaves.
const PUSH: (f64, f64) = (0.15, 7.0);
/// The reaches of the bumps that look for pushes, in fast periods. The short one tells when a hand let go,
/// and the long one finds a gentle hand in noise.
const REACHES: [f64; 2] = [0.2, 0.5];
/// Pushes within this many periods of each other, or of an end, belong together.
const TOGETHER: f64 = 0.75;
/// A system that has moved by less than this share of its range still waits for the hand.
const WAITING: f64 = 0.02;
/// If more than this share of a trial is pushed, it is the model that fails.
const MOST_PUSHED: f64 = 0.6;

/// The acceleration that a model leaves unexplained, at each bump of a span.
pub(super) struct Unexplained {
    /// The node at the middle of each bump.
    pub(super) nodes: Vec<usize>,
    pub(super) times: Vec<f64>,
    /// As shares of each coordinate's acceleration: its usual one, or that about this time if it is greater.
    pub(super) errors: States,
    /// How many times the usual acceleration each error is a share of.
    pub(super) scales: States,
}

/// The measured acceleration and the model's error in it, averaged with `bump`, at each of `centres`.
fn accelerations(data: &Data, model: &Mechanics, bump: &Bump, piece: usize, centres: &[usize]) -> States {
    let (piece, dof, mut equations) = (&data.pieces[piece], data.dof(), Equations::new(model));
    let first = centres[0] - bump.half;
    // For each node: p, ṗ as the model has it, and v.
    let (mut nodes, mut field) = (States::zeros(3 * dof, 0), vec![0.0; 2 * dof]);
    for node in first..=centres[centres.len() - 1] + bump.half {
        let state = equations.state(piece.velocities.row(node), piece.nodes.positions.row(node));
        equations.field(&state, piece.nodes.drive.as_ref().map_or(&[], |drive| drive.row(node)), &mut field);
        nodes.push(&[&state[..dof], &field].concat());
    }
    let mut found = States::zeros(2 * dof, centres.len());
    for (found, &centre) in found.rows_mut().zip(centres) {
        let (measured, error) = found.split_at_mut(dof);
        for (node, &[value, slope]) in nodes.rows().skip(centre - bump.half - first).zip(&bump.weights) {
            add_scaled(measured, -slope, &node[2 * dof..]);
            add_scaled(error, -slope, node);
            add_scaled(error, -value, &node[dof..]);
        }
        equations.move_to(piece.nodes.positions.row(centre));
        equations.factor.solve(error);
    }
    found
}

/// For each span, with bumps that reach so many fast periods.
pub(super) async fn unexplained(data: &Data, model: &Mechanics, reach: f64) -> Vec<Unexplained> {
    let bump = Bump::new(((reach * data.periods.fast / data.step) as usize).max(4), data.step);
    let (dof, mut all) = (data.dof(), Vec::new());
    for span in &data.spans {
        let nodes = &data.pieces[span.piece].nodes;
        // A polynomial is least sure between its outermost rows.
        let (first, last) =
            (nodes.times[0] + data.row_step, nodes.times[nodes.times.len() - 1] - data.row_step);
        let range = nodes.rows_between(span.start.max(first), span.end.min(last));
        let centres: Vec<_> =
            (range.start + bump.half..range.end.saturating_sub(bump.half)).step_by(bump.stride()).collect();
        let mut found = States::zeros(2 * dof, 0);
        let part = |centres: &[usize]| accelerations(data, model, &bump, span.piece, centres);
        work::for_each(centres.chunks(256), part, |more| found.push(more.values())).await;
        all.push(((centres.iter().map(|&centre| nodes.times[centre]).collect(), centres), found));
    }
    let size =
        |index| mean(all.iter().flat_map(|(_, found)| found.column(index)).map(|value| value * value)).sqrt();
    let sizes: Vec<_> = (0..dof).map(size).collect();
    let shares = |((times, nodes), found): ((Vec<f64>, Vec<usize>), States)| {
        let [mut errors, mut scales] = [(); 2].map(|()| States::zeros(dof, times.len()));
        for (row, (errors, scales)) in errors.rows_mut().zip(scales.rows_mut()).enumerate() {
            let near = rows_near(&times, times[row], 0.5 * data.periods.usual, 1);
            for (index, error) in errors.iter_mut().enumerate() {
                let size = mean(near.clone().map(|row| found.row(row)[index].powi(2))).sqrt();
                scales[index] = (size / sizes[index]).max(1.0);
                *error = found.row(row)[dof + index] / size.max(sizes[index]);
            }
        }
        Unexplained { nodes, times, errors, scales }
    };
    all.into_iter().map(shares).collect()
}

impl Unexplained {
    /// The largest error of each bump.
    pub(super) fn sizes(&self) -> impl Iterator<Item = f64> {
        self.errors.rows().map(|errors| errors.iter().fold(0.0, |most, error| error.abs().max(most)))
    }

    /// Whether the errors between two times add up to an impulse. Those of a tracker's glitch cancel.
    fn has_impulse(&self, start: f64, end: f64) -> bool {
        let rows =
            self.times.partition_point(|&time| time < start)..self.times.partition_point(|&time| time <= end);
        let errors = self.errors.slice(rows);
        let sums =
            |index| [errors.column(index).sum::<f64>().abs(), errors.column(index).map(f64::abs).sum()];
        let [net, gross] = (0..errors.dim())
            .map(sums)
            .fold([0.0; 2], |most, next| if next[1] > most[1] { next } else { most });
        net > 0.5 * gross
    }
}

/// The parts of the spans in which `model` cannot explain the motion, in order.
pub(super) async fn find(data: &Data, model: &Mechanics) -> Vec<(Span, Role)> {
    let (short, long) =
        (unexplained(data, model, REACHES[0]).await, unexplained(data, model, REACHES[1]).await);
    let limits = [&short, &long]
        .map(|spans| PUSH.0.max(PUSH.1 * quantile(spans.iter().flat_map(Unexplained::sizes), 0.5)));
    let (near, margin) = (TOGETHER * data.periods.usual, REACHES[0] * data.periods.fast);
    let track_of = |span: &Span| data.pieces[span.piece].track;
    let mut parts = Vec::new();
    for (index, span) in data.spans.iter().enumerate() {
        let mut pushes = Vec::new();
        for (errors, limit) in [&short[index], &long[index]].into_iter().zip(limits) {
            pushes.extend(
                errors
                    .times
                    .iter()
                    .zip(errors.sizes())
                    .filter(|(_, size)| *size > limit)
                    .map(|(time, _)| *time),
            );
        }
        pushes.sort_unstable_by(f64::total_cmp);
        let is_other_trial =
            |other: usize| data.spans.get(other).is_none_or(|other| track_of(other) != track_of(span));
        let (mut start, mut end) = (span.start, span.end);
        let nodes = &data.pieces[span.piece].nodes;
        let is_waiting = |until: f64| {
            let spreads = nodes.positions.slice(nodes.rows_between(span.start, until)).spreads();
            spreads.iter().zip(&model.basis.scale).all(|(spread, scale)| *spread < WAITING * scale)
        };
        let groups = |gap: f64| {
            pushes
                .chunk_by(move |before, after| after - before <= gap)
                .map(|group| (group[0] - margin, group[group.len() - 1] + margin))
        };
        if let Some((_, last)) = groups(near).next().filter(|(first, _)| {
            is_other_trial(index.wrapping_sub(1)) && (first - start < near || is_waiting(*first))
        }) {
            start = last.min(end);
            parts.push((Span { end: start, ..*span }, Role::Hand));
        }
        let caught = groups(near)
            .next_back()
            .filter(|(first, last)| is_other_trial(index + 1) && end - last < near && *first > start);
        end = caught.map_or(end, |(first, _)| first);
        for (first, last) in groups(2.0 * margin) {
            if first >= start && last <= end && short[index].has_impulse(first, last) {
                parts.push((Span { start: first, end: last, ..*span }, Role::Jolt));
            }
        }
        parts.extend(caught.map(|_| (Span { start: end, ..*span }, Role::Hand)));
    }
    let mut lengths = vec![[0.0; 2]; data.spans.last().map_or(0, track_of) + 1];
    data.spans.iter().for_each(|span| lengths[track_of(span)][0] += span.length());
    parts.iter().for_each(|(span, _)| lengths[track_of(span)][1] += span.length());
    parts.retain(|(span, _)| lengths[track_of(span)][1] <= MOST_PUSHED * lengths[track_of(span)][0]);
    parts
}
