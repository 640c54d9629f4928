use super::{ModelArgs, describe_order};
use crate::failure::Outcome;
use crate::files::{self, Output};
use shnn::analysis::EnergyError;
use shnn::{Hamiltonian, Order};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    model: ModelArgs,
    /// The model file to write
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    /// The most seconds that the fit may take (default: 20)
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true)]
    time_limit: Option<f64>,
}

pub fn run(args: Args) -> Outcome {
    let (learned, order) = (args.model.open()?, args.model.order);
    let output = Output::new(&args.output)?.apart_from(&args.model.path)?;
    if learned.model().details.region.is_none() {
        crate::failure::warn(
            "the model records no region, so the new one is fitted from -1 to 1, and over whole turns of angles",
        );
    }
    crate::console::doing("fitting a plain network", None);
    let baked = learned.bake(order, args.time_limit)?;
    output.write(&baked.model().to_bytes())?;

    let points = learned.measuring_points();
    let [plain, series] =
        [baked.hamiltonian(Order::Raw)?, learned.hamiltonian(order)?].map(|h| h.evaluate(&points).energies);
    let (description, error) =
        (describe_order(&learned, learned.order(order)?), baked.energy_error(Order::Raw)?);
    files::print(|out| {
        writeln!(out, "H        {description}, as one plain network")?;
        writeln!(
            out,
            "fit      within {:.1e} of the series, on average",
            EnergyError::between(&plain, &series).mean
        )?;
        error.map_or(Ok(()), |error| writeln!(out, "ε_H      {:.2e}", error.mean))?;
        writeln!(out, "saved    {}", args.output.display())
    })
}
