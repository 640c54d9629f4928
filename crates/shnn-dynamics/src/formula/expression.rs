//! A parsed formula: a list of operations, evaluated forwards and differentiated backwards.

use std::f64::consts::{LN_10, PI};

/// A function's value and derivative.
type Unary = fn(f64) -> (f64, f64);
/// A function's value and both derivatives.
type Binary = fn(f64, f64) -> (f64, [f64; 2]);

/// They use `libm`, so that a seed gives the same data on every platform.
pub(super) const FUNCTIONS: [(&str, Unary); 17] = [
    ("sin", libm::sincos),
    ("cos", |x| (libm::cos(x), -libm::sin(x))),
    ("tan", |x| (libm::tan(x), libm::cos(x).powi(-2))),
    ("asin", |x| (libm::asin(x), (1.0 - x * x).sqrt().recip())),
    ("acos", |x| (libm::acos(x), -(1.0 - x * x).sqrt().recip())),
    ("atan", |x| (libm::atan(x), (1.0 + x * x).recip())),
    ("sinh", |x| (libm::sinh(x), libm::cosh(x))),
    ("cosh", |x| (libm::cosh(x), libm::sinh(x))),
    ("tanh", |x| (libm::tanh(x), libm::cosh(x).powi(-2))),
    ("exp", |x| (libm::exp(x), libm::exp(x))),
    ("ln", |x| (libm::log(x), x.recip())),
    ("log", |x| (libm::log(x), x.recip())),
    ("log10", |x| (libm::log(x) / LN_10, (x * LN_10).recip())),
    ("sqrt", |x| (x.sqrt(), 0.5 / x.sqrt())),
    ("abs", |x| (x.abs(), x.signum())),
    ("radians", |x| (x.to_radians(), PI / 180.0)),
    ("degrees", |x| (x.to_degrees(), 180.0 / PI)),
];
pub(super) const FUNCTIONS_OF_TWO: [(&str, Binary); 2] = [
    ("atan2", |y, x| (libm::atan2(y, x), [x, -y].map(|part| part / (x * x + y * y)))),
    ("hypot", |x, y| ((x * x + y * y).sqrt(), [x, y].map(|part| part / (x * x + y * y).sqrt()))),
];
pub(super) const NEGATE: Unary = |x| (-x, -1.0);
pub(super) const ADD: Binary = |x, y| (x + y, [1.0, 1.0]);
pub(super) const SUBTRACT: Binary = |x, y| (x - y, [1.0, -1.0]);
pub(super) const MULTIPLY: Binary = |x, y| (x * y, [y, x]);
pub(super) const DIVIDE: Binary = |x, y| (x / y, [y.recip(), -x / (y * y)]);
pub(super) const POWER: Binary = |x, y| {
    let value = libm::pow(x, y);
    (value, [y * libm::pow(x, y - 1.0), value * libm::log(x)])
};

/// Operands are the indices of earlier operations.
#[derive(Debug, Clone, Copy)]
pub(super) enum Operation {
    Constant(f64),
    Variable(usize),
    Unary(Unary, usize),
    Binary(Binary, [usize; 2]),
    WholePower(usize, i32),
}

/// One operation's result, its derivatives by its operands, and the formula's derivative by it.
#[derive(Debug, Clone, Copy)]
struct Node {
    value: f64,
    slopes: [f64; 2],
    adjoint: f64,
}

/// Working memory, so that evaluating row after row allocates once.
#[derive(Debug, Default)]
pub struct Scratch(Vec<Node>);

/// A formula over named variables.
#[derive(Debug, Clone)]
pub struct Expression {
    /// The last is the result.
    pub(super) operations: Vec<Operation>,
    pub(super) variables: Vec<Variable>,
}

/// A name in a formula.
#[derive(Debug, Clone, PartialEq)]
pub struct Variable {
    /// As it is written.
    pub name: String,
    /// The characters before its first use.
    pub position: usize,
}

impl Expression {
    /// The variables, in the order in which [`Self::value`] numbers them.
    pub fn variables(&self) -> &[Variable] {
        &self.variables
    }

    /// The value, given that of each variable.
    pub fn value(&self, variable: impl Fn(usize) -> f64, Scratch(nodes): &mut Scratch) -> f64 {
        nodes.clear();
        for operation in &self.operations {
            let of_one = |(value, slope)| (value, [slope, 0.0]);
            let (value, slopes) = match *operation {
                Operation::Constant(value) => (value, [0.0; 2]),
                Operation::Variable(index) => (variable(index), [0.0; 2]),
                Operation::Unary(function, x) => of_one(function(nodes[x].value)),
                Operation::Binary(function, [x, y]) => function(nodes[x].value, nodes[y].value),
                Operation::WholePower(x, power) => {
                    let lower = nodes[x].value.powi(power - 1);
                    of_one((lower * nodes[x].value, f64::from(power) * lower))
                }
            };
            nodes.push(Node { value, slopes, adjoint: 0.0 });
        }
        nodes[nodes.len() - 1].value
    }

    /// After [`Self::value`], calls `add` with each part of the derivative by a variable.
    pub(super) fn differentiate(&self, Scratch(nodes): &mut Scratch, mut add: impl FnMut(usize, f64)) {
        nodes[self.operations.len() - 1].adjoint = 1.0;
        for (index, operation) in self.operations.iter().enumerate().rev() {
            let Node { slopes, adjoint, .. } = nodes[index];
            match *operation {
                Operation::Constant(_) => {}
                Operation::Variable(variable) => add(variable, adjoint),
                Operation::Unary(_, x) | Operation::WholePower(x, _) => {
                    nodes[x].adjoint += adjoint * slopes[0]
                }
                Operation::Binary(_, [x, y]) => {
                    nodes[x].adjoint += adjoint * slopes[0];
                    nodes[y].adjoint += adjoint * slopes[1];
                }
            }
        }
    }
}
