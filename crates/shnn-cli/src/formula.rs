//! A Hamiltonian of the user's own, as flags.

use crate::failure::Outcome;
use shnn::{Model, Source};

#[derive(clap::Args)]
#[command(next_help_heading = "A Hamiltonian of your own")]
pub struct FormulaArgs {
    /// H in p and q, or in p1, q1, p2, …, such as "p^2/2 + q^4/4 - q^2/2"
    #[arg(long, value_name = "FORMULA", allow_hyphen_values = true, conflicts_with = "source")]
    hamiltonian: Option<String>,
    /// Where pairs start: one range, one for each coordinate, or some by name, as in p=-1:1,q=-pi:pi (default: -2:2)
    #[arg(
        long,
        value_name = "LO:HI",
        allow_hyphen_values = true,
        requires = "hamiltonian",
        conflicts_with = "source"
    )]
    region: Vec<String>,
}

impl FormulaArgs {
    /// A run that goes on from the model `resumed` keeps its region, unless it is given another.
    pub fn source(&self, angles: &[String], resumed: Option<&Model>) -> Outcome<Option<Source>> {
        let sides = (!self.region.is_empty()).then(|| self.region.join(","));
        let source = |text: &String| match resumed {
            Some(model) => Source::resumed_formula(text, sides.as_deref(), angles, model),
            None => Source::formula(text, sides.as_deref(), angles),
        };
        Ok(self.hamiltonian.as_ref().map(source).transpose()?)
    }
}
