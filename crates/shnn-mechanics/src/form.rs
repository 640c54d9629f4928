//! The forms that a model may take, and the terms of each.

use crate::model::basis::MAX_FACTORS;
use crate::{Basis, Factor, Forces, Friction, Function, Gain, MassTerm, Mechanics, PotentialTerm};
use rand::RngExt;
use serde::{Deserialize, Serialize};
use shnn_dynamics::statistics::extremes;
use shnn_dynamics::{States, Stream};
use std::f64::consts::PI;

/// With more coordinates than this, a function involves at most two of them.
pub(crate) const FEW: usize = MAX_FACTORS;
/// The powers of the distance in a central potential: gravity, its first correction, and a spring.
const RADIAL_POWERS: [i8; 4] = [-1, -2, 1, 2];

/// What the potential is a sum of.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Potential {
    /// Monomials and waves up to this order. That of a monomial is its degree. That of a wave is twice its
    /// highest harmonic, and one more for each further angle: 2 for `cos q`, and 3 for `cos(q₁ − q₂)`.
    Order(usize),
    /// So many powers of the distance from the origin, beginning with `1/r`.
    Central(usize),
    /// The terms of order 2, and so many frozen tanh units.
    Units(usize),
}

/// What the mass matrix is made of.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mass {
    /// One mass for all coordinates.
    Equal,
    /// A constant mass for each coordinate.
    Diagonal,
    /// Any constant matrix.
    Constant,
    /// Diagonal, with `cos(qᵢ − qⱼ)` between angles and `cos q`, `sin q` between an angle and a length, as
    /// in a linkage of rigid bodies.
    Linkage,
    /// In every entry, monomials and waves up to this order.
    Order(usize),
}

/// Which terms of friction there are.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Damping {
    /// None.
    None,
    /// Those in proportion to a speed.
    Viscous,
    /// Viscous, quadratic and dry ones.
    Full,
}

/// Which terms a model has.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Form {
    /// Those of the potential.
    pub potential: Potential,
    /// Those of the mass matrix.
    pub mass: Mass,
    /// Those of friction.
    pub damping: Damping,
    /// The indices into q that enter as waves. The others enter as powers.
    pub waves: Vec<usize>,
}

/// What the data say about the terms that suit them.
#[derive(Clone)]
pub(crate) struct Setting {
    /// Positions from all over the data.
    pub(crate) positions: States,
    /// The usual speed of each coordinate.
    pub(crate) speeds: Vec<f64>,
    pub(crate) inputs: usize,
    pub(crate) seed: u64,
    /// The pairs of coordinates that may share a term above order 2, or rub against each other.
    links: Vec<[usize; 2]>,
    centre: Vec<f64>,
    scale: Vec<f64>,
}

fn all_pairs(dof: usize) -> Vec<[usize; 2]> {
    (0..dof).flat_map(|second| (0..second).map(move |first| [first, second])).collect()
}

impl Setting {
    pub(crate) fn new(positions: States, speeds: Vec<f64>, inputs: usize, options: &crate::Options) -> Self {
        let dof = positions.dim();
        let middle_and_half = |index| {
            let (low, high) = extremes(positions.column(index));
            let most = if options.angles.contains(&index) { PI } else { f64::INFINITY };
            (0.5 * (low + high), most.min(0.5 * (high - low)))
        };
        let (centre, scale) = (0..dof).map(middle_and_half).unzip();
        let links = if dof <= FEW { all_pairs(dof) } else { Vec::new() };
        Self { positions, speeds, inputs, seed: options.seed, links, centre, scale }
    }

    pub(crate) fn dof(&self) -> usize {
        self.positions.dim()
    }

    /// Half the range of each position.
    pub(crate) fn scale(&self) -> &[f64] {
        &self.scale
    }

    /// Whether the mass matrix is positive definite at the positions, and all over the box around them, where
    /// a rollout may go.
    pub(crate) fn admits(&self, model: &Mechanics) -> bool {
        let (mut rng, mut mixed) = (Stream::Measurement.rng(0), self.positions.thinned(500));
        for (index, value) in mixed.values_mut().iter_mut().enumerate() {
            *value = self.positions.row(rng.random_range(0..self.positions.len() as u32) as usize)
                [index % self.dof()];
        }
        model.has_mass_at(&self.positions) && model.has_mass_at(&mixed)
    }

    /// Among many coordinates, links those that a `linear` model couples most: two for each coordinate,
    /// which is enough for a chain, a ring or a square lattice.
    pub(crate) fn link_as(&mut self, linear: &Mechanics) {
        let dof = self.dof();
        if dof <= FEW {
            return;
        }
        let force = |pushed: usize, along: usize| {
            let mut q = self.centre.clone();
            let mut potential = |first: f64, second: f64| {
                q.clone_from(&self.centre);
                q[pushed] += first * 0.1 * self.scale[pushed];
                q[along] += second * 0.1 * self.scale[along];
                linear.potential_at(&q)
            };
            (potential(1.0, 1.0) - potential(1.0, -1.0) - potential(-1.0, 1.0) + potential(-1.0, -1.0)).abs()
        };
        let own: Vec<_> = (0..dof).map(|index| force(index, index)).collect();
        let strength = |[a, b]: [usize; 2]| ([a, b], force(a, b) / (own[a] * own[b]).sqrt());
        let mut pairs: Vec<_> = all_pairs(dof).into_iter().map(strength).collect();
        pairs.sort_unstable_by(|a, b| b.1.total_cmp(&a.1));
        self.links = pairs.into_iter().take(2 * dof).map(|(pair, _)| pair).collect();
    }

    /// The monomials and waves up to `order`, but for the constant.
    fn functions(&self, order: usize, waves: &[usize]) -> Vec<Function> {
        let dof = self.dof();
        let groups: Vec<Vec<usize>> = if dof <= FEW {
            (1..1usize << dof).map(|bits| (0..dof).filter(|index| bits >> index & 1 == 1).collect()).collect()
        } else {
            let pairs = all_pairs(dof).into_iter().map(Vec::from);
            (0..dof).map(|index| vec![index]).chain(pairs).collect()
        };
        let mut functions = Vec::new();
        for group in groups {
            let is_linked = dof <= FEW || group.len() == 1 || self.links.contains(&[group[0], group[1]]);
            // Two angles that pull on each other first do so at order 3.
            let lowest = 2 + usize::from(group.iter().any(|index| waves.contains(index)));
            for factors in products(&group, waves, if is_linked { order } else { order.min(lowest) }) {
                let has_wave = factors.iter().any(|factor| matches!(factor, Factor::Wave(..)));
                functions.push(Function::Real(factors.clone()));
                functions.extend(has_wave.then_some(Function::Imaginary(factors)));
            }
        }
        functions
    }

    /// Units of random direction and steepness, each centred on a position of the data.
    fn units(&self, count: usize) -> Vec<Function> {
        let mut rng = Stream::Weights.rng(self.seed);
        // More units can afford to be steeper.
        let steepest = 0.45 * libm::pow(count as f64, 1.0 / (1 + self.dof()) as f64).max(2.0);
        let unit = |_| {
            let mut direction: Vec<f64> = (0..self.dof()).map(|_| rng.random_range(-1.0..1.0)).collect();
            let factor = steepest * rng.random_range(0.3..1.3) / crate::small::square(&direction).sqrt();
            direction.iter_mut().for_each(|weight| *weight *= factor);
            let q = self.positions.row(rng.random_range(0..self.positions.len() as u32) as usize);
            let argument =
                |index: usize| direction[index] * (q[index] - self.centre[index]) / self.scale[index];
            Function::Unit { offset: -(0..q.len()).map(argument).sum::<f64>(), direction }
        };
        (0..count).map(unit).collect()
    }

    fn mass_functions(&self, form: &Form, [column, row]: [usize; 2], varying: &[Function]) -> Vec<Function> {
        let is_wave = |index| form.waves.contains(&index);
        match form.mass {
            Mass::Order(_) if row == column => varying.to_vec(),
            _ if row == column => Vec::new(),
            Mass::Equal | Mass::Diagonal => Vec::new(),
            Mass::Constant => vec![Function::ONE],
            Mass::Linkage if is_wave(row) && is_wave(column) => {
                vec![Function::Real(vec![Factor::Wave(column, 1), Factor::Wave(row, -1)])]
            }
            Mass::Linkage => ([row, column].into_iter().filter(|&index| is_wave(index)))
                .flat_map(|angle| {
                    [Function::Real, Function::Imaginary].map(|part| part(vec![Factor::Wave(angle, 1)]))
                })
                .collect(),
            Mass::Order(_) => [&[Function::ONE], varying].concat(),
        }
    }

    fn forces(&self, damping: Damping) -> Forces {
        let dof = self.dof();
        let drive =
            (0..dof).flat_map(|on| (0..self.inputs).map(move |input| Gain { on, input, weight: 0.0 }));
        let speeds = &self.speeds;
        let own = (0..dof).map(|on| (on, None, speeds[on]));
        let rubbing = self.links.iter().map(|&[a, b]| (b, Some((a, -1.0)), speeds[a].max(speeds[b])));
        // The far end of a linkage moves through the air with a sum of velocities.
        let carried = (self.links.iter().filter(|_| dof <= FEW))
            .map(|&[a, b]| (b, Some((a, speeds[b] / speeds[a])), speeds[b]));
        let term = |(on, with, usual)| Friction::blank(on, with, (damping == Damping::Full).then_some(usual));
        let friction = own.chain(rubbing).chain(carried).filter(|_| damping != Damping::None).map(term);
        Forces { drive: drive.collect(), friction: friction.collect() }
    }

    /// The model of `form` that moves freely. Its first weights are the constant masses of the diagonal.
    /// `None` if it would have more than `most` weights.
    pub(crate) fn model(&self, form: &Form, most: usize) -> Option<Mechanics> {
        let dof = self.dof();
        let potential = match form.potential {
            Potential::Order(order) => self.functions(order, &form.waves),
            Potential::Central(count) => {
                RADIAL_POWERS.into_iter().take(count).map(Function::Radial).collect()
            }
            Potential::Units(count) => [self.functions(2, &form.waves), self.units(count)].concat(),
        };
        let varying =
            if let Mass::Order(order) = form.mass { self.functions(order, &form.waves) } else { Vec::new() };
        let forces = self.forces(form.damping);
        if potential.len() + varying.len() * dof * (dof + 1) / 2 > most {
            return None;
        }
        let mut basis =
            Basis { centre: self.centre.clone(), scale: self.scale.clone(), functions: vec![Function::ONE] };
        // Masses that give each coordinate the same energy do not depend on its unit.
        let own_mass = |index: usize| {
            if form.mass == Mass::Equal { 1.0 } else { (self.speeds[0] / self.speeds[index]).powi(2) }
        };
        let mut mass: Vec<_> =
            (0..dof).map(|row| MassTerm { row, column: row, function: 0, weight: own_mass(row) }).collect();
        for [column, row] in (0..dof).map(|index| [index; 2]).chain(all_pairs(dof)) {
            for function in self.mass_functions(form, [column, row], &varying) {
                mass.push(MassTerm { row, column, function: basis.include(&function), weight: 0.0 });
            }
        }
        let term = |function| PotentialTerm { function: basis.include(function), weight: 0.0 };
        let potential = potential.iter().map(term).collect();
        Some(Mechanics { basis, mass, potential, forces }).filter(|model| model.weight_count() <= most)
    }
}

/// The order of a product, as [`Potential::Order`] defines it.
pub(crate) fn order_of(factors: &[Factor]) -> usize {
    let of_kind = |is_wave: bool| {
        factors
            .iter()
            .filter(move |factor| matches!(factor, Factor::Wave(..)) == is_wave)
            .map(|factor| factor.order())
    };
    let of_waves = of_kind(true).max().map_or(0, |highest| 2 * highest + of_kind(true).count() - 1);
    of_kind(false).sum::<usize>() + of_waves
}

/// The products up to `order` with one factor for each of `group`. Of a wave and its conjugate, one is given.
fn products(group: &[usize], waves: &[usize], order: usize) -> Vec<Vec<Factor>> {
    let (mut products, mut has_wave) = (vec![Vec::new()], false);
    for &index in group {
        let factors: Vec<_> = if waves.contains(&index) {
            let highest = order as i8 / 2;
            let lowest = if std::mem::replace(&mut has_wave, true) { -highest } else { 1 };
            (lowest..=highest)
                .filter(|&harmonic| harmonic != 0)
                .map(|harmonic| Factor::Wave(index, harmonic))
                .collect()
        } else {
            (1..=order as u8).map(|power| Factor::Power(index, power)).collect()
        };
        let longer = |product: &Vec<Factor>| -> Vec<_> {
            let longer = factors.iter().map(|factor| [&product[..], &[*factor]].concat());
            longer.filter(|product| order_of(product) <= order).collect()
        };
        products = products.iter().flat_map(longer).collect();
    }
    products
}
