use crate::failure::Outcome;
use crate::files::{self, Output};
use crate::formula::FormulaArgs;
use shnn::{Settings, Source, System, data::write_pairs, one_of};
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Args {
    /// The system
    #[arg(value_name = "SYSTEM", value_parser = one_of::<System>(), required_unless_present = "hamiltonian")]
    source: Option<System>,
    /// The time between snapshots (default: the system's own)
    #[arg(long)]
    h: Option<f64>,
    /// The number of pairs
    #[arg(long, value_name = "K", default_value_t = 2000)]
    samples: usize,
    /// The standard deviation of noise to add to both snapshots
    #[arg(long, value_name = "SIGMA")]
    noise: Option<f64>,
    /// The seed (default: 0)
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// The file to write (default: standard output)
    #[arg(short, long, value_name = "PAIRS.csv")]
    output: Option<PathBuf>,
    #[command(flatten)]
    formula: FormulaArgs,
}

pub fn run(Args { source, h, samples, noise, seed, output, formula }: Args) -> Outcome {
    let output = output.as_deref().map(Output::new).transpose()?;
    let settings = Settings { h, samples: Some(samples), noise, seed, ..Settings::default() };
    let source =
        formula.source(&[], None)?.or(source.map(Source::System)).expect("one of the two is required");
    crate::console::doing("simulating the pairs", None);
    let pairs = source.pairs(&settings, samples)?;
    match output {
        Some(output) => output.write_with(|out| write_pairs(out, &pairs)),
        None => files::print(|out| write_pairs(out, &pairs)),
    }
}
