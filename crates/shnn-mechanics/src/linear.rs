//! The fit that is a linear solve.
//!
//! Both of Lagrange's equations are linear in the weights, and so is any average of them over time. The
//! averages are the weak form for a recording, and the midpoint rule for a pair. Without momenta they are
//! homogeneous: each residual is then divided by the last mass matrix, which makes it an error of
//! acceleration, and the solve is repeated.

use crate::form::order_of;
use crate::model::equations::{Equations, Pattern};
use crate::normal::{Constraints, FOLDS, Folded, LEAST_DAMPING, Normal};
use crate::small::{Cholesky, add_scaled, dot, square};
use crate::{Function, Mechanics, work};
use shnn_dynamics::statistics::{mean, quantile};

/// An average whose residual is this many times the median counts half.
const OUTLIER: f64 = 4.0;
/// The solve is repeated until the misfit changes by less than this share, or so many times.
const SETTLED: (f64, usize) = (0.02, 8);
/// A misfit below this is that of the arithmetic.
const EXACT: f64 = 1e-7;
/// About as many multiplications as one part of the work may take: a few milliseconds' worth.
const PART: usize = 1 << 25;

/// Lagrange's equations, averaged over a short time.
pub(crate) struct Average {
    pub(crate) fold: usize,
    /// Which width of average it is. The widths come in rising order, and each has its own noise.
    pub(crate) width: usize,
    /// The average of each entry of the pattern, then of each function of the basis.
    pub(crate) values: Vec<f64>,
    /// The average of −ṗ, then of p, where momenta were measured. Otherwise empty, and the entries of p hold
    /// the average of their negated rates.
    pub(crate) momenta: Vec<f64>,
}

/// A model, with what cross-validation and refinement need of its fit.
pub(crate) struct Fit {
    pub(crate) model: Mechanics,
    /// For each fold, the model that was fitted to the others.
    pub(crate) folds: Vec<Mechanics>,
    /// The median size of a residual, as a share of that of the motion.
    pub(crate) misfit: f64,
    /// The precision of each weight before any data.
    pub(crate) prior: Vec<f64>,
}

/// What a fit may change.
#[derive(Clone, Copy)]
pub(crate) struct Freedom {
    /// Whether the constant masses of the diagonal stay as they are.
    pub(crate) fixed_masses: bool,
}

/// The averages for one model's terms.
pub(crate) struct Design<'a> {
    pub(crate) pattern: &'a Pattern,
    pub(crate) averages: Vec<Average>,
}

/// One average at the current weights.
struct Residual {
    /// The averaged mass matrix, if the residual was divided by it.
    mass: Option<Cholesky>,
    /// Of ṗ, then of p if momenta were measured.
    error: Vec<f64>,
    /// What the error would be with no force and no mass.
    motion: Vec<f64>,
}

impl Design<'_> {
    fn residual(&self, equations: &mut Equations, weights: &[f64], average: &Average) -> Option<Residual> {
        let (dof, Pattern { entries, of_momenta }) = (equations.model.dof(), self.pattern);
        let mut sums = vec![0.0; 2 * dof];
        for (index, (entry, value)) in entries.iter().zip(&average.values).enumerate() {
            sums[entry.coordinate + if index < *of_momenta { dof } else { 0 }] +=
                weights[entry.weight] * value;
        }
        if !average.momenta.is_empty() {
            add_scaled(&mut sums[..dof], 1.0, &average.momenta);
            add_scaled(&mut sums[dof..], -1.0, &average.momenta[dof..]);
            return Some(Residual { mass: None, error: sums, motion: average.momenta.clone() });
        }
        equations.basis.values.copy_from_slice(&average.values[entries.len()..]);
        if !equations.assemble_mass() {
            return None;
        }
        let mut motion = sums.split_off(dof);
        add_scaled(&mut sums, 1.0, &motion);
        equations.factor.solve(&mut sums);
        equations.factor.solve(&mut motion);
        Some(Residual { mass: Some(equations.factor.clone()), error: sums, motion })
    }

    /// Fits the weights of `start`. `None` if the mass matrix does not stay positive definite.
    pub(crate) async fn fit(&self, start: &Mechanics, freedom: Freedom) -> Option<Fit> {
        let (mut model, mut last_misfit) = (start.clone(), f64::INFINITY);
        let (dof, count) = (start.dof(), start.weight_count());
        let mut trust = vec![1.0; self.averages.len()];
        for round in 1.. {
            let weights = model.weights();
            let mut equations = Equations::new(&model);
            let residuals: Vec<_> = self
                .averages
                .iter()
                .map(|average| self.residual(&mut equations, &weights, average))
                .collect::<Option<_>>()?;
            let spread = Spread::of(&self.averages, &residuals, &mut trust, round > 1)?;
            let mut normal = self.normal(&residuals, &trust, &spread, &weights).await;

            let prior = prior(&model, &normal.total, spread.signal);
            // The first residuals are those of free motion, and say nothing of the noise.
            let ridge =
                prior.iter().map(|precision| precision * if round > 1 { 1.0 } else { 1e-8 }).collect();
            let is_homogeneous = residuals[0].mass.is_some() && !freedom.fixed_masses;
            let gauge = is_homogeneous
                .then(|| self.gauge(&model, &residuals, &trust, (round > 1).then_some(&spread)));
            if let Some(gauge) = &gauge {
                let size = spread.signal.sqrt() / dot(gauge, &weights);
                normal
                    .total
                    .add_rows(&gauge.iter().map(|value| size * value).chain([0.0]).collect::<Vec<_>>());
            }
            let constraints = Constraints {
                fixed: if freedom.fixed_masses { dof } else { 0 },
                non_negative: model.forces.friction_weights(),
                ridge,
                centre: vec![0.0; count],
            };
            let stepped = |mut new: Vec<f64>| {
                let size = gauge.as_ref().map_or(1.0, |gauge| dot(gauge, &weights) / dot(gauge, &new));
                new.iter_mut().for_each(|weight| *weight *= size);
                model.with_weights(&new)
            };
            let next = stepped(normal.total.step(&weights, &constraints, LEAST_DAMPING)?);
            let is_settled =
                (spread.misfit - last_misfit).abs() < SETTLED.0 * spread.misfit || spread.misfit < EXACT;
            if is_settled && round > 2 || round == SETTLED.1 {
                let folds = normal
                    .steps(&weights, &constraints, LEAST_DAMPING)
                    .await?
                    .into_iter()
                    .map(stepped)
                    .collect();
                return Some(Fit { model: next, folds, misfit: spread.misfit, prior });
            }
            (model, last_misfit) = (next, spread.misfit);
        }
        None
    }

    async fn normal(
        &self,
        residuals: &[Residual],
        trust: &[f64],
        spread: &Spread,
        weights: &[f64],
    ) -> Folded {
        let (count, size) = (weights.len(), residuals[0].error.len());
        let dof = if residuals[0].mass.is_some() { size } else { size / 2 };
        let in_fold = |fold| {
            (0..residuals.len())
                .filter(|&index| self.averages[index].fold == fold && trust[index] > 0.0)
                .collect()
        };
        let folds: Vec<Vec<_>> = (0..FOLDS).map(in_fold).collect();
        let each = (PART / (size * count * count)).clamp(256 / size, 1024);
        let rows = |part: &[usize]| {
            let mut rows = vec![0.0; part.len() * size * (count + 1)];
            let mut next = rows.chunks_exact_mut(count + 1);
            let mut factors = vec![0.0; size];
            for &index in part {
                let Residual { mass, error, .. } = &residuals[index];
                for (whitening, row) in spread.whitening.chunks_exact(size).zip(&mut next) {
                    factors
                        .iter_mut()
                        .zip(whitening)
                        .for_each(|(factor, value)| *factor = value * trust[index].sqrt());
                    row[count] = dot(&factors, error);
                    if let Some(mass) = mass {
                        mass.solve(&mut factors);
                    }
                    self.pattern.spread(&self.averages[index].values, &factors[size - dof..], &factors, row);
                }
            }
            (self.averages[part[0]].fold, Normal::of_rows(count, &rows))
        };
        let mut normal = Folded::zeros(count);
        let parts: Vec<_> = folds.iter().flat_map(|fold| fold.chunks(each)).collect();
        work::for_each(parts, rows, |(fold, part)| normal.add(fold, &part)).await;
        normal
    }

    /// The combination of the weights that a homogeneous solve holds fixed. It is how fast the loss would
    /// fall if the mass that divides the residuals grew, so that the solves settle where the errors of
    /// acceleration are least, and gain nothing by shrinking the mass. At first it is the trace of `M⁻¹ dM`.
    fn gauge(
        &self,
        model: &Mechanics,
        residuals: &[Residual],
        trust: &[f64],
        spread: Option<&Spread>,
    ) -> Vec<f64> {
        let mut gauge = vec![0.0; model.weight_count()];
        for ((average, residual), trust) in self.averages.iter().zip(residuals).zip(trust) {
            let (functions, error) = (&average.values[self.pattern.entries.len()..], &residual.error);
            let mut pull = error.clone();
            if let (Some(spread), Some(mass)) = (spread, &residual.mass) {
                spread.covariance.solve(&mut pull);
                mass.solve(&mut pull);
            }
            for (sum, term) in gauge.iter_mut().zip(&model.mass) {
                let (row, column) = (term.row, term.column);
                *sum += trust
                    * functions[term.function]
                    * match (spread, row == column) {
                        (Some(_), true) => pull[row] * error[row],
                        (Some(_), false) => pull[row] * error[column] + pull[column] * error[row],
                        (None, true) => 1.0 / model.mass[row].weight,
                        (None, false) => 0.0,
                    };
            }
        }
        gauge
    }
}

/// How the residuals scatter.
struct Spread {
    covariance: Cholesky,
    /// The matrix that gives them a covariance of 1.
    whitening: Vec<f64>,
    /// The sum of squares of the motion, after that matrix.
    signal: f64,
    misfit: f64,
}

impl Spread {
    /// If `is_robust`, sets how far each residual is trusted from its size.
    fn of(averages: &[Average], residuals: &[Residual], trust: &mut [f64], is_robust: bool) -> Option<Self> {
        let size = residuals.first()?.error.len();
        let variance = |index: usize| mean(residuals.iter().map(|residual| residual.motion[index].powi(2)));
        let motion: Vec<_> = (0..size).map(variance).collect();
        let relative = |residual: &Residual| {
            mean(residual.error.iter().zip(&motion).map(|(error, motion)| error * error / motion))
        };
        let squares: Vec<_> = residuals.iter().map(relative).collect();
        let widest = averages.partition_point(|average| average.width < averages[averages.len() - 1].width);
        let median = |squares: &[f64]| quantile(squares.iter().copied(), 0.5).max(1e-28);
        let usual = median(&squares[widest..]);
        let mut first = 0;
        for same in averages.chunk_by(|a, b| a.width == b.width) {
            let squares = &squares[first..first + same.len()];
            let own = median(squares);
            for (trust, square) in trust[first..].iter_mut().zip(squares) {
                // Before any fit, nothing says that the narrow averages are not mostly noise.
                *trust = if is_robust {
                    usual / (own + square / (OUTLIER * OUTLIER))
                } else {
                    f64::from(first == widest)
                };
            }
            first += same.len();
        }
        let mut covariance = vec![0.0; size * size];
        for (residual, trust) in residuals.iter().zip(&*trust) {
            for (row, error) in covariance.chunks_exact_mut(size).zip(&residual.error) {
                add_scaled(row, trust * error / residuals.len() as f64, &residual.error);
            }
        }
        // No direction counts as more than thirty times as exact as is usual.
        (0..size).for_each(|index| covariance[index * (size + 1)] += 1e-3 * usual * motion[index]);
        let covariance = Cholesky::of(&covariance)?;
        let mut whitening = vec![0.0; size * size];
        for (column, unit) in crate::small::identity(size).chunks_exact_mut(size).enumerate() {
            covariance.whiten(unit);
            unit.iter().enumerate().for_each(|(row, value)| whitening[row * size + column] = *value);
        }
        let whitened = |(residual, trust): (&Residual, &f64)| {
            let mut motion = residual.motion.clone();
            covariance.whiten(&mut motion);
            trust * square(&motion)
        };
        let signal = residuals.iter().zip(&*trust).map(whitened).sum();
        Some(Self { covariance, whitening, signal, misfit: usual.sqrt() })
    }
}

/// The precision of each weight before any data. A term is expected to make up less of the motion the
/// higher its order is. This holds back what the data cannot tell apart, and fades with their noise.
fn prior(model: &Mechanics, normal: &Normal, signal: f64) -> Vec<f64> {
    let share = |function: usize, lowest: usize| match &model.basis.functions[function] {
        Function::Real(factors) | Function::Imaginary(factors) => {
            1.0 / ((1 + order_of(factors).saturating_sub(lowest)) as f64).powi(2)
        }
        Function::Radial(_) => 1.0,
        // Units are much alike, and fit by cancelling each other.
        Function::Unit { .. } => 10.0,
    };
    let of_mass = |(index, term): (usize, &crate::MassTerm)| {
        if index < model.dof() { f64::INFINITY } else { share(term.function, 1) }
    };
    let shares = (model.mass.iter().enumerate().map(of_mass))
        .chain(model.potential.iter().map(|term| share(term.function, 2)))
        .chain(std::iter::repeat(1.0));
    (0..model.weight_count())
        .zip(shares)
        .map(|(weight, share)| normal.diagonal(weight) / (signal * share * share))
        .collect()
}
