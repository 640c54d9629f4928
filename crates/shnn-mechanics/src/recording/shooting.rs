//! Multiple shooting: the model's orbits are compared with the rows themselves, a window at a time.
//!
//! Each window's starting state is an unknown. It is eliminated window by window, by projecting the
//! residuals and their derivatives off what a change of that state could do.

use super::data::Data;
use crate::descent::{Descent, Group, Residuals};
use crate::flow::{Flow, Sensitivity};
use crate::linear::{Fit, Freedom};
use crate::model::equations::Equations;
use crate::small::{add_scaled, square};
use crate::{Forecaster, Mechanics, Timing, work};
use shnn_dynamics::States;
use std::ops::Range;

/// The residuals of a window are correlated, and count as about so many independent ones for each coordinate.
const INDEPENDENT: f64 = 4.0;

/// The fewest measurements for each weight.
const ROWS_PER_WEIGHT: f64 = 10.0;

#[derive(Clone)]
struct Window {
    piece: usize,
    rows: Range<usize>,
    fold: usize,
    /// The velocities, then the positions, at its first row. These change less with the weights than momenta.
    start: Vec<f64>,
}

/// The windows of a recording.
pub(super) struct Shooting<'a> {
    data: &'a Data,
    timing: Timing,
    windows: Vec<Window>,
}

impl<'a> Shooting<'a> {
    /// Windows of about `length` periods, so few that a pass over them takes about `work` multiplications. `None`
    /// if even several times that work would leave too few rows to fix the weights.
    pub(super) async fn new(
        data: &'a Data,
        model: &Mechanics,
        timing: Timing,
        length: f64,
        work: f64,
    ) -> Option<Self> {
        let (dof, count) = (model.dof() as f64, model.weight_count() as f64);
        let steps = (data.row_step.max(data.step) / timing.step).ceil();
        let each = steps * 4.0 * (2.0 * dof + 1.0) * Equations::new(model).pattern().entries.len() as f64
            + dof * count * count / 4.0;
        let most = (work / each).max(ROWS_PER_WEIGHT * count / dof);
        if most * each > 8.0 * work {
            return None;
        }
        let mut windows = Vec::new();
        for fitted in &data.split.fitted {
            let (span, samples) = (fitted.span, data.pieces[fitted.span.piece].samples());
            let rows = samples.rows_between(span.start, span.end);
            // A window has twice as many rows as its state needs, at the least.
            let count =
                ((span.length() / (length * timing.period)).round() as usize).max(1).min(rows.len() / 4);
            let edge = |index: usize| rows.start + (index as u64 * rows.len() as u64 / count as u64) as usize;
            for rows in (0..count).map(|index| edge(index)..edge(index + 1)) {
                let fold = data.split.fold(fitted, samples.times[rows.start + rows.len() / 2]);
                windows.push(Window { piece: span.piece, rows, fold, start: Vec::new() });
            }
        }
        let share = most / windows.iter().map(|window| window.rows.len() as f64).sum::<f64>();
        let windows = work::thinned(&windows, (share.min(1.0) * windows.len() as f64).ceil() as usize);
        let mut shooting = Self { data, timing, windows };
        shooting.fit_starts(model).await;
        Some(shooting)
    }

    async fn fit_starts(&mut self, model: &Mechanics) {
        let started = |window: &Window| {
            let track = self.data.pieces[window.piece].samples();
            let mut flow = Flow::new(model, track.signal());
            let mut start =
                Forecaster::new(model, self.timing).fit_state(&mut flow, track, window.rows.clone())?;
            let velocities = flow.equations.velocities(&start);
            start[..velocities.len()].copy_from_slice(&velocities);
            Some(Window { start, ..window.clone() })
        };
        let part = |windows: &[Window]| -> Vec<_> { windows.iter().filter_map(started).collect() };
        self.windows = work::map(self.windows.chunks(self.part(model)), part).await.concat();
    }

    /// Refines the model of a linear `fit`. `timing_for` gives the step that suits a misfit.
    pub(super) async fn refine(
        &mut self,
        fit: &Fit,
        freedom: Freedom,
        positions: &States,
        timing_for: &(dyn Fn(f64) -> Timing + Sync),
    ) -> Option<Fit> {
        let dof = fit.model.dof();
        let prior: Vec<_> =
            fit.prior.iter().map(|precision| precision / (INDEPENDENT * dof as f64)).collect();
        // Positions alone leave the scale of H free.
        let fixed = if freedom.fixed_masses { dof } else { usize::from(!self.data.has_momenta()) };
        let (mut model, mut last_loss) = (fit.model.clone(), f64::INFINITY);
        for round in 1.. {
            let (prior, most_steps, enough) = (prior.clone(), 6, (0.02, 1e-16));
            let minimum =
                Descent { residuals: self, positions, fixed, prior, most_steps, enough }.from(&model).await?;
            // The projection is exact only near the best starts, so a fit that came from afar finds them anew.
            let is_near = self.starts_suit(&minimum.model, minimum.loss);
            let finer = timing_for(minimum.loss.sqrt());
            if is_near && finer.step > 0.4 * self.timing.step || minimum.loss > 0.5 * last_loss || round == 4
            {
                let (model, folds) = (minimum.model, minimum.folds);
                return Some(Fit { model, folds, misfit: minimum.loss.sqrt(), prior: fit.prior.clone() });
            }
            (model, last_loss, self.timing) = (minimum.model, minimum.loss, finer);
            self.fit_starts(&model).await;
        }
        None
    }

    /// Whether the square of what the starts leave unprojected, which the projection neglects, is well below
    /// residuals of this `loss`.
    fn starts_suit(&self, model: &Mechanics, loss: f64) -> bool {
        let unprojected = |window: &Window| {
            let residuals = self.compare(model, window, false, false).residuals;
            square(&residuals) / residuals.len() as f64
        };
        let usual =
            shnn_dynamics::statistics::quantile(work::thinned(&self.windows, 5).iter().map(unprojected), 0.5);
        usual < 0.1 * loss.sqrt() || usual < 2.0 * loss
    }

    fn compare(
        &self,
        model: &Mechanics,
        window: &Window,
        by_start: bool,
        by_weights: bool,
    ) -> crate::forecast::Comparison {
        let (track, forecaster) =
            (self.data.pieces[window.piece].samples(), Forecaster::new(model, self.timing));
        let (mut flow, (velocities, q)) =
            (Flow::new(model, track.signal()), window.start.split_at(model.dof()));
        let (state, sizes, pattern) =
            (flow.equations.state(velocities, q), forecaster.sizes(q), flow.equations.pattern());
        flow.start(track.times[window.rows.start], &state, by_start.then_some(&sizes));
        let mut sensitivity = by_weights.then(|| Sensitivity::new(model, &pattern));
        forecaster.compare(&mut flow, track, window.rows.clone(), &sizes, sensitivity.as_mut())
    }
}

impl Residuals for Shooting<'_> {
    fn len(&self) -> usize {
        self.windows.len()
    }

    fn part(&self, model: &Mechanics) -> usize {
        let rows = self.windows.first().map_or(1, |window| window.rows.len());
        (40_000 / (rows * model.weight_count() * model.dof())).clamp(1, 64)
    }

    fn group(&self, model: &Mechanics, index: usize, _: f64, with_rows: bool) -> Group {
        let (window, dim, width) = (&self.windows[index], 2 * model.dof(), model.weight_count() + 1);
        let mut comparison = self.compare(model, window, true, with_rows);
        let Some(factor) = comparison.start_factor(dim) else {
            return Group { fold: window.fold, loss: f64::INFINITY, rows: Vec::new() };
        };
        // Whitened, the derivatives by the start are orthonormal columns.
        comparison.by_start.chunks_exact_mut(dim).for_each(|row| factor.whiten(row));
        let project = |rows: &mut [f64], width: usize| {
            let mut along = vec![0.0; dim * width];
            for (row, directions) in rows.chunks_exact(width).zip(comparison.by_start.chunks_exact(dim)) {
                along
                    .chunks_exact_mut(width)
                    .zip(directions)
                    .for_each(|(sums, factor)| add_scaled(sums, *factor, row));
            }
            for (row, directions) in rows.chunks_exact_mut(width).zip(comparison.by_start.chunks_exact(dim)) {
                along
                    .chunks_exact(width)
                    .zip(directions)
                    .for_each(|(sums, factor)| add_scaled(row, -factor, sums));
            }
        };
        let (mut residuals, mut rows) = (comparison.residuals, comparison.by_weights);
        project(&mut residuals, 1);
        project(&mut rows, width);
        let share = 1.0 / (residuals.len() as f64).sqrt();
        for (row, residual) in rows.chunks_exact_mut(width).zip(&residuals) {
            row[width - 1] = *residual;
            row.iter_mut().for_each(|value| *value *= share);
        }
        Group { fold: window.fold, loss: square(&residuals) * share * share, rows }
    }
}
