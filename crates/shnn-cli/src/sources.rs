//! Where pairs come from, as flags.

use crate::failure::{Failure, Outcome};
use crate::files;
use shnn::data::{Between, DataError, MAX_TABLE_BYTES, Observations, Reader, Roles, Setting};
use shnn::{Settings, Source, System};
use std::path::{Path, PathBuf};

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
    /// Rows a second, for a table without times
    #[arg(long, value_name = "HZ", allow_hyphen_values = true, requires = "source")]
    rate: Option<f64>,
    /// Use only these times. Either may be left out
    #[arg(long, value_name = "T0:T1", allow_hyphen_values = true, requires = "source")]
    between: Option<Between>,
}

/// The message, with the flag that it concerns.
pub fn worded(error: &DataError) -> String {
    let flag = match error.setting() {
        None => return error.to_string(),
        Some(_) if matches!(error, DataError::NoTime { .. }) => "--t or --rate",
        Some(Setting::Time) => "--t",
        Some(Setting::Position) => "--q",
        Some(Setting::Momentum) => "--p",
        Some(Setting::Trial) => "--trial",
        Some(Setting::Angles) => "--angles",
        Some(Setting::H) => "--h",
        Some(Setting::Rate) => "--rate",
        Some(Setting::Between) => "--between",
    };
    // The further lines of a message point into a formula.
    let message = error.to_string();
    let (first, rest) = message.split_at(message.find('\n').unwrap_or(message.len()));
    format!("{first} ({flag}){rest}")
}

/// Reads and joins tables. `h` is the step of pairs that have no column for it.
pub fn read_tables(
    paths: &[PathBuf],
    roles: &Roles,
    h: Option<f64>,
    angles: &[String],
) -> Outcome<Observations> {
    let mut reader = Reader::default();
    for path in paths {
        let bytes = files::read(path, MAX_TABLE_BYTES, DataError::TooLarge)?;
        reader.add(&bytes, roles, h).map_err(|error| Failure::in_file(path, worded(&error)))?;
    }
    reader.finish(angles).map_err(|error| Failure::Input(worded(&error)))
}

/// The built-in system, or the tables, that `names` mean.
pub fn open(
    names: &[PathBuf],
    ColumnArgs { t, q, p, trial, rate, between }: ColumnArgs,
    settings: &Settings,
) -> Outcome<Source> {
    let roles = Roles { t, q, p, trial, rate, between, conventions: None };
    for name in names {
        match name.to_string_lossy().parse::<System>() {
            Ok(system) if names.len() == 1 && roles == Roles::default() => return Ok(Source::System(system)),
            _ if name.exists() || name == Path::new("-") => {}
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
    Ok(read_tables(names, &roles, settings.h, &settings.angles)?.into())
}
