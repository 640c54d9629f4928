//! Where pairs come from, as flags.

use crate::failure::{Failure, Outcome};
use crate::files;
use shnn::data::{Reader, Roles};
use shnn::{Settings, Source, System};
use std::path::PathBuf;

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
    pub fn source(&self, angles: &[String]) -> Outcome<Option<Source>> {
        let sides = (!self.region.is_empty()).then(|| self.region.join(","));
        Ok(self
            .hamiltonian
            .as_ref()
            .map(|text| Source::formula(text, sides.as_deref(), angles))
            .transpose()?)
    }
}

#[derive(clap::Args)]
#[command(
    next_help_heading = "Columns of a recording (COL is a name, a number from 1, or a formula over names)"
)]
pub struct ColumnArgs {
    /// The time (default: t or time)
    #[arg(long, value_name = "COL", allow_hyphen_values = true, requires = "source")]
    t: Option<String>,
    /// A position. Repeat it for each degree of freedom (default: q, or q1, q2, …)
    #[arg(long, value_name = "COL", allow_hyphen_values = true, requires = "source")]
    q: Vec<String>,
    /// Its momentum (default: p, or p1, p2, …, or else the velocity is estimated)
    #[arg(long, value_name = "COL", allow_hyphen_values = true, requires = "source")]
    p: Vec<String>,
    /// What tells one run from another (default: trial)
    #[arg(long, value_name = "COL", allow_hyphen_values = true, requires = "source")]
    trial: Option<String>,
}

/// The built-in system, or the tables, that `names` mean.
pub fn open(
    names: &[PathBuf],
    ColumnArgs { t, q, p, trial }: ColumnArgs,
    settings: &Settings,
) -> Outcome<Source> {
    let (roles, mut reader) = (Roles { t, q, p, trial }, Reader::default());
    for name in names {
        match name.to_string_lossy().parse::<System>() {
            Ok(system) if names.len() == 1 && roles == Roles::default() => return Ok(Source::System(system)),
            _ if name.exists() => files::read_table(name, |bytes| reader.add(bytes, &roles, settings.h))?,
            Ok(_) => {
                return Err(Failure::in_file(
                    name,
                    "is a built-in system. Give it alone, and without columns",
                ));
            }
            Err(_) => {
                let systems = System::names().join(", ");
                return Err(Failure::in_file(
                    name,
                    format!("is neither a file nor a built-in system. Those are {systems}"),
                ));
            }
        }
    }
    Ok(reader.finish(&settings.angles).map_err(shnn::Error::from)?.into())
}
