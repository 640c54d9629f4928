//! The loss through the exact flow.
//!
//! One orbit goes forward from each pair's start and one backward from its end, for half the step.
//! The residual is the gap where they meet, over h. A change δH moves it by the mean along the orbit
//! of `Φᵀ·∇δH`, where Φ is the flow's Jacobian from the middle. With that mean taken at a few nodes,
//! the loss near a network is a [`Regression`], which every solver can fit. The residual itself is
//! exact at that network, so the nodes decide how fast a fit converges and not where it ends.

use crate::Regression;
use crate::quadrature::Quadrature;
use crate::regression::Node;
use faer::Mat;
use faer::linalg::solvers::Solve;
use shnn_data::TimedPairs;
use shnn_dynamics::{Integrator, Leg, Region, Scheme, States, VectorField, field_to_gradient, pace, threads};
use shnn_model::{Cpu, Expansion, Frozen, Network, Placement, Precision, Weights};

/// Half a pair that needs more steps than this spans many periods, or has met a singularity.
const MOST_STEPS: usize = 200;
/// Between its snapshots an orbit may go this many half-widths from the middle of all snapshots.
const FURTHEST: f64 = 3.0;
/// The pairs whose orbits are held at once.
const PART: usize = 2048;
/// The numbers of the nodes' Jacobians that one thread holds at once.
const TILE_NUMBERS: usize = 4096;

struct NetworkField(Frozen<Cpu>);

impl VectorField for NetworkField {
    fn field(&self, _times: &[f64], states: &States) -> States {
        pace::finish(Expansion::new(&self.0).push(states.clone())).expect("main memory can be read").fields
    }
}

impl NetworkField {
    /// The field at `states`, and its derivative by each coordinate, one coordinate after another.
    fn with_derivatives(&self, states: States) -> [States; 2] {
        let (dim, len) = (states.dim(), states.len());
        let mut expansion = Expansion::new(&self.0);
        let fields = pace::finish(expansion.push(states));
        expansion.repeat(dim);
        let units = (0..dim * len * dim).map(|at| f64::from(at % dim == at / (len * dim))).collect();
        [fields, pace::finish(expansion.push(States::new(dim, units)))]
            .map(|values| values.expect("main memory can be read").fields)
    }
}

/// How closely the flow is followed.
#[derive(Debug, Clone, Copy)]
pub struct Accuracy {
    /// The error of one integration step, relative to the region.
    pub tolerance: f64,
    /// The nodes along each pair's orbit.
    pub nodes: usize,
}

/// The loss through the exact flow, near one network.
#[derive(Debug, Clone)]
pub struct Linearised {
    /// The loss.
    pub regression: Regression,
    /// Each pair's residual at that network, as an error of the gradient.
    pub residuals: States,
    /// The pairs whose orbits blew up or left the region. Each has the residual of a network that
    /// is zero, which no change of the weights moves.
    pub lost: usize,
}

impl Linearised {
    /// Follows `pairs`, which start in `region`, by the network of `weights`.
    pub async fn new(pairs: &TimedPairs, weights: &Weights, region: &Region, accuracy: Accuracy) -> Self {
        let field = NetworkField(Network::new(weights, &Placement::new(Precision::F64)).into());
        let bounds = bounds(pairs, region);
        let integrator =
            Integrator::new(&field, accuracy.tolerance).within(&bounds).scaled_to(region).at_most(MOST_STEPS);
        let (rule, dim) = (Quadrature::new(accuracy.nodes), region.dim());
        let mut regression = Regression::from_pairs(pairs, Scheme::Midpoint);
        let node =
            Node { points: regression.points.clone(), matrices: States::zeros(dim * dim, pairs.len()) };
        regression.nodes = vec![node; accuracy.nodes];
        let residuals =
            States::new(dim, regression.gradients.values().iter().map(|target| -target).collect());
        let mut linearised = Self { regression, residuals, lost: pairs.len() };

        let rows: Vec<_> = (0..pairs.len()).collect();
        for part in rows.chunks(PART) {
            let orbits = follow(&integrator, pairs, part, &rule).await;
            let tiles: Vec<_> = orbits.chunks((TILE_NUMBERS / (dim * dim * accuracy.nodes)).max(1)).collect();
            for round in tiles.chunks(4 * threads::count()) {
                let terms: Vec<_> = threads::map(round.iter(), |tile| linearise(&field, tile, &rule));
                for (orbit, terms) in round.iter().copied().flatten().zip(terms.into_iter().flatten()) {
                    linearised.set(orbit, &terms);
                }
                pace::pause().await;
            }
        }
        linearised
    }

    fn set(&mut self, orbit: &PairOrbit, Terms { matrices, sum }: &Terms) {
        if !sum.iter().all(|value| value.is_finite()) {
            return;
        }
        self.lost -= 1;
        let (row, regression) = (orbit.row, &mut self.regression);
        for ((node, point), matrix) in
            regression.nodes.iter_mut().zip(orbit.nodes.rows()).zip(matrices.rows())
        {
            node.points.row_mut(row).copy_from_slice(point);
            node.matrices.row_mut(row).copy_from_slice(matrix);
        }
        self.residuals.row_mut(row).copy_from_slice(&orbit.residual);
        let targets = regression.gradients.row_mut(row).iter_mut();
        targets
            .zip(sum.iter().zip(&orbit.residual))
            .for_each(|(target, (sum, residual))| *target = sum - residual);
    }

    /// The loss with each pair's residual multiplied by one of `factors`.
    pub fn weighted(mut self, factors: &[f64]) -> Regression {
        let Regression { gradients, nodes, .. } = &mut self.regression;
        for values in nodes.iter_mut().map(|node| &mut node.matrices).chain([gradients]) {
            values
                .rows_mut()
                .zip(factors)
                .for_each(|(row, factor)| row.iter_mut().for_each(|value| *value *= factor));
        }
        self.regression
    }
}

/// Where orbits may go: well past every snapshot, and any number of turns of an angle.
fn bounds(pairs: &TimedPairs, region: &Region) -> Region {
    let (mut bounds, centre) = (Region::cube(region.dim(), f64::MAX.sqrt()), region.centre());
    for (index, half_width) in
        region.half_widths().into_iter().enumerate().filter(|(index, _)| !region.periodic.contains(index))
    {
        let reach =
            pairs.ends.column(index).map(|value| (value - centre[index]).abs()).fold(half_width, f64::max);
        (bounds.lower[index], bounds.upper[index]) =
            (centre[index] - FURTHEST * reach, centre[index] + FURTHEST * reach);
    }
    bounds
}

/// The two half orbits of a pair that could be followed.
struct PairOrbit {
    row: usize,
    h: f64,
    nodes: States,
    residual: Vec<f64>,
}

async fn follow(
    integrator: &Integrator<'_>,
    pairs: &TimedPairs,
    rows: &[usize],
    rule: &Quadrature,
) -> Vec<PairOrbit> {
    // The rule is symmetric, so the nodes before the middle, mirrored, are those after it.
    let outer = &rule.nodes[..rule.nodes.len() / 2];
    let halves = || {
        rows.iter()
            .flat_map(|&row| [(pairs.starts.row(row), pairs.h[row]), (pairs.ends.row(row), -pairs.h[row])])
    };
    let times: Vec<_> =
        halves().flat_map(|(_, h)| outer.iter().chain([&0.0]).map(move |node| h * node)).collect();
    let legs: Vec<_> = halves()
        .zip(times.chunks(outer.len() + 1))
        .map(|((start, h), times)| Leg { start, from: -0.5 * h, times })
        .collect();
    let solutions = integrator.solve(&legs).await;
    let join = |(&row, halves): (&usize, &[shnn_dynamics::Solution; 2])| {
        let [forward, backward] = halves.each_ref().map(|half| &half.orbit);
        if halves.iter().any(|half| half.fault.is_some() || half.orbit.left_region) {
            return None;
        }
        let mut nodes = forward.states.slice(1..1 + rule.nodes.len() - outer.len());
        (1..=outer.len()).rev().for_each(|node| nodes.push(backward.states.row(node)));
        let h = pairs.h[row];
        let mut residual: Vec<_> =
            forward.end().iter().zip(backward.end()).map(|(a, b)| (a - b) / h).collect();
        field_to_gradient(&mut residual);
        Some(PairOrbit { row, h, nodes, residual })
    };
    rows.iter().zip(solutions.as_chunks().0).filter_map(join).collect()
}

/// One pair's matrices, node by node, and what they make of the network's own gradients.
struct Terms {
    matrices: States,
    sum: Vec<f64>,
}

fn linearise(field: &NetworkField, orbits: &[PairOrbit], rule: &Quadrature) -> Vec<Terms> {
    let (count, dim) = (rule.nodes.len(), orbits[0].nodes.dim());
    let points = States::new(dim, orbits.iter().flat_map(|orbit| orbit.nodes.values()).copied().collect());
    let [mut gradients, derivatives] = field.with_derivatives(points);
    gradients.rows_mut().for_each(field_to_gradient);
    let partial_weights = Mat::from_fn(count, count, |to, of| rule.partial_weight(to, of));
    let identities = Mat::from_fn(count * dim, dim, |row, column| f64::from(row % dim == column));
    let terms = |(index, orbit): (usize, &PairOrbit)| {
        // Collocation of Φ′ = AΦ at the nodes, which needs the field's derivative A nowhere else.
        let equations = Mat::from_fn(count * dim, count * dim, |row, column| {
            let derivative =
                derivatives.row(column % dim * gradients.len() + index * count + column / dim)[row % dim];
            f64::from(row == column) - orbit.h * partial_weights[(row / dim, column / dim)] * derivative
        });
        let jacobians = equations.partial_piv_lu().solve(&identities);
        let mut terms = Terms { matrices: States::zeros(dim * dim, count), sum: vec![0.0; dim] };
        for (node, matrix) in terms.matrices.rows_mut().enumerate() {
            for (at, entry) in matrix.iter_mut().enumerate() {
                *entry = rule.weights[node] * jacobians[(node * dim + at % dim, at / dim)];
                terms.sum[at / dim] += *entry * gradients.row(index * count + node)[at % dim];
            }
        }
        terms
    };
    orbits.iter().enumerate().map(terms).collect()
}
