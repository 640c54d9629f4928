//! The weak form: Lagrange's equations times a bump ψ(t), integrated by parts so that no acceleration is
//! needed.
//!
//! `∫ (ψ′·Mv + ψ·(∂L/∂q + drive + friction)) dt = 0`

use super::data::Data;
use crate::linear::{Average, Design, Fit, Freedom};
use crate::model::equations::{Equations, Pattern};
use crate::small::add_scaled;
use crate::{Mechanics, Rates, work};

/// ψ is `(1 − x²)` to this power: flat enough at its ends for a sum over the nodes to be the integral.
const POWER: i32 = 8;
/// A model that takes more multiplications than this for each bump is given fewer bumps.
const USUAL_WORK: usize = 100_000;
/// So many bumps in a row share the work on their nodes.
const RUN: usize = 16;
/// In a short recording the bumps stand closer, so that there are about this many.
const FEW_BUMPS: usize = 400;
/// The most numbers in the averages of one fit: 100 MB.
const MOST_VALUES: usize = 12_000_000;

/// A bump of area 1, and its slope, at each node from `−half` to `half`.
pub(super) struct Bump {
    pub(super) half: usize,
    pub(super) weights: Vec<[f64; 2]>,
}

impl Bump {
    pub(super) fn new(half: usize, step: f64) -> Self {
        // The nodes just beyond are its zeros.
        let width = half as f64 + 1.0;
        let at = |node: usize| {
            let x = (node as f64 - half as f64) / width;
            let lower = (1.0 - x * x).powi(POWER - 1);
            [lower * (1.0 - x * x), -2.0 * f64::from(POWER) * x * lower / (width * step)]
        };
        let weights: Vec<_> = (0..=2 * half).map(at).collect();
        let area: f64 = weights.iter().map(|[value, _]| value).sum();
        Self { half, weights: weights.iter().map(|pair| pair.map(|weight| weight / area)).collect() }
    }

    /// The nodes from one bump to the next: a little over its standard deviation.
    pub(super) fn stride(&self) -> usize {
        (self.half / 3).max(1)
    }
}

/// How wide the bumps are.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Widths {
    /// Less than a period. These see how the force changes within a swing, which tells the laws of friction
    /// apart, but need dense and clean rows.
    Narrow,
    /// More than a period, which averages noise away.
    Wide,
}

/// Bumps that follow each other in one piece.
#[derive(Clone)]
struct Run {
    piece: usize,
    /// The index of their width.
    width: usize,
    /// The node at which each begins, and its fold.
    bumps: Vec<(usize, usize)>,
}

/// The bumps that a recording is averaged with.
pub(super) struct Weak<'a> {
    data: &'a Data,
    bumps: Vec<Bump>,
    runs: Vec<Run>,
}

impl<'a> Weak<'a> {
    pub(super) fn new(data: &'a Data, widths: Widths) -> Self {
        // Each reach is either way, in fast periods. A wide bump would leave little of a short stretch.
        let room = data.usual_length() / data.periods.fast;
        let reaches: &[f64] = match widths {
            Widths::Narrow => &[0.18, 0.4],
            Widths::Wide => &[(room / 10.0).clamp(0.4, 0.7)],
        };
        let bump = |reach: &f64| {
            Bump::new(((reach.min(room / 4.0) * data.periods.fast / data.step) as usize).max(2), data.step)
        };
        let bumps: Vec<_> = reaches.iter().map(bump).collect();
        let mut runs = Vec::new();
        for (width, bump) in bumps.iter().enumerate() {
            let stride = bump.stride().min(data.fitted_samples().div_ceil(FEW_BUMPS)).max(1);
            for fitted in &data.split.fitted {
                let (piece, nodes) = (fitted.span.piece, &data.pieces[fitted.span.piece].nodes);
                let range = nodes.rows_between(fitted.span.start, fitted.span.end);
                let firsts = (range.start..range.end.saturating_sub(2 * bump.half)).step_by(stride);
                let bumps: Vec<_> = firsts
                    .map(|first| (first, data.split.fold(fitted, nodes.times[first + bump.half])))
                    .collect();
                runs.extend(bumps.chunks(RUN).map(|bumps| Run { piece, width, bumps: bumps.to_vec() }));
            }
        }
        Self { data, bumps, runs }
    }

    /// The same with the bumps of one trial alone.
    pub(super) fn of_track(mut self, track: usize) -> Self {
        self.runs.retain(|run| self.data.pieces[run.piece].track == track);
        self
    }

    /// Runs with about `most` bumps or fewer, as many of one width as of the other.
    fn thinned(&self, most: usize) -> Vec<Run> {
        let widths: Vec<_> = self.runs.chunk_by(|a, b| a.width == b.width).collect();
        let thin = |runs: &&[Run]| {
            let share =
                most as f64 / (widths.len() * runs.iter().map(|run| run.bumps.len()).sum::<usize>()) as f64;
            work::thinned(runs, (share.min(1.0) * runs.len() as f64).ceil() as usize)
        };
        widths.iter().flat_map(thin).collect()
    }

    fn averages(&self, model: &Mechanics, pattern: &Pattern, run: &Run) -> Vec<Average> {
        let (piece, dof, bump) = (&self.data.pieces[run.piece], model.dof(), &self.bumps[run.width]);
        let momenta = if let Rates::Momenta(momenta) = &piece.nodes.rates { Some(momenta) } else { None };
        let (size, of_momenta) = (pattern.entries.len() + model.basis.functions.len(), pattern.of_momenta);
        let zeros = |&(_, fold): &(usize, usize)| Average {
            fold,
            width: run.width,
            values: vec![0.0; size],
            momenta: vec![0.0; momenta.map_or(0, |_| 2 * dof)],
        };
        let mut averages: Vec<_> = run.bumps.iter().map(zeros).collect();
        let (mut equations, mut values) = (Equations::new(model), Vec::new());
        for node in run.bumps[0].0..run.bumps[run.bumps.len() - 1].0 + bump.weights.len() {
            equations.basis.move_to(piece.nodes.positions.row(node));
            let inputs = piece.nodes.drive.as_ref().map_or(&[][..], |drive| drive.row(node));
            values.clear();
            equations.derivatives(piece.velocities.row(node), inputs, &mut values);
            values.extend_from_slice(&equations.basis.values);
            for (average, (first, _)) in averages.iter_mut().zip(&run.bumps) {
                let Some(&[value, slope]) = bump.weights.get(node.wrapping_sub(*first)) else { continue };
                add_scaled(
                    &mut average.values[..of_momenta],
                    if momenta.is_some() { value } else { slope },
                    &values,
                );
                add_scaled(&mut average.values[of_momenta..], value, &values[of_momenta..]);
                if let Some(momenta) = momenta {
                    add_scaled(&mut average.momenta[..dof], slope, momenta.row(node));
                    add_scaled(&mut average.momenta[dof..], value, momenta.row(node));
                }
            }
        }
        averages
    }

    /// Fits the terms of `start` with about `most` bumps, or as many as time and memory allow.
    pub(super) async fn fit(&self, start: &Mechanics, freedom: Freedom, most: usize) -> Option<Fit> {
        let pattern = Equations::new(start).pattern();
        let (count, dof) = (start.weight_count(), start.dof());
        let most = most.min((most * USUAL_WORK / dof / count / count).max(6 * count / dof));
        let runs =
            self.thinned(most.min(MOST_VALUES / (pattern.entries.len() + start.basis.functions.len())));
        let mut averages = Vec::new();
        let work = |runs: &[Run]| -> Vec<_> {
            runs.iter().flat_map(|run| self.averages(start, &pattern, run)).collect()
        };
        let each = (8000 / pattern.entries.len()).clamp(1, 32);
        work::for_each(runs.chunks(each), work, |more| averages.extend(more)).await;
        Design { pattern: &pattern, averages }.fit(start, freedom).await
    }
}
