//! Where pairs come from, as flags.

use crate::failure::{Failure, Outcome, with_flag};
use crate::files;
use shnn::data::{Between, DataError, MAX_TABLE_BYTES, Observations, Reader, Roles};
use shnn::{Settings, Source, System};
use std::path::{Path, PathBuf};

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
    match error {
        DataError::NoTime { .. } => format!("{error} (--t or --rate)"),
        _ => with_flag(error, error.setting().map(Into::into)),
    }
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
