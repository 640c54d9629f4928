//! Formulas that users write: Hamiltonians, their regions, and columns of tables.

mod expression;
mod parse;
mod sides;

pub use expression::{Expression, Scratch, Variable};

use crate::{Evaluation, Hamiltonian, Layout, MAX_DOF, States, gradient_to_field};

/// The characters of a long formula that an error shows either side of its position.
const SHOWN: usize = 36;

/// What is wrong with a formula, and where.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("at character {} of the formula, {problem}:\n  {excerpt}\n  {}^", position + 1, " ".repeat((*position).min(SHOWN)))]
pub struct FormulaError {
    /// The characters before the fault.
    pub position: usize,
    /// The cause and its remedy.
    pub problem: String,
    excerpt: String,
}

impl FormulaError {
    /// A fault after `position` characters of `text`.
    pub fn new(text: &str, position: usize, problem: impl Into<String>) -> Self {
        let shown = text.chars().take(position + SHOWN).skip(position.saturating_sub(SHOWN));
        let excerpt = shown.map(|c| if c.is_control() { ' ' } else { c }).collect();
        Self { position, problem: problem.into(), excerpt }
    }
}

/// A Hamiltonian written in `p` and `q`, or in `p1, q1, p2, …`. It is differentiated exactly.
#[derive(Debug, Clone)]
pub struct Formula {
    text: String,
    expression: Expression,
    dim: usize,
    /// Where each variable is in a state.
    coordinates: Vec<usize>,
}

/// Whether `name` is a position, and the number of its degree of freedom if it has one.
fn coordinate(name: &str) -> Option<(bool, Option<usize>)> {
    let digits = name.strip_prefix(['p', 'q', 'P', 'Q'])?.trim_start_matches('_');
    let number =
        if digits.is_empty() { None } else { Some(digits.parse().ok().filter(|number| *number > 0)?) };
    Some((name.starts_with(['q', 'Q']), number))
}

/// Where the coordinate `name` is in a state of `dim` numbers.
pub fn coordinate_index(name: &str, dim: usize) -> Option<usize> {
    let (is_position, number) = coordinate(name.trim())?;
    let layout = Layout::of(dim);
    let index = number.or((layout.dof == 1).then_some(1)).filter(|number| *number <= layout.dof)? - 1;
    Some(if is_position { layout.position(index) } else { index })
}

impl std::str::FromStr for Formula {
    type Err = FormulaError;

    fn from_str(text: &str) -> Result<Self, FormulaError> {
        let expression = Expression::parse(text)?;
        let numbers = expression.variables().iter().filter_map(|variable| coordinate(&variable.name)?.1);
        let dim = Layout { dof: numbers.max().unwrap_or(1).min(MAX_DOF) }.dim();
        let place = |Variable { name, position }: &Variable| {
            let problem = || match coordinate(name) {
                None => "this name is unknown. Use p and q, or p1, q1, p2, …, and write constants as numbers"
                    .into(),
                Some((_, None)) => format!("`{name}` needs a number, since other coordinates have one"),
                Some(_) => format!("this is past the limit of {MAX_DOF} degrees of freedom"),
            };
            coordinate_index(name, dim).ok_or_else(|| FormulaError::new(text, *position, problem()))
        };
        let coordinates: Vec<_> = expression.variables().iter().map(place).collect::<Result<_, _>>()?;
        if coordinates.is_empty() {
            return Err(FormulaError::new(text, 0, "H is constant, so nothing moves. Write it in p and q"));
        }
        Ok(Self { text: text.trim().into(), expression, dim, coordinates })
    }
}

impl Formula {
    /// As it was written.
    pub fn text(&self) -> &str {
        &self.text
    }
}

impl Hamiltonian for Formula {
    fn dim(&self) -> usize {
        self.dim
    }

    fn evaluate(&self, states: &States) -> Evaluation {
        let (mut values, mut scratch) = (Evaluation::zeros(self.dim, states.len()), Scratch::default());
        for ((state, energy), field) in states.rows().zip(&mut values.energies).zip(values.fields.rows_mut())
        {
            *energy = self.expression.value(|variable| state[self.coordinates[variable]], &mut scratch);
            self.expression
                .differentiate(&mut scratch, |variable, part| field[self.coordinates[variable]] += part);
            gradient_to_field(field);
        }
        values
    }
}
