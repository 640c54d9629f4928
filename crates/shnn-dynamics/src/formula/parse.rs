//! Text to an [`Expression`], by recursive descent.
//!
//! The parsing crates give either derivatives or the position of an error, and bring regular
//! expressions that the page's download has no room for.

use super::FormulaError;
use super::expression::{self, Expression, FUNCTIONS, FUNCTIONS_OF_TWO, Operation, Variable};
use std::f64::consts::PI;

/// The most characters in a formula.
const MAX_LENGTH: usize = 10_000;
/// The deepest nesting of brackets, signs and powers.
const MAX_DEPTH: usize = 100;
const SUPERSCRIPTS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];

/// The index of the operation that gives a part's value.
type Parsed = Result<usize, FormulaError>;

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
    depth: usize,
    expression: Expression,
}

impl Expression {
    /// Reads `+ - * / ^`, brackets, numbers, `pi`, functions and names. A name may be in quotes.
    pub fn parse(text: &str) -> Result<Self, FormulaError> {
        if text.chars().nth(MAX_LENGTH).is_some() {
            let problem =
                format!("the formula is longer than the limit of {MAX_LENGTH} characters. Shorten it");
            return Err(FormulaError::new(text, MAX_LENGTH, problem));
        }
        let expression = Self { operations: Vec::new(), variables: Vec::new() };
        let mut parser = Parser { text, rest: text, depth: 0, expression };
        if !(parser.take(&["H"]) && parser.take(&["="])) {
            parser.rest = text;
        }
        parser.sum()?;
        parser.close("")?;
        Ok(parser.expression)
    }
}

impl<'a> Parser<'a> {
    fn position(&self) -> usize {
        self.text[..self.text.len() - self.rest.trim_start().len()].chars().count()
    }

    fn fault(&self, problem: impl Into<String>) -> FormulaError {
        FormulaError::new(self.text, self.position(), problem)
    }

    /// Passes over one of `spellings`, if it comes next.
    fn take(&mut self, spellings: &[&str]) -> bool {
        let after = spellings.iter().find_map(|spelling| self.rest.trim_start().strip_prefix(spelling));
        self.rest = after.unwrap_or(self.rest);
        after.is_some()
    }

    fn take_while(&mut self, holds: impl Fn(char) -> bool) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.rest.find(|c| !holds(c)).unwrap_or(self.rest.len()));
        taken
    }

    fn push(&mut self, operation: Operation) -> usize {
        self.expression.operations.push(operation);
        self.expression.operations.len() - 1
    }

    /// Passes over what must follow a sum: a bracket, a comma or, if `end` is empty, nothing.
    fn close(&mut self, end: &str) -> Result<(), FormulaError> {
        match self.rest.trim_start().chars().next() {
            None if end.is_empty() => Ok(()),
            _ if !end.is_empty() && self.take(&[end]) => Ok(()),
            Some(')') if end.is_empty() => Err(self.fault("this `)` closes no bracket. Remove it")),
            Some(',') => Err(self.fault("a comma cannot stand here. Write decimals with a point")),
            Some(next) if next.is_alphanumeric() || next == '(' => {
                Err(self.fault("an operator is missing. Write products with `*`"))
            }
            None | Some(')') => Err(self.fault(format!("a `{end}` is missing. Add it"))),
            Some(next) => Err(self.fault(format!("`{next}` is no operator. Use + - * / or ^"))),
        }
    }

    fn sum(&mut self) -> Parsed {
        let mut left = self.product()?;
        loop {
            let function = match () {
                () if self.take(&["+"]) => expression::ADD,
                () if self.take(&["-", "−"]) => expression::SUBTRACT,
                () => return Ok(left),
            };
            let right = self.product()?;
            left = self.push(Operation::Binary(function, [left, right]));
        }
    }

    fn product(&mut self) -> Parsed {
        let mut left = self.signed()?;
        loop {
            let function = match () {
                () if self.take(&["*", "·", "×"]) => expression::MULTIPLY,
                () if self.take(&["/"]) => expression::DIVIDE,
                () => return Ok(left),
            };
            let right = self.signed()?;
            left = self.push(Operation::Binary(function, [left, right]));
        }
    }

    /// Every recursion passes through here.
    fn signed(&mut self) -> Parsed {
        if self.depth > MAX_DEPTH {
            return Err(
                self.fault(format!("the nesting is deeper than the limit of {MAX_DEPTH}. Flatten it"))
            );
        }
        self.depth += 1;
        let parsed = match () {
            () if self.take(&["-", "−"]) => {
                self.signed().map(|x| self.push(Operation::Unary(expression::NEGATE, x)))
            }
            () if self.take(&["+"]) => self.signed(),
            () => self.power(),
        };
        self.depth -= 1;
        parsed
    }

    fn power(&mut self) -> Parsed {
        let base = self.atom()?;
        let raised = self.take_while(|c| SUPERSCRIPTS.contains(&c));
        let exponent = if !raised.is_empty() {
            let digits = raised.chars().filter_map(|c| SUPERSCRIPTS.iter().position(|digit| *digit == c));
            self.push(Operation::Constant(digits.fold(0.0, |number, digit| 10.0 * number + digit as f64)))
        } else if self.take(&["^", "**"]) {
            self.signed()?
        } else {
            return Ok(base);
        };
        Ok(self.push(match self.expression.operations[exponent] {
            Operation::Constant(power @ 1.0..=64.0) if power.fract() == 0.0 => {
                Operation::WholePower(base, power as i32)
            }
            _ => Operation::Binary(expression::POWER, [base, exponent]),
        }))
    }

    fn atom(&mut self) -> Parsed {
        self.rest = self.rest.trim_start();
        let start = self.rest;
        match start.chars().next() {
            Some('(') => {
                self.take(&["("]);
                self.argument(")")
            }
            Some('0'..='9' | '.') => self.number(),
            Some(quote @ ('"' | '\'' | '`')) => {
                self.rest = &start[1..];
                let name = self.take_while(|c| c != quote);
                self.close(&start[..1]).map(|()| self.variable(name, start))
            }
            Some(first) if first.is_alphabetic() => {
                match self.take_while(|c| (c.is_alphanumeric() || c == '_') && !SUPERSCRIPTS.contains(&c)) {
                    "pi" | "π" => Ok(self.push(Operation::Constant(PI))),
                    name => self.call(name, start),
                }
            }
            _ => Err(self.fault("a number, a name or a bracket must come here")),
        }
    }

    fn argument(&mut self, end: &str) -> Parsed {
        let inside = self.sum()?;
        self.close(end).map(|()| inside)
    }

    fn number(&mut self) -> Parsed {
        let start = self.rest;
        self.take_while(|c| c.is_ascii_digit() || c == '.');
        let exponent =
            self.rest.strip_prefix(['e', 'E']).map(|rest| rest.strip_prefix(['+', '-']).unwrap_or(rest));
        if let Some(digits) = exponent.filter(|digits| digits.starts_with(|c: char| c.is_ascii_digit())) {
            self.rest = digits.trim_start_matches(|c: char| c.is_ascii_digit());
        }
        let written = &start[..start.len() - self.rest.len()];
        match written.parse::<f64>() {
            Ok(value) if value.is_finite() => Ok(self.push(Operation::Constant(value))),
            _ => {
                self.rest = start;
                Err(self.fault("this is no finite number. Correct it"))
            }
        }
    }

    /// A function of what follows, or else a variable. The name begins `start`.
    fn call(&mut self, name: &str, start: &'a str) -> Parsed {
        // NumPy's names, and Mathematica's capitals, are taken too.
        let plain = name.to_ascii_lowercase().replace("arc", "a");
        let of_one = FUNCTIONS.iter().find(|(known, _)| *known == plain);
        let of_two = FUNCTIONS_OF_TWO.iter().find(|(known, _)| *known == plain);
        let operation = match (self.take(&["("]), of_one, of_two) {
            (true, Some((_, function)), _) => Operation::Unary(*function, self.argument(")")?),
            (true, _, Some((_, function))) => {
                Operation::Binary(*function, [self.argument(",")?, self.argument(")")?])
            }
            (true, None, None) => {
                self.rest = start;
                let names = FUNCTIONS.map(|(name, _)| name).join(", ");
                return Err(self.fault(format!(
                    "there is no such function. Write products with `*`, or use {names}, atan2 or hypot"
                )));
            }
            (false, None, None) => return Ok(self.variable(name, start)),
            (false, ..) => return Err(self.fault(format!("a `(` is missing. Write {plain}(…)"))),
        };
        Ok(self.push(operation))
    }

    fn variable(&mut self, name: &str, start: &str) -> usize {
        let variables = &mut self.expression.variables;
        let index = variables.iter().position(|known| known.name == name).unwrap_or_else(|| {
            let position = self.text[..self.text.len() - start.len()].chars().count();
            variables.push(Variable { name: name.into(), position });
            variables.len() - 1
        });
        self.push(Operation::Variable(index))
    }
}
