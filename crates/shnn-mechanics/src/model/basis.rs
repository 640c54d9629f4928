//! The functions of position that the mass matrix and the potential are sums of.

use serde::{Deserialize, Serialize};

/// The highest power or harmonic of one coordinate.
const MAX_ORDER: usize = 12;
/// The most coordinates in one product.
pub(crate) const MAX_FACTORS: usize = 4;

/// What one coordinate gives to a product. Each holds the index into q, then the order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Factor {
    /// A power of the centred, scaled position.
    Power(usize, u8),
    /// `exp(i·k·q)`.
    Wave(usize, i8),
}

impl Factor {
    fn coordinate(self) -> usize {
        let (Self::Power(coordinate, _) | Self::Wave(coordinate, _)) = self;
        coordinate
    }

    pub(crate) fn order(self) -> usize {
        match self {
            Self::Power(_, power) => power.into(),
            Self::Wave(_, harmonic) => harmonic.unsigned_abs().into(),
        }
    }
}

/// A function of the positions.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Function {
    /// The real part of a product: a monomial times `cos(k·q)`. With no factors it is 1.
    Real(Vec<Factor>),
    /// The imaginary part of a product: a monomial times `sin(k·q)`.
    Imaginary(Vec<Factor>),
    /// A power of the distance from the origin, `‖q‖`.
    Radial(i8),
    /// `tanh(direction·x + offset)` of the centred, scaled positions x.
    Unit {
        /// One weight for each position.
        direction: Vec<f64>,
        /// The argument at the centre.
        offset: f64,
    },
}

impl Function {
    /// The constant 1.
    pub const ONE: Self = Self::Real(Vec::new());

    fn factors(&self) -> Option<&[Factor]> {
        match self {
            Self::Real(factors) | Self::Imaginary(factors) => Some(factors),
            Self::Radial(_) | Self::Unit { .. } => None,
        }
    }

    fn is_valid(&self, dof: usize) -> bool {
        let is_known = |factor: &Factor| factor.coordinate() < dof && factor.order() <= MAX_ORDER;
        match self {
            Self::Real(factors) | Self::Imaginary(factors) => {
                factors.len() <= MAX_FACTORS && factors.iter().all(is_known)
            }
            Self::Radial(_) => true,
            Self::Unit { direction, offset } => {
                direction.len() == dof && direction.iter().chain([offset]).all(|value| value.is_finite())
            }
        }
    }
}

/// Functions of the positions, and the scaling that they share.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Basis {
    /// What is taken from each position to centre it.
    pub centre: Vec<f64>,
    /// What each centred position is divided by.
    pub scale: Vec<f64>,
    /// The functions.
    pub functions: Vec<Function>,
}

impl Basis {
    pub(crate) fn is_valid(&self) -> bool {
        self.scale.len() == self.centre.len()
            && self.centre.iter().all(|centre| centre.is_finite())
            && self.scale.iter().all(|scale| scale.is_finite() && *scale > 0.0)
            && self.functions.iter().all(|function| function.is_valid(self.centre.len()))
    }

    /// The index of `function`, which is added if it is new.
    pub(crate) fn include(&mut self, function: &Function) -> usize {
        self.functions.iter().position(|known| known == function).unwrap_or_else(|| {
            self.functions.push(function.clone());
            self.functions.len() - 1
        })
    }
}

type Complex = [f64; 2];

#[inline(always)]
fn times([a, b]: Complex, [c, d]: Complex) -> Complex {
    [a * c - b * d, a * d + b * c]
}

/// The functions of a basis and their gradients at one point.
#[derive(Clone)]
pub(crate) struct BasisValues<'a> {
    basis: &'a Basis,
    /// The highest power and the highest harmonic of each coordinate.
    orders: Vec<[usize; 2]>,
    /// For each coordinate, its powers from the 0th.
    powers: Vec<[f64; MAX_ORDER + 1]>,
    /// For each coordinate, `exp(i·k·q)` from k = 0.
    waves: Vec<[Complex; MAX_ORDER + 1]>,
    inverse_scale: Vec<f64>,
    /// Where each function's slopes begin, and where the last one's end.
    starts: Vec<usize>,
    /// The coordinate that each slope is along.
    along: Vec<usize>,
    slopes: Vec<f64>,
    pub(crate) values: Vec<f64>,
}

impl<'a> BasisValues<'a> {
    pub(crate) fn new(basis: &'a Basis) -> Self {
        let dof = basis.centre.len();
        let (mut orders, mut starts, mut along) = (vec![[1, 0]; dof], vec![0], Vec::new());
        for function in &basis.functions {
            for factor in function.factors().unwrap_or_default() {
                let [power, harmonic] = &mut orders[factor.coordinate()];
                let highest = if matches!(factor, Factor::Power(..)) { power } else { harmonic };
                *highest = factor.order().max(*highest);
                along.push(factor.coordinate());
            }
            if function.factors().is_none() {
                along.extend(0..dof);
            }
            starts.push(along.len());
        }
        Self {
            basis,
            orders,
            powers: vec![[1.0; MAX_ORDER + 1]; dof],
            waves: vec![[[1.0, 0.0]; MAX_ORDER + 1]; dof],
            inverse_scale: basis.scale.iter().map(|scale| 1.0 / scale).collect(),
            slopes: vec![0.0; along.len()],
            values: vec![0.0; basis.functions.len()],
            starts,
            along,
        }
    }

    /// The derivatives of one function that can differ from zero, each with its coordinate.
    #[inline]
    pub(crate) fn gradient(&self, function: usize) -> impl Iterator<Item = (usize, f64)> {
        let range = self.starts[function]..self.starts[function + 1];
        self.along[range.clone()].iter().copied().zip(self.slopes[range].iter().copied())
    }

    pub(crate) fn move_to(&mut self, q: &[f64]) {
        self.tabulate(q);
        let Self { powers, waves, inverse_scale, .. } = self;
        let value_and_slope = |factor: Factor| match factor {
            Factor::Power(coordinate, power) => {
                let (powers, power) = (&powers[coordinate], usize::from(power));
                let slope = power as f64 * powers[power.saturating_sub(1)] * inverse_scale[coordinate];
                ([powers[power], 0.0], [slope, 0.0])
            }
            Factor::Wave(coordinate, harmonic) => {
                let ([cos, sin], k) = (waves[coordinate][factor.order()], f64::from(harmonic));
                let sin = if harmonic < 0 { -sin } else { sin };
                ([cos, sin], [-k * sin, k * cos])
            }
        };
        for (index, function) in self.basis.functions.iter().enumerate() {
            let slopes = &mut self.slopes[self.starts[index]..self.starts[index + 1]];
            self.values[index] = match function {
                Function::Real(factors) => product(factors, value_and_slope, 0, slopes),
                Function::Imaginary(factors) => product(factors, value_and_slope, 1, slopes),
                Function::Radial(power) => {
                    let square: f64 = q.iter().map(|q| q * q).sum();
                    let value = square.sqrt().powi((*power).into());
                    let pull = f64::from(*power) * value / square;
                    slopes.iter_mut().zip(q).for_each(|(slope, q)| *slope = pull * q);
                    value
                }
                Function::Unit { direction, offset } => {
                    let argument: f64 = direction.iter().zip(&*powers).map(|(weight, x)| weight * x[1]).sum();
                    let value = 1.0 - 2.0 / (libm::exp(2.0 * (argument + offset)) + 1.0);
                    for ((slope, weight), inverse) in slopes.iter_mut().zip(direction).zip(&*inverse_scale) {
                        *slope = (1.0 - value * value) * weight * inverse;
                    }
                    value
                }
            };
        }
    }

    fn tabulate(&mut self, q: &[f64]) {
        for (index, &[power, harmonic]) in self.orders.iter().enumerate() {
            let (powers, waves) = (&mut self.powers[index], &mut self.waves[index]);
            let x = (q[index] - self.basis.centre[index]) * self.inverse_scale[index];
            (0..power).for_each(|order| powers[order + 1] = powers[order] * x);
            if harmonic > 0 {
                let (sin, cos) = libm::sincos(q[index]);
                (0..harmonic).for_each(|order| waves[order + 1] = times(waves[order], [cos, sin]));
            }
        }
    }
}

/// The real (0) or imaginary (1) `part` of a product. Writes its derivative along each factor.
#[inline(always)]
fn product(
    factors: &[Factor],
    value_and_slope: impl Fn(Factor) -> (Complex, Complex),
    part: usize,
    slopes: &mut [f64],
) -> f64 {
    let (mut value, mut derivatives) = ([1.0, 0.0], [[0.0; 2]; MAX_FACTORS]);
    for (index, &factor) in factors.iter().enumerate() {
        let (next, slope) = value_and_slope(factor);
        derivatives[..index].iter_mut().for_each(|derivative| *derivative = times(*derivative, next));
        (derivatives[index], value) = (times(value, slope), times(value, next));
    }
    slopes.iter_mut().zip(&derivatives).for_each(|(slope, derivative)| *slope = derivative[part]);
    value[part]
}
